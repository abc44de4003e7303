//! The side panel's pages, one for each stage of a job.

use egui::{Align2, FontId, Sense, Ui, vec2};

use super::theme;
use crate::viewer::keys::Action;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Look,
    Cut,
    Numbers,
    Figure,
}

const TABS: [(Tab, &str, &str); 4] = [
    (Tab::Look, "Look", "Colours, filters and opacity"),
    (Tab::Cut, "Cut", "Sections, slabs and measuring"),
    (Tab::Numbers, "Numbers", "Tonnes, grade and export"),
    (Tab::Figure, "Figure", "Title, axes, light, views, posters and movies"),
];

impl Tab {
    /// The page that has the controls of what `action` starts.
    pub fn of(action: Action) -> Option<Self> {
        match action {
            Action::TypeFilter => Some(Self::Look),
            Action::DrawSection | Action::Measure | Action::Slab(_) => Some(Self::Cut),
            _ => None,
        }
    }

    pub fn choose(&mut self, ui: &mut Ui) {
        let size = vec2((ui.available_width() / TABS.len() as f32).floor(), 28.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            for (tab, name, hint) in TABS {
                let (place, response) = ui.allocate_exact_size(size, Sense::click());
                if response.clicked() {
                    *self = tab;
                    ui.ctx().request_repaint();
                }
                let is_chosen = *self == tab;
                let ink = if is_chosen || response.hovered() { theme::strong() } else { theme::weak() };
                ui.painter().text(place.center(), Align2::CENTER_CENTER, name, FontId::proportional(14.5), ink);
                let line = if is_chosen { (2.0, theme::accent()) } else { (1.0, theme::control()) };
                ui.painter().hline(place.x_range(), place.bottom() - 1.0, line);
                response.on_hover_text(hint);
            }
        });
    }
}
