//! glTF and GLB: the triangles of the default scene, with their base colours and the first animation.

mod accessor;
mod document;
mod json;
mod material;
mod mesh;
mod nodes;
mod points;
mod scene;

use super::text::counted;
use super::{Fault, Format, Imported, ReadOption, ReadOptions, Report, Source, message};
use crate::memory;
use crate::scene::{Content, Instance, Layer};
use document::Document;
use scene::Scene;

/// A GLB file's length is a 32-bit number.
const MAX_FILE_BYTES: u64 = 1 << 32;
/// The most instances that copies may come to, which take about 5 GB.
const MAX_INSTANCES: u64 = 50_000_000;

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let bytes = source.head(MAX_FILE_BYTES)?;
    let mut report = Report::new(Format::Gltf);
    let scene = Document::parse(&bytes, source)
        .and_then(|document| scene::read(&document, &mut report))
        .map_err(|fault| fault.reworded(|cause| message!["cannot be read as glTF: ", cause]))?;
    drop(bytes);
    let mut meshes = match scene {
        Scene::Meshes(meshes) => meshes,
        Scene::Points(points) => return points.into_layer(source.name(), options, report),
    };
    meshes.validate()?;
    if let Some(copies) = options.copies {
        let count = u64::from(copies).saturating_mul(meshes.len() as u64);
        if count > MAX_INSTANCES {
            let cause = format!("would give {count} instances, and the limit is {MAX_INSTANCES}");
            return Err(Fault::too_large(cause).help(message!["ask for fewer ", ReadOption::Copies]));
        }
        memory::check(count * size_of::<Instance>() as u64)?;
        meshes = meshes.copies(copies);
        report.step(counted(copies.into(), "copy", "copies"));
    }
    Ok(Imported::single(Layer::new(source.name(), Content::Meshes(meshes)), report))
}
