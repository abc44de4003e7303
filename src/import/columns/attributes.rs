//! The columns of items that their reader has placed itself: the faces of a surface, or the intervals of drillholes.

use super::colors;
use super::list::List;
use super::names::Names;
use crate::import::{Fault, ReadOptions, Report};
use crate::scene::{Attribute, Color, PerBox};

impl List {
    /// Takes out the columns of red, green and blue, and gives the colours that they mix.
    pub fn take_colors(&mut self, report: &mut Report) -> Result<Option<Vec<Color>>, Fault> {
        let Some(channels) = Names::new(self.names()).channels() else { return Ok(None) };
        let Some(PerBox::Each(colors)) = colors::read(self, &channels, report)? else { return Ok(None) };
        self.remove(&channels);
        Ok(Some(colors))
    }

    pub fn remove(&mut self, columns: &[usize]) {
        let mut numbers = 0..;
        self.columns.retain(|_| numbers.next().is_some_and(|number| !columns.contains(&number)));
    }

    /// Every column as an attribute, and the one to colour by. One that `is_dull` tells only which item a row is, or
    /// where. The columns need not be of one length.
    pub fn into_attributes(
        mut self,
        is_dull: impl Fn(usize, &str) -> bool,
        options: &ReadOptions,
        report: &mut Report,
    ) -> (Vec<Attribute>, Option<usize>) {
        let names = self.names();
        let bookkeeping = Names::new(&names).bookkeeping();
        let is_measured: Vec<bool> =
            (0..names.len()).map(|own| !bookkeeping[own] && !is_dull(own, names[own])).collect();
        self.mark_missing(|_| true, |column| is_measured[column], options, report);
        let candidates = || (0..self.columns.len()).filter(|&own| is_measured[own] && !self.columns[own].is_blank());
        let shown = candidates().find(|&own| self.columns[own].varies());
        self.make_names_distinct(&[]);
        (self.columns.into_iter().map(|column| column.into_attribute()).collect(), shown)
    }
}
