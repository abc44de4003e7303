//! What a voxel holds, and the bytes that hold it.

use crate::scene::column::Encoding;
use crate::scene::{Attribute, AttributeInfo, Color, Column, Number, Scalar, SceneError};

/// The most colours that a one-byte index can choose from.
const MAX_PALETTE: usize = 256;
/// The most attributes of a layer, which keeps a chunk's records under 512 MiB.
const MAX_ATTRIBUTES: usize = 255;

/// What to put in a cell. It must suit the layer's [`Material`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voxel {
    /// Nothing in particular: the layer's first or only colour, and no values. Suits every layer.
    Plain,
    /// An entry of the layer's palette.
    Index(u8),
    /// A colour of its own.
    Color(Color),
    /// The value of the layer's first attribute, or the code of its category.
    Number(f64),
}

/// Where the colours of a layer's voxels come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    /// One colour for all, which takes no memory.
    Shared(Color),
    /// One of up to 256 colours, at one byte a voxel.
    Palette(Vec<Color>),
    /// Any colour, at three bytes a voxel.
    Rgb,
}

/// What every voxel of a layer holds: a colour, and a value of each attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Where colours come from.
    pub paint: Paint,
    /// The attributes as they were when the layer was built. Edits do not move a colour map's range.
    pub attributes: Vec<AttributeInfo>,
}

impl From<Paint> for Material {
    fn from(paint: Paint) -> Self {
        Self { paint, attributes: Vec::new() }
    }
}

impl Default for Material {
    fn default() -> Self {
        Paint::Shared(Color::DEFAULT).into()
    }
}

impl Material {
    /// What a voxel's number is called unless its source names it.
    pub const VALUE: &str = "value";

    /// A number in each voxel, named [`VALUE`](Self::VALUE), which a colour map spans over `range` by default.
    ///
    /// They are kept as `f32`, unless they are as large beside their spread as timestamps are.
    pub fn numbers(range: [f64; 2]) -> Self {
        let [low, high] = range;
        let scalar = if low.abs() > 64.0 * (high - low) { Scalar::F64 } else { Scalar::F32 };
        Self { attributes: vec![AttributeInfo::expected(Self::VALUE, range, scalar)], ..Self::default() }
    }

    /// The size of one voxel's record: its colour, then a value for each attribute.
    #[inline]
    pub fn record_bytes(&self) -> usize {
        self.value_offset(self.attributes.len())
    }

    /// Where in a record an attribute's value starts.
    #[inline]
    pub(crate) fn value_offset(&self, attribute: usize) -> usize {
        let color_bytes = match self.paint {
            Paint::Shared(_) => 0,
            Paint::Palette(_) => 1,
            Paint::Rgb => 3,
        };
        color_bytes + self.attributes[..attribute].iter().map(AttributeInfo::stored_bytes).sum::<usize>()
    }

    /// The material with room for the values of `voxel`, if this one has none and can be given it.
    pub(super) fn widened_for(&self, voxel: Voxel) -> Option<Self> {
        let wider = |(attribute, info): (usize, &AttributeInfo)| {
            let number = if let (Voxel::Number(number), 0) = (voxel, attribute) { Some(number) } else { None };
            match info.labels() {
                _ if key_for(info, number).is_some() => info.encoding,
                Some(labels) => Encoding::codes(Scalar::U32, labels.len()),
                // No wider type holds every integer of 64 bits, so one of them must stand for no value.
                None if info.stored_bytes() == 8 && !info.encoding.scalar.is_float() => {
                    Encoding { stand_in: info.encoding.stand_in.or(Some(u64::MAX)), ..info.encoding }
                }
                None => Encoding::plain(Scalar::F64),
            }
        };
        let encodings = self.attributes.iter().enumerate().map(wider);
        if encodings.clone().eq(self.attributes.iter().map(|info| info.encoding)) {
            return None;
        }
        let widen = |(info, encoding): (&AttributeInfo, Encoding)| AttributeInfo { encoding, ..info.clone() };
        Some(Self { paint: self.paint.clone(), attributes: self.attributes.iter().zip(encodings).map(widen).collect() })
    }

