//! The colours that a file gives a shape.

use crate::import::Report;
use crate::scene::{Attribute, Color, Content, Layer, Look};

#[derive(Clone, Debug)]
pub(in crate::import) enum Paint {
    /// One colour, which an attribute's colours replace.
    Plain(Color),
    Vertices(Vec<Color>),
    /// One for each triangle, segment or block.
    Items(Vec<Color>),
}

impl Default for Paint {
    fn default() -> Self {
        Self::Plain(Color::DEFAULT)
    }
}

impl Paint {
    /// The same, as one colour if all are alike.
    pub fn simplified(self) -> Self {
        match &self {
            Self::Vertices(colors) | Self::Items(colors) if colors.iter().all(|color| *color == colors[0]) => {
                colors.first().copied().map(Self::Plain).unwrap_or_default()
            }
            _ => self,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Plain(_))
    }
}

/// A layer that is coloured by the attribute that is to be `shown`, if there is one.
pub(in crate::import) fn show(name: String, content: Content, shown: Option<Attribute>, report: &mut Report) -> Layer {
    let look = shown.map_or_else(Look::default, |attribute| Look::color_by(attribute.name));
    report.tell_colors(&look);
    Layer { look, ..Layer::new(name, content) }
}
