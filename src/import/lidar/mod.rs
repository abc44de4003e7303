//! LAS and LAZ point clouds.

mod chunks;
mod classes;
mod fields;
mod header;
pub(super) mod units;

use std::io::Read;

use glam::DVec3;

use super::columns::{Column, Data, List, MAX_ROWS};
use super::records::{BLOCK_BYTES, Decoder, Field};
use super::text::counted;
use super::{Fault, Format, Imported, ReadOptions, Report, Source};
use crate::memory;
use crate::parallel;
use crate::scene::Bounds;
use chunks::Chunks;
use header::Header;

/// What a point takes besides its fields: its colour, and the code of its class while that is made.
const LATER_BYTES: usize = 9;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::read(source)?;
    let mut report = Report::new(if header.is_compressed { Format::Laz } else { Format::Las });
    let [major, minor] = header.version;
    report.step(format!("version {major}.{minor}, point format {}", header.format));
    let mut list = read_points(source, &header, &mut report)?;
    leave_out_withheld(&mut list, &mut report);
    even_units(&mut list, &header, &mut report)?;
    if let Some(column) = list.columns.iter_mut().find(|column| column.name == fields::CLASS) {
        make_categories(column, &header, &mut report);
    }
    list.into_layer(source.name(), options, report)
}

fn read_points(source: &Source, header: &Header, report: &mut Report) -> Result<List, Fault> {
    let chunks = header.is_compressed.then(|| Chunks::find(source, header)).transpose()?;
    let count = chunks.as_ref().map_or_else(|| header.count_records(source), |chunks| Ok(chunks.count()))?;
    if count > MAX_ROWS as u64 {
        return Err(Fault::too_large(format!("has {count} points, and the limit is {MAX_ROWS}")));
    }
    if count != header.count {
        let claimed = counted(header.count, "point", "points");
        report.warn(format!(
            "its header counts {claimed}, so its writer may not have finished; all that it holds are read"
        ));
    }
    let rows = count as usize;
    let fields = fields::of(header, report);
    memory::check((rows * (fields.iter().map(Field::decoded_bytes).sum::<usize>() + LATER_BYTES)) as u64)?;
    let mut decoder = Decoder::new(fields, header.stride, rows);
    if let Some(chunks) = chunks {
        chunks.decompress(|records| decoder.push(records))?;
    } else {
        let mut file = source.open_at(header.points.start)?;
        let mut records = Vec::new();
        let rows_at_once = BLOCK_BYTES / header.stride;
        for first in (0..rows).step_by(rows_at_once) {
            records.resize(rows_at_once.min(rows - first) * header.stride, 0);
            file.read_exact(&mut records)?;
            decoder.push(&records);
        }
    }
    let columns = decoder.finish()?;
    Ok(List {
        columns,
        rows,
        has_names: true,
        is_scan: true,
        keeps_channels: true,
        position: Some([0, 1, 2]),
        ..List::default()
    })
}

/// The standard has withheld points taken for deleted. Where all are, the writer meant something else by the flag.
fn leave_out_withheld(list: &mut List, report: &mut Report) {
    let flags = list.columns.iter().find(|column| column.name == fields::WITHHELD);
    let Some(flags) = flags.filter(|flags| flags.varies()).and_then(Column::numbers) else { return };
    list.left_out = parallel::filter(list.rows, |row| flags.get(row) != 0.0);
    report
        .warn(format!("{} left out", counted(list.left_out.len() as u64, "withheld point is", "withheld points are")));
}

/// Gives all three coordinates one unit, if they differ.
fn even_units(list: &mut List, header: &Header, report: &mut Report) -> Result<(), Fault> {
    let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|axis| list.columns[axis].numbers()) else { return Ok(()) };
    let point = |row: usize| Bounds::around(DVec3::new(x.get(row), y.get(row), z.get(row)), DVec3::ZERO);
    let shown = |row: usize| if list.left_out.binary_search(&row).is_err() { point(row) } else { Bounds::EMPTY };
    let bounds = Bounds::union_of(0..list.rows, shown);
    let Some((stretch, phrase)) = units::stretch(header, bounds) else { return Ok(()) };
    memory::check((list.rows * size_of::<f64>()) as u64)?;
    for (column, factor) in list.columns.iter_mut().zip(stretch.to_array()).filter(|(_, factor)| *factor != 1.0) {
        let Some(values) = column.numbers() else { continue };
        let stretched: Vec<f64> = parallel::collect(list.rows, |row| values.get(row) * factor);
        column.data = Data::Numbers(stretched.into());
    }
    report.step(phrase);
    report.stretch = Some(stretch.into());
    Ok(())
}

/// Makes a column of bytes one of categories, each labelled with its number.
fn make_categories(column: &mut Column, header: &Header, report: &mut Report) {
    let Some(classes) = column.numbers() else { return };
    let mut is_present = [false; 256];
    classes.iter().for_each(|class| is_present[class as usize] = true);
    let mut code_of = [0; 256];
    let mut labels = Vec::new();
    let names = report.category_names.entry(column.name.clone()).or_default();
    for class in (0..=u8::MAX).filter(|&class| is_present[usize::from(class)]) {
        code_of[usize::from(class)] = labels.len() as u32;
        labels.push(class.to_string());
        names.extend(classes::name(header, class).map(|name| (class.to_string(), name)));
    }
    column.data = Data::Categories { codes: classes.iter().map(|class| code_of[class as usize]).collect(), labels };
}
