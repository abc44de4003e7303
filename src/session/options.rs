//! The look options: one table, which sets each from text and writes it back.
//!
//! The program makes its flags from this table, for all layers and for one, and "copy as command" reads it too.

use super::error::SessionError;
use super::input::LayerSettings;
use crate::scene::{Bounds, Channel, ColorBy, Look, Opacity, SceneError, VolumeMode};

/// Which layers an option is usually set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One. It makes no sense for all.
    One,
    /// One, or all that it suits.
    Suited,
    /// All alike, though one can be singled out.
    All,
}

/// Something that can be set on a layer from text.
#[derive(Debug)]
#[non_exhaustive]
pub struct LookOption {
    /// Its name, in lower case with hyphens.
    pub name: &'static str,
    /// What its value is called, if it takes one.
    pub value_name: Option<&'static str>,
    /// What it does, in a line.
    pub help: &'static str,
    /// Which layers it is usually set on.
    pub scope: Scope,
    /// Whether setting it again adds to what was set before.
    pub repeats: bool,
    /// An option that undoes it, so that giving both is a mistake.
    pub opposite: Option<&'static str>,
    pub(super) set: fn(&mut LayerSettings, &str) -> Result<(), SessionError>,
    /// The values to set it to, if any, so that it is as in the first settings where it was as in the second.
    pub(super) write: fn(&LayerSettings, &LayerSettings) -> Vec<String>,
}

const USUAL: LookOption = LookOption {
    name: "",
    value_name: None,
    help: "",
    scope: Scope::Suited,
    repeats: false,
    opposite: None,
    set: |_, _| Ok(()),
    write: |_, _| Vec::new(),
};

