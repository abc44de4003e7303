//! Version 1: a header, arrays compressed with zlib, and then JSON in which objects name each other by id.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use flate2::bufread::ZlibDecoder;
use glam::DVec3;
use serde::Deserialize;
use serde_json::Value;

use super::blocks::Blocks;
use super::element::{Element, Geometry, Take};
use super::grid::{Axis, Sheet};
use super::values::{Data, Location, Mapping, Picture, Style, Values, name_axes};
use crate::import::columns::{self, Column, Labels, Numbers, mix};
use crate::import::shapes::vertex_number;
use crate::import::text::quoted;
use crate::import::{Fault, Source, unpack};
use crate::memory;
use crate::parallel;
use crate::scene::{self, Color, Scalar};

pub(in crate::import) const SIGNATURE: &[u8] = b"\x84\x83\x82\x81";
/// The signature, the version as text, the project's id, and where the JSON starts.
const HEADER_BYTES: usize = 60;
/// Every number has 64 bits.
const WORD_BYTES: usize = 8;
/// Parsed JSON takes about so many times the memory of its text.
const JSON_GROWTH: u64 = 16;
/// The most categories that are only numbered.
const MAX_UNNAMED_CATEGORIES: u32 = 1 << 16;

/// The fields of every class. Each has some of them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    #[serde(rename = "__class__")]
    class: String,
    name: Option<String>,
    origin: DVec3,
    color: Value,
    location: Option<Location>,
    elements: Vec<String>,
    geometry: String,
    data: Vec<String>,
    textures: Vec<String>,
    vertices: String,
    segments: String,
    triangles: String,
    offset_w: Option<String>,
    tensor_u: Vec<f64>,
    tensor_v: Vec<f64>,
    tensor_w: Vec<f64>,
    axis_u: Option<DVec3>,
    axis_v: Option<DVec3>,
    axis_w: Option<DVec3>,
    /// The id of an array, where its bytes are, or its values themselves.
    array: Value,
    image: Value,
    colormap: Option<String>,
    gradient: String,
    limits: Value,
    legends: Vec<String>,
    values: String,
}

impl Object {
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    fn directions(&self) -> [DVec3; 3] {
        [self.axis_u.unwrap_or(DVec3::X), self.axis_v.unwrap_or(DVec3::Y), self.axis_w.unwrap_or(DVec3::Z)]
    }
}

/// Where compressed bytes are.
#[derive(Deserialize)]
struct Stored {
    start: u64,
    length: u64,
    dtype: String,
}

struct Project {
    source: Source,
    objects: HashMap<String, Object>,
    /// How many bytes have been unpacked. Any number of objects may name one array.
    unpacked: AtomicU64,
}

pub(super) fn read(source: &Source, take: Take) -> Result<(), Fault> {
    let header = source.head(HEADER_BYTES as u64)?;
    let start = header.last_chunk().filter(|_| header.len() == HEADER_BYTES).map(|start| u64::from_le_bytes(*start));
    let start =
        start.filter(|&start| start < source.len).ok_or_else(|| Fault::cut_short("it ends before its index"))?;
    memory::check((source.len - start).saturating_mul(JSON_GROWTH))?;
    let objects =
        serde_json::from_slice(&source.bytes(start, source.len - start)?).map_err(|error| match error.is_eof() {
            true => Fault::cut_short("it ends within its index"),
            false => Fault::damaged(format!("in its index, {error}")),
        })?;
    let project = Project { source: source.quiet(), objects, unpacked: AtomicU64::new(0) };
    let root = project.objects.iter().filter(|(_, object)| object.class == "Project").min_by_key(|(id, _)| *id);
    let (_, root) = root.ok_or_else(|| Fault::damaged("its index has no project"))?;
    root.elements.iter().try_for_each(|id| {
        let element = project.get(id)?;
        take(element.name(), project.element(element, root.origin))
    })
}

impl Project {
    fn get(&self, id: &str) -> Result<&Object, Fault> {
        self.objects.get(id).ok_or_else(|| Fault::damaged(format!("there is no object {}", quoted(id))))
    }

