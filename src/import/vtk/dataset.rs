//! What a VTK file holds, whichever way it is written.

use std::ops::Range;

use bytes::Bytes;
use glam::{DAffine3, DVec3};

use crate::import::Fault;
use crate::import::columns::{Column, Labels};
use crate::import::grid::{MAX_CHANNELS, count_of};
use crate::import::numpy::component_name;
use crate::import::records::{Field, Kind, Scalar};
use crate::import::text::quoted;
use crate::scene;

pub(super) const BYTE: Scalar = Scalar::little(Kind::Unsigned, 1);
/// Coordinates that are text keep every digit, whatever their declared type.
pub(super) const DOUBLE: Scalar = Scalar::little(Kind::Float, 8);

/// Numbers side by side.
#[derive(Clone)]
pub(super) struct Numbers {
    pub bytes: Bytes,
    pub scalar: Scalar,
}

impl Numbers {
    /// A byte for each of `count` bits, which run from the highest of each byte.
    pub fn of_bits(packed: &[u8], count: usize) -> Self {
        let bits = packed.iter().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1));
        Self { bytes: bits.take(count).collect::<Vec<u8>>().into(), scalar: BYTE }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.scalar.bytes
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<f64> {
        let start = index.checked_mul(self.scalar.bytes).filter(|_| index < self.len())?;
        Some(self.scalar.number(&self.bytes[start..]))
    }

    /// The same, if it can be a position in a list.
    #[inline]
    pub fn index(&self, index: usize) -> Option<usize> {
        self.get(index).filter(|&number| number >= 0.0).map(|number| number as usize)
    }

    #[inline]
    pub fn point(&self, index: usize) -> Option<DVec3> {
        let first = index.checked_mul(3)?;
        Some(DVec3::new(self.get(first)?, self.get(first + 1)?, self.get(first + 2)?))
    }

    /// How much of a number's size its type may round away.
    pub fn precision(&self) -> f64 {
        if (self.scalar.kind, self.scalar.bytes) == (Kind::Float, 4) { f32::EPSILON.into() } else { f64::EPSILON }
    }
}

/// The values of an array, tuple by tuple.
pub(super) enum Content {
    Numbers(Numbers),
    Texts(Labels),
}

/// Named values on the cells or on the points.
pub(super) struct Array {
    pub name: String,
    /// One for each component.
    pub columns: Vec<Column>,
    pub is_color: bool,
    len: usize,
}

impl Array {
    /// Three or four bytes are a colour if they are the dataset's `scalars`, or are named as one.
    pub fn new(name: String, content: Content, width: usize, is_scalars: bool) -> Result<Self, Fault> {
        let numbers = match content {
            Content::Numbers(numbers) => numbers,
            Content::Texts(labels) => {
                let len = labels.codes.len();
                return Ok(Self { columns: vec![Column::new(&name, labels.finish())], name, is_color: false, len });
            }
        };
        let is_named = ["rgb", "color", "colour"].iter().any(|word| name.to_lowercase().contains(word));
        let is_bytes = (numbers.scalar.kind, numbers.scalar.bytes) == (Kind::Unsigned, 1);
        let is_color = is_bytes && matches!(width, 3 | 4) && (is_scalars || is_named);
        let len = numbers.len() / width;
        let column = |component: usize| {
            let name = component_name(if is_color { "rgb" } else { &name }, component, width);
            let offset = if len == 0 { 0 } else { component * numbers.scalar.bytes };
            Field::new(name, offset, numbers.scalar).column(&numbers.bytes, width * numbers.scalar.bytes, len)
        };
        Ok(Self { columns: (0..width).map(column).collect::<Result<_, _>>()?, name, is_color, len })
    }

    /// Whether an array of this `width` can be attributes. Text can have only one component.
    pub fn can_have(width: usize, content: &Content) -> bool {
        (1..=if matches!(content, Content::Texts(_)) { 1 } else { MAX_CHANNELS }).contains(&width)
    }

