//! Cuts and sections, against the reference and against what they must show.

use gigacube::glam::{DAffine3, DQuat, DVec3, IVec3, Quat, Vec3, dvec3};
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{Shading, SurfaceData};
use gigacube::scene::{CellBox, Content, Instance, ItemId, Lens, Plane, Section, VoxelData, demo};
use gigacube::{Boxes, Camera, Color, Layer, Look, Mesh, Meshes, Voxels};

use crate::support::gpu::{Checked, assert_right, covered};

const SIZE: [u32; 2] = [80, 60];
const MIDDLE: DVec3 = DVec3::splat(500.0);

fn layer(content: Content, look: &Look) -> Layer {
    Layer { look: look.clone(), ..Layer::new("cut", content) }
}

fn sectioned(plane: Plane, thickness: f64) -> Look {
    Look::default().section(Section::new(plane, thickness))
}

/// A cube of 4×4×4 cells at map coordinates, as boxes and as voxels. An item's id is its cell's C-order index in both.
fn grids() -> [Content; 2] {
    let cells: Vec<IVec3> = (0..64).map(|id| IVec3::new(id / 16, id / 4 % 4, id % 4)).collect();
    let centers: Vec<DVec3> = cells.iter().map(|cell| CORNER + (cell.as_dvec3() + 0.5) * CELL).collect();
    let voxels = Voxels::from_cells(&cells, &VoxelData::default()).unwrap().with_grid(CORNER, [CELL; 3]).unwrap();
    assert_eq!(voxels.cell_bounds(), CellBox::cube(IVec3::ZERO, 4));
    [Content::Boxes(Boxes::new(centers).size([CELL as f32; 3])), Content::Voxels(voxels)]
}
const CORNER: DVec3 = dvec3(500_000.1, 7_000_000.3, 100.0);
const CELL: f64 = 0.3;

fn items(surface: &SurfaceData) -> impl Iterator<Item = u64> {
    surface.ids.iter().flatten().map(|id| id.item)
}

#[test]
fn reference_enters_a_box_through_its_cut_face() {
    let cube = Content::Boxes(Boxes::new(vec![[0.0; 3]]).size([2.0; 3]));
    let frustum = Camera::look_at([0.0, -5.0, 0.0], [0.0; 3]).frustum([1, 1]).unwrap();
    let hit = |look: Look| Reference::new(&[layer(cube.clone(), &look)]).unwrap().picture(&frustum)[0];
    let depth = |look: Look| hit(look).map(|hit| hit.depth);
    let plane = |y: f64| Plane::new([0.0, y, 0.0], [0.0, -3.0, 0.0]);
    assert_eq!(depth(Look::default().cut(plane(0.5))), Some(5.5));
    assert_eq!(depth(Look::default().cut(plane(0.5).flipped())), Some(4.0));
    assert_eq!(depth(Look::default().cut(plane(1.0))), None);
    assert_eq!(depth(sectioned(plane(0.25), 0.0)), Some(5.25));
    assert_eq!(depth(sectioned(plane(0.25), 1.0)), Some(4.75));
    assert_eq!(depth(Look { thickness: Some(2.0), ..sectioned(plane(0.25), 1.0) }), Some(4.25));
    assert_eq!(depth(Look { uncut: true, ..sectioned(plane(0.25), 1.0) }), Some(4.0));
    let leaning = Plane::new([0.0; 3], [0.0, -1.0, 1.0]);
    assert!(hit(Look::default().cut(leaning)).unwrap().normal.abs_diff_eq(leaning.unit_normal(), 1e-12));
}

