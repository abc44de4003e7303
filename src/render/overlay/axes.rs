//! Axes with round ticks: a frame around a plan or a section, and otherwise three edges of the box around the scene.

use epaint::{Pos2, Rect, Vec2, vec2};
use glam::DVec3;

use super::annotations::Annotations;
use super::canvas::Canvas;
use super::round::Step;
use super::sight::Sight;
use crate::scene::Bounds;

// Lengths, as multiples of the text's size.
const MARGINS: [Vec2; 2] = [vec2(5.6, 3.2), vec2(3.0, 3.2)];
const TICK: f32 = 0.4;
const LABEL_SCALE: f32 = 0.9;
const LABEL_GAP: f32 = 2.5;
const SHORTEST_RULER: f32 = 3.0;

/// The most of the free area's width or height that one margin takes.
const MARGIN_SHARE: f32 = 0.25;
/// No ruler is cut into more steps.
const MOST_STEPS: f32 = 10.0;
/// A direction is taken to lie along an axis or in a plane if it strays by less than this sine.
const ALIGNED: f64 = 1e-6;

/// A line along which one coordinate is marked.
struct Ruler {
    ends: [DVec3; 2],
    axis: usize,
    /// The unit vector in the picture toward its labels.
    outward: Vec2,
}

pub(super) fn paint(canvas: &mut Canvas, annotations: &Annotations, sight: Option<&Sight>) {
    let outer = canvas.free;
    let [before, after] = MARGINS.map(|margin| (margin * canvas.em).min(outer.size() * MARGIN_SHARE).round());
    canvas.free = Rect::from_min_max(outer.min + before, outer.max - after);
    let Some(sight) = sight else { return };
    let rulers = match faced_plane(annotations, sight) {
        Some(anchor) => frame(canvas, annotations, sight, anchor),
        None => (0..3).filter_map(|axis| outer_edge(annotations.axes, axis, sight, outer)).collect(),
    };
    let mut labels = Labels { area: outer.expand(canvas.em / 2.0), taken: Vec::new() };
    rulers.iter().for_each(|ruler| ruler.paint(canvas, annotations, sight, &mut labels));
}

/// A point of the plane that the picture shows squarely, if its coordinates can be read along the picture's edges.
fn faced_plane(annotations: &Annotations, sight: &Sight) -> Option<DVec3> {
    let faces = |normal: DVec3| sight.frustum.forward.cross(normal.normalize()).length() < ALIGNED;
    match annotations.section {
        _ if !sight.frustum.orthographic => None,
        Some([point, normal]) if faces(normal) => Some(point),
        _ => DVec3::AXES.into_iter().any(faces).then(|| annotations.axes.center()),
    }
}

/// Paints a rectangle around where the plane through `anchor` meets the box, and gives the rulers along its sides.
fn frame(canvas: &mut Canvas, annotations: &Annotations, sight: &Sight, anchor: DVec3) -> Vec<Ruler> {
    let height = |point: DVec3| (point - anchor).dot(sight.frustum.forward);
    let crossing = |[from, to]: [DVec3; 2]| {
        let share = if height(from) == 0.0 { 0.0 } else { height(from) / (height(from) - height(to)) };
        (0.0..=1.0).contains(&share).then(|| sight.pixel(from.lerp(to, share)))
    };
    let edges = (0..3).flat_map(|axis| edges(annotations.axes, axis));
    let area = Rect::from_points(&edges.filter_map(crossing).collect::<Vec<_>>()).intersect(canvas.free);
    if !area.is_positive() {
        return Vec::new();
    }
    let bottom = [area.left_bottom(), area.right_bottom()];
    let left = [area.left_bottom(), area.left_top()];
    let top = [area.left_top(), area.right_top()];
    for side in [bottom, left, top, [area.right_bottom(), area.right_top()]] {
        canvas.line(side, canvas.hairline(), canvas.ink);
    }
    let ruler = |side: [Pos2; 2], axis, outward| Ruler { ends: side.map(|at| sight.point(at, anchor)), axis, outward };
    let right = sight.frustum.right.abs();
    let across = right.max_position();
    let others = |way: DVec3| way * (DVec3::ONE - DVec3::AXES[across]);
    // Up a section that dips, height says most.
    let up = others(sight.frustum.up.abs());
    let upward = if up.z > ALIGNED { 2 } else { up.max_position() };
    let mut rulers = vec![ruler(bottom, across, Vec2::DOWN), ruler(left, upward, Vec2::LEFT)];
    let second = others(right).max_position();
    if others(right)[second] > ALIGNED && second != upward {
        rulers.push(ruler(top, second, Vec2::UP));
    }
    rulers
}

/// The four edges of a box that run along `axis`.
fn edges(bounds: Bounds, axis: usize) -> impl Iterator<Item = [DVec3; 2]> {
    let corners = bounds.corners();
    (0..8)
        .filter(move |corner| corner >> axis & 1 == 0)
        .map(move |corner| [corners[corner], corners[corner | 1 << axis]])
}

