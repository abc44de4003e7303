//! Several views of one store, and calls that must be refused.

use gigacube::glam::{Affine3, DAffine3, Quat, Vec3};
use gigacube::reference::Tolerance;
use gigacube::render::{Misuse, Shading};
use gigacube::scene::{Animation, Content, Group, Influence, Instance, Lens, SceneError, demo};
use gigacube::{Bounds, Boxes, Camera, Color, Error, Frame, Layer, Look, Mesh, Meshes, View};

use crate::support::gpu::{Checked, assert_right};

const SIZE: [u32; 2] = [128, 96];

fn plan() -> Camera {
    Camera::look_at([500.0, 500.0, 1500.0], [500.0; 3]).with_lens(Lens::Orthographic { height: 1100.0 })
}

#[test]
fn second_view_costs_only_its_own_images_and_history() {
    let growth = |count: u32| {
        let mut renderer = Checked::new();
        renderer.add_boxes(demo::blocks(count)).unwrap();
        renderer.surface(&plan(), SIZE);
        let before = renderer.gpu().memory_used();
        let mut second = View::new(renderer.store());
        second.settings.shading = Shading::Faces;
        second.render_image(renderer.store_mut(), &plan(), SIZE).unwrap();
        renderer.gpu().memory_used() - before
    };
    let [small, large] = [64_000, 512_000].map(growth);
    let images = u64::from(SIZE[0] * SIZE[1]) * 28;
    assert!((images..2 * images).contains(&small), "{small} bytes for images of {images}");
    assert!(large - small < 448_000 / 6, "{small} and {large} bytes");
}

#[test]
fn views_take_turns_and_each_keeps_its_own_picture_and_history() {
    let mut layers = [Layer::new("blocks", Content::Boxes(demo::blocks(64_000)))];
    let mut renderer = Checked::new();
    let id = renderer.show(&layers)[0];
    let store = renderer.store_mut();
    let cameras = [plan(), Camera::framing(store.bounds())];
    let mut views = cameras.map(|camera| (View::new(store), Frame::new(camera, SIZE)));
    views.iter_mut().for_each(|(view, _)| view.settings.samples = 3);
    for look in [Look::color_by("grade"), Look::color_by("rock").only("rock", ["ore"])] {
        store.set_look(id, look.clone()).unwrap();
        layers[0].look = look;
        for sample in 0..3 {
            for (view, frame) in &mut views {
                assert_eq!(view.samples_drawn(store, frame), sample);
                view.render(store, frame).unwrap();
                store.wait().unwrap();
                let passes = store.take_timings().pop().unwrap().passes;
                assert_eq!(passes.iter().any(|pass| pass.name == "guess history"), sample == 0);
            }
        }
        for (view, frame) in &views {
            assert!(view.is_converged(store, frame));
            let tolerance = Tolerance::Rays;
            assert_right(&layers, &frame.camera, &view.read_surface(store).unwrap(), tolerance);
        }
    }
}

#[test]
fn what_belongs_to_another_renderer_is_refused() {
    let [mut ours, mut theirs] = [Checked::new(), Checked::new()];
    let [own, foreign] = [&mut ours, &mut theirs].map(|it| it.add_boxes(Boxes::new([Vec3::ZERO])).unwrap());
    assert_eq!(own.index(), foreign.index());
    let refused = Err(Error::NoSuchLayer(foreign));
    assert_eq!(ours.set_visible(foreign, false), refused);
    assert_eq!(ours.set_look(foreign, Look::default()), refused);
    assert_eq!(ours.update_colors(foreign, 0, [[1, 2, 3]]), refused);
    assert_eq!(ours.begin(foreign).end(), refused);
    assert_eq!(ours.remove(foreign), refused);
    assert_eq!(ours.is_visible(own), Ok(true));
    let drawn = View::new(theirs.store()).render_image(ours.store_mut(), &plan(), SIZE);
    assert_eq!(drawn, Err(Misuse::ForeignView.into()));
}

