//! A layer of voxels as one frame has bound it, for the passes that follow the surface: haze, maxima and shadows.

use bytemuck::Zeroable;
use glam::{DAffine3, DVec3, I64Vec3, IVec3, UVec2, Vec3, Vec4};

use super::layer::VoxelLayer;
use super::matter::{Matter, Substance};
use super::page::PageBinding;
use super::slab::{CellRays, Slab};
use crate::bindings::voxels::CrossBindings;
use crate::gpu::{Access, Buffer, Commands, Image, Result, Set};
use crate::render::context::FrameContext;
use crate::scene::voxels::chunk::CHUNK_SHIFT;
use crate::scene::voxels::tree::Tree;
use crate::scene::{Bounds, CellBox, Plane, ResolvedLook};
use crate::shaders::common::cuts::MAX_CUT_PLANES;
use crate::shaders::common::frame::ON_TOP_BIT;
use crate::shaders::voxels::cross;
use crate::shaders::voxels::page::{self, GROUP_SIDE};
use crate::shaders::{Shader, Specialization, shader_struct};

shader_struct! {
    /// `voxels/sun_ray.hlsli` describes the fields.
    pub(super) struct SunRays {
        pub to_cells: [Vec4; 3],
        pub planes: [Vec4; MAX_CUT_PLANES as usize],
        pub base: IVec3,
        pub unit: f32,
        pub direction: Vec3,
        pub has_normals: u32,
    }
}

shader_struct! {
    /// `voxels/stretch.hlsli` describes the fields.
    pub(super) struct ListShape {
        pub side: u32,
        pub count: u32,
        pub capacity: u32,
    }
}

shader_struct! {
    /// `voxels/cross.hlsli` describes the fields.
    pub(super) struct Medium {
        pub substance: Substance,
        pub sun: SunRays,
        pub toward_sun: Vec3,
        pub steep: f32,
        pub cell_size: Vec3,
        pub list: u32,
        pub shape: ListShape,
        pub _padding: u32,
        pub highlighted: IVec3,
        pub _end_padding: u32,
    }
}

pub(crate) struct ShownLayer {
    pub(super) rays: CellRays,
    /// From cells to the world.
    pub(super) to_world: DAffine3,
    /// The cells that may be shown.
    pub(super) cells: CellBox,
    pub(super) cell_size: DVec3,
    /// That of the layer's cuts.
    pub(super) pivot: f32,
    pub(super) planes: Vec<Plane>,
    pub(super) is_on_top: bool,
    pub(super) is_max: bool,
    pub(super) has_gradient: bool,
    pub(super) has_solids: bool,
    /// The cell of the highlighted item, if that is in this layer.
    pub(super) highlighted: Option<IVec3>,
    pub(super) matters: Vec<Matter>,
    /// In an order in which every ray of the camera meets them.
    pub(super) pages: Vec<ShownPage>,
}

pub(super) struct ShownPage {
    pub tree: Tree,
    /// Set 1, as `voxels/page.hlsli` declares it.
    pub set: Set,
    pub variant: page::Variant,
    cells: CellBox,
    /// The first pixel that can show it and one past the last, unless none can.
    pixels: Option<[UVec2; 2]>,
    pub records: Buffer,
    /// The masks of the voxels that pass the filters, and of those that are opaque too, unless all are.
    shown: Option<Buffer>,
    pub solids: Option<Buffer>,
    /// One for each of the layer's matters.
    guides: Vec<Buffer>,
}

/// One page, bound for a shader that includes `voxels/cross.hlsli`.
pub(super) struct Crossing<'a> {
    pub page: &'a ShownPage,
    /// Sets 1 to 3.
    sets: [Set; 3],
    variant: Specialization,
}

/// Where such a shader writes.
#[derive(Clone, Copy)]
pub(super) struct Outputs<'a> {
    pub image: &'a Image,
    pub lists: Option<&'a Buffer>,
}

impl ShownLayer {
    pub(super) fn new(
        layer: &VoxelLayer,
        look: &ResolvedLook,
        bindings: &[PageBinding],
        (rays, to_world): (CellRays, DAffine3),
        pivot: f32,
        word: u32,
    ) -> Self {
        let bound = layer.pages.iter().zip(bindings).filter(|(_, binding)| !binding.cells.is_empty());
        let pages = bound.map(|(page, binding)| ShownPage {
            tree: page.tree.clone(),
            set: binding.set,
            variant: binding.variant,
            cells: binding.cells,
            pixels: rays.pixels(binding.cells),
            records: page.buffers.records.clone(),
            shown: page.filter.masks.clone(),
            solids: page.filter.solid_masks().cloned(),
            guides: page.filter.guides.iter().map(|guide| guide.words.clone()).collect(),
        });
        let mut pages: Vec<_> = pages.collect();
        if let Some(root) = &layer.voxels.tree {
            pages.sort_by_cached_key(|page| order_from(rays.eye(), root, page.tree.corner));
        }
        Self {
            rays,
            to_world,
            cells: pages.iter().map(|page| page.cells).fold(CellBox::EMPTY, CellBox::union),
            cell_size: layer.voxels.cell_size(),
            pivot,
            planes: look.kept.planes().into(),
            is_on_top: word >> ON_TOP_BIT != 0,
            is_max: look.volume.is_max,
            has_gradient: look.volume.gradient,
            has_solids: layer.matters.has_solids(),
            highlighted: None,
            matters: layer.matters.all.clone(),
            pages,
        }
    }