    /// The records of this material for `records` of `old`, which differs only in its encodings.
    pub(super) fn convert(&self, old: &Self, records: &[u8]) -> Vec<u8> {
        let mut converted = Vec::with_capacity(records.len() / old.record_bytes() * self.record_bytes());
        for record in records.chunks_exact(old.record_bytes()) {
            let (color, mut values) = record.split_at(old.value_offset(0));
            converted.extend_from_slice(color);
            for (to, from) in self.attributes.iter().zip(&old.attributes) {
                let key = from.encoding.scalar.read_key(values);
                let is_kept = to.encoding.scalar == from.encoding.scalar && from.encoding.is_present(key);
                push_key(&mut converted, &to.encoding, if is_kept { &to.encoding } else { &from.encoding }, key);
                values = &values[from.stored_bytes()..];
            }
        }
        converted
    }

    pub(super) fn validate(&self) -> Result<(), SceneError> {
        match &self.paint {
            Paint::Palette(colors) if !(1..=MAX_PALETTE).contains(&colors.len()) => {
                Err(SceneError::BadVoxels(format!("a palette needs 1 to {MAX_PALETTE} colours, not {}", colors.len())))
            }
            _ if self.attributes.len() > MAX_ATTRIBUTES => Err(SceneError::BadVoxels(format!(
                "voxels hold at most {MAX_ATTRIBUTES} attributes, not {}: drop some, or use boxes",
                self.attributes.len()
            ))),
            _ => Ok(()),
        }
    }

    /// Fills `record` with `voxel`.
    #[inline]
    pub(super) fn encode(&self, voxel: Voxel, record: &mut [u8]) -> Result<(), SceneError> {
        let (color, mut values) = record.split_at_mut(self.value_offset(0));
        let number = match (voxel, &self.paint) {
            (Voxel::Index(index), Paint::Palette(colors)) if usize::from(index) < colors.len() => {
                color[0] = index;
                None
            }
            (Voxel::Color(rgb), Paint::Rgb) => {
                color.copy_from_slice(&rgb.0[..3]);
                None
            }
            (Voxel::Number(number), _) if !values.is_empty() => Some(number),
            (Voxel::Plain, _) => None,
            _ => return Err(self.misfit(voxel)),
        };
        match (voxel, color) {
            (Voxel::Index(_) | Voxel::Color(_), _) | (_, []) => {}
            (_, [index]) => *index = 0,
            (_, rgb) => rgb.copy_from_slice(&Color::DEFAULT.0[..3]),
        }
        for (attribute, info) in self.attributes.iter().enumerate() {
            let key = key_for(info, number.filter(|_| attribute == 0)).ok_or_else(|| {
                SceneError::BadVoxels(format!("attribute {:?} cannot hold the voxel {voxel:?}", info.name))
            })?;
            info.encoding.scalar.write_key(key, values);
            values = &mut values[info.stored_bytes()..];
        }
        Ok(())
    }

    #[cold]
    fn misfit(&self, voxel: Voxel) -> SceneError {
        let holds = match &self.paint {
            Paint::Palette(colors) => format!("palette indices below {}", colors.len()),
            Paint::Rgb => "colours".into(),
            Paint::Shared(_) if self.attributes.is_empty() => "nothing, so use `Voxel::Plain`".into(),
            Paint::Shared(_) => "numbers".into(),
        };
        SceneError::BadVoxels(format!("the voxel {voxel:?} does not suit this layer, whose voxels hold {holds}"))
    }
}

/// The key that `encoding` stores for a number or for none, unless that would change it.
#[inline]
fn key_for(info: &AttributeInfo, number: Option<f64>) -> Option<u64> {
    let encoding = &info.encoding;
    match number.filter(|number| number.is_finite()) {
        Some(number) if info.is_single => Some(encoding.nearest_key(number.clamp(f32::MIN.into(), f32::MAX.into()))),
        Some(number) => encoding.exact_key(number),
        None => encoding.missing_key(),
    }
}

/// Appends, in the encoding `to`, the value that has this `key` in the encoding `from`.
#[inline]
fn push_key(records: &mut Vec<u8>, to: &Encoding, from: &Encoding, key: u64) {
    let bits = to.scalar.bits(to.key_from(from, key)).to_le_bytes();
    // A copy of known length needs no call.
    match to.scalar.bytes() {
        1 => records.push(bits[0]),
        4 => records.extend_from_slice(&bits[..4]),
        bytes => records.extend_from_slice(&bits[..bytes]),
    }
}

