//! Voxels on the GPU, against the reference. The hardest rays are among the scenes of `gigacube validate`.

use fastrand::Rng;
use gigacube::glam::{DAffine3, DQuat, DVec3, IVec3, dvec3};
use gigacube::gpu::GpuError;
use gigacube::reference::{Reference, Tolerance};
use gigacube::render::{Shading, SurfaceData};
use gigacube::scene::{
    Attribute, CellBox, Content, ItemId, Lens, Paint, Plane, Shape, Voxel, VoxelColors, VoxelData, demo,
};
use gigacube::{Bounds, Camera, Color, Error, Layer, Look, Voxels};

use crate::support::gpu::{Checked, assert_right, covered};
use crate::voxel_tree::{any_shape, clumps, dust};

const SIZE: [u32; 2] = [97, 61];

fn layer_of(voxels: &Voxels) -> Layer {
    Layer::new("voxels", Content::Voxels(voxels.clone()))
}

/// Draws a flat frame, and asserts that its ids, depths and colours are what the reference sees of `layers`.
#[track_caller]
fn assert_exact(renderer: &mut Checked, layers: &[Layer], camera: &Camera) -> SurfaceData {
    renderer.settings_mut().shading = Shading::Flat;
    let surface = renderer.surface(camera, SIZE);
    assert_right(layers, camera, &surface, Tolerance::Rays);
    let colors = renderer.read_picture().unwrap().pixels;
    let hits = Reference::new(layers).unwrap().picture(&camera.frustum(SIZE).unwrap());
    for (pixel, hit) in hits.iter().enumerate() {
        let Some(hit) = hit.filter(|hit| surface.ids[pixel] == Some(hit.id)) else { continue };
        let depth = f64::from(surface.depths[pixel]);
        assert!((depth - hit.depth).abs() <= 1e-4 * hit.depth.max(1.0), "{depth} in place of {hit:?}");
        // Rounding may choose the next step of a colour map.
        assert!((0..3).all(|at| colors[pixel].0[at].abs_diff(hit.color.0[at]) <= 4), "{:?} for {hit:?}", colors[pixel]);
    }
    surface
}

fn uploaded_bytes(renderer: &mut Checked) -> u64 {
    renderer.take_timings().last().unwrap().uploaded_bytes
}

/// A solid of several chunks whose voxels have a palette index, so that their two attributes straddle words.
fn volume() -> Voxels {
    let cells = || CellBox::new([0; 3], [80, 70, 12]).cells();
    let palette = (0..200).map(|index| Color::rgb(index, 255 - index, 40)).collect();
    let colors = VoxelColors::Palette { indices: cells().map(|cell| (cell.x + cell.y) as u8).collect(), palette };
    let ripple = |cell: IVec3| if cell.x == 9 { f32::NAN } else { (cell.as_vec3().length() / 4.0).sin() };
    let attributes = vec![
        Attribute::new("ripple", cells().map(ripple).collect::<Vec<_>>()),
        Attribute::new("x", cells().map(|cell| cell.x as f32).collect::<Vec<_>>()),
    ];
    Voxels::from_array([80, 70, 12], &VoxelData { colors, attributes }, |index| index % 97 != 0).unwrap()
}

#[test]
fn random_voxels_are_exact_under_any_transform_and_lens() {
    let mut renderer = Checked::new();
    for seed in 0..12 {
        let mut random = Rng::with_seed(seed);
        let (voxels, _) = clumps(&mut random, [4, 40, 20_000][seed as usize % 3], 3000);
        let voxels = voxels.with_grid([7e6, -4e5, 100.0], [1.0, 0.25, 3.0]).unwrap();
        let mut vector = || dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0;
        let transform = DAffine3::from_scale(vector().signum() * (vector() + 2.0))
            * DAffine3::from_quat(DQuat::from_scaled_axis(vector() * (seed % 2) as f64));
        let layers = [Layer { transform, ..layer_of(&voxels) }];
        renderer.show(&layers);
        let target = transform.transform_point3(voxels.center(voxels.iter().next().unwrap().0));
        for (distance, lens) in [
            (30.0, Lens::Perspective { fov: 70.0 }),
            (0.3, Lens::Perspective { fov: 170.0 }),
            (60_000.0, Lens::Perspective { fov: 0.03 }),
            (60_000.0, Lens::Orthographic { height: 30.0 }),
        ] {
            let camera = Camera::look_at(target + vector().normalize() * distance, target).with_lens(lens);
            assert!(covered(&assert_exact(&mut renderer, &layers, &camera)) > 0);
        }
    }
}