impl LookOption {
    /// Every option. One that builds on another comes after it.
    pub const ALL: &[Self] = &[
        Self {
            name: "hide",
            help: "Leave the layer out",
            scope: Scope::One,
            set: |layer, _| put(&mut layer.visible, false),
            write: |wanted, now| flag(now.visible && !wanted.visible),
            ..USUAL
        },
        Self {
            name: "derive",
            value_name: Some("FORMULA"),
            help: "Add an attribute, as in 'cueq = cu + 0.6 * au'. May be repeated",
            repeats: true,
            set: |layer, text| {
                layer.look = layer.look.clone().derive(text)?;
                Ok(())
            },
            write: |wanted, now| texts(wanted.look.derived.iter().filter(|it| !now.look.derived.contains(it))),
            ..USUAL
        },
        Self {
            name: "own-colors",
            help: "Colour by no attribute, also where the input would choose one",
            opposite: Some("color-by"),
            set: |layer, _| put(&mut layer.look.color, None).and(put(&mut layer.look.solid, None)),
            write: |wanted, now| {
                let is_own = |look: &Look| look.color.is_none() && look.solid.is_none();
                flag(is_own(&wanted.look) && !is_own(&now.look))
            },
            ..USUAL
        },
        Self {
            name: "color",
            value_name: Some("RRGGBB"),
            help: "Give every item this colour",
            opposite: Some("color-by"),
            set: |layer, text| put(&mut layer.look.solid, Some(text.parse()?)).and(put(&mut layer.look.color, None)),
            write: |wanted, _| texts(wanted.look.solid.filter(|_| wanted.look.color.is_none())),
            ..USUAL
        },
        Self {
            name: "color-by",
            value_name: Some("NAME"),
            help: "Colour by an attribute, or by x, y or z",
            set: |layer, name| put(&mut layer.look.color, Some(ColorBy::new(name))),
            write: |wanted, _| texts(wanted.look.color.as_ref().map(|by| &by.attribute)),
            ..USUAL
        },
        Self {
            name: "colormap",
            value_name: Some("NAME"),
            help: "One of viridis, plasma, inferno, magma, cividis, turbo, coolwarm and gray",
            set: |layer, name| {
                let colormap = name.parse()?;
                color(layer)?.colors.clear();
                put(&mut color(layer)?.colormap, Some(colormap))
            },
            write: |wanted, _| texts(wanted.look.color.as_ref().and_then(|by| by.colormap)),
            ..USUAL
        },
        Self {
            name: "range",
            value_name: Some("LO..HI"),
            help: "The values at the ends of the colour map [default: the range without outliers]",
            set: |layer, text| put(&mut color(layer)?.range, Some(range(text)?)),
            write: |wanted, _| {
                let range = wanted.look.color.as_ref().and_then(|by| by.range);
                texts(range.map(|[low, high]| format!("{low}..{high}")))
            },
            ..USUAL
        },
        Self {
            name: "log",
            help: "Use a logarithmic colour scale",
            set: |layer, _| put(&mut color(layer)?.log, true),
            write: |wanted, _| flag(wanted.look.color.as_ref().is_some_and(|by| by.log)),
            ..USUAL
        },
        Self {
            name: "reverse",
            help: "Run the colour map the other way",
            set: |layer, _| put(&mut color(layer)?.reversed, true),
            write: |wanted, _| flag(wanted.look.color.as_ref().is_some_and(|by| by.reversed)),
            ..USUAL
        },
        Self {
            name: "classes",
            value_name: Some("A,B,..."),
            help: "Give one colour to each interval between these boundaries, or to each of N equal shares: quantiles:N",
            set: |layer, text| put(&mut color(layer)?.classes, Some(text.parse()?)),
            write: |wanted, _| texts(wanted.look.color.as_ref().and_then(|by| by.classes.as_ref())),
            ..USUAL
        },
        Self {
            name: "colors",
            value_name: Some("COLORS"),
            help: "RRGGBB,... for the classes or a map, or NAME:RRGGBB,... for categories",
            repeats: true,
            set: |layer, text| match text.parse() {
                Ok(alone) if layer.look.color.is_none() => put(&mut layer.look.solid, Some(alone)),
                _ => Ok(color(layer)?.set_colors(text)?),
            },
            write: |wanted, _| texts(wanted.look.color.iter().map(ColorBy::colors_text).filter(|it| !it.is_empty())),
            ..USUAL
        },
        Self {
            name: "legend-title",
            value_name: Some("TEXT"),
            help: "What the legend calls the attribute",
            set: |layer, text| put(&mut color(layer)?.title, text.into()),
            write: |wanted, _| texts(wanted.look.color.iter().map(|by| &by.title).filter(|it| !it.is_empty())),
            ..USUAL
        },
        Self {
            name: "legend-unit",
            value_name: Some("TEXT"),
            help: "The attribute's unit, for the legend",
            set: |layer, text| put(&mut color(layer)?.unit, text.into()),
            write: |wanted, _| texts(wanted.look.color.iter().map(|by| &by.unit).filter(|it| !it.is_empty())),
            ..USUAL
        },
        Self {
            name: "opacity",
            value_name: Some("A"),
            help: "Let each item show A of its colour, from 0 to 1, and the rest of what lies behind it",
            set: |layer, text| {
                layer.look = layer.look.clone().opacity(opacity(text, Opacity::Surface)?.strength());
                Ok(())
            },
            write: |wanted, now| new_opacity(wanted, now, false),
            ..USUAL
        },
        Self {
            name: "absorption",
            value_name: Some("D"),
            help: "Let boxes and voxels absorb light: a length L has opacity 1 - exp(-D*L)",
            opposite: Some("opacity"),
            set: |layer, text| put(&mut layer.look.opacity, opacity(text, Opacity::Absorption)?),
            write: |wanted, now| new_opacity(wanted, now, true),
            ..USUAL
        },
        Self {
            name: "opacity-map",
            value_name: Some("V:W,V:W,..."),
            help: "Multiply the opacity or the absorption by W, over the values or categories V of the colour attribute",
            set: |layer, text| put(&mut color(layer)?.opacity_map, text.parse()?),
            write: |wanted, _| texts(wanted.look.color.iter().map(|by| &by.opacity_map).filter(|map| !map.is_empty())),
            ..USUAL
        },
        Self {
            name: "ghost",
            value_name: Some("A"),
            help: "Draw what the filters hide in grey, with opacity A",
            set: |layer, text| put(&mut layer.look.ghost, opacity(text, Opacity::Surface)?.strength()),
            write: |wanted, now| texts((wanted.look.ghost != now.look.ghost).then_some(wanted.look.ghost)),
            ..USUAL
        },
        Self {
            name: "wireframe",
            help: "Draw only the edges of boxes and triangles",
            set: |layer, _| put(&mut layer.look.wireframe, true),
            write: |wanted, now| flag(wanted.look.wireframe && !now.look.wireframe),
            ..USUAL
        },
        Self {
            name: "volume",
            value_name: Some("MODE"),
            help: "With max, voxels show the greatest value along each ray. With blend, they show as their opacity says",
            set: |layer, text| {
                layer.look.volume.mode = text.parse()?;
                layer.look.volume.cloud.take_if(|_| layer.look.volume.mode == VolumeMode::Blend);
                Ok(())
            },
            write: |wanted, now| {
                let [wanted, now] = [wanted, now].map(|layer| &layer.look.volume);
                let drops_cloud = wanted.cloud.is_none() && now.cloud.is_some();
                texts((wanted.mode != now.mode || drops_cloud).then_some(wanted.mode))
            },
            ..USUAL
        },
        Self {
            name: "channels",
            value_name: Some("NAME[:RRGGBB][:LO..HI],..."),
            help: "Show these attributes of voxels together, each in its colour: as maxima, or blended if given an absorption",
            set: |layer, text| put(&mut layer.look.volume.channels, Channel::list(text)?),
            write: |wanted, _| {
                let channels = texts(&wanted.look.volume.channels);
                texts((!channels.is_empty()).then(|| channels.join(",")))
            },
            ..USUAL
        },
        Self {
            name: "gradient",
            help: "Light voxels by the slope of their values, so that a scan shows its shape",
            set: |layer, _| put(&mut layer.look.volume.gradient, true),
            write: |wanted, now| flag(wanted.look.volume.gradient && !now.look.volume.gradient),
            ..USUAL
        },
        Self {
            name: "no-filters",
            help: "Drop the filters that the input comes with",
            set: |layer, _| put(&mut layer.look.filters, Vec::new()),
            write: |wanted, now| flag(!wanted.look.filters.starts_with(&now.look.filters)),
            ..USUAL
        },
        Self {
            name: "filter",
            value_name: Some("FILTER"),
            help: "Keep what matches: grade=2..5, rock=ore,waste, or an expression as in \
                   'au > 2 and (rock == \"ore\" or z < 350)'. Repeated filters must all hold",
            repeats: true,
            set: |layer, text| {
                layer.look.filters.push(text.parse()?);
                Ok(())
            },
            write: |wanted, now| texts(wanted.look.filters.iter().skip(now.look.filters.len())),
            ..USUAL
        },
        Self {
            name: "clip",
            value_name: Some("X0,Y0,Z0,X1,Y1,Z1"),
            help: "Keep what has its centre inside this box",
            scope: Scope::All,
            set: |layer, text| put(&mut layer.look.clip, Some(text.parse()?).filter(|&clip| clip != Bounds::ALL)),
            write: |wanted, now| {
                texts((wanted.look.clip != now.look.clip).then(|| wanted.look.clip.unwrap_or(Bounds::ALL)))
            },
            ..USUAL
        },
        Self {
            name: "cut",
            value_name: Some("X,Y,Z:NX,NY,NZ"),
            help: "Remove the space that the normal points into, cutting through items. Up to six",
            scope: Scope::All,
            repeats: true,
            set: |layer, text| {
                layer.look.cuts.push(text.parse()?);
                Ok(())
            },
            write: |wanted, now| texts(wanted.look.cuts.iter().skip(now.look.cuts.len())),
            ..USUAL
        },
        Self {
            name: "section",
            value_name: Some("X,Y,Z:NX,NY,NZ[:THICKNESS]"),
            help: "Keep only the plane through that point with that normal, or a slab centred on it",
            scope: Scope::All,
            set: |layer, text| put(&mut layer.look.section, Some(text.parse()?)),
            write: |wanted, now| texts(wanted.look.section.filter(|_| wanted.look.section != now.look.section)),
            ..USUAL
        },
        Self {
            name: "thickness",
            value_name: Some("THICKNESS"),
            help: "Give the section another thickness for this layer",
            scope: Scope::One,
            set: |layer, text| put(&mut layer.look.thickness, Some(thickness(text)?)),
            write: |wanted, now| texts(wanted.look.thickness.filter(|_| wanted.look.thickness != now.look.thickness)),
            ..USUAL
        },
        Self {
            name: "uncut",
            help: "Leave the layer whole, in spite of the cuts and the section",
            scope: Scope::One,
            set: |layer, _| put(&mut layer.look.uncut, true),
            write: |wanted, now| flag(wanted.look.uncut && !now.look.uncut),
            ..USUAL
        },
        Self {
            name: "on-top",
            help: "Let no other layer hide this one",
            scope: Scope::One,
            set: |layer, _| put(&mut layer.look.on_top, true),
            write: |wanted, now| flag(wanted.look.on_top && !now.look.on_top),
            ..USUAL
        },
    ];
}

