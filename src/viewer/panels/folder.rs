//! The files that a typed path could go on to, which is also the way to browse on a desktop that has no file dialog.

use std::path::{MAIN_SEPARATOR, PathBuf, is_separator};

use egui::{Button, ScrollArea, Ui};

use crate::viewer::opening::typed_path;

/// Of a larger folder, the rest is left to typing.
const MOST_ENTRIES: usize = 10_000;
const ROW_HEIGHT: f32 = 20.0;
const VISIBLE_ROWS: f32 = 9.5;
const PARENT: &str = "..";

#[derive(Default)]
pub struct Listing {
    folder: PathBuf,
    /// Folders come first, and end in a separator.
    names: Vec<String>,
}

impl Listing {
    /// Lists the folder that `typed` has got to. Gives the path that was clicked, which for a folder ends in a separator.
    pub fn show(&mut self, ui: &mut Ui, typed: &str) -> Option<String> {
        let (folder, start) = typed.split_at(typed.rfind(is_separator).map_or(0, |last| last + 1));
        self.follow(typed_path(folder).join("."));
        let start = start.to_lowercase();
        let is_hidden = |name: &str| start.is_empty() && name.starts_with('.') && !name.starts_with(PARENT);
        let names = self.names.iter().filter(|name| name.to_lowercase().starts_with(&start) && !is_hidden(name));
        let names: Vec<&String> = names.collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        let height = VISIBLE_ROWS * ROW_HEIGHT;
        // Its height stays, so that the card does not jump from under the pointer.
        let list = ScrollArea::vertical().id_salt(folder).max_height(height).min_scrolled_height(height);
        let rows = |ui: &mut Ui, rows: std::ops::Range<usize>| {
            let entry = |name: &str| Button::new(name.to_owned()).right_text("").frame_when_inactive(false).truncate();
            let size = [ui.available_width(), ROW_HEIGHT].into();
            names[rows].iter().filter(|name| ui.add(entry(name).min_size(size)).clicked()).last().copied()
        };
        let name = list.auto_shrink(false).show_rows(ui, ROW_HEIGHT, names.len(), rows).inner?;
        if name.trim_end_matches(is_separator) != PARENT {
            return Some(format!("{folder}{name}"));
        }
        let above = std::path::absolute(&self.folder).ok()?.parent()?.join("");
        Some(above.display().to_string())
    }

    fn follow(&mut self, folder: PathBuf) {
        if folder == self.folder {
            return;
        }
        let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES);
        let named = entries.filter_map(|entry| Some((!entry.path().is_dir(), entry.file_name().into_string().ok()?)));
        let mut named: Vec<_> = named.chain([(false, PARENT.into())]).collect();
        named.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        let marked = |(is_file, name)| if is_file { name } else { format!("{name}{MAIN_SEPARATOR}") };
        *self = Self { folder, names: named.into_iter().map(marked).collect() };
    }
}
