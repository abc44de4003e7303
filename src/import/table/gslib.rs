//! The GSLIB or Geo-EAS layout: a title, the number of columns, and one name a line.

use super::fields::{line_end, next_line};
use crate::import::columns::{Column, List, MAX_COLUMNS, Names, Numbers};
use crate::import::text::decode;
use crate::import::{Fault, Report};

/// All that comes before the rows.
pub(super) struct Header {
    pub names: Vec<String>,
    /// The offset and the line of the first row.
    pub start: usize,
    pub line: u64,
    /// What follows the number of columns: for a grid, its cell counts, and perhaps its first centre and cell size.
    grid: Vec<f64>,
}

impl Header {
    pub fn parse(head: &[u8]) -> Option<Self> {
        let mut start = 0;
        let mut next = || {
            let (from, end) = (start, line_end(head, start));
            start = next_line(head, end);
            (from < head.len()).then(|| decode(&head[from..end]).trim().to_owned())
        };
        let (title, counts) = (next()?, next()?);
        let mut counts = counts.split_whitespace();
        let columns = counts.next()?.parse().ok().filter(|columns| (1..=MAX_COLUMNS).contains(columns))?;
        let is_name = |line: &String| {
            line.split([' ', '\t', ',', ';'])
                .next()
                .is_some_and(|word| !word.is_empty() && word.parse::<f64>().is_err())
        };
        let names: Vec<String> = (0..columns).map(|_| next().filter(is_name)).collect::<Option<_>>()?;
        let mut grid: Vec<f64> = counts.map_while(|count| count.parse().ok()).collect();
        if grid.is_empty() {
            // SGeMS ends its title with the cell counts, as in "grid (100x130x30)".
            let counts =
                title.strip_suffix(')').and_then(|title| title.rsplit_once('(')).map_or("", |(_, counts)| counts);
            grid = counts.split('x').map_while(|count| count.trim().parse().ok()).collect();
        }
        Some(Self { names, start, line: 3 + columns as u64, grid })
    }

    /// Gives positions to the rows of a grid file, which has none: X runs fastest, then Y.
    pub fn add_positions(&self, list: &mut List, report: &mut Report) -> Result<(), Fault> {
        let (Some(&[nx, ny, nz]), None) = (self.grid.first_chunk(), Names::new(&self.names).position()) else {
            return Ok(());
        };
        if nx * ny * nz != list.rows as f64 || [nx, ny, nz].iter().any(|count| *count < 1.0 || count.fract() != 0.0) {
            return Err(Fault::malformed(format!(
                "describes a grid of {nx} × {ny} × {nz} cells, but has {} rows",
                list.rows
            ))
            .help("keep one row for each cell: one realization"));
        }
        let counts = [nx, ny, nz].map(|count| count as usize);
        let placed = |first: usize, default: f64| {
            self.grid
                .get(first..first + 3)
                .filter(|_| self.grid.len() >= 9)
                .map_or([default; 3], |v| [v[0], v[1], v[2]])
        };
        let (first, size) = (placed(3, 0.5), placed(6, 1.0));
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let stride: usize = counts[..axis].iter().product();
            let center = |row: usize| first[axis] + (row / stride % counts[axis]) as f64 * size[axis];
            list.columns.push(Column::of_numbers(name, Numbers::from((0..list.rows).map(center).collect::<Vec<_>>())));
        }
        report.step(format!("a GSLIB grid of {nx} × {ny} × {nz} cells"));
        Ok(())
    }
}
