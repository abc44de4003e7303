//! One table of drillholes, as text or with typed columns.

use std::path::PathBuf;

use super::role::{Meanings, Role};
use crate::import::columns::{Column, Data, Labels, List, Numbers};
use crate::import::text::{figure, quoted};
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

/// The role of a file, by the names of its columns. A file that cannot be read has none.
pub(super) fn role_of(file: &Source) -> Option<Role> {
    let name = file.name();
    let role = |names: &[String]| Meanings::find(names)?.role(&name);
    role(&arrow::names(file).or_else(|| table::find_header(file, |names| role(names).is_some()))?)
}

impl Table {
    pub fn read(file: &Source, role: Role, options: &ReadOptions) -> Result<Self, Fault> {
        let name = file.name();
        let mut report = Report::new(Format::Drillholes);
        let mut list = if arrow::names(file).is_some() {
            let (list, own, _) = arrow::list(std::slice::from_ref(file), options)?;
            report.warnings = own.warnings;
            list
        } else {
            let hole =
                |names: &[String]| Meanings::find(names).filter(|own| own.role(&name).is_some()).map(|own| own.hole);
            table::read_headed(file, hole, options, &mut report)?
        };
        let names: Vec<String> = list.columns.iter().map(|column| column.name.clone()).collect();
        let meanings = Meanings::find(&names).filter(|own| list.rows > 0 && own.role(&name) == Some(role));
        let meanings =
            meanings.ok_or_else(|| Fault::malformed("has no rows").help("export the table again, with its rows"))?;
        let holes = list.columns.remove(meanings.hole);
        table::recover_measurements(&mut list, &mut report);
        list.columns.insert(meanings.hole, as_labels(holes));
        Ok(Self { name, file: file.path.clone(), role, list, meanings, report })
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
