//! Pipelines, built on first use from a description and kept for the life of the device.

use ash::vk;

use super::description::{Description, Formats, Raster};
use super::objects::Pipeline;
use super::{Context, Gpu, Result};
use crate::shaders::{BindingKind, Shader, Specialization};

/// The most push constants of any pipeline: all that every device has.
pub(super) const PUSH_CONSTANT_BYTES: u32 = 128;
/// A depth bias is this many of the least steps of depth, and the change of depth over this many pixels.
const BIAS_STEPS: f32 = 64.0;
const BIAS_PIXELS: f32 = 0.25;

impl Gpu {
    /// The stages that see every binding and push constant.
    pub(super) fn shader_stages(&self) -> vk::ShaderStageFlags {
        use vk::ShaderStageFlags as Stage;
        let geometry = if self.features().geometry_shader { Stage::GEOMETRY } else { Stage::empty() };
        Stage::COMPUTE | Stage::VERTEX | Stage::FRAGMENT | geometry
    }

    /// Whether any pipeline so far holds `shader`.
    pub(crate) fn has_built(&self, shader: &'static Shader) -> bool {
        self.0.objects.lock().pipelines.keys().any(|description| match description {
            Description::Compute(own, _) => *own == shader,
            Description::Raster(own, _) => [Some(own.vertex), own.geometry, Some(own.pixel)].contains(&Some(shader)),
        })
    }

    pub(super) fn set_layout(&self, kinds: &[BindingKind]) -> Result<vk::DescriptorSetLayout> {
        let mut objects = self.0.objects.lock();
        if let Some(&layout) = objects.set_layouts.get(kinds) {
            return Ok(layout);
        }
        let binding = |(slot, kind): (u32, &BindingKind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(slot)
                .descriptor_type(descriptor_type(*kind))
                .descriptor_count(1)
                .stage_flags(self.shader_stages())
        };
        let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: all that `info` points to outlives the call.
        let layout = unsafe { self.raw().create_descriptor_set_layout(&info, None) }.to("create a set layout")?;
        self.name(layout, &format!("{kinds:?}"));
        objects.set_layouts.insert(kinds.into(), layout);
        Ok(layout)
    }

    pub(super) fn pipeline(&self, description: &Description) -> Result<Pipeline> {
        if let Some(&pipeline) = self.0.objects.lock().pipelines.get(description) {
            return Ok(pipeline);
        }
        // The lock is free while the driver compiles, so that another thread's frames go on.
        let shader = description.first_shader();
        let mut sets = [vk::DescriptorSetLayout::null(); 4];
        for (set, kinds) in sets.iter_mut().zip(shader.sets) {
            *set = self.set_layout(kinds)?;
        }
        let layout = self.pipeline_layout(sets, description)?;
        let raw = match description {
            Description::Compute(shader, constants) => self.compute_pipeline(shader, constants, layout)?,
            Description::Raster(raster, formats) => self.raster_pipeline(raster, formats, layout)?,
        };
        self.name(raw, if let Description::Raster(raster, _) = description { raster.pixel.name } else { shader.name });
        let kept = *self.0.objects.lock().pipelines.entry(*description).or_insert(Pipeline { raw, layout, sets });
        if kept.raw != raw {
            // SAFETY: another thread built the same pipeline first, so ours was never used.
            unsafe { self.raw().destroy_pipeline(raw, None) };
        }
        Ok(kept)
    }

    fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        if self.adapter().shader_statistics {
            vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
        } else {
            Default::default()
        }
    }

    fn pipeline_layout(
        &self,
        sets: [vk::DescriptorSetLayout; 4],
        description: &Description,
    ) -> Result<vk::PipelineLayout> {
        let shader = description.first_shader();
        let size = description.push_bytes();
        let mut objects = self.0.objects.lock();
        if let Some(&layout) = objects.layouts.get(&(sets, size)) {
            return Ok(layout);
        }
        let ranges = [vk::PushConstantRange { stage_flags: self.shader_stages(), offset: 0, size }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets[..shader.sets.len()])
            .push_constant_ranges(if size > 0 { &ranges } else { &[] });
        // SAFETY: all that `info` points to outlives the call.
        let layout = unsafe { self.raw().create_pipeline_layout(&info, None) }.to("create a pipeline layout")?;
        self.name(layout, shader.name);
        objects.layouts.insert((sets, size), layout);
        Ok(layout)
    }

    fn compute_pipeline(
        &self,
        shader: &'static Shader,
        constants: &Specialization,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline> {
        let module = Module::new(self, shader, vk::ShaderStageFlags::COMPUTE)?;
        let constants = specialization(constants);
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(self.pipeline_flags())
            .stage(module.stage(&constants))
            .layout(layout);
        // SAFETY: the layout was made from the shader's own declarations.
        let built = unsafe { self.raw().create_compute_pipelines(self.0.saved_pipelines.raw, &[info], None) };
        Ok(built.map_err(|error| error.1).to("build a compute pipeline")?[0])
    }

    fn raster_pipeline(&self, raster: &Raster, formats: &Formats, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
        use vk::ShaderStageFlags as Stage;
        let shaders = [
            (Some(raster.vertex), Stage::VERTEX),
            (raster.geometry, Stage::GEOMETRY),
            (Some(raster.pixel), Stage::FRAGMENT),
        ];
        let modules = shaders.into_iter().filter_map(|(shader, stage)| Some(Module::new(self, shader?, stage)));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let constants = specialization(&raster.constants);
        let stages: Vec<_> = modules.iter().map(|module| module.stage(&constants)).collect();

        let mut streams = Vec::new();
        let mut attributes = Vec::new();
        for (binding, stream) in (0..).zip(raster.streams) {
            streams.push(vk::VertexInputBindingDescription { binding, stride: stream.stride, input_rate: stream.rate });
            for &(format, offset) in stream.attributes {
                let location = attributes.len() as u32;
                attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset });
            }
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(raster.topology);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(raster.cull)
            .depth_bias_enable(raster.depth_bias != 0)
            .depth_bias_constant_factor(BIAS_STEPS * f32::from(raster.depth_bias))
            .depth_bias_slope_factor(BIAS_PIXELS * f32::from(raster.depth_bias))
            .line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let has_depth = formats.depth != vk::Format::UNDEFINED;
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(has_depth)
            .depth_write_enable(has_depth && raster.depth_write)
            .depth_compare_op(raster.depth_test);
        let colors: Vec<_> = formats.colors.into_iter().filter(|&format| format != vk::Format::UNDEFINED).collect();
        let write = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)
            .blend_enable(raster.blends)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA);
        let writes = vec![write; colors.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&writes);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&colors)
            .depth_attachment_format(formats.depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.pipeline_flags())
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: the layout was made from the shaders' own declarations, and all that `info` points to is alive.
        let built = unsafe { self.raw().create_graphics_pipelines(self.0.saved_pipelines.raw, &[info], None) };
        Ok(built.map_err(|error| error.1).to("build a graphics pipeline")?[0])
    }
}

fn specialization(constants: &Specialization) -> vk::SpecializationInfo<'_> {
    static ENTRIES: [vk::SpecializationMapEntry; Specialization::IDS] = {
        let mut entries = [vk::SpecializationMapEntry { constant_id: 0, offset: 0, size: 4 }; Specialization::IDS];
        let mut id = 0;
        while id < entries.len() {
            entries[id].constant_id = id as u32;
            entries[id].offset = 4 * id as u32;
            id += 1;
        }
        entries
    };
    vk::SpecializationInfo::default().map_entries(&ENTRIES).data(bytemuck::bytes_of(&constants.0))
}

pub(super) fn descriptor_type(kind: BindingKind) -> vk::DescriptorType {
    match kind {
        BindingKind::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        BindingKind::Storage => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Texture => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::Sampler => vk::DescriptorType::SAMPLER,
    }
}

/// A shader module, which is needed only while a pipeline is built.
struct Module<'a> {
    gpu: &'a Gpu,
    raw: vk::ShaderModule,
    shader: &'static Shader,
    stage: vk::ShaderStageFlags,
}

impl<'a> Module<'a> {
    fn new(gpu: &'a Gpu, shader: &'static Shader, stage: vk::ShaderStageFlags) -> Result<Self> {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(shader.spirv);
        // SAFETY: the code is what the compiler made in `build.rs`.
        let raw = unsafe { gpu.raw().create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
        let raw = raw.to("load a shader")?;
        gpu.name(raw, shader.name);
        Ok(Self { gpu, raw, shader, stage })
    }

    fn stage<'b>(&self, constants: &'b vk::SpecializationInfo) -> vk::PipelineShaderStageCreateInfo<'b> {
        let info = vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.raw);
        info.name(self.shader.entry).specialization_info(constants)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is built.
        unsafe { self.gpu.raw().destroy_shader_module(self.raw, None) };
    }
}
