//! Inputs of several files: a folder, an archive, or files that were named together.

use std::collections::HashSet;
use std::path::Path;

use super::readers::{self, Opened};
use super::source::name_of;
use super::text::{counted, listed};
use super::{
    Fault, FaultKind, Format, Imported, ReadOptions, Report, Source, arrow, drillholes, folder, foreign, tiff, unpack,
    workbook,
};
use crate::parallel;

/// The most inputs that one archive gives.
const MAX_INPUTS: usize = 256;

/// A format whose files make one whole.
struct Set {
    /// Its own among some files, which may still be compressed. There are none if they are no such set.
    picks: fn(&[Source]) -> Vec<Source>,
    /// Reads those, unpacked. The name is the folder's.
    read: fn(&str, &[Source], &ReadOptions) -> Result<Imported, Fault>,
}

const SETS: &[Set] = &[
    Set { picks: pick_drillholes, read: read_drillholes },
    Set { picks: arrow::pick_parts, read: arrow::read_parts },
    Set { picks: tiff::pick_slices, read: tiff::read_slices },
];

/// Any of their tables may be a workbook.
fn pick_drillholes(files: &[Source]) -> Vec<Source> {
    let picked = drillholes::pick(&workbook::heads(files));
    files.iter().filter(|file| picked.iter().any(|own| own.path == file.path)).cloned().collect()
}

fn read_drillholes(name: &str, files: &[Source], options: &ReadOptions) -> Result<Imported, Fault> {
    let mut notes = Report::new(Format::Workbook);
    let tables =
        files.iter().map(|file| workbook::as_table(file, u32::MAX, &mut notes).map_err(|fault| fault.of(file)));
    let mut imported = drillholes::read(name, &tables.collect::<Result<Vec<_>, _>>()?, options)?;
    imported.report.warnings.append(&mut notes.warnings);
    Ok(imported)
}

/// Reads a file, or what it holds if it is an archive.
pub(super) fn read_file(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let advise = |fault: Fault| match fault.kind {
        FaultKind::Ambiguous | FaultKind::Unsupported => {
            drillholes::advice(source).into_iter().fold(fault, Fault::help)
        }
        _ => fault,
    };
    let files = match readers::read(source, options).map_err(advise)? {
        Opened::Read(imported) => return Ok(*imported),
        Opened::Files(files) => folder::in_order(&source.path, files),
    };
    let inputs: Vec<Source> = match &files[..] {
        [_] => files.clone(),
        _ => files.iter().filter(|file| readers::is_input(&file.extension())).cloned().collect(),
    };
    // Tables in one archive are as likely to be several models as the parts of one.
    let are_unlike = |fault: &Fault| fault.kind == FaultKind::Ambiguous && inputs.len() <= MAX_INPUTS;
    match read_set(&source.name(), &files, options) {
        Some(Err(fault)) if are_unlike(&fault) && arrow::pick_parts(&files).len() > 1 => {}
        Some(result) => return result,
        None => {}
    }
    if inputs.is_empty() {
        foreign::refuse_series(&files)?;
        let names = listed(files.iter().map(Source::name));
        let cause = if files.is_empty() { "with no files".into() } else { format!("with no input among: {names}") };
        return Err(Fault::unsupported(format!("is an archive {cause}")).help("unpack it, and name the file to open"));
    }
    if inputs.len() > MAX_INPUTS {
        let cause = format!("holds {} inputs, and the limit is {MAX_INPUTS}", inputs.len());
        return Err(Fault::too_large(cause).help("unpack it, and name the files to open"));
    }
    let each = inputs.iter().map(|file| read_file(file, options).map_err(|fault| fault.of(file)));
    let mut imported = Imported::gathered(Format::Zip, each.collect::<Result<_, _>>()?);
    warn_of_others(&files, &inputs, &mut imported.report);
    Ok(imported)
}

pub(super) fn read_folder(path: &Path, options: &ReadOptions) -> Result<Imported, Fault> {
    let name = name_of(&path.canonicalize()?);
    foreign::refuse_store(|name| path.join(name).is_file())?;
    let files = folder::files(path, options)?;
    read_set(&name, &files, options).unwrap_or_else(|| {
        foreign::refuse_series(&files)?;
        drillholes::refuse(&workbook::heads(&files))?;
        Err(Fault::unsupported("is a folder whose files do not make one whole").help("name the files in it"))
    })
}

pub(super) fn read_together<'a>(
    paths: impl Iterator<Item = &'a Path>,
    options: &ReadOptions,
) -> Result<Imported, Fault> {
    let files = paths.map(|path| Source::file(path, options).map_err(|fault| fault.of(&path)));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let name = files.first().map(Source::name).unwrap_or_default();
    read_set(&name, &files, options).unwrap_or_else(|| {
        drillholes::refuse(&workbook::heads(&files))?;
        Err(Fault::unsupported("makes no whole with the files that it was opened with").help("open each by itself"))
    })
}

/// Reads the first set that is among `files`, if one is.
fn read_set(name: &str, files: &[Source], options: &ReadOptions) -> Option<Result<Imported, Fault>> {
    let (set, own) = SETS.iter().map(|set| (set, (set.picks)(files))).find(|(_, own)| !own.is_empty())?;
    let unpacked = parallel::try_each(&own, |file| unpack::unpacked(file).map_err(|fault| fault.of(file)));
    Some(unpacked.and_then(|own| {
        let mut imported = (set.read)(name, &own, options)?;
        warn_of_others(files, &own, &mut imported.report);
        Ok(imported)
    }))
}

/// Names the `files` that were not `read`, unless they only go with those.
fn warn_of_others(files: &[Source], read: &[Source], report: &mut Report) {
    const COMPANIONS: [&str; 9] = ["bin", "raw", "img", "mtl", "png", "jpg", "jpeg", "prj", "crc"];
    let read: HashSet<&Path> = read.iter().map(|file| file.path.as_path()).collect();
    let is_other = |file: &&Source| !read.contains(file.path.as_path()) && !COMPANIONS.contains(&&*file.extension());
    let others: Vec<String> = files.iter().filter(is_other).map(Source::name).collect();
    if !others.is_empty() {
        report.warn(format!("{} not read: {}", counted(others.len() as u64, "file is", "files are"), listed(others)));
    }
}
