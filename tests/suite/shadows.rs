//! Shadows: where they fall, and where they must not.

use gigacube::glam::{DAffine3, DVec3, IVec3, dvec3};
use gigacube::reference::{Reference, all_pixels};
use gigacube::render::Shading;
use gigacube::scene::{Attribute, CellBox, Content, Instance, Mesh, Meshes, Paint, Plane, Sun, Voxel, Voxels};
use gigacube::{Boxes, Camera, Color, Layer, Look};

use crate::support::gpu::Checked;

const SIZE: [u32; 2] = [48, 36];
const MAP: DVec3 = dvec3(500_000.0, 7_000_000.0, 300.0);
const GREY: Color = Color::rgb(180, 180, 180);

fn sun() -> Sun {
    "250,50".parse().unwrap()
}

fn camera() -> Camera {
    Camera::look_at(MAP + dvec3(14.0, -9.0, 13.0), MAP + dvec3(4.0, 1.0, 0.0))
}

fn in_the_sun() -> Checked {
    let mut renderer = Checked::new();
    let settings = renderer.settings_mut();
    settings.shading = Shading::Full;
    settings.samples = 1;
    settings.ambient_occlusion = false;
    settings.edges = false;
    settings.shadows = true;
    settings.sun = Some(sun());
    renderer
}

/// A unit box for each of `cells`, with its X as an attribute.
fn as_boxes(cells: CellBox) -> Layer {
    let centers: Vec<DVec3> = cells.cells().map(|cell| MAP + cell.as_dvec3() + 0.5).collect();
    let mut boxes = Boxes::new(centers).color(GREY);
    boxes.attributes.push(Attribute::new("i", cells.cells().map(|cell| cell.x).collect::<Vec<_>>()));
    Layer::new("boxes", Content::Boxes(boxes))
}

fn as_voxels(cells: CellBox) -> Layer {
    let mut voxels = Voxels::new(Paint::Shared(GREY)).unwrap().with_grid(MAP, DVec3::ONE).unwrap();
    voxels.set(cells, Voxel::Plain).unwrap();
    Layer::new("voxels", Content::Voxels(voxels))
}

fn as_mesh(cells: CellBox) -> Layer {
    let middle = MAP + (cells.min + cells.max).as_dvec3() / 2.0;
    let place = DAffine3::from_translation(middle) * DAffine3::from_scale(cells.size().as_dvec3());
    Layer::new("mesh", Content::Meshes(Meshes::new(Mesh::bevelled_cube(0.001), vec![Instance::new(place, GREY)])))
}

fn floor() -> CellBox {
    CellBox::new([-8, -8, -1], [14, 10, 0])
}

fn roof() -> CellBox {
    CellBox::new([-4, -4, 4], [3, 3, 5])
}

/// For each pixel that shows the bare top of the first layer, the reference's sunlight and the red that was drawn.
fn on_the_floor(renderer: &mut Checked, layers: &[Layer]) -> Vec<Option<(f64, f64)>> {
    renderer.show(layers);
    let drawn = renderer.render_image(&camera(), SIZE).unwrap().pixels;
    let frustum = camera().frustum(SIZE).unwrap();
    let pixels = all_pixels(SIZE);
    let exact = Reference::new(layers).unwrap().sunlight(&frustum, &pixels, sun());
    let floor = Reference::new(&layers[..1]).unwrap().trace(&frustum, &pixels);
    let above = Reference::new(&layers[1..]).unwrap().trace(&frustum, &pixels);
    let is_bare = |at: usize| floor[at].is_some_and(|hit| hit.normal.z > 0.99) && above[at].is_none();
    (0..pixels.len()).map(|at| exact[at].filter(|_| is_bare(at)).zip(Some(drawn[at].to_linear().x))).collect()
}

