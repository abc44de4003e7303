//! Drillholes, from a table of collars, one of surveys, and any number of tables of intervals.

mod collars;
mod dips;
mod header;
mod holes;
mod intervals;
mod role;
mod table;
mod trace;
mod units;

use std::path::Path;

use super::text::listed;
use super::{Fault, Format, Imported, ReadOptions, Report, Source};
use holes::Holes;
use role::{Meanings, Role, is_placed, says};
use table::Table;
use units::Units;

/// A folder of more files than this holds something else.
const MOST_TABLES: usize = 64;

/// The files that are the tables of one set of holes.
pub(super) fn pick(files: &[Source]) -> Vec<Source> {
    choose(files).into_iter().map(|(number, _)| files[number].clone()).collect()
}

/// The numbers of the `files` that make each set of holes. Where there are several sets, each has its own folder.
pub(super) fn group(files: &[Source]) -> Vec<Vec<usize>> {
    let numbers = |chosen: Vec<(usize, Role)>| chosen.into_iter().map(|(number, _)| number).collect::<Vec<usize>>();
    let all = choose(files);
    if all.iter().filter(|(_, role)| *role == Role::Survey).count() <= 1 {
        return [numbers(all)].into_iter().filter(|group| !group.is_empty()).collect();
    }
    let mut folders: Vec<Option<&Path>> = files.iter().map(|file| file.path.parent()).collect();
    folders.sort_unstable();
    folders.dedup();
    let in_folder = |folder: Option<&Path>| {
        let own: Vec<usize> = (0..files.len()).filter(|&number| files[number].path.parent() == folder).collect();
        let files: Vec<Source> = own.iter().map(|&number| files[number].clone()).collect();
        numbers(choose(&files)).into_iter().map(|number| own[number]).collect::<Vec<usize>>()
    };
    folders.into_iter().map(in_folder).filter(|group| !group.is_empty()).collect()
}

/// Those of `files` that have a role, in order, if they are enough to place holes by.
fn choose(files: &[Source]) -> Vec<(usize, Role)> {
    if !(2..=MOST_TABLES).contains(&files.len()) {
        return Vec::new();
    }
    let mut roles: Vec<(usize, Role)> =
        (0..files.len()).filter_map(|own| Some((own, table::role_of(&files[own])?))).collect();
    // Samples that were placed already have a hole and a position too, but many rows for each hole.
    let collars = roles.iter().filter(|(_, role)| *role == Role::Collar).map(|(number, _)| *number);
    let rank = |file: &Source| {
        (!says(&file.name(), "collar"), table::header(file, |own| is_placed(&own.grids)).is_none(), file.len)
    };
    let collar = collars.min_by_key(|&number| rank(&files[number]));
    roles.retain(|&(number, role)| role != Role::Collar || Some(number) == collar);
    let has = |wanted: Role| roles.iter().any(|(_, role)| *role == wanted);
    if has(Role::Intervals) || !has(Role::Survey) {
        roles.retain(|(_, role)| *role != Role::PlacedIntervals);
    }
    let is_enough = roles.iter().any(|(_, role)| !matches!(role, Role::Collar | Role::Points));
    if collar.is_some() && is_enough { roles } else { Vec::new() }
}

/// What each of some `files` lacks, if they make no set and yet name holes.
pub(super) fn refuse(files: &[Source]) -> Result<(), Fault> {
    if !(2..=MOST_TABLES).contains(&files.len()) {
        return Ok(());
    }
    // A line that is split at the wrong separator has a name or two.
    let found: Vec<_> = files.iter().map(|file| table::header(file, |own| own.names_hole && own.columns > 2)).collect();
    if found.iter().all(Option::is_none) {
        return Ok(());
    }
    let kinds = [(Role::Collar, "collars"), (Role::Survey, "surveys"), (Role::Intervals, "intervals")];
    let describe = |(file, found): (&Source, Option<(_, Meanings)>)| {
        let name = file.name();
        let Some((_, own)) = found else { return format!("{name} has no column for the hole") };
        match kinds.iter().find(|(role, _)| own.role(&name) == Some(*role)) {
            Some((_, kind)) => format!("{name} has {kind}"),
            None => {
                let lacking = kinds.iter().filter_map(|(role, kind)| Some(format!("{} for {kind}", own.lacks(*role)?)));
                format!("{name} lacks {}", listed(lacking))
            }
        }
    };
    let each: Vec<String> = files.iter().zip(found).map(describe).collect();
    Err(Fault::unsupported(format!("makes no set of drillholes: {}", each.join("; "))).help(
        "a set needs collars, and surveys or intervals: name their columns as in HoleID, East, North, RL, From and To",
    ))
}

/// What to do with a table that has no positions, if it belongs to drillholes.
pub(super) fn advice(file: &Source) -> Option<&'static str> {
    table::role_of(file).filter(|role| matches!(role, Role::Survey | Role::Intervals)).map(|_| {
        "it is a table of drillholes: open it together with their collars, surveys and intervals, or open their folder"
    })
}

pub(super) fn read(name: &str, files: &[Source], options: &ReadOptions) -> Result<Imported, Fault> {
    let mut report = Report::new(Format::Drillholes);
    let mut tables = Vec::new();
    for (number, role) in choose(files) {
        let file = &files[number];
        if role == Role::Points {
            report.warn(format!("{} has neither intervals nor the holes' surveys, and is left out", file.name()));
            continue;
        }
        match Table::read(file, role, options).map_err(|fault| fault.of(file))? {
            Some(table) => tables.push(table),
            None if role == Role::Collar => {
                return Err(Fault::malformed("has no rows").help("export the table again, with its rows").of(file));
            }
            None => report.warn(format!("{} has no rows, and is left out", file.name())),
        }
    }
    let mut take = |role: Role| tables.extract_if(.., |table| table.role == role).collect::<Vec<Table>>();
    let mut collars = take(Role::Collar).pop().ok_or_else(|| Fault::unsupported("has no table of collars"))?;
    let mut surveys = take(Role::Survey);
    if surveys.iter().any(|table| says(&table.name, "surv")) {
        for other in surveys.extract_if(.., |table| !says(&table.name, "surv")) {
            report.warn(format!("{} has directions too, and is left out", other.name));
        }
    }
    if surveys.len() > 1 {
        let names = listed(surveys.iter().map(|survey| &survey.name));
        return Err(
            Fault::ambiguous(format!("comes with several tables of surveys: {names}")).help("name the tables to open")
        );
    }
    collars.choose_grid(options, &mut report);
    let units = Units::find(&collars, tables.iter().chain(&surveys), &mut report);
    let holes = Holes::new(collars, surveys.pop(), units, options, &mut report)?;
    let mut parts = Vec::new();
    let is_alone = tables.len() == 1;
    for table in tables {
        let name =
            if is_alone && files.iter().all(|file| file.name() != name) { name.into() } else { table.name.clone() };
        let file = table.file.clone();
        parts.push(intervals::of_table(name, table, &holes, options).map_err(|fault| fault.of(&file))?);
    }
    if parts.is_empty() {
        parts.push(intervals::of_traces(name.into(), &holes, options)?);
    }
    Ok(Imported::joined(report, parts))
}
