//! From the filled cells of a grid to a layer: what their values mean, and how they are first shown.

use glam::{DAffine3, IVec3};
use rayon::prelude::*;

use super::dense::Dense;
use super::placement::Placement;
use super::{cloud, labels};
use crate::import::cells::Cells;
use crate::import::columns::{MAX_ROWS, mix, stand_in};
use crate::import::text::{figure, listed, widened};
use crate::import::{Fault, Imported, LayerKind, ReadOption, ReadOptions, Report, message};
use crate::memory;
use crate::parallel;
use crate::scene::{
    Attribute, AttributeInfo, Boxes, ColorBy, Colormap, Column, Content, Layer, Material, Scalar, VoxelColors,
    VoxelData, Voxels,
};

/// The brightest white of any type.
const MAX_WHITE: f64 = 65535.0;
/// How far below zero resampling may take a colour's channel, as a share of the brightest.
const UNDERSHOOT: f64 = 0.1;

/// What a format says of a grid's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::import) enum Values {
    /// Nothing: three or four channels may be a colour, and −9999 may stand for no value.
    Any,
    /// They are numbers of a model, among which −9999 may stand for no value.
    Numbers,
    /// They were measured, unless they look like labels. Among floats, −9999 may stand for no value.
    Scan,
    Labels,
    /// They are red, green, blue and perhaps alpha.
    Colors,
}

/// What a file says of its grid.
pub(in crate::import) struct Description {
    pub values: Values,
    /// The name of each channel, if they have any.
    pub names: Vec<String>,
    /// Cell `(i, j, k)` fills what this makes of `[i, i+1) × [j, j+1) × [k, k+1)`.
    pub affine: DAffine3,
    pub unit: Option<String>,
}

impl Description {
    pub fn new(values: Values, affine: DAffine3) -> Self {
        Self { values, names: Vec::new(), affine, unit: None }
    }

    fn name(&self, channel: usize, channels: usize) -> String {
        match self.names.get(channel) {
            Some(name) => name.clone(),
            None if channels == 1 => Material::VALUE.into(),
            None => format!("{}_{channel}", Material::VALUE),
        }
    }
}

impl Dense {
    pub fn into_layer(
        mut self,
        name: String,
        description: &Description,
        options: &ReadOptions,
        mut report: Report,
    ) -> Result<Imported, Fault> {
        let placement = Placement::new(description.affine, options)?;
        let may_be_color = matches!(description.values, Values::Any | Values::Colors) && self.channels.len() <= 4;
        let white = may_be_color.then(|| white_of(&self.channels)).flatten();
        let has_labels = self.take_labels(description.values)?;
        let what = match white {
            Some(white) => format!("colours (0 to {white})"),
            None => if has_labels { "labelled cells" } else { "cells" }.into(),
        };
        placement.report(self.cells, &what, description.unit.as_deref(), &mut report);
        options.axis_order.iter().for_each(|order| report.step(format!("axes in the order {order}")));
        let empty = options.empty_cell();
        report.step(match self.channels.first().map(Column::scalar) {
            _ if white.is_some() && self.channels.len() == 4 => "alpha 0 is empty".into(),
            Some(Scalar::F32 | Scalar::F64) if !empty.is_nan() => {
                format!("{} and NaN are empty", figure(widened(empty as f32)))
            }
            _ => format!("{} is empty", figure(empty)),
        });

        let colors = white.map(|white| self.take_colors(white, empty)).transpose()?;
        let (mut data, mut summaries) = self.data(description);
        let may_have_stand_ins = match (description.values, &self.channels[..]) {
            (Values::Any | Values::Numbers, [_]) => true,
            // A detector's brightest values reach the end of their integer type.
            (Values::Scan, [channel]) => channel.scalar().is_float(),
            _ => false,
        };
        if may_have_stand_ins && !options.keep_stand_ins && self.leave_out_stand_ins(&summaries[0], &mut report)? {
            (data, summaries) = self.data(description);
        }
        data.colors = colors.unwrap_or(data.colors);

        let varies =
            |info: &&AttributeInfo| info.labels().is_some() || info.extremes.is_some_and(|[low, high]| low != high);
        let shown = summaries.iter().find(varies).filter(|_| white.is_none()).map(|info| {
            let is_grey = description.values == Values::Scan && info.labels().is_none() && info.codes.is_empty();
            ColorBy { colormap: is_grey.then_some(Colormap::Gray), ..ColorBy::new(&info.name) }
        });
        let content = match options.kind {
            Some(LayerKind::Boxes) => Content::Boxes(self.boxes(&data, &placement)?),
            _ => Content::Voxels(self.voxels(&data, summaries)?.with_grid(placement.origin, placement.size)?),
        };
        let mut layer = Layer { transform: placement.transform, ..Layer::new(name, content) };
        layer.look.color = shown;
        report.tell_colors(&layer.look);
        layer.look.volume.cloud = cloud::suggested(&layer);
        Ok(Imported::single(layer, report))
    }

    /// The channels and then the other arrays as attributes, and a summary of each.
    fn data(&self, description: &Description) -> (VoxelData, Vec<AttributeInfo>) {
        let named = |(channel, values): (usize, &Column)| {
            Attribute::new(description.name(channel, self.channels.len()), values.clone())
        };
        let channels = self.channels.iter().enumerate().map(named);
        let mut attributes: Vec<Attribute> = Vec::new();
        for mut attribute in channels.chain(self.attributes.iter().cloned()) {
            while attributes.iter().any(|earlier| earlier.name == attribute.name) {
                attribute.name = format!("{}_{}", attribute.name, attributes.len());
            }
            attributes.push(attribute);
        }
        let summaries = attributes.iter().map(Attribute::info).collect();
        (VoxelData { attributes, ..VoxelData::default() }, summaries)
    }

