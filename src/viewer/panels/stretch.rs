//! Vertical exaggeration.

use egui::{DragValue, Ui};

use crate::viewer::state::State;

pub fn show(ui: &mut Ui, state: &mut State) {
    ui.horizontal(|ui| {
        ui.label("Vertical exaggeration");
        let mut stretch = state.session.picture.stretch;
        let field = DragValue::new(&mut stretch.z).range(0.01..=1000.0).clamp_existing_to_range(false);
        if ui.add(field.speed(0.02).prefix("× ").update_while_editing(false)).changed() {
            state.set_stretch(stretch);
        }
    });
}
