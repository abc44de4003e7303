//! Baked animations, and skinning on the CPU.

use glam::{Affine3, DAffine3, DVec3};

use super::influence::Influence;
use super::limits::{MAX_MAGNITUDE, is_in_range, require};
use super::mesh::Mesh;
use crate::parallel;
use crate::scene::{Bounds, SceneError};

/// Up to this many vertices times frames, bounds come from skinning every vertex in every frame.
const EXACT_BOUNDS_WORK: usize = 1 << 20;

/// A loop of evenly spaced frames, each with a matrix for every joint. Between frames the matrices blend linearly.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// The number of joints.
    pub joints: usize,
    /// The seconds from the first frame to the last, where the loop starts again.
    pub duration: f64,
    /// Frame after frame, each joint's transform from the stored mesh to the posed one.
    pub matrices: Vec<Affine3>,
}

impl Animation {
    /// Bakes `frames` frames. `pose` gives the joints' matrices at a time from zero to `duration` seconds.
    pub fn bake(duration: f64, frames: usize, pose: impl Fn(f64) -> Vec<Affine3> + Sync) -> Self {
        let step = duration / frames.saturating_sub(1).max(1) as f64;
        let matrices: Vec<_> = parallel::each(0..frames, |frame| pose(frame as f64 * step)).concat();
        Self { joints: matrices.len() / frames.max(1), duration, matrices }
    }

    /// The number of frames. With one, nothing moves.
    pub fn frames(&self) -> usize {
        self.matrices.len() / self.joints.max(1)
    }

    /// How far into the loop `time` seconds is, from 0 up to 1.
    pub fn cycle(&self, time: f64) -> f64 {
        let cycle = (time / self.duration).rem_euclid(1.0);
        if cycle < 1.0 { cycle } else { 0.0 }
    }

    /// The joints after `cycles` loops.
    pub fn pose(&self, cycles: f64) -> Pose {
        let last = self.frames().saturating_sub(1);
        let at = cycles.rem_euclid(1.0) * last as f64;
        let before = (at as usize).min(last);
        let from = self.frame(before);
        let to = self.frame((before + 1).min(last));
        let share = at - before as f64;
        let blend = |(from, to): (&DAffine3, &DAffine3)| DAffine3 {
            matrix3: from.matrix3 * (1.0 - share) + to.matrix3 * share,
            translation: from.translation.lerp(to.translation, share),
        };
        Pose(from.0.iter().zip(&to.0).map(blend).collect())
    }

    fn frame(&self, frame: usize) -> Pose {
        Pose(self.matrices.iter().skip(frame * self.joints).take(self.joints).map(Affine3::as_daffine3).collect())
    }

    /// Bounds that hold `mesh` in every pose. A pose between frames is a mix of the two, so the frames are enough.
    pub(super) fn bounds(&self, mesh: &Mesh) -> Bounds {
        let vertices =
            || (0..).zip(&mesh.vertices).map(|(index, vertex)| (vertex.position.as_dvec3(), mesh.influence(index)));
        let frames = (0..self.frames()).map(|frame| self.frame(frame));
        if !mesh.influences.is_empty() && mesh.vertices.len().saturating_mul(self.frames()) <= EXACT_BOUNDS_WORK {
            let exact = |pose: Pose| vertices().map(|(position, influence)| pose.skin(position, influence)).collect();
            return parallel::each(frames, exact).into_iter().fold(Bounds::EMPTY, Bounds::union);
        }
        // A vertex is a mix of where each of its joints would take it, so it stays among their boxes.
        let mut reach = vec![Bounds::EMPTY; self.joints.min(self.matrices.len())];
        for (position, influence) in vertices() {
            for (joint, _) in influence.shares() {
                reach.get_mut(joint).into_iter().for_each(|reach| *reach = reach.including(position));
            }
        }
        let loose = |pose: Pose| {
            reach
                .iter()
                .zip(&pose.0)
                .map(|(reach, matrix)| reach.transformed(matrix))
                .fold(Bounds::EMPTY, Bounds::union)
        };
        parallel::each(frames, loose).into_iter().fold(Bounds::EMPTY, Bounds::union)
    }

    pub(super) fn validate(&self, mesh: &Mesh) -> Result<(), SceneError> {
        let joints = self.joints;
        let matrices = self.matrices.len();
        require(joints > 0 && matrices > 0 && matrices.is_multiple_of(joints), || {
            format!("its animation's {matrices} matrices are not one or more frames of {joints} joints")
        })?;
        require(self.duration.is_finite() && self.duration >= 0.0, || {
            format!("its animation lasts {} seconds", self.duration)
        })?;
        let is_good = |matrix: &Affine3| matrix.to_cols_array_2d().map(Into::into).into_iter().all(is_in_range);
        require(self.matrices.iter().all(is_good), || {
            format!("its animation holds a value that is not finite or is beyond {MAX_MAGNITUDE:e}")
        })?;
        let highest = mesh.influences.iter().flat_map(|influence| influence.joints).max().unwrap_or(0);
        require(usize::from(highest) < joints, || {
            format!("a vertex follows joint {highest}, but there are only {joints}")
        })
    }
}

/// Each joint's transform from the stored mesh to the posed one.
#[derive(Clone, Debug, PartialEq)]
pub struct Pose(pub Vec<DAffine3>);

impl Pose {
    /// Where the joints take a vertex. A joint that the pose lacks does not move it.
    pub fn skin(&self, position: DVec3, influence: Influence) -> DVec3 {
        let moved = |joint: usize| self.0.get(joint).map_or(position, |matrix| matrix.transform_point3(position));
        influence.shares().map(|(joint, weight)| moved(joint) * weight).sum()
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn rising(frames: usize) -> Animation {
        Animation::bake(2.0, frames, |time| vec![Affine3::IDENTITY, Affine3::from_translation(Vec3::Z * time as f32)])
    }

    #[test]
    fn poses_blend_frames_and_joints_and_loop() {
        let animation = rising(3);
        let halves = Influence { joints: [0, 1, 0, 0], weights: [0.5, 0.5, 0.0, 0.0] };
        for (time, height) in [(0.0, 0.0), (0.5, 0.25), (1.5, 0.75), (2.5, 0.25), (-0.5, 0.75)] {
            assert_eq!(animation.pose(animation.cycle(time)).skin(DVec3::X, halves), DVec3::new(1.0, 0.0, height));
        }
    }

    #[test]
    fn bounds_hold_every_frame_however_many_there_are() {
        let mesh = Mesh { influences: vec![Influence::rigid(1); 24], ..Mesh::bevelled_cube(0.25) };
        for frames in [2, EXACT_BOUNDS_WORK / 24 + 1] {
            assert_eq!(rising(frames).bounds(&mesh), Bounds::new([-0.5; 3], [0.5, 0.5, 2.5]));
        }
    }
}
