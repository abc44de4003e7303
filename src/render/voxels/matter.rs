//! What a look makes of a layer whose voxels rays pass through. `voxels/matter.hlsli` is the other half.

use ash::vk;
use glam::Vec4;

use crate::gpu::{Commands, Image, Result};
use crate::render::look::{GpuLook, Table};
use crate::scene::{AttributeKind, Color, Kept, Material, Number, Paint, ResolvedLook};
use crate::shaders::shader_struct;
use crate::shaders::voxels::matter;

/// Gradient lighting is in full effect where values change by this share of their range across a cell.
const STEEP_SHARE: f64 = 0.08;
/// A strength beyond any that differs from opaque, and so low that sums of many stay finite.
const MAX_STRENGTH: f64 = 1e30;

shader_struct! {
    /// `voxels/matter.hlsli` describes the fields.
    pub(super) struct Substance {
        record_bytes: u32,
        value_offset: u32,
        strength: f32,
        ghost: f32,
    }
}

/// A layer that rays pass through, or one channel of it.
#[derive(Clone)]
pub(super) struct Matter {
    pub substance: Substance,
    pub variant: matter::Variant,
    /// The colour and the strength for each value, where those are few.
    pub table: Image,
    /// The colours of the attribute that is shown, if one is.
    pub colors: Option<Table>,
    /// Whether some voxels may be opaque, and so settle the surface as usual.
    pub has_solids: bool,
    /// The change of value across a cell that counts as a surface.
    pub steep: f32,
}

/// All the matter of one layer: none if it is simply opaque, and one for each channel if it has some.
#[derive(Default)]
pub(super) struct Matters {
    pub all: Vec<Matter>,
    made_for: Option<(ResolvedLook, Material)>,
}

/// Whether anything shows through some voxels.
pub(super) fn is_translucent(look: &ResolvedLook, material: &Material) -> bool {
    let own_colors = match &material.paint {
        Paint::Shared(color) => std::slice::from_ref(color),
        Paint::Palette(colors) => colors,
        Paint::Rgb => &[Color::DEFAULT],
    };
    let is_glassy = || own_colors.iter().any(|&own| strength_of(look, own, None) < 1.0);
    !look.volume.is_max && (look.is_translucent() || (look.colors.is_none() && is_glassy()))
}

impl Matters {
    /// Returns whether anything has changed.
    pub fn bring_up_to_date(&mut self, cmd: &mut Commands, look: &GpuLook, material: &Material) -> Result<bool> {
        let resolved = &look.resolved;
        if !resolved.volume.is_max && !is_translucent(resolved, material) {
            return Ok(std::mem::take(self).made_for.is_some());
        }
        // Dragging a cut or the clip box costs no new guide.
        let wanted = (ResolvedLook { clip: None, kept: Kept::default(), ..resolved.clone() }, material.clone());
        if self.made_for.as_ref() == Some(&wanted) {
            return Ok(false);
        }
        let parts = if look.channels.is_empty() { std::slice::from_ref(look) } else { &look.channels };
        self.all = parts.iter().map(|part| Matter::new(cmd, part, resolved, material)).collect::<Result<_>>()?;
        self.made_for = Some(wanted);
        Ok(true)
    }

    /// Whether any voxel is opaque.
    pub fn has_solids(&self) -> bool {
        self.all.first().is_none_or(|matter| matter.has_solids)
    }
}

impl Matter {
    /// `part` is the layer's look, which is `whole`, or that of one of its channels.
    fn new(cmd: &mut Commands, part: &GpuLook, whole: &ResolvedLook, material: &Material) -> Result<Self> {
        let look = &part.resolved;
        let attribute = part.colors.as_ref().map(|table| table.attribute);
        let info = attribute.map(|attribute| &material.attributes[attribute]);
        let entry = |own: Color, value: Option<Number>| {
            look.color(own, |_| value).to_linear().extend(strength_of(look, own, value)).as_vec4()
        };
        let (source, entries) = match (info.map(|info| info.encoding), &material.paint) {
            (Some(encoding), _) if encoding.scalar.bytes() <= 2 => {
                let of_bits = |bits: u64| entry(Color::DEFAULT, encoding.value(encoding.scalar.key(bits)));
                let source = if encoding.scalar.bytes() == 1 { matter::BY_BYTE } else { matter::BY_SHORT };
                (source, (0..=encoding.scalar.last_key()).map(of_bits).collect())
            }
            (Some(_), _) => (matter::BY_LOOK, vec![Vec4::ZERO]),
            (None, Paint::Shared(color)) => (matter::ALL_ALIKE, vec![entry(*color, None)]),
            (None, Paint::Palette(colors)) => (matter::BY_BYTE, colors.iter().map(|&own| entry(own, None)).collect()),
            (None, Paint::Rgb) if look.solid.is_some() => (matter::ALL_ALIKE, vec![entry(Color::DEFAULT, None)]),
            (None, Paint::Rgb) => (matter::BY_COLOR, vec![entry(Color::DEFAULT, None)]),
        };
        let table = table_of(cmd, entries)?;

        let strength = look.opacity.strength().min(MAX_STRENGTH);
        let weights = look.weights.iter().flat_map(|weights| weights.points().iter().map(|point| point[1]));
        let strongest = strength * weights.reduce(f64::max).unwrap_or(1.0);
        let ghost = if whole.volume.is_max { 0.0 } else { look.ghost };
        let steep = match info.map(|info| (&info.kind, info.encoding.divisor())) {
            Some((AttributeKind::Number { typical: [low, high], .. }, divisor)) => STEEP_SHARE * (high - low) * divisor,
            _ => 1.0,
        };
        Ok(Self {
            substance: Substance {
                record_bytes: material.record_bytes() as u32,
                value_offset: attribute.map_or(0, |attribute| material.value_offset(attribute) as u32),
                strength: strength as f32,
                ghost: ghost as f32,
            },
            variant: matter::Variant {
                source,
                valued: attribute.is_some(),
                densities: look.opacity.absorbs(),
                filtered: whole.has_filters(),
                ghosts: ghost > 0.0,
            },
            table,
            colors: part.colors.clone(),
            has_solids: !whole.volume.is_max && !look.opacity.absorbs() && strongest as f32 >= 1.0,
            steep: (steep as f32).clamp(1e-18, 1e18),
        })
    }
}

fn table_of(cmd: &mut Commands, mut entries: Vec<Vec4>) -> Result<Image> {
    let size = [matter::TABLE_WIDTH, (entries.len() as u32).div_ceil(matter::TABLE_WIDTH)];
    entries.resize((size[0] * size[1]) as usize, Vec4::ZERO);
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    let table = Image::new(cmd.gpu(), "voxel matter", vk::Format::R32G32B32A32_SFLOAT, size, usage)?;
    let staged = cmd.transient(&entries)?;
    cmd.copy_to_image(&staged, size_of::<Vec4>() as u64, &table);
    Ok(table)
}

fn strength_of(look: &ResolvedLook, own: Color, value: Option<Number>) -> f64 {
    look.kept_appearance(own, |_| value).map_or(0.0, |shown| shown.opacity.strength().min(MAX_STRENGTH))
}
