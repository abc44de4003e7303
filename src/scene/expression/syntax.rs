//! From tokens to a tree. It knows nothing of any layer.

use std::ops::{Range, RangeInclusive};

use super::functions::FUNCTIONS;
use super::tokens::{Token, fault, tokens};
use crate::scene::column::Number;
use crate::scene::error::SceneError;
use crate::scene::names::suggestion;

/// The most characters of an expression.
const MAX_LENGTH: usize = 4096;
/// How deep brackets, calls and signs may lie within each other.
const MAX_NESTING: usize = 32;

pub(super) const COMPARISONS: &[&str] = &["==", "!=", "<", "<=", ">", ">="];
/// The functions that take more than numbers.
const SPECIAL_FUNCTIONS: [(&str, RangeInclusive<usize>); 3] = [("if", 3..=3), ("missing", 1..=1), ("default", 2..=2)];

/// A part of an expression, and its bytes in the text.
#[derive(Debug)]
pub(super) struct Tree {
    pub node: Node,
    pub place: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Node {
    Number(Number),
    Text(String),
    Name(String),
    Negative(Box<Tree>),
    Not(Box<Tree>),
    /// Operators of one rank, from left to right. A long sum is then no deeper than a short one.
    Chain(Box<Tree>, Vec<(&'static str, Tree)>),
    In(Box<Tree>, Vec<Tree>),
    Call(&'static str, Vec<Tree>),
}

impl Tree {
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        let length = text.chars().count();
        if length > MAX_LENGTH {
            let what = "characters in an expression".into();
            return Err(SceneError::TooMany { what, found: length as u64, limit: MAX_LENGTH as u64 });
        }
        let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
        let tree = parser.any()?;
        match parser.tokens[parser.next].0 {
            Token::End => Ok(tree),
            Token::Sign(")" | "]") => Err(parser.fault("this bracket was never opened")),
            Token::Sign(",") => Err(parser.fault("write a decimal point, or a list as in: rock in (\"a\", \"b\")")),
            _ => Err(parser.fault("an operator is missing before this; put a name with spaces between backticks")),
        }
    }

    /// Whether it is true or false, whatever its names stand for.
    pub fn is_condition(&self) -> bool {
        match &self.node {
            Node::Not(_) | Node::In(..) | Node::Call("missing", _) => true,
            Node::Call("if", parts) => parts[1..].iter().all(Self::is_condition),
            Node::Chain(_, rest) => matches!(rest[0].0, "and" | "or") || COMPARISONS.contains(&rest[0].0),
            _ => false,
        }
    }

    /// The parts that `and` joins, or else the whole.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match &self.node {
            Node::Chain(first, rest) if rest[0].0 == "and" => {
                [&**first].into_iter().chain(rest.iter().map(|(_, part)| part)).flat_map(Self::conjuncts).collect()
            }
            _ => vec![self],
        }
    }
}

type Parsed = Result<Tree, SceneError>;

/// Each method reads one rank of operators, and calls the one that binds more tightly.
struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl Parser<'_> {
    fn any(&mut self) -> Parsed {
        self.chain(&["or"], |parser| parser.chain(&["and"], Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        let first = self.next;
        if self.take(&["not"]).is_none() {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.tree(first, Node::Not(inner.into())))
    }

    fn comparison(&mut self) -> Parsed {
        let first = self.next;
        let left = self.chain(COMPARISONS, Self::sum)?;
        let is_negated = self.take(&["not"]).is_some();
        if self.take(&["in"]).is_none() {
            return if is_negated { Err(self.fault("`in` is missing before this")) } else { Ok(left) };
        }
        let list = self.list()?;
        let tree = self.tree(first, Node::In(left.into(), list));
        Ok(if is_negated { self.tree(first, Node::Not(tree.into())) } else { tree })
    }

    fn sum(&mut self) -> Parsed {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "%"], Self::signed))
    }

    fn signed(&mut self) -> Parsed {
        let first = self.next;
        let Some(sign) = self.take(&["+", "-"]) else { return self.power() };
        let inner = self.nested(Self::signed)?;
        let node = match inner.node {
            node if sign == "+" => node,
            Node::Number(Number::Whole(whole)) => Node::Number(Number::Whole(-whole)),
            _ => Node::Negative(inner.into()),
        };
        Ok(self.tree(first, node))
    }

    fn power(&mut self) -> Parsed {
        let first = self.next;
        let base = self.atom()?;
        let Some(sign) = self.take(&["^"]) else { return Ok(base) };
        let exponent = self.nested(Self::signed)?;
        Ok(self.tree(first, Node::Chain(base.into(), vec![(sign, exponent)])))
    }

    fn atom(&mut self) -> Parsed {
        let first = self.next;
        let node = match self.tokens[first].0.clone() {
            Token::Sign("(") => {
                self.next += 1;
                let inner = self.nested(Self::any)?;
                return self.close(first, ")").map(|()| self.tree(first, inner.node));
            }
            Token::Name(name) if self.tokens[first + 1].0 == Token::Sign("(") => return self.call(&name),
            Token::Name(name) => Node::Name(name),
            Token::Number(number) => Node::Number(number),
            Token::Text(text) => Node::Text(text),
            Token::Sign(_) | Token::End => return Err(self.fault("a name or a number is missing here")),
        };
        self.next += 1;
        Ok(self.tree(first, node))
    }

    fn call(&mut self, name: &str) -> Parsed {
        let first = self.next;
        let all = || FUNCTIONS.iter().map(|(name, takes, _)| (*name, takes.clone())).chain(SPECIAL_FUNCTIONS);
        let Some((name, takes)) = all().find(|(known, _)| known.eq_ignore_ascii_case(name)) else {
            let nearest = suggestion(name, all().map(|(known, _)| known));
            let help = if nearest.is_empty() { "; put a name with brackets between backticks" } else { &nearest };
            return Err(self.fault(format!("there is no function {name:?}{help}")));
        };
        self.next += 1;
        let arguments = self.list()?;
        let found = arguments.len();
        let tree = self.tree(first, Node::Call(name, arguments));
        let wanted = match takes.into_inner() {
            (least, most) if (least..=most).contains(&found) => return Ok(tree),
            (1, 1) => "one value".into(),
            (least, usize::MAX) => format!("at least {least} values"),
            (least, most) if least == most => format!("{least} values"),
            (least, most) => format!("{least} or {most} values"),
        };
        Err(fault(self.text, &tree.place, format!("{name} takes {wanted}, not {found}")))
    }

    /// Values between commas, in round or square brackets.
    fn list(&mut self) -> Result<Vec<Tree>, SceneError> {
        let first = self.next;
        let opening = self.take(&["(", "["]).ok_or_else(|| self.fault("a list in brackets is missing here"))?;
        let closing = if opening == "(" { ")" } else { "]" };
        let mut items = vec![self.nested(Self::any)?];
        while self.take(&[","]).is_some() && self.tokens[self.next].0 != Token::Sign(closing) {
            items.push(self.nested(Self::any)?);
        }
        self.close(first, closing).map(|()| items)
    }

    /// Takes the bracket that closes the token at `opening`.
    fn close(&mut self, opening: usize, closing: &'static str) -> Result<(), SceneError> {
        match self.take(&[closing]) {
            Some(_) => Ok(()),
            None if self.tokens[self.next].0 == Token::End => {
                Err(fault(self.text, &self.tokens[opening].1, "this bracket is never closed"))
            }
            None => Err(self.fault(format!("an operator or `{closing}` is missing before this"))),
        }
    }

    fn chain(&mut self, signs: &[&'static str], part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let first = self.next;
        let start = part(self)?;
        let mut rest = Vec::new();
        while let Some(sign) = self.take(signs) {
            rest.push((sign, part(self)?));
        }
        Ok(if rest.is_empty() { start } else { self.tree(first, Node::Chain(start.into(), rest)) })
    }

    fn nested(&mut self, part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_NESTING {
            return Err(self.fault(format!("this is nested more than {MAX_NESTING} deep, which is the limit")));
        }
        self.depth += 1;
        let tree = part(self);
        self.depth -= 1;
        tree
    }

    fn take(&mut self, signs: &[&'static str]) -> Option<&'static str> {
        let sign = signs.iter().copied().find(|sign| self.tokens[self.next].0 == Token::Sign(sign))?;
        self.next += 1;
        Some(sign)
    }

    /// A tree of all tokens that were taken since the one at `first`.
    fn tree(&self, first: usize, node: Node) -> Tree {
        Tree { node, place: self.tokens[first].1.start..self.tokens[self.next - 1].1.end }
    }

    /// An error that points at the next token.
    fn fault(&self, cause: impl Into<String>) -> SceneError {
        fault(self.text, &self.tokens[self.next].1, cause)
    }
}
