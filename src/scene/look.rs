//! Which of a layer's items are shown, and in what colours.

use glam::DVec3;

use super::bounds::Bounds;
use super::color::Color;
use super::color_table::{ColorBy, ColorTable};
use super::column::Number;
use super::cut::{Kept, Plane, Section};
use super::error::SceneError;
use super::expression::Program;
use super::filter::{Condition, Filter};
use super::formula::Formula;
use super::interval::Interval;
use super::opacity::{Appearance, Opacity, OpacityMap, Weights};
use super::summary::AttributeInfo;
use super::value_test::{ValueTest, find_attribute};
use super::volume::{Channel, Volume, VolumeMode};

/// Which of a layer's items are shown, and in what colours. The default shows all, in their own.
///
/// ```
/// use gigacube::Look;
///
/// let ore = Look::color_by("grade").filter("grade", 0.5..).hide("rock", ["air"]);
/// assert_eq!(ore.filters[1].to_string(), "rock!=air");
/// ```
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Look {
    /// The attribute to colour by, if not each item's own colour.
    pub color: Option<ColorBy>,
    /// Without that, one colour for all items in place of their own.
    pub solid: Option<Color>,
    /// How much an item hides of what lies behind it.
    pub opacity: Opacity,
    /// The opacity, from 0 to 1, with which the items that the filters hide are drawn in grey.
    pub ghost: f64,
    /// Whether only the edges of boxes and triangles are drawn. Voxels stay as they are.
    pub wireframe: bool,
    /// How voxels show what is inside them.
    pub volume: Volume,
    /// An item is drawn if it passes all of these.
    pub filters: Vec<Filter>,
    /// New attributes, each of which may use those before it. [`Layer::derive`](super::Layer::derive) works them out.
    pub derived: Vec<Formula>,
    /// An item is drawn if its centre is inside these world bounds, which may be infinite.
    pub clip: Option<Bounds>,
    /// Each of these planes in the world removes the space in front of it, and cuts through items. There may be six.
    pub cuts: Vec<Plane>,
    /// Only this slab of the world is drawn, and items are cut where they leave it.
    pub section: Option<Section>,
    /// The section's thickness for this layer, in place of its own.
    pub thickness: Option<f64>,
    /// Whether the layer stays whole, in spite of the cuts and the section.
    pub uncut: bool,
    /// Whether it is drawn over all other layers, however far behind them it is. Such layers still hide each other.
    pub on_top: bool,
}

impl Look {
    /// Shows all items, coloured by `attribute`.
    pub fn color_by(attribute: impl Into<String>) -> Self {
        Self { color: Some(ColorBy::new(attribute)), ..Self::default() }
    }

    /// Lets each item show `share` of its colour, and the rest of what lies behind it.
    #[must_use]
    pub fn opacity(self, share: f64) -> Self {
        Self { opacity: Opacity::Surface(share), volume: Volume { cloud: None, ..self.volume }, ..self }
    }

    /// Lets boxes and voxels [absorb](Opacity::Absorption) light, at `density` for each unit of length.
    #[must_use]
    pub fn absorption(self, density: f64) -> Self {
        Self { opacity: Opacity::Absorption(density), ..self }
    }

    /// Weights the opacity by the attribute that the look colours by. It has no effect if there is none.
    #[must_use]
    pub fn opacity_map(self, opacity_map: OpacityMap) -> Self {
        Self { color: self.color.map(|by| ColorBy { opacity_map, ..by }), ..self }
    }

    /// Draws what the filters hide in grey, with this opacity.
    #[must_use]
    pub fn ghost(self, ghost: f64) -> Self {
        Self { ghost, ..self }
    }

    /// Draws only the edges of boxes and triangles.
    #[must_use]
    pub fn wireframe(self) -> Self {
        Self { wireframe: true, ..self }
    }

    /// Shows the greatest value along each ray of a layer of voxels.
    #[must_use]
    pub fn maximum(self) -> Self {
        Self { volume: Volume { mode: VolumeMode::Max, ..self.volume }, ..self }
    }

