//! One pass over a layer, however many groups and cut-offs there are.
//!
//! Each item is added to the bin of its group and of the highest cut-off that it reaches. A row is a group's bins from
//! its cut-off up.

use std::cmp::Ordering;
use std::ops::Range;

use glam::DVec3;
use rayon::prelude::*;

use super::query::{Density, StatsQuery};
use super::result::{Stats, StatsRow};
use super::sums::Sums;
use crate::parallel;
use crate::scene::boxes::Boxes;
use crate::scene::column::Number;
use crate::scene::error::SceneError;
use crate::scene::layer::{Content, Layer};
use crate::scene::passing::{Item, Passing};
use crate::scene::value_test::find_attribute;

/// The most groups, and the most rows.
const MAX_GROUPS: usize = 10_000;
const MAX_ROWS: usize = 100_000;

impl Stats {
    /// Sums what passes the filters and the clip box of `layer`, on all cores. Cuts and sections take nothing away.
    ///
    /// # Errors
    /// If the layer holds meshes, or its look or the query does not suit it.
    pub fn of(layer: &Layer, query: &StatsQuery) -> Result<Self, SceneError> {
        let colored = layer.look.color.as_ref().map(|by| by.attribute.as_str());
        let of = query.of.as_deref().or(colored.filter(|_| !query.cutoffs.is_empty()));
        let density = if let Some(Density::Attribute(name)) = &query.density { Some(name.as_str()) } else { None };
        let named: Vec<&str> = [of, query.by.as_deref(), density].into_iter().flatten().collect();
        let layer = layer.derived(&named)?;
        let passing = Passing::new(&layer)?;
        let infos = &passing.attributes;
        let numbers = |name: &str| match find_attribute(infos, name)? {
            attribute if infos[attribute].labels().is_none() => Ok(attribute),
            _ => Err(SceneError::BadLook(format!(
                "attribute {name:?} holds categories, and a grade or a density is a number"
            ))),
        };
        let of = of.map(numbers).transpose()?;
        let is_summed = |&it: &usize| infos[it].labels().is_none() && (!infos[it].is_coordinate() || of == Some(it));
        let survey = Survey {
            passing: &passing,
            summed: (0..infos.len()).filter(is_summed).collect(),
            groups: Groups::new(&passing, query.by.as_deref())?,
            cutoffs: Cutoffs::new(&passing, of, &query.cutoffs)?,
            density: density.map(numbers).transpose()?,
            constant_density: match query.density {
                Some(Density::Constant(value)) if value.is_finite() && value > 0.0 => value,
                Some(Density::Constant(value)) => return Err(SceneError::BadLook(format!("{value} is no density"))),
                _ => 1.0,
            },
            scale: layer.transform.matrix3.determinant().abs(),
            shared_size: passing.shared_size(),
        };
        at_most(survey.groups.labels.len().max(1) * survey.cutoffs.bins(), MAX_ROWS, "rows of groups and cut-offs")?;
        let name = |attribute: usize| infos[attribute].name.clone();
        Ok(Self {
            layer: layer.name.clone(),
            of: of.map(name),
            by: survey.groups.attribute.map(name),
            rows: survey.rows(query),
        })
    }
}

fn at_most(found: usize, limit: usize, what: &str) -> Result<(), SceneError> {
    let refusal = || SceneError::TooMany { what: what.into(), found: found as u64, limit: limit as u64 };
    (found <= limit).then_some(()).ok_or_else(refusal)
}

fn order(a: &Number, b: &Number) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

#[derive(Default)]
struct Groups {
    attribute: Option<usize>,
    labels: Vec<String>,
    /// The number of each group, rising, unless they are categories.
    numbers: Option<Vec<Number>>,
}

