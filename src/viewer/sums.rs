//! Summing and exporting the current layer on other threads, so that the window never waits for them.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::error::ViewerError;
use super::host::Event;
use super::notices::Notices;
use crate::export::{self, ExportError};
use crate::scene::round::{exponent, round_steps, rounded};
use crate::scene::{AttributeKind, ItemId, Layer, Look, Number, SceneError, Stats, StatsQuery, StatsRow};
use crate::session::Stage;

/// The most steps of a grade–tonnage curve.
const CURVE_STEPS: u32 = 60;
/// The significant digits of a figure in the panel.
const DIGITS: i32 = 4;

/// All that the sums depend on.
#[derive(Clone, PartialEq)]
struct Question {
    /// Of the layer's items.
    version: (u64, usize),
    /// Only what decides which items count, and what attributes they have.
    look: Look,
    query: StatsQuery,
    /// The cut-offs of the curve.
    steps: Vec<f64>,
}

pub struct Answer {
    /// One row, for all that passes.
    pub total: Stats,
    /// The rows that were asked for, if there are cut-offs or groups.
    pub divided: Option<Stats>,
    pub curve: Option<Stats>,
}

type Outcome = Result<Answer, SceneError>;

#[derive(Default)]
pub struct Sums {
    /// The item that was last gone to. Others may hide it, so it gets a ring whatever its size.
    pub sought: Option<ItemId>,
    wanted: Option<Question>,
    answered: Option<(Question, Outcome)>,
    /// One at a time: a slider that is dragged asks far more often than a large layer can answer.
    running: Option<JoinHandle<(Question, Layer, Outcome)>>,
    /// The copy that the last answer was worked out on, which saves making another.
    layer: Option<Layer>,
    exports: Vec<(PathBuf, JoinHandle<Result<u64, ExportError>>)>,
}

impl Sums {
    /// Works out `query` for what layer `number` of `stage` shows, unless that is known or other work must end first.
    pub fn ask(&mut self, stage: &Stage, number: usize, query: StatsQuery) {
        let Some((version, shown)) = stage.inputs().versions().nth(number).zip(stage.look_in_file(number)) else {
            return;
        };
        let grade = stage.attributes()[number].iter().find(|info| Some(&info.name) == query.of.as_ref());
        let steps = match grade.map(|info| &info.kind) {
            Some(AttributeKind::Number { typical, .. }) => steps_across(*typical),
            _ => Vec::new(),
        };
        let look = Look { filters: shown.filters, derived: shown.derived, clip: shown.clip, ..Look::default() };
        let question = Question { version, look, query, steps };
        self.wanted = Some(question.clone());
        if self.running.is_some() || !self.is_stale() {
            return;
        }
        let is_same_layer = self.answered.as_ref().is_some_and(|(old, _)| old.version == version);
        let Some(mut layer) = self.layer.take().filter(|_| is_same_layer).or_else(|| stage.layer_in_file(number))
        else {
            return;
        };
        let work = move || {
            layer.look = question.look.clone();
            let outcome = layer.derive().and_then(|()| answer(&layer, &question));
            (question, layer, outcome)
        };
        self.running = thread::Builder::new().spawn(work).ok();
    }

    /// Starts to write what layer `number` of `stage` shows.
    pub fn export(&mut self, stage: &Stage, number: usize, path: PathBuf) {
        let Some(layer) = stage.layer_in_file(number) else { return };
        let target = path.clone();
        self.exports
            .extend(thread::Builder::new().spawn(move || export::write(&layer, &target)).map(|work| (path, work)));
    }

    /// Frees the copy of a layer whose items have changed.
    pub fn forget_layer(&mut self) {
        self.layer = None;
    }

    /// Takes in the work that has ended.
    pub fn poll(&mut self, notices: &mut Notices) {
        if let Some(Ok((question, layer, outcome))) =
            self.running.take_if(|work| work.is_finished()).map(JoinHandle::join)
        {
            self.answered = Some((question, outcome));
            self.layer = Some(layer);
        }
        for (path, work) in self.exports.extract_if(.., |(_, work)| work.is_finished()) {
            let path = std::path::absolute(&path).unwrap_or(path);
            match work.join() {
                Ok(Ok(count)) => {
                    notices.tell(format!("Wrote {} items to {}", indicatif::HumanCount(count), path.display()));
                    notices.events.push(Event::Saved(path));
                }
                Ok(Err(error)) => notices.fail(ViewerError::Write { path, cause: std::io::Error::other(error) }),
                Err(_) => notices.fail(ViewerError::Write { path, cause: std::io::ErrorKind::Other.into() }),
            }
        }
    }

    /// A file that is being exported to.
    pub fn exporting(&self) -> Option<&PathBuf> {
        self.exports.first().map(|(path, _)| path)
    }

    pub fn is_busy(&self) -> bool {
        self.running.is_some() || !self.exports.is_empty()
    }

    /// Whether the answer is to an earlier question than the last.
    pub fn is_stale(&self) -> bool {
        self.answered.as_ref().map(|(question, _)| question) != self.wanted.as_ref()
    }

    pub fn answer(&self) -> Option<&Outcome> {
        self.answered.as_ref().map(|(_, outcome)| outcome)
    }
}

/// An export that is under way is finished, and not left as a draft.
impl Drop for Sums {
    fn drop(&mut self) {
        self.exports.drain(..).for_each(|(_, work)| drop(work.join()));
    }
}

/// Round cut-offs, the first of which is at or below the `range`.
fn steps_across(range: [f64; 2]) -> Vec<f64> {
    let mut steps = round_steps(range, CURVE_STEPS);
    if let [first, second, ..] = steps[..]
        && first > range[0]
    {
        steps.insert(0, rounded(first - (second - first), exponent(second - first) - 1));
    }
    steps
}

fn answer(layer: &Layer, Question { query, steps, .. }: &Question) -> Outcome {
    let above = |cutoffs: &[f64]| Stats::of(layer, &StatsQuery { cutoffs: cutoffs.into(), by: None, ..query.clone() });
    let is_divided = query.by.is_some() || !query.cutoffs.is_empty();
    Ok(Answer {
        total: above(&[])?,
        divided: is_divided.then(|| Stats::of(layer, query)).transpose()?,
        curve: (steps.len() > 1).then(|| above(steps)).transpose()?,
    })
}

/// The mass, or without a density the volume.
pub fn amount(row: &StatsRow) -> f64 {
    row.mass.unwrap_or(row.volume)
}

/// A figure for the panel: a few digits, or all of a whole part with its thousands set apart.
pub fn short(value: f64) -> String {
    match value {
        1e3..1e15 => indicatif::HumanCount(value.round() as u64).to_string(),
        _ => Number::from(rounded(value, exponent(value) + 1 - DIGITS)).to_string(),
    }
}
