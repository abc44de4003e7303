//! A layer's filters: ranges, tick boxes, and a field to type one in.

use std::collections::HashMap;
use std::ops::Bound;

use egui::{ComboBox, Key, RichText, TextEdit, Ui};

use super::range::RangeSlider;
use super::{categories, derived, entry, theme};
use crate::scene::{AttributeKind, ColorTable, Condition, Filter, Interval, Look, SceneError};
use crate::viewer::details::Details;
use crate::viewer::filtering::{self, is_on};
use crate::viewer::tally::Tally;

#[derive(Default)]
pub struct FilterPanel {
    /// Has the field take the keyboard.
    pub wants_focus: bool,
    typed: String,
    error: Option<SceneError>,
    /// For a layer's name, the attributes that have a card, whether or not that hides anything yet.
    cards: HashMap<String, Vec<String>>,
}

impl FilterPanel {
    /// Edits `look`, under which the layer has these `colors`.
    pub fn show(&mut self, ui: &mut Ui, look: &mut Look, layer: &Details, colors: Option<&ColorTable>) {
        let colored = colors.map(|table| &layer.tallies[table.attribute]);
        let is_ramp = colors.is_some_and(ColorTable::is_of_amounts);
        // A cut-off on the grade that is shown is the first thing that most people want.
        let first = || {
            colored
                .filter(|tally| is_ramp && !tally.info.is_coordinate())
                .map(|tally| tally.info.name.clone())
                .into_iter()
                .collect()
        };
        let cards = self.cards.entry(layer.name.clone()).or_insert_with(first);
        for tally in look.filters.iter().filter_map(|filter| layer.tally(&filter.attribute)) {
            open(cards, tally);
        }
        cards.retain(|name| {
            let Some(tally) = layer.tally(name) else { return true };
            let is_listed_above = !is_ramp && colored.is_some_and(|colored| std::ptr::eq(colored, tally));
            ui.push_id(name, |ui| cards_of(ui, look, tally, layer, is_listed_above)).inner
        });
        // Expressions, and filters on attributes that the file may get back.
        let derived = Look { derived: look.derived.clone(), ..Look::default() };
        let mut numbers = 0..;
        look.filters.retain_mut(|filter| {
            layer.tally(&filter.attribute).is_some()
                || ui.push_id(numbers.next(), |ui| as_text(ui, filter, &derived, layer)).inner
        });

        ui.horizontal(|ui| {
            ComboBox::from_id_salt("add").width(64.0).selected_text("Add").show_ui(ui, |ui| {
                for tally in &layer.tallies {
                    if ui.selectable_label(false, &tally.info.name).clicked() {
                        open(self.cards.entry(layer.name.clone()).or_default(), tally);
                    }
                }
            });
            self.field(ui, look, layer, colored.or(layer.tallies.first()));
        });
        if let Some(error) = &self.error {
            entry::mistake(ui, error);
        }
        let header = egui::CollapsingHeader::new(RichText::new("Derived attributes").small().weak());
        header.default_open(!look.derived.is_empty()).show_unindented(ui, |ui| derived::show(ui, look, layer));
    }

    fn field(&mut self, ui: &mut Ui, look: &mut Look, layer: &Details, example: Option<&Tally>) {
        let hint = example.map_or_else(
            || "or type z>0 and x<5".into(),
            |tally| match tally.labels() {
                [label, ..] => format!("or type {}!={label}", tally.info.name),
                [] => format!("or type {}>2 and z<350", tally.info.name),
            },
        );
        let field = TextEdit::singleline(&mut self.typed).hint_text(hint).margin(4.0).desired_width(f32::INFINITY);
        let field = ui.add(field);
        if field.changed() {
            self.error = None;
        }
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !self.typed.trim().is_empty() {
            match self.typed.parse().and_then(|filter| filtering::add(look, filter, layer)) {
                Ok(()) => self.typed.clear(),
                Err(error) => {
                    self.error = Some(error);
                    self.wants_focus = true;
                }
            }
        }
        if std::mem::take(&mut self.wants_focus) {
            field.request_focus();
            field.scroll_to_me(None);
        }
    }
}

