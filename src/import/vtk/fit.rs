//! The box that eight corners make, if they make one.

use glam::{DMat3, DQuat, DVec3, Quat, Vec3};

/// How far a corner may be from its place, as a share of the shortest edge. Text often has only six digits.
const TOLERANCE: f64 = 0.01;
/// An axis whose other components are below this is one of the world's.
const ALIGNED: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) struct Fitted {
    pub center: DVec3,
    pub size: Vec3,
    pub rotation: Quat,
}

impl Fitted {
    /// What stands in for a cell that is not drawn.
    pub const GAP: Self = Self { center: DVec3::NAN, size: Vec3::ZERO, rotation: Quat::IDENTITY };

    /// Bits 0, 1 and 2 of a corner's index choose its side along each of the cell's axes. Their type has this
    /// `precision`. The box may be flat.
    pub fn new(corners: &[DVec3; 8], precision: f64) -> Option<Self> {
        let center = corners[0].midpoint(corners[7]);
        let sign = |corner: usize, axis: usize| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
        let edges = [0, 1, 2].map(|axis| {
            let lows = (0..8).filter(|&corner| sign(corner, axis) < 0.0);
            lows.map(|low| corners[low | 1 << axis] - corners[low]).sum::<DVec3>() / 4.0
        });
        let axes = frame(edges);
        let lengths = [0, 1, 2].map(|axis| edges[axis].dot(axes[axis]));
        let size = DVec3::from(lengths).abs();

        let shortest = size.to_array().into_iter().filter(|&edge| edge > 0.0).reduce(f64::min).unwrap_or(0.0);
        let slack = TOLERANCE * shortest + 4.0 * precision * (center.abs().max_element() + size.max_element());
        let place =
            |corner: usize| (0..3).map(|axis| 0.5 * sign(corner, axis) * lengths[axis] * axes[axis]).sum::<DVec3>();
        if !(0..8).all(|corner| (center + place(corner)).abs_diff_eq(corners[corner], slack)) {
            return None;
        }
        let turn = DMat3::from_cols(axes[0], axes[1], axes[2]);
        Some(match turn.to_cols_array().iter().filter(|part| part.abs() > ALIGNED).count() {
            3 => Self { center, size: (turn.abs() * size).as_vec3(), rotation: Quat::IDENTITY },
            _ => Self { center, size: size.as_vec3(), rotation: DQuat::from_mat3(&turn).normalize().as_quat() },
        })
    }
}

/// Right-handed axes along the `edges`, of which the two longest are trusted.
fn frame(edges: [DVec3; 3]) -> [DVec3; 3] {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| edges[b].length_squared().total_cmp(&edges[a].length_squared()));
    let [longest, middle, shortest] = order;
    let mut axes = [DVec3::ZERO; 3];
    axes[longest] = edges[longest].normalize_or(DVec3::X);
    let across = edges[middle].reject_from_normalized(axes[longest]);
    axes[middle] = across.try_normalize().unwrap_or_else(|| axes[longest].any_orthonormal_vector());
    axes[shortest] = axes[(shortest + 1) % 3].cross(axes[(shortest + 2) % 3]);
    axes
}
