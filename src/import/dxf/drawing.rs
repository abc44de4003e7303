//! What a drawing defines, and where its entities are.

use std::collections::HashMap;

use glam::DVec3;

use super::colors;
use super::pairs::{Pairs, Record};
use crate::import::Fault;
use crate::import::text::decode;
use crate::scene::Color;

/// A layer's flag for being frozen, which hides it as being off does.
const FROZEN: i32 = 1;

#[derive(Clone, Copy)]
pub(super) struct LayerStyle {
    pub color: Color,
    pub is_off: bool,
}

/// Entities that others place copies of.
pub(super) struct Block<'a> {
    pub base: DVec3,
    pub entities: Pairs<'a>,
}

/// Layers and blocks are listed by their names in upper case, since case does not tell them apart.
#[derive(Default)]
pub(super) struct Drawing<'a> {
    pub layers: HashMap<Vec<u8>, LayerStyle>,
    pub blocks: HashMap<Vec<u8>, Block<'a>>,
    /// The start of each section of entities.
    pub sections: Vec<Pairs<'a>>,
}

impl<'a> Drawing<'a> {
    pub fn read(mut pairs: Pairs<'a>) -> Result<Self, Fault> {
        let mut drawing = Self::default();
        let mut record = Record::default();
        while pairs.read(&mut record)? && record.kind != b"EOF" {
            let name = || record.text(2).to_ascii_uppercase();
            match record.kind {
                b"SECTION" if name() == b"ENTITIES" => drawing.sections.push(pairs.clone()),
                b"LAYER" => {
                    let color = colors::of(&record, Color::DEFAULT, Color::DEFAULT)?;
                    let is_off = record.integer(62)? < 0 || record.integer(70)? & FROZEN != 0;
                    drawing.layers.insert(name(), LayerStyle { color, is_off });
                }
                b"BLOCK" => {
                    drawing.blocks.insert(name(), Block { base: record.point(10)?, entities: pairs.clone() });
                }
                _ => {}
            }
        }
        match record.kind {
            b"EOF" => Ok(drawing),
            // Some programs end with their entities.
            b"ENDSEC" if !drawing.sections.is_empty() => Ok(drawing),
            _ => Err(Fault::cut_short("it does not end as a DXF drawing does")),
        }
    }
}

/// A name, in which drawings before 2007 write what their code page lacks as `\U+00E9`.
pub(super) fn name_of(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let mut pieces = text.split("\\U+");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| {
        let escaped = piece
            .split_at_checked(4)
            .and_then(|(code, rest)| Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest)));
        escaped.map_or_else(|| format!("{name}\\U+{piece}"), |(character, rest)| format!("{name}{character}{rest}"))
    })
}
