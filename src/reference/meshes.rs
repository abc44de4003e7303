//! Rays against mesh instances, skinned on the CPU.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::{Caster, LayerRays, LocalHit, Style};
use crate::scene::{Bounds, Color, Group, Instance, Layer, Mesh, Meshes, Ray, SceneError, Texture, Wrap};

pub(super) struct MeshCaster<'a> {
    groups: Vec<NumberedGroup<'a>>,
    style: Style,
    time: f64,
}

struct NumberedGroup<'a> {
    group: &'a Group,
    first_id: usize,
    bounds: Bounds,
}

impl<'a> MeshCaster<'a> {
    pub fn new(meshes: &'a Meshes, layer: &Layer, time: f64) -> Result<Self, SceneError> {
        meshes.validate()?;
        let number = |(first_id, group): (_, &'a Group)| NumberedGroup { group, first_id, bounds: group.mesh_bounds() };
        Ok(Self { groups: meshes.numbered().map(number).collect(), style: Style::new(layer)?, time })
    }

    fn shows(&self, group: &NumberedGroup, instance: &Instance) -> bool {
        self.style.shows(instance.transform.transform_point3(group.bounds.center()), |_| None)
    }

    /// The corners of each of an instance's triangles, in the layer's coordinates.
    fn triangles(&self, group: &'a Group, instance: &Instance) -> impl Iterator<Item = [DVec3; 3]> + use<'a> {
        let mut points = group.posed(instance.phase, self.time);
        points.iter_mut().for_each(|point| *point = instance.transform.transform_point3(*point));
        group.mesh.indices.as_chunks().0.iter().map(move |triangle| triangle.map(|index| points[index as usize]))
    }

    fn cast_instance(&self, numbered: &NumberedGroup<'a>, index: usize, rays: &LayerRays) {
        let (group, instance) = (numbered.group, &numbered.group.instances[index]);
        let Instance { transform, .. } = instance;
        let half = transform.matrix3.abs() * numbered.bounds.size() / 2.0;
        let mut is_in_reach = false;
        rays.through(transform.transform_point3(numbered.bounds.center()), half, |_, _| is_in_reach = true);
        if !is_in_reach || !self.shows(numbered, instance) {
            return;
        }
        for (triangle, corners) in self.triangles(group, instance).enumerate() {
            let bounds: Bounds = corners.into_iter().collect();
            rays.through(bounds.center(), bounds.size() / 2.0, |number, ray| {
                if let Some(Crossing { depth, normal, weights }) = cross(corners, ray, rays.near()) {
                    let color = Color::from_linear(instance.color.to_linear() * paint(&group.mesh, triangle, weights));
                    rays.offer(number, LocalHit { item: (numbered.first_id + index) as u64, depth, normal, color });
                }
            });
        }
    }
}

impl Caster for MeshCaster<'_> {
    fn cast(&self, rays: &LayerRays) {
        self.groups.par_iter().for_each(|numbered| {
            let indices = (0..numbered.group.instances.len()).into_par_iter();
            indices.for_each(|index| self.cast_instance(numbered, index, rays));
        });
    }

    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64> {
        let item = usize::try_from(item).ok()?;
        let numbered = self.groups.iter().rfind(|group| group.first_id <= item)?;
        let instance = numbered.group.instances.get(item - numbered.first_id)?;
        let crossings = self.triangles(numbered.group, instance).filter_map(|corners| cross(corners, ray, near));
        crossings.map(|crossing| crossing.depth).reduce(f64::min).filter(|_| self.shows(numbered, instance))
    }
}

struct Crossing {
    depth: f64,
    /// The triangle's own, on the side that the ray came from.
    normal: DVec3,
    /// Each corner's share of the point.
    weights: DVec3,
}

/// Where `ray` passes through a triangle beyond `near`, from either side. Edges belong to the triangle.
fn cross(corners: [DVec3; 3], ray: &Ray, near: f64) -> Option<Crossing> {
    let [a, b, c] = corners.map(|corner| corner - ray.origin);
    // Two triangles get the same number from the edge they share, but for its sign, so no ray slips between them.
    let side = |from: DVec3, to: DVec3| (from + to).cross(to - from).dot(ray.direction);
    let sides = DVec3::new(side(b, c), side(c, a), side(a, b));
    let weights = sides / sides.element_sum();
    let normal = (b - a).cross(c - a);
    let approach = normal.dot(ray.direction);
    let depth = normal.dot(a) / approach;
    (weights.cmpge(DVec3::ZERO).all() && depth > near && depth.is_finite()).then(|| Crossing {
        depth,
        normal: normal * -approach.signum(),
        weights,
    })
}

/// The mesh's own linear colour at a point of a triangle, seen from close by.
fn paint(mesh: &Mesh, triangle: usize, weights: DVec3) -> DVec3 {
    let corners =
        [0, 1, 2].map(|corner| (mesh.vertices[mesh.indices[3 * triangle + corner] as usize], weights[corner]));
    let color: DVec3 = corners.iter().map(|(vertex, weight)| vertex.color.as_dvec3() * weight).sum();
    let uv: DVec2 = corners.iter().map(|(vertex, weight)| vertex.uv.as_dvec2() * weight).sum();
    let part = &mesh.parts[mesh.parts.partition_point(|part| part.indices.end as usize <= 3 * triangle)];
    part.texture.as_ref().map_or(color, |texture| color * sample(texture, uv))
}

fn sample(texture: &Texture, uv: DVec2) -> DVec3 {
    let texel = |at: DVec2| {
        let [x, y] = [0, 1].map(|axis| {
            let size = f64::from(texture.size[axis]);
            let inside = match texture.wrap[axis] {
                Wrap::Repeat => at[axis].rem_euclid(size),
                Wrap::Mirror => size - (at[axis].rem_euclid(2.0 * size) - size).abs(),
                Wrap::Clamp => at[axis],
            };
            inside.clamp(0.0, size - 1.0) as usize
        });
        texture.texels[y * texture.size[0] as usize + x].to_linear()
    };
    let at = uv * DVec2::from_array(texture.size.map(f64::from));
    if !texture.smooth {
        return texel(at);
    }
    let low = (at - 0.5).floor() + 0.5;
    let row = |down: DVec2| texel(low + down).lerp(texel(low + down + DVec2::X), at.x - low.x);
    row(DVec2::ZERO).lerp(row(DVec2::Y), at.y - low.y)
}
