//! From a tree of nodes to groups of instances.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DMat4, DVec3};
use gltf::json::{self, Accessor, Index, animation::Property, validation::Checked};
use serde::Deserialize;

use super::nodes::{Nodes, Trs};
use super::{Document, Fault, Materials, Report, counted, extension, mesh};
use crate::import::text::quoted;
use crate::scene::{Animation, Color, Group, Instance, Mesh, Meshes};

/// Turns glTF's Y up to Z up.
const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
/// Frames baked for each second. It meets every key of an animation made at 24, 30 or 60.
const FRAME_RATE: f64 = 120.0;
/// Long animations are baked at a lower rate, to stay within this many frames,
const MAX_FRAMES: usize = 1 << 13;
/// and this many matrices in all.
const MAX_MATRICES: usize = 1 << 21;
/// The numbers in a matrix, for [`Document::spend`].
const MATRIX_NUMBERS: usize = 12;

/// What moves a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mover {
    Skin(Index<json::Skin>),
    /// An animated node, which acts as a skin of one joint.
    Node(usize),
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

pub(super) fn read(document: &Document, report: &mut Report) -> Result<Meshes, Fault> {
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
        is_any_held_still: false,
    };
    let tops = match root.scene.or((!root.scenes.is_empty()).then(|| Index::new(0))) {
        Some(scene) => {
            let tops = document.get("scene", scene)?.nodes.iter();
            tops.map(|&node| document.get("node", node).map(|_| node.value())).collect::<Result<_, _>>()?
        }
        None => nodes.roots(),
    };
    nodes.below(tops).into_iter().try_for_each(|node| builder.add(node))?;
    describe(root, report);
    if builder.is_any_held_still {
        report.warn("animated nodes that use EXT_mesh_gpu_instancing are held still");
    }
    Ok(builder.finish(report))
}

/// Reports what was chosen, and what was left out.
fn describe(root: &json::Root, report: &mut Report) {
    report.step("turned from Y up to Z up");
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
    if root.materials.iter().any(|material| material.alpha_mode != Checked::Valid(json::material::AlphaMode::Opaque)) {
        report.warn("transparent materials are drawn opaque");
    }
}

struct Builder<'a> {
    document: &'a Document<'a>,
    nodes: &'a Nodes<'a>,
    materials: Materials<'a>,
    /// Each mesh that was read, by its index and by whether it is skinned.
    meshes: HashMap<(usize, bool), Arc<Mesh>>,
    rigs: HashMap<Mover, Rig>,
    /// Where in `groups` the instances of a mesh and its mover go.
    numbers: HashMap<(usize, Option<Mover>), usize>,
    groups: Vec<(Group, Option<Mover>)>,
    is_any_held_still: bool,
}

impl Builder<'_> {
    /// Adds the instances of one node.
    fn add(&mut self, number: usize) -> Result<(), Fault> {
        let node = &self.document.root.nodes[number];
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = self.mesh(index, node.skin.is_some())?;
        if mesh.indices.is_empty() {
            return Ok(());
        }
        let copies = self.copies(node).map_err(|fault| fault.within("node", number))?;
        let moves = self.nodes.moves(number);
        self.is_any_held_still |= moves && copies.is_some() && node.skin.is_none();
        let mover = node.skin.map(Mover::Skin).or((moves && copies.is_none()).then_some(Mover::Node(number)));
        // The joints place a skinned mesh, and its own node does not.
        let place = match mover {
            Some(mover) => DAffine3::from_translation(self.rig(mover)?.anchor),
            None => self.nodes.start(number),
        };
        let group = *self.numbers.entry((index.value(), mover)).or_insert(self.groups.len());
        if group == self.groups.len() {
            self.document.spend(mesh.vertices.len())?;
            self.groups.push((Group::new(mesh, Vec::new()), mover));
        }
        let instance = |copy| Instance::new(DAffine3::from_mat3(Z_UP) * place * copy, Color::WHITE);
        self.groups[group].0.instances.extend(copies.unwrap_or(vec![DAffine3::IDENTITY]).into_iter().map(instance));
        Ok(())
    }

    fn mesh(&mut self, index: Index<json::Mesh>, skinned: bool) -> Result<Arc<Mesh>, Fault> {
        Ok(match self.meshes.entry((index.value(), skinned)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let mesh = mesh::read(self.document, &mut self.materials, self.document.get("mesh", index)?, skinned);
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

    fn rig(&mut self, mover: Mover) -> Result<&Rig, Fault> {
        if !self.rigs.contains_key(&mover) {
            let (joints, inverse_binds) = match mover {
                Mover::Skin(skin) => {
                    self.skin(self.document.get("skin", skin)?).map_err(|fault| fault.within("skin", skin.value()))?
                }
                Mover::Node(node) => (vec![node], vec![DAffine3::IDENTITY]),
            };
            let (chain, anchor) = (self.nodes.chain(&joints), self.nodes.start(joints[0]).translation);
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
            let (joints, matrices) = (joints.len(), inverse_binds.len());
            return Err(Fault::malformed(format!("it has {joints} joints and {matrices} inverse bind matrices")));
        }
        Ok((joints, inverse_binds))
    }

    /// Bakes each rig's animation, all at the same moments.
    fn finish(self, report: &mut Report) -> Meshes {
        let duration = self.nodes.duration;
        let per_frame: usize = self.rigs.values().map(|rig| rig.joints.len().max(rig.chain.len())).sum();
        let wanted = (duration * FRAME_RATE).round() + 1.0;
        let frames = (wanted as usize).min(MAX_FRAMES).min(MAX_MATRICES / per_frame.max(1)).max(2);
        if per_frame > 0 && (frames as f64) < wanted / 5.0 {
            report.warn(format!("the animation is so long or so large that it is cut to {frames} frames"));
        }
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
        Meshes { groups: self.groups.into_iter().map(animate).collect() }
    }
}
