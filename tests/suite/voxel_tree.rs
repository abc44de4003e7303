//! The voxel tree on the CPU, against a plain map of cells.

use std::collections::BTreeMap;

use fastrand::Rng;
use gigacube::glam::{DVec3, IVec3, dvec3};
use gigacube::reference::Reference;
use gigacube::scene::{
    Attribute, CellBox, Column, Content, Material, Paint, Ray, Shape, Voxel, VoxelColors, VoxelData, VoxelRef, demo,
};
use gigacube::{Camera, Color, Layer, Voxels};

type Plain = BTreeMap<[i32; 3], Color>;

fn cell_within(random: &mut Rng, reach: i32) -> IVec3 {
    IVec3::from_array([(); 3].map(|()| random.i32(-reach..reach)))
}

fn any_color(random: &mut Rng) -> Color {
    Color::rgb(random.u8(..), random.u8(..), random.u8(..))
}

/// Clumps of cells, some repeated, around centres within `reach` of zero.
pub fn clumps(random: &mut Rng, reach: i32, count: usize) -> (Voxels, Plain) {
    let centers: Vec<_> = (0..5).map(|_| cell_within(random, reach)).collect();
    let cells: Vec<_> = (0..count).map(|index| centers[index % 5] + cell_within(random, 6)).collect();
    let colors: Vec<_> = cells.iter().map(|_| any_color(random)).collect();
    let plain = cells.iter().map(IVec3::to_array).zip(colors.clone()).collect();
    (Voxels::from_cells(&cells, &VoxelColors::Each(colors).into()).unwrap(), plain)
}

/// Lone cells within `reach` of zero, and a solid cube of 6 cells a side among them.
pub fn dust(random: &mut Rng, reach: i32, count: usize) -> (Voxels, Plain) {
    let solid = CellBox::cube(IVec3::splat(3), 6).cells();
    let cells: Vec<_> = (0..count).map(|_| cell_within(random, reach)).chain(solid).collect();
    let colors: Vec<_> = cells.iter().map(|_| any_color(random)).collect();
    let plain = cells.iter().map(IVec3::to_array).zip(colors.clone()).collect();
    let attributes = vec![Attribute::new("y", cells.iter().map(|cell| cell.y).collect::<Vec<_>>())];
    (Voxels::from_cells(&cells, &VoxelData { colors: VoxelColors::Each(colors), attributes }).unwrap(), plain)
}

/// A cell, a box or a sphere within about `reach` of zero.
pub fn any_shape(random: &mut Rng, reach: i32) -> Shape {
    let cell = cell_within(random, reach);
    match random.u8(..3) {
        0 => Shape::Cell(cell),
        1 => Shape::Box(CellBox::new(cell, cell + cell_within(random, 12) + 11)),
        _ => Shape::Sphere { center: cell.as_dvec3() + random.f64(), radius: random.f64() * 12.0 },
    }
}

fn cells_of(shape: Shape) -> Vec<IVec3> {
    match shape {
        Shape::Cell(cell) => vec![cell],
        Shape::Box(cells) => cells.cells().collect(),
        Shape::Sphere { center, radius } => {
            let around = CellBox::cube(center.as_ivec3() - 14, 29).cells();
            around.filter(|cell| (cell.as_dvec3() + 0.5).distance(center) <= radius).collect()
        }
    }
}

fn assert_same(voxels: &Voxels, plain: &Plain) {
    assert_eq!(voxels.len(), plain.len() as u64);
    assert_eq!(voxels.iter().count(), plain.len());
    assert!(voxels.iter().map(|(cell, voxel)| (cell.to_array(), voxel.color())).collect::<Plain>() == *plain);
    let cubes = plain.keys().map(|&cell| CellBox::cube(cell.into(), 1));
    assert_eq!(voxels.cell_bounds(), cubes.fold(CellBox::EMPTY, CellBox::union));
    for cell in plain.keys().step_by(7).flat_map(|&cell| [IVec3::from(cell), IVec3::from(cell) + 1]) {
        assert_eq!(voxels.get(cell).map(|voxel| voxel.color()).as_ref(), plain.get(&cell.to_array()), "{cell}");
    }
}

