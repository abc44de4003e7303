//! Layers made of arrays and tables, before a scene has them.

use std::sync::Arc;

use arrow_array::RecordBatch;
use gigacube::glam::{DAffine3, DVec3, Mat3, Quat, Vec3};
use gigacube::import::{self, Grid, GridLayout, Imported, ReadOption, Report};
use gigacube::scene::{Attribute, Centers, Content, Per, PerBox};
use gigacube::session::{Data, Scene, Source};
use gigacube::{Boxes, Color, Column, Layer};
use rayon::prelude::*;

use crate::array::Array;
use crate::bind::Handle;
use crate::column::{Given, Stream};
use crate::error::{Failure, Result};
use crate::options;

/// Layers in main memory, and how they were read if a reader made them.
pub struct Items {
    pub scene: Arc<Scene>,
    pub report: Option<Report>,
}

impl Items {
    pub fn of(layers: Vec<Layer>, report: Option<Report>) -> Handle<Self> {
        Handle::new(Self { scene: Arc::new(Scene::new(layers)), report })
    }

    fn imported(Imported { layers, report }: Imported) -> Handle<Self> {
        Self::of(layers, Some(report))
    }

    pub fn source(&self) -> Source {
        Source::Memory(Data(self.scene.clone()))
    }

    pub fn layer(&self) -> Result<&Layer> {
        self.scene.layers.first().ok_or_else(|| Failure::value("there is no layer"))
    }

    fn boxes(&self) -> Result<&Boxes> {
        match &self.layer()?.content {
            Content::Boxes(boxes) => Ok(boxes),
            other => Err(Failure::value(format!("the layer holds {}: use update_table", other.kind()))),
        }
    }
}

pub fn box_count(items: Handle<Items>) -> Result<usize> {
    Ok(items.boxes()?.len())
}

pub fn are_points(items: Handle<Items>) -> Result<bool> {
    Ok(items.report.as_ref().is_some_and(|report| report.are_points))
}

/// The boxes of `base`, with what is given in place of their own. An attribute that is `None` is dropped.
pub fn boxes(
    base: Option<Handle<Items>>,
    name: String,
    centers: Option<Array>,
    sizes: Option<(Array, Option<Array>)>,
    colors: Option<Array>,
    rotations: Option<Array>,
    attributes: Vec<(String, Option<Given>)>,
) -> Result<Handle<Items>> {
    let mut boxes = match &base {
        Some(base) => base.boxes()?.clone(),
        None => Boxes::new(Vec::<Vec3>::new()),
    };
    if let Some(centers) = centers {
        boxes.centers = Centers::from_axes(centers.into_columns()?).with_gaps();
    }
    let has_sizes = sizes.is_some();
    if let Some((drawn, precise)) = sizes {
        boxes.sizes = per_box(drawn.as_slice()?, Vec3::from_array);
        boxes.precise_sizes = precise.map(Array::into_columns).transpose()?;
    }
    if let PerBox::Shared(_) = boxes.sizes {
        let for_all = |edges: Column| Column::repeated(edges.get(0).unwrap_or(f64::NAN), boxes.len().max(1));
        boxes.precise_sizes = boxes.precise_sizes.clone().map(|edges| edges.map(for_all));
    }
    if let Some(colors) = colors {
        boxes.colors = per_box(colors.as_slice()?, Color);
    }
    if let Some(rotations) = rotations {
        boxes.rotations = rotations_of(&rotations)?;
    }
    for (name, given) in attributes {
        let new = given.map(|given| given.into_column(&name)).transpose()?;
        let place = boxes.attributes.iter().position(|old| old.name == name);
        let old = place.map_or(boxes.attributes.len()..boxes.attributes.len(), |place| place..place + 1);
        boxes.attributes.splice(old, new.map(|values| Attribute::new(name, values)));
    }

    let mut layer = Layer::new(name, Content::Boxes(boxes));
    let Some(base) = base else { return Ok(Items::of(vec![layer], None)) };
    layer.transform = base.layer()?.transform;
    let mut report = base.report.clone();
    if let Some(report) = &mut report {
        report.warnings.clear();
        report.rotation_z = None;
        report.box_size = None;
        report.are_points &= !has_sizes;
    }
    Ok(Items::of(vec![layer], report))
}

/// One value is for all boxes.
fn per_box<S: Copy + Sync, T: Send>(values: &[S], convert: impl Fn(S) -> T + Sync) -> PerBox<T> {
    match values {
        [value] => PerBox::Shared(convert(*value)),
        _ => PerBox::Each(values.par_iter().with_min_len(1 << 14).map(|&value| convert(value)).collect()),
    }
}