    /// Lights voxels by the slope of their values.
    #[must_use]
    pub fn gradient(self) -> Self {
        Self { volume: Volume { gradient: true, ..self.volume }, ..self }
    }

    /// Shows several attributes of a layer of voxels together, each in its own colour.
    #[must_use]
    pub fn channels(self, channels: impl IntoIterator<Item = Channel>) -> Self {
        Self { volume: Volume { channels: channels.into_iter().collect(), ..self.volume }, ..self }
    }

    /// Keeps only the items whose `attribute` is in `range`. As in Rust, `2.0..5.0` leaves out 5 and `2.0..=5.0` keeps it.
    #[must_use]
    pub fn filter(self, attribute: impl Into<String>, range: impl Into<Interval>) -> Self {
        self.with(attribute.into(), Condition::Range(range.into()), false)
    }

    /// Keeps only the items whose `attribute` is one of `categories`.
    #[must_use]
    pub fn only(self, attribute: impl Into<String>, categories: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(attribute.into(), Condition::AnyOf(categories.into_iter().map(Into::into).collect()), false)
    }

    /// Hides the items whose `attribute` is one of `categories`.
    #[must_use]
    pub fn hide(self, attribute: impl Into<String>, categories: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(attribute.into(), Condition::AnyOf(categories.into_iter().map(Into::into).collect()), true)
    }

    /// Keeps only the items that match a [`Filter`] in text, as `au > 2 and (rock == "ore" or z < 350)`.
    ///
    /// # Errors
    /// If the text is no filter.
    pub fn matching(mut self, filter: &str) -> Result<Self, SceneError> {
        self.filters.push(filter.parse()?);
        Ok(self)
    }

    /// Adds an attribute by a [`Formula`], as `cueq = cu + 0.6 * au`. It replaces any earlier formula for that name.
    ///
    /// # Errors
    /// If the text is no formula.
    pub fn derive(mut self, formula: &str) -> Result<Self, SceneError> {
        let formula: Formula = formula.parse()?;
        match self.derived.iter_mut().find(|old| old.name == formula.name) {
            Some(old) => *old = formula,
            None => self.derived.push(formula),
        }
        Ok(self)
    }

    /// Keeps only the items whose centre is inside `bounds`.
    #[must_use]
    pub fn clip(self, bounds: Bounds) -> Self {
        Self { clip: Some(bounds), ..self }
    }

    /// Removes the space in front of `plane`. Items are cut exactly, and show their cut faces.
    #[must_use]
    pub fn cut(mut self, plane: Plane) -> Self {
        self.cuts.push(plane);
        self
    }

    /// Keeps only the space within `section`.
    #[must_use]
    pub fn section(self, section: Section) -> Self {
        Self { section: Some(section), ..self }
    }

    /// The same look for a world in which each coordinate is multiplied by its axis's `factor`.
    #[must_use]
    pub fn scaled(self, factor: DVec3) -> Self {
        Self {
            clip: self.clip.map(|clip| clip.scaled(factor)),
            cuts: self.cuts.iter().map(|cut| cut.scaled(factor)).collect(),
            section: self.own_section().map(|section| section.scaled(factor)),
            thickness: None,
            ..self
        }
    }

    fn own_section(&self) -> Option<Section> {
        self.section.map(|section| Section { thickness: self.thickness.unwrap_or(section.thickness), ..section })
    }

    fn with(mut self, attribute: String, condition: Condition, negate: bool) -> Self {
        self.filters.push(Filter { attribute, condition, negate });
        self
    }

    /// The same look with the absorption and the weights of its [cloud](Volume::cloud) for its own, if that holds.
    pub fn as_cloud(&self, attributes: &[AttributeInfo]) -> Option<Self> {
        let cloud = self.volume.cloud.as_ref()?;
        let by = self.color.as_ref().filter(|by| by.opacity_map.is_empty())?;
        let is_plain = self.opacity == Opacity::OPAQUE && !self.is_maximum() && self.volume.channels.is_empty();
        let is_whole = self.uncut || (self.cuts.is_empty() && self.section.is_none());
        if !(is_plain && is_whole && self.filters.is_empty() && self.clip.is_none()) {
            return None;
        }
        let map = cloud.opacity_map(by, &attributes[find_attribute(attributes, &by.attribute).ok()?])?;
        Some(self.clone().opacity(1.0).absorption(cloud.absorption).opacity_map(map))
    }

