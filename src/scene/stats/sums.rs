//! Running sums over some items, which can be merged with those over others.

use super::result::{AttributeStats, StatsRow};
use crate::scene::column::Number;
use crate::scene::passing::Item;

/// From here on, a double does not hold every integer.
const LONG: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// A sum that also keeps what rounding took from it, so a billion terms in any order give the same 15 digits.
#[derive(Clone, Copy, Default)]
struct Sum {
    high: f64,
    low: f64,
}

impl Sum {
    #[inline]
    fn add(&mut self, term: f64) {
        let sum = self.high + term;
        let taken = sum - self.high;
        self.low += (self.high - (sum - taken)) + (term - taken);
        self.high = sum;
    }

    fn merge(&mut self, other: Self) {
        self.add(other.high);
        self.low += other.low;
    }

    fn total(self) -> f64 {
        self.high + self.low
    }
}

/// The values of one attribute.
#[derive(Clone, Copy)]
struct Values {
    present: u64,
    weight: Sum,
    weighted: Sum,
    /// The least and the greatest as doubles, which spare most items an exact comparison.
    range: [f64; 2],
    least: Option<Number>,
    /// With the first item that has it.
    greatest: Option<(Number, u64)>,
}

impl Values {
    const NONE: Self = Self {
        present: 0,
        weight: Sum { high: 0.0, low: 0.0 },
        weighted: Sum { high: 0.0, low: 0.0 },
        range: [f64::INFINITY, f64::NEG_INFINITY],
        least: None,
        greatest: None,
    };

    /// Takes in an item whose `value` of `attribute` is at or beyond an end of the range.
    fn offer(&mut self, item: &Item, attribute: usize, value: f64) {
        // Ties are common, as of zeros, and only long integers can differ where their doubles do not.
        let may_differ = value.abs() >= LONG;
        let is_earlier = || self.greatest.is_some_and(|(_, first)| item.id() < first);
        let may_be_least = value < self.range[0] || (value == self.range[0] && may_differ);
        let may_be_greatest = value > self.range[1] || (value == self.range[1] && (may_differ || is_earlier()));
        if (may_be_least || may_be_greatest)
            && let Some(number) = item.value(attribute)
        {
            self.offer_least(number);
            self.offer_greatest((number, item.id()));
        }
    }

    fn offer_least(&mut self, value: Number) {
        if self.least.is_none_or(|least| value < least) {
            self.least = Some(value);
            self.range[0] = value.to_f64();
        }
    }

    fn offer_greatest(&mut self, (value, id): (Number, u64)) {
        if self.greatest.is_none_or(|(greatest, first)| (value, first) > (greatest, id)) {
            self.greatest = Some((value, id));
            self.range[1] = value.to_f64();
        }
    }
}

#[derive(Clone)]
pub(super) struct Sums {
    pub count: u64,
    without_density: u64,
    volume: Sum,
    mass: Sum,
    values: Vec<Values>,
}

impl Sums {
    pub fn new(attributes: usize) -> Self {
        let zero = Sum::default();
        Self { count: 0, without_density: 0, volume: zero, mass: zero, values: vec![Values::NONE; attributes] }
    }

    /// Takes in an item's values of `attributes`. `nearest` gives each as a double, or NaN if it is missing. With no
    /// density given, its `mass` is its volume.
    #[inline]
    pub fn add(
        &mut self,
        item: &Item,
        nearest: impl Fn(usize) -> f64,
        attributes: &[usize],
        volume: f64,
        mass: Option<f64>,
    ) {
        let weight = mass.unwrap_or(0.0);
        self.count += 1;
        self.without_density += u64::from(mass.is_none());
        self.volume.add(volume);
        self.mass.add(weight);
        for (values, &attribute) in self.values.iter_mut().zip(attributes) {
            let value = nearest(attribute);
            if value.is_nan() {
                continue;
            }
            values.present += 1;
            values.weight.add(weight);
            values.weighted.add(weight * value);
            if value <= values.range[0] || value >= values.range[1] {
                values.offer(item, attribute, value);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.without_density += other.without_density;
        self.volume.merge(other.volume);
        self.mass.merge(other.mass);
        for (values, more) in self.values.iter_mut().zip(&other.values) {
            values.present += more.present;
            values.weight.merge(more.weight);
            values.weighted.merge(more.weighted);
            more.least.into_iter().for_each(|least| values.offer_least(least));
            more.greatest.into_iter().for_each(|greatest| values.offer_greatest(greatest));
        }
    }

    /// A row with no group and no cut-off. `names` are those of the attributes.
    pub fn row(&self, names: &[&str], has_density: bool) -> StatsRow {
        let attribute = |(values, name): (&Values, &&str)| {
            let mean = Some(values.weighted.total() / values.weight.total()).filter(|mean| mean.is_finite());
            AttributeStats {
                name: (*name).into(),
                min: values.least,
                max: values.greatest.map(|(value, _)| value),
                // Rounding alone could put the mean of equal values beside them.
                mean: mean.map(|mean| mean.max(values.range[0]).min(values.range[1])),
                missing: self.count - values.present,
                greatest: values.greatest.map(|(_, id)| id),
            }
        };
        StatsRow {
            group: None,
            cutoff: None,
            count: self.count,
            volume: self.volume.total(),
            mass: has_density.then(|| self.mass.total()),
            without_density: self.without_density,
            attributes: self.values.iter().zip(names).map(attribute).collect(),
        }
    }
}
