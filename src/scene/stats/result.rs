//! The sums, as data and as a table.

use serde::{Serialize, Serializer};

use crate::scene::column::Number;
use crate::scene::round::{exponent, rounded};
use crate::scene::spreadsheet;

/// Counts, volumes, masses and grades of the boxes or voxels that pass a layer's filters and clip box.
///
/// ```
/// use gigacube::scene::{Content, Density, Stats, StatsQuery};
/// use gigacube::{Boxes, Layer};
///
/// let blocks = Boxes::new(vec![[5.0; 3], [15.0; 3]]).size([10.0; 3]).attribute("au", vec![0.25, 3.0]);
/// let query = StatsQuery { of: Some("au".into()), cutoffs: vec![2.0], by: None, density: Some(Density::Constant(2.5)) };
/// let ore = &Stats::of(&Layer::new("pit", Content::Boxes(blocks)), &query)?.rows[0];
/// assert_eq!((ore.mass, ore.attributes[0].mean), (Some(2500.0), Some(3.0)));
/// # Ok::<(), gigacube::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// The layer's name.
    pub layer: String,
    /// The attribute that was asked for or that the cut-offs apply to, if any.
    pub of: Option<String>,
    /// The attribute that gives the groups, if any.
    pub by: Option<String>,
    /// For each group in turn, a row for each cut-off.
    pub rows: Vec<StatsRow>,
}

/// The sums over one group above one cut-off.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StatsRow {
    /// The category or the number. There is none without groups, or for the items that lack one.
    pub group: Option<String>,
    /// The least grade that counts.
    pub cutoff: Option<f64>,
    /// The number of items.
    pub count: u64,
    /// Their volume. Where boxes overlap, each counts in full.
    pub volume: f64,
    /// The mass of those that have a density, if one was given.
    pub mass: Option<f64>,
    /// How many have none, or a negative one. They add to no mass and no mean.
    pub without_density: u64,
    /// One for each attribute that holds numbers. They are serialized as a map by name.
    #[serde(serialize_with = "by_name")]
    pub attributes: Vec<AttributeStats>,
}

/// One attribute of the items of one row.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AttributeStats {
    /// The attribute's name.
    #[serde(skip)]
    pub name: String,
    /// The least value.
    #[serde(serialize_with = "with_every_digit")]
    pub min: Option<Number>,
    /// The greatest value.
    #[serde(serialize_with = "with_every_digit")]
    pub max: Option<Number>,
    /// The mean over the items that have a value, weighted by mass or else by volume.
    pub mean: Option<f64>,
    /// How many items have none.
    pub missing: u64,
    /// The id of the first item that has the greatest value.
    pub greatest: Option<u64>,
}

fn by_name<S: Serializer>(attributes: &[AttributeStats], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(attributes.iter().map(|attribute| (&attribute.name, attribute)))
}

fn with_every_digit<S: Serializer>(number: &Option<Number>, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        Some(Number::Whole(whole)) if whole < 0 => serializer.serialize_i64(whole as i64),
        Some(Number::Whole(whole)) => serializer.serialize_u64(whole as u64),
        float => float.map(Number::to_f64).serialize(serializer),
    }
}

impl StatsRow {
    /// The attribute that has exactly this name.
    pub fn attribute(&self, name: &str) -> Option<&AttributeStats> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

impl Stats {
    /// What stands for the group of the items that lack one.
    pub const NO_GROUP: &str = "(no value)";

    /// A row of headings, and then the cells of each row whose group has items. With [`of`](Self::of) it has only that attribute.
    ///
    /// Sums and means keep so many significant `digits`, and never fewer than their whole part has.
    pub fn table(&self, digits: i32) -> Vec<Vec<String>> {
        let figure = |value: f64| Number::from(rounded(value, (exponent(value) + 1 - digits).min(0))).to_string();
        let extreme = |value: Option<Number>| match value {
            Some(Number::Double(value)) => figure(value),
            value => value.map(|value| value.to_string()).unwrap_or_default(),
        };
        let lacks_density = self.rows.iter().any(|row| row.without_density > 0);
        let cells = |row: &StatsRow| {
            let mut cells: Vec<(String, String)> = Vec::new();
            cells.extend(self.by.clone().map(|by| (by, row.group.as_deref().unwrap_or(Self::NO_GROUP).into())));
            cells.extend(row.cutoff.map(|cutoff| ("cut-off".into(), Number::from(cutoff).to_string())));
            cells.push(("count".into(), row.count.to_string()));
            cells.push(("volume".into(), figure(row.volume)));
            cells.extend(row.mass.map(|mass| ("mass".into(), figure(mass))));
            cells.extend(lacks_density.then(|| ("no density".into(), row.without_density.to_string())));
            for it in row.attributes.iter().filter(|it| self.of.as_ref().is_none_or(|of| *of == it.name)) {
                let values =
                    [it.mean.map(figure).unwrap_or_default(), extreme(it.min), extreme(it.max), it.missing.to_string()];
                let headings = ["mean", "min", "max", "missing"].map(|what| format!("{} {what}", it.name));
                cells.extend(headings.into_iter().zip(values));
            }
            cells
        };
        let headings = self.rows.first().map(|row| cells(row).into_iter().map(|cell| cell.0).collect());
        let rows = self.filled_rows().map(|row| cells(row).into_iter().map(|cell| cell.1).collect());
        headings.into_iter().chain(rows).collect()
    }

    /// The rows, less those of any group that has no items above any cut-off.
    pub fn filled_rows(&self) -> impl Iterator<Item = &StatsRow> {
        let groups = self.rows.chunk_by(|a, b| a.group == b.group);
        groups.filter(|rows| self.by.is_none() || rows.iter().any(|row| row.count > 0)).flatten()
    }

    /// The [`table`](Self::table) to 15 digits, with `separator` between its cells: a tab to paste into a spreadsheet.
    pub fn to_text(&self, separator: char) -> String {
        text_of(self.table(f64::DIGITS as i32), separator)
    }

    /// The same, with the layer's name in a first column.
    pub fn to_named_text(&self, separator: char) -> String {
        let mut rows = self.table(f64::DIGITS as i32);
        let names = ["layer"].into_iter().chain(std::iter::repeat(&*self.layer));
        rows.iter_mut().zip(names).for_each(|(row, name)| row.insert(0, name.into()));
        text_of(rows, separator)
    }
}

fn text_of(rows: Vec<Vec<String>>, separator: char) -> String {
    let line = |cells: Vec<String>| {
        let cells: Vec<_> = cells.iter().map(|text| spreadsheet::cell(text, separator)).collect();
        cells.join(&separator.to_string()) + "\n"
    };
    rows.into_iter().map(line).collect()
}
