//! How a layer of voxels shows what is inside it.

use egui::{Button, Checkbox, DragValue, Ui};

use super::opacity::usual_absorption;
use crate::scene::{AttributeInfo, AttributeKind, Channel, Color, Layer, Look, Opacity, VolumeMode};

/// Edits the `look` of a `layer` of voxels that have these `attributes`.
pub fn show(ui: &mut Ui, look: &mut Look, layer: &Layer, attributes: &[AttributeInfo]) {
    ui.horizontal(|ui| {
        let is_maximum = look.is_maximum();
        if ui
            .selectable_label(!is_maximum, "Blend")
            .on_hover_text("Blend the voxels on each ray by their opacity")
            .clicked()
        {
            look.volume.mode = VolumeMode::Blend;
            // Channels are maxima until they have an opacity.
            if look.is_maximum() {
                let of_cloud = look.volume.cloud.as_ref().map(|cloud| cloud.absorption);
                look.opacity = Opacity::Absorption(of_cloud.unwrap_or_else(|| usual_absorption(layer)));
            }
        }
        if ui.selectable_label(is_maximum, "Maximum").on_hover_text("Show the greatest value on each ray").clicked() {
            look.volume.mode = VolumeMode::Max;
        }
        ui.add_enabled(!is_maximum, Checkbox::new(&mut look.volume.gradient, "Smooth light"))
            .on_hover_text("Light voxels by the slope of their values");
    });
    let numbers = attributes.iter().filter_map(|info| match info.kind {
        AttributeKind::Number { typical, .. } => Some((&info.name, typical)),
        AttributeKind::Category { .. } => None,
    });
    if numbers.clone().count() > 1 || !look.volume.channels.is_empty() {
        ui.label("Channels");
        for (number, (name, typical)) in numbers.enumerate() {
            ui.horizontal(|ui| channel(ui, &mut look.volume.channels, Channel::new(name, number), typical));
        }
    }
    // This row comes last, since choosing a channel removes it.
    if let Some(cloud) = look.as_cloud(attributes) {
        ui.horizontal(|ui| {
            ui.label("Shown as a cloud");
            if ui.add(Button::new("Edit").small()).on_hover_text("Make its absorption and curve your own").clicked() {
                *look = cloud;
            }
            if ui.add(Button::new("Solid").small()).on_hover_text("Show every voxel opaque").clicked() {
                look.volume.cloud = None;
            }
        });
    }
}

/// One row, which adds `fresh` to the channels, removes it or edits it.
fn channel(ui: &mut Ui, channels: &mut Vec<Channel>, fresh: Channel, typical: [f64; 2]) {
    let place = channels.iter().position(|channel| channel.attribute.eq_ignore_ascii_case(&fresh.attribute));
    let mut is_shown = place.is_some();
    ui.checkbox(&mut is_shown, &fresh.attribute);
    match place {
        None => channels.extend(is_shown.then_some(fresh)),
        Some(place) if !is_shown => drop(channels.remove(place)),
        Some(place) => {
            let channel = &mut channels[place];
            let Color([red, green, blue, _]) = channel.color;
            let mut color = [red, green, blue];
            if ui.color_edit_button_srgb(&mut color).changed() {
                channel.color = color.into();
            }
            let before = channel.range.unwrap_or(typical);
            let mut range = before;
            for end in &mut range {
                ui.add(DragValue::new(end).speed((typical[1] - typical[0]) / 300.0).range(f64::MIN..=f64::MAX));
            }
            if range != before && range[0] < range[1] {
                channel.range = Some(range);
            }
        }
    }
}