#[test]
fn frame_that_holds_a_nan_is_refused() {
    let mut renderer = Checked::new();
    renderer.settings_mut().shading = Shading::Full;
    let frame = Frame::new(plan(), SIZE);
    for time in [f64::NAN, f64::INFINITY] {
        assert!(matches!(renderer.render_converged(&frame.at(time)), Err(Error::Scene(SceneError::BadTime(_)))));
    }
    let nan = gigacube::glam::DVec3::NAN;
    for camera in [Camera { up: nan, ..plan() }, Camera { eye: nan, ..plan() }, Camera { near: Some(nan.x), ..plan() }]
    {
        assert!(matches!(renderer.render_image(&camera, SIZE), Err(Error::Scene(SceneError::BadCamera(_)))));
    }
}

#[test]
fn unchecked_input_has_bounds_and_does_not_panic() {
    let boxes = Boxes::new([[0.0, 0.0, 0.0], [f64::NAN; 3], [9.0; 3]]).sizes([[2.0; 3]; 2]).rotations([Quat::IDENTITY]);
    assert_eq!(boxes.bounds(), Bounds::new([-1.0; 3], [1.0; 3]));
    assert!(boxes.box_bounds(99).is_empty() && boxes.validate().is_err());

    let cube = Mesh { influences: vec![Influence::rigid(5); 24], ..Mesh::bevelled_cube(0.1) };
    let broken = Mesh { indices: vec![0, 1, 99], ..cube.clone() };
    assert_eq!(broken.clone().flat_shaded(), broken);
    for matrices in [vec![], vec![Affine3::IDENTITY]] {
        let group = Group::new(cube.clone(), vec![Instance::new(DAffine3::IDENTITY, Color::WHITE)]);
        let meshes = Meshes::from(group.animated(Animation { joints: 1, duration: 1.0, matrices }));
        assert!(meshes.copies(2).bounds().size().max_element() < 9.0 && meshes.validate().is_err());
        assert_eq!(meshes.groups[0].posed(0.0, 0.5).len(), 24);
    }
}

#[test]
fn slices_and_arrays_make_the_same_boxes_as_vecs() {
    let points = [[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let vectors = points.map(Vec3::from).to_vec();
    let plain =
        Boxes::new(&points[..]).sizes(&points[..]).rotations([[0.0_f32, 0.0, 0.0, 1.0]; 2]).colors([[1, 2, 3]; 2]);
    let typed =
        Boxes::new(&vectors)
            .sizes(vectors.clone())
            .rotations(vec![Quat::IDENTITY; 2])
            .colors(vec![Color::rgb(1, 2, 3); 2]);
    assert_eq!(plain.attribute("v", &[1_u8, 2][..]), typed.attribute("v", vec![1.0, 2.0]));
}

#[test]
fn tile_based_gpu_begins_only_the_render_passes_that_a_frame_needs() {
    let layers = [Layer::new("lattice", Content::Boxes(demo::lattice(125_000)))];
    let mut renderer = Checked::on_device(true);
    let tuning = &mut renderer.settings_mut().tuning;
    tuning.boxes_per_render_pass = 8192;
    tuning.first_large_boxes = 1;
    renderer.show(&layers);
    let mut draws = |splat_pixels: u32, camera: &Camera| {
        renderer.settings_mut().tuning.splat_pixels = splat_pixels;
        renderer.settings_mut().tuning.tiny_pixels = 1;
        renderer.take_timings();
        let subpixel_bits = renderer.gpu().adapter().limits.subpixel_bits;
        assert_right(&layers, camera, &renderer.surface(camera, [320, 240]), Tolerance::Rasterizer { subpixel_bits });
        renderer.take_timings().first().map(|timing| timing.draw_calls)
    };
    // Few boxes are large from inside: one pass, three times over, in each of two phases. The page would fill sixteen.
    let inside = Camera::look_at([501.0, 499.0, 500.0], [600.0, 730.0, 410.0]);
    // A frame with no history has a third phase.
    assert_eq!([draws(256, &inside), draws(256, &inside)], [Some(9), Some(6)]);
    // Now most are. The splat takes those that have no room, and later frames make more.
    let counts = [(); 3].map(|()| draws(1, &Camera::framing(layers[0].bounds())));
    assert!(counts[0] == Some(9) && counts[2] > Some(6), "{counts:?}");
}
