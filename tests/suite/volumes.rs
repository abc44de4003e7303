//! Voxels that rays pass through: one sample must be the reference's picture.

use gigacube::glam::{DAffine3, DVec3, IVec3, dvec3};
use gigacube::reference::Reference;
use gigacube::render::{Settings, Shading};
use gigacube::scene::{
    Attribute, Bounds, CellBox, Channel, Column, Content, ItemId, Lens, OpacityMap, Paint, Plane, Section, Voxel,
    VoxelData, Voxels,
};
use gigacube::{Boxes, Camera, Color, Layer, Look};

use crate::support::gpu::{Checked, covered};

const SIZE: [u32; 2] = [41, 29];
/// More than a chunk long, so that small pages split it.
const SHAPE: [i32; 3] = [70, 12, 9];

fn wave(at: DVec3) -> f64 {
    (at.x / 5.0).sin() + (at.y / 2.0).cos() + at.z / 7.0
}

fn column<T>(value: impl Fn(DVec3) -> T) -> Column
where
    Vec<T>: Into<Column>,
{
    CellBox::new(IVec3::ZERO, SHAPE).cells().map(|cell| value(cell.as_dvec3())).collect::<Vec<_>>().into()
}

fn stack(look: Look) -> Layer {
    let attributes = vec![
        Attribute::new("byte", column(|at| (wave(at) * 40.0 + 85.0) as u8)),
        Attribute::new("short", column(|at| (wave(at + 9.0) * 900.0 - 2000.0) as i16)),
        Attribute::new("double", column(|at| if at.y == 3.0 { f64::NAN } else { 1e9 + wave(at) })),
        Attribute::new("float", column(|at| wave(at * 1.3) as f32)),
    ];
    let data = VoxelData { attributes, ..VoxelData::default() };
    let voxels = Voxels::from_array(SHAPE.map(|side| side as usize), &data, |index| index % 11 != 0).unwrap();
    Layer { look, ..Layer::new("stack", Content::Voxels(voxels)) }
}

fn outside() -> Camera {
    Camera::look_at([81.3, -9.1, 17.2], [55.23, 6.17, 4.31])
}

/// Flat pixels must be within 1 of 255 of the exact ones, but for a ray or two along an edge, and ids must be right.
#[track_caller]
fn assert_exact(renderer: &mut Checked, layers: &[Layer], camera: Camera) -> Vec<Color> {
    renderer.settings_mut().shading = Shading::Flat;
    let surface = renderer.assert_draws(layers, &camera, SIZE);
    assert!(covered(&surface) > 100, "only {} pixels show anything", covered(&surface));
    let drawn = renderer.read_picture().unwrap().pixels;
    let exact = Reference::new(layers).unwrap().colors(&camera.frustum(SIZE).unwrap(), Settings::BACKGROUND);
    let is_off = |(a, b): &(&Color, &Color)| (0..3).any(|channel| a.0[channel].abs_diff(b.0[channel]) > 1);
    let off: Vec<_> = exact.iter().zip(&drawn).filter(is_off).collect();
    assert!(off.len() <= 2, "{} pixels are off, first {:?}\n{:?}", off.len(), off[0], layers[0].look);
    drawn
}

#[track_caller]
fn assert_shows(renderer: &mut Checked, layers: &[Layer], camera: Camera) -> Vec<Color> {
    renderer.show(layers);
    assert_exact(renderer, layers, camera)
}

