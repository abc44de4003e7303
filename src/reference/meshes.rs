//! Rays against mesh instances, skinned on the CPU.

use glam::{DVec2, DVec3, DVec4};

use super::hit::LocalHit;
use super::rays::{Caster, LayerRays};
use super::style::Style;
use super::traces::{Passing, trace};
use super::wires;
use crate::parallel;
use crate::scene::{
    Appearance, Attribute, Bounds, Color, Group, Instance, Layer, Mesh, Meshes, Number, Per, Ray, SceneError, Texture,
    Wrap,
};

pub(super) struct MeshCaster<'a> {
    groups: Vec<NumberedGroup<'a>>,
    attributes: &'a [(Per, Attribute)],
    style: Style,
    time: f64,
}

struct NumberedGroup<'a> {
    group: &'a Group,
    /// How many instances, vertices and faces the earlier groups have.
    first_id: usize,
    first_vertex: usize,
    first_face: usize,
    bounds: Bounds,
}

/// One triangle of one instance.
#[derive(Clone, Copy)]
struct Face<'a> {
    of: &'a NumberedGroup<'a>,
    instance: usize,
    triangle: usize,
}

impl<'a> MeshCaster<'a> {
    pub fn new(meshes: &'a Meshes, layer: &Layer, time: f64) -> Result<Self, SceneError> {
        meshes.validate()?;
        let mut groups = Vec::new();
        let mut first_vertex = 0;
        let mut first_face = 0;
        for (first_id, group) in meshes.numbered() {
            groups.push(NumberedGroup { group, first_id, first_vertex, first_face, bounds: group.mesh_bounds() });
            first_vertex += Per::Vertex.count_in(group);
            first_face += Per::Face.count_in(group);
        }
        Ok(Self { groups, attributes: &meshes.attributes, style: Style::new(layer)?.on_surfaces(), time })
    }

    /// An attribute's value at one corner of a face.
    fn value(&self, attribute: usize, face: Face, corner: usize) -> Option<Number> {
        let (per, attribute) = &self.attributes[attribute];
        attribute.values.value(match per {
            Per::Instance => face.of.first_id + face.instance,
            Per::Vertex => face.of.first_vertex + face.of.group.mesh.indices[3 * face.triangle + corner] as usize,
            Per::Face => face.of.first_face + face.triangle,
        })
    }

    /// The same at the point where the corners have these shares, as the look colours it.
    fn value_at(&self, attribute: usize, face: Face, weights: DVec3) -> Option<Number> {
        match self.attributes[attribute].0 {
            Per::Vertex if self.style.look.colors.as_ref().is_some_and(|table| table.is_ramp()) => {
                let share = |corner| Some(self.value(attribute, face, corner)?.to_f64() * weights[corner]);
                (0..3).map(share).sum::<Option<f64>>().map(Number::from)
            }
            _ => self.value(attribute, face, 0),
        }
    }

    /// Whether a face passes the filters, or `None` if its instance is outside the clip box.
    fn passes(&self, face: Face) -> Option<bool> {
        let center = face.of.group.instances[face.instance].transform.transform_point3(face.of.bounds.center());
        let keeps = |corner| self.style.look.keeps(|attribute| self.value(attribute, face, corner));
        self.style.is_inside(center).then(|| (0..3).all(keeps))
    }

    fn own_color(&self, face: Face, weights: DVec3) -> Color {
        let group = face.of.group;
        let own = linear(group.instances[face.instance].color) * paint(&group.mesh, face.triangle, weights);
        Color::from_linear(own.truncate()).with_alpha(own.w)
    }

    /// How a point of a face is drawn, if at all.
    fn appearance(&self, face: Face, weights: DVec3) -> Option<Appearance> {
        let value = |attribute| self.value_at(attribute, face, weights);
        match self.passes(face)? {
            true => self.style.look.kept_appearance(self.own_color(face, weights), value),
            false => self.style.look.ghost_appearance(),
        }
    }

