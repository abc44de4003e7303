//! Recording: passes, pipelines and dispatches. Draws, copies and barriers have files of their own.
//!
//! The methods are safe to call within this crate, whose shaders stay inside the buffers that they are given.

use std::any::Any;
use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::arena::Arena;
use super::description::{Description, Formats};
use super::objects::Pipeline;
use super::pipeline::PUSH_CONSTANT_BYTES;
use super::timing::FrameTiming;
use super::{Buffer, Gpu, Result, Set, Slice};
use crate::shaders::common::dispatch::{GROUPS_PER_ROW, TILE_HEIGHT, TILE_WIDTH};
use crate::shaders::{Shader, Specialization};

/// A command buffer that is being recorded, and all that must live until it has run.
pub struct Commands {
    pub(super) gpu: Gpu,
    pub(super) raw: vk::CommandBuffer,
    pub(super) arena: Arena,
    pub(super) timing: FrameTiming,
    /// The pipeline last bound, if it is sure to be bound still. Between passes, an application may bind its own.
    pub(super) bound: Option<(Description, Pipeline)>,
    /// The layout of the pipeline last bound.
    pub(super) layout: vk::PipelineLayout,
    /// The size of its push constants.
    pub(super) push_bytes: u32,
    /// The formats of the render pass being recorded.
    pub(super) formats: Formats,
    /// How many passes are open.
    pub(super) depth: u32,
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("raw", &self.raw).field("frame", &self.timing.frame).finish_non_exhaustive()
    }
}

impl Commands {
    /// The most workgroups along one axis of a dispatch on any device.
    pub(crate) const MAX_GROUPS: u32 = 65_535;

    pub(super) fn new(gpu: &Gpu, raw: vk::CommandBuffer, arena: Arena, timing: FrameTiming) -> Self {
        let layout = vk::PipelineLayout::null();
        let formats = Formats::default();
        Self { gpu: gpu.clone(), raw, arena, timing, bound: None, layout, push_bytes: 0, formats, depth: 0 }
    }

    /// The command buffer, outside any render pass.
    pub fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    /// The device that it belongs to.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Keeps `object` alive until the GPU has run these commands.
    pub fn keep(&mut self, object: Arc<dyn Any + Send + Sync>) {
        self.arena.kept.push(object);
    }

