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

mod archive;
mod arrow;
mod axis_order;
mod cells;
mod columns;
mod dip_sign;
mod drillholes;
mod dxf;
mod error;
mod folder;
mod foreign;
mod gltf;
mod grid;
mod image;
mod imported;
mod info;
mod lidar;
mod message;
mod nifti;
mod nrrd;
mod numpy;
mod obj;
mod octomap;
mod omf;
mod option_error;
mod options;
mod pcd;
pub(crate) mod ply;
mod readers;
mod recipe;
mod records;
mod report;
mod series;
mod sets;
mod shapes;
mod source;
mod spelt;
mod start;
mod stl;
mod table;
mod text;
mod tiff;
mod unpack;
mod vox;
mod vtk;
mod wide_file;
mod words;
mod workbook;
mod xml;

use std::path::Path;

pub use arrow::arrow_column;
pub use arrow_array;
pub use axis_order::AxisOrder;
pub use dip_sign::DipSign;
pub use error::{Fault, FaultKind, FirstRows, ImportError, Place};
pub use grid::{Grid, GridLayout};
pub use imported::Imported;
pub use info::Info;
pub use message::{Message, ReadOption, Spelling};
pub use option_error::ParseOptionError;
pub use options::{BoxSize, DecimalMark, LayerKind, Progress, ProgressCallback, ReadOptions};
pub use report::{Format, Report};
pub use series::Series;
pub use shapes::surface;
pub use text::Plain;

use message::message;
use source::Source;

/// Reads a file in any [`Format`], which its first bytes tell whatever its extension, also if it is compressed or
/// in a ZIP archive. A folder is read if its files make one whole, as the parts of a table do.
///
/// Some crates' decoders panic on a damaged file. That becomes an error, and a panic hook keeps it off the terminal. The
/// hook hands other panics to the one before it.
///
/// # Errors
/// If the file cannot be read, is damaged, is beyond a limit, or could mean two things.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Imported, ImportError> {
    let path = path.as_ref();
    finish(path, options, || match path.is_dir() {
        true => sets::read_folder(path, options),
        false => sets::read_file(&Source::file(path, options)?, options),
    })
}

/// Reads a file's content from memory. `name` names the layer, and the file in errors.
///
/// # Errors
/// As for [`read`].
pub fn read_bytes(name: impl AsRef<Path>, bytes: Vec<u8>, options: &ReadOptions) -> Result<Imported, ImportError> {
    let path = name.as_ref();
    finish(path, options, || sets::read_file(&Source::memory(path, bytes, options), options))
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
    finish(Path::new(name), options, || grid.read(name.into(), options))
}

/// Reads Arrow record batches as a file's columns would be read. `name` names the layer, and the table in errors.
///
/// The layer shares the memory of a single batch's numbers.
///
/// # Errors
/// If the batches differ in their columns, or those give no positions.
pub fn read_batches(
    name: &str,
    batches: &[arrow_array::RecordBatch],
    options: &ReadOptions,
) -> Result<Imported, ImportError> {
    finish(Path::new(name), options, || arrow::read_batches(name, batches, options))
}

/// The places among `paths` of each set of files that must be [read together](read_together): the collars, surveys and
/// intervals of some drillholes. They are known by their columns, for which the start of each file is read.
pub fn sets_among(paths: &[impl AsRef<Path>]) -> Vec<Vec<usize>> {
    // A pipe can be read only once.
    let files = paths.iter().enumerate().filter(|(_, path)| path.as_ref().is_file());
    let open = |path: &Path| Source::file(path, &ReadOptions::default()).ok();
    let (places, files): (Vec<usize>, Vec<Source>) =
        files.filter_map(|(place, path)| Some((place, open(path.as_ref())?))).unzip();
    let sets = drillholes::group(&workbook::heads(&files));
    sets.into_iter().map(|set| set.into_iter().map(|number| places[number]).collect()).collect()
}

/// Reads files that make one whole, as if they were alone in a folder.
///
/// # Errors
/// As for [`read`], and if they make none.
pub fn read_together(paths: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Imported, ImportError> {
    let first = paths.first().map_or(Path::new(""), AsRef::as_ref);
    finish(first, options, || sets::read_together(paths.iter().map(AsRef::as_ref), options))
}

/// Checks the options, reads, and words what comes of it for the caller.
fn finish(
    path: &Path,
    options: &ReadOptions,
    read: impl FnOnce() -> Result<Imported, Fault>,
) -> Result<Imported, ImportError> {
    match options.validate().and_then(|()| read()) {
        Ok(imported) => Ok(imported.finished(options.spelling)),
        Err(fault) => Err(fault.in_file(path, options.spelling)),
    }
}
