//! The items that are exported, as boxes in the order of their ids.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;

use super::error::ExportError;
use super::field::Field;
use crate::parallel;
use crate::scene::passing::{Item, Passing};
use crate::scene::{Boxes, Color, Column, Content, Layer, PerBox, SceneError};

/// Edges whose directions' product is below this are square. A scan's header holds them to about seven digits.
const MAX_SKEW: f64 = 1e-5;
const AXES: [&str; 3] = ["x", "y", "z"];

pub(super) struct Selection<'a> {
    pub layer: &'a Layer,
    ids: Vec<i64>,
    /// In the layer's coordinates, with all its attributes.
    pub boxes: Boxes,
    /// That of every item, if it is the same. Of voxels, it has more digits than `boxes` can hold.
    shared_size: Option<DVec3>,
}

impl<'a> Selection<'a> {
    /// `layer` must have the attributes that its look derives.
    pub fn of(layer: &'a Layer) -> Result<Self, ExportError> {
        let passing = Passing::new(layer)?;
        let shared_size = passing.shared_size();
        Ok(match &layer.content {
            Content::Boxes(boxes) => {
                let ids =
                    parallel::flat_map(boxes.len(), |row| passing.has(&Item::Box(boxes, row)).then_some(row as i64));
                Self { layer, boxes: boxes.gathered(&ids), ids, shared_size }
            }
            Content::Voxels(voxels) => {
                let voxel = |item| if let Item::Voxel(_, cell, voxel) = item { Some((cell, voxel)) } else { None };
                let mut kept: Vec<_> = passing.items().filter_map(voxel).collect();
                let boxes = voxels.boxes_of(&mut kept);
                let space = voxels.id_space();
                let ids = parallel::map(&kept, |(cell, _)| space.index_of(*cell) as i64);
                Self { layer, ids, boxes, shared_size }
            }
            Content::Meshes(_) => return Err(SceneError::NotSolid { layer: layer.name.clone() }.into()),
        })
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// In the layer's coordinates.
    #[inline]
    pub fn size(&self, row: usize) -> DVec3 {
        self.shared_size.unwrap_or_else(|| self.boxes.precise_size(row))
    }

    /// From the cube between −1 and 1 to one item's place. It never mirrors.
    #[inline]
    pub fn placement(&self, row: usize) -> DAffine3 {
        let center = self.layer.transform.transform_point3(self.boxes.centers.get(row));
        DAffine3::from_mat3_translation(self.axes(row) * DMat3::from_diagonal(self.size(row) / 2.0), center)
    }

    /// What a unit along each of an item's own axes becomes. A box is its own mirror image, so they are right-handed.
    #[inline]
    fn axes(&self, row: usize) -> DMat3 {
        let mut axes = self.layer.transform.matrix3 * DMat3::from_quat(self.boxes.unit_rotation(row));
        axes.x_axis *= self.handedness();
        axes
    }

    /// −1 if the layer is mirrored, and else 1.
    #[inline]
    pub fn handedness(&self) -> f64 {
        self.layer.transform.matrix3.determinant().signum()
    }

    /// The centres, the sizes, the rotations if there are any, and the [`fields`](Self::fields).
    pub fn table(&self) -> Result<Vec<Field>, ExportError> {
        let transform = &self.layer.transform;
        let columns = |axes: DMat3| [axes.x_axis, axes.y_axis, axes.z_axis];
        let is_skewed = |row| {
            let [x, y, z] = columns(self.axes(row)).map(DVec3::normalize);
            DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs().max_element() > MAX_SKEW
        };
        if *transform != DAffine3::IDENTITY && parallel::any(self.len(), is_skewed) {
            return Err(ExportError::Skewed);
        }
        let follows_an_axis = |axis: &DVec3| axis.cmpne(DVec3::ZERO).bitmask().count_ones() == 1;
        let is_upright = !self.boxes.is_rotated() && columns(transform.matrix3).iter().all(follows_an_axis);
        let is_only_moved = transform.matrix3 == DMat3::IDENTITY;
        let size = |row| match is_upright {
            _ if is_only_moved => self.size(row),
            true => transform.matrix3.abs() * self.size(row),
            false => DVec3::from(columns(self.axes(row)).map(DVec3::length)) * self.size(row),
        };
        let rotation = |row| {
            let [x, y, z] = columns(self.axes(row)).map(DVec3::normalize);
            if is_only_moved { self.boxes.rotations.get(row).as_dquat() } else { DQuat::from_rotation_axes(x, y, z) }
        };
        let center = |row| transform.transform_point3(self.boxes.centers.get(row)).into();
        let mut fields = match *transform == DAffine3::IDENTITY {
            true => AXES.iter().zip(self.boxes.centers.axes()).map(|it| Field::of_doubles(it.0, it.1)).collect(),
            false => self.split(AXES, false, center),
        };
        let are_turned_alike = matches!(self.boxes.rotations, PerBox::Shared(_));
        fields.extend(
            self.split(["dx", "dy", "dz"], are_turned_alike && self.shared_size.is_some(), |row| size(row).into()),
        );
        let turns = (!is_upright)
            .then(|| self.split(["qx", "qy", "qz", "qw"], are_turned_alike, |row| rotation(row).to_array()));
        Ok(self.fields(fields, turns.unwrap_or_default()))
    }

    /// `before`, `row`, `after`, the items' own colours if they have any, and the attributes. No two have one name.
    pub fn fields(&self, before: Vec<Field>, after: Vec<Field>) -> Vec<Field> {
        let mut fields = before;
        fields.push(Field::new("row", &self.ids));
        fields.extend(after);
        if self.boxes.colors != PerBox::Shared(Color::DEFAULT) {
            let channels = if parallel::all(self.len(), |row| self.boxes.colors.get(row).is_opaque()) { 3 } else { 4 };
            for (channel, name) in ["red", "green", "blue", "alpha"].into_iter().enumerate().take(channels) {
                let values = parallel::collect(self.len(), |row| self.boxes.colors.get(row).0[channel]);
                fields.push(Field::new(name, values));
            }
        }
        let geometry = fields.len();
        let attributes = self.boxes.attributes.iter().zip(self.layer.content.outlines());
        for mut field in
            attributes.filter(|(_, info)| !info.is_coordinate()).map(|(attribute, _)| Field::from(attribute))
        {
            if fields[..geometry].iter().any(|own| own.name == field.name && own.values == field.values) {
                continue;
            }
            let own_name = field.name.clone();
            for number in 2.. {
                if fields.iter().all(|other| other.name != field.name) {
                    break;
                }
                field.name = format!("{own_name}_{number}");
            }
            fields.push(field);
        }
        fields
    }

    /// A field for each of the numbers that `values` gives a row, which may be the same for all.
    fn split<const N: usize>(
        &self,
        names: [&str; N],
        is_shared: bool,
        values: impl Fn(usize) -> [f64; N] + Sync,
    ) -> Vec<Field> {
        let column = |part: usize| match is_shared {
            true => Column::repeated(values(0)[part], self.len()),
            false => parallel::collect(self.len(), |row| values(row)[part]).into(),
        };
        names.into_iter().enumerate().map(|(part, name)| Field::new(name, column(part))).collect()
    }
}
