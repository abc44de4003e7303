//! The figures of an input, for people and as JSON.

use std::fmt;
use std::ops::Range;

use glam::{DAffine3, DMat3, DVec3};
use serde::Serialize;

use super::report::GridFigures;
use super::text::{counted, figure, listed, quoted, rounded, widened};
use super::{Format, Plain, Report, Series};
use crate::parallel;
use crate::scene::{AttributeInfo, AttributeKind, Bounds, Boxes, Content, Layer, Number, PerBox};

/// The digits that survive a sum of two decimal numbers in `f64`.
const EXACT_DIGITS: usize = 15;
/// How many items one task measures.
const RUN: usize = 1 << 12;

/// The figures of an input. It serializes to the JSON of `gigacube info --json`, and displays as its text.
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    format: Format,
    kind: &'static str,
    count: u64,
    bounds: Option<Extent>,
    centers: Option<Extent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position_columns: Option<[String; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size_columns: Option<[String; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_columns: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    box_size: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation_z: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stretch: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<Box<GridFigures>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<Series>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    material_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    triangles: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    segments: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    joints: Option<usize>,
    attributes: Vec<AttributeFigures>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layers: Vec<Info>,
    #[serde(skip)]
    report: Report,
}

impl Info {
    pub(super) fn new(layers: &[Layer], report: &Report) -> Self {
        let mut report = report.clone();
        report.count_items(layers);
        if let ([layer], []) = (layers, &report.layers[..]) {
            return Self { name: None, ..Self::of_layer(layer, report) };
        }
        let of_layer = |(number, layer): (usize, &Layer)| {
            let mut own = report.layers.get(number).cloned().unwrap_or_else(|| Report::new(report.format));
            own.count_items(std::slice::from_ref(layer));
            Self::of_layer(layer, own)
        };
        let each: Vec<Self> = layers.iter().enumerate().map(of_layer).collect();
        match &each[..] {
            [only] => Self { format: report.format, warnings: warnings_of(&report), report, ..only.clone() },
            _ => each.iter().fold(Self::of_report(report), Self::including),
        }
        .with_layers(each)
    }

    fn with_layers(self, layers: Vec<Self>) -> Self {
        // A drawing may hold either, and so tells of both.
        let is_drawing = self.format == Format::Dxf;
        let triangles = self.triangles.or(is_drawing.then_some(0));
        Self { layers, triangles, segments: self.segments.or(is_drawing.then_some(0)), ..self }
    }

    /// Adds the figures of one of its layers.
    fn including(mut self, layer: &Self) -> Self {
        fn sum<T: std::iter::Sum>(both: [Option<T>; 2]) -> Option<T> {
            both.iter().any(Option::is_some).then(|| both.into_iter().flatten().sum())
        }
        self.bounds = Extent::around([self.bounds, layer.bounds]);
        self.centers = Extent::around([self.centers, layer.centers]);
        self.color_by = self.color_by.or_else(|| layer.color_by.clone());
        self.tree_bytes = sum([self.tree_bytes, layer.tree_bytes]);
        self.material_bytes = sum([self.material_bytes, layer.material_bytes]);
        self.triangles = sum([self.triangles, layer.triangles]);
        self.segments = sum([self.segments, layer.segments]);
        self.joints = self.joints.max(layer.joints);
        self.attributes.extend(layer.attributes.iter().cloned());
        self
    }

    /// What the report tells, with nothing measured.
    fn of_report(report: Report) -> Self {
        Self {
            name: None,
            format: report.format,
            kind: report.kind,
            count: report.count,
            bounds: None,
            centers: None,
            position_columns: report.position_columns.clone(),
            size_columns: report.size_columns.clone(),
            color_columns: report.color_columns.clone(),
            box_size: report.box_size,
            rotation_z: report.rotation_z,
            stretch: report.stretch,
            grid: report.grid.clone(),
            series: report.series.clone(),
            color_by: None,
            tree_bytes: None,
            material_bytes: None,
            triangles: None,
            segments: None,
            joints: None,
            attributes: Vec::new(),
            warnings: warnings_of(&report),
            layers: Vec::new(),
            report,
        }
    }

    fn of_layer(layer: &Layer, report: Report) -> Self {
        let mut info = Self::of_report(report);
        info.name = Some(layer.name.clone());
        info.color_by = layer.look.color.as_ref().map(|by| by.attribute.clone());
        let [mut faces, mut centers] = info.measure(&layer.content).map(|own| own.transformed(&layer.transform));
        // The bounds of turned bounds are too wide.
        if let (Content::Voxels(voxels), false) = (&layer.content, layer.transform == DAffine3::IDENTITY) {
            centers = voxels.center_bounds_under(&layer.transform);
            faces = centers.grown(0.5 * (layer.transform.matrix3.abs() * voxels.cell_size()));
        }
        faces = info.report.vertices.as_ref().map_or(faces, |vertices| vertices.bounds);
        let clean = |corner: DVec3| corner.map(|value| rounded(value, EXACT_DIGITS));
        if let Some(stretch) = info.report.stretch.map(DVec3::from) {
            faces = Bounds::new(faces.min / stretch, faces.max / stretch);
            centers = Bounds::new(clean(centers.min / stretch), clean(centers.max / stretch));
        }
        info.bounds = Extent::of(Bounds::new(clean(faces.min), clean(faces.max)));
        info.centers = Extent::of(centers);
        info
    }

    /// Takes a layer's figures, and returns the bounds of its faces and of its centres.
    fn measure(&mut self, content: &Content) -> [Bounds; 2] {
        for (index, mut info) in content.attributes().into_iter().enumerate() {
            let of_vertices = self.report.vertices.as_ref().and_then(|vertices| vertices.attributes.get(index));
            info.extremes = of_vertices.map_or(info.extremes, |own| own.extremes);
            self.attributes.push(AttributeFigures::new(info, |labels| count_categories(content, index, labels)));
        }
        match content {
            Content::Boxes(boxes) => {
                if let PerBox::Shared(size) = &boxes.sizes {
                    self.box_size.get_or_insert(size.to_array().map(widened));
                }
                self.segments = boxes.are_lines.then_some(self.count);
                let centers = boxes.centers.bounds();
                [self.faces_of(boxes, centers), centers]
            }
            Content::Voxels(voxels) => {
                self.box_size = Some(voxels.cell_size().into());
                self.tree_bytes = Some(voxels.tree_bytes());
                self.material_bytes = Some(voxels.material_bytes());
                [voxels.bounds(), voxels.center_bounds()]
            }
            Content::Meshes(meshes) => {
                let joints = meshes.groups.iter().filter_map(|group| Some(group.animation.as_ref()?.joints)).max();
                self.triangles = Some(meshes.triangles());
                self.joints = joints.or(Some(0));
                [meshes.bounds(), meshes.center_bounds()]
            }
        }
    }

    /// The outer faces, from the sizes and the angle as the file has them and not as `f32` rounds them.
    fn faces_of(&self, boxes: &Boxes, centers: Bounds) -> Bounds {
        let reach = |index: usize| {
            let size = self.box_size.unwrap_or_else(|| boxes.sizes.get(index).to_array().map(widened));
            let turn = match self.rotation_z {
                Some(degrees) => DMat3::from_rotation_z(degrees.to_radians()),
                None => DMat3::from_quat(boxes.unit_rotation(index)),
            };
            turn.abs() * DVec3::from(size) * 0.5
        };
        if matches!((&boxes.sizes, &boxes.rotations), (PerBox::Shared(_), PerBox::Shared(_))) && !centers.is_empty() {
            return centers.grown(reach(0));
        }
        let exact = |index: usize| Bounds::around(boxes.centers.get(index), reach(index));
        // For each side, how far a box reaches, and which.
        const NONE: [(f64, usize); 6] = [(f64::NEG_INFINITY, usize::MAX); 6];
        let reaches = |index: usize| {
            let Bounds { min, max } = boxes.box_bounds(index);
            let own = [-min.x, -min.y, -min.z, max.x, max.y, max.z].map(|reach| (reach, index));
            if boxes.centers.is_gap(index) { NONE } else { own }
        };
        let outermost = parallel::reduce(boxes.len(), NONE, reaches, |a, b| {
            std::array::from_fn(|face| if b[face].0 > a[face].0 { b[face] } else { a[face] })
        });
        let found = outermost.into_iter().filter(|(_, index)| *index < boxes.len());
        found.map(|(_, index)| exact(index)).fold(Bounds::EMPTY, Bounds::union)
    }
}

fn warnings_of(report: &Report) -> Vec<String> {
    report.warnings.iter().map(ToString::to_string).collect()
}

/// How many items each of an attribute's so many `labels` has.
fn count_categories(content: &Content, attribute: usize, labels: usize) -> Vec<u64> {
    let mut counts = vec![0; labels];
    match content {
        Content::Boxes(boxes) if !boxes.centers.has_gaps() && labels <= RUN => {
            let column = &boxes.attributes[attribute].values;
            let encoding = column.encoding();
            let count_part = |rows: Range<usize>| {
                let mut counts = vec![0; labels];
                let mut room = [0; RUN];
                for first in rows.clone().step_by(RUN) {
                    let keys = &mut room[..RUN.min(rows.end - first)];
                    column.read_keys(first, keys);
                    let present = keys.iter().filter(|key| encoding.is_present(**key));
                    present.for_each(|key| counts[(key - encoding.present[0]) as usize] += 1);
                }
                counts
            };
            for part in parallel::runs(column.len(), 64 * RUN, count_part) {
                counts.iter_mut().zip(part).for_each(|(count, more)| *count += more);
            }
        }
        Content::Voxels(voxels) => return voxels.count_categories(attribute),
        _ => content.items().values(attribute).flatten().for_each(|code| counts[code as usize] += 1),
    }
    counts
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.report)?;
        if self.layers.len() < 2 {
            return self.write_figures(f);
        }
        self.write_bounds(f)?;
        for (number, layer) in self.layers.iter().enumerate() {
            let name = layer.name.as_deref().unwrap_or_default();
            write!(f, "\n\nlayer {number}, {}: {}", Plain(&quoted(name)), layer.report.items())?;
            layer.report.steps.iter().try_for_each(|step| write!(f, "; {}", Plain(step)))?;
            layer.write_figures(f)?;
        }
        Ok(())
    }
}

