//! The faces of the clip box, and the slab.

use egui::{RichText, Slider, Ui};

use super::range::{self, RangeSlider};
use super::theme;
use crate::scene::Bounds;
use crate::viewer::clip::Clip;

pub fn show(ui: &mut Ui, clip: &mut Clip) {
    ui.horizontal(|ui| {
        ui.label("Slab across");
        for (axis, (name, color)) in theme::axes().into_iter().enumerate() {
            let is_on = clip.slab.is_some_and(|slab| slab.axis == axis);
            let button =
                egui::Button::new(RichText::new(name).color(if is_on { theme::text() } else { color })).selected(is_on);
            if ui.add(button).on_hover_text(format!("Show one slice at a time ({name})")).clicked() {
                clip.toggle_slab(axis);
            }
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if clip.bounds().is_some() && ui.button("Reset").clicked() {
                clip.faces = Bounds::ALL;
                clip.slab = None;
            }
        });
    });
    for axis in 0..3 {
        ui.push_id(axis, |ui| {
            if clip.slab.is_some_and(|slab| slab.axis == axis) { slab(ui, clip) } else { faces(ui, clip, axis) }
        });
    }
}

fn faces(ui: &mut Ui, clip: &mut Clip, axis: usize) {
    let span = [clip.model.min[axis], clip.model.max[axis]];
    let (name, tint) = theme::axes()[axis];
    let color = &|_, is_inside| if is_inside { tint } else { theme::control() };
    let slider = RangeSlider { span, counts: &[], color, unlimited: Some(span) };
    let mut range = [clip.faces.min[axis], clip.faces.max[axis]];
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().button_padding.y = 1.0;
    ui.spacing_mut().interact_size.y = 17.0;
    slider.fields(ui, &mut range, |ui| drop(ui.colored_label(tint, name)));
    slider.track(ui, &mut range);
    [clip.faces.min[axis], clip.faces.max[axis]] = range;
}

fn slab(ui: &mut Ui, clip: &mut Clip) {
    let [before, steps] = clip.slab_place();
    let mut step = before;
    ui.horizontal(|ui| {
        step -= i64::from(ui.button("⏴").on_hover_text("Page Down").clicked());
        step += i64::from(ui.button("⏵").on_hover_text("Page Up").clicked());
        ui.spacing_mut().slider_width = ui.available_width();
        let slider = Slider::new(&mut step, 0..=steps - 1).clamping(egui::SliderClamping::Edits);
        ui.add(slider.show_value(false).smart_aim(false).trailing_fill(false));
    });
    if step != before {
        clip.place_slab(step);
    }
    let Some(slab) = &mut clip.slab else { return };
    let extent = clip.model.size()[slab.axis];
    ui.horizontal(|ui| {
        let (name, tint) = theme::axes()[slab.axis];
        ui.colored_label(tint, format!("{name} from"));
        range::number(ui, &mut slab.start, extent);
        ui.weak("thickness");
        let mut thickness = slab.thickness;
        if range::number(ui, &mut thickness, extent / 10.0) && thickness > 0.0 {
            slab.thickness = thickness;
        }
    });
}
