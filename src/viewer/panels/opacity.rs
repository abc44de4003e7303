//! Seeing inside a layer: its opacity, its weights by value, its ghosts and its wires.

use egui::{Checkbox, RichText, ScrollArea, Slider, SliderClamping, Ui};

use super::weights::Curve;
use super::{color, theme};
use crate::scene::{AttributeKind, ColorTable, Content, Layer, Look, Opacity, OpacityMap, find_name};
use crate::viewer::details::Details;
use crate::viewer::tally::Tally;

const FIRST_GHOST: f64 = 0.03;
/// An absorption starts at this over the layer's diagonal, and its slider reaches this many times less and more.
const FIRST_DEPTH: f64 = 6.0;
const ABSORPTION_REACH: f64 = 100.0;
const SLIDER_WIDTH: f32 = 110.0;
const VISIBLE_ROWS: f32 = 6.5;

/// Whether `look` uses anything that this panel sets.
pub fn is_used(look: &Look) -> bool {
    let is_weighted = look.color.as_ref().is_some_and(|by| !by.opacity_map.is_empty());
    look.opacity != Opacity::OPAQUE || look.ghost > 0.0 || look.wireframe || is_weighted
}

/// Edits the `look` of `layer`, whose own look is what it now shows.
pub fn show(ui: &mut Ui, look: &mut Look, layer: &Layer, details: &Details) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    strength(ui, &mut look.opacity, layer);
    if let Some((by, table)) = look.color.as_mut().zip(color::table(&layer.look, details)) {
        weights(ui, &mut by.opacity_map, &details.tallies[table.attribute], &table);
    }
    let mut has_ghosts = look.ghost > 0.0;
    let tick =
        |ui: &mut Ui| ui.checkbox(&mut has_ghosts, "Ghosts").on_hover_text("Show what the filters hide, in grey");
    let slider = |ui: &mut Ui| ui.add_visible(look.ghost > 0.0, share(&mut look.ghost, 0.001).logarithmic(true));
    if theme::row(ui, tick, slider).0.changed() {
        look.ghost = if has_ghosts { FIRST_GHOST } else { 0.0 };
    }
    let has_edges = !matches!(layer.content, Content::Voxels(_));
    ui.add_enabled(has_edges, Checkbox::new(&mut look.wireframe, "Wireframe"));
}

/// A slider up to 1, which leaves its value alone until it is moved.
fn share(value: &mut f64, least: f64) -> Slider<'_> {
    Slider::new(value, least..=1.0).clamping(SliderClamping::Edits)
}

/// A round absorption through which `layer` shows its inside.
pub fn usual_absorption(layer: &Layer) -> f64 {
    let usual = Some(FIRST_DEPTH / layer.bounds().size().length()).filter(|usual| usual.is_normal()).unwrap_or(1.0);
    egui::emath::smart_aim::best_in_range_f64(0.8 * usual, 1.25 * usual)
}

fn strength(ui: &mut Ui, opacity: &mut Opacity, layer: &Layer) {
    let usual = usual_absorption(layer);
    ui.horizontal(|ui| {
        let each = ui.selectable_label(!opacity.absorbs(), "For each item");
        if each.on_hover_text("Each item hides this share of what is behind it").clicked() {
            *opacity = opacity.on_surfaces();
        }
        let has_inside = !matches!(layer.content, Content::Meshes(_));
        let by_length = ui.add_enabled(has_inside, egui::Button::selectable(opacity.absorbs(), "By length"));
        if by_length.on_hover_text("A body looks the same however finely it is divided").clicked() && !opacity.absorbs()
        {
            *opacity = Opacity::Absorption(usual);
        }
    });
    let name = if opacity.absorbs() { "Absorption" } else { "Opacity" };
    let before = *opacity;
    let slider = match opacity {
        Opacity::Surface(value) => share(value, 0.0).smallest_positive(0.002),
        Opacity::Absorption(density) => {
            Slider::new(density, usual / ABSORPTION_REACH..=usual * ABSORPTION_REACH).clamping(SliderClamping::Never)
        }
    };
    theme::row(ui, |ui| ui.label(name), |ui| ui.add(slider.logarithmic(true)));
    *opacity = opacity.checked().unwrap_or(before);
}

fn weights(ui: &mut Ui, map: &mut OpacityMap, tally: &Tally, colors: &ColorTable) {
    let mut is_weighted = !map.is_empty();
    if ui.checkbox(&mut is_weighted, format!("Weight by {}", tally.info.name)).changed() {
        *map = match &tally.info.kind {
            _ if !is_weighted => OpacityMap::default(),
            AttributeKind::Number { typical: [low, high], .. } if colors.is_ramp() || tally.labels().is_empty() => {
                OpacityMap::curve([(*low, 0.0), (*high, 1.0)])
            }
            _ => OpacityMap { points: tally.labels().iter().take(1).map(|label| (label.clone(), 1.0)).collect() },
        };
    }
    let Ok(Some(weights)) = map.resolve(&tally.info) else { return };
    match tally.info.kind {
        AttributeKind::Number { typical, .. } if colors.is_ramp() || tally.labels().is_empty() => {
            let mut points = weights.points().to_vec();
            let color = &|value: f64| theme::color(colors.color(Some(value.into())));
            Curve { span: typical, counts: &tally.histogram, color }.show(ui, &mut points);
            ui.label(RichText::new("Drag a point, click to add, right-click to remove").small().weak());
            if points != weights.points() {
                // A map of `f32` values holds them rounded, with more digits than anybody typed.
                let text =
                    |value: f64| if tally.info.is_single { (value as f32).to_string() } else { value.to_string() };
                map.points = points.into_iter().map(|[value, weight]| (text(value), weight)).collect();
            }
        }
        AttributeKind::Number { .. } => {
            // Every code is listed, since one that is not would be interpolated.
            let mut each: Vec<f64> = tally.info.codes.iter().map(|&code| weights.weight(Some(code))).collect();
            if let Some((code, weight)) = sliders(ui, tally, |code| each[code]) {
                each[code] = weight;
                map.points = tally.labels().iter().cloned().zip(each).collect();
            }
        }
        AttributeKind::Category { .. } => {
            if let Some((code, weight)) = sliders(ui, tally, |code| weights.points()[code][1]) {
                map.points.retain(|(label, _)| find_name(tally.labels().iter(), label) != Some(code));
                map.points.push((tally.labels()[code].clone(), weight));
            }
        }
    }
}

/// A slider for each category or code. Gives the one that was moved, and its new weight.
fn sliders(ui: &mut Ui, tally: &Tally, weight_of: impl Fn(usize) -> f64) -> Option<(usize, f64)> {
    let height = ui.spacing().interact_size.y;
    let list =
        ScrollArea::vertical().id_salt("weights").max_height(VISIBLE_ROWS * (height + ui.spacing().item_spacing.y));
    let mut moved = None;
    list.show_rows(ui, height, tally.labels().len(), |ui, rows| {
        for code in rows {
            let mut weight = weight_of(code);
            let name = |ui: &mut Ui| ui.label(tally.caption(&tally.labels()[code]));
            let slider = |ui: &mut Ui| ui.add(share(&mut weight, 0.0).logarithmic(true).smallest_positive(0.002));
            if theme::row(ui, name, slider).1.changed() {
                moved = Some((code, weight));
            }
        }
    });
    moved
}