    /// Makes categories of a lone channel of labels, and says whether it has.
    fn take_labels(&mut self, values: Values) -> Result<bool, Fault> {
        let [channel] = &mut self.channels[..] else { return Ok(false) };
        let are_labels =
            values == Values::Labels || (values == Values::Scan && labels::are_labels(channel, &self.packed));
        let categories = if are_labels && channel.labels().is_none() { labels::categories(channel)? } else { None };
        Ok(categories.map(|categories| *channel = categories).is_some())
    }

    /// Turns the channels into colours. With an alpha channel, black is a colour like any other.
    fn take_colors(&mut self, white: f64, empty: f64) -> Result<VoxelColors, Fault> {
        let rgb = |channels: &[Column], entry: usize| {
            [0, 1, 2].map(|channel| channels[channel].get(entry).unwrap_or(f64::NAN))
        };
        let channels = self.channels.clone();
        let is_seen = |entry: usize| {
            let color = rgb(&channels, entry);
            let is_opaque = channels.get(3).is_none_or(|alpha| alpha.get(entry) > Some(0.0));
            is_opaque && !color.iter().any(|channel| channel.is_nan()) && (empty == 0.0 || color != [empty; 3])
        };
        let is_plain = channels.len() == 3 && !channels[0].scalar().is_float();
        if !is_plain && !parallel::all(self.packed.count(), is_seen) {
            self.retain(is_seen)?;
        }
        memory::check(4 * self.packed.count() as u64)?;
        let channels = std::mem::take(&mut self.channels);
        Ok(VoxelColors::Each(parallel::collect(self.packed.count(), |entry| mix(rgb(&channels, entry), white))))
    }

    /// A missing value is an empty cell, as NaN is. If no cell would be left, the value is meant. Says whether any went.
    fn leave_out_stand_ins(&mut self, summary: &AttributeInfo, report: &mut Report) -> Result<bool, Fault> {
        let ends = summary.extremes.into_iter().flatten().map(|end| end.to_f64());
        if !ends.flat_map(|end| [end, widened(end as f32)]).any(stand_in::is_usual) {
            return Ok(false);
        }
        let values = self.channels[0].clone();
        let found = stand_in::find(&values);
        memory::check((values.len() * values.scalar().bytes()) as u64)?;
        let real = found.iter().copied().fold(values.clone(), Column::with_missing);
        let is_real = |entry: usize| real.value(entry).is_some() || values.value(entry).is_none();
        if found.is_empty() || !parallel::any(values.len(), is_real) {
            return Ok(false);
        }
        self.retain(is_real)?;
        report.step(message![
            listed(found.into_iter().map(figure)),
            " read as empty (see ",
            ReadOption::KeepStandIns,
            ")"
        ]);
        Ok(true)
    }

    fn voxels(&self, data: &VoxelData, attributes: Vec<AttributeInfo>) -> Result<Voxels, Fault> {
        /// The most that a brick adds to its leaves: a chunk of its own, with its share of the nodes above.
        const BRICK_BYTES: usize = 256;
        let material = Material { paint: data.paint(), attributes };
        let tree_bytes = self.packed.bytes() + self.packed.bricks().len() * BRICK_BYTES;
        memory::check((tree_bytes + self.packed.count() * material.record_bytes()) as u64)?;
        Ok(self.packed.to_voxels(self.cells, data, material)?)
    }

    /// A box for each cell, in C order.
    fn boxes(&self, data: &VoxelData, placement: &Placement) -> Result<Boxes, Fault> {
        /// A cell with its entry and then alone, its centre, and its colour.
        const BYTES_PER_BOX: usize = 16 + 12 + 24 + 4;
        let count = self.packed.count();
        if count > MAX_ROWS {
            let fault = Fault::too_large(format!("has more than {MAX_ROWS} filled cells"));
            return Err(fault.help(message!["leave out ", ReadOption::Kind.to("boxes")]));
        }
        let value_bytes: usize = data.attributes.iter().map(|attribute| attribute.values.scalar().bytes()).sum();
        memory::check((count * (BYTES_PER_BOX + value_bytes)) as u64)?;
        let mut order: Vec<(IVec3, u32)> = Vec::with_capacity(count);
        order.extend(self.packed.cells().zip(0..=u32::MAX));
        order.par_sort_unstable_by_key(|(cell, _)| cell.to_array());
        let entry = |row: usize| order[row].1 as usize;
        let colors = match &data.colors {
            VoxelColors::Each(colors) => VoxelColors::Each((0..count).map(|row| colors[entry(row)]).collect()),
            shared => shared.clone(),
        };
        let in_order = |attribute: &Attribute| Attribute::new(&attribute.name, attribute.values.gather(count, entry));
        let data = VoxelData { colors, attributes: data.attributes.iter().map(in_order).collect() };
        let cells = order.iter().map(|(cell, _)| *cell).collect();
        Cells { cells, data, origin: placement.origin, size: placement.size }.into_boxes()
    }
}

/// The value of full brightness, if the `channels` are a colour and not a vector.
fn white_of(channels: &[Column]) -> Option<f64> {
    let rgb = channels.get(..3)?;
    if rgb[0].scalar() == Scalar::U8 {
        return Some(u8::MAX.into());
    }
    let widen = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let ends =
        |channel: &Column| parallel::reduce(channel.len(), [0.0; 2], |row| [channel.get(row).unwrap_or(0.0); 2], widen);
    let [least, most] = rgb.iter().map(ends).fold([0.0; 2], widen);
    [1.0, 255.0, MAX_WHITE].into_iter().find(|&white| most <= white && -least <= UNDERSHOOT * most)
}
