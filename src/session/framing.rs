//! Finding what the layers show, for a camera to fit it.

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::scene::{
    AttributeInfo, Bounds, Boxes, Centers, Content, Fit, Layer, Look, Meshes, ResolvedLook, SceneError, VoxelRef,
    Voxels, bulk,
};

/// A mesh is fitted by its vertices if its instances have no more than this many in all, and otherwise by its bounds.
const MOST_VERTICES: usize = 1 << 24;
/// Voxels that no look hides are fitted one by one up to this many. More fill their bounds well enough.
const MOST_VOXELS: u64 = 1 << 24;

/// `fit` with what the visible layers show, less the few items that lie far from the bulk of their layer.
///
/// If that is nothing it takes in the far items too, and failing that all items.
pub(super) fn fit_shown(fit: Fit, layers: &[Layer], attributes: &[&[AttributeInfo]]) -> Result<Fit, SceneError> {
    for (obeys_looks, wants_far) in [(true, false), (true, true), (false, false)] {
        let mut all = fit;
        for (layer, attributes) in layers.iter().zip(attributes).filter(|(layer, _)| layer.visible) {
            let look =
                if obeys_looks { with_ghosts(&layer.look).resolve(attributes)? } else { ResolvedLook::default() };
            let items = Items { fit, transform: layer.transform, look, wants_far };
            all = all.union(items.of(&layer.content));
        }
        if !all.bounds().is_empty() {
            return Ok(all);
        }
    }
    Ok(fit)
}

/// A look that keeps what `look` draws, its ghosts included.
fn with_ghosts(look: &Look) -> Look {
    Look { filters: if look.ghost > 0.0 { Vec::new() } else { look.filters.clone() }, ..look.clone() }
}

/// The bounds of a layer in the world, less the few items that lie far from its bulk.
pub(crate) fn bulk_bounds(layer: &Layer) -> Bounds {
    let fit = Fit::new(crate::Camera::framing(Bounds::EMPTY), [1; 2], [[0; 2], [1; 2]]);
    Items { fit, transform: layer.transform, look: ResolvedLook::default(), wants_far: false }
        .of(&layer.content)
        .bounds()
}

/// What decides which of one layer's items count, and where they are.
struct Items {
    /// With nothing in it.
    fit: Fit,
    transform: DAffine3,
    look: ResolvedLook,
    wants_far: bool,
}

impl Items {
    fn of(&self, content: &Content) -> Fit {
        match content {
            Content::Boxes(boxes) => self.of_boxes(boxes),
            Content::Voxels(voxels) => self.of_voxels(voxels),
            Content::Meshes(meshes) => self.of_meshes(meshes),
        }
    }

    /// `fit` with a box that is given in the layer's coordinates, unless it is cut away.
    #[inline]
    fn add(&self, fit: Fit, center: DVec3, half: DVec3) -> Fit {
        let center = self.transform.transform_point3(center);
        let half = self.transform.matrix3.abs() * half;
        if self.look.kept.may_meet(center, half) { fit.including(center, half) } else { fit }
    }

    /// `fit` with what the cuts leave of an edge that `place` takes to the world.
    fn add_edge(&self, fit: Fit, place: &DAffine3, ends: [DVec3; 2]) -> Fit {
        let part = self.look.kept.part_of(ends.map(|end| place.transform_point3(end)));
        part.into_iter().flatten().fold(fit, |fit, end| fit.including(end, DVec3::ZERO))
    }

    fn reach(&self, centers: &Centers) -> Bounds {
        if self.wants_far { Bounds::ALL } else { bulk::reach(centers) }
    }

