//! All of a view that has the picture's size.

use super::pyramid::Pyramid;
use super::shade::Shade;
use super::surface::Surface;
use crate::gpu::{Gpu, Result};

pub(super) struct Targets {
    /// What is at the pixels' centres.
    pub surface: Surface,
    /// Where later samples are drawn, so that `surface` stays. Made when it is first needed.
    pub jittered: Option<Surface>,
    /// Where the layers that are on top are drawn, while there are any.
    pub upper: Option<Surface>,
    pub pyramid: Pyramid,
    pub shade: Shade,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            surface: Surface::new(gpu, size)?,
            jittered: None,
            upper: None,
            pyramid: Pyramid::new(gpu, size)?,
            shade: Shade::new(gpu, size)?,
        })
    }
}
