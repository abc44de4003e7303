//! A tick box for each category or code, with its colour and its count.

use std::collections::HashSet;

use egui::{ScrollArea, Sense, Ui};

use super::entry::color_button;
use super::theme;
use crate::scene::{Color, ColorTable, Look};
use crate::viewer::details::Details;
use crate::viewer::filtering::Choice;
use crate::viewer::tally::Tally;

const VISIBLE_ROWS: f32 = 10.5;
/// Of more categories, only the first few get one of the distinct colours.
const MAX_NAMED: usize = 64;
const ROW_HEIGHT: f32 = 18.0;

/// Edits which categories of `tally` the look shows. `colors` has one for each.
pub fn show(ui: &mut Ui, look: &mut Look, tally: &Tally, layer: &Details, colors: Option<&ColorTable>) {
    let before = Choice::of(look, tally, layer);
    let mut choice = before.clone();
    let mut painted = None;
    let rows = tally.labels().len() + usize::from(tally.info.missing > 0);
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().item_spacing.y = 3.0;
        let list = ScrollArea::vertical().id_salt(&tally.info.name).max_height(VISIBLE_ROWS * (ROW_HEIGHT + 3.0));
        list.show_rows(ui, ROW_HEIGHT, rows, |ui, rows| {
            for code in rows {
                painted = row(ui, &mut choice, tally, code, colors).map(|color| (code, color)).or(painted);
            }
        });
    });
    ui.horizontal(|ui| {
        for (name, whole) in [("All", Choice::ALL), ("None", Choice::NONE)] {
            if ui.small_button(name).clicked() {
                choice = whole;
            }
        }
        ui.add(egui::Label::new(egui::RichText::new("Right-click to show one alone").small().weak()).truncate());
    });
    if let Some(((code, color), by)) = painted.zip(look.color.as_mut()) {
        // The others are named too, or one might move to the colour that this one has left.
        let others =
            tally.labels().iter().cloned().zip(colors.into_iter().flat_map(|table| table.colors.iter().copied()));
        by.named.extend(others.take(MAX_NAMED).chain([(tally.labels()[code].clone(), color)]));
    }
    if choice != before {
        choice.put(look, tally, layer);
    }
}

/// The row of one category. The row after the last is for items with no value. It gives any colour that was picked.
fn row(ui: &mut Ui, choice: &mut Choice, tally: &Tally, code: usize, colors: Option<&ColorTable>) -> Option<Color> {
    let Some(label) = tally.labels().get(code) else {
        // A missing value passes only a filter that lists what to hide.
        let click = tick(ui, choice.hides_listed, "no value", colors.map(|_| Color::MISSING), tally.info.missing);
        if matches!(click, Some(Click::Toggle | Click::Alone)) {
            let was_listed: HashSet<String> = choice.listed.drain(..).collect();
            choice.listed.extend(tally.labels().iter().filter(|label| !was_listed.contains(*label)).cloned());
            choice.hides_listed ^= true;
        }
        return None;
    };
    let is_listed = choice.listed.contains(label);
    let color = colors.map(|table| table.colors[code]);
    match tick(ui, is_listed != choice.hides_listed, &tally.caption(label), color, tally.counts[code]) {
        Some(Click::Alone) => *choice = Choice { listed: vec![label.clone()], hides_listed: false },
        Some(Click::Toggle) if is_listed => choice.listed.retain(|other| other != label),
        Some(Click::Toggle) => choice.listed.push(label.clone()),
        Some(Click::Paint(color)) => return Some(color),
        None => {}
    }
    None
}

enum Click {
    Toggle,
    Alone,
    Paint(Color),
}

fn tick(ui: &mut Ui, mut is_shown: bool, label: &str, color: Option<Color>, count: u64) -> Option<Click> {
    let mut painted = None;
    let left = |ui: &mut Ui| {
        let response = ui.add(egui::Checkbox::without_text(&mut is_shown));
        painted = color.and_then(|color| color_button(ui, color));
        let text = egui::RichText::new(label).color(if is_shown { theme::text() } else { theme::weak() });
        response | ui.add(egui::Label::new(text).sense(Sense::click()).truncate())
    };
    let response = theme::row(ui, left, |ui| (ui.add_space(6.0), ui.weak(theme::count(count)))).0;
    let click = response.clicked().then_some(Click::Toggle).or(response.secondary_clicked().then_some(Click::Alone));
    click.or(painted.map(Click::Paint))
}
