//! TIFF stacks: the pages of a file, or a folder of slices. X is the column, Y the row and Z the slice.

mod chunks;
mod directory;
mod files;
mod page;
mod planes;
mod shaped;
mod stack;
mod tags;

use std::ops::Range;

use glam::{DAffine3, DMat3};

use super::grid::{Dense, Description, Keep, MAX_CHANNELS, Scaling, Slab, Slabs, Values, cells_of};
use super::options::{Progress, ProgressCallback};
use super::records::Field;
use super::text::counted;
use super::{Fault, Format, Imported, ReadOptions, Report, Series, Source, unpack};
use crate::memory;
use crate::parallel;
use files::Files;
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

/// Reads `files` in their order: as slices if each is flat, and else as times, unless their names say otherwise.
pub(super) fn read_slices(name: &str, files: &[Source], options: &ReadOptions) -> Result<Imported, Fault> {
    let mut first = open(&files[0])?;
    let files = if first.has_other_files() { &files[..1] } else { files };
    let pixels = first.tags.pixels;
    let arranged = Files::arrange(files, first.stack.sizes[SLICES] == 1)?;
    let sizes = [SLICES, CHANNELS, TIMES].map(|axis| first.stack.sizes[axis].saturating_mul(arranged.sizes[axis]));
    let shape = [pixels.width, pixels.height, sizes[SLICES]];
    cells_of(shape)?;

    // The samples of a pixel are channels too, unless they are a colour.
    let samples = if pixels.is_color() { 1 } else { pixels.samples };
    let are_named = samples == 1 && arranged.sizes[CHANNELS] == 1;
    let channel_name = |channel: usize| first.stack.channel_names.get(channel).filter(|_| are_named).cloned();
    let series = Series::choose(sizes[CHANNELS].saturating_mul(samples), sizes[TIMES], channel_name, options)?;
    let chosen = series.chosen();
    let is_one_color = pixels.is_color() && chosen.len() == 1;
    let wanted = match chosen.start * pixels.samples {
        start if is_one_color => start..start + pixels.colors,
        start if pixels.is_color() => start..chosen.end * pixels.samples,
        _ => chosen,
    };
    if wanted.len() > MAX_CHANNELS {
        return Err(Fault::too_large(format!(
            "has {} channels, and at most {MAX_CHANNELS} are read at once",
            wanted.len()
        )));
    }
    let pages = wanted.start / pixels.samples..wanted.end.div_ceil(pixels.samples);

    let planes = find_planes(&mut first, &arranged, pages.clone(), series.time)?;

    let Planes { stack, tags, .. } = first;
    let scaling = |channel: usize| {
        let own = tags.scalings.get(&((wanted.start + channel) % pixels.samples));
        own.copied().filter(|_| !pixels.is_color()).unwrap_or(Scaling::NONE)
    };
    // The no-data value is one that is stored, and any other is one that is shown.
    let no_data = tags.no_data.filter(|_| options.empty.is_none());
    let empty = no_data.unwrap_or_else(|| scaling(0).stored(options.empty_cell(), pixels.scalar.kind));
    let first_sample = pages.start * pixels.samples;
    let samples = wanted.start - first_sample..wanted.end - first_sample;
    let mut dense = read_planes(&planes, pages.len(), &pixels, samples, empty, options)?;

    let mut report = Report::new(Format::Tiff);
    if dense.scale(scaling)? {
        report.step("values scaled as its tags say");
    }
    if is_one_color && pixels.samples > pixels.colors {
        let bands =
            counted((pixels.samples - pixels.colors) as u64, "band after its colour is", "bands after its colour are");
        report.warn(format!("{bands} left out: save it as grey bands to read them all"));
    }
    if files.len() > 1 {
        report.step(format!("{} files, from {} to {}", files.len(), files[0].name(), files[files.len() - 1].name()));
    }
    stack.dialect.into_iter().for_each(|dialect| report.step(format!("described by {dialect}")));
    stack.warnings.into_iter().for_each(|warning| report.warn(warning));
    tags.on_map.iter().for_each(|_| report.step("placed by its GeoTIFF tags"));
    tags.stretch.iter().for_each(|_| report.step("X and Y in degrees, drawn in metres"));
    report.stretch = tags.stretch.map(Into::into);
    let in_stack = DAffine3::from_mat3_translation(DMat3::from_diagonal(stack.spacing), stack.corner);
    let description = Description {
        values: if is_one_color { Values::Colors } else { Values::Scan },
        names: if pixels.is_color() { Vec::new() } else { series.attribute_names() },
        affine: tags.on_map.unwrap_or(in_stack),
        unit: stack.unit,
    };
    report.choose(series);
    let options = ReadOptions { empty: options.empty.or(no_data), ..options.clone() };
    dense.into_layer(name.into(), &description, &options, report)
}

fn open(file: &Source) -> Result<Planes, Fault> {
    Planes::of(file).map_err(|fault| fault.of(file))
}

/// The planes of some `channels` at a `time`, slice by slice. All files are like the `first`.
fn find_planes(first: &mut Planes, files: &Files, channels: Range<usize>, time: usize) -> Result<Vec<Plane>, Fault> {
    let sizes = first.stack.sizes;
    let find_in = |file: [usize; 3], planes: &mut Planes| -> Result<Vec<([usize; 2], Plane)>, Fault> {
        if planes.stack.sizes != sizes {
            let expected: usize = sizes.iter().product();
            let fault =
                Fault::malformed(format!("has {} planes, and the first file {expected}", planes.stack.planes()));
            return Err(fault.help("keep only the slices of one stack in the folder").of(files.get(file)));
        }
        let own = channels.clone().filter(|channel| channel / sizes[CHANNELS] == file[CHANNELS]);
        let places = (0..sizes[SLICES]).flat_map(|slice| own.clone().map(move |channel| (slice, channel)));
        let find = |(slice, channel): (usize, usize)| {
            let plane = planes.find([slice, channel % sizes[CHANNELS], time % sizes[TIMES]])?;
            Ok(([file[SLICES] + slice, channel], plane))
        };
        places.map(find).collect()
    };
    let across = channels.start / sizes[CHANNELS]..channels.end.div_ceil(sizes[CHANNELS]);
    let of_slice = |slice: usize| across.clone().map(move |channel| [slice, channel, time / sizes[TIMES]]);
    let wanted: Vec<[usize; 3]> = (0..files.sizes[SLICES]).flat_map(of_slice).collect();
    let mut found = match wanted[..] {
        [only @ [0, 0, 0]] => find_in(only, first)?,
        _ => parallel::try_each(wanted, |file| find_in(file, &mut open(files.get(file))?))?
            .into_iter()
            .flatten()
            .collect(),
    };
    found.sort_by_key(|(place, _)| *place);
    Ok(found.into_iter().map(|(_, plane)| plane).collect())
}

/// Decodes `planes` on all cores. Each slice has `per_slice` of them, and their `samples` are the channels.
fn read_planes(
    planes: &[Plane],
    per_slice: usize,
    pixels: &Pixels,
    samples: Range<usize>,
    empty: f64,
    options: &ReadOptions,
) -> Result<Dense, Fault> {
    let shape = [pixels.width, pixels.height, planes.len() / per_slice];
    let [pixel_stride, sample_stride] = if pixels.is_planar { [1, shape[0] * shape[1]] } else { [pixels.samples, 1] };
    unpack::check_limit((planes.len() as u64).saturating_mul(pixels.bytes() as u64), stored_bytes(planes))?;
    let slabs = Slabs::across(shape, 2, per_slice * pixels.bytes());
    Dense::read(shape, slabs, Keep::all_but(empty), |slices| {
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
