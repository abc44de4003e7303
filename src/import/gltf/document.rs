//! A glTF file's JSON, and the bytes that it refers to.

use std::borrow::Cow;
use std::cell::Cell;

use base64::Engine;
use glam::{DAffine3, DMat3, DVec3};
use gltf_json::root::Get;
use gltf_json::{Index, Root, buffer::View};

use super::json::{self, Json, Placement};
use crate::import::error::Fault;
use crate::import::image;
use crate::import::message::message;
use crate::import::source::Source;
use crate::memory::{self, Tally};
use crate::scene::Texture;

/// How the names start of the extensions that are read, and of those that change no shape.
const EXTENSIONS: [&str; 11] = [
    "CESIUM_RTC",
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_techniques_webgl",
    "KHR_texture_",
    "MSFT_texture_",
];
/// Turns glTF's Y up to Z up.
const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
/// A file may use its data many times over, but not unfold into more numbers than this many for each of its bytes,
const NUMBERS_PER_BYTE: usize = 64;
/// and this many more.
const FREE_NUMBERS: usize = 1 << 26;

impl Fault {
    /// Says which entry of the file's lists the fault is in.
    pub(super) fn within(self, kind: &str, number: usize) -> Self {
        self.reworded(|cause| message![format!("{kind} {number}: "), cause])
    }
}

/// A parsed file. No index in it is trusted: each is checked when it is followed.
pub(super) struct Document<'a> {
    pub root: Root,
    /// One for each node.
    pub placements: Vec<Placement>,
    /// Where the scene's origin is, with Z up, if the file moves it.
    pub center: Option<DVec3>,
    /// Where relative paths start.
    source: &'a Source,
    buffers: Vec<Cow<'a, [u8]>>,
    numbers_left: Cell<usize>,
    memory: Tally,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], source: &'a Source) -> Result<Self, Fault> {
        let (text, mut chunk) = json::split(bytes)?;
        let Json { root, placements, center } = json::parse(text)?;
        let is_known = |name: &&String| EXTENSIONS.iter().any(|start| name.starts_with(start));
        if let Some(name) = root.extensions_required.iter().find(|name| !is_known(name)) {
            return Err(Fault::unsupported(format!("it requires the extension {name:?}, which is not supported"))
                .help("export it without that extension, with mesh compression turned off"));
        }
        let mut buffers = Vec::new();
        for (number, buffer) in root.buffers.iter().enumerate() {
            let data = match &buffer.uri {
                Some(uri) => fetch(uri, source).map(Cow::Owned).map_err(|fault| fault.within("buffer", number))?,
                // One with no data may only be a stand-in for a compressed one. A view of it is an error.
                None => chunk.take().unwrap_or_default().into(),
            };
            buffers.push(data);
        }
        let size = bytes.len() + buffers.iter().map(|buffer| buffer.len()).sum::<usize>();
        let numbers_left = Cell::new(FREE_NUMBERS + size * NUMBERS_PER_BYTE);
        Ok(Self { root, placements, center, source, buffers, numbers_left, memory: Tally::default() })
    }

    /// From the scene's coordinates to the layer's.
    pub fn to_world(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(Z_UP, self.center.unwrap_or_default())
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
            let number = view.buffer;
            let length = buffer.len();
            Fault::malformed(format!(
                "buffer view {index} ends at byte {end} of buffer {number}, which has only {length}"
            ))
        })
    }

    /// The bytes that `uri` holds or names.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, Fault> {
        let bytes = fetch(uri, self.source)?;
        self.numbers_left.set(self.numbers_left.get().saturating_add(bytes.len()));
        Ok(bytes)
    }

    /// The texels of a PNG or a JPEG.
    pub fn image(&self, bytes: &[u8]) -> Result<Texture, Fault> {
        /// Images compress far better than other data, so this many of their texels count as one number made.
        const TEXELS_PER_NUMBER: usize = 8;
        image::decode(bytes, |[width, height]| {
            let texels = (width as usize).saturating_mul(height as usize);
            self.spend(texels / TEXELS_PER_NUMBER)?;
            self.reserve(texels.saturating_mul(image::BYTES_PER_TEXEL))
        })
    }

    /// Books the making of `numbers` numbers, so that a small file cannot take all memory or time.
    pub fn spend(&self, numbers: usize) -> Result<(), Fault> {
        let left = self.numbers_left.get().checked_sub(numbers);
        self.numbers_left.set(left.ok_or_else(|| Fault::too_large("it describes far more data than it holds"))?);
        self.reserve(numbers.saturating_mul(size_of::<f64>()))
    }

    /// Checks that so many more `bytes` of main memory can be had.
    pub fn reserve(&self, bytes: usize) -> Result<(), Fault> {
        Ok(self.memory.take(bytes as u64)?)
    }
}

/// Reads a data URI, or a file beside `source`.
fn fetch(uri: &str, source: &Source) -> Result<Vec<u8>, Fault> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, text) = data.split_once(";base64,").ok_or_else(|| Fault::malformed("its data URI is not base64"))?;
        memory::check(text.len() as u64)?;
        let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(text.trim_end_matches('='));
        return decoded.map_err(|error| Fault::malformed(format!("its data URI is damaged: {error}")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let bytes = source.beside(&name).and_then(|file| file.head(u64::MAX));
    bytes.map_err(|fault| fault.reworded(|cause| message!["it ", cause]))
}
