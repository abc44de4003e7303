//! ZIP archives: which format one is, and the files in it.

use std::io::{self, BufReader, Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

use super::error::Fault;
use super::foreign;
use super::report::Format;
use super::source::{Source, Stream, inner_path};
use super::unpack;
use crate::parallel;

/// The most files in an archive or a folder.
pub(super) const MAX_FILES: usize = 1 << 16;

/// Reads the list of members.
fn open(source: &Source) -> Result<ZipArchive<BufReader<Stream>>, Fault> {
    Ok(ZipArchive::new(source.quiet().open()?)?)
}

/// The format that is an archive with such members, unless it is a plain one.
pub(super) fn format(source: &Source) -> Result<Option<Format>, Fault> {
    let archive = open(source)?;
    let has = |name: &str| archive.index_for_name(name).is_some();
    foreign::refuse_store(|name| archive.file_names_raw().any(|own| own.ends_with(name.as_bytes())))?;
    let arrays = archive.file_names_raw().filter(|name| name.ends_with(b".npy")).count();
    Ok(match () {
        () if has("xl/workbook.xml") || has("xl/workbook.bin") || (has("content.xml") && has("mimetype")) => {
            Some(Format::Workbook)
        }
        () if has("index.json.gz") || (has("project.json") && source.extension() == "omf") => Some(Format::Omf),
        () if source.extension() == "npz" || (arrays > 0 && arrays == archive.len()) => Some(Format::Npz),
        () => None,
    })
}

/// Refuses an archive whose members are too many or too large, and gives the length of each.
fn lengths(archive: &ZipArchive<impl Read + io::Seek>, source: &Source) -> Result<Vec<u64>, Fault> {
    unpack::check_depth(source)?;
    if archive.len() > MAX_FILES {
        return Err(Fault::too_large(format!("holds {} files, and the limit is {MAX_FILES}", archive.len())));
    }
    let lengths = (0..archive.len()).map(|index| Ok(archive.by_index_data(index)?.size()));
    let lengths = lengths.collect::<Result<Vec<u64>, Fault>>()?;
    unpack::check_length(lengths.iter().copied().fold(0, u64::saturating_add), source.len)?;
    Ok(lengths)
}

/// The same, for an archive that another crate unpacks.
pub(super) fn check(source: &Source) -> Result<(), Fault> {
    lengths(&open(source)?, source).map(drop)
}

/// The files of an archive, unpacked on all cores.
pub(super) fn members(source: &Source) -> Result<Vec<Source>, Fault> {
    check(source)?;
    let archive = ZipArchive::new(Cursor::new(source.bytes(0, source.len)?))?;
    let lengths = lengths(&archive, source)?;
    let unpack = |(index, &length): (usize, &u64)| -> Result<_, Fault> {
        let mut archive = archive.clone();
        let entry = archive.by_index(index)?;
        let Some(name) = inner_path(entry.name()?.trim_start_matches('/')).filter(|_| entry.is_file()) else {
            return Ok(None);
        };
        // The checksum is compared on reading past the end.
        let mut bytes = Vec::with_capacity(length as usize);
        match entry.take(length + 1).read_to_end(&mut bytes)? as u64 == length {
            true => Ok(Some((name, Bytes::from(bytes)))),
            false => Err(Fault::damaged("a file in it has another length than it states")),
        }
    };
    Ok(source.members(parallel::try_each(lengths.iter().enumerate(), unpack)?.into_iter().flatten()))
}