    fn element(&self, element: &Object, project_origin: DVec3) -> Result<Option<Element>, Fault> {
        let shape = self.get(&element.geometry)?;
        let origin = project_origin + shape.origin;
        let vertices = || self.rows(&shape.vertices, |row| origin + DVec3::from(row));
        let geometry = match &*shape.class {
            "PointSetGeometry" => Geometry::Points(vertices()?),
            "LineSetGeometry" => {
                Geometry::Lines(vertices()?, self.rows(&shape.segments, |row| row.map(vertex_number))?)
            }
            "SurfaceGeometry" => {
                Geometry::Surface(vertices()?, self.rows(&shape.triangles, |row| row.map(vertex_number))?)
            }
            "SurfaceGridGeometry" => Geometry::Sheet(Sheet {
                origin,
                directions: [0, 1].map(|number| shape.directions()[number]),
                axes: [Axis::new(&shape.tensor_u)?, Axis::new(&shape.tensor_v)?],
                heights: shape.offset_w.as_ref().map(|id| self.rows(id, |[height]| height)).transpose()?,
            }),
            "VolumeGridGeometry" => Geometry::Blocks(Box::new(Blocks {
                origin,
                directions: shape.directions(),
                axes: [Axis::new(&shape.tensor_u)?, Axis::new(&shape.tensor_v)?, Axis::new(&shape.tensor_w)?],
                counts_w_first: true,
                subblocks: None,
            })),
            _ => return Ok(None),
        };
        let values = parallel::try_each::<_, _, Fault>(element.data.iter().chain(&element.textures), |id| {
            let object = self.get(id)?;
            let location = object.location.unwrap_or(Location::Other);
            Ok(Values { name: object.name().into(), location, data: self.data(object, project_origin)? })
        });
        Ok(Some(Element { geometry, color: color_of(&element.color), values: values? }))
    }

    fn data(&self, object: &Object, project_origin: DVec3) -> Result<Data, Fault> {
        let name = object.name();
        let id = object.array.as_str().unwrap_or_default();
        Ok(match &*object.class {
            "ScalarData" | "StringData" | "DateTimeData" => {
                let ramp = |id: &String| {
                    let map = self.get(id).ok()?;
                    Some(Style::Ramp {
                        range: Deserialize::deserialize(&map.limits).ok()?,
                        colors: self.colors(&map.gradient).ok()?,
                    })
                };
                Data::Columns(vec![self.column(name, id)?], object.colormap.as_ref().and_then(ramp))
            }
            "Vector2Data" | "Vector3Data" => {
                let axes: Vec<Numbers> = if object.class == "Vector2Data" {
                    self.numbers::<2>(id)?.into()
                } else {
                    self.numbers::<3>(id)?.into()
                };
                Data::Columns(
                    name_axes(name, axes.into_iter().map(|axis| Column::of_numbers(name, axis)).collect()),
                    None,
                )
            }
            "ColorData" => Data::Colors(self.colors(id)?),
            "MappedData" => self.categories(object, id)?,
            "ImageTexture" => {
                let [u, v, _] = object.directions();
                let mapping = Mapping::Projected { origin: project_origin + object.origin, sides: [u, v] };
                Data::Picture(Picture { bytes: self.unpack(&object.image)?.0, mapping })
            }
            _ => Data::Unknown,
        })
    }

    /// Each item has a place in some legends. The first of text names the categories, and the others go with them.
    fn categories(&self, object: &Object, id: &str) -> Result<Data, Fault> {
        let codes: Vec<u32> = self.rows(id, |[code]| vertex_number(code))?;
        let mut labels: Option<Vec<String>> = None;
        let mut colors = None;
        let mut others = Vec::new();
        for legend in &object.legends {
            let legend = self.get(legend)?;
            let array = self.get(&legend.values)?;
            match &*array.class {
                "StringArray" if labels.is_none() => labels = Some(self.texts(array)?.map(String::from).collect()),
                "ColorArray" if colors.is_none() => colors = Some(self.colors(&legend.values)?),
                "ColorArray" => {}
                _ => others.push(self.column(&format!("{}_{}", object.name(), legend.name()), &legend.values)?),
            }
        }
        let used = codes.iter().filter(|&&code| code < MAX_UNNAMED_CATEGORIES).max().map_or(0, |most| most + 1);
        if labels.is_none() && codes.iter().any(|code| (MAX_UNNAMED_CATEGORIES..u32::MAX).contains(code)) {
            return Ok(Data::Columns(vec![self.column(object.name(), id)?], None));
        }
        let labels = labels.unwrap_or_else(|| (0..used).map(|code| code.to_string()).collect());
        self.book(((1 + 2 * others.len()) * codes.len() * size_of::<u32>()) as u64)?;
        let others: Vec<Column> = others.iter().map(|column| column.look_up(&codes)).collect();
        let own = Column::new(object.name(), columns::Data::Categories { codes, labels });
        Ok(Data::Columns([own].into_iter().chain(others).collect(), colors.map(Style::Categories)))
    }

