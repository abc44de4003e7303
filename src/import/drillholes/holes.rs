//! Where each hole runs, from its collar and its surveys.

use std::collections::HashMap;

use glam::DVec3;

use super::header::Frame;
use super::role::Role;
use super::table::Table;
use super::trace::Trace;
use super::units::{Unit, Units};
use crate::import::DipSign;
use crate::import::text::{counted, figure, listed, quoted};
use crate::import::{Fault, ReadOptions, Report, message};

pub(super) struct Hole {
    /// Its row among the collars.
    pub row: usize,
    pub collar: DVec3,
    /// In the unit of depths.
    pub trace: Trace,
}

pub(super) struct Holes {
    pub collars: Table,
    pub holes: Vec<Hole>,
    pub units: Units,
    /// What the collars' degrees were multiplied by.
    pub stretch: Option<[f64; 3]>,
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
        units: Units,
        options: &ReadOptions,
        report: &mut Report,
    ) -> Result<Self, Fault> {
        let mut holes =
            Self { collars, holes: Vec::new(), units, stretch: None, by_name: HashMap::new(), by_key: HashMap::new() };
        let places = holes.find_collars(report)?;
        holes.stretch = report.stretch;
        report.step(format!("{} from {}", counted(places.len() as u64, "collar", "collars"), holes.collars.name));
        for table in [&holes.collars].into_iter().chain(&surveys) {
            table
                .report
                .warnings
                .iter()
                .for_each(|own| report.warn(message![format!("in {}, ", table.name), own.clone()]));
        }
        // A table of collars with several rows for a hole is that of the surveys too.
        let has_repeats = holes.collars.holes().1.len() < holes.collars.list.rows;
        let surveys = surveys.as_ref().or(has_repeats.then_some(&holes.collars));
        let mut all = match surveys {
            Some(surveys) => holes.read_surveys(surveys, places.len(), report)?,
            None => vec![Vec::new(); places.len()],
        };
        // A direction among the collars is that at the top, unless a survey gives another there.
        if let Some(columns) = holes.direction_in(&holes.collars) {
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

        let directions = surveys
            .into_iter()
            .chain([&holes.collars])
            .find_map(|table| Some(holes.direction_in(table)?.map(|column| &table.list.columns[column].name)));
        if let Some([azimuths, _]) = directions {
            report.step(format!("azimuths from {azimuths}"));
            if Frame::of(azimuths) == Frame::Magnetic {
                report.warn(format!("{azimuths} is from magnetic north, and is drawn with no declination"));
            }
        }
        let dips = directions.map(|[_, dips]| dips);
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
            Hole { row, collar, trace: Trace::new(&surveys) }
        };
        holes.holes = places.into_iter().zip(all).map(hole).collect();
        let kinked =
            |hole: &Hole| hole.trace.kink().map(|depth| format!("{} at {}", holes.name(hole.row), figure(depth)));
        let phrases =
            ["hole turns sharply, so a survey may be wrong", "holes turn sharply, so a survey of each may be wrong"];
        warn_of(holes.holes.iter().filter_map(kinked).collect(), phrases, report);
        Ok(holes)
    }

    /// The point at a depth along a hole.
    pub fn at(&self, hole: usize, depth: f64) -> DVec3 {
        let Hole { collar, trace, .. } = &self.holes[hole];
        collar + trace.at(depth) * Unit::factor(self.units.depth, self.units.map)
    }

    /// The columns of azimuth and dip in a `table` that go with the collars' coordinates.
    fn direction_in(&self, table: &Table) -> Option<[usize; 2]> {
        table.meanings.direction(Frame::of(&self.collars.list.columns[self.collars.grid().plane[0]].name))
    }

    /// The name, in quotes, of the hole in a row of the collars.
    pub fn name(&self, row: usize) -> String {
        let (codes, names) = self.collars.holes();
        quoted(&names[codes[row] as usize])
    }

    /// Numbers the holes that have a name and a place, and gives the row and the place of each.
    fn find_collars(&mut self, report: &mut Report) -> Result<Vec<(usize, DVec3)>, Fault> {
        let collars = &self.collars;
        let axes = collars.coordinates(self.units.map, report)?;
        let mut lacking = Vec::new();
        let (codes, names) = collars.holes();
        let mut places: Vec<(usize, DVec3)> = Vec::new();
        for (row, &code) in codes.iter().enumerate() {
            let place = DVec3::from(axes.each_ref().map(|axis| axis.get(row)));
            let Some(name) = names.get(code as usize) else { continue };
            if !place.is_finite() {
                lacking.push(row);
                continue;
            }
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
        lacking.retain(|&row| !self.by_name.contains_key(&names[codes[row] as usize]));
        let phrases = ["collar lacks a coordinate, and is left out", "collars lack a coordinate, and are left out"];
        warn_of(lacking.into_iter().map(|row| collars.describe(row)).collect(), phrases, report);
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
        let (Some(station), Some([azimuth, dip])) = (table.meanings.station, self.direction_in(table)) else {
            return Ok(all);
        };
        let used = [table.meanings.hole, station, azimuth, dip];
        let depths = table.lengths(station, self.units.depth)?;
        let [azimuths, dips] = table.numbers([azimuth, dip])?;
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
            .filter(|(own, _)| !used.contains(own) && table.role == Role::Survey)
            .map(|(_, column)| column.name.clone());
        warn_of(others.collect(), ["column of the surveys is left out", "columns of the surveys are left out"], report);
        all.iter_mut().for_each(|own: &mut Vec<Survey>| own.sort_by(|[a, ..], [b, ..]| a.total_cmp(b)));
        Ok(all)
    }
}
