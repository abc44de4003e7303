//! Tonnes and grade of what the filters and the clip box leave, and exporting it.

use std::time::Duration;

use egui::{Align, ComboBox, Label, Layout, RichText, ScrollArea, Ui};

use super::entry::{mistake, parsed_text};
use super::{curve, range, theme};
use crate::scene::{AttributeInfo, Density, ItemId, Kind, SceneError, Stats, StatsQuery, StatsRow};
use crate::viewer::keys::{Action, Errand};
use crate::viewer::state::State;
use crate::viewer::sums::{Answer, amount, short};

/// How often work on another thread is looked in on.
const POLL: Duration = Duration::from_millis(30);
/// That of most rock, in tonnes a cubic metre.
const USUAL_DENSITY: f64 = 2.7;
const LEAST_DENSITY: f64 = 1e-9;
const LABEL_WIDTH: f32 = 56.0;
const VISIBLE_ROWS: f32 = 10.5;
const ROW_HEIGHT: f32 = 16.0;
const NONE: &str = "none";
const CONSTANT: &str = "a constant";

/// The section. It works only while it is open.
pub fn section(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    theme::section(ui, "Tonnes and grade", Some(true), |ui| {
        match state.stage.loaded().scene.layers[state.current].content.kind() {
            Kind::Meshes => drop(ui.weak("Choose a layer of boxes or voxels")),
            _ => show(ui, state, actions),
        }
    });
    poll(ui, state);
}

/// Hears from the work that is under way, whichever page is shown.
pub fn poll(ui: &Ui, state: &mut State) {
    state.sums.poll(&mut state.notices);
    if state.sums.is_busy() {
        ui.ctx().request_repaint_after(POLL);
    }
}

fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let attributes = &state.details[state.current].attributes;
    let shown = &state.stage.loaded().scene.layers[state.current].look;
    let colored = shown.color.as_ref().map(|by| by.attribute.as_str());
    let mut query = suited(&state.session.stats, attributes, colored);
    if shown.section.is_some() || !shown.cuts.is_empty() {
        ui.label(RichText::new("Of all that passes the filters, also off the section").small().weak());
    }
    if state.stage.inputs().report_of(state.current).is_some_and(|report| report.are_points) {
        ui.label(RichText::new("These are points, so their volume is a guess").small().color(theme::warning()));
    }
    let before = query.clone();
    edit(ui, &mut query, attributes);
    if query != before {
        // The grade goes on following the colours until one is chosen.
        let of = if query.of == before.of { state.session.stats.of.clone() } else { query.of.clone() };
        state.session.stats = StatsQuery { of, ..query.clone() };
    }
    state.sums.ask(&state.stage, state.current, query);
    // What was edited in this round reaches the stage in the next.
    if state.shown.as_ref().is_some_and(|shown| !shown.layers().eq(state.session.layers())) {
        ui.ctx().request_repaint();
    }
    let is_stale = state.sums.is_stale();
    let greatest = match state.sums.answer() {
        Some(Ok(answer)) => ui.add_enabled_ui(!is_stale, |ui| figures(ui, answer)).inner,
        Some(Err(error)) => {
            mistake(ui, error);
            None
        }
        None => None,
    };
    if let Some(item) = greatest {
        state.go_to(ItemId { layer: state.current, item });
    }
    let export = ui.button("Export…").on_hover_text("Write what passes as a table, or for ParaView or Blender");
    actions.extend(export.clicked().then_some(Action::Ask(Errand::Export)));
}

/// `query` less what a layer with these attributes lacks. Its grade is by default what `colored` names, or any number.
fn suited(query: &StatsQuery, attributes: &[AttributeInfo], colored: Option<&str>) -> StatsQuery {
    let number = |name: &str| numbers(attributes).find(|own| own.eq_ignore_ascii_case(name));
    let of = query
        .of
        .as_deref()
        .and_then(number)
        .or_else(|| colored.and_then(number))
        .or_else(|| numbers(attributes).next());
    let is_there = |density: &Density| !matches!(density, Density::Attribute(name) if number(name).is_none());
    StatsQuery {
        cutoffs: if of.is_some() { query.cutoffs.clone() } else { Vec::new() },
        of: of.cloned(),
        by: query.by.clone().filter(|by| attributes.iter().any(|info| info.name == *by)),
        density: query.density.clone().filter(is_there),
    }
}

fn numbers(attributes: &[AttributeInfo]) -> impl Iterator<Item = &String> {
    attributes.iter().filter(|info| info.labels().is_none() && !info.is_coordinate()).map(|info| &info.name)
}

fn edit(ui: &mut Ui, query: &mut StatsQuery, attributes: &[AttributeInfo]) {
    list(ui, "Grade", query.of.clone(), |ui| {
        numbers(attributes).for_each(|name| drop(ui.selectable_value(&mut query.of, Some(name.clone()), name)));
    });
    let density = query.density.as_ref().map(|density| match density {
        Density::Attribute(name) => name.clone(),
        Density::Constant(_) => CONSTANT.into(),
    });
    list(ui, "Density", density.or_else(|| Some("choose one, for tonnes".into())), |ui| {
        ui.selectable_value(&mut query.density, None, NONE);
        ui.selectable_value(&mut query.density, Some(Density::Constant(USUAL_DENSITY)), CONSTANT);
        for name in numbers(attributes) {
            ui.selectable_value(&mut query.density, Some(Density::Attribute(name.clone())), name);
        }
    });
    if let Some(Density::Constant(value)) = &mut query.density {
        labelled(ui, "", |ui| _ = range::number(ui, value, 1.0));
        *value = value.max(LEAST_DENSITY);
    }
    labelled(ui, "Cut-offs", |ui| {
        let text = query.cutoffs.iter().map(f64::to_string).collect::<Vec<_>>().join(", ");
        let typed = parsed_text(ui, "cutoffs", &text, "as in 0.5, 1, 2", cutoffs);
        query.cutoffs = typed.unwrap_or(std::mem::take(&mut query.cutoffs));
    });
    let groups = attributes.iter().filter(|info| info.labels().is_some() || !info.codes.is_empty());
    if groups.clone().next().is_some() {
        list(ui, "By", query.by.clone(), |ui| {
            ui.selectable_value(&mut query.by, None, NONE);
            groups.for_each(|info| drop(ui.selectable_value(&mut query.by, Some(info.name.clone()), &info.name)));
        });
    }
}

