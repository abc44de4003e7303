//! A glTF file's JSON, and the bytes that it refers to.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Component, Path};

use base64::Engine;
use gltf::json::root::Get;
use gltf::json::{Index, Root, Value, buffer::View};

use super::Fault;

/// The extensions that are read, and those that change neither shapes nor base colours.
const EXTENSIONS: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// The bytes before a GLB file's first chunk.
const GLB_HEADER: u32 = 12;
/// A file may use its data many times over, but not unfold into more numbers than this many for each of its bytes,
const NUMBERS_PER_BYTE: usize = 64;
/// and this many more.
const FREE_NUMBERS: usize = 1 << 26;

/// A parsed file. No index in it is trusted: each is checked when it is followed.
pub(super) struct Document<'a> {
    pub root: Root,
    /// Where relative paths start. A model that came from memory or a pipe has no folder.
    folder: Option<&'a Path>,
    buffers: Vec<Cow<'a, [u8]>>,
    numbers_left: Cell<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], folder: Option<&'a Path>) -> Result<Self, Fault> {
        let (json, mut chunk) = split(bytes)?;
        let root = parse_json(&json)?;
        if let Some(name) = root.extensions_required.iter().find(|name| !EXTENSIONS.contains(&name.as_str())) {
            return Err(Fault::unsupported(format!("it requires the extension {name:?}, which is not supported"))
                .help("export it without that extension, with mesh and texture compression turned off"));
        }
        let mut buffers = Vec::new();
        for (number, buffer) in root.buffers.iter().enumerate() {
            let data = match &buffer.uri {
                Some(uri) => fetch(uri, folder).map(Cow::Owned).map_err(|fault| fault.within("buffer", number))?,
                // One with no data may only be a stand-in for a compressed one. A view of it is an error.
                None => chunk.take().unwrap_or_default(),
            };
            buffers.push(data);
        }
        let size = bytes.len() + buffers.iter().map(|buffer| buffer.len()).sum::<usize>();
        Ok(Self { root, folder, buffers, numbers_left: Cell::new(FREE_NUMBERS + size * NUMBERS_PER_BYTE) })
    }

    /// The entry that `index` names. `kind` is what errors call it.
    pub fn get<T>(&self, kind: &str, index: Index<T>) -> Result<&T, Fault>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| Fault::malformed(format!("there is no {kind} {index}")))
    }

    /// The bytes of a buffer view.
    pub fn view(&self, index: Index<View>) -> Result<&[u8], Fault> {
        let view = self.get("buffer view", index)?;
        let buffer = self.buffers.get(view.buffer.value()).filter(|buffer| !buffer.is_empty());
        let buffer = buffer.ok_or_else(|| Fault::malformed(format!("buffer {} is missing", view.buffer)))?;
        let start = view.byte_offset.unwrap_or_default().0;
        let end = start.saturating_add(view.byte_length.0);
        buffer.get(start as usize..end as usize).ok_or_else(|| {
            let (number, length) = (view.buffer, buffer.len());
            Fault::malformed(format!(
                "buffer view {index} ends at byte {end} of buffer {number}, which has only {length}"
            ))
        })
    }

    /// The bytes that `uri` holds or names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, Fault> {
        let bytes = fetch(uri, self.folder)?;
        self.numbers_left.set(self.numbers_left.get().saturating_add(bytes.len()));
        Ok(bytes)
    }

    /// Books the making of `numbers` numbers, so that a small file cannot take all memory or time.
    pub fn spend(&self, numbers: usize) -> Result<(), Fault> {
        let left = self.numbers_left.get().checked_sub(numbers);
        self.numbers_left.set(left.ok_or_else(|| Fault::too_large("it describes far more data than it holds"))?);
        Ok(())
    }
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

/// The JSON, and a GLB file's binary chunk.
fn split(bytes: &[u8]) -> Result<Chunks<'_>, Fault> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into(), None));
    }
    // The `gltf` crate subtracts the header from the stated length unchecked.
    let length = bytes.get(8..12).map_or(0, |word| u32::from_le(bytemuck::pod_read_unaligned(word)));
    let whole = bytes.get(..length as usize).filter(|_| length >= GLB_HEADER).ok_or_else(|| {
        Fault::malformed(format!(
            "it is cut short or damaged: it has {} bytes, and its header says {length}",
            bytes.len()
        ))
    })?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| Fault::malformed(format!("it is not GLB 2: {error}")))?;
    Ok((glb.json, glb.bin))
}

fn parse_json(json: &[u8]) -> Result<Root, Fault> {
    let not_gltf = |error: serde_json::Error| Fault::malformed(format!("it is not glTF 2: {error}"));
    let mut json: Value = serde_json::from_slice(json).map_err(not_gltf)?;
    // The standard allows a scene with no nodes and a channel with no node, and the `gltf` crate does not.
    for scene in entries(&mut json, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in
        entries(&mut json, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut())
    {
        channels.retain(|channel| channel.pointer("/target/node").is_some());
    }
    let root: Root = serde_json::from_value(json).map_err(not_gltf)?;
    match &root.asset.version {
        version if version.starts_with("2.") => Ok(root),
        version => Err(Fault::unsupported(format!("it is glTF {version:?}")).help("convert it to glTF 2")),
    }
}

fn entries<'a>(json: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    json.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Reads a data URI, or a file in `folder` or below it. A model from a stranger can reach nothing else.
fn fetch(uri: &str, folder: Option<&Path>) -> Result<Vec<u8>, Fault> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) = data.split_once(";base64,").ok_or_else(|| Fault::malformed("its data URI is not base64"))?;
        let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('='));
        return decoded.map_err(|error| Fault::malformed(format!("its data URI is damaged: {error}")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let stays_inside =
        Path::new(&name).components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir));
    if !stays_inside || name.contains(':') {
        return Err(Fault::unsupported(format!("{uri:?} is outside the model's folder, and so is not read"))
            .help("export the model as one .glb file, or with its data beside it"));
    }
    let Some(path) = folder.map(|folder| folder.join(&name)).filter(|path| path.is_file()) else {
        return Err(
            Fault::malformed(format!("the file {name:?} is missing")).help("keep it beside the model, under that name")
        );
    };
    std::fs::read(path).map_err(|error| Fault::malformed(format!("the file {name:?} cannot be read: {error}")))
}
