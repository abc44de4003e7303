//! Which of a layer's items are shown, and in what colours.

use glam::DVec3;

use super::bounds::Bounds;
use super::color::Color;
use super::color_table::{ColorBy, ColorTable};
use super::column::Number;
use super::cut::{Kept, Plane, Section};
use super::error::SceneError;
use super::filter::{Condition, Filter, ValueTest, find_name};
use super::interval::Interval;
use super::summary::AttributeInfo;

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
    /// An item is drawn if it passes all of these.
    pub filters: Vec<Filter>,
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
}

impl Look {
    /// Shows all items, coloured by `attribute`.
    pub fn color_by(attribute: impl Into<String>) -> Self {
        Self { color: Some(ColorBy::new(attribute)), ..Self::default() }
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

    /// Works the look out for a layer with these attributes.
    ///
    /// # Errors
    /// If it names an attribute or a category that the layer lacks, or holds a range that makes no sense.
    pub fn resolve(&self, attributes: &[AttributeInfo]) -> Result<ResolvedLook, SceneError> {
        let names = attributes.iter().map(|info| &info.name);
        let find = |name: &str| {
            let unknown =
                || SceneError::UnknownAttribute { name: name.into(), known: names.clone().cloned().collect() };
            find_name(names.clone(), name).map(|index| (index, &attributes[index])).ok_or_else(unknown)
        };
        let table = |by: &ColorBy| find(&by.attribute).and_then(|(index, info)| ColorTable::new(by, index, info));
        let test = |filter: &Filter| find(&filter.attribute).and_then(|(index, info)| filter.resolve(index, info));
        if self.clip.is_some_and(|clip| clip.min.is_nan() || clip.max.is_nan()) {
            return Err(SceneError::BadLook("a clip box's corners must be numbers".into()));
        }
        Ok(ResolvedLook {
            colors: self.color.as_ref().map(table).transpose()?,
            tests: self.filters.iter().map(test).collect::<Result<_, _>>()?,
            clip: self.clip,
            kept: if self.uncut { Kept::default() } else { Kept::new(&self.cuts, self.own_section())? },
        })
    }
}

/// A [`Look`] worked out for one layer, in terms of attribute numbers and category codes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResolvedLook {
    /// The colours by attribute, if not each item's own.
    pub colors: Option<ColorTable>,
    /// An item is drawn if it passes all of these.
    pub tests: Vec<ValueTest>,
    /// An item is drawn if its centre is inside these world bounds.
    pub clip: Option<Bounds>,
    /// The space that is drawn. It changes the picture alone, and not which items pass.
    pub kept: Kept,
}

/// In each call, `value` gives the item's value of the layer's attribute with that number.
impl ResolvedLook {
    /// Whether it may hide any item.
    pub fn hides_any(&self) -> bool {
        !self.tests.is_empty() || self.clip.is_some()
    }

    /// Whether an item passes every filter.
    #[inline]
    pub fn keeps(&self, value: impl Fn(usize) -> Option<Number>) -> bool {
        self.tests.iter().all(|test| test.passes(value(test.attribute)))
    }

    /// Whether an item whose centre is at this point of the world passes the clip box and every filter.
    #[inline]
    pub fn shows(&self, center: DVec3, value: impl Fn(usize) -> Option<Number>) -> bool {
        self.clip.is_none_or(|clip| clip.contains(center)) && self.keeps(value)
    }

    /// The colour of an item whose own is `own`.
    pub fn color(&self, own: Color, value: impl Fn(usize) -> Option<Number>) -> Color {
        self.colors.as_ref().map_or(own, |table| table.color(value(table.attribute)))
    }
}