/// Of the edges along `axis` on the box's outline, which nothing inside it can cover, the lowest or leftmost.
fn outer_edge(bounds: Bounds, axis: usize, sight: &Sight, area: Rect) -> Option<Ruler> {
    let ruler = |ends: [DVec3; 2]| {
        let toward_eye = if sight.frustum.orthographic { -sight.frustum.forward } else { sight.frustum.eye - ends[0] };
        // The plane through the eye and the edge has all corners on one side.
        let normal = toward_eye.cross(DVec3::AXES[axis]).try_normalize()?;
        let slack = ALIGNED * bounds.size().length();
        let is_behind =
            |side: f64| bounds.corners().iter().all(|&corner| side * (corner - ends[0]).dot(normal) <= slack);
        let outward = |side: f64| {
            let normal = normal * side;
            vec2(normal.dot(sight.frustum.right) as f32, -normal.dot(sight.frustum.up) as f32).normalized()
        };
        let side = [1.0, -1.0].into_iter().find(|&side| is_behind(side))?;
        Some(Ruler { ends: sight.clip(ends, area)?, axis, outward: outward(side) })
    };
    let merit = |ruler: &Ruler| ruler.outward.dot(vec2(-0.3, 1.0));
    edges(bounds, axis).filter_map(ruler).max_by(|a, b| merit(a).total_cmp(&merit(b)))
}

/// Where labels may go, and where some already are.
struct Labels {
    area: Rect,
    taken: Vec<Rect>,
}

impl Labels {
    /// Writes `text` beyond `start`, unless it would meet another or leave the area. Says how far out it reaches.
    fn add(&mut self, canvas: &mut Canvas, text: &str, start: Pos2, outward: Vec2) -> f32 {
        let text = canvas.line_of_text(text, LABEL_SCALE, f32::INFINITY);
        let reach = outward.abs().dot(text.size());
        let place = Rect::from_center_size(start + outward * (reach + TICK * canvas.em) / 2.0, text.size());
        if self.area.contains_rect(place) && !self.taken.iter().any(|taken| taken.intersects(place)) {
            canvas.label(place.center(), &text);
            self.taken.push(place.expand2(vec2(canvas.em / 4.0, 0.0)));
        }
        reach + TICK * canvas.em / 2.0
    }
}

impl Ruler {
    fn paint(&self, canvas: &mut Canvas, annotations: &Annotations, sight: &Sight, labels: &mut Labels) {
        let em = canvas.em;
        let [from, to] = self.ends.map(|point| sight.pixel(point));
        let [first, last] = self.ends.map(|point| point[self.axis] / annotations.stretch[self.axis]);
        let length = from.distance(to);
        let span = (last - first).abs();
        let Some(finest) = Step::at_least(span / f64::from(MOST_STEPS)).filter(|_| length > SHORTEST_RULER * em) else {
            return;
        };
        canvas.line([from, to], canvas.hairline(), canvas.ink);

        // Two labels are clear of each other once they are either side by side or one above the other.
        let widest = finest.write(if first.abs() > last.abs() { first } else { last });
        let room = canvas.line_of_text(&widest, LABEL_SCALE, f32::INFINITY).size() + Vec2::splat(LABEL_GAP * em / 2.0);
        let pitch = (room / (to - from).normalized().abs()).min_elem().max(LABEL_GAP * em);
        let Some(step) = Step::at_least(finest.length.max(span * f64::from(pitch / length))) else { return };
        // An end that misses a round value by rounding alone still gets it.
        let slack = span / f64::from(length) / 100.0;
        let ticks = |step: Step| {
            let lowest = ((first.min(last) - slack) / step.length).ceil();
            let values = (0..=MOST_STEPS as u32).map(move |count| (lowest + f64::from(count)) * step.length);
            values.take_while(move |&value| value <= first.max(last) + slack)
        };
        // One tick alone tells no scale.
        let step = Step::at_most(span / 2.0).filter(|_| ticks(step).count() < 2).unwrap_or(step);
        let mut reach = 0.0_f32;
        for value in ticks(step) {
            let at = sight.pixel(self.ends[0].lerp(self.ends[1], (value - first) / (last - first)));
            let tip = at + self.outward * TICK * em;
            canvas.line([at, tip], canvas.hairline(), canvas.ink);
            reach = reach.max(labels.add(canvas, &step.write(value), tip, self.outward));
        }

        let letter = ["X", "Y", "Z"][self.axis];
        let name = if annotations.unit.is_empty() { letter.into() } else { format!("{letter} ({})", annotations.unit) };
        // Beside the labels of an upright ruler there is seldom room.
        if self.outward.x.abs() > 0.95 {
            let top = if from.y < to.y { from } else { to };
            labels.add(canvas, &name, top + self.outward * (TICK * em + reach / 2.0) + Vec2::UP * em / 2.0, Vec2::UP);
        } else {
            labels.add(canvas, &name, from.lerp(to, 0.5) + self.outward * (TICK * em + reach), self.outward);
        }
    }
}