impl Info {
    fn write_bounds(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, extent) in [("bounds", &self.bounds), ("centres", &self.centers)] {
            if let Some(Extent { min, max }) = extent {
                write!(f, "\n{name:<8} {} to {}", listed(min.map(figure)), listed(max.map(figure)))?;
            }
        }
        Ok(())
    }

    fn write_figures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_bounds(f)?;
        if let (Some(tree), Some(material)) = (self.tree_bytes, self.material_bytes) {
            let [tree, material] = [tree, material].map(|bytes| counted(bytes, "byte", "bytes"));
            write!(f, "\nmemory   {tree} of tree, {material} of colours and values")?;
        }
        if let (Some(triangles), Some(joints)) = (self.triangles, self.joints) {
            let triangles = counted(triangles as u64, "triangle", "triangles");
            write!(f, "\nmeshes   {triangles}, {}", counted(joints as u64, "joint", "joints"))?;
        }
        let names: Vec<String> = self.attributes.iter().map(|figures| Plain(&figures.name).to_string()).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(40);
        if !names.is_empty() {
            write!(f, "\nattributes")?;
        }
        names.iter().zip(&self.attributes).try_for_each(|(name, figures)| write!(f, "\n  {name:<width$}  {figures}"))
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Extent {
    min: [f64; 3],
    max: [f64; 3],
}