    fn of_boxes(&self, boxes: &Boxes) -> Fit {
        let reach = self.reach(&boxes.centers);
        let is_rotated = boxes.is_rotated();
        let add = |fit, index| {
            let center = boxes.centers.get(index);
            let value = |attribute: usize| boxes.attributes[attribute].values.value(index);
            if !(reach.contains(center) && self.look.shows(self.transform.transform_point3(center), value)) {
                return fit;
            }
            let size = if is_rotated { boxes.box_bounds(index).size() } else { boxes.sizes.get(index).as_dvec3() };
            self.add(fit, center, size / 2.0)
        };
        // After a sample, few boxes reach further than those before, and their centres show which may.
        let sampled = (0..boxes.len()).step_by((boxes.len() / bulk::SAMPLED) | 1).fold(self.fit, add);
        let half = self.transform.matrix3.abs() * boxes.reach_of(0..boxes.len());
        let is_placed = self.transform != DAffine3::IDENTITY;
        let of_rows = |rows| {
            let mut fit = sampled;
            boxes.centers.visit(rows, &mut |first, centers| {
                let is_held = fit.already_holds(half);
                for (index, &center) in (first..).zip(centers) {
                    if !is_held(if is_placed { self.transform.transform_point3(center) } else { center }) {
                        fit = add(fit, index);
                    }
                }
            });
            fit
        };
        Centers::map_stretches(0..boxes.len(), &of_rows).into_iter().fold(sampled, Fit::union)
    }

    fn of_voxels(&self, voxels: &Voxels) -> Fit {
        if voxels.len() > MOST_VOXELS && !self.look.hides_any() {
            // One plane, or one slab, leaves no corner but those on the edges.
            let kept = &self.look.kept;
            if kept.planes().len() == 1 + usize::from(kept.section().is_some()) {
                return voxels.bounds().edges().fold(self.fit, |fit, edge| self.add_edge(fit, &self.transform, edge));
            }
            return self.add(self.fit, voxels.bounds().center(), voxels.bounds().size() / 2.0);
        }
        let stride = (voxels.len() as usize / bulk::SAMPLED) | 1;
        // Among very many, none is taken for far: sampling them would be a walk on one core.
        let walked = if voxels.len() > MOST_VOXELS { 0 } else { usize::MAX };
        let sample: Vec<DVec3> =
            voxels.iter().take(walked).step_by(stride).map(|(cell, _)| voxels.center(cell)).collect();
        let reach = self.reach(&sample.into());
        let add = |fit, (cell, voxel): (_, VoxelRef)| {
            let center = voxels.center(cell);
            let is_shown =
                self.look.shows(self.transform.transform_point3(center), |attribute| voxel.number(attribute));
            if is_shown && reach.contains(center) { self.add(fit, center, voxels.cell_size() / 2.0) } else { fit }
        };
        voxels.par_iter().fold(|| self.fit, add).reduce(|| self.fit, Fit::union)
    }

    /// Only the clip box and the cuts count here, and not the filters.
    fn of_meshes(&self, meshes: &Meshes) -> Fit {
        let mut fit = self.fit;
        for group in &meshes.groups {
            let vertices = &group.mesh.vertices;
            let is_exact = group.animation.is_none() && vertices.len() * group.instances.len() <= MOST_VERTICES;
            let bounds = group.mesh_bounds();
            let points: Vec<DVec3> = match is_exact {
                _ if bounds.is_empty() => continue,
                true => vertices.iter().map(|vertex| vertex.position.as_dvec3()).collect(),
                false => bounds.corners().into(),
            };
            let is_kept = |place: &DAffine3| {
                self.look.clip.is_none_or(|clip| clip.contains(place.transform_point3(bounds.center())))
            };
            let placed = group.instances.par_iter().map(|instance| self.transform * instance.transform);
            let kept = placed.filter(is_kept);
            let add = |fit: Fit, place: DAffine3| match (self.look.kept.is_all(), is_exact) {
                (true, _) => points.iter().fold(fit, |fit, &at| fit.including(place.transform_point3(at), DVec3::ZERO)),
                (false, false) => bounds.edges().fold(fit, |fit, edge| self.add_edge(fit, &place, edge)),
                (false, true) => {
                    let edges = group.mesh.indices.par_chunks_exact(3).with_min_len(1 << 12);
                    let edges = edges.flat_map_iter(|face| [0, 1, 2].map(|side| [face[side], face[(side + 1) % 3]]));
                    let add = |fit, ends: [u32; 2]| self.add_edge(fit, &place, ends.map(|end| points[end as usize]));
                    edges.fold(|| fit, add).reduce(|| fit, Fit::union)
                }
            };
            fit = fit.union(kept.fold(|| self.fit, add).reduce(|| self.fit, Fit::union));
        }
        fit
    }
}
