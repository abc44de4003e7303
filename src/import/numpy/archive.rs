//! `.npz`: one array among several, a grid with others of its shape, or a list whose columns were saved as separate arrays.

use std::io::{self, Read, Seek};

use glam::{DAffine3, DMat3, DVec3};
use zip::ZipArchive;

use super::array::{self, Input};
use super::header::{Header, component_name};
use super::shape::{Form, Grid};
use crate::import::columns::{List, Names};
use crate::import::grid::{Description, MAX_CHANNELS, Values};
use crate::import::source::{Source, read_exactly};
use crate::import::text::{figure, listed, quoted};
use crate::import::{Fault, Format, Imported, ReadOption, ReadOptions, Report, message};
use crate::memory;

/// The most bytes that are unpacked from one archive: a 1024³ grid of `float32`.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// The most arrays in an archive.
const MAX_ARRAYS: usize = 4096;
/// The most columns that one array adds to a list.
const WIDEST_PART: usize = 4;
/// What the arrays beside a grid are called that give the size of its cells, and the place of its lowest corner.
const SIZE_NAMES: [&str; 5] = ["spacing", "voxel_size", "voxelsize", "cell_size", "voxel_spacing"];
const ORIGIN_NAMES: [&str; 1] = ["origin"];

/// One array of an archive.
struct Member {
    name: String,
    index: usize,
    /// A fault here matters only if the array is the one to read.
    header: Result<Header, Fault>,
}

impl Member {
    /// The rows and the names of the columns that the array would add to a list.
    fn columns(&self) -> Option<(usize, Vec<String>)> {
        let (rows, width) = match self.header.as_ref().ok().filter(|header| !header.is_structured)?.shape[..] {
            [rows] => (rows, 1),
            [rows, width @ 1..=WIDEST_PART] => (rows, width),
            _ => return None,
        };
        Some((rows, (0..width).map(|index| component_name(&self.name, index, width)).collect()))
    }

    fn form(&self, options: &ReadOptions) -> Option<Form> {
        Form::of(self.header.as_ref().ok()?, options)
    }

    fn grid(&self, options: &ReadOptions) -> Option<Grid> {
        if let Form::Grid(grid) = self.form(options)? { Some(grid) } else { None }
    }

    /// Whether it marks the cells of another array.
    fn is_mask(&self) -> bool {
        self.name.to_lowercase().contains("mask") || self.header.as_ref().is_ok_and(|header| header.is_bool)
    }

    /// Calls `read` at the array's data.
    fn read<T>(
        &self,
        archive: &mut ZipArchive<impl Read + Seek>,
        read: impl FnOnce(&Header, &mut dyn Read) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut entry = archive.by_index(self.index)?;
        let length = entry.size();
        let result = read(&Header::read(&mut entry, length)?, &mut entry)?;
        // The checksum is compared at the end of the entry.
        io::copy(&mut entry.take(1), &mut io::sink())?;
        Ok(result)
    }
}

pub(in crate::import) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let mut archive = ZipArchive::new(source.open()?)?;
    let members = members(&mut archive)?;
    let chosen = choose(&members, options)?;
    let unpacked = check_unpacked(&chosen)?;
    let mut report = Report::new(Format::Npz);
    report.step(format!(
        "{} {}",
        if chosen.len() == 1 { "array" } else { "arrays" },
        listed(chosen.iter().map(|member| &member.name))
    ));
    let others: Vec<&Member> =
        members.iter().filter(|member| chosen.iter().all(|chosen| chosen.index != member.index)).collect();
    if let [member] = chosen[..]
        && let Some(grid) = member.grid(options)
    {
        return read_grid(source.name(), (member, grid), others, &mut archive, options, report);
    }
    warn_of_others(&others, options, &mut report);
    if let [member] = chosen[..] {
        return member.read(&mut archive, |header, reader| {
            array::into_layer(source.name(), header, Input::Member(reader), options, report)
        });
    }
    memory::check(unpacked)?;
    let mut list = List { has_names: true, ..List::default() };
    for (member, (rows, names)) in chosen.iter().filter_map(|member| Some((member, member.columns()?))) {
        list.rows = rows;
        list.columns.extend(member.read(&mut archive, |header, reader| {
            array::plain_columns(header, &read_exactly(reader, header.data_bytes())?, rows, names, !header.is_fortran)
        })?);
    }
    list.into_layer(source.name(), options, report)
}

