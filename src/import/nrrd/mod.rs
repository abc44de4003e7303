//! NRRD, with its data attached or beside it, and the segmentations of 3D Slicer.

mod axes;
mod data;
mod header;

use std::collections::BTreeMap;

use super::grid::{Description, GridLayout, Values};
use super::records::Kind;
use super::{Fault, Format, Imported, ReadOptions, Report, Series, Source};
use crate::scene::Material;
use axes::Axes;
use header::{Header, MAX_HEADER_BYTES};

/// The kinds of axis that hold a colour.
const COLOR_KINDS: [&str; 4] = ["rgb-color", "rgba-color", "3-color", "4-color"];

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::parse(&source.head(MAX_HEADER_BYTES)?)?;
    let Axes { space, channels, times, count, affine } = Axes::of(&header)?;
    let stored = data::find(source, &header, count)?;

    // ITK writes a colour as a vector of bytes.
    let is_bytes = (stored.scalar.kind, stored.scalar.bytes) == (Kind::Unsigned, 1);
    let is_color = matches!(channels.size, 3 | 4)
        && (COLOR_KINDS.contains(&channels.kind.as_str()) || (channels.kind == "vector" && is_bytes));
    let series = Series::choose(if is_color { 1 } else { channels.size }, times.size, |_| None, options)?;
    let chosen = if is_color { 0..channels.size } else { series.chosen() };
    let [x, y, z] = space.each_ref().map(|axis| axis.stride);
    let shape = space.each_ref().map(|axis| axis.size);
    let layout = GridLayout { shape, channels: chosen.len(), strides: [x, y, z, channels.stride] };
    let dense =
        stored.read(chosen.start * channels.stride + series.time * times.stride, layout, options.empty_cell())?;

    let mut report = Report::new(Format::Nrrd);
    let segments = segment_names(&header, chosen.start);
    let values = match segments.is_empty() {
        _ if is_color => Values::Colors,
        true => Values::Scan,
        false => Values::Labels,
    };
    report.category_names.insert(Material::VALUE.into(), segments);
    report.choose(series);
    header.text("space").into_iter().for_each(|space| report.step(format!("in {space} space")));
    let units = header.text("space units").or(header.text("units"));
    let unit = units.and_then(|units| units.split('"').skip(1).step_by(2).find(|unit| !unit.is_empty()));
    let description = Description { unit: unit.map(String::from), ..Description::new(values, affine) };
    dense.into_layer(source.name(), &description, options, report)
}

/// By label, the names of the segments in one `layer`. Segments that overlap lie in different layers.
fn segment_names(header: &Header, layer: usize) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for segment in 0.. {
        let get = |key: &str| header.pairs.get(&format!("Segment{segment}_{key}")).cloned();
        let Some(name) = get("Name") else { break };
        // Older files have a layer of ones for each segment.
        if get("Layer").map_or(Some(segment), |own| own.parse().ok()) == Some(layer) {
            names.insert(get("LabelValue").unwrap_or_else(|| "1".into()), name);
        }
    }
    names
}
