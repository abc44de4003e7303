//! Triangle meshes, each drawn many times.

mod animation;
mod mesh;
mod texture;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

pub use animation::{Animation, Influence, Pose};
pub use mesh::{Mesh, Part, Vertex};
pub use texture::{Texture, Wrap};

use super::{Bounds, Color, SceneError, demo::random};

/// The largest coordinate or scale. Products of three still fit the `f32` that the GPU works in.
const MAX_MAGNITUDE: f64 = 1e12;
/// How much wider than a copy its place in a crowd is.
const CROWD_SPACING: f64 = 1.25;

/// One copy of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// From the mesh's coordinates to the layer's. It may mirror, shear and scale unevenly.
    pub transform: DAffine3,
    /// Multiplies the mesh's own colours.
    pub color: Color,
    /// How far into its animation the instance is at time zero, as a share of one loop.
    pub phase: f32,
}

impl Instance {
    /// The largest number in a transform.
    pub const MAX_MAGNITUDE: f64 = MAX_MAGNITUDE;

    /// An instance at the start of its animation.
    pub fn new(transform: DAffine3, color: impl Into<Color>) -> Self {
        Self { transform, color: color.into(), phase: 0.0 }
    }

    /// Checks that the instance can be drawn. An error calls it by `id`.
    pub(crate) fn validate(&self, id: usize) -> Result<(), SceneError> {
        let is_good = self.transform.to_cols_array().iter().all(|value| value.abs() <= MAX_MAGNITUDE);
        require(is_good && self.phase.is_finite(), || {
            format!("instance {id} has a transform or phase that is not finite or is beyond {MAX_MAGNITUDE:e}")
        })
    }
}

/// The instances of one mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The shape. Groups that share it also share its GPU memory.
    pub mesh: Arc<Mesh>,
    /// What moves the mesh's joints. A mesh with no [influences](Mesh::influences) follows the first.
    pub animation: Option<Arc<Animation>>,
    /// The copies, in the order of their ids.
    pub instances: Vec<Instance>,
}

impl Group {
    /// Copies of a mesh that is not animated.
    pub fn new(mesh: impl Into<Arc<Mesh>>, instances: Vec<Instance>) -> Self {
        Self { mesh: mesh.into(), animation: None, instances }
    }

    /// Plays `animation` in a loop, each instance at its own [phase](Instance::phase).
    #[must_use]
    pub fn animated(self, animation: impl Into<Arc<Animation>>) -> Self {
        Self { animation: Some(animation.into()), ..self }
    }

    /// Bounds that hold the mesh in every pose, in its own coordinates. Their centre is an instance's centre.
    pub fn mesh_bounds(&self) -> Bounds {
        self.animation.as_ref().map_or_else(|| self.mesh.bounds(), |animation| animation.bounds(&self.mesh))
    }

    /// The positions of the mesh's vertices, in its own coordinates, for an instance at `phase` and `time` seconds.
    pub fn posed(&self, phase: f32, time: f64) -> Vec<DVec3> {
        let positions = self.mesh.vertices.iter().map(|vertex| vertex.position.as_dvec3());
        let Some(animation) = &self.animation else { return positions.collect() };
        let pose = animation.pose(animation.cycle(time) + f64::from(phase));
        positions.enumerate().map(|(index, position)| pose.skin(position, self.mesh.influence(index))).collect()
    }

    /// The bounds of all instances of something with the bounds `local`.
    pub(crate) fn bounds_of(&self, local: Bounds) -> Bounds {
        let of_instance = |instance: &Instance| local.transformed(&instance.transform);
        self.instances.par_iter().with_min_len(1 << 12).map(of_instance).reduce(|| Bounds::EMPTY, Bounds::union)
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
}

impl Meshes {
    /// Copies of one mesh.
    pub fn new(mesh: impl Into<Arc<Mesh>>, instances: Vec<Instance>) -> Self {
        Group::new(mesh, instances).into()
    }

    /// The number of instances.
    pub fn len(&self) -> usize {
        self.groups.iter().map(|group| group.instances.len()).sum()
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

    /// Bounds that hold every instance in every pose. The meshes must be [valid](Self::validate).
    pub fn bounds(&self) -> Bounds {
        self.groups.iter().map(|group| group.bounds_of(group.mesh_bounds())).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The extent of the instances' centres. The meshes must be [valid](Self::validate).
    pub fn center_bounds(&self) -> Bounds {
        let of_group = |group: &Group| group.bounds_of(Bounds::around(group.mesh_bounds().center(), DVec3::ZERO));
        self.groups.iter().map(of_group).fold(Bounds::EMPTY, Bounds::union)
    }

    /// `count` copies of everything, side by side on a square grid, each at its own point of the animation.
    ///
    /// The first copy is the original. The meshes must be [valid](Self::validate).
    #[must_use]
    pub fn copies(&self, count: u32) -> Self {
        let size = self.bounds().size().max(DVec3::ZERO);
        let pitch = size.max(DVec3::splat(size.max_element() / 4.0)) * CROWD_SPACING;
        let columns = ((f64::from(count) * pitch.y / pitch.x).sqrt().ceil() as u32).max(1);
        let copy_group = |group: &Group| {
            let copy = |index: usize| {
                let (copy, original) = (index / group.instances.len(), group.instances[index % group.instances.len()]);
                let copy = copy as u32;
                let offset = Vec3::new((copy % columns) as f32, (copy / columns) as f32, 0.0).as_dvec3() * pitch;
                let transform = DAffine3::from_translation(offset) * original.transform;
                let phase = original.phase + if copy == 0 { 0.0 } else { random(copy, 0) };
                Instance { transform, phase, ..original }
            };
            let instances = (0..group.instances.len() * count as usize).into_par_iter().map(copy).collect();
            Group { mesh: group.mesh.clone(), animation: group.animation.clone(), instances }
        };
        Self { groups: self.groups.iter().map(copy_group).collect() }
    }

    /// Checks that every mesh, animation and instance can be drawn.
    ///
    /// # Errors
    /// Names the first that cannot, and why.
    pub fn validate(&self) -> Result<(), SceneError> {
        require(u32::try_from(self.len()).is_ok(), || format!("a layer holds at most {} instances", u32::MAX))?;
        let mut checked = std::collections::HashSet::new();
        for (number, (first, group)) in self.numbered().enumerate() {
            let in_group = |error| SceneError::Invalid(format!("mesh {number}: {error}"));
            if checked.insert(Arc::as_ptr(&group.mesh)) {
                group.mesh.validate().map_err(in_group)?;
            }
            group.animation.iter().try_for_each(|animation| animation.validate(&group.mesh)).map_err(in_group)?;
            let fault = |(index, instance): (usize, &Instance)| instance.validate(first + index).err();
            group.instances.par_iter().enumerate().find_map_first(fault).map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

impl From<Group> for Meshes {
    fn from(group: Group) -> Self {
        Self { groups: vec![group] }
    }
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), SceneError> {
    if holds { Ok(()) } else { Err(SceneError::Invalid(fault())) }
}

fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_MAGNITUDE as f32)).all()
}
