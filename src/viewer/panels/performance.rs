//! How the scene is drawn, and what that costs.

use egui::{ComboBox, Rect, RichText, Ui};

use super::theme;
use crate::gpu::FrameTiming;
use crate::render::CullMode;
use crate::session::Kind;
use crate::viewer::state::State;

pub fn show(ui: &mut Ui, state: &mut State) {
    let drawing = &mut state.session.drawing;
    let techniques = state.stage.techniques().map(|techniques| techniques.names(&state.stage.loaded().scene));
    ui.columns(2, |columns| {
        let name = |cull: CullMode| format!("{cull:?}").to_lowercase();
        let list = ComboBox::from_id_salt("cull").width(columns[0].available_width());
        list.selected_text(format!("cull: {}", name(drawing.cull))).show_ui(&mut columns[0], |ui| {
            for cull in CullMode::ALL {
                ui.selectable_value(&mut drawing.cull, cull, name(cull));
            }
        });
        let Some([usual, others @ ..]) = techniques.as_deref() else { return };
        let list = ComboBox::from_id_salt("technique").width(columns[1].available_width()).truncate();
        list.selected_text(drawing.technique.as_deref().unwrap_or(usual)).show_ui(&mut columns[1], |ui| {
            ui.selectable_value(&mut drawing.technique, None, *usual);
            for &name in others {
                ui.selectable_value(&mut drawing.technique, Some(name.into()), name);
            }
        });
    });
    drawing.frozen_at.take_if(|_| drawing.cull != CullMode::Occlusion);
    let loaded = state.stage.loaded_mut();
    let has_boxes = loaded.scene.holds(Kind::Boxes);
    let mut is_frozen = drawing.frozen_at.is_some();
    let freeze = egui::Checkbox::new(&mut is_frozen, "Freeze culling");
    let freeze = ui.add_enabled(has_boxes && drawing.cull == CullMode::Occlusion, freeze);
    if freeze.on_hover_text("Keep only the boxes that are drawn now, and fly around them").changed() {
        drawing.frozen_at = is_frozen.then_some([state.navigator.camera.eye, state.navigator.camera.target]);
    }

    ui.spacing_mut().interact_size.y = 15.0;
    ui.spacing_mut().item_spacing.y = 2.0;

    if let Some(counts) = loaded.renderer.box_counts().filter(|_| has_boxes) {
        figure(ui, "Clusters read", theme::count(counts.clusters));
        figure(ui, "Boxes splatted by a thread", theme::count(counts.tiny));
        figure(ui, "Boxes splatted by a team", theme::count(counts.middling));
        figure(ui, "Boxes rasterized", theme::count(counts.large));
    }
    let gpu = loaded.renderer.gpu();
    figure(
        ui,
        "GPU memory",
        format!(
            "{} of {}",
            indicatif::HumanBytes(gpu.memory_used()),
            indicatif::HumanBytes(gpu.adapter().memory_bytes)
        ),
    );
    figure(ui, "Picture", format!("{} × {}", state.navigator.size[0], state.navigator.size[1]));
    ui.label(RichText::new(&gpu.adapter().name).small().weak());
    ui.add_space(6.0);
    if let Some(timing) = &state.timing {
        passes(ui, timing);
    }
}

/// Each pass's time, with a bar for its share of the frame.
fn passes(ui: &mut Ui, timing: &FrameTiming) {
    let Some(total) = timing.gpu_ms else { return };
    let ms = |ms: f64| format!("{ms:.*} ms", if total < 10.0 { 3 } else { 1 });
    theme::row(ui, |ui| ui.strong("Frame"), |ui| ui.strong(ms(total)));
    for pass in timing.passes.iter().filter(|pass| pass.depth < 2) {
        let size = egui::vec2(ui.available_width() * (pass.ms / total).min(1.0) as f32, ui.spacing().interact_size.y);
        let strength = if pass.depth == 0 { 0.35 } else { 0.15 };
        ui.painter().rect_filled(
            Rect::from_min_size(ui.cursor().min, size),
            2.0,
            theme::accent().gamma_multiply(strength),
        );
        figure(ui, &format!("{}{}", "    ".repeat(pass.depth as usize), pass.name), ms(pass.ms));
    }
}

fn figure(ui: &mut Ui, name: &str, value: String) {
    theme::row(ui, |ui| ui.small(name), |ui| ui.small(value));
}
