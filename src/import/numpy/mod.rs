//! NumPy's `.npy` arrays, and its `.npz` archives of them.

mod archive;
mod array;
mod header;
mod literal;
mod shape;

pub(super) use archive::read as read_archive;
pub(super) use header::component_name;

use super::source::Source;
use super::{Fault, Format, Imported, ReadOptions, Report};
use array::Input;
use header::Header;

pub(super) fn read_array(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::read(&mut source.open()?, source.len)?;
    let report = Report::new(Format::Npy);
    array::into_layer(source.name(), &header, Input::File(source), options, report)
}
