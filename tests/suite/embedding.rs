//! The library inside an application's own device, command buffer and images: that of `examples/embed`.

#[path = "../../examples/embed/app.rs"]
mod app;

use std::panic::{AssertUnwindSafe, catch_unwind};

use gigacube::ash::vk;
use gigacube::glam::dcamera::rh::{proj, view};
use gigacube::glam::{DMat4, DVec2, DVec3, Vec3, dcamera};
use gigacube::gpu::{Adapter, GpuError, Instance, SharedDevice};
use gigacube::render::{BoxOrder, DepthTarget, Shading, Target};
use gigacube::{Bounds, Boxes, Camera, Color, Error, Frame, Gpu, Renderer};

use crate::support::gpu::Checked;
use app::{App, Setup};

const SIZE: [u32; 2] = [200, 120];
const ASPECT: f64 = SIZE[0] as f64 / SIZE[1] as f64;
const WATER_REACH: f64 = 7.0;
const BOX_HALF: DVec3 = DVec3::new(0.7, 0.7, 1.0);
const STANDARD: Setup =
    Setup { size: SIZE, color: vk::Format::R8G8B8A8_SRGB, depth: vk::Format::D32_SFLOAT, reversed: false };
const REVERSED: Setup = Setup { reversed: true, ..STANDARD };

/// Boxes above the water, in it, under it and beyond its edge, each of its own colour.
fn boxes() -> Vec<(DVec3, Color)> {
    let one = |i: u8| {
        let center =
            DVec3::new(f64::from(i % 6) * 3.0 - 7.5, f64::from(i / 6) * 3.0 - 7.5, f64::from(i % 5) * 0.8 - 1.7);
        (center, Color::rgb(250 - 3 * i, 20 + 6 * i, 40))
    };
    (0..36).map(one).collect()
}

fn look() -> DMat4 {
    view::look_at_mat4(DVec3::new(9.0, -14.0, 9.0), DVec3::ZERO, DVec3::Z)
}

fn usable_adapter(instance: &Instance) -> Adapter {
    instance.adapters().unwrap().into_iter().find(|adapter| adapter.rejection.is_none()).unwrap()
}

fn shared(instance: &Instance, adapter: Adapter, app: &App) -> SharedDevice {
    let entry = instance.entry().clone();
    let instance = instance.raw().clone();
    let device = app.device.clone();
    SharedDevice {
        entry,
        instance,
        debug_utils: true,
        adapter,
        device,
        queue_family: app.queue_family,
        queue: app.queue,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Sky,
    Water,
    Box(Color),
}

/// What the ray through a pixel meets first, worked out from the matrices alone.
fn seen(world_from_clip: DMat4, reversed: bool, pixel: usize, boxes: &[(DVec3, Color)]) -> Seen {
    let center = DVec2::new((pixel % SIZE[0] as usize) as f64, (pixel / SIZE[0] as usize) as f64) + 0.5;
    let clip = center / DVec2::from(SIZE.map(f64::from)) * 2.0 - 1.0;
    let [start, further] =
        [u8::from(reversed).into(), 0.5].map(|depth| world_from_clip.project_point3(clip.extend(depth)));
    let direction = further - start;
    let enter = |&(center, color): &(DVec3, Color)| {
        let [a, b] = [center - BOX_HALF, center + BOX_HALF].map(|face| (face - start) / direction);
        (a.min(b).max_element() < a.max(b).min_element()).then_some((a.min(b).max_element(), Seen::Box(color)))
    };
    let to_water = -start.z / direction.z;
    let water = ((start + direction * to_water).abs().max_element() < WATER_REACH).then_some((to_water, Seen::Water));
    let hits = boxes.iter().filter_map(enter).chain(water).filter(|hit| hit.0 > 0.0);
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Seen::Sky, |hit| hit.1)
}