#[test]
fn dust_is_exact_and_rays_through_it_take_few_steps() {
    let (voxels, _) = dust(&mut Rng::with_seed(1), 70, 3000);
    let mut renderer = Checked::new();
    renderer.settings_mut().statistics = true;
    let outside = Camera::look_at([190.3, -131.7, 90.1], [0.0; 3]);
    let mut layers = [layer_of(&voxels)];
    let id = renderer.show(&layers)[0];
    let mut steps = |look: Look, lens| {
        renderer.set_look(id, look).unwrap();
        assert!(covered(&assert_exact(&mut renderer, &layers, &outside.with_lens(lens))) > 200);
        renderer.voxel_counts().unwrap().steps
    };
    let parallel = Lens::Orthographic { height: 90.0 };
    // A layer that is cut is never scouted, though this cut removes nothing.
    let walked = steps(Look::default().cut(Plane::new([0.0, 0.0, 999.0], DVec3::Z)), parallel);
    for lens in [parallel, Lens::Perspective { fov: 25.0 }] {
        let scouted = steps(Look::default(), lens);
        assert!(5 * scouted < walked, "{scouted} against {walked}");
    }
    // From inside, many threads share each of the nearer voxels, and the nearest are not scouted.
    let inside = Camera::look_at([-30.3, 21.7, -9.1], [5.0; 3]).with_lens(Lens::Perspective { fov: 12.0 });
    assert_exact(&mut renderer, &layers, &inside);

    let hole = Shape::Sphere { center: DVec3::splat(9.0), radius: 4.0 };
    let mut edited = voxels.clone();
    edited.clear(hole);
    renderer.replace_voxels(id, &edited).unwrap();
    let clip = Bounds::new([-99.0; 3], [40.5, 99.0, 99.0]);
    let look = Look::color_by("y").filter("y", -20..).clip(clip);
    let transform = DAffine3::from_rotation_z(0.3) * DAffine3::from_scale(dvec3(-1.0, 0.7, 1.5));
    renderer.set_look(id, look.clone()).unwrap();
    renderer.set_transform(id, transform).unwrap();
    layers[0] = Layer { look, transform, ..layer_of(&edited) };
    assert!(covered(&assert_exact(&mut renderer, &layers, &inside)) > 200);
    let passes = |cell: &IVec3| cell.y >= -20 && clip.contains(transform.transform_point3(edited.center(*cell)));
    let passing = edited.iter().map(|(cell, _)| cell).filter(passes);
    assert_eq!(renderer.passing_count(id).unwrap(), Some(passing.count() as u64));
}

#[test]
fn long_lens_stays_exact_from_one_end_of_the_widest_tree_to_the_other() {
    let (mut voxels, _) = clumps(&mut Rng::with_seed(1), 3, 3000);
    let far_end = IVec3::new(65_000, -51_000, 37_000);
    voxels.set(far_end, Voxel::Plain).unwrap();
    let mut renderer = Checked::new();
    let layers = [layer_of(&voxels)];
    renderer.show(&layers);
    for lens in [Lens::Perspective { fov: 0.005 }, Lens::Orthographic { height: 8.0 }] {
        let camera = Camera::look_at(far_end.as_dvec3() - dvec3(90.0, 0.0, 0.0), [0.0; 3]).with_lens(lens);
        assert!(covered(&assert_exact(&mut renderer, &layers, &camera)) > 4000);
    }
}

#[test]
fn lone_voxels_that_share_a_node_are_drawn_filtered_and_counted() {
    let (voxels, _) = dust(&mut Rng::with_seed(2), 150, 400);
    let clip = Bounds::new([-999.0; 3], [90.0, 999.0, 999.0]);
    let layers = [Layer { look: Look::color_by("y").filter("y", -99..).clip(clip), ..layer_of(&voxels) }];
    let mut renderer = Checked::new();
    let id = renderer.show(&layers)[0];
    let shown = || voxels.iter().map(|(cell, _)| cell).filter(|cell| cell.y >= -99 && cell.x < 90);
    for cell in shown().step_by(120) {
        let camera = Camera::look_at(voxels.center(cell) + dvec3(5.0, -7.0, 3.0), voxels.center(cell));
        assert!(covered(&assert_exact(&mut renderer, &layers, &camera)) > 20);
    }
    assert_eq!(renderer.passing_count(id).unwrap(), Some(shown().count() as u64));
}

