//! From a tree to a program for one layer: names become attributes, and categories their codes.

use std::f64::consts::PI;
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::functions::{FUNCTIONS, power, remainder};
use super::graph::{Graph, MAX_STEPS, Term};
use super::program::{Operation, Program, Work};
use super::syntax::{COMPARISONS, Node, Tree};
use super::tokens::fault;
use crate::scene::column::Number;
use crate::scene::error::SceneError;
use crate::scene::interval::Interval;
use crate::scene::per::Per;
use crate::scene::summary::AttributeInfo;
use crate::scene::value_test::{ValueTest, find_attribute, numbers_of, truth, value_of};

type Result<T> = std::result::Result<T, SceneError>;

/// How to work out a value for each item.
#[derive(Debug)]
pub(crate) struct Computation {
    pub program: Program,
    /// The names that its results are the codes of, if they are categories.
    pub labels: Option<Vec<String>>,
    /// Of a mesh, what there is one result for.
    pub per: Per,
}

/// What an expression's names are looked up in.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub text: &'a str,
    pub attributes: &'a [AttributeInfo],
    /// Whether a category that the layer lacks matches nothing, and is no mistake. Numbers lack them all.
    pub is_lenient: bool,
}

impl Scope<'_> {
    pub fn condition(self, tree: &Tree) -> Result<Program> {
        let graph = Graph::default();
        let mut binder = Binder { scope: self, graph: &graph, labels: Vec::new() };
        let program = self.finish(tree, binder.truth(tree)?, None)?.program;
        if program.attributes().is_empty() {
            return Err(fault(self.text, &tree.place, "this names no attribute, so it is the same for every item"));
        }
        let most = Program::MAX_FILTER_ATTRIBUTES;
        if program.attributes().len() > most {
            let cause =
                format!("this names more than {most} attributes, which is the limit: derive a part of it first");
            return Err(fault(self.text, &tree.place, cause));
        }
        Ok(program)
    }

    pub fn value(self, tree: &Tree) -> Result<Computation> {
        let graph = Graph::default();
        let mut binder = Binder { scope: self, graph: &graph, labels: Vec::new() };
        if !binder.is_text(tree) {
            return self.finish(tree, binder.number(tree)?, None);
        }
        let code = binder.code(tree)?;
        self.finish(tree, code, Some(binder.labels))
    }

    fn finish(self, tree: &Tree, term: Term, labels: Option<Vec<String>>) -> Result<Computation> {
        let refuse = |cause: String| fault(self.text, &tree.place, cause);
        let program = term.program().ok_or_else(|| {
            let limit = format!("{MAX_STEPS} steps with {} results waiting", Program::REGISTERS);
            refuse(format!("this is beyond the limit of {limit}: derive a part of it first"))
        })?;
        let read: Vec<_> = program.attributes().into_iter().map(|attribute| &self.attributes[attribute]).collect();
        let per = read.first().map_or(Per::Instance, |info| info.per);
        match read.iter().find(|info| info.per != per) {
            None => Ok(Computation { program, labels, per }),
            Some(other) => {
                let each = |info: &AttributeInfo| format!("{:?} has a value for each {}", info.name, info.per.name());
                Err(refuse(format!("{} but {}, so they cannot be combined", each(read[0]), each(other))))
            }
        }
    }
}

struct Binder<'a, 'g> {
    scope: Scope<'a>,
    graph: &'g Graph,
    /// The texts that terms are codes of.
    labels: Vec<String>,
}