/// Draws the water before the boxes and then after them, and checks every pixel of both pictures.
#[track_caller]
fn assert_hide_each_other(setup: Setup, view: DMat4, projection: DMat4) {
    let instance = Instance::new(true).unwrap();
    let adapter = usable_adapter(&instance);
    let allowed = if adapter.limits.subpixel_bits < 8 { 120 } else { 20 };
    let app = App::new(instance.raw(), &adapter, setup).unwrap();
    // SAFETY: the device has what the adapter needs, and outlives the renderer.
    let mut renderer = Renderer::new(&unsafe { Gpu::adopt(shared(&instance, adapter, &app)) }.unwrap()).unwrap();
    renderer.settings_mut().shading = Shading::Flat;
    let boxes = boxes();
    let (centers, colors): (Vec<_>, Vec<_>) = boxes.iter().copied().unzip();
    renderer.add_boxes(Boxes::new(centers).size((2.0 * BOX_HALF).as_vec3()).colors(colors)).unwrap();

    let depth = DepthTarget { view: app.depth.view, format: setup.depth, layout: app.depth.layout, projection };
    let format = setup.color;
    let layout = app.color.layout;
    let target = Target { view: app.color.view, format, layout, keep_background: true, depth: Some(depth) };
    let frame = Frame::new(Camera::from_matrices(view, projection).unwrap(), SIZE);
    let water = |commands| app.draw_water(commands, projection * view, WATER_REACH);
    app.frame(|_| ()).unwrap();
    let sky = app.pixels()[0];
    app.frame(water).unwrap();
    let blue = app.pixels().into_iter().find(|&pixel| pixel != sky).unwrap();

    let world_from_clip = (projection * view).inverse();
    let expected: Vec<_> =
        (0..(SIZE[0] * SIZE[1]) as usize).map(|at| seen(world_from_clip, setup.reversed, at, &boxes)).collect();
    let share = |of: fn(&Seen) -> bool| expected.iter().filter(|seen| of(seen)).count() * 100 / expected.len();
    assert!(share(|seen| *seen == Seen::Water) >= 5 && share(|seen| matches!(seen, Seen::Box(_))) >= 5);
    for water_first in [true, false] {
        let recorded = app.frame(|commands| {
            water_first.then(|| water(commands));
            // SAFETY: the command buffer is submitted once, and the target is the application's images.
            let recorded = unsafe { renderer.record(commands, &frame, Some(&target)) };
            (!water_first).then(|| water(commands));
            recorded
        });
        // SAFETY: the application has waited for the frame.
        unsafe { renderer.finished(recorded.unwrap().unwrap()) };
        let is_wrong = |(shown, seen): &(Color, &Seen)| match seen {
            Seen::Sky => *shown != sky,
            Seen::Water => *shown != blue,
            Seen::Box(color) => shown != color,
        };
        // The rasterizer snaps the corners of the water and of the boxes.
        let wrong: Vec<_> = app.pixels().into_iter().zip(&expected).filter(is_wrong).collect();
        assert!(wrong.len() <= allowed, "{} wrong pixels with water_first {water_first}: {:?}", wrong.len(), wrong[0]);
    }
    drop((renderer, app));
    assert_eq!(instance.validation_log().take(), [""; 0]);
}

