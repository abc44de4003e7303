//! The chunks of a `.vox` file: models, palette, layers and the nodes of the scene graph.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat3, DVec3, UVec3};

use super::model::{Model, Stored};
use super::palette::default_palette;
use crate::import::error::{Fault, Place};
use crate::import::text::quoted;
use crate::scene::Color;

/// The clearest glass still shows by how it bends light. None is bent here, so it keeps this opacity.
const CLEAREST_GLASS: f64 = 0.05;
/// The type of glass in a `MATT` chunk, which came before `MATL`.
const OLD_GLASS: u32 = 2;

/// A transform, a group or a shape. One type serves, since each is a part of it.
#[derive(Default)]
pub(super) struct Node {
    pub hidden: bool,
    pub layer: Option<u32>,
    pub transform: DAffine3,
    pub children: Vec<u32>,
    pub model: Option<u32>,
}

/// All of a file that decides what is seen.
pub(super) struct Document<'a> {
    pub version: u32,
    pub models: Vec<Model<'a>>,
    /// By colour index. An alpha is that of the index's material: the editor takes no notice of the palette's own.
    pub palette: [Color; 256],
    pub nodes: HashMap<u32, Node>,
    pub hidden_layers: HashSet<u32>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Fault> {
        let mut file = Bytes { rest: bytes, offset: 0 };
        file.take(4)?;
        let mut document = Self {
            version: file.word()?,
            models: Vec::new(),
            palette: default_palette(),
            nodes: HashMap::new(),
            hidden_layers: HashSet::new(),
        };
        let (id, _, mut chunks) = file.chunk()?;
        if id != b"MAIN" {
            return Err(Fault::malformed("the first chunk is not MAIN").at(Place::Byte(8)));
        }
        let mut size = None;
        let mut transparencies = HashMap::new();
        while !chunks.rest.is_empty() {
            let (id, mut content, _) = chunks.chunk()?;
            match id {
                b"SIZE" => size = Some(content.size()?),
                b"XYZI" => document.models.push(content.listed_model(size.take())?),
                b"TDCZ" => document.models.push(content.compressed_model()?),
                b"RGBA" => {
                    // Some writers stop after the last colour that they use.
                    let colors = content.rest.as_chunks().0;
                    document.palette[1..]
                        .iter_mut()
                        .zip(colors)
                        .for_each(|(entry, &color)| *entry = Color(color).with_alpha(1.0));
                }
                // A material that is cut short is left out, since the shape is still worth seeing.
                b"MATL" | b"MATT" => transparencies.extend(content.transparency(id).ok()),
                b"LAYR" => {
                    let layer = content.word()?;
                    document.hidden_layers.extend(content.dictionary()?.is_hidden().then_some(layer));
                }
                b"nTRN" | b"nGRP" | b"nSHP" => {
                    let number = content.word()?;
                    if document.nodes.insert(number, content.node(id)?).is_some() {
                        return Err(content.fault(format!("a second node has the number {number}")));
                    }
                }
                _ => {}
            }
        }
        for (index, color) in (0..).zip(&mut document.palette).skip(1) {
            let transparency = transparencies.get(&index).copied().filter(|share: &f64| *share > 0.0).unwrap_or(0.0);
            *color = color.with_alpha((1.0 - transparency).max(CLEAREST_GLASS));
        }
        Ok(document)
    }
}

/// The keys and values that describe a node, a layer or a key frame.
struct Dictionary<'a>(Vec<[&'a [u8]; 2]>);

impl Dictionary<'_> {
    fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find(|[own, _]| *own == key.as_bytes()).map(|[_, value]| String::from_utf8_lossy(value).into())
    }

    fn is_hidden(&self) -> bool {
        self.get("_hidden").is_some_and(|value| value == "1")
    }

    fn frame(&self) -> i64 {
        self.get("_f").and_then(|frame| frame.trim().parse().ok()).unwrap_or(0)
    }

    fn transform(&self) -> Result<DAffine3, String> {
        let mut transform = DAffine3::IDENTITY;
        if let Some(text) = self.get("_r") {
            let matrix = text.trim().parse().ok().and_then(rotation);
            transform.matrix3 = matrix.ok_or_else(|| format!("{} is not a rotation", quoted(&text)))?;
        }
        if let Some(text) = self.get("_t") {
            let steps: Option<Vec<i32>> = text.split_whitespace().map(|step| step.parse().ok()).collect();
            let Some(&[x, y, z]) = steps.as_deref() else {
                return Err(format!("{} is not a translation", quoted(&text)));
            };
            transform.translation = DVec3::new(x.into(), y.into(), z.into());
        }
        Ok(transform)
    }
}

