//! A picture on the CPU.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::scene::Color;

/// sRGB pixels, top row first. They are opaque unless the background is not, and their alpha is not multiplied in.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The width and height.
    pub size: [u32; 2],
    /// One colour for each pixel.
    pub pixels: Vec<Color>,
}

impl Picture {
    /// Encodes the picture as a PNG, which has an alpha channel if any pixel needs one.
    ///
    /// # Errors
    /// If writing fails, or there is not one colour for each pixel.
    pub fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(writer, self.size[0], self.size[1]);
        let is_opaque = self.pixels.iter().all(|pixel| pixel.is_opaque());
        encoder.set_color(if is_opaque { png::ColorType::Rgb } else { png::ColorType::Rgba });
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        if is_opaque {
            let bytes: Vec<_> = self.pixels.iter().map(|&Color([red, green, blue, _])| [red, green, blue]).collect();
            writer.write_image_data(bytes.as_flattened())?;
        } else {
            writer.write_image_data(bytemuck::cast_slice(&self.pixels))?;
        }
        Ok(writer.finish()?)
    }

    /// Writes the picture to a PNG file.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.write_png(BufWriter::new(File::create(path)?))
    }
}
