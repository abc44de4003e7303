//! Render passes and draws.

use ash::vk;

use super::description::{Description, Formats};
use super::{Commands, Image, Raster, Result, Set, Slice};

const DRAW_BYTES: u32 = size_of::<DrawCommand>() as u32;

crate::shaders::shader_struct! {
    /// `VkDrawIndexedIndirectCommand`, as plain data.
    pub(crate) struct DrawCommand {
        pub index_count: u32,
        pub instance_count: u32,
        pub first_index: u32,
        pub vertex_offset: u32,
        pub first_instance: u32,
    }
}

/// An image to draw to.
#[derive(Clone, Copy)]
pub(crate) struct Attachment<'a> {
    /// `None` for an application's image, which the application keeps alive.
    image: Option<&'a Image>,
    view: vk::ImageView,
    format: vk::Format,
    layout: vk::ImageLayout,
    load: vk::AttachmentLoadOp,
}

impl<'a> Attachment<'a> {
    /// Draws over what `image` holds.
    pub fn new(image: &'a Image) -> Self {
        let load = vk::AttachmentLoadOp::LOAD;
        Self { image: Some(image), view: image.view(), format: image.format(), layout: image.layout(), load }
    }

    /// Draws over what an application's image holds.
    ///
    /// # Safety
    /// The view must be an attachment of this format, in this layout, that lives until the commands have run.
    pub unsafe fn foreign(view: vk::ImageView, format: vk::Format, layout: vk::ImageLayout) -> Self {
        Self { image: None, view, format, layout, load: vk::AttachmentLoadOp::LOAD }
    }

    /// Starts from zeros, which in reversed Z are the furthest depth, if `clear` is true.
    pub fn cleared(self, clear: bool) -> Self {
        Self { load: if clear { vk::AttachmentLoadOp::CLEAR } else { self.load }, ..self }
    }

    fn info(&self) -> vk::RenderingAttachmentInfo<'static> {
        vk::RenderingAttachmentInfo::default().image_view(self.view).image_layout(self.layout).load_op(self.load)
    }
}

/// What a render pass draws to.
pub(crate) struct Attachments<'a> {
    pub colors: &'a [Attachment<'a>],
    pub depth: Option<Attachment<'a>>,
    pub size: [u32; 2],
}

