//! What the driver says about the machine code that it made of each shader.

use ash::{khr, vk};

use super::description::Description;
use super::{Context, Gpu, Result};

/// The driver's figures for one compiled shader.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ShaderStatistics {
    /// The HLSL file and entry point.
    pub shader: &'static str,
    /// The values of its specialization constants, from id 0 on, less the zeros at the end.
    pub constants: Vec<u32>,
    /// The driver's name for the machine code. One shader can have several, such as one for each SIMD width.
    pub executable: String,
    /// Instructions, registers and the like, under the driver's own names.
    #[serde(serialize_with = "crate::pairs::as_map")]
    pub figures: Vec<(String, f64)>,
}

impl Gpu {
    /// The driver's figures for the shaders of every pipeline built so far, in order of name.
    ///
    /// There are none unless [`GpuOptions::shader_statistics`](super::GpuOptions) was set and the driver has
    /// `VK_KHR_pipeline_executable_properties`.
    ///
    /// # Errors
    /// If the driver is out of memory.
    pub fn shader_statistics(&self) -> Result<Vec<ShaderStatistics>> {
        if !self.adapter().shader_statistics {
            return Ok(Vec::new());
        }
        let functions = khr::pipeline_executable_properties::Device::new(self.instance().raw(), self.raw());
        // Some drivers list hashes too, which tell a reader nothing.
        let is_count = |figure: &(String, f64)| !figure.0.to_lowercase().contains("hash");
        let mut all = Vec::new();
        for (description, pipeline) in self.0.objects.lock().built() {
            let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
            // SAFETY: the feature is on, and the pipeline lives as long as the device.
            let executables = unsafe { functions.get_pipeline_executable_properties(&info) };
            for (index, executable) in (0..).zip(executables.to("list a pipeline's shaders")?) {
                let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
                // SAFETY: the pipeline was built to keep statistics, and has this many executables.
                let figures = unsafe { functions.get_pipeline_executable_statistics(&info) };
                let (shader, constants) = source(description, executable.stages);
                let used = constants.iter().rposition(|&value| value != 0).map_or(0, |last| last + 1);
                all.push(ShaderStatistics {
                    shader,
                    constants: constants[..used].into(),
                    executable: executable.name_as_c_str().unwrap_or_default().to_string_lossy().into(),
                    figures: figures.to("read a shader's statistics")?.iter().map(figure).filter(is_count).collect(),
                });
            }
        }
        all.sort_by(|a, b| (a.shader, &a.constants, &a.executable).cmp(&(b.shader, &b.constants, &b.executable)));
        all.dedup();
        Ok(all)
    }
}

/// The shader of a pipeline that `stages` were made from. Of stages that the driver merged, the last.
fn source(description: &Description, stages: vk::ShaderStageFlags) -> (&'static str, &[u32]) {
    match description {
        Description::Compute(shader, constants) => (shader.name, &constants.0),
        Description::Raster(raster, _) if stages.contains(vk::ShaderStageFlags::FRAGMENT) => {
            (raster.pixel.name, &raster.constants.0)
        }
        Description::Raster(raster, _) => {
            let geometry = raster.geometry.filter(|_| stages.contains(vk::ShaderStageFlags::GEOMETRY));
            (geometry.unwrap_or(raster.vertex).name, &raster.constants.0)
        }
    }
}

fn figure(statistic: &vk::PipelineExecutableStatisticKHR) -> (String, f64) {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: the format says which member of the union the driver wrote.
    let value = unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64 as f64,
            Format::UINT64 => statistic.value.u64 as f64,
            _ => statistic.value.f64,
        }
    };
    (statistic.name_as_c_str().unwrap_or_default().to_string_lossy().into(), value)
}