/// From quaternions, or from matrices by rows.
fn rotations_of(rotations: &Array) -> Result<PerBox<Quat>> {
    if rotations.shape.last() == Some(&4) {
        return Ok(per_box(rotations.as_slice()?, Quat::from_array));
    }
    let matrices: &[[f32; 9]] = rotations.as_slice()?;
    let matrix = |rows: [f32; 9]| Mat3::from_cols_array(&rows).transpose();
    let is_rigid = |turn: Mat3| (turn * turn.transpose()).abs_diff_eq(Mat3::IDENTITY, 1e-2);
    if let Some(index) = matrices.par_iter().position_first(|&rows| !is_rigid(matrix(rows))) {
        return Err(Failure::value(format!("rotation {index} is a matrix that scales or shears, or is not finite")));
    }
    // A box is its own mirror image, so a basis of either hand will do, as an eigensolver gives.
    Ok(per_box(matrices, |rows| Quat::from_mat3(&(matrix(rows) * matrix(rows).determinant().signum())).normalize()))
}

pub fn arrow_table(name: String, stream: Stream, reading: String) -> Result<Handle<Items>> {
    table(&name, &stream.batches()?, &reading)
}

pub fn column_table(name: String, columns: Vec<(String, Given)>, reading: String) -> Result<Handle<Items>> {
    let columns = columns.into_iter().map(|(title, given)| Ok((title, given.into_arrow()?)));
    let columns: Vec<_> = columns.collect::<Result<_>>()?;
    if let Some([(one, short), (other, long)]) = columns.array_windows().find(|[a, b]| a.1.len() != b.1.len()) {
        return Err(Failure::value(format!("{one:?} has {} rows, and {other:?} has {}", short.len(), long.len())));
    }
    table(&name, &[RecordBatch::try_from_iter(columns)?], &reading)
}

fn table(name: &str, batches: &[RecordBatch], reading: &str) -> Result<Handle<Items>> {
    Ok(Items::imported(import::read_batches(name, batches, &options::reading(reading)?)?))
}

/// Each array is X × Y × Z × channels.
pub fn voxels(
    name: String,
    values: Array,
    is_mask: bool,
    attributes: Vec<(String, Array)>,
    origin: [f64; 3],
    cell_size: [f64; 3],
    reading: String,
) -> Result<Handle<Items>> {
    if cell_size.iter().any(|&edge| edge <= 0.0) {
        return Err(Failure::value(format!("cell_size must be above zero, not {cell_size:?}")));
    }
    let (values, layout) = cells(values)?;
    let mut grid = Grid::new(values, layout);
    grid.is_mask = is_mask;
    grid.affine = DAffine3::from_translation(origin.into()) * DAffine3::from_scale(cell_size.into());
    for (name, array) in attributes {
        let (values, layout) = cells(array)?;
        grid.attributes.push((Attribute::new(name, values), layout));
    }
    let mut imported = import::read_grid(&name, &grid, &options::reading(&reading)?)?;
    // Python prints no reading line, and the caller may well mean every value of its own array.
    let Report { steps, warnings, .. } = &mut imported.report;
    warnings.extend(steps.iter().filter(|step| step.contains(ReadOption::KeepStandIns.name())).cloned());
    Ok(Items::imported(imported))
}

fn cells(array: Array) -> Result<(Column, GridLayout)> {
    let &[x, y, z, channels] = &array.shape[..] else { return Err(Failure::value("a grid must have four axes")) };
    let scalar = array.scalar;
    let strides = std::array::from_fn(|axis| array.strides[axis] / scalar.bytes());
    let bytes = array.into_bytes();
    let entries = bytes.len() / scalar.bytes();
    Ok((
        Column::strided(bytes, scalar, 0, scalar.bytes(), entries)?,
        GridLayout { shape: [x, y, z], channels, strides },
    ))
}

pub fn mesh(
    name: String,
    vertices: Array,
    triangles: Array,
    colors: Option<Array>,
    attributes: Vec<(String, Handle<Column>)>,
    face_attributes: Vec<(String, Handle<Column>)>,
) -> Result<Handle<Items>> {
    let mut meshes = import::surface(vertices.as_slice::<DVec3>()?, triangles.as_slice()?)?;
    let colors: &[Color] = colors.as_ref().map_or(Ok(&[][..]), Array::as_slice)?;
    for group in &mut meshes.groups {
        let vertices = &mut Arc::make_mut(&mut group.mesh).vertices;
        let tint = match colors {
            [] => continue,
            [color] => *color,
            _ if colors.len() == vertices.len() => {
                vertices.iter_mut().zip(colors).for_each(|(vertex, color)| vertex.color = color.to_linear().as_vec3());
                Color::WHITE
            }
            _ => {
                return Err(Failure::value(format!(
                    "there are {} vertices but {} colors",
                    vertices.len(),
                    colors.len()
                )));
            }
        };
        group.instances.iter_mut().for_each(|instance| instance.color = tint);
    }
    for (per, columns) in [(Per::Vertex, attributes), (Per::Face, face_attributes)] {
        meshes
            .attributes
            .extend(columns.into_iter().map(|(name, values)| (per, Attribute::new(name, (*values).clone()))));
    }
    Ok(Items::of(vec![Layer::new(name, Content::Meshes(meshes))], None))
}