#[test]
fn list_of_cells_builds_the_same_set_and_the_last_repeat_counts() {
    for (seed, reach) in [1, 8, 40, 300, 5000, 32_000].into_iter().enumerate() {
        let (voxels, plain) = clumps(&mut Rng::with_seed(seed as u64), reach, 3000);
        assert!(plain.len() < 3000);
        assert_same(&voxels, &plain);
    }
    assert_same(&Voxels::from_cells(&[], &VoxelData::default()).unwrap(), &Plain::new());
}

#[test]
fn array_and_function_build_the_same_set_and_an_array_gives_the_ids() {
    let array = CellBox::new([0; 3], [70, 9, 131]);
    let mut random = Rng::with_seed(1);
    let colors: Vec<_> = array.cells().map(|_| any_color(&mut random)).collect();
    // The first layer is empty, so the array is larger than the bounds.
    let is_filled = |index: usize| colors[index].0[0] < 60 && !index.is_multiple_of(131);
    let filled = || array.cells().enumerate().filter(|&(index, _)| is_filled(index));
    let plain: Plain = filled().map(|(index, cell)| (cell.to_array(), colors[index])).collect();

    let voxels = Voxels::from_array([70, 9, 131], &VoxelColors::Each(colors.clone()).into(), is_filled).unwrap();
    assert_same(&voxels, &plain);
    for (index, cell) in filled() {
        assert_eq!((voxels.id_of(cell), voxels.cell_of(index as u64)), (Some(index as u64), Some(cell)));
    }

    let voxels = Voxels::from_regions(
        array,
        Paint::Rgb,
        |_| true,
        |region| plain.iter().for_each(|(&cell, &color)| region.set(cell.into(), Voxel::Color(color))),
    );
    assert_same(&voxels.unwrap(), &plain);
}

#[test]
fn random_edits_match_the_plain_set_and_leave_clones_alone() {
    for (seed, reach) in [(1, 15), (2, 70), (3, 30_000)] {
        let mut random = Rng::with_seed(seed);
        let (mut voxels, mut plain) = clumps(&mut random, 10, 500);
        let original = (voxels.clone(), plain.clone());
        for step in 0..60 {
            let shape = any_shape(&mut random, reach);
            let color = any_color(&mut random);
            if random.bool() {
                voxels.set(shape, Voxel::Color(color)).unwrap();
                plain.extend(cells_of(shape).iter().map(|cell| (cell.to_array(), color)));
            } else {
                voxels.clear(shape);
                cells_of(shape).iter().for_each(|cell| _ = plain.remove(&cell.to_array()));
            }
            if step % 10 == 9 {
                assert_same(&voxels, &plain);
            }
        }
        assert_same(&original.0, &original.1);
        voxels.clear(CellBox::new(IVec3::MIN, IVec3::MAX));
        assert_eq!((voxels.len(), voxels.tree_bytes(), voxels.bounds().is_empty()), (0, 0, true));
    }
}

#[test]
fn lone_voxels_are_found_edited_and_widened_like_any_others() {
    let mut random = Rng::with_seed(1);
    let (mut voxels, mut plain) = dust(&mut random, 3000, 1500);
    assert_same(&voxels, &plain);
    let cells: Vec<IVec3> = plain.keys().step_by(97).map(|&cell| cell.into()).collect();
    for &cell in &cells {
        voxels.set(cell + IVec3::X, Voxel::Color(Color::WHITE)).unwrap();
        voxels.clear(cell);
        voxels.clear(cell + 70);
        plain.insert((cell + IVec3::X).to_array(), Color::WHITE);
        plain.remove(&cell.to_array());
    }
    voxels.set(cells[0], Voxel::Number(0.5)).unwrap();
    plain.insert(cells[0].to_array(), Color::DEFAULT);
    assert_same(&voxels, &plain);
    let keeps_its_value = |(cell, voxel): &(IVec3, VoxelRef)| voxel.value(0) == Some(cell.y.into());
    assert_eq!(voxels.iter().filter(keeps_its_value).count(), plain.len() - cells.len() - 1);
}

