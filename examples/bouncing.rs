//! 2,500 bevelled cubes bounce for two seconds, in one draw call a frame. The last frame goes to `bouncing.png`.
//!
//! ```text
//! cargo run --release --example bouncing
//! ```

use std::error::Error;

use gigacube::glam::{Affine3A, Quat, Vec3};
use gigacube::{Camera, Frame, Gpu, GpuOptions, Mesh, Renderer};

const SIDE: u8 = 50;
const FRAMES: u8 = 120;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::new(&GpuOptions::default())?;
    let mut renderer = Renderer::new(&gpu)?;
    let cubes = renderer.add_mesh(Mesh::bevelled_cube(0.12))?;
    let frame = Frame::new(Camera::look_at([72.0, -18.0, 36.0], [42.0, 32.0, -4.0]), [1280, 720]);

    for time in (0..FRAMES).map(|frame| f32::from(frame) / 60.0) {
        // The batch borrows the renderer until `end`, so these calls cannot come in another order.
        let mut batch = renderer.begin(cubes);
        for (column, row) in (0..SIDE).flat_map(|column| (0..SIDE).map(move |row| (column, row))) {
            let place = Vec3::new(column.into(), row.into(), 0.0) * 1.6;
            let wave = 3.0 * time - 0.15 * place.distance(Vec3::new(40.0, 40.0, 0.0));
            let world =
                Affine3A::from_rotation_translation(Quat::from_rotation_z(wave), place.with_z(5.0 * wave.sin().abs()));
            batch.draw(world, [5 * column, 5 * row, 255 - 3 * column]);
        }
        batch.end()?;
        renderer.render(&frame)?;
    }

    renderer.read_picture()?.save("bouncing.png")?;
    Ok(())
}