/// The colours of some voxels, in the order of their cells.
#[derive(Clone, Debug, PartialEq)]
pub enum VoxelColors {
    /// One colour for all.
    Shared(Color),
    /// An entry of a palette for each.
    Palette {
        /// One index for each cell.
        indices: Vec<u8>,
        /// Up to 256 colours.
        palette: Vec<Color>,
    },
    /// A colour for each.
    Each(Vec<Color>),
}

/// What the cells of a list or an array hold, one stream for each property.
#[derive(Clone, Debug, PartialEq)]
pub struct VoxelData {
    /// The colours shown unless a [`Look`](crate::Look) colours by an attribute.
    pub colors: VoxelColors,
    /// Values to colour and filter by.
    pub attributes: Vec<Attribute>,
}

impl Default for VoxelData {
    fn default() -> Self {
        VoxelColors::Shared(Color::DEFAULT).into()
    }
}

impl From<VoxelColors> for VoxelData {
    fn from(colors: VoxelColors) -> Self {
        Self { colors, attributes: Vec::new() }
    }
}

impl VoxelData {
    /// A number for each cell, named [`Material::VALUE`].
    pub fn numbers(values: impl Into<Column>) -> Self {
        Self { attributes: vec![Attribute::new(Material::VALUE, values)], ..Self::default() }
    }

    /// Checks that each stream has `count` entries that make sense.
    pub(super) fn validate(&self, count: usize) -> Result<(), SceneError> {
        self.attributes.iter().try_for_each(|attribute| attribute.validate(count))?;
        let found = match &self.colors {
            VoxelColors::Shared(_) => count,
            VoxelColors::Each(colors) => colors.len(),
            VoxelColors::Palette { indices, palette } => match indices.iter().max() {
                Some(&index) if usize::from(index) >= palette.len() => {
                    let colors = palette.len();
                    return Err(SceneError::BadVoxels(format!(
                        "index {index} is beyond a palette of {colors} colours"
                    )));
                }
                _ => indices.len(),
            },
        };
        (found == count).then_some(()).ok_or(SceneError::Length { what: "color".into(), expected: count, found })
    }

    pub(crate) fn paint(&self) -> Paint {
        match &self.colors {
            VoxelColors::Shared(color) => Paint::Shared(*color),
            VoxelColors::Palette { palette, .. } => Paint::Palette(palette.clone()),
            VoxelColors::Each(_) => Paint::Rgb,
        }
    }

    /// The material of voxels made from the entries that are `kept`.
    pub(crate) fn material(&self, kept: impl Fn(usize) -> bool + Sync) -> Material {
        let attributes = self.attributes.iter().map(|attribute| attribute.info_of(&kept)).collect();
        Material { paint: self.paint(), attributes }
    }

    /// Appends the record of one entry.
    #[inline]
    pub(super) fn append(&self, entry: usize, material: &Material, records: &mut Vec<u8>) {
        match &self.colors {
            VoxelColors::Shared(_) => {}
            VoxelColors::Palette { indices, .. } => records.push(indices[entry]),
            VoxelColors::Each(colors) => records.extend_from_slice(&colors[entry].0[..3]),
        }
        for (attribute, info) in self.attributes.iter().zip(&material.attributes) {
            push_key(records, &info.encoding, attribute.values.encoding(), attribute.values.key(entry));
        }
    }
}

/// What one voxel holds.
#[derive(Clone, Copy, Debug)]
pub struct VoxelRef<'a> {
    pub(super) material: &'a Material,
    pub(super) record: &'a [u8],
}

impl VoxelRef<'_> {
    /// Its own colour.
    pub fn color(&self) -> Color {
        match &self.material.paint {
            Paint::Shared(color) => *color,
            Paint::Palette(colors) => colors[usize::from(self.record[0])],
            Paint::Rgb => Color::rgb(self.record[0], self.record[1], self.record[2]),
        }
    }

    /// Its entry in the palette, if the layer has one.
    pub fn index(&self) -> Option<u8> {
        matches!(self.material.paint, Paint::Palette(_)).then(|| self.record[0])
    }

    /// The number or category code of one of its attributes, with every digit, unless it is missing.
    #[inline]
    pub fn number(&self, attribute: usize) -> Option<Number> {
        let encoding = &self.material.attributes.get(attribute)?.encoding;
        encoding.value(encoding.scalar.read_key(&self.record[self.material.value_offset(attribute)..]))
    }

    /// The nearest `f64` to that [number](Self::number).
    pub fn value(&self, attribute: usize) -> Option<f64> {
        self.number(attribute).map(Number::to_f64)
    }
}
