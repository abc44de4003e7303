//! The strips or tiles of a page.
//!
//! The decoder's own loop over them reads one that is absent from the start of the file, and overruns the last row of
//! tiles in every plane but the first.

use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::Tag;

use super::directory::Patched;
use super::page::{Pixels, no_data};
use crate::import::grid::count_of;
use crate::import::records::Kind;
use crate::import::{Fault, unpack};

pub(super) struct Chunks<'a> {
    decoder: Decoder<Patched>,
    pixels: &'a Pixels,
    /// Where each starts in the file. GDAL leaves out those that hold nothing, and writes zero.
    offsets: Vec<u64>,
    /// The columns and rows of one.
    size: [usize; 2],
    /// The size of a decoded pixel in one plane.
    pixel_bytes: usize,
    /// The bytes of a value in an absent one, and then padding.
    blank: [u8; 8],
    room: Vec<u8>,
}

impl<'a> Chunks<'a> {
    pub fn new(mut decoder: Decoder<Patched>, pixels: &'a Pixels, file_bytes: u64) -> Result<Self, Fault> {
        let [columns, rows] = <[u32; 2]>::from(decoder.chunk_dimensions()).map(|side| side as usize);
        let (offsets, rows) = match decoder.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, rows.min(pixels.height)),
            ChunkType::Tile => (Tag::TileOffsets, rows),
        };
        let pixel_bytes = pixels.scalar.bytes * if pixels.is_planar { 1 } else { pixels.samples };
        // A tile may be far larger than its page.
        unpack::check_length(count_of([columns, rows, pixel_bytes])? as u64, file_bytes)?;
        let blank = no_data(&mut decoder).unwrap_or(0.0);
        let blank = match (pixels.scalar.kind, pixels.scalar.bytes) {
            (Kind::Float, 2) => half::f16::from_f64(blank).to_bits().into(),
            (Kind::Float, 4) => (blank as f32).to_bits().into(),
            (Kind::Float, _) => blank.to_bits(),
            (Kind::Signed, _) => blank as i64 as u64,
            _ => blank as u64,
        };
        let offsets = decoder.get_tag_u64_vec(offsets)?;
        Ok(Self {
            decoder,
            pixels,
            offsets,
            size: [columns, rows],
            pixel_bytes,
            blank: blank.to_le_bytes(),
            room: Vec::new(),
        })
    }

    /// Decodes those of one `plane` into its `values`.
    pub fn fill(&mut self, plane: usize, values: &mut [u8]) -> Result<(), Fault> {
        let Pixels { width, height, bits, scalar, .. } = *self.pixels;
        let [columns, rows] = self.size;
        let [across, down] = [width.div_ceil(columns), height.div_ceil(rows)];
        let row_bytes = width * self.pixel_bytes;
        for chunk in 0..across * down {
            let index = plane * across * down + chunk;
            let [left, top] = [chunk % across * columns, chunk / across * rows];
            let span = left * self.pixel_bytes..width.min(left + columns) * self.pixel_bytes;
            let band = &mut values[top * row_bytes..height.min(top + rows) * row_bytes];
            if self.offsets.get(index) == Some(&0) {
                let own = band.chunks_exact_mut(row_bytes).flat_map(|row| &mut row[span.clone()]);
                own.zip(self.blank[..scalar.bytes].iter().cycle()).for_each(|(byte, blank)| *byte = *blank);
                continue;
            }
            let length = self.decoder.image_chunk_buffer_layout(index as u32)?.len;
            if across == 1 && bits >= 8 && length == band.len() {
                self.decoder.read_chunk_bytes(index as u32, band)?;
                continue;
            }
            self.room.resize(length, 0);
            self.decoder.read_chunk_bytes(index as u32, &mut self.room)?;
            let stored_rows = self.room.chunks_exact((columns * self.pixel_bytes * bits.min(8)).div_ceil(8));
            for (row, stored) in band.chunks_exact_mut(row_bytes).zip(stored_rows) {
                widen(stored, bits, &mut row[span.clone()]);
            }
        }
        Ok(())
    }
}

/// Copies the first values of so many `bits`, and gives each a byte at least.
fn widen(stored: &[u8], bits: usize, values: &mut [u8]) {
    if bits >= 8 {
        return values.copy_from_slice(&stored[..values.len()]);
    }
    for (value, bit) in values.iter_mut().zip((0..).step_by(bits)) {
        *value = stored[bit / 8] << (bit % 8) >> (8 - bits);
    }
}
