//! From HLSL to SPIR-V. No other file knows that the compiler is shaderc.

use std::fs;
use std::path::Path;

use shaderc::{CompileOptions, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, SourceLanguage, TargetEnv};

use crate::Result;

/// The pipeline stage of an entry point.
#[derive(Clone, Copy)]
pub struct Stage(ShaderKind);

impl Stage {
    /// The stage that a function's name asks for, if it is an entry point.
    pub fn of_entry(name: &str) -> Option<Self> {
        match name.split_once('_')?.0 {
            "cs" => Some(Self(ShaderKind::Compute)),
            "vs" => Some(Self(ShaderKind::Vertex)),
            "gs" => Some(Self(ShaderKind::Geometry)),
            "ps" => Some(Self(ShaderKind::Fragment)),
            _ => None,
        }
    }
}

/// Errors name the file and line. An `#include` is a path from `shaders/`.
pub struct Compiler {
    shaderc: shaderc::Compiler,
    options: CompileOptions<'static>,
    /// Whether shaders ship unoptimized and with their source, for a debugger.
    pub keeps_source: bool,
}

impl Compiler {
    pub fn new(keeps_source: bool) -> Result<Self> {
        let mut options = CompileOptions::new()?;
        options.set_source_language(SourceLanguage::HLSL);
        // For Vulkan 1.2, glslang gives structured buffers a decoration that SPIR-V 1.4 dropped.
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_1 as u32);
        options.set_optimization_level(if keeps_source {
            OptimizationLevel::Zero
        } else {
            OptimizationLevel::Performance
        });
        // Without this, the optimizer strips the names that reflection and captures need.
        options.set_generate_debug_info();
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            let resolved_name = format!("shaders/{name}");
            let content = fs::read_to_string(&resolved_name).map_err(|error| format!("{resolved_name}: {error}"))?;
            Ok(ResolvedInclude { resolved_name, content })
        });
        Ok(Self { shaderc: shaderc::Compiler::new()?, options, keeps_source })
    }

    /// The source with includes and macros expanded.
    pub fn preprocess(&self, path: &Path, source: &str) -> Result<String> {
        Ok(self.shaderc.preprocess(source, &path.to_string_lossy(), "main", Some(&self.options))?.as_text())
    }

    pub fn compile(&self, path: &Path, source: &str, entry: &str, stage: Stage) -> Result<Vec<u8>> {
        let name = path.to_string_lossy();
        let artifact = self.shaderc.compile_into_spirv(source, stage.0, &name, entry, Some(&self.options));
        Ok(artifact.map_err(|error| format!("{name}, entry point {entry}: {error}"))?.as_binary_u8().to_vec())
    }
}
