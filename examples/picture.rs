//! A picture with no window or display: a million boxes, coloured by a value and filtered on the GPU.

use gigacube::{Boxes, Camera, Gpu, GpuOptions, Look, Renderer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let centers: Vec<_> = (0..1_000_000).map(|i| [i % 100, i / 100 % 100, i / 10_000].map(f64::from)).collect();
    let waves: Vec<_> = centers.iter().map(|center| center.map(|at| (at / 8.0).sin()).iter().sum::<f64>()).collect();
    let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
    let layer = renderer.add_boxes(Boxes::new(centers).attribute("wave", waves))?;
    renderer.set_look(layer, Look::color_by("wave").filter("wave", 0.5..))?;
    Ok(renderer.render_image(&Camera::framing(renderer.bounds()), [960, 540])?.save("picture.png")?)
}
