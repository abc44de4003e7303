//! Asking the user how an input is to be read.

use super::error::ViewerError;
use super::loader::Purpose;
use crate::import::{FaultKind, FirstRows, ImportError, Plain, ReadOption, ReadOptions};
use crate::session::{Input, Session, SessionError};

/// A loading that waits for one input's reading options.
pub struct Question {
    pub purpose: Purpose,
    pub session: Session,
    /// The input's place in that session.
    pub input: usize,
    pub first_rows: Option<FirstRows>,
    /// Why the last reading failed.
    pub failure: Option<ImportError>,
    /// Whether an answer is being tried.
    pub is_answered: bool,
}

impl Question {
    /// The question that would get a failed loading of `session` further, if there is one.
    ///
    /// While the user is answering one, any fault of that input leads back to it.
    pub fn about(error: &ViewerError, purpose: Purpose, session: Session, asked: Option<Self>) -> Option<Self> {
        let ViewerError::Session(SessionError::Import(failure)) = error else { return None };
        let is_at_fault = |input: &Input| input.source.paths().iter().any(|path| failure.path.starts_with(path));
        let asked = asked.filter(|asked| asked.is_answered && session.inputs.get(asked.input).is_some_and(is_at_fault));
        let input = asked.as_ref().map(|asked| asked.input).or_else(|| session.inputs.iter().position(is_at_fault))?;
        let is_ambiguous = failure.fault.kind == FaultKind::Ambiguous && failure.fault.option().is_some();
        (asked.is_some() || (is_ambiguous && purpose != Purpose::Reload)).then(|| Self {
            purpose,
            session,
            input,
            first_rows: failure.fault.first_rows().cloned().or(asked.and_then(|asked| asked.first_rows)),
            failure: Some(failure.clone()),
            is_answered: false,
        })
    }

    pub fn reading(&self) -> &ReadOptions {
        &self.session.inputs[self.input].reading
    }

    /// What is wrong, without the advice, which names options as they are typed.
    pub fn problem(&self) -> Option<String> {
        let fault = &self.failure.as_ref()?.fault;
        let subject = fault.place.map_or("This file".into(), |place| format!("At {place}:"));
        Some(format!("{subject} {}", Plain(&fault.cause)))
    }

    /// The option that would settle it.
    pub fn option(&self) -> Option<ReadOption> {
        self.failure.as_ref()?.fault.option()
    }

    /// The value that the reader suggests for `option`.
    pub fn suggestion(&self, option: ReadOption) -> Option<&str> {
        self.failure.as_ref()?.fault.help.as_ref()?.options().find(|named| named.0 == option)?.1
    }
}
