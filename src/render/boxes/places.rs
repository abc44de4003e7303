//! Where a page's boxes are, on the GPU: as floats, or as codes.

use glam::Vec3;

use super::arrange::Arranged;
use super::codes::{CenterCodes, SizeCodes};
use crate::gpu::{Buffer, Result, Uploads};
use crate::shaders::boxes::page::CLUSTER_SIZE;

/// `boxes/page.hlsli` describes the buffers.
pub(super) struct Places {
    pub centers: Buffer,
    pub residuals: Option<Buffer>,
    pub codes: Option<Buffer>,
    /// Where those parts of `codes` start, in words.
    pub center_codes_at: u32,
    pub size_codes_at: Option<u32>,
    /// The host's copy of the centres' codes, for [`decode`](Self::decode).
    pub coded: Option<CenterCodes>,
}

impl Places {
    /// Floats go to main memory unless `later_bytes` of the GPU's own stay free.
    pub fn new(
        uploads: &mut Uploads,
        arranged: &mut Arranged,
        sizes: Option<&SizeCodes>,
        later_bytes: u64,
    ) -> Result<Self> {
        let coded = arranged.center_codes.take();
        let bases: &[u16] = coded.as_ref().map_or(&[], |codes| bytemuck::cast_slice(&codes.bases));
        let of_centers = coded.as_ref().map_or(&[][..], |codes| &codes.units);
        let of_sizes = sizes.map_or(&[][..], |codes| &codes.units);
        let sizes_start = bases.len() + of_centers.len();
        let unit = |at: usize| match at.checked_sub(sizes_start) {
            Some(item) => of_sizes[item],
            None => *bases.get(at).unwrap_or_else(|| &of_centers[at - bases.len()]),
        };
        let units = sizes_start + of_sizes.len();
        let codes = (units > 0).then(|| uploads.buffer_with("box codes", units, unit)).transpose()?;

        let (centers, residuals) = match &coded {
            Some(codes) => {
                let mut marks =
                    |name, part: usize| uploads.buffer_with(name, codes.marks.len(), |at| codes.marks[at][part]);
                (marks("box centers", 0)?, codes.has_residuals().then(|| marks("box residuals", 1)))
            }
            None => {
                let uploads = &mut uploads.leaving(later_bytes);
                let slots = arranged.count().next_multiple_of(CLUSTER_SIZE as usize);
                let centers = uploads.buffer_with("box centers", slots, |slot| arranged.center(slot))?;
                let residual = |item| arranged.parts(item)[1];
                let items = arranged.range.len();
                (centers, arranged.is_inexact().then(|| uploads.buffer_with("box residuals", items, residual)))
            }
        };
        Ok(Self {
            centers,
            residuals: residuals.transpose()?,
            codes,
            center_codes_at: bases.len() as u32 / 2,
            size_codes_at: sizes.map(|_| sizes_start as u32 / 2),
            coded,
        })
    }

    /// Turns coded centres into floats, so that boxes can move to anywhere. `slots` has the slot of each item.
    pub fn decode(&mut self, uploads: &mut Uploads, slots: &[u32]) -> Result<()> {
        let Some(codes) = &self.coded else { return Ok(()) };
        let padded = codes.bases.len() * CLUSTER_SIZE as usize;
        let uploads = &mut uploads.leaving(0);
        let centers = uploads.buffer_with("box centers", padded, |slot| codes.center(slot)[0])?;
        let residual = |item: usize| match slots[item] as usize {
            slot if slot < padded => codes.center(slot)[1],
            _ => Vec3::ZERO,
        };
        let residuals = codes.has_residuals().then(|| uploads.buffer_with("box residuals", slots.len(), residual));
        self.residuals = residuals.transpose()?;
        self.centers = centers;
        self.coded = None;
        Ok(())
    }
}
