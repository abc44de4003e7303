//! How a renderer draws.

use super::error::{Error, Misuse};
use crate::gpu::{DeviceClass, Gpu};
use crate::scene::{Color, ItemId, Sun};

/// What is left out before drawing. No mode changes a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CullMode {
    /// Every cluster is read.
    None,
    /// What is outside the picture is left out.
    Frustum,
    /// So is what is hidden behind other things.
    #[default]
    Occlusion,
}

impl CullMode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::None, Self::Frustum, Self::Occlusion];
}

/// How the surface is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shading {
    /// Each item's own colour exactly.
    Flat,
    /// A brightness for each direction that a face can have. One sample a pixel, and the cheapest light there is.
    Faces,
    /// Sun and sky, ambient occlusion and edges. Samples accumulate while nothing changes.
    #[default]
    Full,
}

/// How a renderer draws. Changes show in the next frame.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// What is left out before drawing.
    pub cull: CullMode,
    /// Draws only the boxes that occlusion culling last kept, so that one can fly around them.
    pub freeze_culling: bool,
    /// How the surface is lit.
    pub shading: Shading,
    /// How many samples a pixel gets with [`Shading::Full`] or translucent boxes or meshes, one in each frame. 8 on a
    /// CPU driver, and otherwise 32.
    pub samples: u32,
    /// Whether [`Shading::Full`] darkens creases and hollows.
    pub ambient_occlusion: bool,
    /// Whether [`Shading::Full`] draws the edges of boxes and voxels that look large enough.
    pub edges: bool,
    /// Whether the sun casts shadows under [`Shading::Full`]. They grow soft as samples add up.
    pub shadows: bool,
    /// Where the sun stands. By default it follows the camera, and with shadows it is [`Sun::default`].
    pub sun: Option<Sun>,
    /// An item to tint and outline.
    pub highlight: Option<ItemId>,
    /// The colour where nothing is drawn. With [`Color::TRANSPARENT`], pictures have an alpha.
    pub background: Color,
    /// Counts the boxes that take each path, and vertex invocations. This costs a little time.
    pub statistics: bool,
    /// Sizes and thresholds.
    pub tuning: Tuning,
}

impl Settings {
    /// The default background.
    pub const BACKGROUND: Color = Color::rgb(0x1b, 0x1e, 0x24);

    /// Whether a sample needs to know where the sun is hidden.
    pub(super) fn casts_shadows(&self) -> bool {
        self.shadows && self.shading == Shading::Full
    }

    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            cull: CullMode::default(),
            freeze_culling: false,
            shading: Shading::default(),
            samples: if gpu.adapter().class == DeviceClass::Cpu { 8 } else { 32 },
            ambient_occlusion: true,
            edges: true,
            shadows: false,
            sun: None,
            highlight: None,
            background: Self::BACKGROUND,
            statistics: false,
            tuning: Tuning::for_device(gpu),
        }
    }
}

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Sizes and thresholds that change speed and memory, and leave the picture correct.
        ///
        /// The defaults suit the device. A value out of range is taken for the nearest that works.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Tuning { $($(#[$doc])* pub $name: u32,)* }

        impl Tuning {
            /// Sets the field called `name`.
            ///
            /// # Errors
            /// If there is none.
            pub fn set(&mut self, name: &str, value: u32) -> Result<(), Error> {
                match name {
                    $(stringify!($name) => self.$name = value,)*
                    _ => {
                        let known = &[$(stringify!($name)),*];
                        return Err(Misuse::UnknownTunable { name: name.into(), known }.into());
                    }
                }
                Ok(())
            }
        }
    };
}

