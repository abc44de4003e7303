//! Lines through the world, with their dots and labels.

use epaint::{Pos2, Rect, Vec2, vec2};

use super::annotations::Mark;
use super::canvas::Canvas;
use super::sight::Sight;

/// A dot's radius, and the gap between a line and its label, as multiples of the text's size.
const DOT_RADIUS: f32 = 0.24;
const GAP: f32 = 0.5;

pub(super) fn paint(canvas: &mut Canvas, marks: &[Mark], sight: &Sight) {
    let picture = Rect::from_min_size(Pos2::ZERO, canvas.size);
    let seen = |ends| sight.clip(ends, picture).map(|ends| ends.map(|point| sight.pixel(point)));
    let width = 2.0 * canvas.hairline();
    for mark in marks {
        let lines: Vec<[Pos2; 2]> = mark.points.windows(2).filter_map(|pair| seen([pair[0], pair[1]])).collect();
        let dots: Vec<[Pos2; 2]> = mark.points.iter().filter_map(|&point| seen([point; 2])).collect();
        // A rim in the background's colour sets it off from any scene.
        for (rim, color) in [(canvas.hairline(), canvas.background), (0.0, mark.color.unwrap_or(canvas.ink))] {
            lines.iter().for_each(|&line| canvas.line(line, width + 2.0 * rim, color));
            let radius = DOT_RADIUS * canvas.em + rim;
            for dot in dots.iter().filter(|_| mark.has_dots) {
                canvas.fill_rounded(Rect::from_center_size(dot[0], Vec2::splat(2.0 * radius)), radius, color, 1.0);
            }
        }
        let longest = lines.iter().chain(&dots).max_by(|a, b| a[0].distance(a[1]).total_cmp(&b[0].distance(b[1])));
        if let Some(&[from, to]) = longest.filter(|_| !mark.label.is_empty()) {
            let text = canvas.line_of_text(&mark.label, 1.0, canvas.size.x);
            let across = if from == to { vec2(0.0, -1.0) } else { (to - from).normalized().rot90() };
            let across = if across.y > 0.0 { -across } else { across };
            let middle = from.lerp(to, 0.5) + across * (GAP * canvas.em + across.abs().dot(text.size() / 2.0));
            let half = text.size() / 2.0;
            canvas.label(middle.min(picture.max - half).max(half.to_pos2()), &text);
        }
    }
}
