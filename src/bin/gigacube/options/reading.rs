//! What the user says about a file.

use clap::Args;
use gigacube::import::{AxisOrder, BoxSize, DecimalMark, DipSign, LayerKind, ReadOptions};

use super::values;
use crate::shell::CommandLine;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Reading")]
pub struct ReadingOptions {
    /// The columns of the centres, by name or zero-based number
    #[arg(long, value_name = "A,B,C", value_parser = columns)]
    pub position: Option<[String; 3]>,
    /// Full edge lengths: one or three numbers, or the names of columns
    #[arg(long, value_name = "A,B,C|S", allow_hyphen_values = true)]
    pub box_size: Option<BoxSize>,
    /// Which way the axes of an array run. Microscopes save zyx [default: xyz]
    #[arg(long, value_name = "ORDER")]
    pub axis_order: Option<AxisOrder>,
    /// Turn each box about its centre, counter-clockwise seen from above
    #[arg(long, value_name = "DEG", allow_hyphen_values = true, value_parser = values::finite)]
    pub rotate_z: Option<f64>,
    /// The kind of layer to make [default: voxels for grids, boxes for lists]
    #[arg(long = "as", value_name = "boxes|voxels")]
    pub kind: Option<LayerKind>,
    /// Bin points into voxels of this size
    #[arg(long, value_name = "S", allow_hyphen_values = true, value_parser = values::positive)]
    #[arg(conflicts_with = "box_size")]
    pub voxel_size: Option<f64>,
    /// The value that means "nothing here"
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub empty: Option<f64>,
    /// Keep values such as -99 and 9999, which are missing by default where they stand apart
    #[arg(long)]
    pub keep_stand_ins: bool,
    /// How the dips of drillholes are measured [default: so that most holes go down]
    #[arg(long, value_name = "positive-down|negative-down|from-vertical")]
    pub dip: Option<DipSign>,
    /// Make a crowd of a mesh
    #[arg(long, value_name = "N", value_parser = gigacube::session::parse_count)]
    pub copies: Option<u32>,
    /// A table's decimal mark, for when its numbers all look like 1,234
    #[arg(long, value_name = "point|comma")]
    pub decimal: Option<DecimalMark>,
    /// Which to read of several: an array by name, or a channel or time as N, CHANNEL, CHANNEL:TIME or all
    #[arg(long, value_name = "NAME")]
    pub array: Option<String>,
}

fn columns(text: &str) -> Result<[String; 3], String> {
    values::list(text, |name| Ok(name.trim().into()))
}

impl ReadingOptions {
    pub fn read_options(self) -> ReadOptions {
        ReadOptions {
            position: self.position,
            box_size: self.box_size,
            axis_order: self.axis_order,
            rotate_z: self.rotate_z,
            kind: self.kind,
            voxel_size: self.voxel_size,
            empty: self.empty,
            keep_stand_ins: self.keep_stand_ins,
            dip: self.dip,
            copies: self.copies,
            decimal: self.decimal,
            array: self.array,
            progress: None,
            spelling: crate::flags::SPELLING,
        }
    }

    pub fn write(reading: &ReadOptions, line: &mut CommandLine) {
        line.values("position", reading.position.as_ref().map(|names| names.join(",")))
            .values("box-size", &reading.box_size);
        line.values("rotate-z", reading.rotate_z).values("as", reading.kind.map(values::name_of));
        line.values("voxel-size", reading.voxel_size).values("empty", reading.empty).values("copies", reading.copies);
        line.values("axis-order", reading.axis_order);
        line.values("dip", reading.dip.map(DipSign::name));
        line.values("decimal", reading.decimal.map(values::name_of));
        line.values("array", &reading.array).flag("keep-stand-ins", reading.keep_stand_ins);
    }
}
