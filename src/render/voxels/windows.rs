//! Cuts the depths of some layers into windows that follow each other with no gap and no overlap.

use super::shown::ShownLayer;
use crate::gpu::{DeviceClass, Gpu};

/// The most cells that a ray crosses in one dispatch on a CPU driver, which ends all loops after 65,535 rounds. A cell
/// may take two searches, and with gradient lighting six descents more.
const CPU_DRIVER_CELLS: f64 = 1024.0;
const CPU_DRIVER_LIT_CELLS: f64 = 384.0;
/// A lens of almost 180 degrees would otherwise ask for any number.
const MAX_WINDOWS: f64 = 8192.0;

/// The most cells of `layer` that a ray may cross in one window, for the device's sake.
pub(super) fn most_cells(gpu: &Gpu, layer: &ShownLayer) -> f64 {
    match gpu.adapter().class {
        DeviceClass::Cpu if layer.has_gradient => CPU_DRIVER_LIT_CELLS,
        DeviceClass::Cpu => CPU_DRIVER_CELLS,
        _ => f64::INFINITY,
    }
}

/// Windows, nearest first, in each of which a ray crosses at most `most_cells` of each of `layers`.
pub(super) fn windows(layers: &[&ShownLayer], most_cells: f64) -> Vec<[f64; 2]> {
    let spans: Vec<_> = layers.iter().map(|layer| (layer, layer.rays.depths_around(layer.cells))).collect();
    let mut windows = Vec::new();
    let mut start = f64::NEG_INFINITY;
    loop {
        let ahead = || spans.iter().filter(|(_, [_, furthest])| *furthest > start);
        let Some(first) = ahead().map(|(_, [nearest, _])| nearest.max(start)).reduce(f64::min) else { return windows };
        let ends = ahead().map(|&(layer, [nearest, furthest])| {
            let from = nearest.max(first);
            from + layer.rays.reach(from, layer.cells, most_cells).max((furthest - nearest) / MAX_WINDOWS)
        });
        let furthest = ahead().map(|(_, [_, furthest])| *furthest).fold(first, f64::max);
        // Seen from far enough, even an `f64` cannot tell the two ends apart.
        let end = ends.fold(furthest, f64::min).max(first.next_up());
        windows.push([first, end]);
        start = end;
    }
}