#[test]
fn from_inside_a_solid_every_pixel_shows_a_neighbour_of_the_eyes_cell() {
    let mut voxels = Voxels::new(Paint::Rgb).unwrap();
    voxels.set(CellBox::cube(IVec3::splat(-9), 18), Voxel::Plain).unwrap();
    let mut renderer = Checked::new();
    let layers = [layer_of(&voxels)];
    renderer.show(&layers);
    let surface = assert_exact(&mut renderer, &layers, &Camera::look_at([0.3, 0.6, 0.5], [5.0, 4.0, -3.0]));
    let cell = |id: &Option<ItemId>| voxels.cell_of(id.unwrap().item).unwrap();
    assert!(surface.ids.iter().all(|id| cell(id).abs().element_sum() == 1));
}

#[test]
fn ray_that_grazes_65535_voxels_reaches_the_one_beyond() {
    let end = IVec3::new(65_535, 0, 0);
    let rail: Vec<_> = (0..end.x).map(|x| IVec3::new(x, 1, 0)).chain([end]).collect();
    let voxels = Voxels::from_cells(&rail, &VoxelData::default()).unwrap();
    let mut renderer = Checked::new();
    renderer.add_voxels(&voxels).unwrap();
    let surface = renderer.surface(&Camera::look_at([-1.0, 0.5, 0.5], [0.0, 0.5, 0.5]), [1, 1]);
    assert_eq!((surface.ids[0].map(|id| id.item), surface.depths[0]), (voxels.id_of(end), 65_536.0));
}

#[test]
fn rays_between_two_pages_do_not_leak() {
    let mut voxels = Voxels::new(Paint::Rgb).unwrap();
    voxels.set(CellBox::new([0; 3], [128, 128, 2]), Voxel::Plain).unwrap();
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.voxel_page_bytes = 1;
    renderer.add_voxels(voxels.with_grid([0.1; 3], [0.3; 3]).unwrap()).unwrap();
    let seam = DVec3::splat(0.1) + 0.3 * dvec3(64.0, 64.0, 2.0);
    for lens in [Lens::Orthographic { height: 0.3 * 61.0 }, Lens::Perspective { fov: 60.0 }] {
        let surface = renderer.surface(&Camera::look_at(seam + DVec3::Z * 7.0, seam).with_lens(lens), SIZE);
        assert_eq!(covered(&surface), surface.ids.len());
    }
}

#[test]
fn looks_show_and_count_what_the_reference_does() {
    let voxels = volume();
    let mut renderer = Checked::new();
    let clip = Bounds::new([10.5, -1e30, 2.5], [70.5, 50.0, 9.5]);
    let looks = [
        Look::default(),
        Look::color_by("ripple").clip(clip),
        Look::color_by("x").filter("ripple", 0.8..),
        Look::default().hide("x", ["3", "9", "40", "41", "66"]).filter("ripple", ..0.0).clip(clip),
        Look::default().filter("x", 500.0..),
        Look::color_by("ripple"),
    ];
    let turned = DAffine3::from_rotation_z(0.3) * DAffine3::from_scale(dvec3(1.0, 0.7, 1.0));
    for page_bytes in [u32::MAX, 1] {
        renderer.settings_mut().tuning.voxel_page_bytes = page_bytes;
        let id = renderer.show(&[layer_of(&voxels)])[0];
        for (look, transform) in looks.iter().flat_map(|look| [DAffine3::IDENTITY, turned].map(|it| (look, it))) {
            renderer.set_look(id, look.clone()).unwrap();
            renderer.set_transform(id, transform).unwrap();
            let layers = [Layer { look: look.clone(), transform, ..layer_of(&voxels) }];
            assert_exact(&mut renderer, &layers, &Camera::look_at([90.0, -20.0, 50.0], [35.0, 35.0, 0.0]));

            let tests = look.resolve(&voxels.material().attributes).unwrap().tests;
            let passing = voxels.iter().filter(|(cell, voxel)| {
                look.clip.is_none_or(|clip| clip.contains(transform.transform_point3(voxels.center(*cell))))
                    && tests.iter().all(|test| test.passes(voxel.number(test.attribute)))
            });
            assert_eq!(renderer.passing_count(id).unwrap(), Some(passing.count() as u64), "{look:?}");
        }
    }
}

