//! VTK's unstructured grid, as ParaView reads it: a hexahedron for each item, and its attributes as cell data.

use std::io::{self, BufWriter, Write};

use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use glam::DVec3;

use super::field::Field;
use super::pieces::write_rows;
use super::records::{Cell, write_records};
use super::selection::Selection;
use crate::parallel;
use crate::scene::Scalar;

/// The encoder gives its text a kilobyte at a time.
const BUFFER_BYTES: usize = 1 << 18;
/// VTK's number for the type of cell.
const HEXAHEDRON: u8 = 12;
/// Its corners: counter-clockwise around the bottom, and then around the top.
const CORNERS: [[f64; 3]; 8] = [
    [-1.0, -1.0, -1.0],
    [1.0, -1.0, -1.0],
    [1.0, 1.0, -1.0],
    [-1.0, 1.0, -1.0],
    [-1.0, -1.0, 1.0],
    [1.0, -1.0, 1.0],
    [1.0, 1.0, 1.0],
    [-1.0, 1.0, 1.0],
];

pub(super) fn write(selection: &Selection, out: &mut dyn Write) -> io::Result<()> {
    let cells = selection.len();
    let points = CORNERS.len() * cells;
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#)?;
    writeln!(out, "<UnstructuredGrid>\n<Piece NumberOfPoints=\"{points}\" NumberOfCells=\"{cells}\">\n<Points>")?;
    let corners =
        Array { name: "Points", type_name: "Float64", components: 3, rows: cells, bytes: points * size_of::<DVec3>() };
    corners.write(out, |row, bytes| {
        let placement = selection.placement(row);
        bytes.extend(bytemuck::bytes_of(&CORNERS.map(|corner| placement.transform_point3(corner.into()))));
    })?;
    writeln!(out, "</Points>\n<Cells>")?;
    let index = if i32::try_from(points).is_ok() { Scalar::I32 } else { Scalar::I64 };
    let push = |point: usize, bytes: &mut Vec<u8>| match index {
        Scalar::I32 => bytes.extend_from_slice(&(point as i32).to_le_bytes()),
        _ => bytes.extend_from_slice(&(point as i64).to_le_bytes()),
    };
    Array::of("connectivity", index, points).write(out, push)?;
    Array::of("offsets", index, cells).write(out, |cell, bytes| push(CORNERS.len() * (cell + 1), bytes))?;
    Array::of("types", Scalar::U8, cells).write(out, |_, bytes| bytes.push(HEXAHEDRON))?;
    writeln!(out, "</Cells>\n<CellData>")?;
    selection.fields(Vec::new(), Vec::new()).iter().try_for_each(|field| write_field(field, out))?;
    writeln!(out, "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")
}

fn write_field(field: &Field, out: &mut dyn Write) -> io::Result<()> {
    let rows = field.values.len();
    if field.values.labels().is_none() {
        let scalar = field.binary_scalar();
        let fill = |out: &mut dyn Write| write_records(out, std::slice::from_ref(field), &[Cell::Number(scalar)]);
        return Array::of(&field.name, scalar, rows).write_with(out, &fill);
    }
    // A zero ends each string, so none may be within one.
    let text = |row| field.values.label(row).unwrap_or_default().bytes().filter(|&byte| byte != 0).chain([0]);
    let bytes = parallel::reduce(rows, 0, |row| text(row).count(), |a, b| a + b);
    let array = Array { name: &field.name, type_name: "String", components: 1, rows, bytes };
    array.write(out, |row, bytes| bytes.extend(text(row)))
}

struct Array<'a> {
    name: &'a str,
    type_name: &'static str,
    components: usize,
    rows: usize,
    /// Of all its rows together.
    bytes: usize,
}

impl<'a> Array<'a> {
    fn of(name: &'a str, scalar: Scalar, rows: usize) -> Self {
        let type_name = match scalar {
            Scalar::U8 => "UInt8",
            Scalar::I8 => "Int8",
            Scalar::U16 => "UInt16",
            Scalar::I16 => "Int16",
            Scalar::U32 => "UInt32",
            Scalar::I32 => "Int32",
            Scalar::U64 => "UInt64",
            Scalar::I64 => "Int64",
            Scalar::F32 => "Float32",
            Scalar::F64 => "Float64",
        };
        Self { name, type_name, components: 1, rows, bytes: rows * scalar.bytes() }
    }

    fn write(&self, out: &mut dyn Write, encode: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
        self.write_with(out, &|out| write_rows(out, self.rows, &encode))
    }

    fn write_with(&self, out: &mut dyn Write, fill: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let Self { type_name, components, .. } = self;
        // XML can hold no control character, escaped or not.
        let name = self.name.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), " ");
        let name = quick_xml::escape::escape(&name);
        write!(
            out,
            r#"<DataArray type="{type_name}" Name="{name}" NumberOfComponents="{components}" format="binary">"#
        )?;
        let mut encoder = EncoderWriter::new(BufWriter::with_capacity(BUFFER_BYTES, out), &STANDARD);
        encoder.write_all(&(self.bytes as u64).to_le_bytes())?;
        fill(&mut encoder)?;
        let mut out = encoder.finish()?;
        writeln!(out, "</DataArray>")?;
        out.flush()
    }
}
