//! The axis marker. A click on an axis looks along it.

use egui::{Align2, FontId, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use super::theme;
use crate::Camera;

const ARM: f32 = 30.0;
const TIP_RADIUS: f32 = 8.5;
/// The marker's width and height in points.
pub const SIDE: f32 = 2.0 * (ARM + TIP_RADIUS + 1.0);

/// Gives the direction to look from, if an axis was clicked. The one that faces the eye gives its opposite.
pub fn show(ui: &mut Ui, camera: &Camera) -> Option<DVec3> {
    let [right, up, forward] = camera.axes();
    let center = ui.allocate_space(Vec2::splat(SIDE)).1.center();
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| forward[b].total_cmp(&forward[a]));
    let mut chosen = None;
    for axis in order {
        let (name, color) = theme::axes()[axis];
        let tip = center + ARM * vec2(right[axis] as f32, -up[axis] as f32);
        let area = Rect::from_center_size(tip, Vec2::splat(2.0 * TIP_RADIUS));
        let response = ui.interact(area, ui.id().with(axis), Sense::CLICK).on_hover_text(format!("Look along {name}"));
        ui.painter().line_segment([center, tip], Stroke::new(2.0, color));
        ui.painter().circle_filled(tip, TIP_RADIUS, if response.hovered() { theme::text() } else { color });
        ui.painter().text(tip, Align2::CENTER_CENTER, name, FontId::monospace(11.0), theme::well());
        if response.clicked() {
            chosen = Some(DVec3::AXES[axis] * if forward[axis] < -0.999 { -1.0 } else { 1.0 });
        }
    }
    chosen
}
