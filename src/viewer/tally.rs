//! Histograms of numbers, and counts of categories and codes.

use std::collections::HashMap;

use crate::import::Report;
use crate::parallel;
use crate::scene::{AttributeInfo, AttributeKind, Content, Number};

const BINS: usize = 64;

/// An attribute, and how its values are spread.
#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub info: AttributeInfo,
    /// For numbers, the items in each equal step of the range without outliers.
    pub histogram: Vec<u64>,
    /// The items that have each of the [`labels`](Self::labels).
    pub counts: Vec<u64>,
    codes: Vec<String>,
    /// What some of the labels stand for.
    meanings: HashMap<String, String>,
}

impl Tally {
    /// Tallies each of `attributes`, which are those of `content`.
    pub fn of(content: &Content, attributes: &[AttributeInfo]) -> Vec<Self> {
        let tally = |(index, info): (usize, &AttributeInfo)| Self::new(info, content.items().values(index));
        parallel::each(attributes.iter().enumerate(), tally)
    }

    fn new(info: &AttributeInfo, values: impl Iterator<Item = Option<f64>>) -> Self {
        let mut histogram = Vec::new();
        let mut counts = vec![0; info.labels().map_or(info.codes.len(), <[String]>::len)];
        match info.kind {
            AttributeKind::Category { .. } => values.flatten().for_each(|code| counts[code as usize] += 1),
            AttributeKind::Number { typical: [low, high], .. } => {
                histogram = vec![0; BINS];
                let scale = BINS as f64 / (high - low);
                let codes: Vec<f64> = info.codes.iter().map(|code| code.to_f64()).collect();
                for value in values.flatten() {
                    if (low..=high).contains(&value) {
                        histogram[(((value - low) * scale) as usize).min(BINS - 1)] += 1;
                    }
                    if let Some(count) = counts.get_mut(codes.partition_point(|&code| code < value)) {
                        *count += 1;
                    }
                }
            }
        }
        let codes = info.codes.iter().map(Number::to_string).collect();
        Self { info: info.clone(), histogram, counts, codes, meanings: HashMap::new() }
    }

    /// The categories, or the numbers if they are a few whole ones, as a filter names them.
    pub fn labels(&self) -> &[String] {
        self.info.labels().unwrap_or(&self.codes)
    }

    /// Learns what the labels stand for from the file's format.
    pub fn take_meanings(&mut self, report: &Report) {
        let meaning = |label: &String| Some((label.clone(), report.category_name(&self.info.name, label)?.into()));
        self.meanings = self.labels().iter().filter_map(meaning).collect();
    }

    /// A label, and what it stands for if that is known.
    pub fn caption(&self, label: &str) -> String {
        self.meanings.get(label).map_or_else(|| label.into(), |meaning| format!("{label} {meaning}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Boxes;
    use crate::scene::Column;

    #[test]
    fn tally_leaves_out_missing_values_and_sentinels() {
        let rock = Column::categories(vec![1, 1, 0, Column::MISSING_CODE, 1], ["a", "b"]);
        let boxes = Boxes::new(vec![[0.0; 3]; 5]).attribute("grade", vec![0.0, 64.0, 10.5, f64::NAN, -1e30]);
        let content = Content::Boxes(boxes.attribute("rock", rock).attribute("zone", vec![70, 3, 70, 70, 5]));
        let [grade, rock, zone] = Tally::of(&content, &content.attributes()).try_into().unwrap();
        let filled: Vec<_> = grade.histogram.into_iter().enumerate().filter(|bin| bin.1 > 0).collect();
        assert_eq!(filled, [(0, 1), (10, 1), (63, 1)]);
        assert_eq!(rock.counts, [1, 3]);
        assert_eq!((zone.labels().join(" "), zone.counts), ("3 5 70".into(), vec![1, 1, 3]));
    }
}
