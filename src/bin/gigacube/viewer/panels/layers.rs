//! The list of layers, with how many items of each are shown.

use egui::{Checkbox, RichText, Ui};

use super::theme;
use crate::viewer::document::Document;

pub fn show(ui: &mut Ui, document: &mut Document) {
    let is_one_of_several = document.looks.layers.len() > 1;
    for number in 0..document.looks.layers.len() {
        let count = passing(document, number);
        let (layer, current) = (&mut document.looks.layers[number], &mut document.looks.current);
        let left = |ui: &mut Ui| {
            ui.add(Checkbox::without_text(&mut layer.visible)).on_hover_text("Show this layer");
            if is_one_of_several {
                ui.selectable_value(current, number, &layer.name).on_hover_text("Colour and filter this layer");
            } else {
                ui.label(&layer.name);
            }
        };
        theme::row(ui, left, |ui| ui.weak(count));
    }
    if !document.reports.is_empty() {
        egui::CollapsingHeader::new(RichText::new("How it was read").small().weak()).show_unindented(ui, |ui| {
            for report in &document.reports {
                ui.label(RichText::new(report.replace("; ", "\n")).small());
            }
        });
    }
}

/// `1,200 of 8,000`, or only the total if nothing is filtered or clipped.
fn passing(document: &Document, layer: usize) -> String {
    let (look, total) = (document.looks.look(layer), theme::count(document.looks.layers[layer].count));
    match document.passing(layer) {
        _ if !document.looks.layers[layer].visible || (look.filters.is_empty() && look.clip.is_none()) => total,
        Some(passing) => format!("{} of {total}", theme::count(passing)),
        None => format!("… of {total}"),
    }
}
