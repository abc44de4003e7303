//! Wavefront OBJ: its faces and lines, with their groups and the plain colours of their materials.
//!
//! The crate `tobj` drops the vertices that no face uses, as all of a cloud's are, and its errors name no line.

use std::collections::{BTreeSet, HashMap};

use glam::{DVec3, Vec3};

use super::columns::{Column, Data, Labels, mix};
use super::shapes::{self, Paint, Polygons, Surface};
use super::start::Start;
use super::text::{decode, listed, quoted};
use super::words::{self, Lines};
use super::{Fault, Format, Imported, Place, ReadOptions, Report, Source};
use crate::scene::Color;

/// The statements of a file of polygons.
const STATEMENTS: [&str; 12] = ["v", "vn", "vt", "vp", "f", "l", "p", "o", "g", "s", "mtllib", "usemtl"];
/// Stands for the normal of a vertex that no face has used yet.
const UNUSED: u32 = u32::MAX;

/// Whether every line is a statement, and some are vertices. The faces may lie far beyond the start.
pub(super) fn is_obj(start: &Start) -> bool {
    let words: Vec<&str> = start.first_words().collect();
    // The last line may be cut.
    let whole = &words[..words.len().saturating_sub(1)];
    words.contains(&"v") && !whole.is_empty() && whole.iter().all(|word| STATEMENTS.contains(word))
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let mut model = Model::default();
    let text = words::read_text(source)?;
    let mut lines = Lines::new(&text);
    let mut joined = Vec::new();
    while let Some(line) = lines.next() {
        if let Some(start) = line.strip_suffix(b"\\").filter(|_| !line.starts_with(b"#")) {
            joined.extend(start.iter().chain(b" "));
            continue;
        }
        let whole = if joined.is_empty() { line } else { &[&std::mem::take(&mut joined)[..], line].concat() };
        model.add(whole).map_err(|fault| fault.at(Place::Line(lines.number)))?;
    }
    drop(text);
    model.into_layers(source, options)
}

#[derive(Default)]
struct Model {
    vertices: Vec<DVec3>,
    /// Of the vertices up to the last that has one, on whatever scale the file has.
    colors: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// Which normal each vertex has.
    normal_numbers: Vec<u32>,
    /// Whether a vertex has several normals, or a corner none. The faces are then drawn flat.
    is_faceted: bool,
    faces: Polygons,
    segments: Vec<[u32; 2]>,
    has_points: bool,
    /// The object, the group and the material of the faces that follow.
    current: [Vec<u8>; 3],
    /// The same for each face.
    labels: [Labels; 3],
    libraries: Vec<String>,
    unknown: BTreeSet<String>,
}

impl Model {
    fn add(&mut self, line: &[u8]) -> Result<(), Fault> {
        let mut words = words::split(line).take_while(|word| !word.starts_with(b"#"));
        let Some(keyword) = words.next() else { return Ok(()) };
        let rest = line[keyword.len()..].trim_ascii();
        match keyword {
            b"v" => {
                self.vertices.push(words::point(&mut words)?);
                if words.clone().count() >= 3 {
                    self.colors.resize(self.vertices.len() - 1, Vec3::NAN);
                    self.colors.push(words::point(&mut words)?.as_vec3());
                }
            }
            b"vn" => self.normals.push(words::point(&mut words).map_or(Vec3::ZERO, |normal| normal.as_vec3())),
            b"f" => {
                if words.clone().count() < 3 {
                    return Err(
                        Fault::malformed("the face has fewer than three corners").help("copy or export the file again")
                    );
                }
                words.try_for_each(|corner| self.add_corner(corner))?;
                self.faces.close();
                self.labels.iter_mut().zip(&self.current).for_each(|(labels, current)| labels.push(current));
            }
            b"l" => {
                let vertex =
                    |word: &[u8]| index(word.split(|&byte| byte == b'/').next().unwrap_or(word), self.vertices.len());
                let path: Vec<u32> = words.map(vertex).collect::<Result<_, _>>()?;
                self.segments.extend(path.windows(2).map(|pair| [pair[0], pair[1]]));
            }
            b"o" => rest.clone_into(&mut self.current[0]),
            b"g" => rest.clone_into(&mut self.current[1]),
            b"usemtl" => rest.clone_into(&mut self.current[2]),
            b"mtllib" => self.libraries.push(decode(rest)),
            b"p" => self.has_points = true,
            b"vt" | b"vp" | b"s" => {}
            _ if self.unknown.len() < STATEMENTS.len() => drop(self.unknown.insert(quoted(&decode(keyword)))),
            _ => {}
        }
        Ok(())
    }

    /// A corner is `vertex`, `vertex/place`, `vertex//normal` or `vertex/place/normal`.
    fn add_corner(&mut self, corner: &[u8]) -> Result<(), Fault> {
        let mut parts = corner.split(|&byte| byte == b'/');
        let vertex = index(parts.next().unwrap_or_default(), self.vertices.len())?;
        self.faces.corners.push(vertex);
        if !self.is_faceted {
            self.normal_numbers.resize(self.vertices.len(), UNUSED);
            let normal = parts.nth(1).and_then(|word| index(word, self.normals.len()).ok());
            self.is_faceted = match (self.normal_numbers.get_mut(vertex as usize), normal) {
                (Some(known), Some(normal)) => ![UNUSED, normal].contains(&std::mem::replace(known, normal)),
                _ => true,
            };
        }
        Ok(())
    }