#[test]
fn large_fill_and_carving_count_every_cell() {
    let mut voxels = Voxels::new(Material::numbers([0.0, 1.0])).unwrap();
    voxels.set(CellBox::cube(IVec3::splat(-100), 200), Voxel::Number(0.25)).unwrap();
    voxels.clear(CellBox::cube(IVec3::splat(-99), 150));
    assert_eq!(voxels.len(), 200 * 200 * 200 - 150 * 150 * 150);
    assert_eq!(voxels.get([60, 0, 0]).unwrap().value(0), Some(0.25));
}

#[test]
fn cast_finds_the_first_cell_that_the_ray_enters() {
    let mut hits = 0;
    for (seed, reach) in [(1, 3), (2, 100), (3, 32_000)] {
        let mut random = Rng::with_seed(seed);
        let (voxels, plain) = clumps(&mut random, reach, 1500);
        let voxels = voxels.with_grid([7e6, -3.0, 0.5], [1.0, 0.5, 2.0]).unwrap();
        let cells: Vec<IVec3> = plain.keys().map(|&cell| cell.into()).collect();
        for number in 0..600 {
            let mut near_a_voxel = || {
                let jitter = dvec3(random.f64(), random.f64(), random.f64()) * 4.0 - 2.0;
                voxels.center(cells[random.usize(..cells.len())]) + jitter
            };
            let target = near_a_voxel();
            let mut direction = target - near_a_voxel();
            // Some rays lie in a plane of the axes, and some along one.
            (0..number % 3).for_each(|axis| direction[(axis + number / 3) % 3] = [0.0, -0.0][number % 2]);
            let ray = Ray { origin: target - direction * [1.0, 0.0, 3000.0, 1.0][number % 4], direction };
            let entry = |&cell: &IVec3| {
                let [a, b] = [cell, cell + 1].map(|corner| (voxels.corner(corner) - ray.origin) / direction);
                let entry = a.min(b).max_element();
                (0.0 < entry && entry <= a.max(b).min_element()).then_some((entry, cell))
            };
            let expected = cells.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0));
            let hit = voxels.cast(&ray);
            assert_eq!(hit.map(|hit| hit.cell), expected.map(|(_, cell)| cell), "{ray:?}");
            if let Some(hit) = hit {
                let across = ((ray.at(hit.t) - voxels.center(hit.cell)) / voxels.cell_size()).dot(hit.normal.into());
                assert!((across - 0.5).abs() < 1e-6, "{hit:?} is not on its face");
                hits += 1;
            }
        }
    }
    assert!(hits > 900, "{hits}");
}

#[test]
fn cast_through_edges_and_corners_cannot_leak_out_of_a_shell() {
    // The cells of a diagonal shell touch only along edges.
    let shell = CellBox::cube(IVec3::splat(-9), 19).cells().filter(|cell| cell.abs().element_sum() == 9);
    let voxels = Voxels::from_cells(&shell.collect::<Vec<_>>(), &VoxelData::default()).unwrap();
    for origin in [DVec3::ZERO, DVec3::splat(0.5), dvec3(1.0, 0.5, -2.0)] {
        for direction in CellBox::cube(IVec3::splat(-2), 5).cells() {
            let hit = voxels.cast(&Ray { origin, direction: -direction.as_dvec3() });
            assert_eq!(hit.is_some(), direction != IVec3::ZERO, "from {origin} against {direction}");
        }
    }
}

