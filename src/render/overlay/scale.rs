//! The scale bar and the north arrow, in a strip along the bottom. North is +Y.

use epaint::{Pos2, Rect, Vec2, pos2, vec2};

use super::annotations::Annotations;
use super::canvas::Canvas;
use super::round::Step;
use super::sight::Sight;

// Lengths, as multiples of the text's size.
const STRIP: f32 = 4.4;
const MARGIN: f32 = 1.5;
const LONGEST_BAR: f32 = 18.0;
const BAR_HEIGHT: f32 = 0.4;
const ARROW_RADIUS: f32 = 0.95;

/// The most of the picture's width that the bar takes, and of its height that the strip does.
const SHARE: f32 = 0.35;
/// A view whose axis rises or falls less steeply than this has no arrow, which would be seen on edge.
const LEVEL_SINE: f64 = 0.05;

pub(super) fn paint(canvas: &mut Canvas, annotations: &Annotations, sight: Option<&Sight>) {
    let height = (STRIP * canvas.em).round();
    if height > SHARE * canvas.size.y {
        return;
    }
    canvas.free.max.y -= height;
    let Some(sight) = sight else { return };
    let end = pos2(canvas.size.x - MARGIN * canvas.em, canvas.size.y - height / 2.0);
    let taken = north(canvas, annotations, sight, end);
    bar(canvas, annotations, sight, end - vec2(taken + 2.0 * MARGIN * canvas.em, 0.0));
}

/// Paints what says where north is, to the left of `end`, and gives its width.
fn north(canvas: &mut Canvas, annotations: &Annotations, sight: &Sight, end: Pos2) -> f32 {
    let [right, up, forward] = sight.camera.axes();
    if forward.z.abs() < LEVEL_SINE {
        // What lies across the picture is at right angles to the view, in the files' own proportions too.
        let across = right / annotations.exaggeration;
        let azimuth = (-across.y).atan2(across.x).to_degrees().round().rem_euclid(360.0) + 0.0;
        let text = canvas.line_of_text(&format!("Looking {azimuth:03}°"), 1.0, f32::INFINITY);
        canvas.label(end - vec2(text.size().x / 2.0, 0.0), &text);
        return text.size().x;
    }
    let way = vec2(right.y as f32, -up.y as f32).normalized();
    let radius = ARROW_RADIUS * canvas.em;
    let middle = end - vec2(1.7 * radius, 0.0) - way * 0.6 * radius;
    canvas.plate(Rect::from_center_size(middle, Vec2::splat(2.0 * radius)));
    for (side, opacity) in [(1.0, 1.0), (-1.0, 0.5)] {
        let barb = middle - way * radius + way.rot90() * side * 0.62 * radius;
        canvas.triangle([middle + way * radius, barb, middle - way * 0.5 * radius], canvas.ink, opacity);
    }
    let text = canvas.line_of_text("N", 1.0, f32::INFINITY);
    canvas.label(middle + way * 1.7 * radius, &text);
    3.4 * radius
}

/// Paints the bar to the left of `end`. It measures across the picture, and in perspective at the target's depth.
fn bar(canvas: &mut Canvas, annotations: &Annotations, sight: &Sight, end: Pos2) {
    let em = canvas.em;
    let [here, next] = [0.0, 1.0].map(|x| sight.point(pos2(x, 0.0), sight.camera.target));
    let pixel = ((next - here) / annotations.exaggeration).length();
    let Some(step) = Step::at_most(pixel * f64::from((LONGEST_BAR * em).min(SHARE * canvas.size.x))) else { return };
    let size = vec2((step.length / pixel) as f32, BAR_HEIGHT * em).round();
    let place = Rect::from_min_size((end - vec2(size.x, size.y / 2.0)).round(), size);
    canvas.plate(place.expand(em / 4.0));
    canvas.fill(place, canvas.ink);
    canvas.fill(place.with_min_x(place.center().x).shrink(canvas.hairline()), canvas.background);

    let mut write = |text: &str, x: f32, rise: f32, scale: f32| {
        let text = canvas.line_of_text(text, scale, f32::INFINITY);
        canvas.label(pos2(x, place.center().y - rise * em), &text);
    };
    write("0", place.min.x, 1.0, 1.0);
    write(format!("{} {}", step.write(step.length), annotations.unit).trim_end(), place.max.x, 1.0, 1.0);
    let vertical = annotations.exaggeration.z / annotations.exaggeration.x;
    let exaggerated = (vertical != 1.0).then(|| format!("vertical ×{}", (vertical * 1000.0).round() / 1000.0));
    let notes: Vec<String> =
        (!sight.frustum.orthographic).then(|| "at the centre".into()).into_iter().chain(exaggerated).collect();
    if !notes.is_empty() {
        write(&notes.join(", "), place.center().x, -1.0, 0.85);
    }
}
