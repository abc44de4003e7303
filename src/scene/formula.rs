//! An attribute that is worked out from others.

use std::{fmt, str::FromStr};

use super::error::SceneError;
use super::expression::{Computation, Expression};
use super::summary::{AttributeInfo, AttributeKind};

/// Gives each item a new attribute. As text it is `cueq = cu + 0.6 * au`.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// The new attribute's name.
    pub name: String,
    /// Its value: a number, a category, or a condition, which gives 1 or 0.
    pub expression: Expression,
}

impl Formula {
    /// How to work it out from these attributes, and what is known of the result before that is done.
    pub(crate) fn resolve(&self, attributes: &[AttributeInfo]) -> Result<(Computation, AttributeInfo), SceneError> {
        let name = &self.name;
        if attributes.iter().any(|info| info.name == *name) {
            return Err(SceneError::BadLook(format!("there is an attribute {name:?} already: derive another name")));
        }
        let computation = self.expression.computation(attributes)?;
        let mut info = AttributeInfo::planned(name, &self.to_string(), computation.per);
        if let Some(labels) = computation.labels.clone() {
            info.kind = AttributeKind::Category { labels };
        }
        Ok((computation, info))
    }
}

impl FromStr for Formula {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        let name_of = |text: &str| match text.trim() {
            quoted if quoted.starts_with('`') => Expression::name(quoted),
            plain => (!plain.ends_with(['<', '>', '!'])).then(|| plain.into()),
        };
        // A name between backticks may hold `=`.
        let split = |(at, _): (usize, &str)| Some((name_of(&text[..at])?, &text[at + 1..]));
        match text.match_indices('=').find_map(split) {
            Some((name, value)) if !name.is_empty() && !value.starts_with('=') => {
                let expression = Expression::new(value);
                expression.check().map(|()| Self { name, expression })
            }
            _ => Err(SceneError::bad_text(text, "a formula", "write a name and its value, as in cueq = cu + 0.6 * au")),
        }
    }
}

/// Writes the text that parses back to this formula.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, expression } = self;
        match Expression::name(name) {
            Some(read) if read == *name => write!(f, "{name} = {expression}"),
            _ => write!(f, "`{}` = {expression}", name.replace('\\', "\\\\").replace('`', "\\`")),
        }
    }
}