#[test]
fn reference_sees_voxels_as_it_sees_their_boxes() {
    let (voxels, _) = clumps(&mut Rng::with_seed(4), 4, 4000);
    let voxels = voxels.with_grid([10.0, 0.0, 0.0], [1.0, 2.0, 0.5]).unwrap();
    let inside = voxels.center(voxels.iter().nth(1000).unwrap().0);
    for camera in [Camera::framing(voxels.bounds()), Camera::look_at(inside + 0.1, [0.0, 1.0, 0.3])] {
        let picture = |content| {
            let hits = Reference::new(&[Layer::new("", content)]).unwrap().picture(&camera.frustum([40, 30]).unwrap());
            hits.iter().map(|hit| hit.map(|hit| (hit.depth as f32, hit.normal, hit.color))).collect::<Vec<_>>()
        };
        let expected = picture(Content::Boxes(voxels.to_boxes()));
        assert!(expected.iter().flatten().count() > 100);
        assert!(picture(Content::Voxels(voxels.clone())) == expected);
    }
}

#[test]
fn voxels_keep_several_attributes_and_large_numbers_stay_apart() {
    let rock = Column::categories(vec![1, Column::MISSING_CODE], ["air", "ore"]);
    let attributes = vec![Attribute::new("time", vec![1.7e9, 1.7e9 + 0.25]), Attribute::new("rock", rock)];
    let colors = VoxelColors::Palette { indices: vec![1, 0], palette: vec![Color::MISSING, Color::rgb(1, 2, 3)] };
    let data = VoxelData { colors, attributes };
    let voxels = Voxels::from_cells(&[IVec3::NEG_X, IVec3::Y], &data).unwrap();
    let held = |cell| voxels.get(cell).map(|voxel| (voxel.index(), voxel.value(0), voxel.value(1)));
    assert_eq!(held(IVec3::NEG_X), Some((Some(1), Some(1.7e9), Some(1.0))));
    assert_eq!(held(IVec3::Y), Some((Some(0), Some(1.7e9 + 0.25), None)));
    assert_eq!((voxels.material_bytes(), voxels.id_of(IVec3::Y)), (2 * (1 + 8 + 1), Some(3)));
    assert_eq!(voxels.to_boxes().attributes, data.attributes);
}

#[test]
fn sides_of_65536_are_held_and_more_is_refused() {
    let ends = |last| Voxels::from_cells(&[IVec3::splat(-40_000), IVec3::splat(last)], &VoxelData::default());
    let mut voxels = ends(25_535).unwrap();
    assert_eq!(voxels.id_of(IVec3::splat(25_535)), Some((1 << 48) - 1));
    assert!(ends(25_536).unwrap_err().to_string().contains("65537×65537×65537"));
    assert!(ends(i32::MAX).is_err() && Voxels::from_cells(&[IVec3::MAX], &VoxelData::default()).is_err());
    assert!(voxels.set([25_536, 0, 0], Voxel::Plain).is_err() && voxels.set(IVec3::MAX, Voxel::Plain).is_err());
    assert!(voxels.set([0; 3], Voxel::Index(0)).unwrap_err().to_string().contains("does not suit"));
    assert!(voxels.clone().with_grid([0.0; 3], [1.0, 0.0, 1.0]).is_err());
    assert_eq!(voxels.len(), 2);
}

#[test]
fn terrain_takes_under_three_bits_a_voxel_and_a_sponge_has_all_its_cubes() {
    let terrain = demo::terrain(1000).unwrap();
    assert_eq!(terrain.len(), 4_000_000);
    assert!(terrain.tree_bytes() * 8 < 3 * terrain.len(), "{}", terrain.tree_bytes());
    assert_eq!(terrain.material_bytes(), terrain.len());
    assert_eq!([0, 2, 4].map(|level| demo::sponge(level).unwrap().len()), [1, 400, 160_000]);
}
