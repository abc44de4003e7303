//! Version 2: a ZIP archive of JSON, and of a Parquet file for each array.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use serde::Deserialize;
use serde_json::Value;

use super::blocks::{Blocks, Subblocks};
use super::element::{Element, Geometry, Take};
use super::grid::{Axis, Sheet};
use super::values::{Data, Location, Mapping, Picture, Style, Values, name_axes};
use crate::import::columns::{self, Column, Numbers, mix};
use crate::import::shapes::vertex_number;
use crate::import::text::quoted;
use crate::import::{Fault, ReadOptions, Source, archive, arrow, unpack};
use crate::memory;
use crate::parallel;
use crate::scene::Color;

/// The member that describes the project.
const INDEX: &str = "index.json.gz";
/// The longest that it may be. The specification suggests a limit of one megabyte.
const MAX_INDEX_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Index {
    #[serde(default)]
    origin: DVec3,
    #[serde(default)]
    elements: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    name: String,
    color: Option<[u8; 4]>,
    #[serde(default)]
    attributes: Vec<Attribute>,
    geometry: Shape,
}

#[derive(Deserialize)]
struct Array {
    filename: String,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Shape {
    PointSet {
        #[serde(default)]
        origin: DVec3,
        vertices: Array,
    },
    LineSet {
        #[serde(default)]
        origin: DVec3,
        vertices: Array,
        segments: Array,
    },
    Surface {
        #[serde(default)]
        origin: DVec3,
        vertices: Array,
        triangles: Array,
    },
    GridSurface {
        orient: Orient,
        grid: Grid,
        heights: Option<Array>,
    },
    BlockModel {
        orient: Orient,
        grid: Grid,
        subblocks: Option<Division>,
    },
    Composite {
        #[serde(default)]
        elements: Vec<Entry>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(default)]
struct Orient {
    origin: DVec3,
    u: DVec3,
    v: DVec3,
    w: DVec3,
}

impl Default for Orient {
    fn default() -> Self {
        Self { origin: DVec3::ZERO, u: DVec3::X, v: DVec3::Y, w: DVec3::Z }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Grid {
    Regular { size: Vec<f64>, count: Vec<u64> },
    Tensor { u: Array, v: Array, w: Option<Array> },
}

#[derive(Deserialize)]
struct Division {
    /// Of regular sub-blocks. The corners of free-form ones are fractions.
    count: Option<DVec3>,
    subblocks: Array,
}

#[derive(Deserialize)]
struct Attribute {
    #[serde(default)]
    name: String,
    location: Location,
    data: Content,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Content {
    #[serde(alias = "Text", alias = "Boolean")]
    Number {
        values: Array,
        colormap: Option<Colormap>,
    },
    Vector {
        values: Array,
    },
    Color {
        values: Array,
    },
    Category {
        values: Array,
        names: Array,
        gradient: Option<Array>,
        #[serde(default)]
        attributes: Vec<Attribute>,
    },
    MappedTexture {
        image: Array,
        texcoords: Array,
    },
    ProjectedTexture {
        image: Array,
        orient: Orient,
        width: f64,
        height: f64,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Colormap {
    Continuous { range: Value, gradient: Array },
    Discrete { boundaries: Array, gradient: Array },
}

struct Project {
    files: HashMap<String, Source>,
    origin: DVec3,
}

pub(super) fn read(source: &Source, take: Take) -> Result<(), Fault> {
    let files = archive::members(source)?.into_iter().map(|file| (file.name(), file.quiet())).collect();
    let mut project = Project { files, origin: DVec3::ZERO };
    if project.files.contains_key("project.json") {
        return Err(
            Fault::unsupported("is in a draft of OMF 2 that was never released").help("export it as OMF 1 or 2")
        );
    }
    let text = unpack::head(project.file(INDEX)?, MAX_INDEX_BYTES + 1)?;
    if text.len() as u64 > MAX_INDEX_BYTES {
        return Err(Fault::too_large(format!("has an index of more than {} MiB, the limit", MAX_INDEX_BYTES >> 20)));
    }
    let index: Index =
        serde_json::from_slice(&text).map_err(|error| Fault::damaged(format!("in its index, {error}")))?;
    project.origin = index.origin;
    project.take_all(&index.elements, take)
}

impl Project {
    /// The parser of JSON limits how deep composites lie.
    fn take_all(&self, entries: &[Entry], take: Take) -> Result<(), Fault> {
        entries.iter().try_for_each(|entry| match &entry.geometry {
            Shape::Composite { elements } => {
                entry.attributes.iter().try_for_each(|own| take(&format!("{}: {}", entry.name, own.name), Ok(None)))?;
                self.take_all(elements, take)
            }
            _ => take(&entry.name, self.element(entry)),
        })
    }

    fn element(&self, entry: &Entry) -> Result<Option<Element>, Fault> {
        let placed = |origin: &DVec3, array: &Array| self.rows(array, |row| self.origin + origin + DVec3::from(row));
        let geometry = match &entry.geometry {
            Shape::PointSet { origin, vertices } => Geometry::Points(placed(origin, vertices)?),
            Shape::LineSet { origin, vertices, segments } => {
                Geometry::Lines(placed(origin, vertices)?, self.rows(segments, |row| row.map(vertex_number))?)
            }
            Shape::Surface { origin, vertices, triangles } => {
                Geometry::Surface(placed(origin, vertices)?, self.rows(triangles, |row| row.map(vertex_number))?)
            }
            Shape::GridSurface { orient, grid, heights } => Geometry::Sheet(Sheet {
                origin: self.origin + orient.origin,
                directions: [orient.u, orient.v],
                axes: self.axes(grid)?,
                heights: heights.as_ref().map(|heights| self.rows(heights, |[height]| height)).transpose()?,
            }),
            Shape::BlockModel { orient, grid, subblocks } => {
                let divided = |Division { count, subblocks }: &Division| {
                    Ok::<_, Fault>(Subblocks { columns: self.numbers(subblocks)?, whole: count.unwrap_or(DVec3::ONE) })
                };
                Geometry::Blocks(Box::new(Blocks {
                    origin: self.origin + orient.origin,
                    directions: [orient.u, orient.v, orient.w],
                    axes: self.axes(grid)?,
                    counts_w_first: false,
                    subblocks: subblocks.as_ref().map(divided).transpose()?,
                }))
            }
            Shape::Composite { .. } | Shape::Unknown => return Ok(None),
        };
        let color = entry.color.map(Color);
        let values = parallel::try_each::<_, _, Fault>(&entry.attributes, |Attribute { name, location, data }| {
            Ok(Values { name: name.clone(), location: *location, data: self.data(name, data, color)? })
        });
        Ok(Some(Element { geometry, color, values: values? }))
    }

    fn axes<const N: usize>(&self, grid: &Grid) -> Result<[Axis; N], Fault> {
        let axes: Result<Vec<Axis>, Fault> = match grid {
            Grid::Regular { size, count } => {
                size.iter().zip(count).take(N + 1).map(|(&width, &count)| Axis::regular(width, count)).collect()
            }
            Grid::Tensor { u, v, w } => {
                [u, v].into_iter().chain(w).map(|widths| Axis::new(&self.rows(widths, |[width]| width)?)).collect()
            }
        };
        axes?.try_into().map_err(|_| Fault::malformed(format!("has a grid that does not have {N} axes")))
    }

    /// `plain` is the colour of the element.
    fn data(&self, name: &str, content: &Content, plain: Option<Color>) -> Result<Data, Fault> {
        Ok(match content {
            Content::Number { values, colormap } => {
                let column =
                    self.columns(values)?.into_iter().take(1).map(|column| Column { name: name.into(), ..column });
                Data::Columns(column.collect(), colormap.as_ref().and_then(|colormap| self.style(colormap)))
            }
            Content::Vector { values } => Data::Columns(name_axes(name, self.columns(values)?), None),
            Content::Color { values } => Data::Colors(self.colors(values, plain.unwrap_or(Color::DEFAULT))?),
            Content::Category { values, names, gradient, attributes } => {
                let codes: Vec<u32> = self.rows(values, |[code]| vertex_number(code))?;
                let names = self.columns(names)?.pop().map(|names| names.into_attribute().values);
                let labels = names
                    .iter()
                    .flat_map(|names| (0..names.len()).map(|row| names.label(row).unwrap_or_default().into()))
                    .collect();
                let mut others = Vec::new();
                for other in attributes {
                    if let Data::Columns(columns, _) =
                        self.data(&format!("{name}_{}", other.name), &other.data, plain)?
                    {
                        memory::check((columns.len() * codes.len() * size_of::<f64>()) as u64)?;
                        others.extend(columns.iter().map(|column| column.look_up(&codes)));
                    }
                }
                let own = Column::new(name, columns::Data::Categories { codes, labels });
                let colors = gradient.as_ref().map(|colors| self.colors(colors, Color::MISSING)).transpose()?;
                Data::Columns([own].into_iter().chain(others).collect(), colors.map(Style::Categories))
            }
            Content::MappedTexture { image, texcoords } => {
                self.picture(image, Mapping::Places(self.rows(texcoords, |place| DVec2::from(place).as_vec2())?))?
            }
            Content::ProjectedTexture { image, orient, width, height } => {
                let sides = [orient.u * *width, orient.v * *height];
                self.picture(image, Mapping::Projected { origin: self.origin + orient.origin, sides })?
            }
            Content::Unknown => Data::Unknown,
        })
    }

    fn style(&self, colormap: &Colormap) -> Option<Style> {
        Some(match colormap {
            Colormap::Continuous { range, gradient } => {
                let range = [range.get("min")?.as_f64()?, range.get("max")?.as_f64()?];
                Style::Ramp { range, colors: self.colors(gradient, Color::MISSING).ok()? }
            }
            Colormap::Discrete { boundaries, gradient } => {
                let [values, inclusive] = <[Column; 2]>::try_from(self.columns(boundaries).ok()?).ok()?;
                let inclusive = inclusive.into_attribute().values;
                let boundary = |(row, value): (usize, f64)| {
                    if inclusive.label(row) == Some("true") { value.next_up() } else { value }
                };
                let boundaries = values.numbers()?.iter().enumerate().map(boundary).collect();
                Style::Classes { boundaries, colors: self.colors(gradient, Color::MISSING).ok()? }
            }
        })
    }

    fn picture(&self, image: &Array, mapping: Mapping) -> Result<Data, Fault> {
        let file = self.file(&image.filename)?;
        Ok(Data::Picture(Picture { bytes: file.bytes(0, file.len)?, mapping }))
    }

    fn colors(&self, array: &Array, missing: Color) -> Result<Vec<Color>, Fault> {
        self.rows(
            array,
            |channels: [f64; 3]| if channels[0].is_nan() { missing } else { mix(channels, u8::MAX.into()) },
        )
    }

    /// What `make` makes of the first `N` numbers of each row.
    fn rows<const N: usize, T: Send>(
        &self,
        array: &Array,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Vec<T>, Fault> {
        super::values::rows(&self.numbers(array)?, make)
    }

    fn numbers<const N: usize>(&self, array: &Array) -> Result<[Numbers; N], Fault> {
        let columns = self.columns(array)?;
        if columns.is_empty() {
            return Ok(std::array::from_fn(|_| Numbers::repeated(0.0, 0)));
        }
        let numbers: Vec<Numbers> = columns.iter().take(N).filter_map(Column::numbers).cloned().collect();
        numbers
            .try_into()
            .map_err(|_| Fault::damaged(format!("{} does not hold {N} columns of numbers", quoted(&array.filename))))
    }

    fn columns(&self, array: &Array) -> Result<Vec<Column>, Fault> {
        let file = self.file(&array.filename)?;
        Ok(arrow::list(std::slice::from_ref(file), &ReadOptions::default())?.0.columns)
    }

    fn file(&self, name: &str) -> Result<&Source, Fault> {
        self.files.get(name).ok_or_else(|| Fault::damaged(format!("the array {} is missing", quoted(name))))
    }
}