#[test]
fn translucent_voxels_blend_exactly_in_one_sample() {
    let mut renderer = Checked::on_device(true);
    renderer.settings_mut().tuning.voxel_page_bytes = 1;
    let ramp = |low: f64, high: f64| OpacityMap::curve([(low, 0.0), (high, 1.0)]);
    let fog = [stack(Look::color_by("byte").absorption(0.4).opacity_map(ramp(90.0, 200.0)))];
    assert_shows(&mut renderer, &fog, outside());
    // From inside, and the other way across the pages.
    assert_exact(&mut renderer, &fog, Camera::look_at([40.4, 5.3, 4.6], [70.2, 7.13, 3.4]));

    let clip = Bounds::new([0.0; 3], [67.0, 20.0, 8.0]);
    let opened = Look::color_by("float").opacity_map(ramp(0.0, 2.0)).filter("byte", 70..).ghost(0.05).clip(clip);
    let opened = opened.cut(Plane::from_angles([62.1, 4.0, 5.0], 120.0, 50.0));
    assert_shows(&mut renderer, &[stack(opened)], outside().with_lens(Lens::Orthographic { height: 21.0 }));
}

#[test]
fn dense_chunks_and_bricks_blend_exactly_with_and_without_holes() {
    let array = CellBox::new(IVec3::ZERO, [83, 64, 64]);
    let values: Vec<u8> = array.cells().map(|cell| (wave(cell.as_dvec3()) * 15.0 + 40.0) as u8).collect();
    let full = Voxels::from_array([83, 64, 64], &VoxelData::numbers(values), |_| true).unwrap();
    let mut pitted = full.clone();
    pitted.clear(CellBox::new([0, 9, 41], [83, 11, 44]));
    let fog = Look::color_by("value").absorption(0.03);
    let mut renderer = Checked::new();
    for (voxels, look, eye) in [
        (full, fog.clone(), [121.3, -39.1, 87.2]),
        (pitted, fog.filter("value", 90..).ghost(0.01), [-41.3, -19.1, 57.2]),
    ] {
        let layer = Layer { look, ..Layer::new("scan", Content::Voxels(voxels)) };
        assert_shows(&mut renderer, &[layer], Camera::look_at(eye, [41.23, 30.17, 34.31]));
    }
}

#[test]
fn translucent_voxel_is_highlighted_wherever_nothing_opaque_hides_it() {
    let voxels = Voxels::from_array([3; 3], &VoxelData::default(), |_| true).unwrap();
    let fog = Layer { look: Look::default().absorption(0.3), ..Layer::new("fog", Content::Voxels(voxels)) };
    let lid = Layer::new("lid", Content::Boxes(Boxes::new(vec![[0.75, 1.5, 4.0]]).size([1.5, 3.0, 1.0])));
    let above = Camera::look_at([1.5, 1.5, 9.0], [1.5; 3]).with_lens(Lens::Orthographic { height: 3.0 });
    let mut renderer = Checked::new();
    let layer = renderer.show(&[fog, lid])[0].index();
    let plain = renderer.render_image(&above, [12; 2]).unwrap().pixels;
    renderer.settings_mut().highlight = Some(ItemId { layer, item: 13 });
    let marked = renderer.render_image(&above, [12; 2]).unwrap().pixels;
    for (at, (plain, marked)) in plain.iter().zip(&marked).enumerate() {
        assert_eq!(plain != marked, (6..8).contains(&(at % 12)) && (4..8).contains(&(at / 12)), "pixel {at}");
    }
}

#[test]
fn absorption_does_not_depend_on_how_finely_a_body_is_divided() {
    let block = |side: i32| {
        let mut voxels = Voxels::new(Paint::Shared(Color::rgb(250, 120, 30))).unwrap();
        voxels.set(CellBox::cube(IVec3::ZERO, side), Voxel::Plain).unwrap();
        let voxels = voxels.with_grid([500_000.0, 7_000_000.0, 0.0], DVec3::splat(12.0 / f64::from(side))).unwrap();
        Layer { look: Look::default().absorption(0.1), ..Layer::new("block", Content::Voxels(voxels)) }
    };
    let middle = block(1).bounds().center();
    let inside = Layer::new("box", Content::Boxes(Boxes::new(vec![middle]).size([5.3; 3])));
    let camera = Camera::look_at(middle + dvec3(13.0, -17.0, 9.0), middle + 0.113);
    let mut renderer = Checked::new();
    let [coarse, fine] = [2, 21].map(|side| assert_shows(&mut renderer, &[block(side), inside.clone()], camera));
    let differs = |(a, b): &(&Color, &Color)| (0..3).any(|channel| a.0[channel].abs_diff(b.0[channel]) > 1);
    assert_eq!(coarse.iter().zip(&fine).filter(differs).count(), 0);
}

