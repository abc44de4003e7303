//! Images that passes fill and use up within one sample.

use ash::vk;

use crate::gpu::{Commands, Image, Result};

/// One such image. It is made on first use and only grows, so a pick between two frames costs neither an allocation.
#[derive(Default)]
pub(crate) struct Spare(Option<Image>);

impl Spare {
    /// The image, with no content, and at least as large as `size`. A spare must always be given one format.
    pub fn take(&mut self, cmd: &mut Commands, name: &str, format: vk::Format, size: [u32; 2]) -> Result<Image> {
        let held = self.0.as_ref().map_or(size, Image::size);
        let size = [0, 1].map(|axis| held[axis].max(size[axis]));
        let usage = vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED;
        let image = match self.0.take().filter(|image| image.size() == size) {
            Some(image) => image,
            None => Image::new(cmd.gpu(), name, format, size, usage)?,
        };
        cmd.discard(&[&image]);
        Ok(self.0.insert(image).clone())
    }
}