/// The size of some arrays, unless it is beyond the limit.
fn check_unpacked(members: &[&Member]) -> Result<u64, Fault> {
    let bytes = |member: &&Member| member.header.as_ref().map_or(0, |header| header.data_bytes());
    let unpacked = members.iter().map(bytes).fold(0, u64::saturating_add);
    if unpacked > MAX_UNPACKED_BYTES {
        let cause = format!("would unpack to {unpacked} bytes, and the limit is {} GiB", MAX_UNPACKED_BYTES >> 30);
        return Err(Fault::too_large(cause).help("save the array as .npy, which has no such limit"));
    }
    Ok(unpacked)
}

fn warn_of_others(others: &[&Member], options: &ReadOptions, report: &mut Report) {
    if options.array.is_none() && !others.is_empty() {
        report.warn(format!("these arrays are not shown: {}", listed(others.iter().map(|member| &member.name))));
    }
}

/// One grid, which the `others` may place, and give more attributes if they have its shape.
fn read_grid(
    name: String,
    (main, grid): (&Member, Grid),
    mut others: Vec<&Member>,
    archive: &mut ZipArchive<impl Read + Seek>,
    options: &ReadOptions,
    mut report: Report,
) -> Result<Imported, Fault> {
    let size = take_vector(&mut others, &SIZE_NAMES, archive, &mut report)?.filter(|size| size.min_element() > 0.0);
    let origin = take_vector(&mut others, &ORIGIN_NAMES, archive, &mut report)?.unwrap_or_default();
    let affine = DAffine3::from_mat3_translation(DMat3::from_diagonal(size.unwrap_or(DVec3::ONE)), origin);
    let mut dense = main.read(archive, |header, reader| array::read_grid(header, reader, grid, options))?;

    let mut taken = vec![main];
    let mut channels = grid.channels;
    let mut left_out = Vec::new();
    for other in others {
        let is_numbers = other.header.as_ref().is_ok_and(|header| !header.fields[0].scalar.is_text());
        let own = other.grid(options).filter(|own| is_numbers && own.sides == grid.sides);
        taken.push(other);
        let Some(own) = own.filter(|own| channels + own.channels <= MAX_CHANNELS && check_unpacked(&taken).is_ok())
        else {
            left_out.extend(taken.pop());
            continue;
        };
        channels += own.channels;
        other.read(archive, |header, reader| {
            let bytes = read_exactly(reader, header.data_bytes())?;
            let layout = array::layout_of(header, own);
            let values = layout.channels_of(&header.fields[0].numbers(&bytes, header.item_bytes, header.items)?);
            values.iter().enumerate().try_for_each(|(channel, values)| {
                dense.attach(component_name(&other.name, channel, own.channels), values, layout.cell_strides())
            })
        })?;
    }
    if taken.len() > 1 {
        let names = listed(taken[1..].iter().map(|member| &member.name));
        report.step(message![format!("{names} in its filled cells (see "), ReadOption::Array, ")"]);
    }
    warn_of_others(&left_out, options, &mut report);
    dense.into_layer(name, &Description::new(Values::Any, affine), options, report)
}

