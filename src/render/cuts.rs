//! A layer's cuts, as one frame's shaders see them.

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, DVec4, Vec3, Vec4};

use super::projection::{Projection, split};
use crate::scene::{Kept, Ray};
use crate::shaders::common::cuts::MAX_CUT_PLANES;
use crate::shaders::shader_struct;

shader_struct! {
    /// `common/cuts.hlsli` describes the fields.
    pub(crate) struct Cuts {
        rows: [Vec4; MAX_CUT_PLANES as usize],
        gradients: [Vec4; MAX_CUT_PLANES as usize],
        pivot_high: Vec3,
        pub pivot: f32,
        pivot_low: Vec3,
        is_flat: u32,
        spread: f32,
        fan: f32,
        traced: u32,
        pixel_size: f32,
    }
}

impl Cuts {
    /// For a page whose stored positions `to_world` takes to the world.
    pub fn new(kept: &Kept, view: &Projection, to_world: &DAffine3) -> Self {
        let mut cuts = Self::zeroed();
        if kept.is_all() {
            return cuts;
        }
        let frustum = &view.frustum;
        let middle = view.middle_ray();
        cuts.pivot = pivot_distance(kept, view, &middle) as f32;
        let pivot = middle.at(cuts.pivot.into());
        let step = frustum.pixel_step();
        let along = [frustum.right * step.x, frustum.up * step.y, middle.direction];
        for (number, plane) in kept.planes().iter().enumerate() {
            let [per_x, per_y, speed] = along.map(|direction| plane.normal.dot(direction));
            cuts.rows[number] = DVec4::new(per_x, per_y, plane.normal.dot(pivot - plane.point), speed).as_vec4();
            cuts.gradients[number] = (to_world.matrix3.transpose() * plane.normal).extend(0.0).as_vec4();
        }
        [cuts.pivot_high, cuts.pivot_low] = split(to_world.matrix3.inverse() * (pivot - to_world.translation));
        [cuts.spread, cuts.fan] = if frustum.orthographic { [1.0, 0.0] } else { [cuts.pivot, 1.0] };
        cuts.is_flat = kept.is_flat().into();
        cuts.traced = kept.section().map_or(0, |section| section.nearer_face(frustum) as u32);
        cuts.pixel_size = step.y.abs() as f32;
        cuts
    }
}

/// The value of the shaders' `CUT_PLANES`.
pub(crate) fn plane_count(kept: &Kept) -> u32 {
    kept.planes().len() as u32
}

/// Where the middle ray enters the kept space, as far as that is among the layers. A wide lens needs no pivot.
fn pivot_distance(kept: &Kept, view: &Projection, middle: &Ray) -> f64 {
    if view.is_wide_lens() {
        return 0.0;
    }
    let crossing = |normal: DVec3, point: DVec3| {
        let speed = normal.dot(middle.direction);
        (speed < -1e-3).then(|| normal.dot(point - middle.origin) / speed)
    };
    let entry = kept.planes().iter().filter_map(|plane| crossing(plane.normal, plane.point)).reduce(f64::max);
    view.among_layers(entry)
}