    pub(crate) fn is_maximum(&self) -> bool {
        self.volume.mode == VolumeMode::Max
            || (!self.volume.channels.is_empty() && self.own_opacity() == Opacity::OPAQUE)
    }

    /// A section with no thickness has no inside to absorb in.
    fn own_opacity(&self) -> Opacity {
        let is_flat = !self.uncut && self.own_section().is_some_and(|section| section.thickness == 0.0);
        if is_flat { self.opacity.on_surfaces() } else { self.opacity }
    }

    /// A look for each channel: with the colours of a legend or a maximum if it `fades`, and else with those to blend.
    pub(crate) fn of_channels(&self, attributes: &[AttributeInfo], fades: bool) -> Result<Vec<Self>, SceneError> {
        let look = |channel: &Channel| {
            let color = channel.colors(&attributes[find_attribute(attributes, &channel.attribute)?], fades)?;
            Ok(Self { color: Some(color), opacity: self.opacity, ..Self::default() })
        };
        self.volume.channels.iter().map(look).collect()
    }

    /// `attributes`, and then an outline of each that it derives.
    pub(crate) fn with_derived(&self, attributes: &[AttributeInfo]) -> Result<Vec<AttributeInfo>, SceneError> {
        let mut all = attributes.to_vec();
        for formula in &self.derived {
            all.push(formula.resolve(&all)?.1);
        }
        Ok(all)
    }

    /// Works the look out for a layer with these attributes, among which must be any that it derives and uses.
    ///
    /// # Errors
    /// If it names an attribute or a category that the layer lacks, or holds a range that makes no sense.
    pub fn resolve(&self, attributes: &[AttributeInfo]) -> Result<ResolvedLook, SceneError> {
        if let Some(cloud) = self.as_cloud(attributes) {
            return cloud.resolve(attributes);
        }
        let channels = self.of_channels(attributes, self.is_maximum())?;
        let find = |name: &str| find_attribute(attributes, name).map(|index| (index, &attributes[index]));
        let table = |by: &ColorBy| find(&by.attribute).and_then(|(index, info)| ColorTable::new(by, index, info));
        let filters = self.filters.iter().map(|filter| filter.resolve(attributes));
        let (tests, programs): (Vec<_>, Vec<_>) = filters.collect::<Result<_, _>>()?;
        if self.clip.is_some_and(|clip| clip.min.is_nan() || clip.max.is_nan()) {
            return Err(SceneError::BadLook("a clip box's corners must be numbers".into()));
        }
        let weights = |by: &ColorBy| find(&by.attribute).and_then(|(_, info)| by.opacity_map.resolve(info));
        Ok(ResolvedLook {
            opacity: self.opacity.checked().map(|_| self.own_opacity())?,
            weights: self.color.as_ref().map(weights).transpose()?.flatten(),
            ghost: Opacity::Surface(self.ghost)
                .checked()
                .map(|_| if self.filters.is_empty() { 0.0 } else { self.ghost })?,
            wireframe: self.wireframe,
            volume: ResolvedVolume {
                is_max: self.is_maximum(),
                gradient: self.volume.gradient,
                channels: channels.iter().map(|channel| channel.resolve(attributes)).collect::<Result<_, _>>()?,
            },
            colors: self.color.as_ref().map(table).transpose()?,
            solid: self.solid.filter(|_| self.color.is_none()),
            tests: tests.concat(),
            programs: programs.concat(),
            clip: self.clip,
            kept: if self.uncut { Kept::default() } else { Kept::new(&self.cuts, self.own_section())? },
        })
    }
}