#[test]
fn layers_and_channels_that_overlap_are_blended_in_order() {
    let moved = |offset: DVec3, look| Layer { transform: DAffine3::from_translation(offset), ..stack(look) };
    let channels = Look::default().absorption(0.2).channels(Channel::list("byte,short").unwrap());
    let layers = [
        moved(dvec3(0.0, 14.0, 0.0), Look::color_by("byte").opacity(0.1)),
        moved(dvec3(0.37, -2.2, 1.6), Look::color_by("byte").opacity(0.07)),
        stack(channels),
        moved(dvec3(0.0, 0.0, 11.0), Look::color_by("byte").opacity(0.05)),
    ];
    let mut renderer = Checked::new();
    assert_shows(&mut renderer, &layers[..3], outside());
    // Apart, so that each is blended as its rays go, and the furthest comes first.
    assert_shows(&mut renderer, &[layers[0].clone(), layers[1].clone(), layers[3].clone()], outside());
    let on_top = |layer: &Layer| Layer { look: Look { on_top: true, ..layer.look.clone() }, ..layer.clone() };
    let pole = Layer::new("pole", Content::Boxes(Boxes::new(vec![[58.0, 9.0, 4.0]]).size([2.0, 2.0, 20.0])));
    assert_shows(&mut renderer, &[on_top(&layers[0]), layers[1].clone(), on_top(&pole)], outside());
}

#[test]
fn maximum_is_the_greatest_value_on_each_ray() {
    let mut renderer = Checked::new();
    renderer.settings_mut().tuning.voxel_page_bytes = 1;
    let wall = Layer::new("wall", Content::Boxes(Boxes::new(vec![[62.0, 6.2, 4.0]]).size([9.0, 0.3, 14.0])));
    assert_shows(&mut renderer, &[stack(Look::color_by("double").filter("byte", ..150).maximum()), wall], outside());
    let channels = Look::default().channels(Channel::list("byte:ff0000,short:00c0ff").unwrap());
    let flat = assert_shows(&mut renderer, &[stack(channels.clone())], outside());
    assert!(flat.iter().any(|color| color.0[0] > 200 && color.0[2] > 200), "the channels do not add up");
    renderer.settings_mut().shading = Shading::Full;
    renderer.settings_mut().samples = 1;
    assert_eq!(renderer.render_image(&outside(), SIZE).unwrap().pixels, flat, "a maximum is lit");
    let section = Section::new(Plane::from_angles([60.0, 6.0, 4.3], 10.0, 8.0), 0.0);
    assert_shows(&mut renderer, &[stack(channels.section(section))], outside());
}

#[test]
fn glass_shows_what_is_behind_it_after_an_edit_too() {
    let palette = vec![Color::rgb(200, 60, 40), Color::rgb(90, 160, 255).with_alpha(0.3)];
    let mut voxels = Voxels::new(Paint::Palette(palette)).unwrap();
    voxels.set(CellBox::new([52, 0, 0], [68, 12, 9]), Voxel::Index(1)).unwrap();
    let mut renderer = Checked::new();
    let layer = renderer.add_voxels(&voxels).unwrap();
    let layers = |voxels: &Voxels| [Layer::new("glass", Content::Voxels(voxels.clone()))];
    let before = assert_exact(&mut renderer, &layers(&voxels), outside());
    let brick = CellBox::new([58, 1, 2], [67, 8, 8]);
    voxels.set(brick, Voxel::Index(0)).unwrap();
    renderer.edit_voxels(layer, |voxels| voxels.set(brick, Voxel::Index(0))).unwrap();
    assert_ne!(assert_exact(&mut renderer, &layers(&voxels), outside()), before);
}

