//! A whole subtree with its own buffers and links, so that a layer may be larger than a binding.

use std::sync::Arc;

use glam::{IVec3, Vec3, Vec4};

use super::clip::CellClip;
use super::cut::CellCuts;
use super::masks::PageFilter;
use super::memory::{Buffers, Layout};
use crate::bindings::voxels::PageBindings;
use crate::gpu::{Commands, Exceeded, GpuError, Image, Result, Set, Uploads};
use crate::render::cuts::Cuts;
use crate::render::projection::LayerView;
use crate::scene::voxels::tree::Tree;
use crate::scene::{CellBox, Voxels};
use crate::shaders::shader_struct;
use crate::shaders::voxels::page;

shader_struct! {
    /// `voxels/page.hlsli` describes the fields.
    struct VoxelPage {
        view: LayerView,
        cuts: Cuts,
        low: IVec3,
        shift: u32,
        high: IVec3,
        word: u32,
        corner: IVec3,
        flat_axis: u32,
        clip_rows: [Vec4; 3],
        clip_reach: Vec4,
        cell_size: Vec3,
        record_bytes: u32,
        value_offset: u32,
        _padding: [u32; 3],
    }
}

/// What the pages of one layer share in a frame, however it is cut.
pub(super) struct LayerBinding<'a> {
    pub voxels: &'a Voxels,
    pub view: LayerView,
    pub clip: &'a CellClip,
    /// It marks the layer's pixels.
    pub word: u32,
    /// The attribute that colours it.
    pub attribute: Option<usize>,
    /// Where tracing leaves each pixel's face.
    pub faces: &'a Image,
}

pub(super) struct Page {
    pub tree: Tree,
    pub layout: Layout,
    pub buffers: Buffers,
    pub filter: PageFilter,
}

/// A page as one frame's shaders see it.
pub(super) struct PageBinding {
    /// Set 1, as `voxels/page.hlsli` declares it.
    pub set: Set,
    /// The cells that may be shown.
    pub cells: CellBox,
    pub variant: page::Variant,
}

impl Page {
    pub fn new(uploads: &mut Uploads, tree: &Tree, binding_bytes: u64, record_bytes: usize) -> Result<Self> {
        let mut layout = Layout::new(binding_bytes, record_bytes);
        let mut added = Vec::new();
        layout.hold(&tree.root, tree.shift, &mut added).ok_or_else(|| {
            let voxels = tree.root.count;
            GpuError::Limit(Exceeded::VoxelRecords { voxels, bytes_each: record_bytes, limit: binding_bytes })
        })?;
        let buffers = Buffers::new(&layout, &tree.root, &added, uploads)?;
        Ok(Self { tree: tree.clone(), layout, buffers, filter: PageFilter::default() })
    }

    /// The page with `tree` in place of its own, unless a binding has no room for what differs.
    pub fn updated(mut self, uploads: &mut Uploads, tree: &Tree) -> Result<Option<Self>> {
        if !Arc::ptr_eq(&tree.root, &self.tree.root) {
            let mut added = Vec::new();
            if self.layout.hold(&tree.root, tree.shift, &mut added).is_none() {
                return Ok(None);
            }
            self.layout.release(&self.tree.root);
            self.buffers.update(&self.layout, &tree.root, &added, uploads)?;
            self.filter.touch(added);
        }
        Ok(Some(Self { tree: tree.clone(), ..self }))
    }

    pub fn bind(&self, cmd: &mut Commands, layer: &LayerBinding, cuts: &CellCuts) -> Result<PageBinding> {
        let LayerBinding { voxels, view, clip, word, attribute, faces } = *layer;
        let cells = self.tree.bounds().intersection(cuts.cells);
        let corner = self.tree.corner;
        let CellBox { min, max } = if cells.is_empty() { CellBox::new(corner, corner) } else { cells };
        let (clip_rows, clip_reach) = clip.rows(corner);
        let constants = cmd.uniform(&VoxelPage {
            view,
            cuts: cuts.cuts,
            low: min - corner,
            shift: self.tree.shift,
            high: max - corner - 1,
            word,
            corner,
            flat_axis: cuts.flat_axis,
            clip_rows,
            clip_reach,
            cell_size: voxels.cell_size().as_vec3(),
            record_bytes: voxels.material().record_bytes() as u32,
            value_offset: attribute.map_or(0, |attribute| voxels.material().value_offset(attribute) as u32),
            _padding: [0; 3],
        })?;
        let set = cmd.set(PageBindings { tree: &self.buffers.tree, page: &constants, faces })?;
        Ok(PageBinding {
            set,
            cells,
            variant: page::Variant { turned_clip: clip.is_turned(), cut_planes: cuts.planes },
        })
    }
}
