//! Colouring a layer by an attribute.

use egui::{Color32, ComboBox, Rect, Sense, Ui, vec2};

use super::entry::color_button;
use super::{categories, scale, theme};
use crate::scene::{AttributeKind, Color, ColorBy, ColorTable, Colormap, Look};
use crate::session::Session;
use crate::viewer::details::Details;

const OWN: &str = "Own colours";
const SOLID: &str = "One colour";
const DISTINCT: &str = "distinct";

/// The colours of a layer that shows this look.
pub fn table(shown: &Look, layer: &Details) -> Option<ColorTable> {
    Look { color: shown.color.clone(), ..Look::default() }.resolve(&layer.attributes).ok()?.colors
}

/// Edits `look`. What the layer now shows of it is `shown`, which also has any scale that layers share.
pub fn show(ui: &mut Ui, look: &mut Look, shown: &Look, layer: &Details) {
    let table = table(shown, layer);
    let tally = table.as_ref().map(|table| &layer.tallies[table.attribute]);
    ui.columns(2, |columns| {
        choose_attribute(&mut columns[0], look, tally.map(|tally| &tally.info.name), layer);
        match (look.color.as_mut().zip(table.as_ref()), &mut look.solid) {
            (Some((color, table)), _) => choose_colormap(&mut columns[1], color, table.is_of_amounts()),
            (None, Some(solid)) => {
                *solid = columns[1].horizontal(|ui| color_button(ui, *solid)).inner.unwrap_or(*solid);
            }
            (None, None) => {}
        }
    });
    let (Some(table), Some(tally), Some(color)) = (table, tally, &mut look.color) else { return };
    // Another attribute may just have been chosen.
    if layer.tally(&color.attribute).is_none_or(|own| !std::ptr::eq(own, tally)) {
        return;
    }
    match tally.info.kind {
        AttributeKind::Number { .. } if table.is_of_amounts() => {
            scale::show(ui, color, &table, tally, shown.color.as_ref().and_then(|by| by.range_for(&tally.info)));
        }
        AttributeKind::Number { typical, .. } => {
            if ui.small_button("Use a ramp").on_hover_text("Colour these numbers as amounts, not as codes").clicked() {
                color.range = Some(typical);
                color.named.clear();
            }
            categories::show(ui, look, tally, layer, Some(&table));
        }
        // The legend is also the filter.
        AttributeKind::Category { .. } => categories::show(ui, look, tally, layer, Some(&table)),
    }
    look.color.iter_mut().for_each(|color| scale::legend(ui, color));
}

/// Passes a change to the scale of one layer, whose colours were as `before`, on to the layers that shared that scale.
pub fn keep_shared(session: &mut Session, layer: usize, before: Option<ColorBy>) {
    let now = session.layers().nth(layer).and_then(|settings| settings.look.color.clone());
    let Some((before, now)) = before.zip(now).filter(|(before, now)| before.attribute == now.attribute) else { return };
    for other in session.layers_mut().filter_map(|settings| settings.look.color.as_mut()) {
        let is_namesake = other.attribute.to_lowercase() == before.attribute.to_lowercase();
        if is_namesake && (ColorBy { attribute: before.attribute.clone(), ..other.clone() }) == before {
            *other = ColorBy { attribute: other.attribute.clone(), ..now.clone() };
        }
    }
}

fn choose_attribute(ui: &mut Ui, look: &mut Look, chosen: Option<&String>, layer: &Details) {
    let list = ComboBox::from_id_salt("attribute").width(ui.available_width()).truncate();
    let shown = chosen.map_or(if look.solid.is_some() { SOLID } else { OWN }, String::as_str);
    list.selected_text(shown).show_ui(ui, |ui| {
        for (name, solid) in [(OWN, None), (SOLID, look.solid.or(Some(Color::DEFAULT)))] {
            if ui.selectable_label(chosen.is_none() && shown == name, name).clicked() {
                look.color = None;
                look.solid = solid;
            }
        }
        for name in layer.nameable_under(look).iter().map(|info| &info.name) {
            if ui.selectable_label(chosen == Some(name), name).clicked() {
                look.color = Some(ColorBy::new(name));
            }
        }
    });
}

fn choose_colormap(ui: &mut Ui, color: &mut ColorBy, is_ramp: bool) {
    let chosen = color.colormap.or(is_ramp.then(Colormap::default));
    let list = ComboBox::from_id_salt("colormap").width(ui.available_width());
    let chosen = chosen.filter(|_| color.colors.is_empty() && color.named.is_empty());
    let fallback = if is_ramp || !color.named.is_empty() || !color.colors.is_empty() { "own" } else { DISTINCT };
    let mut choose = |map| {
        color.colormap = map;
        color.colors.clear();
        color.named.clear();
    };
    list.selected_text(chosen.map_or(fallback.into(), |map| map.to_string())).show_ui(ui, |ui| {
        if !is_ramp && ui.selectable_label(chosen.is_none() && fallback == DISTINCT, DISTINCT).clicked() {
            choose(None);
        }
        for map in Colormap::ALL {
            ui.horizontal(|ui| {
                let (strip, on_strip) = ui.allocate_exact_size(vec2(48.0, 14.0), Sense::click());
                paint_strip(ui, strip, |share| theme::color(map.sample(share)));
                if (on_strip | ui.selectable_label(chosen == Some(map), map.to_string())).clicked() {
                    choose(Some(map));
                }
            });
        }
    });
}

fn paint_strip(ui: &Ui, strip: Rect, color: impl Fn(f64) -> Color32) {
    let mut mesh = egui::Mesh::default();
    for step in 0..strip.width() as u32 {
        let column = Rect::from_min_size(strip.min + vec2(step as f32, 0.0), vec2(1.0, strip.height()));
        mesh.add_colored_rect(column, color(f64::from(step) / f64::from(strip.width() - 1.0)));
    }
    ui.painter().add(mesh);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Boxes;

    #[test]
    fn moving_a_shared_scale_moves_it_for_the_layers_that_share_it_and_no_other() {
        let mut session = Session::of(vec![Boxes::new(vec![[0.0; 3]]); 4]);
        let colors = [("cu", Some([0.0, 2.0])), ("Cu", None), ("cu", Some([5.0, 6.0])), ("au", None)];
        for (settings, (name, range)) in session.layers_mut().zip(colors) {
            settings.look.color = Some(ColorBy { range, ..ColorBy::new(name) });
        }
        keep_shared(&mut session, 0, Some(ColorBy::new("cu")));
        let ranges: Vec<_> = session.layers().map(|settings| settings.look.color.as_ref().unwrap().range).collect();
        assert_eq!(ranges, [Some([0.0, 2.0]), Some([0.0, 2.0]), Some([5.0, 6.0]), None]);
    }
}