fn labelled(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        let taken = ui.weak(label).rect.width();
        ui.add_space((LABEL_WIDTH - taken).max(0.0));
        ui.vertical(content);
    });
}

fn list(ui: &mut Ui, label: &str, chosen: Option<String>, choices: impl FnOnce(&mut Ui)) {
    labelled(ui, label, |ui| {
        let list = ComboBox::from_id_salt(label).width(ui.available_width()).truncate();
        list.selected_text(chosen.as_deref().unwrap_or(NONE)).show_ui(ui, choices);
    });
}

fn cutoffs(text: &str) -> Result<Vec<f64>, SceneError> {
    let words = text.split([',', ';', ' ']).filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> = words.map(|word| word.parse().ok().filter(|it: &f64| it.is_finite())).collect();
    numbers.ok_or_else(|| SceneError::bad_text(text, "a list of cut-offs", "write numbers, as in 0.5, 1, 2"))
}

/// Gives the id of the item with the greatest grade, if that is to be gone to.
fn figures(ui: &mut Ui, answer: &Answer) -> Option<u64> {
    let total = &answer.total.rows[0];
    let grade = answer.total.of.as_ref().and_then(|of| total.attribute(of));
    let mut lines = vec![("Count", theme::count(total.count)), ("Volume", short(total.volume))];
    lines.push(("Tonnes", total.mass.map_or_else(|| "choose a density".into(), short)));
    lines.extend((total.without_density > 0).then(|| ("With no density", theme::count(total.without_density))));
    if let Some(grade) = grade {
        lines.extend(grade.mean.map(|mean| ("Mean", short(mean))));
        let range =
            grade.min.zip(grade.max).map(|(min, max)| format!("{} to {}", short(min.to_f64()), short(max.to_f64())));
        lines.extend(range.map(|range| ("Range", range)));
        lines.extend((grade.missing > 0).then(|| ("With no grade", theme::count(grade.missing))));
    }
    egui::Frame::new().fill(theme::well()).corner_radius(6).inner_margin(8).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().item_spacing.y = 3.0;
        lines.into_iter().for_each(|(name, value)| drop(theme::row(ui, |ui| ui.weak(name), |ui| ui.strong(value))));
        answer.divided.iter().for_each(|divided| table(ui, divided));
    });
    answer.curve.iter().for_each(|rows| curve::show(ui, rows));
    let buttons = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().button_padding.x = 4.0;
        let tables = [
            ("Copy table", Some(answer.divided.as_ref().unwrap_or(&answer.total))),
            ("Copy curve", answer.curve.as_ref()),
        ];
        for (name, stats) in tables {
            if let Some(stats) =
                stats.filter(|_| ui.button(name).on_hover_text("To paste into a spreadsheet").clicked())
            {
                ui.ctx().copy_text(stats.to_text('\t'));
            }
        }
        grade?.greatest.filter(|_| ui.button("Go to greatest").clicked())
    };
    ui.horizontal(buttons).inner
}

fn table(ui: &mut Ui, stats: &Stats) {
    let line = |ui: &mut Ui, [name, amount, mean]: [RichText; 3]| {
        let numbers = |ui: &mut Ui| {
            for (text, width) in [(mean, 48.0), (amount, 84.0)] {
                let cell = |ui: &mut Ui| {
                    ui.set_min_width(width);
                    ui.label(text);
                };
                ui.allocate_ui_with_layout([width, ROW_HEIGHT].into(), Layout::right_to_left(Align::Center), cell);
            }
        };
        theme::row(ui, |ui| ui.add(Label::new(name).truncate()), numbers);
    };
    let cells = |row: &StatsRow| {
        let group = stats.by.as_ref().map(|_| row.group.clone().unwrap_or_else(|| Stats::NO_GROUP.into()));
        let name: Vec<String> = group.into_iter().chain(row.cutoff.map(|cutoff| format!("from {cutoff}"))).collect();
        let mean = stats.of.as_ref().and_then(|of| row.attribute(of)?.mean);
        [name.join(" "), short(amount(row)), mean.map_or_else(String::new, short)].map(RichText::new)
    };
    let rows: Vec<&StatsRow> = stats.filled_rows().collect();
    let Some(first) = rows.first() else { return };
    ui.separator();
    line(ui, ["", if first.mass.is_some() { "Tonnes" } else { "Volume" }, "Mean"].map(|it| RichText::new(it).weak()));
    let list = ScrollArea::vertical().id_salt("rows").max_height(VISIBLE_ROWS * (ROW_HEIGHT + 3.0));
    list.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, shown| rows[shown].iter().for_each(|row| line(ui, cells(row))));
}