impl Extent {
    fn of(bounds: Bounds) -> Option<Self> {
        (!bounds.is_empty()).then(|| Self { min: bounds.min.into(), max: bounds.max.into() })
    }

    fn around(both: [Option<Self>; 2]) -> Option<Self> {
        Self::of(both.into_iter().flatten().map(|own| Bounds::new(own.min, own.max)).fold(Bounds::EMPTY, Bounds::union))
    }
}

#[derive(Clone, Debug, Serialize)]
struct AttributeFigures {
    name: String,
    #[serde(flatten)]
    values: ValueFigures,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum ValueFigures {
    Number {
        missing: u64,
        min: Option<Extreme>,
        max: Option<Extreme>,
    },
    Category {
        missing: u64,
        #[serde(serialize_with = "crate::pairs::as_map")]
        categories: Vec<(String, u64)>,
        /// The least and the greatest label, if they are all numbers.
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<Extreme>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<Extreme>,
    },
}

/// The least or the greatest value. An integer stays one where a float would lose its last digits.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
enum Extreme {
    Float(f64),
    Signed(i64),
    Unsigned(u64),
}

impl Extreme {
    fn of(number: Number) -> Self {
        match number {
            Number::Whole(value) if value.unsigned_abs() >= 10_u128.pow(EXACT_DIGITS as u32) => {
                i64::try_from(value).map_or(Self::Unsigned(value as u64), Self::Signed)
            }
            _ => Self::Float(number.to_f64()),
        }
    }
}

impl fmt::Display for Extreme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => f.write_str(&figure(*value)),
            Self::Signed(value) => write!(f, "{value}"),
            Self::Unsigned(value) => write!(f, "{value}"),
        }
    }
}