    fn into_layers(mut self, source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
        let mut report = Report::new(Format::Obj);
        if self.vertices.is_empty() {
            return Err(Fault::malformed("has no vertices, and so is no OBJ file"));
        }
        if !self.unknown.is_empty() {
            report.warn(format!("these statements are left out: {}", listed(&self.unknown)));
        }
        let mut paint = Paint::default();
        if !self.colors.is_empty() {
            self.colors.resize(self.vertices.len(), Vec3::NAN);
            let white = if self.colors.iter().any(|color| color.max_element() > 1.5) { 255.0 } else { 1.0 };
            paint = Paint::Vertices(self.colors.iter().map(|color| mix(color.as_dvec3().into(), white)).collect());
        }
        if shapes::wants_points(options) || (self.faces.len() == 0 && self.segments.is_empty()) {
            return shapes::points(source.name(), self.vertices, Vec::new(), paint, options, report);
        }
        if self.has_points {
            report.warn("its points are left out, since it has faces or lines");
        }
        let mut parts = Vec::new();
        if !self.segments.is_empty() {
            let segments = std::mem::take(&mut self.segments);
            let lines =
                shapes::Lines { vertices: self.vertices.clone(), segments, paint: paint.clone(), ..Default::default() };
            let name = if self.faces.len() == 0 { source.name() } else { format!("{} lines", source.name()) };
            parts.push(lines.into_layer(name, options, Report::new(Format::Obj))?);
        }
        if self.faces.len() > 0 {
            let surface = self.into_surface(paint, source, &mut report)?;
            parts.insert(0, surface.into_layer(source.name(), options, Report::new(Format::Obj))?);
        }
        shapes::joined(report, parts)
    }

    fn into_surface(self, mut paint: Paint, source: &Source, report: &mut Report) -> Result<Surface, Fault> {
        let (triangles, faces) = self.faces.triangles(&self.vertices)?;
        let named = ["object", "group", "material"].into_iter().zip(self.labels);
        let mut columns: Vec<Column> = named
            .map(|(name, labels)| Column::new(name, labels.finish()).gather(faces.len(), |row| faces[row] as usize))
            .collect();
        if let (true, Data::Categories { codes, labels }) = (paint.is_plain(), &columns[2].data)
            && !labels.is_empty()
        {
            let known = read_materials(source, &self.libraries, report);
            let colors: Vec<Color> =
                labels.iter().map(|label| known.get(label).copied().unwrap_or(Color::DEFAULT)).collect();
            paint = Paint::Items(
                codes.iter().map(|&code| colors.get(code as usize).copied().unwrap_or(Color::DEFAULT)).collect(),
            );
        }
        columns.retain(Column::varies);
        let normal = |vertex: usize| self.normals.get(*self.normal_numbers.get(vertex)? as usize).copied();
        let smooth = 0..if self.is_faceted { 0 } else { self.vertices.len() };
        let normals = smooth.map(|vertex| normal(vertex).unwrap_or_default()).collect();
        Ok(Surface { vertices: self.vertices, triangles, normals, on_triangles: columns, paint, ..Surface::default() })
    }
}

/// What a word means that counts from one, or back from the last of the `count` so far.
fn index(word: &[u8], count: usize) -> Result<u32, Fault> {
    let number = str::from_utf8(word).ok().and_then(|word| word.parse::<i64>().ok());
    let index = number.map(|number| if number < 0 { count as i64 + number } else { number - 1 });
    index.and_then(|index| index.try_into().ok()).ok_or_else(|| {
        Fault::malformed(format!("{} is not the number of a vertex", quoted(&decode(word))))
            .help("export the file again")
    })
}

/// The diffuse colour of each material.
fn read_materials(source: &Source, libraries: &[String], report: &mut Report) -> HashMap<String, Color> {
    let mut colors = HashMap::new();
    let mut has_textures = false;
    for library in libraries.iter().collect::<BTreeSet<_>>() {
        let text = source.beside(library).and_then(|file| words::read_text(&file)).unwrap_or_else(|fault| {
            report.warn(format!("its materials are left out: it {}", fault.cause));
            Vec::new()
        });
        let mut name = String::new();
        for line in Lines::new(&text) {
            let mut words = words::split(line);
            match words.next().unwrap_or_default() {
                b"newmtl" => name = decode(line[b"newmtl".len()..].trim_ascii()),
                b"Kd" => colors.extend(words::point(&mut words).map(|color| (name.clone(), mix(color.into(), 1.0)))),
                b"map_Kd" => has_textures = true,
                _ => {}
            }
        }
    }
    if has_textures {
        report.warn("its textures are left out; a glTF file would show them");
    }
    colors
}
