//! The result of reading.

use super::info::Info;
use super::message::{Spelling, message};
use super::report::{Format, Report};
use super::text::quoted;
use crate::scene::Layer;

/// What one input holds.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The layers, in the file's coordinates, each with the look that suits it.
    pub layers: Vec<Layer>,
    /// How the file was read. It displays as a line or two.
    pub report: Report,
}

impl Imported {
    /// Wraps layers that came from no file, so that [`info`](Self::info) can describe them.
    pub fn generated(layers: Vec<Layer>) -> Self {
        Self { layers, report: Report::new(Format::Demo) }
    }

    /// Measures the layers: their bounds, and the range or the categories of each attribute.
    pub fn info(&self) -> Info {
        Info::new(&self.layers, &self.report)
    }

    pub(super) fn single(layer: Layer, report: Report) -> Self {
        Self { layers: vec![layer], report }
    }

    /// The layers of all `parts`, each with its own report. Their warnings become the whole's, and name their layer.
    pub(super) fn joined(mut report: Report, parts: Vec<Self>) -> Self {
        let is_alone = parts.len() == 1;
        let mut layers = Vec::new();
        for Self { layers: own, report: mut part } in parts {
            for warning in &part.warnings {
                report.warn(match &own[..] {
                    [layer] if !is_alone => message![format!("in {}, ", quoted(&layer.name)), warning.clone()],
                    _ => warning.clone(),
                });
            }
            if is_alone {
                let steps = [std::mem::take(&mut report.steps), part.steps.clone()].concat();
                report = Report { format: report.format, steps, warnings: report.warnings, ..part.clone() };
                report.layers.clear();
            }
            report.stretch = report.stretch.or(part.stretch);
            part.layers.resize(own.len(), Report { layers: Vec::new(), ..part.clone() });
            report.layers.append(&mut part.layers);
            layers.extend(own);
        }
        Self { layers, report }
    }

    /// The same for an input of this `format` that only holds others. A lone one is left as it is.
    pub(super) fn gathered(format: Format, mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::joined(Report::new(format), parts) }
    }

    /// Completes the report, for a caller who has that `spelling` of options.
    pub(super) fn finished(mut self, spelling: Spelling) -> Self {
        self.report.count_items(&self.layers);
        self.report.respell(spelling);
        self
    }
}