#[test]
fn gradient_lights_a_ball_as_a_ball() {
    let depth = |cell: IVec3| 12.0 - (cell.as_dvec3() - 11.5).length();
    let values: Vec<f32> = CellBox::cube(IVec3::ZERO, 24).cells().map(|cell| depth(cell) as f32).collect();
    let ball = Voxels::from_array([24; 3], &VoxelData::numbers(values), |_| true).unwrap();
    let mut look = Look::color_by("value").gradient();
    look.color.as_mut().unwrap().range = Some([-20.0, -19.0]);
    let sharp = OpacityMap::curve([(2.0, 0.0), (2.1, 1.0)]);
    let mut renderer = Checked::new();
    let settings = renderer.settings_mut();
    settings.shading = Shading::Full;
    settings.samples = 1;
    settings.ambient_occlusion = false;
    let above = Camera::look_at([12.0, 12.0, 50.0], [12.0; 3]).with_lens(Lens::Orthographic { height: 24.0 });
    for look in [look.clone().filter("value", 2.0..), look.absorption(9.0).opacity_map(sharp)] {
        renderer.show(&[Layer { look, ..Layer::new("ball", Content::Voxels(ball.clone())) }]);
        let pixels = renderer.render_image(&above, [24; 2]).unwrap().pixels;
        // Every face in view points up, so only the slope can make the side toward the sun lighter. 7 mirrors 16.
        let row: Vec<u8> = [7, 15, 17, 19].iter().map(|x| pixels[12 * 24 + x].0[1]).collect();
        assert!(row.is_sorted_by(|a, b| a > b), "{row:?}");
    }
}

#[cfg(feature = "cli")]
#[test]
fn dense_scan_opens_as_a_cloud_until_it_is_given_a_look() {
    use npyz::WriterBuilder;

    use crate::support::program::Folder;

    let mut file = Vec::new();
    let mut array = npyz::WriteOptions::new().default_dtype().shape(&[16; 3]).writer(&mut file).begin_nd().unwrap();
    let value = |cell: IVec3| {
        (220.0 - 50.0 * (cell.as_dvec3() - 7.5).length()).max(0.0) as u8 + (cell.x * cell.y % 9) as u8 + 1
    };
    array.extend(CellBox::cube(IVec3::ZERO, 16).cells().map(value)).unwrap();
    array.finish().unwrap();
    let folder = Folder::new().with("scan.npy", file);
    let middle_and_corner = |options: &str| {
        folder.run(&format!(
            "render scan.npy -o scan.png --ids ids.npy --size 16x16 --view top --samples 1 --no-legend {options}"
        ));
        let ids = folder.array::<i64>("ids.npy").1;
        (ids[8 * 16 + 8] % 16, ids[3 * 16 + 3] >= 0)
    };
    let (height, shows_corner) = middle_and_corner("");
    assert!((6..12).contains(&height) && !shows_corner, "{height} {shows_corner}");
    for options in ["--flat", "--opacity 1", "--filter value>0"] {
        assert_eq!(middle_and_corner(options), (15, true), "{options}");
    }
    let picture = |options: &str| {
        folder.run(&format!("render scan.npy -o scan.png --size 16x16 --no-legend {options}"));
        std::fs::read(folder.path("scan.png")).unwrap()
    };
    let on_cpu = Checked::new().gpu().adapter().class == gigacube::gpu::DeviceClass::Cpu;
    assert_eq!(picture("") == picture("--samples 1"), on_cpu, "a CPU driver takes one sample of a fog");
    assert!((7..=8).contains(&middle_and_corner("--volume max").0));
    let as_boxes =
        folder.command("render scan.npy -o scan.png --size 4x4 --flat --as boxes --volume max").output().unwrap();
    assert!(String::from_utf8_lossy(&as_boxes.stderr).contains("change only voxels"), "{as_boxes:?}");
    folder.fails("render scan.npy -o scan.png --volume min", 2, "blend or max");
}
