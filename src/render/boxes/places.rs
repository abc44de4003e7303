//! Where a page's boxes are, on the GPU: as floats, or as codes.

use glam::{UVec4, Vec3};

use super::arrange::{Arranged, Slots};
use super::codes::CenterCodes;
use crate::gpu::{Buffer, Result, Uploads};
use crate::shaders::boxes::clusters::CLUSTER_SIZE;
use crate::shaders::boxes::sort::{CENTERS, CODES};

/// `boxes/page.hlsli` describes the buffers.
pub(super) struct Places {
    pub centers: Buffer,
    pub residuals: Option<Buffer>,
    pub codes: Option<Buffer>,
    /// Where the sizes start in `codes`, in words.
    pub size_codes_at: Option<u32>,
    /// How the centres are coded, if they are.
    pub coded: Option<CenterCodes>,
}

impl Places {
    /// Floats go to main memory unless `later_bytes` of the GPU's own stay free.
    pub fn new(uploads: &mut Uploads, arranged: &mut Arranged, later_bytes: u64) -> Result<Self> {
        let clusters = arranged.count().div_ceil(CLUSTER_SIZE as usize);
        let coded = match (arranged.marks.take(), &arranged.slots) {
            (Some(marks), Slots::OnHost(entries)) => Some(CenterCodes::of(marks, entries)),
            (Some(marks), Slots::OnGpu(sorted)) => Some(CenterCodes::laid_out(marks, clusters, sorted.spans)),
            _ => None,
        };
        let center_units = coded.as_ref().map_or(0, CenterCodes::unit_count);
        let of_sizes = arranged.size_codes.as_ref().map_or(&[][..], |codes| &codes.units);
        let units = center_units + of_sizes.len();
        let codes = (units > 0).then(|| uploads.unfilled::<u16>("box codes", units)).transpose()?;
        if let Some(codes) = &codes {
            match (&coded, &mut arranged.slots) {
                (Some(coded), Slots::OnGpu(sorted)) => {
                    sorted.store(CODES, coded.shape(), codes, 2 * center_units as u64)?
                }
                (Some(coded), _) => uploads.fill(codes, 0, &coded.units)?,
                (None, _) => {}
            }
            uploads.fill(codes, center_units, of_sizes)?;
        }

        let (centers, residuals) = match &coded {
            Some(codes) => {
                let part = |part: usize| Vec::from_iter(codes.marks.iter().map(|mark| mark[part]));
                let centers = uploads.buffer("box centers", &part(0))?;
                (centers, codes.has_residuals().then(|| uploads.buffer("box residuals", &part(1))))
            }
            None => {
                let uploads = &mut uploads.leaving(later_bytes);
                let slots = clusters * CLUSTER_SIZE as usize;
                let centers = if let Slots::OnGpu(sorted) = &mut arranged.slots {
                    let centers = uploads.unfilled::<Vec3>("box centers", slots)?;
                    sorted.store(CENTERS, UVec4::ZERO, &centers, centers.size())?;
                    centers
                } else {
                    uploads.buffer_with("box centers", slots, arranged.center_by_slot())?
                };
                let offsets = &arranged.offsets;
                let residuals =
                    || uploads.buffer_with("box residuals", offsets.rows.len(), |item| offsets.parts(item)[1]);
                (centers, offsets.is_inexact().then(residuals))
            }
        };
        let size_codes_at = arranged.size_codes.is_some().then_some(center_units as u32 / 2);
        Ok(Self { centers, residuals: residuals.transpose()?, codes, size_codes_at, coded })
    }

    /// Turns coded centres into floats, so that boxes can move to anywhere. `slots` has the slot of each item.
    pub fn decode(&mut self, uploads: &mut Uploads, slots: &[u32]) -> Result<()> {
        let (Some(coded), Some(codes)) = (&mut self.coded, &self.codes) else { return Ok(()) };
        if coded.units.is_empty() {
            coded.units = uploads.read(codes, coded.unit_count())?;
        }
        let uploads = &mut uploads.leaving(0);
        let centers = uploads.buffer_with("box centers", coded.slot_count(), |slot| coded.center(slot)[0])?;
        let residual = |item: usize| match slots[item] as usize {
            slot if slot < coded.slot_count() => coded.center(slot)[1],
            _ => Vec3::ZERO,
        };
        let residuals = coded.has_residuals().then(|| uploads.buffer_with("box residuals", slots.len(), residual));
        self.residuals = residuals.transpose()?;
        self.centers = centers;
        self.coded = None;
        Ok(())
    }
}