    /// In the world.
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::new(self.cells.min, self.cells.max).transformed(&self.to_world)
    }

    /// Whether the picture can show any of it.
    pub(super) fn is_in_view(&self) -> bool {
        self.pages.iter().any(|page| page.pixels.is_some())
    }

    /// What the shaders know of one of its matters, with nothing yet about the sun or lists.
    pub(super) fn medium(&self, matter: usize) -> Medium {
        let Matter { substance, steep, .. } = self.matters[matter];
        Medium { substance, steep, cell_size: self.cell_size.as_vec3(), ..Medium::zeroed() }
    }

    /// Binds each page for one of its matters.
    pub(super) fn crossings(
        &self,
        cmd: &mut Commands,
        frame: &FrameContext,
        (number, medium): (usize, Medium),
        outputs: Outputs,
    ) -> Result<Vec<Crossing<'_>>> {
        let matter = &self.matters[number];
        let blanks = frame.blanks;
        let medium = cmd.uniform(&medium)?;
        let mut crossings = Vec::new();
        for page in &self.pages {
            let look = matter.colors.as_ref().unwrap_or(&blanks.table).bind(cmd, &page.records)?;
            let own = cmd.set(CrossBindings {
                media: &medium,
                table: &matter.table,
                shown: page.shown.as_ref().unwrap_or(&blanks.buffer),
                guide: &page.guides[number],
                lists: outputs.lists.unwrap_or(&blanks.unused),
                output: outputs.image,
            })?;
            let is_solid = page.tree.root.count == page.tree.bounds().size().as_u64vec3().element_product();
            let of_runs = cross::Variant { pitted: !is_solid || matter.variant.filtered };
            let variant = ((page.variant, of_runs), matter.variant, look.variant).into();
            crossings.push(Crossing { page, sets: [page.set, look.set, own], variant });
        }
        Ok(crossings)
    }

    /// The rays between two depths, and those of `crossings` that they may meet, each with the pixels that may.
    pub(super) fn between<'a>(
        &self,
        depths: [f64; 2],
        crossings: &'a [Crossing<'a>],
    ) -> (Slab, Vec<(&'a Crossing<'a>, [UVec2; 2])>) {
        let reached = self.rays.cells_between(depths);
        let met = |crossing: &'a Crossing<'a>| {
            let ShownPage { tree, cells, pixels, .. } = crossing.page;
            Some((crossing, pixels.filter(|_| tree.may_hold(reached.intersection(*cells)))?))
        };
        (self.rays.slab(depths, self.pivot), crossings.iter().filter_map(met).collect())
    }
}

impl Crossing<'_> {
    /// Runs `shader` on a rectangle of pixels, and ends with a barrier. `frame` is set 0.
    pub fn run(
        &self,
        cmd: &mut Commands,
        frame: Set,
        (shader, variant): (&'static Shader, Specialization),
        slab: Slab,
        [first, end]: [UVec2; 2],
    ) -> Result<()> {
        let [page, look, own] = self.sets;
        cmd.compute_with(shader, (self.variant, variant), &[frame, page, look, own])?
            .push(&slab.for_page(self.page.tree.corner, first))
            .dispatch((end - first).to_array().map(|pixels| pixels.div_ceil(GROUP_SIDE)));
        cmd.barrier(Access::COMPUTE, Access::COMPUTE);
        Ok(())
    }
}

/// Sorts the cubes of a tree so that no ray from `eye` meets a later one first.
///
/// At each level, a ray only ever moves away from the eye's own row, column and layer of children.
fn order_from(eye: DVec3, root: &Tree, corner: IVec3) -> Vec<[(i64, i64); 3]> {
    let at_level = |shift: u32| {
        let own = ((corner - root.corner) >> shift).as_i64vec3();
        let eyes = ((eye - root.corner.as_dvec3()) / f64::from(1 << shift)).floor().as_i64vec3();
        let offset = own - eyes.clamp(I64Vec3::NEG_ONE, I64Vec3::splat(1 << root.shift));
        offset.to_array().map(|offset| (offset.abs(), offset))
    };
    (CHUNK_SHIFT..root.shift).step_by(2).rev().map(at_level).collect()
}
