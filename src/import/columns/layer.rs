//! Makes the layer that a list describes.

use std::collections::HashSet;

use super::column::{Column, Data};
use super::list::{List, MAX_ROWS, unnamed};
use super::names::Names;
use super::numbers::Numbers;
use super::roles::Roles;
use super::{bins, colors, doubts, geometry, stand_in};
use crate::import::text::{figure, listed};
use crate::import::{Fault, Imported, LayerKind, ReadOption, ReadOptions, Report, message};
use crate::memory;
use crate::scene::{Attribute, Boxes, Content, Layer, Look};

impl List {
    /// Makes the layer that the rows describe.
    pub fn into_layer(mut self, name: String, options: &ReadOptions, mut report: Report) -> Result<Imported, Fault> {
        if self.rows > MAX_ROWS {
            return Err(Fault::too_large(format!("has {} rows, and the limit is {MAX_ROWS}", self.rows)));
        }
        if options.position.is_none() {
            self.add_missing_z(&mut report);
        }
        let roles = Roles::find(&self, options, &mut report).map_err(|fault| fault.showing(self.first_rows()))?;
        report.first_rows = Some(self.first_rows());
        let mut boxes = geometry::read(&self, &roles, options, &mut report)?;
        if options.voxel_size.is_none() {
            geometry::fit(&mut boxes, &self, &roles, options, &mut report)?;
            if !report.are_points && !self.keeps_channels && options.kind != Some(LayerKind::Voxels) {
                doubts::warn_of_coincident(&boxes, &self, &mut report);
            }
        }
        doubts::warn_of_far_rows(&boxes, &self, &mut report);
        self.dress(boxes, &roles, name, options, report)
    }

    /// Makes the layer of `boxes` that a reader has placed, one for each row. The columns are only their colours and
    /// attributes, whatever they are called.
    pub fn into_layer_of(
        self,
        boxes: Boxes,
        name: String,
        options: &ReadOptions,
        report: Report,
    ) -> Result<Imported, Fault> {
        let roles = Roles::of_placed(&self);
        self.dress(boxes, &roles, name, &ReadOptions { voxel_size: None, ..options.clone() }, report)
    }

    /// Gives `boxes` their colours, their attributes and their look.
    fn dress(
        mut self,
        mut boxes: Boxes,
        roles: &Roles,
        name: String,
        options: &ReadOptions,
        mut report: Report,
    ) -> Result<Imported, Fault> {
        let colors = colors::read(&self, &roles.color, &mut report)?;
        let mut used = roles.spent_columns();
        used.extend(roles.color.iter().filter(|_| colors.is_some() && !self.keeps_channels));
        let bookkeeping = Names::new(self.names()).bookkeeping();
        let is_measured =
            |column: usize| !(used.contains(&column) || roles.color.contains(&column) || bookkeeping[column]);
        self.mark_missing(|column| !used.contains(&column), is_measured, options, &mut report);
        let shown = self
            .column_to_show(|column| is_measured(column) && !roles.describes_shape(column))
            .filter(|_| colors.is_none());
        self.make_names_distinct(&used);
        let look = shown.map_or_else(Look::default, |column| Look::color_by(&self.columns[column].name));
        let columns = std::mem::take(&mut self.columns).into_iter().enumerate();
        boxes.attributes =
            columns.filter(|(index, _)| !used.contains(index)).map(|(_, column)| column.into_attribute()).collect();
        boxes.colors = colors.unwrap_or(boxes.colors);

        let advice = advice_on_air(&boxes.attributes);
        let content = if let Some(size) = options.voxel_size {
            bins::bin(boxes, size, &mut report)?.into_content(options)?
        } else {
            boxes.validate()?;
            match options.kind {
                Some(LayerKind::Voxels) => bins::on_grid(boxes, &self, &report)?.into_content(options)?,
                _ => Content::Boxes(boxes),
            }
        };
        report.tell_colors(&look);
        advice.into_iter().for_each(|advice| report.step(advice));
        Ok(Imported::single(Layer { look, ..Layer::new(name, content) }, report))
    }