#[test]
fn filter_that_hides_a_solid_takes_no_more_steps_than_empty_space() {
    let mut renderer = Checked::new();
    renderer.settings_mut().statistics = true;
    let mut steps = |layer: Layer| {
        renderer.show(&[layer]);
        assert!(covered(&renderer.surface(&Camera::look_at([-9.0, 35.0, 6.0], [79.0, 35.0, 6.0]), SIZE)) > 100);
        renderer.voxel_counts().unwrap().steps
    };
    let mut carved = volume();
    // The corner that is left keeps the bounds as they were.
    carved.clear(CellBox::new([0, 0, 0], [79, 70, 11]));
    carved.clear(CellBox::new([0, 1, 0], [79, 70, 12]));
    let filtered = Layer { look: Look::default().filter("x", 79.0..), ..layer_of(&volume()) };
    let empty = layer_of(&carved);
    let filtered = steps(filtered);
    let empty = steps(empty);
    assert!(0 < filtered && filtered <= empty, "{filtered} against {empty}");
}

#[test]
fn random_edits_show_in_the_next_frame() {
    let mut renderer = Checked::new();
    for (seed, page_bytes, look) in [
        (1, u32::MAX, Look::color_by("ripple")),
        (2, 400_000, Look::color_by("ripple").filter("ripple", -0.5..)),
        (3, u32::MAX, Look::default().filter("ripple", ..0.5)),
    ] {
        let mut random = Rng::with_seed(seed);
        renderer.settings_mut().tuning.voxel_page_bytes = page_bytes;
        let id = renderer.show(&[Layer { look: look.clone(), ..layer_of(&volume()) }])[0];
        for step in 0..12 {
            // Several edits wait for one frame. They outgrow the root and the buffers, and once leave nothing.
            for _ in 0..4 {
                let shape = any_shape(&mut random, 15 + 6 * step);
                let value = random.f64() * 2.0 - 1.0;
                let edit = |voxels: &mut Voxels| {
                    voxels.clear(if step == 8 { CellBox::cube(IVec3::splat(-999), 2000).into() } else { shape });
                    if value.abs() < 0.7 { voxels.set(shape, Voxel::Number(value)) } else { Ok(()) }
                };
                renderer.edit_voxels(id, edit).unwrap();
            }
            let layers = [Layer { look: look.clone(), ..layer_of(renderer.voxels(id).unwrap()) }];
            assert_exact(&mut renderer, &layers, &Camera::look_at([-60.0, -70.0, 90.0], [10.0, 10.0, 0.0]));
        }
    }
}

#[test]
fn edits_upload_little_and_use_freed_room_again() {
    let terrain = demo::terrain(1024).unwrap();
    let camera = demo::terrain_camera(1024);
    let mut renderer = Checked::new();
    let id = renderer.add_voxels(&terrain).unwrap();
    let before = renderer.surface(&camera, SIZE);
    renderer.surface(&camera, SIZE);
    let idle = uploaded_bytes(&mut renderer);
    let memory = renderer.gpu().memory_used();

    let cell = terrain.cell_of(before.ids[45 * 97 + 48].unwrap().item).unwrap();
    let crater = Shape::Sphere { center: cell.as_dvec3(), radius: 32.0 };
    for _ in 0..60 {
        let mut carved = terrain.clone();
        carved.clear(crater);
        renderer.replace_voxels(id, carved).unwrap();
        assert!(renderer.surface(&camera, SIZE) != before);
        let uploaded = uploaded_bytes(&mut renderer) - idle;
        assert!(0 < uploaded && uploaded < (terrain.tree_bytes() + terrain.material_bytes()) / 50, "{uploaded}");
        renderer.replace_voxels(id, &terrain).unwrap();
        assert!(renderer.surface(&camera, SIZE) == before);
    }
    assert!(renderer.gpu().memory_used() < memory + memory / 8);

    let same = Voxel::Index(terrain.get(cell).unwrap().index().unwrap());
    renderer.edit_voxels(id, |voxels| voxels.set(cell, same)).unwrap();
    renderer.surface(&camera, SIZE);
    assert_eq!(uploaded_bytes(&mut renderer), idle, "nothing changed");
}

