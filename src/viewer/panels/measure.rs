//! The measurements, the cursor's coordinates, and what the tools draw on the picture.

use egui::{Align2, Button, Color32, CursorIcon, FontId, Label, Rect, RichText, Shape, Stroke, Ui, vec2};
use glam::DVec3;

use super::cards::{self, float};
use super::{guides, theme};
use crate::scene::Plane;
use crate::viewer::keys::Action;
use crate::viewer::slicing;
use crate::viewer::state::State;
use crate::viewer::tools::Tool;

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let mut removed = None;
    let labels: Vec<String> = state.session.picture.measurements.iter().map(|it| state.stage.label_of(*it)).collect();
    ui.horizontal(|ui| {
        let button = Button::new("Pick two points").selected(matches!(state.tool, Tool::Measure { .. }));
        actions.extend(ui.add(button).on_hover_text("Measure (M)").clicked().then_some(Action::Measure));
        if !labels.is_empty() && ui.button("Copy").on_hover_text("As a table").clicked() {
            ui.ctx().copy_text(table(state));
        }
    });
    for (number, label) in labels.iter().enumerate() {
        let text = |ui: &mut Ui| ui.add(Label::new(RichText::new(label).size(12.5)).truncate());
        if theme::row(ui, text, |ui| theme::close_button(ui, "Remove it")).1 {
            removed = Some(number);
        }
    }
    if let Some(number) = removed {
        state.session.picture.measurements.remove(number);
    }
}

fn table(state: &State) -> String {
    let rows = state.session.picture.measurements.iter().map(|ends| {
        let it = ends.scaled(state.stage.inputs().unit_stretch());
        let numbers = [it.distance(), it.level_distance(), it.height(), it.dip()];
        let numbers = ends.from.to_array().into_iter().chain(ends.to.to_array()).chain(numbers).chain(it.azimuth());
        numbers.map(|number| number.to_string()).collect::<Vec<_>>().join("\t") + "\n"
    });
    "x0\ty0\tz0\tx1\ty1\tz1\tdistance\tlevel\theight\tdip\tazimuth\n".to_string() + &rows.collect::<String>()
}

/// The line at the foot of the side panel.
pub fn cursor(ui: &mut Ui, state: &State) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        for ((name, tint), at) in theme::axes().into_iter().zip(state.cursor()) {
            ui.label(RichText::new(name).size(12.5).color(tint));
            let text = at.map_or("–".into(), |at| at.to_string());
            ui.add(Label::new(RichText::new(text).size(12.5)).truncate());
            ui.add_space(4.0);
        }
    });
}

/// What the tool in hand has drawn so far, and what to do next.
pub fn tool(ui: &Ui, picture: Rect, state: &State) {
    let Some(hint) = state.tool.hint() else { return };
    float(ui.ctx(), "hint", picture, Align2::CENTER_BOTTOM, |ui| cards::news(ui, hint));
    if state.steering.hovers_at.is_some() {
        ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
    }
    let (ends, label) = match (state.tool, state.pending_measurement()) {
        (_, Some(pending)) => ([pending.from, pending.to], state.stage.label_of(pending)),
        (Tool::Measure { from: Some(from) }, None) => ([from; 2], String::new()),
        (Tool::Line { ends: Some(ends), .. }, _) => {
            (ends, format!("azimuth {:.0}°", slicing::along(ends, state.clip.model).angles()[0]))
        }
        _ => return,
    };
    let place = |end: DVec3| guides::place(ui, end * state.stage.inputs().stretch(), &state.navigator);
    let [Some(from), Some(to)] = ends.map(place) else { return };
    let painter = ui.painter().with_clip_rect(picture);
    for (width, color) in [(4.0, Color32::BLACK), (2.0, Color32::WHITE)] {
        painter.line_segment([from, to], (width, color));
        painter.extend([from, to].map(|end| Shape::circle_filled(end, width / 2.0 + 2.5, color)));
    }
    if from != to {
        let text = painter.layout_no_wrap(label, FontId::proportional(13.5), Color32::WHITE);
        let corner = (to + vec2(16.0, 14.0)).min(picture.max - text.size() - vec2(6.0, 6.0));
        painter.rect_filled(Rect::from_min_size(corner, text.size()).expand(4.0), 4, Color32::from_black_alpha(200));
        painter.galley(corner, text, Color32::WHITE);
    }
}

/// The outline of the section within the model, which still says where it is when it is seen edge on.
pub fn section_outline(ui: &Ui, picture: Rect, state: &State) {
    let Some(plane) = state.session.section().and(state.plane_in_world()).filter(|_| !state.is_square()) else {
        return;
    };
    let places = outline(&plane, state).into_iter().map(|corner| guides::place(ui, corner, &state.navigator));
    if let Some(places) = places.collect::<Option<Vec<_>>>() {
        ui.painter().with_clip_rect(picture).add(Shape::closed_line(places, Stroke::new(1.0, theme::accent())));
    }
}

/// Where `plane` crosses the edges of the shown bounds, in order around it.
fn outline(plane: &Plane, state: &State) -> Vec<DVec3> {
    let crossing = |ends: [DVec3; 2]| {
        let [start, end] = ends.map(|end| plane.height(end));
        ((start > 0.0) != (end > 0.0)).then(|| ends[0].lerp(ends[1], start / (start - end)))
    };
    let mut corners: Vec<DVec3> = state.shown_bounds().edges().filter_map(crossing).collect();
    let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
    let (across, up) = plane.unit_normal().any_orthonormal_pair();
    let angle = |corner: &DVec3| (*corner - middle).dot(up).atan2((*corner - middle).dot(across));
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners
}