impl Groups {
    fn new(passing: &Passing, by: Option<&str>) -> Result<Self, SceneError> {
        let Some(by) = by else { return Ok(Self::default()) };
        let attribute = find_attribute(&passing.attributes, by)?;
        if let Some(labels) = passing.attributes[attribute].labels() {
            at_most(labels.len(), MAX_GROUPS, &format!("categories of {by:?}"))?;
            return Ok(Self { attribute: Some(attribute), labels: labels.into(), numbers: None });
        }
        let with = |mut distinct: Vec<Number>, value: Number| {
            if let Err(place) = distinct.binary_search_by(|known| order(known, &value)) {
                distinct.insert(place, value);
            }
            (distinct.len() <= MAX_GROUPS).then_some(distinct)
        };
        let parts = passing.items().filter_map(|item| item.value(attribute)).try_fold(Vec::new, with);
        let numbers = parts.try_reduce(Vec::new, |a, b| b.into_iter().try_fold(a, with)).ok_or_else(|| {
            SceneError::BadLook(format!("{by:?} has more than {MAX_GROUPS} values to group by: derive a coarser one"))
        })?;
        let labels = numbers.iter().map(Number::to_string).collect();
        Ok(Self { attribute: Some(attribute), labels, numbers: Some(numbers) })
    }

    /// The position of an item's label, or one past the last if it has none.
    #[inline]
    fn of(&self, item: &Item, nearest: impl Fn(usize) -> f64) -> usize {
        let place = self.attribute.and_then(|attribute| match &self.numbers {
            Some(numbers) => item.value(attribute).map(|value| numbers.partition_point(|number| *number < value)),
            None => Some(nearest(attribute)).filter(|code| !code.is_nan()).map(|code| code as usize),
        });
        place.unwrap_or(self.labels.len())
    }
}

struct Cutoffs {
    /// There is none without cut-offs.
    attribute: Option<usize>,
    /// As they were given, and rising. As in a filter, each is the nearest number that the attribute can hold.
    given: Vec<f64>,
    rising: Vec<f64>,
}

impl Cutoffs {
    fn new(passing: &Passing, of: Option<usize>, cutoffs: &[f64]) -> Result<Self, SceneError> {
        if !cutoffs.iter().all(|cutoff| cutoff.is_finite()) {
            return Err(SceneError::BadLook("a cut-off must be a finite number".into()));
        }
        if of.is_none() && !cutoffs.is_empty() {
            return Err(SceneError::NeedsGrade);
        }
        let is_single = of.is_some_and(|of| passing.attributes[of].is_single);
        let given: Vec<f64> = cutoffs.iter().map(|&it| if is_single { (it as f32).into() } else { it }).collect();
        let mut rising = given.clone();
        rising.sort_by(f64::total_cmp);
        Ok(Self { attribute: of.filter(|_| !cutoffs.is_empty()), given, rising })
    }

    fn bins(&self) -> usize {
        self.rising.len().max(1)
    }

    /// The position of the highest that an item reaches, if it counts at all.
    #[inline]
    fn of(&self, nearest: impl Fn(usize) -> f64) -> Option<usize> {
        let Some(attribute) = self.attribute else { return Some(0) };
        let grade = nearest(attribute);
        self.rising.partition_point(|&cutoff| cutoff <= grade).checked_sub(1)
    }
}

struct Survey<'a> {
    passing: &'a Passing<'a>,
    /// The attributes whose values are summed.
    summed: Vec<usize>,
    groups: Groups,
    cutoffs: Cutoffs,
    density: Option<usize>,
    /// Where no attribute gives one. It is 1 if no mass is wanted, which weights means by volume.
    constant_density: f64,
    /// What the layer's transform multiplies a volume by.
    scale: f64,
    shared_size: Option<DVec3>,
}

/// For each group, a bin for each cut-off. Only those that get an item are made.
type Bins = Vec<Option<Box<Sums>>>;

fn merged(mut bins: Bins, more: Bins) -> Bins {
    for (bin, more) in bins.iter_mut().zip(more) {
        match (bin.as_mut(), more) {
            (Some(sums), Some(more)) => sums.merge(&more),
            (Some(_), None) => {}
            (None, more) => *bin = more,
        }
    }
    bins
}