    /// The corners of each of an instance's triangles, in the layer's coordinates.
    fn triangles(&self, group: &'a Group, instance: &Instance) -> impl Iterator<Item = [DVec3; 3]> + use<'a> {
        let mut points = group.posed(instance.phase, self.time);
        points.iter_mut().for_each(|point| *point = instance.transform.transform_point3(*point));
        group.mesh.indices.as_chunks().0.iter().map(move |triangle| triangle.map(|index| points[index as usize]))
    }

    fn cast_instance(&self, numbered: &NumberedGroup<'a>, index: usize, rays: &LayerRays) {
        let group = numbered.group;
        let instance = &numbered.group.instances[index];
        let Instance { transform, .. } = instance;
        let half = transform.matrix3.abs() * numbered.bounds.size() / 2.0;
        let mut is_in_reach = false;
        rays.through(transform.transform_point3(numbered.bounds.center()), half, |_, _| is_in_reach = true);
        // A trace is wider than the instance.
        if !is_in_reach && self.style.look.kept.section().is_none() {
            return;
        }
        let item = (numbered.first_id + index) as u64;
        for (triangle, corners) in self.triangles(group, instance).enumerate() {
            let face = Face { of: numbered, instance: index, triangle };
            let bounds: Bounds = corners.into_iter().collect();
            rays.through(bounds.center(), bounds.size() / 2.0, |number, ray| {
                if let Some(Crossing { depth, normal, weights }) = cross(corners, ray, rays.near())
                    && self.style.cuts.keeps(ray.at(depth))
                    && let Some(Appearance { color, opacity }) = self.appearance(face, weights)
                    && (!self.style.look.wireframe || wires::on_triangle(rays, ray, corners))
                {
                    rays.offer(number, LocalHit { item, depth, normal, color, opacity: opacity.over(0.0) });
                }
            });
            trace(&self.style, corners, rays, |number, Passing { depth, normal, weights }| {
                if self.passes(face) == Some(true) {
                    let value = |attribute| self.value_at(attribute, face, weights);
                    let color = self.style.color(self.own_color(face, weights), value).with_alpha(1.0);
                    rays.offer(number, LocalHit { item, depth, normal, color, opacity: 1.0 });
                }
            });
        }
    }
}

impl Caster for MeshCaster<'_> {
    fn cast(&self, rays: &LayerRays) {
        parallel::each(&self.groups, |numbered| {
            parallel::for_each(numbered.group.instances.len(), &|index| self.cast_instance(numbered, index, rays));
        });
    }

    fn depth_of(&self, item: u64, ray: &Ray, near: f64) -> Option<f64> {
        let item = usize::try_from(item).ok()?;
        let numbered = self.groups.iter().rfind(|group| group.first_id <= item)?;
        let instance = numbered.group.instances.get(item - numbered.first_id)?;
        let depth = |(triangle, corners)| {
            let face = Face { of: numbered, instance: item - numbered.first_id, triangle };
            let Crossing { depth, weights, .. } = cross(corners, ray, near)?;
            (self.style.cuts.keeps(ray.at(depth)) && self.appearance(face, weights).is_some()).then_some(depth)
        };
        self.triangles(numbered.group, instance).enumerate().filter_map(depth).reduce(f64::min)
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

/// A colour in linear light, with its alpha.
fn linear(color: Color) -> DVec4 {
    color.to_linear().extend(color.alpha())
}

/// The mesh's own linear colour and alpha at a point of a triangle, seen from close by.
fn paint(mesh: &Mesh, triangle: usize, weights: DVec3) -> DVec4 {
    let corners =
        [0, 1, 2].map(|corner| (mesh.vertices[mesh.indices[3 * triangle + corner] as usize], weights[corner]));
    let color: DVec4 =
        corners.iter().map(|(vertex, weight)| vertex.color.extend(vertex.alpha).as_dvec4() * weight).sum();
    let uv: DVec2 = corners.iter().map(|(vertex, weight)| vertex.uv.as_dvec2() * weight).sum();
    let part = &mesh.parts[mesh.parts.partition_point(|part| part.indices.end as usize <= 3 * triangle)];
    part.texture.as_ref().map_or(color, |texture| color * sample(texture, uv))
}

fn sample(texture: &Texture, uv: DVec2) -> DVec4 {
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
        linear(texture.texels[y * texture.size[0] as usize + x])
    };
    let at = uv * DVec2::from_array(texture.size.map(f64::from));
    if !texture.smooth {
        return texel(at);
    }
    let low = (at - 0.5).floor() + 0.5;
    let row = |down: DVec2| texel(low + down).lerp(texel(low + down + DVec2::X), at.x - low.x);
    row(DVec2::ZERO).lerp(row(DVec2::Y), at.y - low.y)
}
