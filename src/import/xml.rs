//! An XML document as a tree.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::Fault;

/// The deepest nesting of elements.
const MAX_DEPTH: usize = 64;
/// The most tags and texts. A stack may have several for each plane.
const MAX_PARTS: usize = 1 << 22;

#[derive(Default)]
pub(super) struct Element<'a> {
    /// Without its prefix.
    pub name: String,
    attributes: Vec<(String, String)>,
    /// Its own text, without entities.
    pub text: Cow<'a, str>,
    pub children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    /// The root. If the text is only the start of the document, `open` elements are still to be closed at its end.
    pub fn parse(text: &'a str, open: usize) -> Result<Self, Fault> {
        let mut reader = Reader::from_str(text);
        let mut current = Self::default();
        let mut parents = Vec::new();
        for _ in 0..MAX_PARTS {
            match reader.read_event().map_err(Fault::damaged)? {
                Event::Start(_) if parents.len() == MAX_DEPTH => {
                    return Err(Fault::too_large(format!(
                        "nests its XML more than {MAX_DEPTH} deep, which is the limit"
                    )));
                }
                Event::Start(tag) => parents.push(std::mem::replace(&mut current, Self::new(&tag)?)),
                Event::Empty(tag) => current.children.push(Self::new(&tag)?),
                Event::End(_) => current = current.within(parents.pop().unwrap_or_default()),
                Event::Text(text) => current.add_text(text.into_inner()),
                Event::Eof if parents.len() > open => return Err(Fault::cut_short("its XML does not end")),
                Event::Eof => {
                    let document = parents.into_iter().rfold(current, Self::within);
                    return document.children.into_iter().next().ok_or_else(|| Fault::damaged("its XML is empty"));
                }
                _ => {}
            }
        }
        Err(Fault::too_large(format!("has more than {MAX_PARTS} tags and texts in its XML, which is the limit")))
    }

    fn new(tag: &BytesStart) -> Result<Self, Fault> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(Fault::damaged)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value.clone());
            attributes.push((attribute.key.0.into(), value.into()));
        }
        Ok(Self { name: tag.local_name().into_inner().into(), attributes, ..Self::default() })
    }

    /// Becomes the last child of `parent`.
    fn within(self, mut parent: Self) -> Self {
        parent.children.push(self);
        parent
    }

    fn add_text(&mut self, text: Cow<'a, str>) {
        if !text.trim_ascii().is_empty() {
            self.text += text;
        }
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.trim())
    }

    /// The children of one name.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }
}
