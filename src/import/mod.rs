//! Readers for the files that people have. Each gives scene data, and says how it read the file.
//!
//! ```
//! use gigacube::import::{ReadOptions, read_bytes};
//!
//! let table = "XC;YC;ZC;Au\n5;5;2,5;0,4\n15;5;2,5;2,1\n";
//! let imported = read_bytes("pit.csv", table.into(), &ReadOptions::default())?;
//! assert_eq!(imported.layers[0].content.count(), 2);
//! assert_eq!(imported.report.box_size, Some([10.0; 3]));
//! # Ok::<(), gigacube::import::ImportError>(())
//! ```

mod cells;
mod columns;
mod error;
mod foreign;
mod gltf;
mod grid;
mod imported;
mod info;
mod lidar;
mod message;
mod numpy;
mod options;
mod ply;
mod readers;
mod records;
mod report;
mod series;
mod source;
mod table;
mod text;
mod vox;

use std::path::Path;

pub use error::{Fault, FaultKind, ImportError, Place};
pub use grid::{Grid, GridLayout};
pub use imported::Imported;
pub use info::Info;
pub use message::{Message, ReadOption, Spelling};
pub use options::{BoxSize, DecimalMark, LayerKind, ParseOptionError, Progress, ProgressCallback, ReadOptions};
pub use report::{Format, Report};
pub use series::Series;
pub use text::Plain;

use message::message;
use source::Source;

/// Reads a file in any [`Format`], which its first bytes tell whatever its extension.
///
/// # Errors
/// If the file cannot be read, is damaged, is beyond a limit, or could mean two things.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Imported, ImportError> {
    let path = path.as_ref();
    Source::file(path, options)
        .and_then(|source| read_source(&source, options))
        .map_err(|fault| fault.in_file(path, options.spelling))
}

/// Reads a file's content from memory. `name` names the layer, and the file in errors.
///
/// # Errors
/// As for [`read`].
pub fn read_bytes(name: impl AsRef<Path>, bytes: Vec<u8>, options: &ReadOptions) -> Result<Imported, ImportError> {
    let path = name.as_ref();
    read_source(&Source::memory(path, bytes, options), options).map_err(|fault| fault.in_file(path, options.spelling))
}

/// Reads a dense array in memory, by the rules for a NumPy file. It copies only the cells that are filled.
///
/// ```
/// use gigacube::import::{Grid, GridLayout, ReadOptions, read_grid};
///
/// let grid = Grid::new(vec![0_u8, 7, 0, 9], GridLayout::c_order([1, 2, 2], 1));
/// assert_eq!(read_grid("mask", &grid, &ReadOptions::default())?.report.count, 2);
/// # Ok::<(), gigacube::import::ImportError>(())
/// ```
///
/// # Errors
/// If the layout does not suit the values, the affine flattens the cells, or the grid is beyond a limit.
pub fn read_grid(name: &str, grid: &Grid, options: &ReadOptions) -> Result<Imported, ImportError> {
    read_with(options, || grid.read(name.into(), options))
        .map_err(|fault| fault.in_file(Path::new(name), options.spelling))
}

fn read_source(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    read_with(options, || readers::read(source, options))
}

fn read_with(options: &ReadOptions, read: impl FnOnce() -> Result<Imported, Fault>) -> Result<Imported, Fault> {
    options.validate()?;
    let mut imported = read()?;
    imported.report.count = imported.layers.iter().map(|layer| layer.content.count()).sum();
    imported.report.kind = imported.layers.first().map_or("boxes", |layer| layer.content.kind().name());
    imported.report.respell(options.spelling);
    Ok(imported)
}
