//! Reading or generating an input.

use super::error::SessionError;
use super::input::{Data, Input, Source};
use super::scene::Scene;
use crate::gpu::{DeviceClass, Gpu};
use crate::import::{self, ProgressCallback, ReadOptions, Report};
use crate::memory;
use crate::scene::{Boxes, Content, Instance, Layer};

/// What a mesh's instance takes on the GPU.
pub(super) const INSTANCE_BYTES: u64 = 128;

/// What an input holds, in main memory.
#[derive(Clone, Debug)]
pub struct Contents {
    /// The layers, each with the look that suits it.
    pub scene: Scene,
    /// How a file was read.
    pub report: Option<Report>,
}

impl Input {
    /// Reads a file, or generates a built-in scene at a size that suits `gpu`.
    ///
    /// # Errors
    /// If the file cannot be read, or a built-in scene or a crowd would not fit in memory.
    pub fn read(&self, gpu: Option<&Gpu>, progress: Option<ProgressCallback>) -> Result<Contents, SessionError> {
        let scene = match &self.source {
            _ if self.is_missing => {
                let file = self.source.paths().first().and_then(|path| path.file_name()).unwrap_or_default();
                let empty = Content::Boxes(Boxes::new(Vec::<[f32; 3]>::new()));
                Scene::new(vec![Layer::new(file.to_string_lossy(), empty); self.layers.len()])
            }
            Source::File(_) | Source::Files(_) => {
                // A crowd that cannot be drawn is refused before it is made.
                let copies = u64::from(self.reading.copies.filter(|_| gpu.is_some()).unwrap_or(0));
                self.check_room(gpu, copies * size_of::<Instance>() as u64, copies * INSTANCE_BYTES)?;
                let options = ReadOptions { progress, ..self.reading.clone() };
                let imported = match self.source.paths() {
                    [path] => import::read(path, &options)?,
                    paths => import::read_together(paths, &options)?,
                };
                return Ok(Contents { scene: Scene::new(imported.layers), report: Some(imported.report) });
            }
            Source::Demo(demo) => {
                let demo = gpu.map_or(*demo, |gpu| demo.sized_for(gpu.adapter().class));
                let footprint = demo.footprint();
                self.check_room(gpu, footprint.host, footprint.gpu)?;
                demo.generate()?
            }
            Source::Memory(Data(scene)) => Scene::clone(scene),
        };
        Ok(Contents { scene, report: None })
    }

    /// Refuses what would not fit. What the GPU has no room for, and all that a CPU driver holds, is in main memory.
    pub(super) fn check_room(&self, gpu: Option<&Gpu>, host_bytes: u64, gpu_bytes: u64) -> Result<(), SessionError> {
        let input = self.source.to_string();
        if let Some(gpu) = gpu {
            gpu.check_room(&input, gpu_bytes)?;
        }
        let own_bytes = |gpu: &Gpu| if gpu.adapter().class == DeviceClass::Cpu { 0 } else { gpu.memory_free() };
        let needed = host_bytes.saturating_add(gpu.map_or(0, |gpu| gpu_bytes.saturating_sub(own_bytes(gpu))));
        memory::check(needed).map_err(|shortage| SessionError::OutOfMemory { input, shortage })
    }
}