    /// Records a pass: a marker in captures, and a time in the frame's statistics. Passes nest.
    pub(crate) fn pass(&mut self, name: &'static str, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if let (Some(debug), Ok(name)) = (&self.gpu.0.debug, CString::new(name)) {
            let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
            // SAFETY: the command buffer is recording.
            unsafe { debug.cmd_begin_debug_utils_label(self.raw, &label) };
        }
        let span = self.arena.begin_span(name, self.depth);
        self.depth += 1;
        self.bound = None;
        let recorded = record(self);
        self.depth -= 1;
        self.bound = None;
        self.arena.end_span(span, self.raw);
        if let Some(debug) = &self.gpu.0.debug {
            // SAFETY: this ends the label begun above.
            unsafe { debug.cmd_end_debug_utils_label(self.raw) };
        }
        recorded
    }

    /// Binds a compute shader and the sets that its file declares, in any order.
    pub(crate) fn compute(&mut self, shader: &'static Shader, sets: &[Set]) -> Result<&mut Self> {
        self.compute_with(shader, Specialization::NONE, sets)
    }

    /// The same, with values for its specialization constants.
    pub(crate) fn compute_with(
        &mut self,
        shader: &'static Shader,
        variant: impl Into<Specialization>,
        sets: &[Set],
    ) -> Result<&mut Self> {
        self.bind(vk::PipelineBindPoint::COMPUTE, &Description::Compute(shader, variant.into()), sets)
    }

    pub(super) fn bind(
        &mut self,
        point: vk::PipelineBindPoint,
        description: &Description,
        sets: &[Set],
    ) -> Result<&mut Self> {
        let pipeline = match &self.bound {
            Some((bound, pipeline)) if bound == description => *pipeline,
            _ => {
                let pipeline = self.gpu.pipeline(description)?;
                // SAFETY: the pipeline lives as long as the device.
                unsafe { self.gpu.raw().cmd_bind_pipeline(self.raw, point, pipeline.raw) };
                self.bound = (self.depth > 0).then_some((*description, pipeline));
                pipeline
            }
        };
        let mut layouts = [vk::DescriptorSetLayout::null(); 4];
        let mut raw_sets = [vk::DescriptorSet::null(); 4];
        for set in sets {
            layouts[set.number as usize] = set.layout;
            raw_sets[set.number as usize] = set.raw;
        }
        let shader = description.first_shader();
        let is_complete = layouts == pipeline.sets && sets.len() == shader.sets.len();
        assert!(is_complete, "{} declares the sets {:?}, and was given others", shader.name, shader.sets);
        if !sets.is_empty() {
            let raw_sets = &raw_sets[..sets.len()];
            // SAFETY: the sets have the pipeline's layouts.
            unsafe { self.gpu.raw().cmd_bind_descriptor_sets(self.raw, point, pipeline.layout, 0, raw_sets, &[]) };
        }
        self.layout = pipeline.layout;
        self.push_bytes = description.push_bytes();
        Ok(self)
    }

    /// Sets the push constants of the pipeline last bound. Binding another forgets them.
    pub(crate) fn push<T: Pod>(&mut self, constants: &T) -> &mut Self {
        const { assert!(size_of::<T>() <= PUSH_CONSTANT_BYTES as usize && size_of::<T>().is_multiple_of(4)) };
        let stages = self.gpu.shader_stages();
        let bytes = bytemuck::bytes_of(constants);
        // What the shaders do not read, such as padding, is not in the layout.
        let bytes = &bytes[..bytes.len().min(self.push_bytes as usize)];
        if !bytes.is_empty() {
            // SAFETY: the layout has one range for these stages, and the bytes fit in it.
            unsafe { self.gpu.raw().cmd_push_constants(self.raw, self.layout, stages, 0, bytes) };
        }
        self
    }

    /// Runs the bound compute shader on a grid of workgroups.
    pub(crate) fn dispatch(&mut self, [x, y]: [u32; 2]) {
        assert!(x.max(y) <= Self::MAX_GROUPS, "{x}x{y} workgroups are more than a device must take");
        // SAFETY: a pipeline and its sets are bound, and the counts are within every device's limit.
        unsafe { self.gpu.raw().cmd_dispatch(self.raw, x, y, 1) };
    }

    /// Runs the bound compute shader on at least `groups` workgroups, which `flat_group` in the shader numbers.
    pub(crate) fn dispatch_flat(&mut self, groups: u32) {
        self.dispatch([groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW)]);
    }

    /// Runs the bound compute shader, whose workgroup is a tile, with at least a thread for each pixel.
    pub(crate) fn dispatch_pixels(&mut self, [width, height]: [u32; 2]) {
        self.dispatch([width.div_ceil(TILE_WIDTH), height.div_ceil(TILE_HEIGHT)]);
    }

    /// Runs the bound compute shader on the grid that the GPU finds in `arguments`.
    pub(crate) fn dispatch_indirect(&mut self, arguments: &Slice) {
        let buffer = self.use_slice(arguments);
        // SAFETY: a pipeline and its sets are bound, and the shaders that write arguments keep them within the limits.
        unsafe { self.gpu.raw().cmd_dispatch_indirect(self.raw, buffer, arguments.offset) };
    }

    /// Keeps a buffer that the application's own commands use.
    pub(crate) fn keep_buffer(&mut self, buffer: &Buffer) {
        self.keep(buffer.0.clone());
    }

    /// Keeps a slice's buffer, and gives its handle.
    pub(super) fn use_slice(&mut self, slice: &Slice) -> vk::Buffer {
        self.keep_buffer(&slice.buffer);
        slice.buffer.raw()
    }
}
