//! Where each plane of a stack is stored.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::directory::{File, Page};
use super::page::{self, Pixels};
use super::shaped::Shaped;
use super::stack::Stack;
use super::tags::Tags;
use crate::import::records::check_promise;
use crate::import::text::counted;
use crate::import::{Fault, Source};

/// One picture of a stack.
pub(super) struct Plane {
    file: Arc<File>,
    storage: Storage,
}

enum Storage {
    Page(Page),
    /// A page for each row.
    Rows(Vec<Page>),
    /// Plain values from this byte on, with no tags of their own.
    Raw(u64),
}

impl Plane {
    pub fn decode(&self, pixels: &Pixels, values: &mut [u8]) -> Result<(), Fault> {
        let mut read_raw = |start: u64| {
            self.file.source.open_at(start)?.read_exact(values)?;
            if self.file.is_big_endian {
                values.chunks_exact_mut(pixels.scalar.bytes).for_each(<[u8]>::reverse);
            }
            Ok(())
        };
        let decoded = match &self.storage {
            Storage::Raw(start) => read_raw(*start),
            Storage::Page(page) => page::decode(&self.file, page, pixels, values),
            Storage::Rows(pages) => {
                let mut rows = pages.iter().zip(values.chunks_exact_mut(pixels.row().bytes()));
                rows.try_for_each(|(page, values)| page::decode(&self.file, page, &pixels.row(), values))
            }
        };
        decoded.map_err(|fault| fault.of(&self.file.source))
    }
}

/// The length of the files that hold `planes`.
pub(super) fn stored_bytes(planes: &[Plane]) -> u64 {
    let files: HashMap<&Path, u64> =
        planes.iter().map(|plane| (&*plane.file.source.path, plane.file.source.len)).collect();
    files.values().sum()
}

/// The planes that one file describes.
pub(super) struct Planes {
    pub stack: Stack,
    pub tags: Tags,
    file: Arc<File>,
    /// The pages that are planes, where the description does not number them.
    pages: Vec<Page>,
    /// Whether each of them is only a row of a plane.
    are_rows: bool,
    /// The files that the description names, as far as they have been opened.
    others: HashMap<String, Arc<File>>,
}

impl Planes {
    pub fn of(source: &Source) -> Result<Self, Fault> {
        let file = File::new(source)?;
        let first = *file.pages.iter().find(|page| !page.is_preview).unwrap_or(&file.pages[0]);
        let of_its_kind = || file.pages.iter().copied().filter(|page| page.is_preview == first.is_preview);
        let mut pages: Vec<Page> = of_its_kind().filter(|page| page.size == first.size).collect();
        let odd = of_its_kind().count() - pages.len();
        let mut tags = Tags::of(&file, &first)?;
        let shaped = Shaped::parse(&file.description);
        if shaped.as_ref().is_some_and(|shaped| shaped.has_slices_as_samples(&tags.pixels)) {
            pages = pages.iter().flat_map(|page| page.planes(tags.pixels.samples)).collect();
            tags = Tags::of(&file, &pages[0])?;
        }
        let of_rows = shaped.as_ref().and_then(|shaped| shaped.slice_of_rows(&tags.pixels, pages.len()));
        tags.pixels = of_rows.unwrap_or(tags.pixels);
        let planes = pages.len() / of_rows.map_or(1, |pixels| pixels.height);
        let mut stack = Stack::describe(&file.description, shaped.as_ref(), planes, &tags)?;
        if odd > 0 && stack.runs.is_empty() {
            let pages = counted(odd as u64, "page of another size is", "pages of other sizes are");
            stack.warnings.push(format!("{pages} left out"));
        }
        Ok(Self { stack, tags, file: Arc::new(file), pages, are_rows: of_rows.is_some(), others: HashMap::new() })
    }

    /// Whether its description puts planes in other files.
    pub fn has_other_files(&self) -> bool {
        self.stack.runs.iter().any(|run| run.file.is_some())
    }

    /// The plane of a slice, a channel and a time.
    pub fn find(&mut self, at: [usize; 3]) -> Result<Plane, Fault> {
        let plane = self.stack.plane(at);
        let planes = self.stack.planes();
        let missing =
            || Fault::cut_short(format!("its description promises {planes} planes, and plane {plane} is not there"));
        if self.stack.runs.is_empty() {
            let storage = match (&self.pages[..], self.tags.raw_start) {
                (pages, _) if self.are_rows => {
                    Storage::Rows(pages.chunks(self.tags.pixels.height).nth(plane).ok_or_else(missing)?.into())
                }
                // Beyond 4 GB, ImageJ gives only the first plane its tags.
                ([_], Some(start)) if planes > 1 => {
                    let bytes = self.tags.pixels.bytes();
                    check_promise(planes as u64, "planes", bytes, self.file.source.len.saturating_sub(start))?;
                    Storage::Raw(start + (plane * bytes) as u64)
                }
                (pages, _) => Storage::Page(*pages.get(plane).ok_or_else(missing)?),
            };
            return Ok(Plane { file: self.file.clone(), storage });
        }
        let runs = &self.stack.runs;
        let run = runs[..runs.partition_point(|run| run.first_plane <= plane)].last();
        let run = run.filter(|run| plane - run.first_plane < run.count).ok_or_else(missing)?;
        let file = match run.file.clone().map(|name| self.others.entry(name)) {
            None => self.file.clone(),
            Some(Entry::Occupied(known)) => known.get().clone(),
            Some(Entry::Vacant(new)) => {
                let source = self.file.source.beside(new.key())?;
                new.insert(Arc::new(File::new(&source).map_err(|fault| fault.of(&source))?)).clone()
            }
        };
        let page = *file.pages.get(run.first_page.saturating_add(plane - run.first_plane)).ok_or_else(missing)?;
        Ok(Plane { file, storage: Storage::Page(page) })
    }
}
