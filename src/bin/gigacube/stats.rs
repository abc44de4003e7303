//! `gigacube stats`: the count, volume, mass and grades of what passes the filters.

use anyhow::Result;
use clap::Args;
use gigacube::import::Plain;
use gigacube::scene::{self, Density, SceneError, StatsQuery};
use serde_json::{Value, json};

use crate::console;
use crate::options::SelectionOptions;

/// The significant digits of a table that is printed for people.
const DIGITS: i32 = 6;

#[derive(Args, Debug)]
pub struct Stats {
    /// The grade that cut-offs apply to [default: what colours the layer]. The table then shows only it
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// Give a row for what is at or above each of these grades
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = cutoff)]
    cutoffs: Vec<f64>,
    /// Give rows for each category or value of this attribute
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// An attribute or a number. It gives masses, and means are then weighted by mass and not by volume
    #[arg(long, value_name = "NAME|VALUE", allow_negative_numbers = true)]
    density: Option<Density>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the table between commas, to 15 digits
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    selection: SelectionOptions,
}

fn cutoff(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|cutoff: &f64| cutoff.is_finite()).ok_or("write finite numbers, as in 0.5,1,2")
}

impl Stats {
    pub fn run(self) -> Result<()> {
        let session = self.selection.session()?;
        let saved = session.stats.clone();
        let query = StatsQuery {
            of: self.of.or(saved.of),
            cutoffs: if self.cutoffs.is_empty() { saved.cutoffs } else { self.cutoffs },
            by: self.by.or(saved.by),
            density: self.density.or(saved.density),
        };
        let layers = self.selection.layers(&session)?;
        let mut results: Vec<_> = layers.iter().map(|layer| scene::Stats::of(layer, &query)).collect();
        // As with a filter, what names an attribute is for the layers that have it.
        if results.iter().any(Result::is_ok) {
            results
                .retain(|result| !matches!(result, Err(SceneError::UnknownAttribute { .. } | SceneError::NeedsGrade)));
        }
        let all = results.into_iter().collect::<Result<Vec<_>, _>>()?;
        let is_named = layers.len() > 1;
        if self.json {
            return console::print_json(&json!({"rows": json_rows(&all, is_named)?}));
        }
        let text = |stats: &scene::Stats| match (self.csv, is_named) {
            (true, true) => stats.to_named_text(',').trim_end_matches('\n').into(),
            (true, false) => stats.to_text(',').trim_end_matches('\n').into(),
            (false, true) => format!("{}\n{}", Plain(&stats.layer), table(stats)),
            (false, false) => table(stats),
        };
        console::print(all.iter().map(text).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The rows of all layers. Where there are several, each row says which is its own.
fn json_rows(all: &[scene::Stats], is_named: bool) -> Result<Vec<Value>> {
    let mut rows = Vec::new();
    for (layer, row) in all.iter().flat_map(|stats| stats.rows.iter().map(|row| (&stats.layer, row))) {
        let mut row = serde_json::to_value(row)?;
        if is_named {
            row["layer"] = layer.as_str().into();
        }
        rows.push(row);
    }
    Ok(rows)
}

/// A table of every attribute would be too wide for a terminal, so each of its rows becomes a short one.
fn table(stats: &scene::Stats) -> String {
    const PER_ATTRIBUTE: [&str; 4] = ["mean", "min", "max", "missing"];
    let plain = |row: Vec<String>| row.iter().map(|cell| Plain(cell).to_string()).collect::<Vec<_>>();
    let rows: Vec<Vec<String>> = stats.table(DIGITS).into_iter().map(plain).collect();
    let attributes = stats.rows.first().map_or(&[][..], |row| &row.attributes);
    if stats.of.is_some() || attributes.len() <= 1 {
        return console::table(&rows, usize::from(stats.by.is_some())..);
    }
    let headings = &rows[0];
    let totals = headings.len() - attributes.len() * PER_ATTRIBUTE.len();
    let part = |row: &Vec<String>| {
        let title: Vec<_> =
            headings.iter().zip(&row[..totals]).map(|(name, value)| format!("{name} {value}")).collect();
        let mut lines = vec![[""].into_iter().chain(PER_ATTRIBUTE).map(String::from).collect()];
        for (attribute, cells) in attributes.iter().zip(row[totals..].chunks(PER_ATTRIBUTE.len())) {
            lines.push([&[format!("  {}", Plain(&attribute.name))], cells].concat());
        }
        format!("{}\n{}", title.join(", "), console::table(&lines, 1..))
    };
    rows[1..].iter().map(part).collect::<Vec<_>>().join("\n\n")
}
