//! A map that grows while it is drawn: a robot drives through a hall, and each laser sweep adds the cells that it hit.
//!
//! An edit sends only what changed, and never waits for the GPU.

use gigacube::glam::{DVec2, DVec3, Vec3};
use gigacube::scene::{Material, Voxel};
use gigacube::{Boxes, Camera, Color, Frame, Gpu, GpuOptions, Look, Renderer, Voxels};

/// Lengths are in cells.
const HALL: DVec3 = DVec3::new(160.0, 100.0, 20.0);
const LASER_RANGE: u32 = 45;
const SWEEPS: u32 = 24;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
    let map = renderer.add_voxels(Voxels::new(Material::numbers([0.0, HALL.z]))?)?;
    renderer.set_look(map, Look::color_by(Material::VALUE))?;
    let robot =
        renderer.add_boxes(Boxes::new(vec![Vec3::ZERO]).size([7.0, 5.0, 4.0]).color(Color::rgb(230, 40, 30)))?;
    let frame = Frame::new(Camera::look_at([60.0, -25.0, 125.0], [80.0, 42.0, 0.0]), [960, 540]);

    for sweep in 0..SWEEPS {
        let laser = DVec3::new(15.0 + 4.0 * f64::from(sweep), 50.0 + 8.0 * (f64::from(sweep) / 4.0).sin(), 6.0);
        renderer.update_centers(robot, 0, vec![laser.with_z(3.0)])?;
        renderer.edit_voxels(map, |voxels| {
            scan(laser).try_for_each(|hit| voxels.set(hit.floor().as_ivec3(), Voxel::Number(hit.z)))
        })?;
        renderer.render(&frame)?;
    }
    Ok(renderer.render_converged(&frame)?.save("live_map.png")?)
}

/// Where the beams of one sweep end.
fn scan(laser: DVec3) -> impl Iterator<Item = DVec3> {
    let beams = (0..240).flat_map(|turn| (-16..16).map(move |tilt| [f64::from(turn) * 1.5, f64::from(tilt) * 1.7]));
    beams.filter_map(move |[turn, tilt]| {
        let direction = DVec2::from_angle(turn.to_radians()).extend(tilt.to_radians().tan()).normalize();
        (0..LASER_RANGE).map(|step| laser + direction * f64::from(step)).find(|&at| is_solid(at))
    })
}

/// A floor, four walls and rows of pillars.
fn is_solid(at: DVec3) -> bool {
    let is_wall = at.min_element() < 1.0 || at.x > HALL.x || at.y > HALL.y;
    let is_pillar = (at.truncate() % DVec2::new(32.0, 44.0) - DVec2::new(24.0, 28.0)).length() < 4.0;
    at.z < HALL.z && (is_wall || is_pillar)
}
