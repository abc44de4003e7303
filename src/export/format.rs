//! Choosing a writer.

use std::io::Write;
use std::path::Path;

use super::error::ExportError;
use super::selection::Selection;
use super::{csv, glb, npy, parquet, ply, vtu};
use crate::draft;
use crate::scene::Layer;

/// A format that can be written. The first four are tables of `x,y,z,dx,dy,dz`, `row` and the attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text between commas.
    Csv,
    /// Apache Parquet.
    Parquet,
    /// A NumPy array of records.
    Npy,
    /// Binary PLY, with a vertex for each item.
    Ply,
    /// VTK's unstructured grid, with a hexahedron for each item.
    Vtu,
    /// Binary glTF: the outer faces, in the colours that they show.
    Glb,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 6] = [Self::Csv, Self::Parquet, Self::Npy, Self::Ply, Self::Vtu, Self::Glb];

    /// What the name of such a file ends in, after its dot.
    pub fn extension(self) -> &'static str {
        ["csv", "parquet", "npy", "ply", "vtu", "glb"][self as usize]
    }

    /// The format that a file's name asks for.
    ///
    /// # Errors
    /// If it asks for none.
    pub fn of(path: &Path) -> Result<Self, ExportError> {
        let is_meant = |format: &Self| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(format.extension()));
        Self::ALL.into_iter().find(is_meant).ok_or_else(|| ExportError::UnknownFormat(path.into()))
    }
}

/// Writes what passes to a file, in the format that its name asks for, and says how many items that was.
///
/// The file appears whole or not at all. Cuts and sections take nothing away.
///
/// # Errors
/// If the layer holds meshes or does not suit the format, or the file cannot be written. It is then as it was.
pub fn write(layer: &Layer, path: &Path) -> Result<u64, ExportError> {
    let format = Format::of(path)?;
    let mut count = 0;
    draft::write(path, |file| write_to(layer, format, file).map(|written| count = written))?;
    Ok(count)
}

/// The same to any writer.
///
/// # Errors
/// As for [`write()`].
pub fn write_to(layer: &Layer, format: Format, out: &mut dyn Write) -> Result<u64, ExportError> {
    let layer = layer.derived(&[])?;
    let selection = Selection::of(&layer)?;
    match format {
        Format::Csv => csv::write(&selection.table()?, out)?,
        Format::Parquet => parquet::write(&selection.table()?, out)?,
        Format::Npy => npy::write(&selection.table()?, out)?,
        Format::Ply => ply::write(&selection.table()?, out)?,
        Format::Vtu => vtu::write(&selection, out)?,
        Format::Glb => glb::write(&selection, out)?,
    }
    Ok(selection.len() as u64)
}