#[test]
fn translucent_box_is_blended_over_the_applications_background() {
    let instance = Instance::new(true).unwrap();
    let adapter = usable_adapter(&instance);
    let app = App::new(instance.raw(), &adapter, STANDARD).unwrap();
    // SAFETY: the device has what the adapter needs, and outlives the renderer.
    let mut renderer = Renderer::new(&unsafe { Gpu::adopt(shared(&instance, adapter, &app)) }.unwrap()).unwrap();
    renderer.settings_mut().shading = Shading::Flat;
    renderer.settings_mut().samples = 4;
    renderer.set_samples_per_frame(4);
    let red = Color::rgb(255, 0, 0);
    let cube = renderer.add_boxes(Boxes::new(vec![[0.0; 3]]).color(red)).unwrap();
    renderer.set_look(cube, gigacube::Look::default().opacity(0.25)).unwrap();
    let layout = app.color.layout;
    let target = Target { view: app.color.view, format: STANDARD.color, layout, keep_background: true, depth: None };
    let frame = Frame::new(Camera::look_at([0.0, -3.0, 0.0], [0.0; 3]), SIZE);
    // SAFETY: the command buffer is submitted once, and the target is the application's image.
    let recorded = app.frame(|commands| unsafe { renderer.record(commands, &frame, Some(&target)) });
    // SAFETY: the application has waited for the frame.
    unsafe { renderer.finished(recorded.unwrap().unwrap()) };
    assert!(renderer.is_converged(&frame));
    let pixels = app.pixels();
    let expected = pixels[0].to_linear().lerp(red.to_linear(), 0.25);
    let middle = pixels[(SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize];
    assert!(middle.to_linear().abs_diff_eq(expected, 0.01), "{middle} over {}", pixels[0]);
    drop((renderer, app));
    assert_eq!(instance.validation_log().take(), [""; 0]);
}

#[test]
fn geometry_and_boxes_hide_each_other_in_standard_depth() {
    assert_hide_each_other(STANDARD, look(), proj::vulkan::perspective(0.9, ASPECT, 0.5, 100.0));
    let coarse = Setup { color: vk::Format::R8G8B8A8_UNORM, depth: vk::Format::D16_UNORM, ..STANDARD };
    assert_hide_each_other(coarse, look(), proj::vulkan::perspective_infinite(0.9, ASPECT, 5.0));
}

#[test]
fn geometry_and_boxes_hide_each_other_in_reversed_depth() {
    assert_hide_each_other(REVERSED, look(), proj::vulkan::perspective_infinite_reverse(0.9, ASPECT, 0.01));
    assert_hide_each_other(REVERSED, look(), proj::vulkan::perspective(0.9, ASPECT, 100.0, 0.5));
}

#[test]
fn geometry_and_boxes_hide_each_other_in_parallel_projections() {
    assert_hide_each_other(STANDARD, look(), proj::vulkan::orthographic(-9.0, 12.0, -8.0, 6.0, -5.0, 60.0));
    assert_hide_each_other(REVERSED, look(), proj::vulkan::orthographic(-9.0, 12.0, -8.0, 6.0, 60.0, 1.0));
}

#[test]
fn off_axis_upside_down_and_mirrored_cameras_match_their_matrices() {
    assert_hide_each_other(STANDARD, look(), proj::vulkan::frustum(-0.3, 0.9, -0.5, 0.2, 1.0, 100.0));
    assert_hide_each_other(STANDARD, look(), proj::directx::perspective(0.9, ASPECT, 0.5, 100.0));
    let mirrored = look() * DMat4::from_scale(DVec3::new(1.0, 1.0, -1.0));
    assert_hide_each_other(STANDARD, mirrored, proj::vulkan::frustum(-0.4, 0.8, -0.5, 0.3, 1.0, 100.0));
}

#[test]
fn matrices_that_are_no_camera_are_refused_with_their_cause() {
    let usual = proj::vulkan::perspective(0.9, ASPECT, 0.5, 100.0);
    let mut oblique = usual;
    oblique.y_axis.z = 0.3;
    for (view, projection, cause) in [
        (look() * DMat4::from_scale(DVec3::splat(2.0)), usual, "scale"),
        (DMat4::NAN, usual, "finite"),
        (look(), oblique, "oblique"),
        (look(), DMat4::ZERO, "invertible"),
        (look(), dcamera::lh::proj::vulkan::perspective(0.9, ASPECT, 0.5, 100.0), "-Z"),
    ] {
        let message = Camera::from_matrices(view, projection).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    // Matrices that were worked out in single precision are a little off.
    assert!(Camera::from_matrices(look().as_mat4().as_dmat4(), usual.as_mat4().as_dmat4()).is_ok());
}

#[test]
fn a_device_that_lacks_what_is_needed_is_refused() {
    let instance = Instance::new(false).unwrap();
    let adapter = usable_adapter(&instance);
    let app = App::new(instance.raw(), &adapter, STANDARD).unwrap();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(app.queue_family).queue_priorities(&[1.0])];
    // SAFETY: both calls are refused before they use the device or the queue.
    let refusals = unsafe {
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        let bare = instance.raw().create_device(adapter.raw(), &info, None).unwrap();
        let right = shared(&instance, adapter, &app);
        let wrong =
            [SharedDevice { device: bare.clone(), ..right.clone() }, SharedDevice { queue_family: 99, ..right }];
        let refusals = wrong.map(|shared| Gpu::adopt(shared).err().unwrap().to_string());
        bare.destroy_device(None);
        refusals
    };
    assert!(refusals[0].contains("extension") && refusals[1].contains("queue family 99"), "{refusals:?}");
}

/// Adds some boxes, and has the next frame of `renderer` call `write` in place of writing them.
fn in_next_frame(renderer: &mut Renderer, write: fn() -> Result<(), GpuError>) {
    let layer = renderer.add_boxes_in(Boxes::new(vec![Vec3::ZERO; 8]), BoxOrder::Caller).unwrap();
    renderer.write_boxes(layer, Bounds::around(DVec3::ZERO, DVec3::ONE), move |_, _| write()).unwrap();
}

fn small_frame() -> Frame {
    Frame::new(Camera::look_at([3.0, 4.0, 5.0], [0.0; 3]), [32, 32])
}

#[test]
fn a_writer_that_fails_leaves_no_picture_and_a_renderer_that_still_draws() {
    let mut renderer = Checked::new();
    in_next_frame(&mut renderer, || Err(GpuError::Vulkan { action: "write", result: vk::Result::ERROR_UNKNOWN }));
    assert!(renderer.render(&small_frame()).unwrap_err().to_string().starts_with("Vulkan could not write"));
    assert!(matches!(renderer.read_picture(), Err(Error::Misuse(_))));
    assert!(renderer.surface(&small_frame().camera, [32, 32]).ids[16 * 32 + 16].is_some());
}

#[test]
fn a_renderer_whose_uploads_were_lost_in_a_panic_refuses_to_draw() {
    let mut renderer = Checked::new();
    in_next_frame(&mut renderer, || panic!("the writer's own"));
    assert!(catch_unwind(AssertUnwindSafe(|| renderer.render(&small_frame()))).is_err());
    assert!(renderer.render(&small_frame()).unwrap_err().to_string().contains("new renderer"));
}