#[test]
fn turned_boxes_are_cut_exactly_by_splat_and_by_spans() {
    let turn = |index: u32| Quat::from_scaled_axis(Vec3::new(1.3, 2.9, 4.1).map(|rate| (rate * index as f32).sin()));
    let boxes = demo::cloud(150).size([260.0, 170.0, 90.0]).rotations(Vec::from_iter((0..150).map(turn)));
    let inside = boxes.centers.get(0);
    let ahead = Plane::new(inside + DVec3::X * 15.0, [-1.0, 0.2, 0.1]);
    let look = Look::default().cut(ahead).section(Section::new(Plane::from_angles(inside, 80.0, 60.0), 400.0));
    let layers = [layer(Content::Boxes(boxes), &look)];
    let outside = demo::cube_camera();
    let needle = Lens::Perspective { fov: 1e-4 };
    let mut renderer = Checked::new();
    renderer.show(&layers);
    for (splat_pixels, camera) in [
        (u32::MAX, outside),
        (0, outside),
        (0, Camera::look_at(inside, inside + DVec3::X)),
        (0, Camera::look_at(inside + dvec3(-3e8, -2e8, 1e8), inside).with_lens(needle)),
    ] {
        renderer.settings_mut().tuning.splat_pixels = splat_pixels;
        let surface = renderer.surface(&camera, SIZE);
        assert_right(&layers, &camera, &surface, Tolerance::Rays);
        assert!(covered(&surface) > 100, "{camera:?}");
    }
}

#[test]
fn plane_on_a_face_shows_the_cells_at_its_back() {
    let mut renderer = Checked::new();
    let on_face = CORNER + DVec3::Z * 2.0 * CELL;
    let middle = CORNER + 2.0 * CELL;
    let above = Camera::look_at(middle + dvec3(0.1, -0.2, 2.0), middle);
    for content in grids() {
        for (look, level) in [
            (sectioned(Plane::new(on_face, DVec3::Z), 0.0), 1),
            (sectioned(Plane::new(on_face, DVec3::NEG_Z), 0.0), 2),
            (Look::default().cut(Plane::new(on_face, DVec3::Z)), 1),
        ] {
            let layers = [layer(content.clone(), &look)];
            renderer.show(&layers);
            let surface = renderer.assert_draws(&layers, &above, SIZE);
            assert!(covered(&surface) > 900 && items(&surface).all(|id| id % 4 == level), "{look:?}");
        }
    }
}

#[test]
fn voxels_are_cut_exactly_and_picked_on_the_cut_face() {
    let transform =
        DAffine3::from_scale_rotation_translation(dvec3(-30.0, 40.0, 35.0), DQuat::from_rotation_z(0.3), MIDDLE);
    let sponge = Layer { transform, ..Layer::new("sponge", Content::Voxels(demo::sponge(2).unwrap())) };
    let middle = sponge.bounds().center();
    let plane = Plane::from_angles(middle, 100.0, 50.0);
    let camera = Camera::framing(sponge.bounds());
    let mut renderer = Checked::new();
    let two_cuts = Look::default().cut(plane).cut(Plane::new(middle + 9.0, DVec3::NEG_X));
    for (look, camera) in
        [(two_cuts, camera), (sectioned(plane, 0.0), camera.with_lens(Lens::Orthographic { height: 500.0 }))]
    {
        let layers = [Layer { look, ..sponge.clone() }];
        renderer.show(&layers);
        let surface = renderer.assert_draws(&layers, &camera, SIZE);
        let hits = Reference::new(&layers).unwrap().picture(&camera.frustum(SIZE).unwrap());
        let on_face = |&pixel: &usize| hits[pixel].is_some_and(|hit| hit.normal.distance(plane.normal) < 1e-9);
        let on_face: Vec<usize> = (0..hits.len()).filter(on_face).collect();
        let is_off = |&&pixel: &&usize| (f64::from(surface.depths[pixel]) - hits[pixel].unwrap().depth).abs() > 0.01;
        assert!(on_face.len() > 30 && on_face.iter().filter(is_off).count() <= 2);
    }
}

#[test]
fn culling_reads_little_of_a_sectioned_model_and_changes_no_pixel() {
    let mut layers = [layer(Content::Boxes(demo::blocks(32_768)), &Look::default())];
    let mut renderer = Checked::new();
    renderer.settings_mut().statistics = true;
    let id = renderer.show(&layers)[0];
    for y in [110.0, 610.0] {
        layers[0].look = sectioned(Plane::new([0.0, y, 0.0], [0.02, -1.0, 0.0]), 0.0);
        renderer.set_look(id, layers[0].look.clone()).unwrap();
        renderer.assert_draws(&layers, &demo::cube_camera(), SIZE);
        renderer.wait().unwrap();
        let counts = renderer.box_counts().unwrap();
        assert!(
            counts.clusters <= 2 * 128 / 3 && counts.tiny + counts.middling + counts.large < 2 * 32 * 32,
            "{counts:?}"
        );
    }
}

