//! Where each hole runs, from its collar and its surveys.

use std::collections::HashMap;

use glam::DVec3;

use super::table::Table;
use super::trace::Trace;
use crate::import::DipSign;
use crate::import::text::{counted, listed, quoted};
use crate::import::{Fault, ReadOptions, Report, message};

pub(super) struct Hole {
    /// Its row among the collars.
    pub row: usize,
    pub trace: Trace,
}

pub(super) struct Holes {
    pub collars: Table,
    pub holes: Vec<Hole>,
    by_name: HashMap<String, usize>,
    /// By what is left of a name that was typed another way. Holes that this does not tell apart have none.
    by_key: HashMap<String, Option<usize>>,
}

/// A depth, an azimuth and a dip.
type Survey = [f64; 3];

/// A name without its letter case and spaces. A spreadsheet also turns `007` into `7`, and pandas that into `7.0`.
fn key(name: &str) -> String {
    let number = name.parse::<f64>().ok().filter(|_| name.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'));
    number.map_or_else(|| name.split_whitespace().collect::<String>().to_lowercase(), |number| number.to_string())
}

/// The azimuth and the dip, unless one is missing or stands in for none. An upright hole needs no azimuth, and often has none.
fn direction_of([azimuth, dip]: [f64; 2]) -> Option<[f64; 2]> {
    let is_given = |angle: f64| angle.abs() <= 720.0 && angle != -99.0;
    let azimuth = if dip.abs() == 90.0 && !is_given(azimuth) { 0.0 } else { azimuth };
    (is_given(azimuth) && is_given(dip)).then_some([azimuth, dip])
}

/// Warns that some `things` are as the phrase for one or for many says.
pub(super) fn warn_of(things: Vec<String>, [one, many]: [&str; 2], report: &mut Report) {
    if !things.is_empty() {
        report.warn(format!("{}: {}", counted(things.len() as u64, one, many), listed(things)));
    }
}

impl Holes {
    pub fn new(
        collars: Table,
        surveys: Option<Table>,
        options: &ReadOptions,
        report: &mut Report,
    ) -> Result<Self, Fault> {
        let mut holes = Self { collars, holes: Vec::new(), by_name: HashMap::new(), by_key: HashMap::new() };
        let places = holes.find_collars()?;
        report.step(format!("{} from {}", counted(places.len() as u64, "collar", "collars"), holes.collars.name));
        for table in [&holes.collars].into_iter().chain(&surveys) {
            table
                .report
                .warnings
                .iter()
                .for_each(|own| report.warn(message![format!("in {}, ", table.name), own.clone()]));
        }
        let mut all = match &surveys {
            Some(surveys) => holes.read_surveys(surveys, places.len(), report)?,
            None => vec![Vec::new(); places.len()],
        };
        // A direction among the collars is that at the top, unless a survey gives another there.
        if let Some(columns) = holes.collars.meanings.direction {
            let columns = holes.collars.numbers(columns)?;
            let sum = |all: &[Vec<Survey>]| all.iter().flatten().map(|[.., dip]| dip).sum::<f64>();
            let tops: Vec<Option<[f64; 2]>> =
                places.iter().map(|&(row, _)| direction_of(columns.map(|own| own.get(row)))).collect();
            // The two tables need not agree on which way is down.
            let sign =
                if tops.iter().flatten().map(|[_, dip]| dip).sum::<f64>() * sum(&all) < 0.0 { -1.0 } else { 1.0 };
            for (own, top) in
                all.iter_mut().zip(tops).filter(|(own, _)| own.first().is_none_or(|[depth, ..]| *depth > 0.0))
            {
                own.splice(..0, top.map(|[azimuth, dip]| [0.0, azimuth, sign * dip]));
            }
        }
        let unsurveyed =
            places.iter().zip(&all).filter(|(_, own)| own.is_empty()).map(|((row, _), _)| holes.name(*row));
        warn_of(
            unsurveyed.collect(),
            ["hole has no survey, and is drawn straight down", "holes have no survey, and are drawn straight down"],
            report,
        );

        let dips = surveys
            .iter()
            .chain([&holes.collars])
            .find_map(|table| Some(&table.list.columns[table.meanings.direction?[1]].name));
        let are_wells = surveys.iter().any(|table| table.meanings.are_wells);
        let means = all
            .iter()
            .filter(|own| !own.is_empty())
            .map(|own| own.iter().map(|[.., dip]| dip).sum::<f64>() / own.len() as f64);
        let sign = options
            .dip
            .unwrap_or_else(|| DipSign::find(dips.map_or("", String::as_str), are_wells, means.collect(), report));
        dips.iter().for_each(|_| report.step(sign.phrase()));
        let hole = |((row, collar), own): ((usize, DVec3), Vec<Survey>)| {
            let surveys: Vec<(f64, DVec3)> =
                own.into_iter().map(|[depth, azimuth, dip]| (depth, sign.direction(azimuth, dip))).collect();
            Hole { row, trace: Trace::new(collar, &surveys) }
        };
        holes.holes = places.into_iter().zip(all).map(hole).collect();
        Ok(holes)
    }

    /// The name, in quotes, of the hole in a row of the collars.
    pub fn name(&self, row: usize) -> String {
        let (codes, names) = self.collars.holes();
        quoted(&names[codes[row] as usize])
    }

    /// Numbers the holes that have a name and a place, and gives the row and the place of each.
    fn find_collars(&mut self) -> Result<Vec<(usize, DVec3)>, Fault> {
        let collars = &self.collars;
        let axes = collars.meanings.position.map(|columns| collars.numbers(columns)).transpose()?;
        let (codes, names) = collars.holes();
        let mut places: Vec<(usize, DVec3)> = Vec::new();
        for (row, &code) in codes.iter().enumerate() {
            let place = axes.map(|axes| DVec3::from(axes.map(|axis| axis.get(row))));
            let (Some(name), Some(place)) = (names.get(code as usize), place.filter(|own| own.is_finite())) else {
                continue;
            };
            match self.by_name.get(name).map(|&earlier| places[earlier]) {
                Some((_, earlier)) if earlier == place => {}
                Some((earlier, _)) => {
                    let cause = format!("hole {} has another collar on {}", quoted(name), collars.list.place(earlier));
                    let fault =
                        Fault::ambiguous(cause).at(collars.list.place(row)).help("remove or rename one of the two");
                    return Err(fault.of(&collars.file));
                }
                None => {
                    self.by_name.insert(name.clone(), places.len());
                    self.by_key.entry(key(name)).and_modify(|own| *own = None).or_insert(Some(places.len()));
                    places.push((row, place));
                }
            }
        }
        Ok(places)
    }

    /// The hole of each row of `table`. A warning names those that have no collar.
    pub fn of_rows(&self, table: &Table, report: &mut Report) -> Vec<Option<usize>> {
        let (codes, names) = table.holes();
        let find = |name: &String| self.by_name.get(name).copied().or_else(|| *self.by_key.get(&key(name))?);
        let found: Vec<Option<usize>> = names.iter().map(find).collect();
        let lost = names.iter().zip(&found).filter(|(_, hole)| hole.is_none()).map(|(name, _)| quoted(name));
        let phrases = [
            format!("hole of {} has no collar, and is left out", table.name),
            format!("holes of {} have no collar, and are left out", table.name),
        ];
        warn_of(lost.collect(), phrases.each_ref().map(String::as_str), report);
        let unnamed = (0..codes.len())
            .filter(|&row| codes[row] as usize >= names.len())
            .map(|row| table.list.place(row).to_string());
        let phrases = [
            format!("row of {} names no hole, and is left out", table.name),
            format!("rows of {} name no hole, and are left out", table.name),
        ];
        warn_of(unnamed.collect(), phrases.each_ref().map(String::as_str), report);
        codes.iter().map(|&code| *found.get(code as usize)?).collect()
    }

    /// The surveys of each of `count` holes, by depth.
    fn read_surveys(&self, table: &Table, count: usize, report: &mut Report) -> Result<Vec<Vec<Survey>>, Fault> {
        let mut all = vec![Vec::new(); count];
        let (Some(station), Some([azimuth, dip])) = (table.meanings.station, table.meanings.direction) else {
            return Ok(all);
        };
        let used = [table.meanings.hole, station, azimuth, dip];
        let [depths, azimuths, dips] = table.numbers([station, azimuth, dip])?;
        report.step(format!("surveys from {}", table.name));
        let mut lacking = Vec::new();
        for (row, hole) in self.of_rows(table, report).into_iter().enumerate() {
            match (hole, depths.get(row), direction_of([azimuths.get(row), dips.get(row)])) {
                (None, ..) => {}
                (Some(hole), depth @ 0.0..f64::INFINITY, Some([azimuth, dip])) => all[hole].push([depth, azimuth, dip]),
                _ => lacking.push(table.describe(row)),
            }
        }
        warn_of(
            lacking,
            [
                "survey lacks a depth or a direction, and is left out",
                "surveys lack a depth or a direction, and are left out",
            ],
            report,
        );
        let others = table
            .list
            .columns
            .iter()
            .enumerate()
            .filter(|(own, _)| !used.contains(own))
            .map(|(_, column)| column.name.clone());
        warn_of(others.collect(), ["column of the surveys is left out", "columns of the surveys are left out"], report);
        all.iter_mut().for_each(|own: &mut Vec<Survey>| own.sort_by(|[a, ..], [b, ..]| a.total_cmp(b)));
        Ok(all)
    }
}
