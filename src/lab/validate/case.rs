//! One scene of the self-check.

use crate::render::Frame;
use crate::scene::Camera;
use crate::session::Scene;

/// The size of most pictures. Neither side is a multiple of a workgroup's, or halves evenly into the depth pyramid.
pub const SIZE: [u32; 2] = [163, 101];

/// A small scene that is hard to get right, and the frames to draw of it, in order.
pub struct Case {
    pub name: &'static str,
    pub scene: Scene,
    pub frames: Vec<Frame>,
    /// Whether no way that only rasterizes can be right: single precision is too little for it, or it has a trace.
    pub needs_spans: bool,
}

impl Case {
    pub fn new(name: &'static str, scene: Scene, cameras: impl IntoIterator<Item = Camera>) -> Self {
        Self {
            name,
            scene,
            frames: cameras.into_iter().map(|camera| Frame::new(camera, SIZE)).collect(),
            needs_spans: false,
        }
    }
}