/// Edits a filter as its text, and says whether to keep it. It may name what the look `derived` derives.
fn as_text(ui: &mut Ui, filter: &mut Filter, derived: &Look, layer: &Details) -> bool {
    let checked = |text: &str| {
        let mut look = Look::default().matching(text)?;
        let attributes = &layer.nameable_under(derived);
        look.filters[0].settle(attributes);
        look.resolve(attributes).map(|_| look.filters.remove(0))
    };
    let text = filter.to_string();
    let field = |ui: &mut Ui| ui.vertical(|ui| entry::parsed_text(ui, "filter", &text, "", checked)).inner;
    let (edited, is_removed) = theme::row(ui, field, |ui| theme::close_button(ui, "Remove this filter"));
    edited.into_iter().for_each(|edited| *filter = edited);
    !is_removed
}

fn open(cards: &mut Vec<String>, tally: &Tally) {
    if !cards.contains(&tally.info.name) {
        cards.push(tally.info.name.clone());
    }
}

/// Edits the filters on one attribute, and says whether it still has a card.
fn cards_of(ui: &mut Ui, look: &mut Look, tally: &Tally, layer: &Details, is_listed_above: bool) -> bool {
    let name = &tally.info.name;
    let before: Vec<Filter> = look.filters.iter().filter(|filter| is_on(filter, tally, layer)).cloned().collect();
    let mut own = before.clone();
    let is_kept = match tally.info.kind {
        AttributeKind::Category { .. } if is_listed_above => {
            own.retain(|filter| card(ui, filter.to_string(), |_| {}));
            !own.is_empty()
        }
        AttributeKind::Category { .. } => {
            let is_kept = card(ui, name.clone(), |ui| categories::show(ui, look, tally, layer, None));
            own.retain(|_| is_kept);
            is_kept
        }
        AttributeKind::Number { range, typical } => {
            let open = Filter { attribute: name.clone(), condition: Condition::Range((..).into()), negate: false };
            own.extend((before.is_empty() && !is_listed_above).then(|| open.clone()));
            let mut numbers = 0..;
            own.retain_mut(|filter| {
                let edit = |ui: &mut Ui| match &mut filter.condition {
                    Condition::Range(interval) => {
                        card(ui, name.clone(), |ui| bounds(ui, interval, &mut filter.negate, tally, [typical, range]))
                    }
                    Condition::AnyOf(_) | Condition::Expression(_) => card(ui, filter.to_string(), |_| {}),
                };
                ui.push_id(numbers.next(), edit).inner
            });
            let is_kept = !own.is_empty();
            // It would hide the items that have no value.
            own.retain(|filter| filter.negate || filter.condition != open.condition);
            is_kept
        }
    };
    if own != before {
        look.filters.retain(|filter| !is_on(filter, tally, layer));
        look.filters.append(&mut own);
    }
    is_kept
}

/// Says whether to keep it.
fn card(ui: &mut Ui, title: String, content: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::new().fill(theme::well()).corner_radius(6).inner_margin(8);
    let whole = |ui: &mut Ui| {
        let is_removed = theme::row(ui, |ui| ui.strong(title), |ui| theme::close_button(ui, "Remove this filter")).1;
        content(ui);
        !is_removed
    };
    frame.show(ui, whole).inner
}

fn bounds(ui: &mut Ui, interval: &mut Interval, negate: &mut bool, tally: &Tally, [span, extremes]: [[f64; 2]; 2]) {
    let is_inverted = *negate;
    let color = &|_, is_inside| if is_inside == is_inverted { theme::control() } else { theme::accent() };
    let slider = RangeSlider { span, counts: &tally.histogram, color, unlimited: Some(extremes) };
    let before = interval.ends();
    let mut ends = before;
    slider.track(ui, &mut ends);
    slider.fields(ui, &mut ends, |ui| {
        ui.toggle_value(negate, "Invert").on_hover_text("Hide this range, and keep the rest");
    });
    // A bound that is left alone keeps all its digits, and stays strict if it was.
    let end = |side: usize, old| if ends[side] == before[side] { old } else { Bound::Included(ends[side].into()) };
    *interval = Interval::new(end(0, interval.low), end(1, interval.high));
}