impl AttributeFigures {
    /// `count` gives the number of items in each of so many categories.
    fn new(
        AttributeInfo { name, missing, kind, extremes, .. }: AttributeInfo,
        count: impl FnOnce(usize) -> Vec<u64>,
    ) -> Self {
        let values = match kind {
            AttributeKind::Number { .. } => {
                let [min, max] = [0, 1].map(|end| Some(Extreme::of(extremes?[end])));
                ValueFigures::Number { missing, min, max }
            }
            AttributeKind::Category { labels } => {
                let counts = count(labels.len());
                let numbers: Option<Vec<i128>> = labels.iter().map(|label| label.parse().ok()).collect();
                let end = |end: fn(i128, i128) -> i128| numbers.iter().flatten().copied().reduce(end);
                let fits = |number: &i128| (i64::MIN.into()..=u64::MAX.into()).contains(number);
                let [min, max] =
                    [end(Ord::min), end(Ord::max)].map(|end| end.filter(fits).map(Number::Whole).map(Extreme::of));
                ValueFigures::Category { missing, min, max, categories: labels.into_iter().zip(counts).collect() }
            }
        };
        Self { name, values }
    }
}

impl fmt::Display for AttributeFigures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.values {
            ValueFigures::Number { min: Some(min), max: Some(max), .. } => {
                write!(f, "{min} to {max}")?;
            }
            ValueFigures::Number { .. } => write!(f, "no values")?,
            ValueFigures::Category { categories, .. } => {
                let each = listed(categories.iter().map(|(label, count)| format!("{label} ({count})")));
                write!(f, "{}: {}", counted(categories.len() as u64, "category", "categories"), Plain(&each))?;
            }
        }
        match self.values {
            ValueFigures::Number { missing: 0, .. } | ValueFigures::Category { missing: 0, .. } => Ok(()),
            ValueFigures::Number { missing, .. } | ValueFigures::Category { missing, .. } => {
                write!(f, "; {}", counted(missing, "is missing", "are missing"))
            }
        }
    }
}