    /// An array of numbers or of text.
    fn column(&self, name: &str, id: &str) -> Result<Column, Fault> {
        let array = self.get(id)?;
        if !array.array.is_array() {
            let [numbers] = self.numbers(id)?;
            return Ok(Column::of_numbers(name, numbers));
        }
        let mut labels = Labels::default();
        self.texts(array)?.for_each(|text| labels.push(text.as_bytes()));
        Ok(Column::new(name, labels.finish()))
    }

    fn texts<'a>(&self, array: &'a Object) -> Result<impl Iterator<Item = &'a str>, Fault> {
        let texts = array.array.as_array().map_or(&[][..], Vec::as_slice);
        self.book(size_of_val(texts) as u64)?;
        Ok(texts.iter().map(|text| text.as_str().unwrap_or_default()))
    }

    fn colors(&self, id: &str) -> Result<Vec<Color>, Fault> {
        match self.get(id)?.array.as_array() {
            Some(colors) => {
                self.book(size_of_val(&colors[..]) as u64)?;
                Ok(colors.iter().map(|color| color_of(color).unwrap_or(Color::MISSING)).collect())
            }
            None => self.rows(id, |channels| mix(channels, u8::MAX.into())),
        }
    }

    /// What `make` makes of each `N` numbers of an array.
    fn rows<const N: usize, T: Send>(&self, id: &str, make: impl Fn([f64; N]) -> T + Sync) -> Result<Vec<T>, Fault> {
        super::values::rows(&self.numbers(id)?, make)
    }

    /// The columns of an array that has rows of `N` numbers.
    fn numbers<const N: usize>(&self, id: &str) -> Result<[Numbers; N], Fault> {
        let (bytes, dtype) = self.unpack(&self.get(id)?.array)?;
        let stride = N * WORD_BYTES;
        let scalar = match &*dtype {
            _ if bytes.len() % stride != 0 => return Err(Fault::damaged("an array ends within a row")),
            "<f8" => Scalar::F64,
            "<i8" => Scalar::I64,
            _ => return Err(Fault::unsupported(format!("has an array of the unknown type {}", quoted(&dtype)))),
        };
        let column = |number: usize| {
            scene::Column::strided(bytes.clone(), scalar, number * WORD_BYTES, stride, bytes.len() / stride)
        };
        Ok(std::array::from_fn(|number| column(number).expect("whole rows hold every column").into()))
    }

    /// Some stored bytes, and their type.
    fn unpack(&self, place: &Value) -> Result<(Bytes, String), Fault> {
        let Stored { start, length, dtype } = Stored::deserialize(place).map_err(Fault::damaged)?;
        if start.saturating_add(length) > self.source.len {
            return Err(Fault::damaged("an array lies outside the file"));
        }
        let packed = self.source.bytes(start, length)?;
        let bytes = unpack::unpack(|| Ok(ZlibDecoder::new(&packed[..])), length)?;
        self.book(bytes.len() as u64)?;
        Ok((bytes.into(), dtype))
    }

    fn book(&self, bytes: u64) -> Result<(), Fault> {
        unpack::check_limit(self.unpacked.fetch_add(bytes, Relaxed) + bytes, self.source.len)
    }
}

/// Programs write three channels, and people's scripts also `#rrggbb`.
fn color_of(value: &Value) -> Option<Color> {
    <[u8; 3]>::deserialize(value).ok().map(Color::from).or_else(|| value.as_str()?.parse().ok())
}
