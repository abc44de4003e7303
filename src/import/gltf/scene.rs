//! From a tree of nodes to groups of instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3};
use gltf_json::{self as json, Accessor, Index, animation::Property, validation::Checked};
use serde::Deserialize;

use super::document::Document;
use super::json::extension;
use super::material::Materials;
use super::nodes::{Nodes, Trs};
use super::{mesh, points};
use crate::import::columns::List;
use crate::import::error::Fault;
use crate::import::report::Report;
use crate::import::text::{counted, quoted};
use crate::scene::{Animation, Color, Group, Instance, Mesh, Meshes};

/// Frames baked for each second. It meets every key of an animation made at 24, 30 or 60.
const FRAME_RATE: f64 = 120.0;
/// Long animations are baked at a lower rate, to stay within this many frames,
const MAX_FRAMES: usize = 1 << 13;
/// and this many matrices in all.
const MAX_MATRICES: usize = 1 << 21;
/// The numbers in a matrix, for [`Document::spend`].
const MATRIX_NUMBERS: usize = 12;
/// What a group and its rig count as there.
const GROUP_NUMBERS: usize = 256;

/// What moves a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mover {
    Skin(Index<json::Skin>),
    /// An animated node, which acts as a skin of one joint. Each copy that it carries is bound to it in its own way.
    Node {
        node: usize,
        copy: usize,
    },
}

/// A mesh as one node has it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    mesh: Index<json::Mesh>,
    is_skinned: bool,
    /// The bits of the weights of its morph targets.
    weights: Vec<u32>,
}

/// The joints of a [`Mover`].
struct Rig {
    joints: Vec<usize>,
    inverse_binds: Vec<DAffine3>,
    chain: Vec<usize>,
    /// Poses are `f32`, so they are relative to this point, which goes into the instances.
    anchor: DVec3,
}

/// `EXT_mesh_gpu_instancing`.
#[derive(Deserialize)]
struct Instancing {
    attributes: HashMap<String, Index<Accessor>>,
}

/// What a file's scene shows.
pub(super) enum Scene {
    Meshes(Meshes),
    Points(List),
}

pub(super) fn read(document: &Document, report: &mut Report) -> Result<Scene, Fault> {
    let root = &document.root;
    let nodes = Nodes::new(document, root.animations.first())?;
    let mut builder = Builder {
        document,
        nodes: &nodes,
        materials: Materials::new(document),
        meshes: HashMap::new(),
        rigs: HashMap::new(),
        numbers: HashMap::new(),
        groups: Vec::new(),
    };
    let tops = match root.scene.or((!root.scenes.is_empty()).then(|| Index::new(0))) {
        Some(scene) => {
            let tops = document.get("scene", scene)?.nodes.iter();
            tops.map(|&node| document.get("node", node).map(|_| node.value())).collect::<Result<_, _>>()?
        }
        None => nodes.roots(),
    };
    let shown = nodes.below(tops, is_visible);
    shown.iter().try_for_each(|&node| builder.add(node))?;
    report.step("turned from Y up to Z up");
    if document.center.is_some() {
        report.step("moved to its CESIUM_RTC centre");
    }
    if builder.groups.is_empty()
        && let Some(points) = points::read(document, &nodes, &shown)?
    {
        return Ok(Scene::Points(points));
    }
    describe(root, report);
    if let [first, ..] = &builder.materials.lost[..] {
        let lost = counted(builder.materials.lost.len() as u64, "texture is", "textures are");
        report.warn(format!("{lost} left out; {}", first.cause));
    }
    builder.finish(report).map(Scene::Meshes)
}

/// `KHR_node_visibility`.
fn is_visible(node: &json::Node) -> bool {
    let visibility = node.extensions.as_ref().and_then(|extensions| extensions.others.get("KHR_node_visibility"));
    visibility.is_none_or(|visibility| visibility["visible"] != false)
}

/// Reports what was chosen, and what was left out.
fn describe(root: &json::Root, report: &mut Report) {
    if let Some(animation) = root.animations.first() {
        let name = animation.name.as_deref().map(|name| format!(", {}", quoted(name))).unwrap_or_default();
        report.step(format!("playing animation 1 of {}{name}", root.animations.len()));
        if animation.channels.iter().any(|channel| channel.target.path == Checked::Valid(Property::MorphTargetWeights))
        {
            report.warn("morph targets are not animated");
        }
    }
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    match primitives.filter(|primitive| !mesh::has_triangles(primitive)).count() as u64 {
        0 => {}
        count => report.warn(format!("{} of points or lines left out", counted(count, "primitive", "primitives"))),
    }
}

