//! One table of drillholes, as text or with typed columns.

use std::path::PathBuf;

use super::role::{Meanings, Role};
use super::units::Unit;
use crate::import::columns::{Column, Data, Labels, List, Numbers};
use crate::import::text::{figure, listed, quoted};
use crate::import::{Fault, Format, ReadOptions, Report, Source, arrow, table};

pub(super) struct Table {
    pub name: String,
    pub file: PathBuf,
    pub role: Role,
    /// Its column of holes holds labels.
    pub list: List,
    pub meanings: Meanings,
    /// What reading it told.
    pub report: Report,
}

/// The names of a file's columns, if it can be read and they pass a `test`.
pub(super) fn header(file: &Source, test: impl Fn(&Meanings) -> bool) -> Option<(Vec<String>, Meanings)> {
    let meanings = |names: &[String]| Meanings::find(names).filter(&test);
    let names = arrow::names(file).or_else(|| table::find_header(file, |names| meanings(names).is_some()))?;
    meanings(&names).map(|meanings| (names, meanings))
}

/// The role of a file, by the names of its columns. A file that cannot be read has none.
pub(super) fn role_of(file: &Source) -> Option<Role> {
    let name = file.name();
    // A title may name a hole and its depth, so a header that lacks nothing goes first.
    let is_whole = |own: &Meanings| own.role(&name).is_some_and(|role| own.lacks(role).is_none());
    header(file, is_whole).or_else(|| header(file, |own| own.role(&name).is_some()))?.1.role(&name)
}

impl Table {
    /// There is none if it has only a header.
    pub fn read(file: &Source, role: Role, options: &ReadOptions) -> Result<Option<Self>, Fault> {
        let name = file.name();
        let has_role = |own: &Meanings| own.role(&name) == Some(role);
        let no_header = || Fault::malformed("has no header");
        let (names, meanings) = header(file, has_role).ok_or_else(no_header)?;
        if let Some(lacking) = meanings.lacks(role) {
            let cause = format!("has no column for {lacking} among: {}", listed(&names));
            return Err(Fault::ambiguous(cause).help("rename the column that holds it"));
        }
        let mut numbers: Vec<String> = meanings.numbers(role).into_iter().map(|own| names[own].clone()).collect();
        numbers.extend(options.position.iter().flatten().filter(|_| role == Role::Collar).cloned());
        let mut report = Report::new(Format::Drillholes);
        let mut list = if arrow::names(file).is_some() {
            let (list, own, _) = arrow::list(std::slice::from_ref(file), options)?;
            report.warnings = own.warnings;
            list
        } else {
            let hole = |names: &[String]| Meanings::find(names).filter(has_role).map(|own| own.hole);
            table::read_headed(file, hole, &numbers, options, &mut report)?
        };
        if list.rows == 0 {
            return Ok(None);
        }
        // Columns may have been left out, or split into several.
        let names: Vec<String> = list.columns.iter().map(|column| column.name.clone()).collect();
        let meanings = Meanings::find(&names).filter(has_role).ok_or_else(no_header)?;
        let holes = list.columns.remove(meanings.hole);
        table::recover_measurements(&mut list, &numbers, &mut report);
        list.columns.insert(meanings.hole, as_labels(holes));
        Ok(Some(Self { name, file: file.path.clone(), role, list, meanings, report }))
    }

    pub fn names(&self) -> Vec<String> {
        self.list.columns.iter().map(|column| column.name.clone()).collect()
    }

    /// The hole of each row, as a place among the names of the holes.
    pub fn holes(&self) -> (&[u32], &[String]) {
        match &self.list.columns[self.meanings.hole].data {
            Data::Categories { codes, labels } => (codes, labels),
            Data::Numbers(_) => unreachable!("they became labels when the table was read"),
        }
    }

    /// The values of some columns, of which any may be missing.
    pub fn numbers<const N: usize>(&self, columns: [usize; N]) -> Result<[&Numbers; N], Fault> {
        self.list.require(columns, "a number", |_, _, _| true).map_err(|fault| fault.of(&self.file))
    }

    /// The values of a column in a `unit`, from the one that its name states.
    pub fn lengths(&self, column: usize, unit: Option<Unit>) -> Result<Numbers, Fault> {
        let [numbers] = self.numbers([column])?;
        Ok(match Unit::factor(Unit::of(&self.list.columns[column].name), unit) {
            1.0 => numbers.clone(),
            factor => Numbers::from_fn(numbers.len(), |row| numbers.get(row) * factor),
        })
    }

    /// A row's hole and its place in the file, for a message.
    pub fn describe(&self, row: usize) -> String {
        let (codes, names) = self.holes();
        let name = names.get(codes[row] as usize).map_or("", String::as_str);
        format!("{} ({})", quoted(name), self.list.place(row))
    }
}

fn as_labels(column: Column) -> Column {
    let Some(numbers) = column.numbers() else { return column };
    let mut labels = Labels::default();
    numbers
        .iter()
        .for_each(|number| labels.push(if number.is_finite() { figure(number) } else { String::new() }.as_bytes()));
    Column::new(column.name, labels.finish())
}