/// Unpacks a signed permutation: two bits each for the columns of the first two rows' entries, then three signs.
fn rotation(bits: u8) -> Option<DMat3> {
    let first = usize::from(bits & 3);
    let second = usize::from(bits >> 2 & 3);
    (first != second && first < 3 && second < 3).then(|| {
        let row = |row: usize, column: usize| DVec3::AXES[column] * if bits >> (4 + row) & 1 == 0 { 1.0 } else { -1.0 };
        DMat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second)).transpose()
    })
}

/// What is left of a file or a chunk. Counts are never trusted: each item read takes bytes, so the bytes run out.
struct Bytes<'a> {
    rest: &'a [u8],
    /// Of `rest` in the file.
    offset: u64,
}

impl<'a> Bytes<'a> {
    fn fault(&self, cause: String) -> Fault {
        Fault::malformed(cause).at(Place::Byte(self.offset))
    }

    fn take(&mut self, count: u64) -> Result<&'a [u8], Fault> {
        let parts = usize::try_from(count).ok().and_then(|count| self.rest.split_at_checked(count));
        let (taken, rest) = parts.ok_or_else(|| {
            Fault::cut_short(format!("{count} bytes should follow byte {}, and {} do", self.offset, self.rest.len()))
        })?;
        self.rest = rest;
        self.offset += count;
        Ok(taken)
    }

    fn word(&mut self) -> Result<u32, Fault> {
        Ok(u32::from_le(bytemuck::pod_read_unaligned(self.take(4)?)))
    }

    fn part(&mut self, length: u32) -> Result<Self, Fault> {
        Ok(Self { offset: self.offset, rest: self.take(length.into())? })
    }

    /// A chunk's id, content and children.
    fn chunk(&mut self) -> Result<(&'a [u8], Self, Self), Fault> {
        let id = self.take(4)?;
        let content = self.word()?;
        let children = self.word()?;
        Ok((id, self.part(content)?, self.part(children)?))
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        (0..self.word()?).map(|_| item(self)).collect()
    }

    fn string(&mut self) -> Result<&'a [u8], Fault> {
        self.word().and_then(|length| self.take(length.into()))
    }

    fn dictionary(&mut self) -> Result<Dictionary<'a>, Fault> {
        self.list(|bytes| Ok([bytes.string()?, bytes.string()?])).map(Dictionary)
    }

    fn size(&mut self) -> Result<UVec3, Fault> {
        Ok(UVec3::new(self.word()?, self.word()?, self.word()?))
    }

    fn listed_model(&mut self, size: Option<UVec3>) -> Result<Model<'a>, Fault> {
        let size = size.ok_or_else(|| self.fault("a model's voxels come before its size".into()))?;
        let count = u64::from(self.word()?);
        let (voxels, _) = self.take(count * 4)?.as_chunks();
        Model::new(size, Stored::Listed(voxels)).map_err(|cause| self.fault(cause))
    }

    fn compressed_model(&mut self) -> Result<Model<'a>, Fault> {
        let size = self.size()?;
        Model::new(size, Stored::Compressed(self.rest)).map_err(|cause| self.fault(cause))
    }

    /// A material's colour index, and the share of light that it lets through.
    fn transparency(&mut self, id: &[u8]) -> Result<(u32, f64), Fault> {
        let index = self.word()?;
        if id == b"MATT" {
            let is_glass = self.word()? == OLD_GLASS;
            return Ok((index, if is_glass { f32::from_bits(self.word()?).into() } else { 0.0 }));
        }
        let material = self.dictionary()?;
        // The editor has had three names for it.
        let keys: &[&str] = match material.get("_type").as_deref() {
            Some("_glass") => &["_trans", "_alpha", "_weight"],
            Some("_blend") => &["_trans", "_alpha"],
            _ => &[],
        };
        Ok((index, keys.iter().find_map(|key| material.get(key)?.trim().parse().ok()).unwrap_or(0.0)))
    }

    /// A node, after its number. Of its key frames, the earliest is in force.
    fn node(&mut self, id: &[u8]) -> Result<Node, Fault> {
        let mut node = Node { hidden: self.dictionary()?.is_hidden(), ..Node::default() };
        match id {
            b"nTRN" => {
                node.children = vec![self.word()?];
                let _reserved = self.word()?;
                node.layer = Some(self.word()?);
                if let Some(key) = self.list(Self::dictionary)?.iter().min_by_key(|key| key.frame()) {
                    node.transform = key.transform().map_err(|cause| self.fault(cause))?;
                }
            }
            b"nGRP" => node.children = self.list(Self::word)?,
            _ => {
                let keys = self.list(|bytes| Ok((bytes.word()?, bytes.dictionary()?.frame())))?;
                node.model = keys.into_iter().min_by_key(|&(_, frame)| frame).map(|(model, _)| model);
            }
        }
        Ok(node)
    }
}
