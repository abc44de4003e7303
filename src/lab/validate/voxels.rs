//! Scenes of voxels that are hard to get right.

use glam::{DAffine3, DQuat, DVec3, IVec3, dvec3};

use super::case::{Case, SIZE};
use crate::lab::{LabError, Scene};
use crate::scene::demo::{self, hash};
use crate::scene::{
    Attribute, Bounds, Camera, CellBox, Color, Content, Layer, Lens, Look, SceneError, Shape, Voxel, VoxelColors,
    VoxelData, Voxels,
};

pub(super) fn cases() -> Result<Vec<Case>, LabError> {
    let terrain = Layer::new("terrain", Content::Voxels(demo::terrain(300)?));
    let boxes = Layer::new("boxes", Content::Boxes(demo::cloud(400).size([60.0; 3])));
    let boxes = Layer { transform: DAffine3::from_scale(dvec3(0.3, 0.3, 0.06)), ..boxes };
    let ground = [demo::terrain_camera(300), Camera::look_at([290.0, 280.0, 45.0], [0.0, 0.0, 20.0])];
    Ok(vec![
        Case::new("terrain among boxes", Scene::new(vec![terrain, boxes]), ground),
        along_the_grid()?,
        far_apart()?,
        dust()?,
        filtered_volume()?,
        many_layers()?,
    ])
}

fn scene_of(voxels: Voxels) -> Scene {
    Scene::new(vec![Layer::new("voxels", Content::Voxels(voxels))])
}

/// About `share` of the cells in each of `regions`, in random colours.
fn scattered(regions: &[CellBox], share: f32) -> Result<Voxels, SceneError> {
    let numbered = (0..).zip(regions.iter().flat_map(|region| region.cells()));
    let color = |number| Color(hash(number).to_le_bytes());
    let kept = numbered.filter(|&(number, _)| demo::random(number, 0) < share);
    let (cells, colors): (Vec<_>, Vec<_>) = kept.map(|(number, cell)| (cell, color(number))).unzip();
    Voxels::from_cells(&cells, &VoxelColors::Each(colors).into())
}

/// Rays along the axes and diagonals, with components of 0.0 and -0.0, in faces and through edges and corners.
fn along_the_grid() -> Result<Case, SceneError> {
    let mut voxels = scattered(&[CellBox::cube(IVec3::splat(-40), 80)], 0.02)?;
    voxels.set(CellBox::cube(IVec3::splat(-6), 12), Voxel::Color(Color::rgb(240, 120, 40)))?;
    voxels.set(CellBox::cube(IVec3::splat(21), 6), Voxel::Color(Color::rgb(40, 120, 240)))?;
    voxels.clear(Shape::Sphere { center: DVec3::ZERO, radius: 3.0 });
    // With an odd number of rows, each one cell tall, every ray runs along an edge.
    let on_edges = Lens::Orthographic { height: SIZE[1].into() };
    let cameras = [
        Camera::look_at([0.0, 0.0, 100.0], [0.0; 3]).with_lens(on_edges),
        Camera::look_at([-100.0, 0.0, 0.0], [0.0; 3]).with_lens(on_edges),
        Camera::look_at([0.0, 100.0, 0.0], [0.0; 3]),
        Camera::look_at([-60.0; 3], [0.0; 3]),
        Camera::look_at([60.0, -60.0, 0.0], [0.0; 3]).with_lens(on_edges),
        // From a corner of cells in a cave, from within a solid, and with rays that start all through the voxels.
        Camera::look_at([0.0; 3], [1.0, 1.0, 0.0]),
        Camera::look_at([23.4, 23.7, 23.5], [0.0, 9.0, 4.0]).with_lens(Lens::Perspective { fov: 120.0 }),
        Camera::look_at([0.3, 0.2, 0.1], [3.0, 2.0, -1.0]).with_lens(Lens::Orthographic { height: 40.0 }),
    ];
    Ok(Case::new("voxels along the grid", scene_of(voxels), cameras))
}