impl Survey<'_> {
    fn bins(&self) -> Bins {
        let parts: Vec<Bins> = match &self.passing.layer.content {
            Content::Boxes(boxes) => {
                // There may be many bins, so each core gets only a few tasks.
                let task_rows = boxes.len().div_ceil(4 * rayon::current_num_threads()).max(1 << 14);
                parallel::runs(boxes.len(), task_rows, |rows| self.bins_of(boxes, rows))
            }
            _ => {
                let add = |mut bins: Bins, item: Item| {
                    self.add(&mut bins, &item, |attribute| item.value(attribute).map_or(f64::NAN, Number::to_f64));
                    bins
                };
                self.passing.items().fold(|| self.no_bins(), add).reduce_with(merged).into_iter().collect()
            }
        };
        parts.into_iter().fold(self.no_bins(), merged)
    }

    fn no_bins(&self) -> Bins {
        vec![None; (self.groups.labels.len() + 1) * self.cutoffs.bins()]
    }

    /// Decoding a column's values a run at a time is several times quicker than one by one.
    fn bins_of(&self, boxes: &Boxes, rows: Range<usize>) -> Bins {
        const RUN: usize = 256;
        let mut bins = self.no_bins();
        let mut numbers = vec![[0.0; RUN]; boxes.attributes.len()];
        for first in rows.clone().step_by(RUN) {
            let count = RUN.min(rows.end - first);
            for (attribute, numbers) in boxes.attributes.iter().zip(&mut numbers) {
                attribute.values.read_numbers(first, &mut numbers[..count]);
            }
            for row in first..first + count {
                let item = Item::Box(boxes, row);
                if self.passing.has(&item) {
                    self.add(&mut bins, &item, |attribute| numbers[attribute][row - first]);
                }
            }
        }
        bins
    }

    /// `nearest` gives the item's value of an attribute as a double, or NaN if it is missing.
    #[inline]
    fn add(&self, bins: &mut Bins, item: &Item, nearest: impl Fn(usize) -> f64 + Copy) {
        let Some(cutoff) = self.cutoffs.of(nearest) else { return };
        let volume = self.shared_size.unwrap_or_else(|| item.size()).element_product() * self.scale;
        let density = self.density.map_or(self.constant_density, nearest);
        let mass = (density >= 0.0).then_some(density * volume);
        let bin = &mut bins[self.groups.of(item, nearest) * self.cutoffs.bins() + cutoff];
        let sums = bin.get_or_insert_with(|| Box::new(Sums::new(self.summed.len())));
        sums.add(item, nearest, &self.summed, volume, mass);
    }

    fn rows(&self, query: &StatsQuery) -> Vec<StatsRow> {
        let names: Vec<&str> = self.summed.iter().map(|&it| self.passing.attributes[it].name.as_str()).collect();
        let mut rows = Vec::new();
        for (group, bins) in self.bins().chunks(self.cutoffs.bins()).enumerate() {
            let label = self.groups.labels.get(group);
            let mut above = Sums::new(names.len());
            let mut from_the_top = Vec::new();
            for bin in bins.iter().rev() {
                bin.iter().for_each(|sums| above.merge(sums));
                from_the_top.push(StatsRow { group: label.cloned(), ..above.row(&names, query.density.is_some()) });
            }
            if label.is_none() && self.groups.attribute.is_some() && above.count == 0 {
                continue;
            }
            for (&cutoff, &held) in query.cutoffs.iter().zip(&self.cutoffs.given) {
                let reached = self.cutoffs.rising.partition_point(|&other| other <= held);
                rows.push(StatsRow { cutoff: Some(cutoff), ..from_the_top[bins.len() - reached].clone() });
            }
            rows.extend(from_the_top.pop().filter(|_| query.cutoffs.is_empty()));
        }
        rows
    }
}