impl Commands {
    /// Records a render pass over the whole of some attachments.
    pub(crate) fn render(&mut self, to: &Attachments, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        for image in to.colors.iter().chain(&to.depth).filter_map(|attachment| attachment.image) {
            self.keep(image.0.clone());
        }
        self.formats = Formats {
            colors: std::array::from_fn(|index| to.colors.get(index).map(|color| color.format).unwrap_or_default()),
            depth: to.depth.map(|depth| depth.format).unwrap_or_default(),
        };
        let [width, height] = to.size;
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        let colors: Vec<_> = to.colors.iter().map(Attachment::info).collect();
        let depth = to.depth.as_ref().map(Attachment::info);
        let mut info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&colors);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        // SAFETY: the command buffer is recording, and the attachments are kept and at least as large as the area.
        unsafe {
            self.gpu.0.rendering.cmd_begin_rendering(self.raw, &info);
            self.gpu.raw().cmd_set_viewport(self.raw, 0, &[viewport]);
            self.gpu.raw().cmd_set_scissor(self.raw, 0, &[area]);
        }
        let recorded = record(self);
        self.bound = None;
        // SAFETY: this ends the render pass begun above.
        unsafe { self.gpu.0.rendering.cmd_end_rendering(self.raw) };
        recorded
    }

    /// Binds a graphics pipeline and the sets that its shaders' file declares. Only inside [`render`](Self::render).
    pub(crate) fn raster(&mut self, raster: &Raster, sets: &[Set]) -> Result<&mut Self> {
        self.bind(vk::PipelineBindPoint::GRAPHICS, &Description::Raster(*raster, self.formats), sets)
    }

    /// Replaces one set of the bound graphics pipeline with another of the same kinds of binding.
    pub(crate) fn replace_set(&mut self, set: Set) -> &mut Self {
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: the set has the layout that the pipeline declares there.
        unsafe { self.gpu.raw().cmd_bind_descriptor_sets(self.raw, point, self.layout, set.number, &[set.raw], &[]) };
        self
    }

    pub(crate) fn indices(&mut self, indices: &Slice, kind: vk::IndexType) -> &mut Self {
        let buffer = self.use_slice(indices);
        // SAFETY: every buffer can hold indices, and this one is kept.
        unsafe { self.gpu.raw().cmd_bind_index_buffer(self.raw, buffer, indices.offset, kind) };
        self
    }

    pub(crate) fn vertices(&mut self, stream: u32, vertices: &Slice) -> &mut Self {
        let buffer = self.use_slice(vertices);
        // SAFETY: every buffer can hold vertices, and this one is kept.
        unsafe { self.gpu.raw().cmd_bind_vertex_buffers(self.raw, stream, &[buffer], &[vertices.offset]) };
        self
    }

    pub(crate) fn draw(&mut self, draw: vk::DrawIndirectCommand) {
        self.timing.draw_calls += 1;
        let vk::DrawIndirectCommand { vertex_count, instance_count, first_vertex, first_instance } = draw;
        // SAFETY: a pipeline and what it reads are bound.
        unsafe { self.gpu.raw().cmd_draw(self.raw, vertex_count, instance_count, first_vertex, first_instance) };
    }

    pub(crate) fn draw_indexed(&mut self, draw: vk::DrawIndexedIndirectCommand) {
        self.timing.draw_calls += 1;
        let vk::DrawIndexedIndirectCommand { index_count, instance_count, first_index, vertex_offset, first_instance } =
            draw;
        // SAFETY: a pipeline, its indices and what it reads are bound.
        unsafe {
            self.gpu.raw().cmd_draw_indexed(
                self.raw,
                index_count,
                instance_count,
                first_index,
                vertex_offset,
                first_instance,
            );
        }
    }

    /// Runs the one draw that the GPU finds in `draw`. Its first instance must be zero.
    pub(crate) fn draw_indexed_indirect(&mut self, draw: &Slice) {
        self.timing.draw_calls += 1;
        let buffer = self.use_slice(draw);
        // SAFETY: a pipeline, its indices and what it reads are bound.
        unsafe { self.gpu.raw().cmd_draw_indexed_indirect(self.raw, buffer, draw.offset, 1, DRAW_BYTES) };
    }

    /// Runs that draw with no index buffer, so that a vertex's number is its index's place. Its vertex offset must be zero.
    pub(crate) fn draw_indirect(&mut self, draw: &Slice) {
        self.timing.draw_calls += 1;
        let buffer = self.use_slice(draw);
        // SAFETY: a pipeline and what it reads are bound. An indexed draw's first four words make a plain one.
        unsafe { self.gpu.raw().cmd_draw_indirect(self.raw, buffer, draw.offset, 1, DRAW_BYTES) };
    }

    /// Runs as many of `draws` as the GPU finds in `count`. Needs [`Features::draw_count`](super::Features).
    pub(crate) fn draw_indexed_indirect_count(&mut self, draws: &Slice, count: &Slice) {
        assert!(self.gpu.features().draw_count);
        self.timing.draw_calls += 1;
        let buffer = self.use_slice(draws);
        let counter = self.use_slice(count);
        let most = draws.size as u32 / DRAW_BYTES;
        // SAFETY: the feature is on, a pipeline and its indices are bound, and no draw beyond the slice is read.
        unsafe {
            let device = self.gpu.raw();
            device.cmd_draw_indexed_indirect_count(
                self.raw,
                buffer,
                draws.offset,
                counter,
                count.offset,
                most,
                DRAW_BYTES,
            );
        }
    }
}