/// The widest tree at map coordinates, with long lenses from one end to the other and from outside.
fn far_apart() -> Result<Case, SceneError> {
    let low = IVec3::splat(-30_000);
    let high = IVec3::splat(35_536 - 24);
    let voxels = scattered(&[CellBox::cube(low, 24), CellBox::cube(high, 24)], 0.1)?;
    let voxels = voxels.with_grid([500_000.25, 7_000_000.5, -300.0], [0.5, 0.5, 0.25])?;
    let [low, high] = [low, high].map(|corner| voxels.center(corner + 12));
    let long = Lens::Perspective { fov: 0.02 };
    let cameras = [
        Camera::look_at(low + dvec3(30.0, 0.0, 9.0), high).with_lens(long),
        Camera::look_at(high - dvec3(30.0, 0.0, 9.0), low).with_lens(Lens::Orthographic { height: 16.0 }),
        Camera::look_at(low - dvec3(27_000.0, 13_000.0, 2000.0), low).with_lens(long),
        Camera::look_at(high + dvec3(9.0, -11.0, 5.0), high),
    ];
    Ok(Case::new("voxels far apart", scene_of(voxels), cameras))
}

/// Voxels so few that they are scouted: from afar, and from among them, where they look large.
fn dust() -> Result<Case, SceneError> {
    let mut voxels = scattered(&[CellBox::cube(IVec3::splat(-35), 70)], 0.005)?;
    voxels.set(CellBox::cube(IVec3::splat(-2), 6), Voxel::Color(Color::rgb(240, 120, 40)))?;
    let cameras = [
        Camera::look_at([90.3, -61.7, 40.1], [0.0; 3]),
        Camera::look_at([-30.3, 21.7, -9.1], [5.0; 3]).with_lens(Lens::Perspective { fov: 20.0 }),
    ];
    Ok(Case::new("dust", scene_of(voxels), cameras))
}

/// Small layers that reach into each other, and past the picture's edge.
fn many_layers() -> Result<Case, SceneError> {
    let layer = |number: i32| {
        let corner = IVec3::new(7 * number, 11 * (number % 3), 5 * (number % 2));
        let voxels = scattered(&[CellBox::cube(corner, 14)], 0.1 + number as f32 / 20.0)?;
        Ok(Layer::new("voxels", Content::Voxels(voxels)))
    };
    let scene = Scene::new((0..10).map(layer).collect::<Result<_, SceneError>>()?);
    Ok(Case::new("many layers of voxels", scene, [Camera::look_at([10.3, -35.7, 30.1], [30.0, 15.0, 8.0])]))
}

/// A solid volume under two filters and a clip box: along the grid, and then turned, sheared and mirrored.
fn filtered_volume() -> Result<Case, SceneError> {
    let shape = [70, 66, 20];
    let cells = || CellBox::new(IVec3::ZERO, shape).cells().map(|cell| cell.as_dvec3());
    let wave = |at: DVec3| if at.y == 7.0 { f64::NAN } else { (at.x / 6.0).sin() + (at.y / 5.0).cos() + at.z / 20.0 };
    let attributes = vec![
        Attribute::new("wave", cells().map(wave).collect::<Vec<_>>()),
        Attribute::new("height", cells().map(|at| at.z).collect::<Vec<_>>()),
    ];
    let data = VoxelData { attributes, ..VoxelData::default() };
    let voxels = Voxels::from_array(shape.map(|side| side as usize), &data, |_| true)?;
    // Centres lie exactly on the clip box's faces.
    let clip = Bounds::new([4.5, f64::NEG_INFINITY, 0.0], [60.5, 50.5, 40.0]);
    let look = Look::color_by("wave").filter("wave", 0.4..).hide("height", ["3", "11"]).clip(clip);
    let straight = Layer { look, ..Layer::new("straight", Content::Voxels(voxels)) };
    let transform = DAffine3::from_translation(dvec3(70.0, -60.0, 5.0))
        * DAffine3::from_scale(dvec3(-1.0, 0.8, 1.3))
        * DAffine3::from_quat(DQuat::from_scaled_axis(dvec3(0.2, 0.1, 0.5)));
    let look = Look::color_by("wave").clip(Bounds::new([30.0, -50.0, 0.0], [200.0, -12.0, 33.0]));
    let scene = Scene::new(vec![Layer { transform, look, ..straight.clone() }, straight]);
    let cameras = [[120.0, -70.0, 70.0], [-30.0, 40.0, -25.0]].map(|eye| Camera::look_at(eye, [40.0, 0.0, 10.0]));
    Ok(Case::new("filtered voxels", scene, cameras))
}
