//! Words for a person that may name a reading option, which each caller spells in its own way.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Deref, Range};

/// One of the [`ReadOptions`](super::ReadOptions), as a message names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadOption {
    /// The columns of the centres.
    Position,
    /// The edge lengths.
    BoxSize,
    /// The order of an array's axes.
    AxisOrder,
    /// The turn about Z.
    RotateZ,
    /// The kind of layer.
    Kind,
    /// The size of the bins.
    VoxelSize,
    /// The value that means "nothing here".
    Empty,
    /// Whether values such as −99 stay numbers.
    KeepStandIns,
    /// The size of a crowd.
    Copies,
    /// How dips are measured.
    Dip,
    /// The decimal mark.
    Decimal,
    /// The array of an archive.
    Array,
}

impl ReadOption {
    /// The name of its field.
    pub fn name(self) -> &'static str {
        match self {
            Self::Position => "position",
            Self::BoxSize => "box_size",
            Self::AxisOrder => "axis_order",
            Self::RotateZ => "rotate_z",
            Self::Kind => "kind",
            Self::VoxelSize => "voxel_size",
            Self::Empty => "empty",
            Self::KeepStandIns => "keep_stand_ins",
            Self::Copies => "copies",
            Self::Dip => "dip",
            Self::Decimal => "decimal",
            Self::Array => "array",
        }
    }

    /// The option with a value, as part of a message.
    pub(super) fn to(self, value: impl Into<String>) -> Message {
        Message::naming(self, Some(value.into()), Spelling::default())
    }
}

/// Writes an option, and perhaps a value for it, as the person who reads a message would type them.
///
/// The default writes `` `box_size` `` and `` `box_size=10` ``.
#[derive(Clone, Copy, Debug)]
pub struct Spelling(pub fn(ReadOption, Option<&str>) -> String);

/// A spelling changes nothing that is read, so it makes no options differ.
impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Default for Spelling {
    fn default() -> Self {
        Self(|option, value| match value {
            Some(value) => format!("`{}={value}`", option.name()),
            None => format!("`{}`", option.name()),
        })
    }
}

/// A place in a [`Message`] that names an option.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Mention {
    bytes: Range<usize>,
    option: ReadOption,
    value: Option<String>,
}

/// Text that knows which options it names. It may quote a file, so print it through [`Plain`](super::Plain).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    text: Box<str>,
    mentions: Box<[Mention]>,
}

/// Joins text, options and other messages into one [`Message`].
macro_rules! message {
    ($($part:expr),+ $(,)?) => { $crate::import::Message::default()$(.then($part))+ };
}
pub(super) use message;

impl Message {
    /// The options that it names, each with the value that it suggests.
    pub fn options(&self) -> impl Iterator<Item = (ReadOption, Option<&str>)> {
        self.mentions.iter().map(|mention| (mention.option, mention.value.as_deref()))
    }

    fn naming(option: ReadOption, value: Option<String>, Spelling(spell): Spelling) -> Self {
        let text = spell(option, value.as_deref());
        Self { mentions: [Mention { bytes: 0..text.len(), option, value }].into(), text: text.into() }
    }

    pub(super) fn then(self, more: impl Into<Self>) -> Self {
        let Self { text, mentions } = more.into();
        let start = self.text.len();
        let moved =
            |mention: Mention| Mention { bytes: start + mention.bytes.start..start + mention.bytes.end, ..mention };
        let mentions = self.mentions.into_iter().chain(mentions.into_iter().map(moved)).collect();
        Self { text: [self.text, text].concat().into(), mentions }
    }

    pub(super) fn respell(&mut self, spelling: Spelling) {
        let Self { text, mentions } = std::mem::take(self);
        let mut spelt = Self::default();
        let mut done = 0;
        for Mention { bytes, option, value } in mentions {
            spelt = spelt.then(&text[done..bytes.start]).then(Self::naming(option, value, spelling));
            done = bytes.end;
        }
        *self = spelt.then(&text[done..]);
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<ReadOption> for Message {
    fn from(option: ReadOption) -> Self {
        Self::naming(option, None, Spelling::default())
    }
}

impl Deref for Message {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Borrow<str> for Message {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl PartialEq<&str> for Message {
    fn eq(&self, other: &&str) -> bool {
        *self.text == **other
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
