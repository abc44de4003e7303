//! A layer's meshes, their instances and their attributes.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::group::{Group, Instance};
use super::limits::require;
use super::mesh::Mesh;
use crate::parallel;
use crate::scene::per::Per;
use crate::scene::random::random;
use crate::scene::{Attribute, Bounds, Column, SceneError};

/// How much wider than a copy its place in a crowd is.
const CROWD_SPACING: f64 = 1.25;

impl Per {
    /// How many of these one group has.
    pub fn count_in(self, group: &Group) -> usize {
        match self {
            Self::Instance => group.instances.len(),
            Self::Vertex => group.mesh.vertices.len(),
            Self::Face => group.mesh.indices.len() / 3,
        }
    }
}

/// Instances of triangle meshes. Their ids count through the groups in order.
///
/// ```
/// use gigacube::glam::{DAffine3, DVec3};
/// use gigacube::scene::{Instance, Mesh, Meshes};
///
/// let at = |x| Instance::new(DAffine3::from_translation(DVec3::X * x), [230, 80, 40]);
/// let pieces = Meshes::new(Mesh::bevelled_cube(0.1), vec![at(0.0), at(2.0)]);
/// assert_eq!(pieces.bounds().max.x, 2.5);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meshes {
    /// Each mesh with its instances.
    pub groups: Vec<Group>,
    /// Values to colour and filter by. A colour from one replaces the mesh's own.
    pub attributes: Vec<(Per, Attribute)>,
}

impl Meshes {
    /// Copies of one mesh.
    pub fn new(mesh: impl Into<Arc<Mesh>>, instances: Vec<Instance>) -> Self {
        Group::new(mesh, instances).into()
    }

    /// Adds a named value for each instance, vertex or face.
    #[must_use]
    pub fn attribute(mut self, per: Per, name: impl Into<String>, values: impl Into<Column>) -> Self {
        self.attributes.push((per, Attribute::new(name, values)));
        self
    }

    /// The number of instances, vertices or faces in all groups.
    pub fn count(&self, per: Per) -> usize {
        self.groups.iter().map(|group| per.count_in(group)).sum()
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.count(Per::Instance)
    }

    /// Whether there are no instances.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Each group with the id of its first instance.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Group)> {
        self.groups.iter().scan(0, |next, group| Some((std::mem::replace(next, *next + group.instances.len()), group)))
    }

    /// The number of triangles in the distinct meshes.
    pub fn triangles(&self) -> usize {
        let distinct: std::collections::HashMap<_, _> =
            self.groups.iter().map(|group| (Arc::as_ptr(&group.mesh), group.mesh.indices.len() / 3)).collect();
        distinct.values().sum()
    }

    /// Whether the picture changes with time.
    pub fn is_animated(&self) -> bool {
        self.groups.iter().filter_map(|group| group.animation.as_ref()).any(|animation| animation.frames() > 1)
    }

    /// Bounds that hold every instance in every pose.
    pub fn bounds(&self) -> Bounds {
        self.groups.iter().map(|group| group.bounds_of(group.mesh_bounds())).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The extent of the instances' centres.
    pub fn center_bounds(&self) -> Bounds {
        let of_group = |group: &Group| group.bounds_of(Bounds::around(group.mesh_bounds().center(), DVec3::ZERO));
        self.groups.iter().map(of_group).fold(Bounds::EMPTY, Bounds::union)
    }

    /// `count` copies of everything, side by side on a square grid, each at its own point of the animation.
    ///
    /// The first copy is the original.
    #[must_use]
    pub fn copies(&self, count: u32) -> Self {
        let size = self.bounds().size().max(DVec3::ZERO);
        let pitch = size.max(DVec3::splat(size.max_element() / 4.0)) * CROWD_SPACING;
        let columns = ((f64::from(count) * pitch.y / pitch.x).sqrt().ceil() as u32).max(1);
        let copy_group = |group: &Group| {
            let copy = |index: usize| {
                let copy = index / group.instances.len();
                let original = group.instances[index % group.instances.len()];
                let copy = copy as u32;
                let offset = Vec3::new((copy % columns) as f32, (copy / columns) as f32, 0.0).as_dvec3() * pitch;
                let transform = DAffine3::from_translation(offset) * original.transform;
                let phase = original.phase + if copy == 0 { 0.0 } else { random(copy, 0) };
                Instance { transform, phase, ..original }
            };
            let instances = parallel::collect(group.instances.len() * count as usize, copy);
            Group { mesh: group.mesh.clone(), animation: group.animation.clone(), instances }
        };
        let copy_attribute = |(per, attribute): &(Per, Attribute)| match per {
            Per::Instance => (*per, Attribute::new(&attribute.name, self.copied_values(&attribute.values, count))),
            Per::Vertex | Per::Face => (*per, attribute.clone()),
        };
        Self {
            groups: self.groups.iter().map(copy_group).collect(),
            attributes: self.attributes.iter().map(copy_attribute).collect(),
        }
    }

    /// For each instance of `count` copies, its original's entry of `values`.
    fn copied_values(&self, values: &Column, count: u32) -> Column {
        let groups: Vec<_> = self.numbered().filter(|(_, group)| !group.instances.is_empty()).collect();
        let original = |id: usize| {
            let (first, group) = groups[groups.partition_point(|(first, _)| first * count as usize <= id) - 1];
            first + (id - first * count as usize) % group.instances.len()
        };
        if values.len() == self.len() { values.gather(self.len() * count as usize, original) } else { values.clone() }
    }

    /// Checks that every mesh, animation and instance can be drawn.
    ///
    /// # Errors
    /// Names the first that cannot, and why.
    pub fn validate(&self) -> Result<(), SceneError> {
        require(u32::try_from(self.len()).is_ok(), || format!("a layer holds at most {} instances", u32::MAX))?;
        self.attributes.iter().try_for_each(|(per, attribute)| attribute.validate(self.count(*per)))?;
        let mut checked = std::collections::HashSet::new();
        for (number, (first, group)) in self.numbered().enumerate() {
            let in_group = |error| SceneError::BadMesh(format!("mesh {number}: {error}"));
            if checked.insert(Arc::as_ptr(&group.mesh)) {
                group.mesh.validate().map_err(in_group)?;
            }
            group.animation.iter().try_for_each(|animation| animation.validate(&group.mesh)).map_err(in_group)?;
            let validate = |index: usize| group.instances[index].validate(first + index);
            parallel::position(group.instances.len(), |index| validate(index).is_err()).map_or(Ok(()), validate)?;
        }
        Ok(())
    }
}

impl From<Group> for Meshes {
    fn from(group: Group) -> Self {
        vec![group].into()
    }
}

impl From<Vec<Group>> for Meshes {
    fn from(groups: Vec<Group>) -> Self {
        Self { groups, attributes: Vec::new() }
    }
}
