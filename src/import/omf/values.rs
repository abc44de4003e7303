//! What an element's vertices, faces or blocks carry.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec2};

use crate::import::columns::{Column, Numbers};
use crate::import::shapes::Drape;
use crate::import::{Fault, image};
use crate::memory;
use crate::parallel;
use crate::scene::{Attribute, Classes, Color, Content, Layer, Texture, Wrap};

/// The most texels of a picture.
const MAX_TEXELS: u64 = 1 << 28;

/// What there is one value for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(super) enum Location {
    #[serde(alias = "vertices")]
    Vertices,
    /// Segments, triangles, the cells of a grid, or whole blocks.
    #[serde(alias = "segments", alias = "faces", alias = "cells")]
    Primitives,
    Subblocks,
    #[serde(other)]
    Other,
}

/// The colours that the file gives an attribute's values.
#[derive(Clone, Debug)]
pub(super) enum Style {
    /// One for each category.
    Categories(Vec<Color>),
    Ramp {
        range: [f64; 2],
        colors: Vec<Color>,
    },
    /// One more than there are boundaries. A value on a boundary is in the class above.
    Classes {
        boundaries: Vec<f64>,
        colors: Vec<Color>,
    },
}

impl Style {
    /// Categories keep their colours. Those of numbers are a look, and so hold if the layer starts out showing them.
    pub fn apply(self, attribute: &str, layer: &mut Layer) {
        let by = layer.look.color.as_mut().filter(|by| by.attribute == attribute);
        match (self, by) {
            (Self::Categories(colors), _) => {
                let mut all: Vec<&mut Attribute> = match &mut layer.content {
                    Content::Boxes(boxes) => boxes.attributes.iter_mut().collect(),
                    Content::Meshes(meshes) => meshes.attributes.iter_mut().map(|(_, own)| own).collect(),
                    Content::Voxels(_) => Vec::new(),
                };
                if let Some(own) = all.iter_mut().find(|own| own.name == attribute) {
                    own.values = own.values.clone().with_colors(colors);
                }
            }
            (Self::Ramp { range, colors }, Some(by)) if range[0] < range[1] => {
                by.range = Some(range);
                by.colors = few(&colors);
            }
            (Self::Classes { boundaries, colors }, Some(by)) if colors.len() == boundaries.len() + 1 => {
                let classes = Classes::Boundaries(boundaries);
                if classes.validate().is_ok() {
                    by.classes = Some(classes);
                    by.colors = colors;
                }
            }
            _ => {}
        }
    }
}

/// Evenly spaced ones of a gradient's `colors`, few enough to edit by hand.
fn few(colors: &[Color]) -> Vec<Color> {
    const MOST: usize = 33;
    let count = colors.len().min(MOST);
    (0..count).map(|step| colors[step * (colors.len() - 1) / (count.max(2) - 1)]).collect()
}

#[derive(Debug)]
pub(super) enum Data {
    /// The style is that of the first.
    Columns(Vec<Column>, Option<Style>),
    Colors(Vec<Color>),
    Picture(Picture),
    /// Of a kind that is not read.
    Unknown,
}

#[derive(Debug)]
pub(super) struct Values {
    pub name: String,
    pub location: Location,
    pub data: Data,
}

/// What `make` makes of each row of some columns, which are of one length.
pub(super) fn rows<const N: usize, T: Send>(
    columns: &[Numbers; N],
    make: impl Fn([f64; N]) -> T + Sync,
) -> Result<Vec<T>, Fault> {
    memory::check((columns[0].len() * size_of::<T>()) as u64)?;
    Ok(parallel::collect(columns[0].len(), |row| make(columns.each_ref().map(|own| own.get(row)))))
}

/// The parts of a vector as columns, each named after its axis.
pub(super) fn name_axes(name: &str, mut columns: Vec<Column>) -> Vec<Column> {
    columns.iter_mut().zip(["x", "y", "z"]).for_each(|(column, axis)| column.name = format!("{name}_{axis}"));
    columns
}

/// A PNG or a JPEG, and how it lies on a surface. Places in it run from (0, 0) at its bottom left to (1, 1).
#[derive(Debug)]
pub(super) struct Picture {
    pub bytes: bytes::Bytes,
    pub mapping: Mapping,
}

#[derive(Debug)]
pub(super) enum Mapping {
    /// Along the normal of a rectangle with this corner and these two sides.
    Projected { origin: DVec3, sides: [DVec3; 2] },
    /// A place for each vertex.
    Places(Vec<Vec2>),
}

impl Picture {
    pub fn drape(self, vertices: &[DVec3]) -> Result<Drape, Fault> {
        let mut texture: Texture =
            image::decode(&self.bytes, |[width, height]| match u64::from(width) * u64::from(height) {
                texels @ ..=MAX_TEXELS => Ok(memory::check(texels * image::BYTES_PER_TEXEL as u64)?),
                _ => Err(Fault::too_large(format!("it has more than {MAX_TEXELS} texels"))),
            })?;
        let places = match self.mapping {
            Mapping::Places(places) if places.len() == vertices.len() => places,
            Mapping::Places(_) => return Err(Fault::malformed("it does not give each vertex a place")),
            Mapping::Projected { origin, sides: [u, v] } => {
                texture.wrap = [Wrap::Clamp; 2];
                let to_picture = DAffine3::from_mat3_translation(DMat3::from_cols(u, v, u.cross(v)), origin);
                if !to_picture.matrix3.determinant().is_normal() {
                    return Err(Fault::malformed("it has no area"));
                }
                let to_picture = to_picture.inverse();
                vertices.iter().map(|&vertex| to_picture.transform_point3(vertex).truncate().as_vec2()).collect()
            }
        };
        Ok(Drape {
            texture: Arc::new(texture),
            places: places.into_iter().map(|place| place.with_y(1.0 - place.y)).collect(),
        })
    }
}
