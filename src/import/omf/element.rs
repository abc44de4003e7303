//! One element of a project, and the layer that it becomes.

use glam::DVec3;

use super::blocks::Blocks;
use super::grid::Sheet;
use super::values::{Data, Location, Picture, Style, Values};
use crate::import::columns::{Column, List, unnamed};
use crate::import::shapes::{self, Lines, Paint, Surface};
use crate::import::text::{listed, quoted};
use crate::import::{Fault, Format, Imported, ReadOptions, Report};
use crate::scene::{Color, Content, PerBox};

/// Is given each element with its name. An element that is not drawn is `None`.
pub(super) type Take<'a> = &'a mut dyn FnMut(&str, Result<Option<Element>, Fault>) -> Result<(), Fault>;

/// Where an element is, with every origin added.
#[derive(Debug)]
pub(super) enum Geometry {
    Points(Vec<DVec3>),
    Lines(Vec<DVec3>, Vec<[u32; 2]>),
    Surface(Vec<DVec3>, Vec<[u32; 3]>),
    Sheet(Sheet),
    Blocks(Box<Blocks>),
}

#[derive(Debug)]
pub(super) struct Element {
    pub geometry: Geometry,
    pub color: Option<Color>,
    pub values: Vec<Values>,
}

/// The values at one location, which must number `count`, and how the vertices or the items of the layer get theirs.
struct Route<'a> {
    location: Location,
    count: usize,
    is_of_items: bool,
    /// The number of items and the value that each has, unless each has its own.
    spread: Option<(usize, &'a (dyn Fn(usize) -> usize + Sync))>,
}

impl Route<'_> {
    fn vertices(count: usize) -> Self {
        Self { location: Location::Vertices, count, is_of_items: false, spread: None }
    }

    fn items(location: Location, count: usize) -> Self {
        Self { location, count, is_of_items: true, spread: None }
    }
}

/// An element's values, sorted by what has them.
#[derive(Default)]
struct Sorted {
    on_vertices: Vec<Column>,
    on_items: Vec<Column>,
    paint: Paint,
    picture: Option<Picture>,
    /// By the attribute's name.
    styles: Vec<(String, Style)>,
}

impl Sorted {
    fn new(
        all: Vec<Values>,
        color: Option<Color>,
        routes: &[Route],
        takes_picture: bool,
        report: &mut Report,
    ) -> Result<Self, Fault> {
        let mut sorted = Self { paint: color.map(Paint::Plain).unwrap_or_default(), ..Self::default() };
        let mut left_out = Vec::new();
        for (number, Values { name, location, data }) in all.into_iter().enumerate() {
            let check = |route: &Route, found: usize| match found == route.count {
                true => Ok(()),
                false => {
                    Err(Fault::malformed(format!("has {found} values of {}, and needs {}", quoted(&name), route.count)))
                }
            };
            match (data, routes.iter().find(|route| route.location == location)) {
                (Data::Picture(picture), _) if takes_picture && sorted.picture.is_none() => {
                    sorted.picture = Some(picture)
                }
                (Data::Colors(colors), Some(route)) if sorted.paint.is_plain() => {
                    check(route, colors.len())?;
                    sorted.paint = match route.spread {
                        Some((count, source)) => Paint::Items((0..count).map(|item| colors[source(item)]).collect()),
                        None if route.is_of_items => Paint::Items(colors),
                        None => Paint::Vertices(colors),
                    };
                    report.step(format!("colours from {name}"));
                }
                (Data::Columns(columns, mut style), Some(route)) => {
                    for mut column in columns {
                        check(route, column.len())?;
                        if name.trim().is_empty() {
                            column.name = unnamed(number) + &column.name;
                        }
                        sorted.styles.extend(style.take().map(|style| (column.name.clone(), style)));
                        let spread = route.spread.map(|(count, source)| column.gather(count, source));
                        let own = if route.is_of_items { &mut sorted.on_items } else { &mut sorted.on_vertices };
                        own.push(spread.unwrap_or(column));
                    }
                }
                _ => left_out.push(quoted(&name)),
            }
        }
        if !left_out.is_empty() {
            report.warn(format!("these attributes are left out: {}", listed(left_out)));
        }
        Ok(sorted)
    }