#[test]
fn mesh_shows_as_a_line_on_the_cut_faces_of_blocks() {
    let shell =
        Instance::new(DAffine3::from_translation(MIDDLE) * DAffine3::from_scale(DVec3::splat(600.0)), Color::WHITE);
    let shell = Meshes::new(Mesh::bevelled_cube(0.1), vec![shell]);
    let width = shell.bounds().size().x;
    let plane = Plane::new(MIDDLE + 7.0, DVec3::NEG_Y);
    let squarely = Camera::look_at(MIDDLE - DVec3::Y * 2000.0, MIDDLE).with_lens(Lens::Orthographic { height: 1500.0 });
    let mut renderer = Checked::new();
    for (thickness, camera) in [(0.0, squarely), (150.0, squarely), (0.0, demo::cube_camera())] {
        let look = sectioned(plane, thickness);
        let layers = [layer(Content::Boxes(demo::blocks(125)), &look), layer(Content::Meshes(shell.clone()), &look)];
        renderer.show(&layers);
        let surface = renderer.assert_draws(&layers, &camera, SIZE);
        let on_line = surface.ids.iter().filter(|&&id| id == Some(ItemId { layer: 1, item: 0 })).count() as f64;
        // Four sides, each two pixels wide.
        assert!(camera != squarely || (on_line / (8.0 * width / 25.0) - 1.0).abs() < 0.1, "{on_line}");
    }
    let layers = [layer(Content::Meshes(shell), &Look::default().cut(Plane::from_angles(MIDDLE, 40.0, 70.0)))];
    renderer.show(&layers);
    renderer.assert_draws(&layers, &demo::cube_camera(), SIZE);
}

#[test]
fn layer_on_top_shows_from_inside_the_others_with_its_own_depth_and_light() {
    let blocks = layer(Content::Boxes(demo::blocks(27)), &Look::default());
    let holes = Content::Boxes(Boxes::new(vec![[500.0; 3], [500.0, 700.0, 500.0]]).size([90.0, 90.0, 300.0]));
    let layers = [blocks, layer(holes, &Look { on_top: true, ..Look::default() })];
    let camera = Camera::look_at([500.0, -1000.0, 500.0], MIDDLE);
    let mut renderer = Checked::new();
    renderer.show(&layers);
    let surface = renderer.assert_draws(&layers, &camera, SIZE);
    let middle = 30 * 80 + 40;
    assert_eq!(surface.ids[middle], Some(ItemId { layer: 1, item: 0 }));
    assert!((surface.depths[middle] - 1455.0).abs() < 0.01);

    renderer.settings_mut().shading = Shading::Full;
    renderer.settings_mut().samples = 1;
    let buried = renderer.render_image(&camera, SIZE).unwrap().pixels[middle];
    renderer.show(&layers[1..]);
    let alone = renderer.render_image(&camera, SIZE).unwrap().pixels[middle];
    assert!(buried.0[1].abs_diff(alone.0[1]) <= 3, "{buried} and {alone}");
}

#[test]
fn planes_and_sections_read_back_and_refuse_nonsense() {
    for text in ["1,-2,3.5:0,0,1", "1,2,3:-1,1,0:25"] {
        assert_eq!(text.parse::<Section>().unwrap().to_string(), text);
    }
    for text in ["1,2,3", "1,2,3:0,0,0", "1,2:0,0,1", "1,2,3:0,0,1:-1", "1,2,inf:0,0,1", "1,2,3:0,0,1:nan"] {
        assert!(text.parse::<Section>().is_err(), "{text}");
    }
    let plane = Plane::from_angles([10.0, 20.0, 5.0], 90.0, 90.0);
    assert_eq!(plane.normal, DVec3::NEG_Y);
    assert_eq!(Section::new(plane, 0.0).caption(), "Section at Y = 20");
    let oblique = Section::new(Plane::from_angles(plane.point, 30.0, 60.0).flipped(), 25.0);
    assert_eq!(oblique.caption(), "Section through (10, 20, 5), azimuth 30°, dip 60°, 25 thick");
    let seven = Look { cuts: vec![plane; 7], ..Look::default() };
    assert_eq!(seven.resolve(&[]).unwrap_err().to_string(), "there are 7 cuts, and the limit is 6");
}