/// Takes from `members` the first with one of these `names` that holds a number for each axis, or one for all.
fn take_vector(
    members: &mut Vec<&Member>,
    names: &[&str],
    archive: &mut ZipArchive<impl Read + Seek>,
    report: &mut Report,
) -> Result<Option<DVec3>, Fault> {
    let is_vector =
        |header: &Header| matches!(header.items, 1 | 3) && !header.is_structured && !header.fields[0].scalar.is_text();
    let is_it = |member: &&Member| {
        names.contains(&member.name.to_lowercase().as_str()) && member.header.as_ref().is_ok_and(is_vector)
    };
    let Some(member) = members.iter().position(is_it).map(|place| members.remove(place)) else { return Ok(None) };
    let vector = member.read(archive, |header, reader| {
        let bytes = read_exactly(reader, header.data_bytes())?;
        let number = |axis: usize| header.fields[0].scalar.number(&bytes[axis % header.items * header.item_bytes..]);
        Ok(DVec3::from([0, 1, 2].map(number)))
    })?;
    report.step(format!("{} {}", member.name, vector.to_array().map(figure).join(", ")));
    Ok(Some(vector).filter(|vector| vector.is_finite()))
}

fn members(archive: &mut ZipArchive<impl Read + Seek>) -> Result<Vec<Member>, Fault> {
    if !archive.file_names_raw().any(|name| name.ends_with(b".npy")) {
        return Err(Fault::unsupported("is an archive with no NumPy array in it").help("unpack it first"));
    }
    if archive.len() > MAX_ARRAYS {
        return Err(Fault::too_large(format!("holds {} arrays, and the limit is {MAX_ARRAYS}", archive.len())));
    }
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        if let Some(name) = entry.name()?.strip_suffix(".npy").map(String::from) {
            let length = entry.size();
            members.push(Member { name, index, header: Header::read(&mut entry, length) });
        }
    }
    Ok(members)
}

/// The arrays that make the layer.
fn choose<'a>(members: &'a [Member], options: &ReadOptions) -> Result<Vec<&'a Member>, Fault> {
    let all_names = || listed(members.iter().map(|member| &member.name));
    if let Some(wanted) = &options.array {
        let missing = || Fault::bad_option(format!("has no array {} among: {}", quoted(wanted), all_names()));
        return Ok(vec![members.iter().find(|member| member.name == *wanted).ok_or_else(missing)?]);
    }
    let rank = |member: &Member| Some(member.form(options)?.rank());
    let best = members.iter().filter_map(rank).max();
    let drawable: Vec<&Member> = members.iter().filter(|member| best.is_some() && rank(member) == best).collect();

    let parts: Vec<(&Member, usize, Vec<String>)> =
        members.iter().filter_map(|member| member.columns().map(|(rows, names)| (member, rows, names))).collect();
    let columns: Vec<(usize, &String)> =
        parts.iter().flat_map(|(_, rows, names)| names.iter().map(|name| (*rows, name))).collect();
    let given = options.position.as_ref().and_then(|[x, ..]| columns.iter().position(|(_, name)| *name == x));
    let first = given.or(Names::new(columns.iter().map(|(_, name)| name)).position().map(|[x, ..]| x));
    let has_grid = drawable.iter().any(|member| member.header.as_ref().is_ok_and(|header| header.shape.len() > 2));
    if let Some(first) = first.filter(|_| !has_grid) {
        return Ok(parts.iter().filter(|(_, rows, _)| *rows == columns[first].0).map(|(member, ..)| *member).collect());
    }
    let sides = |member: &Member| Some(member.grid(options)?.sides);
    match (&drawable[..], members) {
        ([first, rest @ ..], _) if sides(first).is_some() && rest.iter().all(|other| sides(other) == sides(first)) => {
            Ok(vec![drawable.iter().copied().find(|member| !member.is_mask()).unwrap_or(first)])
        }
        ([one], _) => Ok(vec![*one]),
        ([], [only]) => Ok(vec![only]),
        ([], _) => Err(members.iter().find_map(|member| member.header.clone().err()).unwrap_or_else(|| {
            Fault::unsupported(format!("has no grid and no list of positions among its arrays: {}", all_names()))
        })),
        _ => {
            let names = listed(drawable.iter().map(|member| &member.name));
            Err(Fault::ambiguous(format!("holds several arrays that could be drawn: {names}"))
                .help(message!["choose one with ", ReadOption::Array]))
        }
    }
}
