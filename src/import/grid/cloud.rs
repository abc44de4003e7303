//! The first look of a greyscale grid whose outside tells nothing: it is its bounding box, or its background.

use glam::{DVec3, IVec3, UVec3};

use crate::scene::demo::hash;
use crate::scene::{AttributeKind, Cloud, Content, Layer, Ray, Voxels};

/// A grid that is thinner than this many cells is a picture, and shows all that it has.
const LEAST_SIDE: u32 = 8;
/// How many lines are tried through the grid, and how many cells give its values.
const LINES: u32 = 768;
const SAMPLES: u32 = 1 << 14;
/// A grid looks like a box if this share of the lines meet a voxel within this share of their way.
const BOXY_SHARE: f64 = 0.5;
const SKIN: f64 = 0.125;
/// It is hidden in its background if that is what this share of the lines meet first, of those that meet any voxel.
const CRUSTED_SHARE: f64 = 0.8;
/// A grid with a lesser share of its cells filled is seen through as it is.
const LEAST_FILL: f64 = 0.05;
/// How many bins the values are counted in.
const BINS: usize = 256;
/// What a ray through the middle of the cloud meets on average, as `-ln` of the light that gets through.
const OPTICAL_DEPTH: f64 = 2.5;
/// Where what is bright is rare, a cell of it still hides no more than this, in the same measure.
const DENSEST_CELL: f64 = 1.5;

/// The cloud to show a layer as, if it is such a grid.
pub(super) fn suggested(layer: &Layer) -> Option<Cloud> {
    let Content::Voxels(voxels) = &layer.content else { return None };
    let name = &layer.look.color.as_ref()?.attribute;
    let attributes = &voxels.material().attributes;
    let attribute = attributes.iter().position(|info| info.name == *name && info.codes.is_empty())?;
    let AttributeKind::Number { typical: [low, high], .. } = attributes[attribute].kind else { return None };
    let sides = voxels.cell_bounds().size();
    let cells = sides.as_dvec3().element_product();
    if sides.min_element() < LEAST_SIDE || (voxels.len() as f64) < LEAST_FILL * cells {
        return None;
    }
    let share = |value: f64| ((value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).clamp(0.0, 1.0);
    let share_in = |cell: IVec3| voxels.get(cell)?.value(attribute).map(share);
    let shares: Vec<f64> = (0..SAMPLES).filter_map(|number| share_in(random_cell(voxels, number))).collect();
    let clear = background_of(&shares);
    let outside: Vec<_> = (0..LINES).filter_map(|line| first_on_line(voxels, line)).collect();
    let at_the_sides = outside.iter().filter(|(_, depth)| *depth < SKIN).count() as f64;
    let in_the_crust = outside.iter().filter(|(cell, _)| share_in(*cell) <= Some(clear)).count() as f64;
    if at_the_sides < BOXY_SHARE * f64::from(LINES) && in_the_crust < CRUSTED_SHARE * outside.len() as f64 {
        return None;
    }

    let weight = |share: &f64| ((share - clear).max(0.0) / (1.0 - clear)).powi(2);
    let mean_weight = shares.iter().map(weight).sum::<f64>() / f64::from(SAMPLES);

    let volume = layer.transform.matrix3.determinant().abs() * voxels.cell_size().element_product();
    let cell = volume.cbrt();
    let side = (volume * cells).cbrt();
    let absorption = (OPTICAL_DEPTH / (side * mean_weight)).min(DENSEST_CELL / cell);
    let background = low * (1.0 - clear) + high * clear;
    (absorption.is_finite() && background.is_finite()).then(|| Cloud {
        attribute: name.clone(),
        absorption,
        background,
    })
}

fn random_cell(voxels: &Voxels, number: u32) -> IVec3 {
    let cells = voxels.cell_bounds();
    cells.min + (UVec3::from([0, 1, 2].map(|axis| hash(3 * number + axis))) % cells.size()).as_ivec3()
}

/// The first voxel on a line along an axis, from one side of the grid, and its distance from that side as a share of the way.
fn first_on_line(voxels: &Voxels, line: u32) -> Option<(IVec3, f64)> {
    let axis = line as usize % 3;
    let bounds = voxels.bounds();
    let way = bounds.size()[axis] * if line.is_multiple_of(2) { 1.0 } else { -1.0 };
    let mut origin = voxels.center(random_cell(voxels, line));
    origin[axis] = bounds.center()[axis] - 1.5 * way;
    voxels.cast(&Ray { origin, direction: DVec3::AXES[axis] * way }).map(|hit| (hit.cell, hit.t - 1.0))
}

/// Where the background ends, among values from 0 to 1. Otsu's threshold parts them in two, and this is halfway from
/// the mean of the lower part up to it, which keeps the faint edges of what is in the upper.
fn background_of(shares: &[f64]) -> f64 {
    let mut counts = [0.0; BINS];
    shares.iter().for_each(|share| counts[((share * BINS as f64) as usize).min(BINS - 1)] += 1.0);
    let middle = |bin: usize| (bin as f64 + 0.5) / BINS as f64;
    let all_count = shares.len() as f64;
    let all_sum: f64 = counts.iter().enumerate().map(|(bin, count)| count * middle(bin)).sum();
    let mut count = 0.0;
    let mut sum = 0.0;
    let mut widest = 0.0;
    let mut background = 0.0;
    for (bin, in_bin) in counts.into_iter().enumerate() {
        count += in_bin;
        sum += in_bin * middle(bin);
        let lower = sum / count;
        let upper = (all_sum - sum) / (all_count - count);
        let apart = count * (all_count - count) * (upper - lower).powi(2);
        if apart > widest {
            widest = apart;
            background = f64::midpoint(lower, middle(bin));
        }
    }
    background
}