impl PartialEq for LookOption {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

fn put<T>(place: &mut T, value: T) -> Result<(), SessionError> {
    *place = value;
    Ok(())
}

fn color(layer: &mut LayerSettings) -> Result<&mut ColorBy, SessionError> {
    layer.look.color.as_mut().ok_or(SessionError::NeedsColor { layer: None })
}

fn range(text: &str) -> Result<[f64; 2], SceneError> {
    let end = |text: &str| text.trim().parse().ok().filter(|end: &f64| end.is_finite());
    let ends = text.split_once("..").and_then(|(low, high)| Some([end(low)?, end(high)?]));
    ends.ok_or_else(|| SceneError::bad_text(text, "a range", "write two finite ends, as in 0.5..4"))
}

fn thickness(text: &str) -> Result<f64, SceneError> {
    let thickness = text.trim().parse().ok().filter(|thickness| (0.0..f64::INFINITY).contains(thickness));
    thickness.ok_or_else(|| SceneError::bad_text(text, "a thickness", "write a finite number that is not negative"))
}

fn opacity(text: &str, kind: fn(f64) -> Opacity) -> Result<Opacity, SceneError> {
    let strength = text.trim().parse().map_err(|_| SceneError::bad_text(text, "a number", "write one such as 0.25"))?;
    kind(strength).checked()
}

/// The strength of the wanted opacity, if it is new and of this kind.
fn new_opacity(wanted: &LayerSettings, now: &LayerSettings, absorbs: bool) -> Vec<String> {
    let opacity = wanted.look.opacity;
    texts((opacity != now.look.opacity && opacity.absorbs() == absorbs).then_some(opacity.strength()))
}

fn flag(is_set: bool) -> Vec<String> {
    texts(is_set.then_some(""))
}

fn texts(values: impl IntoIterator<Item: ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}
