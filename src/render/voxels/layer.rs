//! A layer of voxels on the GPU, in pages.

use super::guide;
use super::matter::{self, Matters};
use super::page::{Page, PageBinding};
use crate::gpu::{Buffer, Commands, Gpu, Result, Uploads};
use crate::render::context::FrameContext;
use crate::render::layers::{Change, Items};
use crate::render::look::GpuLook;
use crate::render::settings::Tuning;
use crate::scene::voxels::tree::{Below, Tree};
use crate::scene::{Bounds, Color, Paint, Voxels};

/// A page is split once it fills this share of a binding. The rest is room for padding and for edits.
const FULLEST_PAGE: f64 = 0.8;

pub(crate) struct VoxelLayer {
    pub voxels: Voxels,
    pub(super) pages: Vec<Page>,
    /// The most bytes of one buffer.
    binding_bytes: u64,
    /// The most bytes of a page's tree, and of its records.
    page_bytes: u64,
    /// The shared colour or the palette.
    pub(super) own_colors: Buffer,
    /// Whether the look has filters, so that each page needs masks.
    is_filtered: bool,
    /// What the look makes of voxels that rays pass through.
    pub(super) matters: Matters,
}

impl VoxelLayer {
    pub fn new(uploads: &mut Uploads, tuning: &Tuning, voxels: &Voxels) -> Result<Self> {
        let colors = match &voxels.material().paint {
            Paint::Shared(color) => std::slice::from_ref(color),
            Paint::Palette(colors) => colors,
            Paint::Rgb => &[Color::DEFAULT],
        };
        // Shaders count record bytes in 32 bits.
        let binding_bytes = uploads.gpu().limits().max_storage_bytes.min(u32::MAX.into());
        let mut layer = Self {
            voxels: voxels.clone(),
            pages: Vec::new(),
            binding_bytes,
            page_bytes: ((binding_bytes as f64 * FULLEST_PAGE) as u64).min(tuning.voxel_page_bytes.into()),
            own_colors: uploads.buffer("voxel palette", colors)?,
            is_filtered: false,
            matters: Matters::default(),
        };
        layer.show(uploads, voxels)?;
        Ok(layer)
    }

    /// Takes on `voxels`, which must have the same material.
    pub fn replace(&mut self, uploads: &mut Uploads, voxels: &Voxels) -> Result<()> {
        if let Err(error) = self.show(uploads, voxels) {
            // Some pages may have changed already. Going back is one more difference.
            return self.show(uploads, &self.voxels.clone()).and(Err(error));
        }
        if (voxels.origin(), voxels.cell_size()) != (self.voxels.origin(), self.voxels.cell_size()) {
            self.pages.iter_mut().for_each(|page| page.filter.forget_count());
        }
        self.voxels = voxels.clone();
        Ok(())
    }

    /// Makes the pages hold `voxels`.
    fn show(&mut self, uploads: &mut Uploads, voxels: &Voxels) -> Result<()> {
        let held: u64 = self.pages.iter().map(|page| page.buffers.tree.size() + page.buffers.records.size()).sum();
        if let Some(more) = (voxels.tree_bytes() + voxels.material_bytes()).checked_sub(held) {
            uploads.gpu().check_room(&format!("a layer of {} voxels", voxels.len()), more)?;
        }
        let mut trees = Vec::new();
        voxels.tree.iter().for_each(|tree| self.split(tree, &mut trees));
        // A page lives on if its cube is the same, or the root above it has grown.
        let succeeds = |tree: &Tree, page: &Page| tree.cube().holds(page.tree.cube());
        self.pages.retain(|page| trees.iter().any(|tree| succeeds(tree, page)));
        let record_bytes = voxels.material().record_bytes();
        for tree in &trees {
            let old = self.pages.iter().position(|page| succeeds(tree, page)).map(|at| self.pages.swap_remove(at));
            let updated = old.map(|page| page.updated(uploads, tree)).transpose()?.flatten();
            let mut page = updated.map_or_else(|| Page::new(uploads, tree, self.binding_bytes, record_bytes), Ok)?;
            let masks = page.filter.masks_for(uploads.gpu(), &page.buffers.tree, self.is_filtered)?;
            page.filter.use_masks(masks);
            self.pages.push(page);
        }
        Ok(())
    }

    /// Lists the largest subtrees of `tree` that fit a page. What was split stays so, and an edit never undoes it.
    fn split(&self, tree: &Tree, trees: &mut Vec<Tree>) {
        let bytes = tree.root.tree_bytes.max(tree.root.count * self.voxels.material().record_bytes() as u64);
        let is_split = self.pages.iter().filter(|page| tree.cube().holds(page.tree.cube())).count() > 1;
        if matches!(tree.root.below, Below::Chunk(_)) || (bytes <= self.page_bytes && !is_split) {
            trees.push(tree.clone());
        } else {
            tree.children().for_each(|child| self.split(&child, trees));
        }
    }

    /// Brings its matters, and each page's guides through them, up to date with `look`. The filters must be so already.
    pub(super) fn guide(
        &mut self,
        cmd: &mut Commands,
        frame: &FrameContext,
        look: &GpuLook,
        bindings: &[PageBinding],
    ) -> Result<()> {
        if self.matters.bring_up_to_date(cmd, look, self.voxels.material())? {
            self.pages.iter_mut().for_each(|page| page.filter.is_guided = false);
        }
        for (page, binding) in self.pages.iter_mut().zip(bindings).filter(|(page, _)| !page.filter.is_guided) {
            let mut old = std::mem::take(&mut page.filter.guides).into_iter();
            for matter in &self.matters.all {
                cmd.pass("guide voxels", |cmd| {
                    let ranks = look.resolved.volume.is_max;
                    let guide = guide::build(cmd, frame, (&*page, binding), matter, ranks, old.next())?;
                    page.filter.guides.push(guide);
                    Ok(())
                })?;
            }
            page.filter.is_guided = true;
        }
        Ok(())
    }

    /// The subtree of each page.
    pub fn trees(&self) -> impl Iterator<Item = Tree> {
        self.pages.iter().map(|page| page.tree.clone())
    }
}

impl Items for VoxelLayer {
    fn kind() -> &'static str {
        "voxels"
    }

    fn bounds(&self) -> Bounds {
        self.voxels.bounds()
    }

    fn refilter(&mut self, gpu: &Gpu, look: &GpuLook, change: Change) -> Result<()> {
        let is_filtered = !look.filters.is_empty();
        let masks = |page: &Page| page.filter.masks_for(gpu, &page.buffers.tree, is_filtered);
        let masks = self.pages.iter().map(masks).collect::<Result<Vec<_>>>()?;
        for (page, masks) in self.pages.iter_mut().zip(masks) {
            page.filter.use_masks(masks);
            match change {
                Change::Filters => page.filter.touch_all(),
                Change::Clip | Change::Transform => page.filter.forget_count(),
            }
        }
        self.is_filtered = is_filtered;
        Ok(())
    }

    fn is_translucent(&self, look: &GpuLook) -> bool {
        matter::is_translucent(&look.resolved, self.voxels.material())
    }

    fn is_fog(&self, look: &GpuLook) -> bool {
        let look = &look.resolved;
        look.opacity.absorbs() && look.ghost == 0.0 && !look.volume.is_max
    }

    fn passing_count(&self, look: &GpuLook) -> Option<u64> {
        match look.resolved.hides_any() {
            true => self.pages.iter().map(|page| page.filter.count()).sum(),
            false => Some(self.voxels.len()),
        }
    }
}
