//! Base colours and their textures.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec3};
use gltf_json::material::AlphaMode;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::{self as json, Index, validation::Checked};
use serde::Deserialize;

use super::document::Document;
use super::json::extension;
use crate::import::error::{Fault, FaultKind};
use crate::scene::{Texture, Wrap};

/// What a material gives to a surface's base colour.
pub(super) struct Paint {
    /// Linear, and multiplies the texture.
    pub color: Vec3,
    /// If it blends, what multiplies the alphas of the vertices and the texture.
    pub alpha: Option<f32>,
    /// Whether it is wholly transparent, as collision shapes and helpers are.
    pub is_invisible: bool,
    pub texture: Option<Arc<Texture>>,
    /// Which of the vertices' sets of texture coordinates to use.
    pub uv_set: u32,
    pub uv_transform: Affine2,
}

/// `KHR_materials_pbrSpecularGlossiness`, which has the base colour under another name.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    diffuse_texture: Option<Info>,
}

/// `KHR_texture_transform`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TextureTransform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<u32>,
}

/// What a material makes of its texture's alpha.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Coverage {
    Blended,
    /// A texel is opaque from this alpha on, and else clear.
    From(u8),
}

/// Reads materials, and each of their textures once.
pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    textures: HashMap<(usize, Coverage), Option<Arc<Texture>>>,
    /// Why each texture that is left out cannot be had.
    pub lost: Vec<Fault>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, textures: HashMap::new(), lost: Vec::new() }
    }

    pub fn paint(&mut self, material: Option<Index<json::Material>>) -> Result<Paint, Fault> {
        let mut paint = Paint {
            color: Vec3::ONE,
            alpha: None,
            is_invisible: false,
            texture: None,
            uv_set: 0,
            uv_transform: Affine2::IDENTITY,
        };
        let Some(index) = material else { return Ok(paint) };
        let material = self.document.get("material", index)?;
        let others = material.extensions.as_ref().map(|extensions| &extensions.others);
        let (factor, info) = match extension(others, "KHR_materials_pbrSpecularGlossiness")? {
            Some(SpecularGlossiness { diffuse_factor, diffuse_texture }) => {
                (diffuse_factor.unwrap_or([1.0; 4]), diffuse_texture)
            }
            None => {
                let base = &material.pbr_metallic_roughness;
                (base.base_color_factor.0, base.base_color_texture.clone())
            }
        };
        paint.color = Vec3::from_slice(&factor);
        let coverage = match material.alpha_mode {
            Checked::Valid(AlphaMode::Blend) => {
                paint.alpha = Some(factor[3].clamp(0.0, 1.0));
                paint.is_invisible = factor[3] <= 0.0;
                Coverage::Blended
            }
            Checked::Valid(AlphaMode::Mask) => {
                let cutoff = material.alpha_cutoff.unwrap_or_default().0;
                paint.is_invisible = factor[3] < cutoff;
                Coverage::From((cutoff / factor[3] * 255.0).ceil() as u8)
            }
            _ => Coverage::From(0),
        };
        if let Some(info) = info.filter(|_| !paint.is_invisible) {
            let others = info.extensions.as_ref().map(|extensions| &extensions.others);
            let TextureTransform { offset, rotation, scale, tex_coord } =
                extension(others, "KHR_texture_transform")?.unwrap_or_default();
            let scale = scale.map_or(Vec2::ONE, Vec2::from);
            // The rotation is counter-clockwise in an image, whose V points down.
            paint.uv_transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
            paint.uv_set = tex_coord.unwrap_or(info.tex_coord);
            paint.texture = self.texture(info.index, coverage)?;
        }
        Ok(paint)
    }

    /// A texture that is missing or damaged is left out, since the shape is still worth seeing.
    fn texture(&mut self, index: Index<json::Texture>, coverage: Coverage) -> Result<Option<Arc<Texture>>, Fault> {
        if let Some(texture) = self.textures.get(&(index.value(), coverage)) {
            return Ok(texture.clone());
        }
        let texture = match self.read_texture(index) {
            Ok(mut texture) => {
                if let Coverage::From(least) = coverage {
                    texture
                        .texels
                        .iter_mut()
                        .for_each(|texel| texel.0[3] = if texel.0[3] >= least { u8::MAX } else { 0 });
                }
                Some(Arc::new(texture))
            }
            Err(fault) if fault.kind == FaultKind::TooLarge => return Err(fault),
            Err(fault) => {
                self.lost.push(fault);
                None
            }
        };
        self.textures.insert((index.value(), coverage), texture.clone());
        Ok(texture)
    }

    fn read_texture(&self, index: Index<json::Texture>) -> Result<Texture, Fault> {
        let entry = self.document.get("texture", index)?;
        let Some(image) = self.document.root.get(entry.source) else {
            return Err(Fault::malformed(format!("texture {index} has no PNG or JPEG image")));
        };
        let mut texture = self.decode(image).map_err(|fault| fault.within("image", entry.source.value()))?;
        if let Some(sampler) = entry.sampler {
            let sampler = self.document.get("sampler", sampler)?;
            texture.smooth = sampler.mag_filter != Some(Checked::Valid(MagFilter::Nearest));
            texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        Ok(texture)
    }

    fn decode(&self, image: &json::Image) -> Result<Texture, Fault> {
        match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.document.image(self.document.view(view)?),
            (None, Some(uri)) => self.document.image(&self.document.fetch(uri)?),
            (None, None) => Err(Fault::malformed("it has no data")),
        }
    }
}
