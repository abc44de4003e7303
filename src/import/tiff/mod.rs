//! TIFF stacks: the pages of a file, or a folder of slices. X is the column, Y the row and Z the slice.

mod directory;
mod page;
mod planes;
mod stack;

use std::ops::Range;

use glam::{DAffine3, DMat3};

use super::grid::{Dense, Description, Keep, MAX_CHANNELS, Slab, Slabs, Values, cells_of};
use super::options::{Progress, ProgressCallback};
use super::records::Field;
use super::{Fault, Format, Imported, ReadOptions, Report, Series, Source, unpack};
use crate::memory;
use crate::parallel;
use page::Pixels;
use planes::{Plane, Planes, stored_bytes};
use stack::{CHANNELS, SLICES, TIMES};

pub(super) const EXTENSIONS: &[&str] = &["tif", "tiff", "btf", "tf8"];

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    read_slices(&source.name(), std::slice::from_ref(source), options)
}

/// The TIFF files, if there are several.
pub(super) fn pick_slices(files: &[Source]) -> Vec<Source> {
    let slices: Vec<Source> = files.iter().filter(|file| EXTENSIONS.contains(&&*file.extension())).cloned().collect();
    if slices.len() > 1 || slices.len() == files.len() { slices } else { Vec::new() }
}

/// Reads `files` in their order: as slices if each is flat, and else as times.
pub(super) fn read_slices(name: &str, files: &[Source], options: &ReadOptions) -> Result<Imported, Fault> {
    let open = |file: &Source| Planes::of(file).map_err(|fault| fault.of(file));
    let mut first = open(&files[0])?;
    let files = if first.has_other_files() { &files[..1] } else { files };
    let pixels = first.tags.pixels;
    let own_sizes = first.stack.sizes;
    let across_files = if own_sizes[SLICES] == 1 { SLICES } else { TIMES };
    let mut sizes = own_sizes;
    sizes[across_files] = sizes[across_files].saturating_mul(files.len());
    let shape = [pixels.width, pixels.height, sizes[SLICES]];
    cells_of(shape)?;

    // The samples of a pixel are channels too, unless they are a colour.
    let samples = if pixels.is_color { 1 } else { pixels.samples };
    let channel_name = |channel: usize| first.stack.channel_names.get(channel).filter(|_| samples == 1).cloned();
    let series = Series::choose(sizes[CHANNELS].saturating_mul(samples), sizes[TIMES], channel_name, options)?;
    let chosen = series.chosen();
    let wanted = if pixels.is_color { chosen.start * pixels.samples..chosen.end * pixels.samples } else { chosen };
    if wanted.len() > MAX_CHANNELS {
        return Err(Fault::too_large(format!(
            "has {} channels, and at most {MAX_CHANNELS} are read at once",
            wanted.len()
        )));
    }
    let pages = wanted.start / pixels.samples..wanted.end.div_ceil(pixels.samples);

    let find_in = |file: usize, planes: &mut Planes, slices: Range<usize>| {
        if planes.stack.sizes != own_sizes {
            let cause = format!(
                "has {} planes, and the first file {}",
                planes.stack.planes(),
                own_sizes.iter().product::<usize>()
            );
            return Err(Fault::malformed(cause)
                .help("keep only the slices of one stack in the folder")
                .of(&files[file]));
        }
        let places = slices.flat_map(|slice| pages.clone().map(move |channel| (slice, channel)));
        places.map(|(slice, channel)| planes.find([slice, channel, series.time % own_sizes[TIMES]])).collect()
    };
    let planes: Vec<Plane> = match (across_files, series.time / own_sizes[TIMES]) {
        (SLICES, _) if files.len() > 1 => {
            let each =
                parallel::try_each(files.iter().enumerate(), |(number, file)| find_in(number, &mut open(file)?, 0..1));
            each?.into_iter().flatten().collect()
        }
        (_, 0) => find_in(0, &mut first, 0..sizes[SLICES])?,
        (_, file) => find_in(file, &mut open(&files[file])?, 0..sizes[SLICES])?,
    };
    let first_sample = pages.start * pixels.samples;
    let options = &ReadOptions { empty: options.empty.or(first.tags.no_data), ..options.clone() };
    let dense =
        read_planes(&planes, pages.len(), &pixels, wanted.start - first_sample..wanted.end - first_sample, options)?;

    let mut report = Report::new(Format::Tiff);
    let stack = first.stack;
    if files.len() > 1 {
        report.step(format!("{} files, from {} to {}", files.len(), files[0].name(), files[files.len() - 1].name()));
    }
    stack.dialect.into_iter().for_each(|dialect| report.step(format!("described by {dialect}")));
    stack.warnings.into_iter().for_each(|warning| report.warn(warning));
    first.tags.on_map.iter().for_each(|_| report.step("placed by its GeoTIFF tags"));
    let in_stack = DAffine3::from_mat3_translation(DMat3::from_diagonal(stack.spacing), stack.corner);
    let description = Description {
        values: if pixels.is_color && wanted.len() == pixels.samples { Values::Colors } else { Values::Scan },
        names: if pixels.is_color { Vec::new() } else { series.attribute_names() },
        affine: first.tags.on_map.unwrap_or(in_stack),
        unit: stack.unit,
    };
    report.choose(series);
    dense.into_layer(name.into(), &description, options, report)
}

/// Decodes `planes` on all cores. Each slice has `per_slice` of them, and their `samples` are the channels.
fn read_planes(
    planes: &[Plane],
    per_slice: usize,
    pixels: &Pixels,
    samples: Range<usize>,
    options: &ReadOptions,
) -> Result<Dense, Fault> {
    let shape = [pixels.width, pixels.height, planes.len() / per_slice];
    let [pixel_stride, sample_stride] = if pixels.is_planar { [1, shape[0] * shape[1]] } else { [pixels.samples, 1] };
    unpack::check_limit((planes.len() as u64).saturating_mul(pixels.bytes() as u64), stored_bytes(planes))?;
    let slabs = Slabs::across(shape, 2, per_slice * pixels.bytes());
    Dense::read(shape, slabs, Keep::all_but(options.empty_cell()), |slices| {
        let planes = &planes[slices.start * per_slice..slices.end * per_slice];
        let mut bytes = memory::zeroed(planes.len() * pixels.bytes());
        parallel::try_each(bytes.chunks_mut(pixels.bytes()).zip(planes), |(values, plane)| {
            plane.decode(pixels, values)
        })?;
        if let Some(ProgressCallback(callback)) = &options.progress {
            let [done, total] = [slices.end, shape[2]].map(|slices| (slices * per_slice * pixels.bytes()) as u64);
            callback(Progress { done, total });
        }
        let field = Field::new("", 0, pixels.scalar);
        let values = field.numbers(&bytes.into(), pixels.scalar.bytes, planes.len() * pixels.count())?;
        let start = |sample: usize| sample / pixels.samples * pixels.count() + sample % pixels.samples * sample_stride;
        Ok(Slab {
            channels: samples.clone().map(|sample| values.starting_at(start(sample))).collect(),
            strides: [pixel_stride, pixel_stride * pixels.width, per_slice * pixels.count()],
        })
    })
}
