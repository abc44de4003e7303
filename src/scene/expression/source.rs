//! An expression as it was typed.

use std::fmt;

use super::bind::{Computation, Scope};
use super::program::Program;
use super::syntax::{Node, Tree};
use super::tokens::{KEYWORDS, Token, fault, tokens};
use crate::scene::error::SceneError;
use crate::scene::summary::AttributeInfo;

/// Arithmetic, comparisons and logic over an item's attributes, as in `au > 2 and (rock == "ore" or z < 350)`.
///
/// It is made by parsing a [`Filter`](crate::scene::Filter) or a [`Formula`](crate::scene::Formula).
/// `docs/expressions.md` describes the language.
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    /// Whether a category that the layer lacks matches nothing, and is no mistake.
    pub(crate) is_lenient: bool,
}

impl Expression {
    pub(in crate::scene) fn new(text: &str) -> Self {
        Self { text: text.trim().into(), is_lenient: false }
    }

    /// Checks all that can be checked with no layer.
    pub(in crate::scene) fn check(&self) -> Result<(), SceneError> {
        Tree::parse(&self.text).map(drop)
    }

    /// The same for one that must be true or false.
    pub(in crate::scene) fn check_condition(&self) -> Result<(), SceneError> {
        let tree = Tree::parse(&self.text)?;
        if tree.is_condition() { Ok(()) } else { Err(fault(&self.text, &tree.place, "compare this with something")) }
    }

    /// Whether it only compares the attribute `name` with one number or word.
    pub(in crate::scene) fn only_compares(&self, name: &str) -> bool {
        let Ok(Tree { node: Node::Chain(left, rest), .. }) = Tree::parse(&self.text) else { return false };
        let [(_, right)] = &rest[..] else { return false };
        let unsigned = if let Node::Negative(inner) = &right.node { inner } else { right };
        matches!(&left.node, Node::Name(own) if own == name)
            && (matches!(unsigned.node, Node::Number(_)) || matches!(right.node, Node::Name(_)))
            && !self.is_unmistakable()
    }

    /// Whether it has signs that names and categories hardly ever do.
    pub(in crate::scene) fn is_unmistakable(&self) -> bool {
        let mut words = self.text.split(|character: char| character.is_whitespace() || "()".contains(character));
        ["==", "\"", "`", "&&", "||"].iter().any(|sign| self.text.contains(sign))
            || words.any(|word| KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(word)))
    }

    /// A program for each part that `and` joins, for a layer with these attributes.
    pub(in crate::scene) fn conditions(&self, attributes: &[AttributeInfo]) -> Result<Vec<Program>, SceneError> {
        let scope = self.scope(attributes);
        Tree::parse(&self.text)?.conjuncts().into_iter().map(|part| scope.condition(part)).collect()
    }

    /// How to work it out for a layer with these attributes.
    pub(in crate::scene) fn computation(&self, attributes: &[AttributeInfo]) -> Result<Computation, SceneError> {
        self.scope(attributes).value(&Tree::parse(&self.text)?)
    }

    /// The name that `text` is, with backticks or without.
    pub(in crate::scene) fn name(text: &str) -> Option<String> {
        match tokens(text).ok()?.as_slice() {
            [(Token::Name(name), _), (Token::End, _)] => Some(name.clone()),
            _ => None,
        }
    }

    fn scope<'a>(&'a self, attributes: &'a [AttributeInfo]) -> Scope<'a> {
        Scope { text: &self.text, attributes, is_lenient: self.is_lenient }
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
