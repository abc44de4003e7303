//! Building a program with Rust's own operators. Constants are folded, and no work is done twice.

use std::cell::RefCell;
use std::ops;

use super::program::{Operand, Operation, Program, Work, tidy};

/// The most steps of a program. A logarithm takes about 80, and a power 250.
pub(super) const MAX_STEPS: usize = 1000;

/// Work, each piece after all that it needs.
#[derive(Default)]
pub(super) struct Graph(RefCell<Vec<Work>>);

/// A number that each item has.
#[derive(Clone, Copy)]
pub(super) struct Term<'g> {
    graph: &'g Graph,
    operand: Operand,
}

impl Graph {
    pub fn constant(&self, value: f64) -> Term<'_> {
        Term { graph: self, operand: Operand::Constant(tidy(value)) }
    }

    pub fn add(&self, work: Work) -> Term<'_> {
        let mut all = self.0.borrow_mut();
        let position = all.iter().position(|known| *known == work).unwrap_or(all.len());
        // A graph that has outgrown the limit gives no program, so nothing more need be kept.
        if position == all.len() && position <= MAX_STEPS {
            all.push(work);
        }
        Term { graph: self, operand: Operand::Result(position) }
    }
}

impl<'g> Term<'g> {
    /// Its value, if all items have the same.
    pub fn as_constant(self) -> Option<f64> {
        if let Operand::Constant(value) = self.operand { Some(value) } else { None }
    }

    /// Another term of the same graph.
    pub fn constant(self, value: f64) -> Self {
        self.graph.constant(value)
    }

    pub fn apply(self, operation: Operation, other: impl Beside<'g>) -> Self {
        let other = other.beside(self);
        match self.as_constant().zip(other.as_constant()) {
            Some((a, b)) => self.constant(operation.apply(a, b)),
            None => self.graph.add(Work::Apply(operation, [self.operand, other.operand])),
        }
    }

    /// For an operation on one number.
    pub fn map(self, operation: Operation) -> Self {
        self.apply(operation, 0.0)
    }

    pub fn is_below(self, other: impl Beside<'g>) -> Self {
        self.apply(Operation::Less, other)
    }

    pub fn is_above(self, other: impl Beside<'g>) -> Self {
        other.beside(self).is_below(self)
    }

    pub fn equals(self, other: impl Beside<'g>) -> Self {
        self.apply(Operation::Equal, other)
    }

    /// `then` where this condition holds, and `otherwise` elsewhere.
    pub fn choose(self, then: impl Beside<'g>, otherwise: impl Beside<'g>) -> Self {
        (self & then) | (!self & otherwise)
    }

    /// The same, but missing wherever `other` is.
    pub fn needing(self, other: Self) -> Self {
        self + other * 0.0
    }

    /// The steps that give it, unless they are too many or need too many registers.
    pub fn program(self) -> Option<Program> {
        let all = self.graph.0.borrow();
        if all.len() > MAX_STEPS {
            return None;
        }
        let Operand::Result(root) = self.operand else {
            return Some(Program { steps: vec![(Work::Apply(Operation::Either, [self.operand; 2]), 0)] });
        };
        let last_uses = last_uses(&all[..=root]);
        let mut holders = [None; Program::REGISTERS];
        let mut steps = Vec::new();
        for position in (0..=root).filter(|&position| last_uses[position].is_some()) {
            let mut work = all[position].clone();
            if let Work::Apply(_, operands) = &mut work {
                for operand in operands {
                    if let Operand::Result(earlier) = operand {
                        *earlier = holders.iter().position(|holder| *holder == Some(*earlier))?;
                    }
                }
            }
            let is_free = |holder: &Option<usize>| holder.is_none_or(|held| last_uses[held] <= Some(position));
            let register = holders.iter().position(is_free)?;
            holders[register] = Some(position);
            steps.push((work, register));
        }
        Some(Program { steps })
    }
}

/// For each piece of work that the last one needs, the position of the last to read it.
fn last_uses(all: &[Work]) -> Vec<Option<usize>> {
    let mut uses = vec![None; all.len()];
    uses[all.len() - 1] = Some(all.len());
    for (position, work) in all.iter().enumerate().rev() {
        let (Work::Apply(_, operands), Some(_)) = (work, uses[position]) else { continue };
        for operand in operands {
            if let Operand::Result(earlier) = *operand {
                uses[earlier].get_or_insert(position);
            }
        }
    }
    uses
}

/// A term, or a constant that can stand beside one.
pub(super) trait Beside<'g> {
    fn beside(self, term: Term<'g>) -> Term<'g>;
}

impl<'g> Beside<'g> for Term<'g> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'g> Beside<'g> for f64 {
    fn beside(self, term: Term<'g>) -> Term<'g> {
        term.constant(self)
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident => $operation:ident),*) => {
        $(impl<'g, T: Beside<'g>> ops::$name<T> for Term<'g> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.apply(Operation::$operation, other)
            }
        })*
    };
}
operators!(
    Add::add => Add,
    Sub::sub => Subtract,
    Mul::mul => Multiply,
    Div::div => Divide,
    BitAnd::bitand => Keep,
    BitOr::bitor => Either
);

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.constant(0.0) - self
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.equals(0.0)
    }
}