impl<'a, 'g> Binder<'a, 'g> {
    fn truth(&mut self, tree: &Tree) -> Result<Term<'g>> {
        if tree.is_condition() { self.number(tree) } else { Err(self.fault(tree, "compare this with something")) }
    }

    /// A condition is 1 or 0.
    fn number(&mut self, tree: &Tree) -> Result<Term<'g>> {
        if self.is_text(tree) {
            let numbered = self.attribute(tree).and_then(|(attribute, info)| Some((attribute, numbers_of(info)?)));
            let refusal = || self.fault(tree, "a number is needed here; categories are compared with ==, != or `in`");
            let (attribute, numbers) = numbered.ok_or_else(refusal)?;
            return Ok(self.recoded(attribute, numbers.into_iter().map(Number::to_f64)));
        }
        match &tree.node {
            Node::Number(number) => Ok(self.graph.constant(number.to_f64())),
            Node::Name(name) | Node::Text(name) => match find_attribute(self.scope.attributes, name) {
                Ok(attribute) => Ok(self.graph.add(Work::Load(attribute))),
                Err(_) if name == "pi" => Ok(self.graph.constant(PI)),
                Err(error) => match truth(name) {
                    Some(truth) => Ok(self.graph.constant(truth.to_f64())),
                    None => Err(error.at(self.scope.text, &tree.place)),
                },
            },
            Node::Negative(inner) => Ok(-self.number(inner)?),
            Node::Not(inner) => Ok(!self.truth(inner)?),
            Node::In(left, list) => self.is_among(left, list),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::Call(name, parts) => match FUNCTIONS.iter().find(|function| function.0 == *name) {
                Some((_, _, build)) => {
                    Ok(build(&parts.iter().map(|part| self.number(part)).collect::<Result<Vec<_>>>()?))
                }
                None if *name == "missing" => {
                    let value = match self.attribute(&parts[0]) {
                        Some((attribute, _)) => self.graph.add(Work::Load(attribute)),
                        None => self.number(&parts[0])?,
                    };
                    Ok(!value.equals(value))
                }
                None => self.choice(parts, Self::number),
            },
        }
    }

    fn chain(&mut self, first: &Tree, rest: &[(&'static str, Tree)]) -> Result<Term<'g>> {
        if COMPARISONS.contains(&rest[0].0) {
            // `1 < au < 2` is two comparisons.
            let mut all = self.compare(first, rest[0].0, &rest[0].1)?;
            for pair in rest.windows(2) {
                all = all & self.compare(&pair[0].1, pair[1].0, &pair[1].1)?;
            }
            return Ok(all);
        }
        let part = if matches!(rest[0].0, "and" | "or") { Self::truth } else { Self::number };
        let mut left = part(self, first)?;
        for (sign, right) in rest {
            let right = part(self, right)?;
            left = match *sign {
                "and" => left & right,
                "or" => left | right,
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                "/" => left / right,
                "%" => remainder(left, right),
                _ => power(left, right),
            };
        }
        Ok(left)
    }

    /// `if(condition, a, b)`, or `default(a, b)`.
    fn choice(&mut self, parts: &[Tree], value: fn(&mut Self, &Tree) -> Result<Term<'g>>) -> Result<Term<'g>> {
        let (condition, values) = parts.split_at(parts.len() - 2);
        let condition = condition.first().map(|condition| self.truth(condition)).transpose()?;
        let first = value(self, &values[0])?;
        Ok(condition.unwrap_or_else(|| first.equals(first)).choose(first, value(self, &values[1])?))
    }

    fn compare(&mut self, left: &Tree, sign: &str, right: &Tree) -> Result<Term<'g>> {
        match sign {
            "==" | "!=" => {
                let equal = self.is_among(left, std::slice::from_ref(right))?;
                Ok(if sign == "==" { equal } else { !equal })
            }
            ">" | ">=" => self.is_less(right, left, sign == ">"),
            _ => self.is_less(left, right, sign == "<"),
        }
    }

    fn is_less(&mut self, low: &Tree, high: &Tree, is_strict: bool) -> Result<Term<'g>> {
        let end = |end| if is_strict { Excluded(end) } else { Included(end) };
        for (side, other, is_low) in [(low, high, true), (high, low, false)] {
            let Some((attribute, info)) = self.attribute(side) else { continue };
            let Some(limit) = constant(other, self.number(other)?).map(end) else { continue };
            let range = if is_low { Interval::new(Unbounded, limit) } else { Interval::new(limit, Unbounded) };
            let test =
                ValueTest::of_range(attribute, info, range).map_err(|error| error.at(self.scope.text, &side.place))?;
            return Ok(self.graph.add(Work::Test(test)));
        }
        Ok(self.number(low)?.apply(if is_strict { Operation::Less } else { Operation::AtMost }, self.number(high)?))
    }

    /// Whether `left` equals any of `list`. What was typed makes one test of an attribute, however long the list.
    fn is_among(&mut self, left: &Tree, list: &[Tree]) -> Result<Term<'g>> {
        let attribute = self.attribute(left);
        let mut values = Vec::new();
        let mut any: Option<Term> = None;
        for item in list {
            let equal = match attribute {
                Some((_, info)) if self.is_typed(item) && (self.is_text(left) || self.is_text(item)) => {
                    values.extend(self.typed_value(item, info)?);
                    continue;
                }
                None if is_literal(left) && self.attribute(item).is_some() => {
                    self.is_among(item, std::slice::from_ref(left))?
                }
                _ if self.is_text(left) && self.is_text(item) => self.code(left)?.equals(self.code(item)?),
                _ => {
                    let terms = [self.number(left)?, self.number(item)?];
                    if let Some(value) = constant(item, terms[1]).filter(|_| attribute.is_some() && !self.is_text(left))
                    {
                        values.push(value);
                        continue;
                    }
                    terms[0].equals(terms[1])
                }
            };
            any = Some(any.map_or(equal, |any| any | equal));
        }
        let test = attribute.filter(|_| any.is_none() || !values.is_empty());
        let test = test.map(|(attribute, info)| Work::Test(ValueTest::of_values(attribute, info, values)));
        let terms = any.into_iter().chain(test.map(|test| self.graph.add(test)));
        Ok(terms.reduce(|a, b| a | b).unwrap_or(self.graph.constant(0.0)))
    }

    /// The code or the number of `info` that `tree` spells, with quotes or without.
    fn typed_value(&self, tree: &Tree, info: &AttributeInfo) -> Result<Option<Number>> {
        let text = match &tree.node {
            Node::Text(text) | Node::Name(text) => text,
            _ => &self.scope.text[tree.place.clone()],
        };
        match value_of(text, info) {
            Err(_) if self.scope.is_lenient => Ok(None),
            value => value.map(Some).map_err(|error| error.at(self.scope.text, &tree.place)),
        }
    }

    /// The position of a text among `labels`.
    fn code(&mut self, tree: &Tree) -> Result<Term<'g>> {
        match (&tree.node, self.attribute(tree).and_then(|(attribute, info)| Some((attribute, info.labels()?)))) {
            (Node::Text(text), _) => Ok(self.graph.constant(self.label(text))),
            (Node::Call("if" | "default", parts), _) => self.choice(parts, Self::code),
            (_, Some((attribute, labels))) if labels.len() <= MAX_STEPS => {
                let codes: Vec<f64> = labels.iter().map(|label| self.label(label)).collect();
                Ok(self.recoded(attribute, codes))
            }
            (_, Some(_)) => Err(self.fault(tree, format!("this has more than the {MAX_STEPS} categories that it may"))),
            _ => self.number(tree).and(Err(self.fault(tree, "a category is needed here: put a text between quotes"))),
        }
    }

    /// For each item, the one of `values` at the code of its category.
    fn recoded(&self, attribute: usize, values: impl IntoIterator<Item = f64>) -> Term<'g> {
        let code = self.graph.add(Work::Load(attribute));
        let changed = (0_u32..).map(f64::from).zip(values).filter(|(own, value)| own != value);
        changed.take(MAX_STEPS).fold(code, |so_far, (own, value)| code.equals(own).choose(value, so_far))
    }

    fn label(&mut self, text: &str) -> f64 {
        let position = self.labels.iter().position(|label| label == text).unwrap_or(self.labels.len());
        self.labels.extend((position == self.labels.len()).then(|| text.into()));
        position as f64
    }

    fn attribute(&self, tree: &Tree) -> Option<(usize, &'a AttributeInfo)> {
        let Node::Name(name) = &tree.node else { return None };
        let attributes = self.scope.attributes;
        find_attribute(attributes, name).ok().map(|attribute| (attribute, &attributes[attribute]))
    }

    fn is_text(&self, tree: &Tree) -> bool {
        match &tree.node {
            Node::Text(_) => true,
            Node::Call("if" | "default", parts) => parts[parts.len() - 2..].iter().any(|part| self.is_text(part)),
            _ => self.attribute(tree).is_some_and(|(_, info)| info.labels().is_some()),
        }
    }

    /// Whether it could spell a category: a text, a number, or a word that names no attribute.
    fn is_typed(&self, tree: &Tree) -> bool {
        is_literal(tree) || (matches!(tree.node, Node::Name(_)) && self.attribute(tree).is_none())
    }

    fn fault(&self, tree: &Tree, cause: impl Into<String>) -> SceneError {
        fault(self.scope.text, &tree.place, cause)
    }
}

fn is_literal(tree: &Tree) -> bool {
    matches!(tree.node, Node::Text(_) | Node::Number(_))
}

/// The value of `tree`, which gave `term`, if all items have the same. A whole number keeps every digit.
fn constant(tree: &Tree, term: Term) -> Option<Number> {
    match tree.node {
        Node::Number(number) => Some(number),
        _ => term.as_constant().filter(|value| !value.is_nan()).map(Number::from),
    }
}