    /// The values of each component.
    pub fn components(&self) -> Vec<scene::Column> {
        let values = |column: &Column| match column.numbers() {
            Some(numbers) => numbers.values().clone(),
            None => column.clone().into_attribute().values,
        };
        self.columns.iter().map(values).collect()
    }
}

/// The arrays on the cells, or those on the points.
#[derive(Default)]
pub(super) struct Arrays {
    pub all: Vec<Array>,
    /// The name of the one to show.
    pub scalars: Option<String>,
}

impl Arrays {
    /// Checks that each has a value for all of so many `things`.
    pub fn check(&self, count: usize, things: &str) -> Result<(), Fault> {
        match self.all.iter().find(|array| array.len != count) {
            Some(array) => Err(Fault::malformed(format!(
                "has {count} {things}, and {} values of {}",
                array.len,
                quoted(&array.name)
            ))),
            None => Ok(()),
        }
    }

    pub fn take(&mut self, name: &str) -> Option<Array> {
        Some(self.all.remove(self.all.iter().position(|array| array.name == name)?))
    }
}

/// The cells that are not those of an image.
pub(super) enum Mesh {
    /// The coordinates along each axis.
    Rectilinear([Numbers; 3]),
    /// A lattice of so many points along each axis, each with its own place.
    Structured { sides: [usize; 3], points: Numbers },
    /// Each cell has a type, and a span of the `corners`, which are numbers of points.
    Unstructured { points: Numbers, corners: Numbers, spans: Vec<Range<usize>>, types: Numbers },
}

pub(super) enum Geometry {
    /// So many points along each axis. The affine takes a point's indices to its place.
    Image {
        sides: [usize; 3],
        affine: DAffine3,
    },
    Mesh(Mesh),
}

impl Mesh {
    /// The points along each axis, if they form a lattice.
    pub fn sides(&self) -> Option<[usize; 3]> {
        match self {
            Self::Rectilinear(axes) => Some(axes.each_ref().map(Numbers::len)),
            Self::Structured { sides, .. } => Some(*sides),
            Self::Unstructured { .. } => None,
        }
    }
}

impl Geometry {
    /// The number of cells, and that of points.
    pub fn counts(&self) -> Result<[usize; 2], Fault> {
        let sides = match self {
            Self::Image { sides, .. } => *sides,
            Self::Mesh(Mesh::Unstructured { points, spans, .. }) => return Ok([spans.len(), points.len() / 3]),
            Self::Mesh(mesh) => mesh.sides().unwrap_or_default(),
        };
        Ok([count_of(cell_sides(sides))?, count_of(sides)?])
    }
}

pub(super) struct Dataset {
    pub geometry: Geometry,
    pub on_cells: Arrays,
    pub on_points: Arrays,
    /// The names of the arrays that can be no attributes.
    pub left_out: Vec<String>,
}

/// The cells between so many points along each axis. A side of one point has flat cells.
pub(super) fn cell_sides(points: [usize; 3]) -> [usize; 3] {
    points.map(|side| if side == 1 { 1 } else { side.saturating_sub(1) })
}

/// The numbers of the points at the corners of a cell, in a lattice of so many points along each axis.
pub(super) fn lattice_corners(sides: [usize; 3], cell: usize) -> [usize; 8] {
    let [columns, rows, _] = cell_sides(sides);
    let lowest = [cell % columns, cell / columns % rows, cell / columns / rows];
    std::array::from_fn(|corner| {
        let [x, y, z] = [0, 1, 2].map(|axis| (lowest[axis] + (corner >> axis & 1)).min(sides[axis] - 1));
        x + sides[0] * (y + sides[1] * z)
    })
}

/// Refuses a dataset of a `kind` that has no boxes.
pub(super) fn unsupported(kind: &str) -> Fault {
    let help = match kind.to_lowercase().as_str() {
        "polydata" => "save it as PLY, STL or OBJ",
        _ => "save one block of it, in one piece, as .vti, .vtr, .vts or .vtu",
    };
    Fault::unsupported(format!("is a VTK dataset of the type {}, which is no grid of cells", quoted(kind))).help(help)
}
