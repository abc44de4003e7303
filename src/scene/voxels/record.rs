//! What a voxel holds, and the bytes that hold it.

use crate::scene::{Attribute, AttributeInfo, AttributeKind, Color, SceneError};

/// The most colours that a one-byte index can choose from.
const MAX_PALETTE: usize = 256;
/// The most attributes of a layer, which keeps a chunk's records under 256 MiB.
const MAX_ATTRIBUTES: usize = 255;
/// The size of an attribute's `f32` key.
const KEY_BYTES: usize = 4;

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

/// What every voxel of a layer holds: a colour, and four bytes for each attribute.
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
    pub fn numbers(range: [f64; 2]) -> Self {
        let kind = AttributeKind::Number { range, typical: range };
        Self { attributes: vec![AttributeInfo { name: Self::VALUE.into(), missing: 0, kind }], ..Self::default() }
    }

    /// The size of one voxel's record: its colour, then a key for each attribute.
    pub fn record_bytes(&self) -> usize {
        self.key_offset(self.attributes.len())
    }

    /// Where in a record an attribute's key starts.
    pub(crate) fn key_offset(&self, attribute: usize) -> usize {
        let color_bytes = match self.paint {
            Paint::Shared(_) => 0,
            Paint::Palette(_) => 1,
            Paint::Rgb => 3,
        };
        color_bytes + attribute * KEY_BYTES
    }

    pub(super) fn validate(&self) -> Result<(), SceneError> {
        match &self.paint {
            Paint::Palette(colors) if !(1..=MAX_PALETTE).contains(&colors.len()) => {
                Err(SceneError::Invalid(format!("a palette needs 1 to {MAX_PALETTE} colours, not {}", colors.len())))
            }
            _ if self.attributes.len() > MAX_ATTRIBUTES => Err(SceneError::Invalid(format!(
                "voxels hold at most {MAX_ATTRIBUTES} attributes, not {}: drop some, or use boxes",
                self.attributes.len()
            ))),
            _ => Ok(()),
        }
    }

    /// Fills `record` with `voxel`.
    #[inline]
    pub(super) fn encode(&self, voxel: Voxel, record: &mut [u8]) -> Result<(), SceneError> {
        let (color, keys) = record.split_at_mut(self.key_offset(0));
        let number = match (voxel, &self.paint) {
            (Voxel::Index(index), Paint::Palette(colors)) if usize::from(index) < colors.len() => {
                color[0] = index;
                None
            }
            (Voxel::Color(rgb), Paint::Rgb) => {
                color.copy_from_slice(&rgb.0[..3]);
                None
            }
            (Voxel::Number(number), _) if !keys.is_empty() => Some(number),
            (Voxel::Plain, _) => None,
            _ => return Err(self.misfit(voxel)),
        };
        match (voxel, color) {
            (Voxel::Index(_) | Voxel::Color(_), _) | (_, []) => {}
            (_, [index]) => *index = 0,
            (_, rgb) => rgb.copy_from_slice(&Color::DEFAULT.0[..3]),
        }
        for (attribute, (key, info)) in keys.chunks_exact_mut(KEY_BYTES).zip(&self.attributes).enumerate() {
            let value = number.filter(|number| attribute == 0 && number.is_finite());
            key.copy_from_slice(&info.key(value).to_le_bytes());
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
        SceneError::Invalid(format!("the voxel {voxel:?} does not suit this layer, whose voxels hold {holds}"))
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
    /// Values to colour and filter by. They are kept at single precision.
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
    pub fn numbers(values: impl Into<crate::scene::Values>) -> Self {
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
                    return Err(SceneError::Invalid(format!("index {index} is beyond a palette of {colors} colours")));
                }
                _ => indices.len(),
            },
        };
        (found == count).then_some(()).ok_or(SceneError::Length { what: "color".into(), expected: count, found })
    }

    /// The material of voxels made from the entries that are `kept`.
    pub(super) fn material(&self, kept: impl Fn(usize) -> bool + Sync) -> Material {
        let paint = match &self.colors {
            VoxelColors::Shared(color) => Paint::Shared(*color),
            VoxelColors::Palette { palette, .. } => Paint::Palette(palette.clone()),
            VoxelColors::Each(_) => Paint::Rgb,
        };
        let info = |attribute: &Attribute| Attribute::new(&attribute.name, attribute.values.select(&kept)).info();
        Material { paint, attributes: self.attributes.iter().map(info).collect() }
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
            records.extend_from_slice(&info.key(attribute.values.get(entry)).to_le_bytes());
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

    /// The [key](AttributeInfo::key) of one of its attributes: NaN if the value or the attribute is missing.
    pub fn key(&self, attribute: usize) -> f32 {
        let keys = self.record[self.material.key_offset(0)..].as_chunks().0;
        keys.get(attribute).map_or(f32::NAN, |bytes| f32::from_le_bytes(*bytes))
    }

    /// The number or category code of one of its attributes, unless it is missing.
    pub fn value(&self, attribute: usize) -> Option<f64> {
        self.material.attributes.get(attribute)?.value(self.key(attribute))
    }
}
