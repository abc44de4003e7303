//! LAS and LAZ point clouds.

mod fields;
mod promises;

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::columns::{Column, Data, List};
use super::records::Decoder;
use super::{Fault, Format, Imported, ReadOptions, Report, Source};

/// Above this many points, a field with one value throughout is not worth four bytes a point.
const LARGE_CLOUD: usize = 10_000_000;

impl From<las::Error> for Fault {
    fn from(error: las::Error) -> Self {
        match error {
            las::Error::Io(error) => error.into(),
            las::Error::LasZipError(error) => error.into(),
            error => Self::malformed(format!("is damaged: {error}")),
        }
    }
}

impl From<laz::LasZipError> for Fault {
    fn from(error: laz::LasZipError) -> Self {
        match error {
            laz::LasZipError::IoError(error) => error.into(),
            error => Self::malformed(format!("is damaged: {error}")),
        }
    }
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = promises::checked_header(source)?;
    let format = if header.point_format().is_compressed { Format::Laz } else { Format::Las };
    let mut report = Report::new(format);
    report.step(format!("version {}, point format {}", header.version(), header.point_format().to_u8()? & 0x3f));
    // The decompressor trusts its input, and damage that no check of the headers can see may make it index wildly.
    let mut columns = catch_unwind(AssertUnwindSafe(|| read_columns(source, &header)))
        .unwrap_or_else(|_| Err(Fault::malformed("is damaged: its points cannot be decompressed")))?;

    let rows = header.number_of_points() as usize;
    if rows > LARGE_CLOUD {
        let is_needed = |name: &str| ["x", "y", "z", "red", "green", "blue"].contains(&name);
        let constant: Vec<Column> =
            columns.extract_if(.., |column| !column.varies() && !is_needed(&column.name)).collect();
        if !constant.is_empty() {
            report.step(format!(
                "without {}, which never change",
                super::text::listed(constant.iter().map(|column| &column.name))
            ));
        }
    }
    columns.iter_mut().filter(|column| column.name == fields::CLASS).for_each(make_categories);
    let list =
        List { columns, rows, has_names: true, is_scan: true, keeps_channels: rows <= LARGE_CLOUD, ..List::default() };
    list.into_layer(source.name(), options, report)
}

fn read_columns(source: &Source, header: &las::Header) -> Result<Vec<Column>, Fault> {
    let mut decoder = Decoder::new(fields::of(header), header.point_format().len().into());
    let mut reader = las::Reader::new(source.open()?)?;
    let mut points = las::PointDataBuilder::new().for_header(header).build();
    while reader.fill_points(decoder.block_records() as u64, &mut points)? > 0 {
        decoder.push(points.raw_bytes());
    }
    Ok(decoder.finish())
}

/// Makes a column of bytes one of categories, each named by its number.
fn make_categories(column: &mut Column) {
    let Some(classes) = column.numbers() else { return };
    let (mut is_present, mut code_of, mut labels) = ([false; 256], [0; 256], Vec::new());
    classes.iter().for_each(|class| is_present[class as u8 as usize] = true);
    for class in (0..256).filter(|&class| is_present[class]) {
        code_of[class] = labels.len() as u32;
        labels.push(class.to_string());
    }
    column.data =
        Data::Categories { codes: classes.iter().map(|class| code_of[class as u8 as usize]).collect(), labels };
}