    /// Puts rows that have only X and Y at Z = 0.
    fn add_missing_z(&mut self, report: &mut Report) {
        let names = Names::new(self.names());
        let plane = match self.has_names {
            true => names.plane().filter(|_| names.position().is_none()),
            false => (self.columns.len() == 2).then_some([0, 1]),
        };
        if let (Some([x, y]), None) = (plane, self.position) {
            report.step("no column for Z");
            self.position = Some([x, y, self.columns.len()]);
            self.columns.push(Column::of_numbers("0", Numbers::repeated(0.0, self.rows)));
        }
    }

    /// Makes the empty value missing in every attribute, and the stand-ins in those that hold measurements.
    pub fn mark_missing(
        &mut self,
        is_attribute: impl Fn(usize) -> bool,
        is_measured: impl Fn(usize) -> bool,
        options: &ReadOptions,
        report: &mut Report,
    ) {
        let mut found: Vec<(f64, Vec<&str>)> = Vec::new();
        for (index, Column { name, data, .. }) in
            self.columns.iter_mut().enumerate().filter(|(index, _)| is_attribute(*index))
        {
            let Data::Numbers(numbers) = data else { continue };
            let own = numbers.values();
            let has_room = memory::check((own.len() * own.scalar().bytes()) as u64).is_ok();
            let own = if has_room { own.packed() } else { own.clone() };
            let mut values = options.empty.into_iter().fold(own, |values, empty| values.with_missing(empty));
            // A scanner's brightest returns reach the end of their type.
            let may_have_stand_ins =
                !options.keep_stand_ins && is_measured(index) && !(self.is_scan && name == "intensity");
            for stand_in in if may_have_stand_ins { stand_in::find(&values) } else { Vec::new() } {
                values = values.with_missing(stand_in);
                match found.iter_mut().find(|(value, _)| *value == stand_in) {
                    Some((_, names)) => names.push(name),
                    None => found.push((stand_in, vec![name])),
                }
            }
            *numbers = numbers.with_values(values);
        }
        if !found.is_empty() {
            let each: Vec<String> =
                found.iter().map(|(value, names)| format!("{} in {}", figure(*value), listed(names))).collect();
            report.step(message![each.join(" and "), " read as missing (see ", ReadOption::KeepStandIns, ")"]);
        }
    }

    /// The first column that `may_be_shown` and does not count the rows, and if possible one whose values differ.
    fn column_to_show(&self, may_be_shown: impl Fn(usize) -> bool) -> Option<usize> {
        /// With this many rows, a named column that counts them is no coincidence.
        const MANY_ROWS: usize = 100;
        let is_row_number = |index: usize| {
            (self.columns[index].name == unnamed(index) || self.rows >= MANY_ROWS) && self.counts_rows(index)
        };
        let candidates = || {
            (0..self.columns.len())
                .filter(|&index| may_be_shown(index) && !is_row_number(index) && !self.columns[index].is_blank())
        };
        candidates().find(|&index| self.columns[index].varies()).or_else(|| candidates().next())
    }

    /// Numbers the second and later attributes of one name, so that a look can tell them apart.
    pub(super) fn make_names_distinct(&mut self, used: &[usize]) {
        let mut taken = HashSet::new();
        for (index, column) in self.columns.iter_mut().enumerate() {
            while !taken.insert(column.name.clone()) && !used.contains(&index) {
                column.name = format!("{}_{index}", column.name);
            }
        }
    }
}

/// Block models often fill the space around their subject with blocks of air, which are data too and so are drawn.
fn advice_on_air(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|Attribute { name, values }| {
        let labels = values.labels()?;
        let air = labels.iter().find(|label| label.eq_ignore_ascii_case("air"))?;
        let is_plain = name.chars().all(|character| character.is_alphanumeric() || " _".contains(character));
        (is_plain && labels.len() > 1).then(|| format!("the filter '{name}!={air}' would hide the air"))
    })
}
