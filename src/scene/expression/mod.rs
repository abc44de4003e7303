//! Expressions over an item's attributes, from text to a program that the CPU and the GPU run alike.
//!
//! `tokens` and `syntax` read the text. `bind` looks its names up in one layer, and builds a `graph` of the few operations
//! that `program` defines. All `functions` are made of those, so each is written once and rounds alike everywhere.

mod bind;
mod functions;
mod graph;
mod program;
mod source;
mod syntax;
mod tokens;

pub use program::Program;
pub use source::Expression;

pub(crate) use bind::Computation;
pub(crate) use program::{Operand, Operation, Work};
