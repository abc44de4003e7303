//! A line of weights over a histogram, whose points are dragged, added and removed with the pointer.

use egui::emath::{remap_clamp, smart_aim};
use egui::{Color32, CursorIcon, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

const HEIGHT: f32 = 92.0;
const HANDLE_RADIUS: f32 = 5.0;
/// How near the pointer must be to a point to take hold of it.
const REACH: f32 = 11.0;

pub struct Curve<'a> {
    /// The values that the histogram spans, and the heights of its equal steps.
    pub span: [f64; 2],
    pub counts: &'a [u64],
    pub color: &'a dyn Fn(f64) -> Color32,
}

/// Where values and weights are on the screen.
#[derive(Clone, Copy)]
struct Plot {
    area: Rect,
    values: [f64; 2],
    most_weight: f64,
}

impl Plot {
    fn place(&self, [value, weight]: [f64; 2]) -> Pos2 {
        let [low, high] = self.values;
        self.area.lerp_inside(vec2(((value - low) / (high - low)) as f32, 1.0 - (weight / self.most_weight) as f32))
    }

    /// The roundest value and weight that are within a point of `place`.
    fn point(&self, place: Pos2) -> [f64; 2] {
        let round = |at: f32, from: [f32; 2], to: [f64; 2]| {
            let value = |at: f32| remap_clamp(at.into(), from[0].into()..=from[1].into(), to[0]..=to[1]);
            smart_aim::best_in_range_f64(value(at - 1.0), value(at + 1.0))
        };
        let Rect { min, max } = self.area;
        [round(place.x, [min.x, max.x], self.values), round(place.y, [max.y, min.y], [0.0, self.most_weight])]
    }
}

impl Curve<'_> {
    /// Edits `points`, which are values, rising, and their weights. They stay in order, and one always stays.
    pub fn show(&self, ui: &mut Ui, points: &mut Vec<[f64; 2]>) {
        let (frame, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
        let widen = |[low, high]: [f64; 2], point: &[f64; 2]| [low.min(point[0]), high.max(point[0])];
        let [low, high] = points.iter().fold(self.span, widen);
        let plot = Plot {
            area: frame.shrink(HANDLE_RADIUS + 1.0),
            values: if low < high { [low, high] } else { [low - 1.0, high + 1.0] },
            most_weight: points.iter().map(|point| point[1]).fold(1.0, f64::max),
        };
        let plot = follow_pointer(ui, &response, plot, points);
        ui.painter().rect_filled(frame, 4.0, ui.visuals().extreme_bg_color);
        self.paint(ui, &plot, points);
        response.on_hover_cursor(CursorIcon::Crosshair);
    }

    fn paint(&self, ui: &Ui, plot: &Plot, points: &[[f64; 2]]) {
        let painter = ui.painter();
        let area = plot.area;
        let most = self.counts.iter().max().map_or(1.0, |&most| most as f32);
        let edge = |bin: usize| self.span[0] + (self.span[1] - self.span[0]) * bin as f64 / self.counts.len() as f64;
        let mut bars = egui::Mesh::default();
        for (bin, &count) in self.counts.iter().enumerate().filter(|bin| *bin.1 > 0) {
            let [left, right] = [bin, bin + 1].map(|bin| plot.place([edge(bin), 0.0]).x);
            let top = area.bottom() - ((count as f32 / most).sqrt() * area.height()).max(1.0);
            let color = (self.color)(edge(bin).midpoint(edge(bin + 1))).gamma_multiply(0.6);
            bars.add_colored_rect(Rect::from_x_y_ranges(left..=right, top..=area.bottom()), color);
        }
        painter.add(bars);

        let places: Vec<Pos2> = points.iter().map(|&point| plot.place(point)).collect();
        let start = places.first().map(|first| pos2(area.left(), first.y));
        let end = places.last().map(|last| pos2(area.right(), last.y));
        let line: Vec<Pos2> = start.into_iter().chain(places.iter().copied()).chain(end).collect();
        let ink = ui.visuals().text_color();
        painter.extend(line.windows(2).map(|ends| Shape::line_segment([ends[0], ends[1]], Stroke::new(1.5, ink))));
        for place in places {
            painter.circle(place, HANDLE_RADIUS, ink, Stroke::new(1.5, ui.visuals().panel_fill));
        }
    }
}

/// Lets the pointer change `points`. Gives the plot to draw them in, which stays as it is while one is held.
fn follow_pointer(ui: &Ui, response: &Response, plot: Plot, points: &mut Vec<[f64; 2]>) -> Plot {
    let point_near = |points: &[[f64; 2]], place: Pos2| {
        let distances = points.iter().map(|&point| plot.place(point).distance(place)).enumerate();
        distances.filter(|it| it.1 <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    };
    let pointer = response.interact_pointer_pos();
    let held = ui.data_mut(|data| data.remove_temp::<Option<(usize, Plot)>>(response.id)).flatten();
    let Some(pointer) = pointer else { return plot };
    if response.secondary_clicked() {
        if let Some(index) = point_near(points, pointer).filter(|_| points.len() > 1) {
            points.remove(index);
        }
        return plot;
    }
    let is_dragged = response.dragged_by(egui::PointerButton::Primary);
    if !is_dragged && !response.clicked() {
        return plot;
    }
    let (index, plot) = held.filter(|held| held.0 < points.len()).unwrap_or_else(|| {
        let origin = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
        let index = point_near(points, origin).unwrap_or_else(|| {
            let new = plot.point(origin);
            let index = points.partition_point(|point| point[0] <= new[0]);
            points.insert(index, new);
            index
        });
        (index, plot)
    });
    if is_dragged {
        let [value, weight] = plot.point(pointer);
        let least = index.checked_sub(1).map_or(value, |before| points[before][0]);
        let most = points.get(index + 1).map_or(f64::INFINITY, |after| after[0]);
        points[index] = [value.max(least).min(most), weight];
        ui.data_mut(|data| data.insert_temp(response.id, Some((index, plot))));
    }
    plot
}
