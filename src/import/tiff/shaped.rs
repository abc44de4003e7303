//! The array that tifffile saved, which its pages may not resemble.

use serde_json::Value;

use super::page::Pixels;

/// tifffile states an array's shape, perhaps a letter for each axis, and whatever else it was given.
pub(super) struct Shaped {
    pub shape: Vec<usize>,
    pub json: Value,
}

impl Shaped {
    pub fn parse(description: &str) -> Option<Self> {
        let json: Value = serde_json::from_str(description).ok()?;
        let sides = json["shape"].as_array()?.iter().map(|side| Some(side.as_u64()? as usize));
        Some(Self { shape: sides.collect::<Option<_>>()?, json })
    }

    pub fn letters(&self) -> &[u8] {
        self.json["axes"].as_str().unwrap_or_default().as_bytes()
    }

    /// Three or four slices are saved as the planes of a colour. With no letters, bytes may well be one.
    pub fn has_slices_as_samples(&self, pixels: &Pixels) -> bool {
        let are_slices = match self.letters() {
            [] => self.shape.len() == 3 && pixels.bits > 8,
            letters => letters.ends_with(b"ZYX"),
        };
        are_slices && pixels.is_planar && pixels.colors == pixels.samples
    }

    /// Channels on the last axis that make no colour are saved with a page for each row. Gives the pixels of a slice.
    pub fn slice_of_rows(&self, row: &Pixels, pages: usize) -> Option<Pixels> {
        let &[.., height, width, samples] = &self.shape[..] else { return None };
        let are_channels = match self.letters() {
            [] => samples == 2 && width.min(height) > samples,
            letters => letters.ends_with(b"YXC") || letters.ends_with(b"YXS"),
        };
        let slice = row.resized(width, height, samples);
        (are_channels && slice.row() == *row && pages.is_multiple_of(height)).then_some(slice)
    }
}
