//! The attributes that a layer's look derives.

use egui::Ui;

use super::entry::parsed_text;
use super::theme;
use crate::scene::{Formula, Look, SceneError};
use crate::viewer::details::Details;

pub fn show(ui: &mut Ui, look: &mut Look, layer: &Details) {
    for number in 0..look.derived.len() {
        let formula = look.derived[number].clone();
        let edit = |ui: &mut Ui| {
            parsed_text(ui, &formula.name, &formula.to_string(), "", |text| checked(text, look, number, layer))
        };
        let remove = |ui: &mut Ui| theme::close_button(ui, "Remove this attribute");
        let (edited, is_removed) = theme::row(ui, |ui| ui.vertical(edit).inner, remove);
        look.derived[number] = edited.unwrap_or(formula);
        if is_removed {
            let name = look.derived.remove(number).name;
            look.color.take_if(|by| by.attribute == name);
            look.filters.retain(|filter| filter.attribute != name);
            return;
        }
    }
    let colored = look.color.as_ref().and_then(|by| layer.tally(&by.attribute)).map(|tally| &tally.info);
    let example = colored.filter(|info| info.labels().is_none()).map_or("z", |info| &info.name);
    let hint = format!("Type a formula: twice = 2 * {example}");
    let new = parsed_text(ui, "new formula", "", &hint, |text| checked(text, look, look.derived.len(), layer));
    look.derived.extend(new);
}

/// The formula that `text` is, if it can be number `place` among those of `look`.
fn checked(text: &str, look: &Look, place: usize, layer: &Details) -> Result<Formula, SceneError> {
    let formula: Formula = text.parse()?;
    let earlier = Look { derived: look.derived[..place].into(), ..Look::default() };
    formula.resolve(&layer.nameable_under(&earlier)).map(|_| formula)
}