struct Builder<'a> {
    document: &'a Document<'a>,
    nodes: &'a Nodes<'a>,
    materials: Materials<'a>,
    /// Each mesh that was read.
    meshes: HashMap<Shape, Arc<Mesh>>,
    rigs: HashMap<Mover, Rig>,
    /// Where in `groups` the instances of a mesh and its mover go.
    numbers: HashMap<(*const Mesh, Option<Mover>), usize>,
    groups: Vec<(Group, Option<Mover>)>,
}

impl Builder<'_> {
    /// Adds the instances of one node.
    fn add(&mut self, number: usize) -> Result<(), Fault> {
        let node = &self.document.root.nodes[number];
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = self.mesh(index, node)?;
        if mesh.indices.is_empty() {
            return Ok(());
        }
        let copies =
            self.copies(node).map_err(|fault| fault.within("node", number))?.unwrap_or(vec![DAffine3::IDENTITY]);
        self.document.reserve(copies.len() * size_of::<Instance>())?;
        // The joints place a skinned mesh, and its own node does not.
        if let Some(skin) = node.skin {
            let anchor = DAffine3::from_translation(self.rig(Mover::Skin(skin), DAffine3::IDENTITY)?.anchor);
            return self.add_instances(&mesh, Some(Mover::Skin(skin)), copies.into_iter().map(|copy| anchor * copy));
        }
        if !self.nodes.moves(number) {
            let start = self.nodes.start(number);
            return self.add_instances(&mesh, None, copies.into_iter().map(|copy| start * copy));
        }
        copies.into_iter().enumerate().try_for_each(|(copy, bind)| {
            let mover = Mover::Node { node: number, copy };
            let anchor = DAffine3::from_translation(self.rig(mover, bind)?.anchor);
            self.add_instances(&mesh, Some(mover), std::iter::once(anchor))
        })
    }

    fn add_instances(
        &mut self,
        mesh: &Arc<Mesh>,
        mover: Option<Mover>,
        places: impl Iterator<Item = DAffine3>,
    ) -> Result<(), Fault> {
        let group = *self.numbers.entry((Arc::as_ptr(mesh), mover)).or_insert(self.groups.len());
        if group == self.groups.len() {
            self.document.spend(mesh.vertices.len() + GROUP_NUMBERS)?;
            self.groups.push((Group::new(mesh.clone(), Vec::new()), mover));
        }
        let to_world = self.document.to_world();
        self.groups[group].0.instances.extend(places.map(|place| Instance::new(to_world * place, Color::WHITE)));
        Ok(())
    }

    fn mesh(&mut self, index: Index<json::Mesh>, node: &json::Node) -> Result<Arc<Mesh>, Fault> {
        let entry = self.document.get("mesh", index)?;
        let weights = node.weights.as_deref().or(entry.weights.as_deref()).unwrap_or_default();
        let is_skinned = node.skin.is_some();
        Ok(match self.meshes.entry(Shape { mesh: index, is_skinned, weights: bytemuck::cast_slice(weights).into() }) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let mesh = mesh::read(self.document, &mut self.materials, entry, weights, is_skinned);
                new.insert(mesh.map_err(|fault| fault.within("mesh", index.value()))?.into()).clone()
            }
        })
    }

    /// The transforms of `EXT_mesh_gpu_instancing`, if the node uses it.
    fn copies(&self, node: &json::Node) -> Result<Option<Vec<DAffine3>>, Fault> {
        let others = node.extensions.as_ref().map(|extensions| &extensions.others);
        let Some(Instancing { attributes }) = extension(others, "EXT_mesh_gpu_instancing")? else { return Ok(None) };
        let Some(&any) = attributes.values().min() else { return Ok(None) };
        let count = self.document.get("accessor", any)?.count.0 as usize;
        self.document.spend(count.saturating_mul(MATRIX_NUMBERS))?;
        let mut copies = vec![Trs::IDENTITY; count];
        if let Some(&accessor) = attributes.get("TRANSLATION") {
            let values = self.document.read_exactly(accessor, count)?;
            copies.iter_mut().zip(values).for_each(|(copy, value)| copy.translation = value.into());
        }
        if let Some(&accessor) = attributes.get("ROTATION") {
            let values = self.document.read_exactly(accessor, count)?;
            copies.iter_mut().zip(values).for_each(|(copy, value)| copy.rotation = value.into());
        }
        if let Some(&accessor) = attributes.get("SCALE") {
            let values = self.document.read_exactly(accessor, count)?;
            copies.iter_mut().zip(values).for_each(|(copy, value)| copy.scale = value.into());
        }
        Ok(Some(copies.into_iter().map(Trs::matrix).collect()))
    }

    /// `bind` places a mesh within a node that moves.
    fn rig(&mut self, mover: Mover, bind: DAffine3) -> Result<&Rig, Fault> {
        if !self.rigs.contains_key(&mover) {
            let (joints, inverse_binds) = match mover {
                Mover::Skin(skin) => {
                    self.skin(self.document.get("skin", skin)?).map_err(|fault| fault.within("skin", skin.value()))?
                }
                Mover::Node { node, .. } => (vec![node], vec![bind]),
            };
            let chain = self.nodes.chain(&joints);
            let anchor = self.nodes.start(joints[0]).translation;
            self.document.spend((joints.len() + chain.len()) * MATRIX_NUMBERS)?;
            self.rigs.insert(mover, Rig { joints, inverse_binds, chain, anchor });
        }
        Ok(&self.rigs[&mover])
    }

    /// A skin's joints, of which there is at least one, and their inverse bind matrices.
    fn skin(&self, skin: &json::Skin) -> Result<(Vec<usize>, Vec<DAffine3>), Fault> {
        let joints = skin.joints.iter().map(|&joint| self.document.get("node", joint).map(|_| joint.value()));
        let joints: Vec<usize> = joints.collect::<Result<_, _>>()?;
        let matrix = |columns: &[f64; 16]| DAffine3::from_mat4(DMat4::from_cols_array(columns));
        let inverse_binds = match skin.inverse_bind_matrices {
            Some(accessor) => self.document.read(accessor)?.iter().map(matrix).collect(),
            None => vec![DAffine3::IDENTITY; joints.len()],
        };
        if joints.is_empty() || inverse_binds.len() < joints.len() {
            let cause = format!("it has {} joints and {} inverse bind matrices", joints.len(), inverse_binds.len());
            return Err(Fault::malformed(cause));
        }
        Ok((joints, inverse_binds))
    }

    /// Bakes each rig's animation, all at the same moments.
    fn finish(self, report: &mut Report) -> Result<Meshes, Fault> {
        let duration = self.nodes.duration;
        let per_frame: usize = self.rigs.values().map(|rig| rig.joints.len().max(rig.chain.len())).sum();
        let wanted = (duration * FRAME_RATE).round() + 1.0;
        let frames = (wanted as usize).min(MAX_FRAMES).min(MAX_MATRICES / per_frame.max(1)).max(2);
        if per_frame > 0 && (frames as f64) < wanted / 5.0 {
            report.warn(format!("the animation is so long or so large that it is cut to {frames} frames"));
        }
        self.document.reserve(frames * per_frame * MATRIX_NUMBERS * size_of::<f32>())?;
        let bake = |rig: &Rig| {
            let pose = |time| {
                let joints = self.nodes.at(&rig.joints, &rig.chain, time).into_iter().zip(&rig.inverse_binds);
                joints
                    .map(|(joint, &bind)| (DAffine3::from_translation(-rig.anchor) * joint * bind).as_affine3())
                    .collect()
            };
            Arc::new(Animation::bake(duration, if rig.chain.is_empty() { 1 } else { frames }, pose))
        };
        let animations: HashMap<_, _> = self.rigs.iter().map(|(&mover, rig)| (mover, bake(rig))).collect();
        let animate = |(group, mover): (Group, Option<Mover>)| Group {
            animation: mover.map(|mover| animations[&mover].clone()),
            ..group
        };
        Ok(self.groups.into_iter().map(animate).collect::<Vec<_>>().into())
    }
}