/// A [`Volume`] worked out for one layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedVolume {
    /// Whether each ray shows the greatest value that it meets, in each channel if there are any.
    pub is_max: bool,
    /// Whether voxels are lit by the slope of their values.
    pub gradient: bool,
    /// The colours and the opacity of each channel. The layer's own look still filters and cuts them.
    pub channels: Vec<ResolvedLook>,
}

/// A [`Look`] worked out for one layer, in terms of attribute numbers and category codes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedLook {
    /// How much an item hides, before its weight or its own alpha.
    pub opacity: Opacity,
    /// What multiplies that, by the attribute of `colors`.
    pub weights: Option<Weights>,
    /// The opacity of the items that the filters hide. It is 0 if there is no filter.
    pub ghost: f64,
    /// Whether only the edges of boxes and triangles are drawn.
    pub wireframe: bool,
    /// How voxels show what is inside them.
    pub volume: ResolvedVolume,
    /// The colours by attribute, if not each item's own.
    pub colors: Option<ColorTable>,
    /// Without those, one colour for all items in place of their own.
    pub solid: Option<Color>,
    /// An item is drawn if it passes all of these.
    pub tests: Vec<ValueTest>,
    /// And all of these.
    pub programs: Vec<Program>,
    /// An item is drawn if its centre is inside these world bounds.
    pub clip: Option<Bounds>,
    /// The space that is drawn. It changes the picture alone, and not which items pass.
    pub kept: Kept,
}

/// In each call, `value` gives the item's value of the layer's attribute with that number.
impl ResolvedLook {
    /// Whether it may hide any item.
    pub fn hides_any(&self) -> bool {
        self.has_filters() || self.clip.is_some()
    }

    /// Whether it has any test or program.
    pub fn has_filters(&self) -> bool {
        !self.tests.is_empty() || !self.programs.is_empty()
    }

    /// Whether an item passes every filter.
    #[inline]
    pub fn keeps(&self, value: impl Fn(usize) -> Option<Number>) -> bool {
        self.tests.iter().all(|test| test.passes(value(test.attribute)))
            && self.programs.iter().all(|program| program.passes(&value))
    }

    /// Whether an item whose centre is at this point of the world passes the clip box and every filter.
    #[inline]
    pub fn shows(&self, center: DVec3, value: impl Fn(usize) -> Option<Number>) -> bool {
        self.clip.is_none_or(|clip| clip.contains(center)) && self.keeps(value)
    }

    /// Whether anything may show through an item whose own colour is opaque.
    pub fn is_translucent(&self) -> bool {
        let is_weighted = self.weights.is_some() || self.solid.is_some_and(|color| !color.is_opaque());
        self.opacity != Opacity::OPAQUE || is_weighted || self.ghost > 0.0
    }

    /// How an item inside the clip box is drawn, if at all. Its own colour is `own`.
    pub fn appearance(&self, own: Color, value: impl Fn(usize) -> Option<Number>) -> Option<Appearance> {
        if self.keeps(&value) { self.kept_appearance(own, value) } else { self.ghost_appearance() }
    }

    /// The same for an item that is known to pass the filters.
    pub fn kept_appearance(&self, own: Color, value: impl Fn(usize) -> Option<Number>) -> Option<Appearance> {
        let weight = match (&self.colors, &self.weights) {
            (Some(table), Some(weights)) => weights.weight(value(table.attribute)),
            (Some(_), None) => 1.0,
            (None, _) => self.solid.unwrap_or(own).alpha(),
        };
        let opacity = self.opacity.times(weight);
        (opacity.strength() > 0.0).then(|| Appearance { color: self.color(own, value).with_alpha(1.0), opacity })
    }

    /// The same for an item that the filters hide.
    pub fn ghost_appearance(&self) -> Option<Appearance> {
        (self.ghost > 0.0).then_some(Appearance { color: Color::GHOST, opacity: Opacity::Surface(self.ghost) })
    }

    /// The colour of an item whose own is `own`.
    pub fn color(&self, own: Color, value: impl Fn(usize) -> Option<Number>) -> Color {
        self.colors.as_ref().map_or(self.solid.unwrap_or(own), |table| table.color(value(table.attribute)))
    }
}