    fn take_surface(&mut self, vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>, report: &mut Report) -> Surface {
        let drape = self.picture.take().map(|picture| picture.drape(&vertices));
        let warn = |fault: Fault| report.warn(format!("the texture is left out: {}", fault.cause));
        Surface {
            drape: drape.and_then(|drape| drape.map_err(warn).ok()),
            vertices,
            triangles,
            normals: Vec::new(),
            on_vertices: std::mem::take(&mut self.on_vertices),
            on_triangles: std::mem::take(&mut self.on_items),
            paint: std::mem::take(&mut self.paint),
        }
    }
}

impl Element {
    /// There is none if it is empty.
    pub fn into_layer(self, name: String, options: &ReadOptions) -> Result<Option<Imported>, Fault> {
        let Self { geometry, color, values } = self;
        let mut report = Report::new(Format::Omf);
        let is_surface = matches!(geometry, Geometry::Surface(..) | Geometry::Sheet(_));
        let sort = |routes: &[Route]| Sorted::new(values, color, routes, is_surface, &mut report);
        let (mut imported, styles) = match geometry {
            Geometry::Points(vertices) if !vertices.is_empty() => {
                let Sorted { on_vertices, paint, styles, .. } = sort(&[Route::vertices(vertices.len())])?;
                (shapes::markers(name, vertices, on_vertices, paint, options, report)?, styles)
            }
            Geometry::Lines(vertices, segments) if !segments.is_empty() => {
                let routes = [Route::vertices(vertices.len()), Route::items(Location::Primitives, segments.len())];
                let Sorted { on_vertices, on_items: on_segments, paint, styles, .. } = sort(&routes)?;
                (
                    Lines { vertices, segments, on_vertices, on_segments, paint }.into_layer(name, options, report)?,
                    styles,
                )
            }
            Geometry::Surface(vertices, triangles) if !triangles.is_empty() => {
                let mut sorted =
                    sort(&[Route::vertices(vertices.len()), Route::items(Location::Primitives, triangles.len())])?;
                (
                    sorted.take_surface(vertices, triangles, &mut report).into_layer(name, options, report)?,
                    sorted.styles,
                )
            }
            Geometry::Sheet(sheet) if sheet.axes.iter().all(|axis| axis.len() > 0) => {
                let (vertices, triangles) = sheet.triangles()?;
                let cells = Route::items(Location::Primitives, triangles.len() / 2);
                let cell_of = |triangle: usize| triangle / 2;
                let mut sorted = sort(&[
                    Route::vertices(vertices.len()),
                    Route { spread: Some((triangles.len(), &cell_of)), ..cells },
                ])?;
                (
                    sorted.take_surface(vertices, triangles, &mut report).into_layer(name, options, report)?,
                    sorted.styles,
                )
            }
            Geometry::Blocks(blocks) if blocks.count()? > 0 => {
                let mut placed = Report::new(Format::Omf);
                let mut boxes = blocks.boxes(&mut placed)?;
                let parent_of = |row: usize| blocks.parent_of(row);
                let mut parents = Route::items(Location::Primitives, blocks.parents()?);
                if blocks.subblocks.is_some() {
                    parents.spread = Some((boxes.len(), &parent_of));
                }
                let Sorted { on_items, paint, styles, .. } =
                    sort(&[parents, Route::items(Location::Subblocks, boxes.len())])?;
                placed.steps.append(&mut report.steps);
                placed.warnings = report.warnings;
                let list = List { columns: on_items, ..List::default() };
                let (attributes, shown) = list.into_attributes(|_, _| false, options, &mut placed);
                let shown = shown.filter(|_| paint.is_plain()).map(|number| attributes[number].clone());
                boxes.attributes = attributes;
                boxes.colors = match paint {
                    Paint::Plain(color) => PerBox::Shared(color),
                    Paint::Items(colors) | Paint::Vertices(colors) => PerBox::Each(colors),
                };
                boxes.validate()?;
                (Imported::single(shapes::show(name, Content::Boxes(boxes), shown, &mut placed), placed), styles)
            }
            _ => return Ok(None),
        };
        styles.into_iter().for_each(|(attribute, style)| style.apply(&attribute, &mut imported.layers[0]));
        Ok(Some(imported))
    }
}