/// Wherever a pixel's neighbours get as much sun as it does, it must be drawn with just that: no acne, and no leak.
#[track_caller]
fn assert_shadow(renderer: &mut Checked, layers: &[Layer], [shade, light]: [f64; 2]) {
    let floor = on_the_floor(renderer, layers);
    let width = SIZE[0] as usize;
    let mut shaded = 0;
    for at in width + 1..floor.len() - width - 1 {
        let Some((exact, drawn)) = floor[at] else { continue };
        let around = [0, 1, 2].into_iter().flat_map(|row| &floor[at + row * width - width - 1..][..3]);
        if around.into_iter().all(|other| other.is_some_and(|other| (other.0 - exact).abs() < 0.15)) {
            let share = (drawn - shade) / (light - shade);
            assert!((share - exact).abs() <= 0.06, "{}: pixel {at} gets {share}, not {exact}", layers[1].name);
            shaded += usize::from(exact < 0.9);
        }
    }
    assert!(shaded >= 5, "{} shades only {shaded} pixels", layers[1].name);
}

/// The red of the floor in full shade and in full sun.
fn extremes(renderer: &mut Checked) -> [f64; 2] {
    let floor = on_the_floor(renderer, &[as_voxels(floor()), as_voxels(roof())]);
    let [shade, light] = [0.0, 1.0].map(|share| floor.iter().flatten().find(|pixel| pixel.0 == share).unwrap().1);
    assert!(shade < 0.6 * light, "{shade} is no shadow beside {light}");
    [shade, light]
}

#[test]
fn every_kind_of_layer_casts_and_receives_shadows_at_map_coordinates() {
    let mut renderer = in_the_sun();
    let extremes = extremes(&mut renderer);
    for layers in [
        [as_boxes(floor()), as_boxes(roof())],
        [as_boxes(floor()), as_voxels(roof())],
        [as_voxels(floor()), as_mesh(roof())],
        [as_mesh(floor()), as_boxes(roof())],
    ] {
        assert_shadow(&mut renderer, &layers, extremes);
    }
}

#[test]
fn filters_cuts_and_opacity_apply_to_shadows() {
    let mut renderer = in_the_sun();
    let extremes = extremes(&mut renderer);
    let cut = Look::default().cut(Plane::new(MAP + dvec3(1.0, 1.0, 0.0), [1.0, 0.7, 0.1]));
    let mist = Layer { look: cut.clone().absorption(0.6), ..as_voxels(roof()) };
    for roof in [
        Layer { look: cut.clone().filter("i", -3..), ..as_boxes(roof()) },
        Layer { look: cut, ..as_voxels(roof()) },
        mist,
    ] {
        assert_shadow(&mut renderer, &[as_voxels(floor()), roof], extremes);
    }
}

#[test]
fn shadows_grow_soft_and_fall_on_volumes() {
    let mut renderer = in_the_sun();
    let mist = Layer { look: Look::default().absorption(9.0), ..as_voxels(floor()) };
    let beam = as_voxels(CellBox::new(IVec3::new(-60, -50, 70), [-54, 20, 71]));
    renderer.show(&[mist, beam]);
    let mut greys = |samples| {
        renderer.settings_mut().samples = samples;
        let pixels = renderer.render_image(&camera(), SIZE).unwrap().pixels;
        let mut row: Vec<u8> = pixels[18 * 48..][10..38].iter().map(|pixel| pixel.0[0]).collect();
        row.sort_unstable();
        row.dedup();
        row
    };
    let hard = greys(1);
    // Just below its top the mist shades itself, so there are several darks.
    let between = |greys: &[u8]| greys.iter().filter(|grey| (130..=170).contains(*grey)).count();
    assert!(between(&hard) == 0 && hard[0] < 130 && hard[hard.len() - 1] > 170, "{hard:?}");
    let soft = greys(8);
    assert!(soft.len() >= 6 && between(&soft) > 0, "{soft:?}");
}

#[test]
fn sun_is_an_azimuth_from_y_and_an_elevation() {
    let direction = |text: &str| text.parse::<Sun>().map(Sun::direction);
    assert!(direction("0,0").unwrap().abs_diff_eq(DVec3::Y, 1e-12));
    assert!(direction("-90, 30").unwrap().abs_diff_eq(dvec3(-0.75_f64.sqrt(), 0.0, 0.5), 1e-12));
    assert!(["10", "10,91", "nan,3", "1,2,3"].iter().all(|text| direction(text).is_err()));
}
