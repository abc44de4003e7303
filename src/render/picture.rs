//! A picture on the CPU.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::scene::Color;

/// Opaque sRGB pixels, top row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The width and height.
    pub size: [u32; 2],
    /// One colour for each pixel.
    pub pixels: Vec<Color>,
}

impl Picture {
    /// Encodes the picture as a PNG.
    ///
    /// # Errors
    /// If writing fails, or there is not one colour for each pixel.
    pub fn write_png(&self, writer: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(writer, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder.set_compression(png::Compression::Fast);
        let bytes: Vec<[u8; 3]> = self.pixels.iter().map(|&Color([red, green, blue, _])| [red, green, blue]).collect();
        let mut writer = encoder.write_header()?;
        writer.write_image_data(bytes.as_flattened())?;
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