tuning! {
    /// A box whose rectangle on screen holds more pixels than this goes to the rasterizer. With 0, all do.
    splat_pixels,
    /// A splatted box whose rectangle holds more pixels than this is shared by a team of threads.
    tiny_pixels,
    /// The threads of a team: a power of two, up to 32.
    team_threads,
    /// With 0, boxes above `splat_pixels` are splatted too, by larger teams.
    rasterizes_large,
    /// Where large boxes are splatted, they share about this many threads.
    large_threads,
    /// Where long lenses or needles need boxes drawn by spans, the large ones share about this many threads.
    span_threads,
    /// A cluster is culled by its coarse centres if they place each box within this many hundredths of a pixel.
    sifted_percent,
    /// With 1, culling makes rougher tests before finer ones. That pays where threads skip branches.
    sifts_in_stages,
    /// The clusters whose boxes are culled share about this many threads.
    cull_threads,
    /// With 1, the frame that shows a new filter also finds which boxes of a grid are buried. With 0, a later one does.
    finds_shells_at_once,
    /// A page gets coarse centres if it is this many times wider than its boxes, for layers added from now on.
    coarse_ratio,
    /// A page of up to this many boxes gets no codes, coarse centres or shell, for layers added from now on.
    plain_page_boxes,
    /// A layer of up to this many boxes gets no codes, if it is added from now on.
    uncoded_layer_boxes,
    /// From this many boxes on, the GPU sorts a page where it has room, for layers added from now on.
    gpu_sorted_boxes,
    /// Among many layers, those of up to this many boxes are copied into one page, and drawn together.
    merged_layer_boxes,
    /// Among many pages, one of up to this many boxes is drawn in one phase and with no render pass.
    small_page_boxes,
    /// Boxes whose diagonal is shorter than this many pixels are tested for occlusion by the cluster, and not one by one.
    whole_cluster_pixels,
    /// The same where the buried boxes of a cluster are left out.
    whole_shell_pixels,
    /// From this many boxes on, a page whose boxes hide little of each other is rasterized once, and not three times.
    once_drawn_boxes,
    /// The most boxes that are rasterized in one render pass, in steps of 8,192.
    boxes_per_render_pass,
    /// Where a page needs several render passes, they start with room for this many boxes, and grow as frames need.
    first_large_boxes,
    /// The most boxes in one page, for layers added from now on.
    page_boxes,
    /// The most bytes of tree, and of colours and values, in one page of voxels, for layers added from now on.
    voxel_page_bytes,
    /// Among many layers of voxels, those whose rectangles hold up to this many pixels are drawn side by side.
    patch_pixels,
    /// Among many layers of meshes, one whose instances have up to this many triangles together is not culled.
    unculled_triangles,
    /// The most vertices of meshes that are shaded in one render pass.
    mesh_vertices_per_render_pass,
    /// The most mesh instances in one page, for layers added from now on.
    page_instances,
    /// With 1, a mesh's vertex shader reads buffers. With 0, it gets vertex attributes.
    mesh_fetches,
    /// A mesh instance is splatted if none of its triangles can be more than this many pixels wide, up to 128.
    triangle_pixels,
    /// Only a mesh whose instances have at least this many triangles together is splatted.
    splatted_triangles,
}

impl Tuning {
    pub(super) fn for_device(gpu: &Gpu) -> Self {
        let class = gpu.adapter().class;
        let limits = gpu.limits();
        // Hopper chips have a few percent of a desktop card's raster hardware, and more compute.
        let is_hopper = ["H100", "H200", "H800"].iter().any(|chip| gpu.adapter().name.contains(chip));
        Self {
            splat_pixels: match class {
                DeviceClass::Discrete | DeviceClass::Cpu => 1024,
                DeviceClass::Integrated | DeviceClass::Other => 256,
            },
            tiny_pixels: 16,
            team_threads: if class == DeviceClass::Cpu { 8 } else { 16 },
            rasterizes_large: (!is_hopper).into(),
            large_threads: match class {
                _ if is_hopper => 6 << 20,
                DeviceClass::Cpu => 1 << 10,
                _ => 1 << 19,
            },
            span_threads: if class == DeviceClass::Cpu { 1 << 10 } else { 1 << 19 },
            once_drawn_boxes: 1 << 13,
            sifted_percent: 35,
            sifts_in_stages: (class != DeviceClass::Cpu).into(),
            cull_threads: if class == DeviceClass::Cpu { 1 } else { 1 << 18 },
            finds_shells_at_once: (class == DeviceClass::Cpu).into(),
            coarse_ratio: 2048,
            // On lavapipe, a shell halves the first frame of a grid of 20,000 boxes.
            plain_page_boxes: if class == DeviceClass::Cpu { 1 << 14 } else { 1 << 17 },
            // Looking codes up makes a CPU driver's frame up to a sixth longer, which only much memory is worth.
            uncoded_layer_boxes: if class == DeviceClass::Cpu && !gpu.has_memory_limit() { 1 << 24 } else { 0 },
            gpu_sorted_boxes: if class == DeviceClass::Discrete { 1 << 21 } else { u32::MAX },
            merged_layer_boxes: 1 << 18,
            small_page_boxes: 1 << 15,
            whole_cluster_pixels: if class == DeviceClass::Cpu { 3 } else { 1 },
            whole_shell_pixels: 12,
            // Mali loses the device past 180 MB of vertex output. A box writes 8 vertices of at most 32 bytes.
            boxes_per_render_pass: if limits.tile_based { 1 << 19 } else { u32::MAX },
            first_large_boxes: 1 << 19,
            page_boxes: u32::MAX,
            voxel_page_bytes: u32::MAX,
            patch_pixels: match class {
                DeviceClass::Discrete => 1 << 17,
                DeviceClass::Integrated | DeviceClass::Other => 1 << 14,
                DeviceClass::Cpu => 0,
            },
            unculled_triangles: 1 << 12,
            // A mesh's vertex writes at most 80 bytes.
            mesh_vertices_per_render_pass: if limits.tile_based { 1 << 21 } else { u32::MAX },
            page_instances: u32::MAX,
            // Fetching is faster on an H200, and a fifth slower on lavapipe. A tile-based GPU gains from knowing which
            // attribute is the position.
            mesh_fetches: (!limits.tile_based && class != DeviceClass::Cpu).into(),
            triangle_pixels: match class {
                _ if is_hopper => 64,
                DeviceClass::Discrete => 8,
                _ => 0,
            },
            splatted_triangles: 1 << 16,
        }
    }
}