#[test]
fn what_cannot_fit_or_fails_leaves_the_layer_as_it_was() {
    let mut voxels = Voxels::new(Paint::Rgb).unwrap();
    voxels.set(CellBox::cube(IVec3::ZERO, 8), Voxel::Plain).unwrap();
    let mut renderer = Checked::new();
    let layers = [layer_of(&voxels)];
    let id = renderer.show(&layers)[0];
    voxels.set(CellBox::cube(IVec3::ZERO, 4096), Voxel::Plain).unwrap();
    for refused in [renderer.add_voxels(&voxels).map(drop), renderer.replace_voxels(id, &voxels)] {
        assert!(matches!(refused, Err(Error::Gpu(GpuError::OutOfMemory { needed, .. })) if needed > 2e11 as u64));
    }
    let half_done = |voxels: &mut Voxels| {
        voxels.clear(CellBox::cube(IVec3::ZERO, 6));
        voxels.set([0; 3], Voxel::Number(1.0))
    };
    assert!(renderer.edit_voxels(id, half_done).is_err());
    assert!(covered(&assert_exact(&mut renderer, &layers, &Camera::look_at([-9.0; 3], [0.0; 3]))) > 500);
}

#[test]
fn picked_voxel_is_the_one_that_is_highlighted() {
    let (voxels, _) = clumps(&mut Rng::with_seed(1), 1, 4000);
    let mut renderer = Checked::new();
    let camera = Camera::framing(voxels.bounds());
    renderer.add_voxels(&voxels).unwrap();
    renderer.request_pick([48, 30]);
    let surface = renderer.surface(&camera, SIZE);
    let plain = renderer.read_picture().unwrap();
    let (picked, _) = renderer.take_pick().unwrap().hit.unwrap();
    let ray = camera.frustum(SIZE).unwrap().ray([48.5, 30.5].into());
    assert_eq!(voxels.cell_of(picked.item), voxels.cast(&ray).map(|hit| hit.cell));

    renderer.settings_mut().highlight = Some(picked);
    let marked = renderer.render_image(&camera, SIZE).unwrap();
    assert!(
        (0..plain.pixels.len()).all(|at| (marked.pixels[at] != plain.pixels[at]) == (surface.ids[at] == Some(picked)))
    );
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn every_vox_sample_looks_the_same_as_voxels_as_boxes_and_by_the_reference() {
    use gigacube::import::{self, LayerKind, ReadOptions};

    let files = std::fs::read_dir(crate::support::test_data().join("vox")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "vox")).collect();
    assert!(!files.is_empty());
    let mut renderer = Checked::new();
    for path in files {
        println!("{}", path.display());
        let [voxels, boxes] = [LayerKind::Voxels, LayerKind::Boxes].map(|kind| {
            let options = ReadOptions { kind: Some(kind), ..ReadOptions::default() };
            import::read(&path, &options).unwrap().layers
        });
        // Glass is blended, which the tests of volumes cover.
        if matches!(&boxes[0].content, Content::Boxes(boxes) if boxes.colors.as_slice().iter().any(|it| it.0[3] < 255))
        {
            continue;
        }
        renderer.show(&voxels);
        // Off the diagonals, so that no row of pixels runs along edges.
        let camera = Camera::look_at([0.83, -1.0, 0.71], [0.0; 3]).fit(renderer.bounds(), 1.0);
        let as_voxels = (assert_exact(&mut renderer, &voxels, &camera), renderer.read_picture().unwrap());
        renderer.show(&boxes);
        renderer.settings_mut().tuning.splat_pixels = u32::MAX;
        let as_boxes = (renderer.assert_draws(&boxes, &camera, SIZE), renderer.read_picture().unwrap());
        let differs = |&at: &usize| {
            as_voxels.1.pixels[at] != as_boxes.1.pixels[at]
                || (as_voxels.0.depths[at] - as_boxes.0.depths[at]).abs() > 1e-4 * as_boxes.0.depths[at].min(1e9)
        };
        assert!((0..as_boxes.1.pixels.len()).filter(differs).count() <= 2);
    }
}
