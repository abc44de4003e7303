//! Merged cells. Only the first of a region is stored, and it stands for each row that the region spans.

use std::io::Read;

use calamine::{Dimensions, Sheets};
use memchr::memmem;
use zip::ZipArchive;

use super::cells::{Cell, Cells, Workbook};
use crate::import::{Fault, Source};

/// Whether any sheet of an `.xlsx` file has merged cells. They are listed after all cells, and searching the bytes takes
/// a fraction of the time that parsing them again does.
pub(super) fn has_any(source: &Source) -> Result<bool, Fault> {
    const TAG: &[u8] = b"mergeCell";
    const RUN_BYTES: u64 = 1 << 16;
    let mut archive = ZipArchive::new(source.quiet().open()?)?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        if !entry.name()?.to_lowercase().contains("sheet") {
            continue;
        }
        let length = entry.size();
        let mut entry = entry.take(length);
        let mut run = Vec::new();
        while entry.by_ref().take(RUN_BYTES).read_to_end(&mut run)? > 0 {
            if memmem::find(&run, TAG).is_some() {
                return Ok(true);
            }
            run.drain(..run.len().saturating_sub(TAG.len()));
        }
    }
    Ok(false)
}

/// The merged regions of a sheet. `has_any` is asked only of a format in which finding them is slow.
pub(super) fn regions(
    workbook: &mut Workbook,
    name: &str,
    has_any: impl Fn() -> bool,
) -> Result<Vec<Dimensions>, Fault> {
    match workbook {
        Sheets::Xlsx(workbook) if has_any() => workbook.merge_cells_by_sheet_name(name).map_err(Fault::damaged),
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(Fault::damaged),
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(Fault::damaged),
        Sheets::Xlsx(_) | Sheets::Ods(_) => Ok(Vec::new()),
    }
}

impl Cells {
    /// Whether a row lacks a cell that the row before it has, as it does if they are merged.
    pub fn has_gaps(&self) -> bool {
        self.rows().zip(self.rows().skip(1)).any(|(above, row)| {
            let mut columns = row.iter().map(|cell| cell.column);
            !above.iter().all(|cell| columns.any(|column| column == cell.column))
        })
    }

    /// Repeats the first cell of each region down it, in the rows that hold anything else.
    pub fn fill_down(&mut self, regions: &[Dimensions]) -> Result<(), Fault> {
        let place = |cell: &Cell| (cell.row, cell.column);
        let rows: Vec<u32> = self.rows().map(|row| row[0].row).collect();
        let through = |last: u32| rows.partition_point(|&row| row <= last);
        let fill = |region: &Dimensions| {
            let first = &self.cells[self.cells.binary_search_by_key(&region.start, place).ok()?];
            Some((first.clone(), rows.get(through(region.start.0)..through(region.end.0))?))
        };
        let fills: Vec<(Cell, &[u32])> = regions.iter().filter_map(fill).collect();
        for (first, rows) in &fills {
            self.take(rows.len().saturating_mul(first.text.len() + size_of::<Cell>()))?;
        }
        for (first, rows) in fills {
            self.cells.extend(rows.iter().map(|&row| Cell { row, ..first.clone() }));
        }
        self.cells.sort_by_key(place);
        self.cells.dedup_by_key(|cell| place(cell));
        Ok(())
    }
}
