//! NRRD, with its data attached or beside it, and the segmentations of 3D Slicer.

mod axes;
mod data;
mod header;

use super::columns::mix;
use super::grid::{Description, GridLayout, Values};
use super::records::Kind;
use super::spelt::all_numbers;
use super::{Fault, Format, Imported, ReadOptions, Report, Series, Source};
use crate::scene::{AttributeInfo, Color, Layer, Material};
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
    let segments = segments(&header, chosen.start);
    let values = match segments.is_empty() {
        _ if is_color => Values::Colors,
        true => Values::Scan,
        false => Values::Labels,
    };
    let names = segments.iter().map(|segment| (segment.label.clone(), segment.name.clone()));
    report.category_names.insert(Material::VALUE.into(), names.collect());
    report.choose(series);
    header.text("space").into_iter().for_each(|space| report.step(format!("in {space} space")));
    let units = header.text("space units").or(header.text("units"));
    let unit = units.and_then(|units| units.split('"').skip(1).step_by(2).find(|unit| !unit.is_empty()));
    let description = Description { unit: unit.map(String::from), ..Description::new(values, affine) };
    let mut imported = dense.into_layer(source.name(), &description, options, report)?;
    if !segments.is_empty() {
        paint(&mut imported.layers[0], segments);
    }
    Ok(imported)
}

/// A structure in a segmentation.
struct Segment {
    label: String,
    name: String,
    color: Option<Color>,
}

/// The segments in one `layer`. Those that overlap lie in different layers.
fn segments(header: &Header, layer: usize) -> Vec<Segment> {
    let mut segments = Vec::new();
    for number in 0.. {
        let get = |key: &str| header.pairs.get(&format!("Segment{number}_{key}")).cloned();
        let Some(name) = get("Name") else { break };
        // Older files have a layer of ones for each segment.
        if get("Layer").map_or(Some(number), |own| own.parse().ok()) == Some(layer) {
            let shares = get("Color").and_then(|text| all_numbers(&text)?.try_into().ok());
            let color = shares.map(|shares| mix(shares, 1.0));
            segments.push(Segment { label: get("LabelValue").unwrap_or_else(|| "1".into()), name, color });
        }
    }
    segments
}

/// Gives the labels of a layer the colours of their `segments`.
fn paint(layer: &mut Layer, segments: Vec<Segment>) {
    let Some(by) = &mut layer.look.color else { return };
    let attributes = layer.content.attributes();
    let labels = attributes.first().and_then(AttributeInfo::labels).unwrap_or_default();
    let drawn = segments.into_iter().filter(|segment| labels.contains(&segment.label));
    by.named.extend(drawn.filter_map(|segment| Some((segment.label, segment.color?))));
}
