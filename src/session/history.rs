//! Undo and redo, as a stack of sessions.

use std::collections::VecDeque;

use super::input::Source;
use super::value::Session;

/// The states that a session has been in. The picture's size and the time of an animation are no part of one.
///
/// ```
/// use gigacube::session::{History, Session};
///
/// let mut session = Session::default();
/// let mut history = History::default();
/// history.record(&session);
/// session.picture.title = "Pit 3".into();
/// history.record(&session);
/// assert_eq!(history.undo(&session).unwrap().picture.title, "");
/// assert_eq!(history.redo(&session).unwrap().picture.title, "Pit 3");
/// ```
#[derive(Clone, Debug, Default)]
pub struct History {
    /// From the oldest to the present one.
    done: VecDeque<Session>,
    /// The next to be redone is last.
    undone: Vec<Session>,
}

impl History {
    /// The most steps that can be undone.
    pub const MAX_STEPS: usize = 1000;

    /// Whether nothing has been recorded.
    pub fn is_empty(&self) -> bool {
        self.done.is_empty()
    }

    /// Whether `session` is in the present state.
    pub fn is_at(&self, session: &Session) -> bool {
        self.done.back().is_some_and(|present| at_moment_of(session, present) == *session)
    }

    /// Makes `session` the present state, and says whether it is a new one. What was undone can then not be redone.
    ///
    /// When a program's own layers change it starts afresh, since it would otherwise keep all that they ever held.
    pub fn record(&mut self, session: &Session) -> bool {
        if self.is_at(session) {
            return false;
        }
        let is_open = |source: &Source| session.inputs.iter().any(|input| input.source == *source);
        let is_replaced = |last: &Session| {
            last.inputs.len() <= session.inputs.len()
                && last.inputs.iter().any(|input| matches!(input.source, Source::Memory(_)) && !is_open(&input.source))
        };
        if self.done.back().is_some_and(is_replaced) {
            self.done.clear();
        }
        self.undone.clear();
        self.done.push_back(session.clone());
        self.done.drain(..self.done.len().saturating_sub(Self::MAX_STEPS + 1));
        true
    }

    /// Whether there is a state before the present one.
    pub fn can_undo(&self) -> bool {
        self.done.len() > 1
    }

    /// Whether there is one after it.
    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Goes back to the state before the present one, and gives it with the size and the time of `now`.
    pub fn undo(&mut self, now: &Session) -> Option<Session> {
        let can_undo = self.can_undo();
        self.undone.push(self.done.pop_back_if(|_| can_undo)?);
        self.done.back().map(|state| at_moment_of(now, state))
    }

    /// The reverse of [`undo`](Self::undo).
    pub fn redo(&mut self, now: &Session) -> Option<Session> {
        self.done.push_back(self.undone.pop()?);
        self.done.back().map(|state| at_moment_of(now, state))
    }
}

fn at_moment_of(now: &Session, state: &Session) -> Session {
    Session { size: now.size, time: now.time, ..state.clone() }
}
