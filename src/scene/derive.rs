//! Giving a layer the attributes that its look asks for: those that it derives, and each item's centre and size.
//!
//! They are worked out once, and are then attributes like any other: to colour by, to pick, to sum and to export.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use super::attribute::Attribute;
use super::boxes::Boxes;
use super::column::Column;
use super::error::SceneError;
use super::expression::Computation;
use super::layer::{Content, Layer};
use super::look::Look;
use super::meshes::{Group, Meshes};
use super::per::Per;
use super::summary::AttributeInfo;
use super::value_test::find_attribute;
use super::voxels::{VoxelRef, Voxels};
use crate::parallel;

const AXES: [&str; 3] = ["x", "y", "z"];
const EDGES: [&str; 3] = ["dx", "dy", "dz"];

/// How one new attribute is worked out.
#[derive(Debug)]
enum Recipe {
    Coordinate(usize),
    /// The length of a box or a voxel along one of its own axes.
    Edge(usize),
    /// Its program numbers attributes as [`Plan::positions`] does.
    Formula(Computation),
}

/// The attributes that a layer should have after its own.
#[derive(Debug)]
pub(crate) struct Plan {
    own: usize,
    added: Vec<(AttributeInfo, Recipe)>,
    /// Where each attribute that a look can name will be in the layer.
    positions: Vec<usize>,
}

impl Plan {
    /// For a layer with the attributes that [`Content::nameable`] gave. `more` are names that are wanted beyond the look's.
    pub fn new(look: &Look, nameable: &[AttributeInfo], more: &[&str]) -> Result<Self, SceneError> {
        let mut all = nameable.to_vec();
        let mut formulas = Vec::new();
        let mut read = Vec::new();
        for formula in &look.derived {
            let (computation, info) = formula.resolve(&all)?;
            read.extend(computation.program.attributes());
            all.push(info.clone());
            formulas.push((info, Recipe::Formula(computation)));
        }
        let resolved = look.resolve(&all)?;
        read.extend(resolved.colors.iter().map(|table| table.attribute));
        read.extend(resolved.tests.iter().map(|test| test.attribute));
        read.extend(resolved.programs.iter().flat_map(|program| program.attributes()));
        read.extend(more.iter().map(|name| find_attribute(&all, name)).collect::<Result<Vec<_>, _>>()?);

        let own = nameable.iter().take_while(|info| !info.is_derived()).count();
        let mut positions: Vec<usize> = (0..own).collect();
        let mut added = Vec::new();
        for (number, info) in nameable.iter().enumerate().skip(own) {
            positions.push(own + added.len());
            let among = |names: [&str; 3]| names.iter().position(|name| *name == info.name);
            let recipe = among(AXES).map(Recipe::Coordinate).or(among(EDGES).map(Recipe::Edge));
            added.extend(recipe.filter(|_| read.contains(&number)).map(|recipe| (info.clone(), recipe)));
        }
        positions.extend((own + added.len()..).take(formulas.len()));
        added.extend(formulas);
        Ok(Self { own, added, positions })
    }

    /// How many of these attributes, from the first on, are as planned.
    pub fn kept(&self, present: &[AttributeInfo]) -> usize {
        let pairs = present.iter().skip(self.own).zip(&self.added);
        self.own + pairs.take_while(|(present, (planned, _))| present.formula == planned.formula).count()
    }

    /// Whether these are exactly the planned attributes.
    pub fn is_met_by(&self, present: &[AttributeInfo]) -> bool {
        present.len() == self.own + self.added.len() && self.kept(present) == present.len()
    }

    /// Gives `content` the planned attributes. Coordinates are those that `transform` gives.
    pub fn apply(&self, content: &mut Content, transform: &DAffine3) -> Result<(), SceneError> {
        let kept = self.kept(&content.outlines());
        match content {
            Content::Boxes(boxes) => boxes.attributes.truncate(kept),
            Content::Meshes(meshes) => meshes.attributes.truncate(kept),
            Content::Voxels(voxels) => voxels.truncate_attributes(kept),
        }
        for (info, recipe) in &self.added[kept - self.own..] {
            let maker = Maker { info, recipe, transform, positions: &self.positions };
            match content {
                Content::Boxes(boxes) => boxes.attributes.push(maker.for_boxes(boxes)),
                Content::Meshes(meshes) => meshes.attributes.push((info.per, maker.for_meshes(meshes))),
                Content::Voxels(voxels) => maker.add_to_voxels(voxels)?,
            }
        }
        Ok(())
    }
}

/// Makes one attribute.
struct Maker<'a> {
    info: &'a AttributeInfo,
    recipe: &'a Recipe,
    transform: &'a DAffine3,
    positions: &'a [usize],
}

