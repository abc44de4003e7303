//! Shadows, and where the sun stands.

use egui::{Slider, Ui};

use crate::scene::Sun;
use crate::session::Session;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let mut has_shadows = session.has_shadows();
    let picture = &mut session.picture;
    ui.add_enabled_ui(!picture.flat, |ui| {
        ui.horizontal(|ui| {
            if ui.checkbox(&mut has_shadows, "Shadows").changed() {
                picture.shadows = Some(has_shadows);
            }
            picture.sun.take_if(|_| ui.small_button("Reset the sun").clicked());
        });
        let before = picture.sun.unwrap_or_default();
        let mut azimuth = before.azimuth().rem_euclid(360.0);
        let mut elevation = before.elevation();
        let around = ui.add(Slider::new(&mut azimuth, 0.0..=360.0).suffix("°").text("Azimuth"));
        let up = ui.add(Slider::new(&mut elevation, -90.0..=90.0).suffix("°").text("Elevation"));
        if (around.on_hover_text("Clockwise from +Y") | up).changed() {
            picture.sun = Sun::new(azimuth, elevation).ok();
        }
    });
}
