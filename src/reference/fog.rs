//! Voxels that absorb, as one medium. What lies inside it is seen through just the part that is in front.

use glam::DVec3;

/// A stretch of a ray in one such voxel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fog {
    /// The depths at which it starts and ends.
    pub ends: [f64; 2],
    /// What it absorbs for each unit of depth.
    pub density: f64,
    /// In linear light.
    pub color: DVec3,
}

/// Something that hides a share of what lies behind it, and shows as much of its own colour.
#[derive(Clone, Copy, Debug)]
pub(super) struct Film {
    pub depth: f64,
    pub color: DVec3,
    pub opacity: f64,
}

/// A film for each stretch in which the same `fogs` overlap and none of `breaks` lies, at the depth where it starts.
pub(super) fn films(mut fogs: Vec<Fog>, breaks: impl Iterator<Item = f64>) -> Vec<Film> {
    let mut depths: Vec<f64> = fogs.iter().flat_map(|fog| fog.ends).chain(breaks).collect();
    depths.sort_by(f64::total_cmp);
    fogs.sort_by(|a, b| a.ends[0].total_cmp(&b.ends[0]));
    let mut waiting = fogs.into_iter().peekable();
    let mut around: Vec<Fog> = Vec::new();
    let film = |ends: &[f64]| {
        around.extend(std::iter::from_fn(|| waiting.next_if(|fog| fog.ends[0] <= ends[0])));
        around.retain(|fog| fog.ends[1] > ends[0]);
        let density: f64 = around.iter().map(|fog| fog.density).sum();
        let color = around.iter().map(|fog| fog.color * (fog.density / density)).sum();
        (density > 0.0).then(|| Film { depth: ends[0], color, opacity: -(density * (ends[0] - ends[1])).exp_m1() })
    };
    depths.windows(2).filter_map(film).collect()
}