impl Maker<'_> {
    fn attribute(&self, values: impl Into<Column>) -> Attribute {
        let values = match self.info.labels() {
            Some(labels) => Column::categories(values, labels),
            None => values.into(),
        };
        Attribute::new(&self.info.name, values.derived_by(self.info.formula.clone()))
    }

    fn by_formula<'c>(
        &self,
        computation: &Computation,
        count: usize,
        column: impl Fn(usize) -> &'c Column + Sync,
    ) -> Attribute {
        const TASK_ROWS: usize = 1 << 14;
        let mut values = parallel::collect(count, |_| f64::NAN);
        parallel::for_each_chunk(&mut values, TASK_ROWS, |first, values| {
            computation.program.run_rows(&|attribute| column(self.positions[attribute]), first, values);
        });
        self.attribute(values)
    }

    fn for_boxes(&self, boxes: &Boxes) -> Attribute {
        match *self.recipe {
            Recipe::Coordinate(axis) if *self.transform == DAffine3::IDENTITY => {
                self.attribute(boxes.centers.axes()[axis].clone())
            }
            Recipe::Coordinate(axis) => {
                let coordinate = |row| self.transform.transform_point3(boxes.centers.get(row))[axis];
                self.attribute(parallel::collect(boxes.len(), coordinate))
            }
            Recipe::Edge(axis) => {
                let scale = |row| match self.transform.matrix3 == DMat3::IDENTITY {
                    true => 1.0,
                    false => self.transform.transform_vector3(boxes.unit_rotation(row) * DVec3::AXES[axis]).length(),
                };
                self.attribute(parallel::collect(boxes.len(), |row| boxes.precise_size(row)[axis] * scale(row)))
            }
            Recipe::Formula(ref computation) => {
                self.by_formula(computation, boxes.len(), |attribute| &boxes.attributes[attribute].values)
            }
        }
    }

    fn for_meshes(&self, meshes: &Meshes) -> Attribute {
        let axis = match self.recipe {
            Recipe::Coordinate(axis) => *axis,
            Recipe::Edge(_) => unreachable!("no look can name the size of a mesh"),
            Recipe::Formula(computation) => {
                let column = |attribute: usize| &meshes.attributes[attribute].1.values;
                return self.by_formula(computation, meshes.count(self.info.per), column);
            }
        };
        let mut values: Vec<f64> = Vec::with_capacity(meshes.count(self.info.per));
        for group in &meshes.groups {
            let place = |instance: usize, point: DVec3| {
                self.transform.transform_point3(group.instances[instance].transform.transform_point3(point))[axis]
            };
            if self.info.per == Per::Vertex {
                values.append(&mut parallel::map(&group.mesh.vertices, |vertex| place(0, vertex.position.as_dvec3())));
            } else {
                let center = group.mesh_bounds().center();
                values.append(&mut parallel::collect(group.instances.len(), |instance| place(instance, center)));
            }
        }
        self.attribute(values)
    }

    fn add_to_voxels(&self, voxels: &mut Voxels) -> Result<(), SceneError> {
        let before = voxels.clone();
        let value = |cell, voxel: VoxelRef| match self.recipe {
            Recipe::Coordinate(axis) => self.transform.transform_point3(before.center(cell))[*axis],
            Recipe::Edge(axis) => before.cell_size()[*axis] * self.transform.matrix3.col(*axis).length(),
            Recipe::Formula(computation) => {
                computation.program.run(|attribute| voxel.number(self.positions[attribute]))
            }
        };
        let values: Vec<f64> = before.par_iter().map(|(cell, voxel)| value(cell, voxel)).collect();
        let info = self.attribute(values).info();
        voxels.push_attribute(info, value)
    }
}

impl Content {
    /// What a look can name before it derives anything: the layer's own among `attributes`, then `x`, `y` and `z`,
    /// and for boxes and voxels `dx`, `dy` and `dz`.
    ///
    /// Meshes that each stand once, as surfaces do, have the coordinates of each vertex.
    pub(crate) fn nameable(&self, attributes: &[AttributeInfo]) -> Vec<AttributeInfo> {
        let is_surface = |group: &Group| group.instances.len() == 1 && group.animation.is_none();
        let per = match self {
            Self::Meshes(meshes) if meshes.groups.iter().all(is_surface) => Per::Vertex,
            _ => Per::Instance,
        };
        let mut all: Vec<_> = attributes.iter().take_while(|info| !info.is_derived()).cloned().collect();
        for axis in AXES {
            if all.iter().all(|info| info.name != axis) {
                all.push(AttributeInfo::planned(axis, axis, per));
            }
        }
        for edge in EDGES.into_iter().filter(|_| !matches!(self, Self::Meshes(_))) {
            if find_attribute(&all, edge).is_err() {
                all.push(AttributeInfo::planned(edge, edge, per));
            }
        }
        all
    }
}

impl Layer {
    /// Gives the content the attributes that the look [derives](Look::derived), and the centres and sizes that it names.
    ///
    /// A session and [`add_layer`](crate::Store::add_layer) do this themselves. The attributes are worked out on all cores,
    /// and do not follow later changes to the items.
    ///
    /// # Errors
    /// If the look does not suit the layer.
    pub fn derive(&mut self) -> Result<(), SceneError> {
        let plan = Plan::new(&self.look, &self.content.nameable(&self.content.outlines()), &[])?;
        plan.apply(&mut self.content, &self.transform)
    }

    /// The layer as [`derive`](Self::derive) leaves it, and with the attributes called `more`. It is copied only if need be.
    pub(crate) fn derived(&self, more: &[&str]) -> Result<Cow<'_, Self>, SceneError> {
        let present = self.content.outlines();
        let plan = Plan::new(&self.look, &self.content.nameable(&present), more)?;
        if plan.is_met_by(&present) {
            return Ok(Cow::Borrowed(self));
        }
        let mut layer = self.clone();
        plan.apply(&mut layer.content, &self.transform).map(|()| Cow::Owned(layer))
    }
}
