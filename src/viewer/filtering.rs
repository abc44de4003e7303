//! Editing a look's filters in the terms that the panels offer: ticked categories, and bounds that replace each other.

use std::collections::HashSet;
use std::ops::Bound;

use super::details::Details;
use super::tally::Tally;
use crate::scene::{Condition, Filter, Interval, Look, SceneError, find_name};
use crate::session::keeping_none;

/// Whether `filter` is on the attribute of `tally`, which is one of the layer's.
pub fn is_on(filter: &Filter, tally: &Tally, layer: &Details) -> bool {
    layer.tally(&filter.attribute).is_some_and(|own| std::ptr::eq(own, tally))
}

/// All that a look's lists say about the categories, or the codes, of one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Spelled as the layer spells them. Some may be absent from it for now.
    pub listed: Vec<String>,
    /// Otherwise all others are hidden, and so is an item with no value.
    pub hides_listed: bool,
}

impl Choice {
    pub const ALL: Self = Self { listed: Vec::new(), hides_listed: true };
    pub const NONE: Self = Self { listed: Vec::new(), hides_listed: false };

    pub fn of(look: &Look, tally: &Tally, layer: &Details) -> Self {
        let labels = tally.labels();
        let spelled = |text: &String| find_name(labels.iter(), text).map_or(text, |code| &labels[code]).clone();
        let choice = |filter: &Filter| match &filter.condition {
            Condition::AnyOf(listed) if is_on(filter, tally, layer) => {
                Some(Self { listed: listed.iter().map(spelled).collect(), hides_listed: filter.negate })
            }
            _ => None,
        };
        look.filters.iter().filter_map(choice).fold(Self::ALL, Self::and)
    }

    /// What both show.
    fn and(self, other: Self) -> Self {
        let (mut first, second) = if self.hides_listed { (other, self) } else { (self, other) };
        let in_second: HashSet<&String> = second.listed.iter().collect();
        let is_shown_by_second = |label: &String| in_second.contains(label) != second.hides_listed;
        first.listed.retain(is_shown_by_second);
        if first.hides_listed {
            first.listed.extend(second.listed);
        }
        first
    }

    /// Makes this all that `look` lists of the attribute.
    pub fn put(self, look: &mut Look, tally: &Tally, layer: &Details) {
        look.filters.retain(|filter| !(matches!(filter.condition, Condition::AnyOf(_)) && is_on(filter, tally, layer)));
        let attribute = tally.info.name.clone();
        if self == Self::NONE {
            look.filters.extend(keeping_none(&attribute, tally.labels().first()));
        } else if self != Self::ALL {
            look.filters.push(Filter {
                attribute,
                condition: Condition::AnyOf(self.listed),
                negate: self.hides_listed,
            });
        }
    }
}

/// Adds a filter that was typed. It replaces what was typed before for the same purpose: a bound replaces the bound on
/// that side, and a list of what to keep replaces all on its attribute. What to hide adds up.
pub fn add(look: &mut Look, mut new: Filter, layer: &Details) -> Result<(), SceneError> {
    let attributes = layer.nameable_under(look);
    new.settle(&attributes);
    Look { filters: vec![new.clone()], ..Look::default() }.resolve(&attributes)?;
    let is_expression = matches!(new.condition, Condition::Expression(_));
    let Some(tally) = layer.tally(&new.attribute).filter(|_| !is_expression) else {
        look.filters.retain(|old| *old != new);
        look.filters.push(new);
        return Ok(());
    };
    new.attribute.clone_from(&tally.info.name);
    look.filters.retain(|old| match (&mut new.condition, &old.condition) {
        _ if new.negate || !is_on(old, tally, layer) => true,
        (Condition::Range(_), _) if old.negate => true,
        (Condition::Range(range), Condition::Range(old)) => {
            *range = with_other_bound(*range, old);
            false
        }
        _ => false,
    });
    if !look.filters.contains(&new) {
        look.filters.push(new);
    }
    Ok(())
}

/// `new`, with the bound of `old` on any side where it has none, unless that would leave nothing between them.
fn with_other_bound(new: Interval, old: &Interval) -> Interval {
    let either = |new, old| if new == Bound::Unbounded { old } else { new };
    let both = Interval::new(either(new.low, old.low), either(new.high, old.high));
    let [low, high] = both.ends();
    if low < high { both } else { new }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Column, Content};
    use crate::{Boxes, Layer};

    fn layer() -> Details {
        let boxes = Boxes::new(vec![[0.0; 3]; 3]).attribute("cu", vec![0.1, 2.5, 5.0]);
        let boxes = boxes.attribute("rock", Column::categories(vec![0_u8, 1, 2], ["ore", "waste", "air"]));
        let layer = Layer::new("pit", Content::Boxes(boxes));
        Details::new(&layer, &layer.content.attributes(), (0, 0))
    }

    fn texts(look: &Look) -> String {
        look.filters.iter().map(Filter::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn typed_bound_replaces_the_bound_on_its_side() {
        for (typed, left) in [
            ("cu>=4.9 CU>=0.5", "cu=0.5.."),
            ("cu>=4.9 cu>0.5", "cu>0.5"),
            ("cu>=1 cu<=4 cu>=0.5", "cu=0.5..4"),
            ("cu<=1 cu>=4", "cu=4.."),
            ("cu=2.5 cu<2", "cu<2"),
            ("cu!=2..3 rock=ore cu>=1 rock=waste", "cu!=2..3 cu=1.. rock=waste"),
            ("rock!=air rock!=waste rock!=air", "rock!=air rock!=waste"),
        ] {
            let mut look = Look::default();
            typed.split(' ').for_each(|filter| add(&mut look, filter.parse().unwrap(), &layer()).unwrap());
            assert_eq!(texts(&look), left, "{typed}");
        }
    }

    #[test]
    fn lists_of_one_attribute_make_one_choice_that_keeps_absent_categories() {
        let layer = layer();
        for (filters, left) in [
            ("rock!=AIR cu>1 ROCK!=gone", "cu>1 rock!=gone,air"),
            ("rock!=air rock=ore,air,gone", "rock=ore,gone"),
            ("rock=ore,air rock=air,waste", "rock=air"),
            ("rock=waste rock!=waste", "rock=ore rock!=ore"),
        ] {
            let filters = filters.split(' ').map(|filter| filter.parse().unwrap()).collect();
            let mut look = Look { filters, ..Look::default() };
            Choice::of(&look, &layer.tallies[1], &layer).put(&mut look, &layer.tallies[1], &layer);
            assert_eq!(texts(&look), left);
        }
    }
}
