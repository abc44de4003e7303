//! MagicaVoxel `.vox`: the visible voxels of the whole scene graph, at the first frame.

mod chunks;
mod graph;
mod palette;

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::cells::Cells;
use super::text::counted;
use super::{Fault, Format, Imported, ReadOptions, Report, Source};
use crate::scene::{Layer, VoxelColors};
use chunks::Document;
use graph::Instance;

/// From this version on, the first of two overlapping instances shows. Before it, the last does.
const FIRST_WINS_FROM_VERSION: u32 = 200;
/// Chunk lengths are signed 32-bit numbers, so no sound file is longer.
const MAX_FILE_BYTES: u64 = 1 << 31;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let bytes = source.head(MAX_FILE_BYTES)?;
    let document = Document::parse(&bytes)?;
    let mut instances = graph::visible_instances(&document)?;
    let mut report = Report::new(Format::Vox);
    let models = counted(document.models.len() as u64, "model", "models");
    report.step(format!("{models} in {}", counted(instances.len() as u64, "visible instance", "visible instances")));
    if document.nodes.is_empty() && document.models.len() > 1 {
        report.warn("with no scene graph, the models are frames of an animation, and the first is shown");
    }

    if document.version < FIRST_WINS_FROM_VERSION {
        instances.reverse();
    }
    let mut placed: Vec<(IVec3, u8)> = instances.par_iter().flat_map_iter(place).collect();
    // The sort is stable, so the voxel that stays in a cell is that of the earliest instance.
    placed.par_sort_by_key(|(cell, _)| cell.to_array());
    placed.dedup_by_key(|(cell, _)| *cell);
    let (cells, indices) = placed.into_par_iter().unzip();
    let colors = VoxelColors::Palette { indices, palette: document.palette.into() };
    let content = Cells { size: options.cell_size(), ..Cells::new(cells, colors.into()) }.into_content(options)?;
    Ok(Imported::single(Layer::new(source.name(), content), report))
}

/// The world cell and the colour index of each voxel of an instance. Index zero is air.
fn place<'a>(instance: &'a Instance) -> impl Iterator<Item = (IVec3, u8)> + 'a {
    let pivot = (instance.model.size / 2).as_dvec3();
    instance.model.voxels.iter().filter(|voxel| voxel[3] != 0).map(move |&[x, y, z, index]| {
        let center = DVec3::new(x.into(), y.into(), z.into()) + 0.5 - pivot;
        (instance.transform.transform_point3(center).floor().as_ivec3(), index)
    })
}
