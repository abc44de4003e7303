//! Curves as paths of straight segments.

use std::f64::consts::TAU;

use glam::{DVec3, DVec4};

/// The segments of a whole circle. They stray from it by a thousandth of its radius.
const CIRCLE_SEGMENTS: f64 = 72.0;
/// The segments of a spline for each of its control points.
const SPLINE_SEGMENTS: usize = 8;
/// AutoCAD makes no spline of a higher degree.
const MAX_DEGREE: usize = 25;

/// The points of `center + cos(a) * u + sin(a) * v`, as `a` goes from `start` on by `sweep`.
pub(super) fn arc(center: DVec3, [u, v]: [DVec3; 2], start: f64, sweep: f64) -> impl ExactSizeIterator<Item = DVec3> {
    let count = (sweep.abs() / TAU * CIRCLE_SEGMENTS).ceil().clamp(1.0, CIRCLE_SEGMENTS) as usize;
    (0..count + 1).map(move |step| {
        let (sine, cosine) = (start + sweep * step as f64 / count as f64).sin_cos();
        center + cosine * u + sine * v
    })
}

/// The angle from `start` counter-clockwise to `end`, which is a whole turn if they are alike.
pub(super) fn sweep(start: f64, end: f64) -> f64 {
    Some((end - start).rem_euclid(TAU)).filter(|sweep| *sweep > 1e-9).unwrap_or(TAU)
}

/// A path through `corners` in the XY plane. Each has the bulge of the way to the next: the tangent of a quarter of
/// the angle that it turns by.
pub(super) fn bulging(corners: &[(DVec3, f64)], is_closed: bool) -> Vec<DVec3> {
    /// A flatter arc is straight to within a millionth of its length.
    const LEAST_BULGE: f64 = 1e-6;
    let mut path: Vec<DVec3> = corners.iter().take(1).map(|(first, _)| *first).collect();
    let ends = corners.iter().skip(1).chain(corners.first().filter(|_| is_closed && corners.len() > 1));
    for (&(from, bulge), &(to, _)) in corners.iter().zip(ends) {
        if bulge.abs() > LEAST_BULGE {
            let center = from.midpoint(to) + DVec3::Z.cross(to - from) * (1.0 - bulge * bulge) / (4.0 * bulge);
            let points = arc(center, [from - center, DVec3::Z.cross(from - center)], 0.0, 4.0 * bulge.atan());
            let between = points.len() - 2;
            path.extend(points.skip(1).take(between));
        }
        path.push(to);
    }
    path
}

/// A rational B-spline, by de Boor's algorithm, unless its knots do not suit its control points.
pub(super) fn spline(degree: usize, knots: &[f64], controls: &[DVec3], weights: &[f64]) -> Option<Vec<DVec3>> {
    let count = controls.len();
    if !(1..=MAX_DEGREE).contains(&degree) || count <= degree || knots.len() != count + degree + 1 || !knots.is_sorted()
    {
        return None;
    }
    let weighted = |number: usize| controls[number].extend(1.0) * weights.get(number).copied().unwrap_or(1.0);
    let point = |span: usize, at: f64| {
        let mut points: Vec<DVec4> = (span - degree..=span).map(weighted).collect();
        for round in 1..=degree {
            for own in (round..=degree).rev() {
                let low = knots[span - degree + own];
                points[own] = points[own - 1].lerp(points[own], (at - low) / (knots[span + own + 1 - round] - low));
            }
        }
        points[degree].truncate() / points[degree].w
    };
    let steps = if degree == 1 { 1 } else { SPLINE_SEGMENTS };
    let mut path = Vec::new();
    for span in (degree..count).filter(|&span| knots[span] < knots[span + 1]) {
        let at = |step: usize| knots[span] + (knots[span + 1] - knots[span]) * step as f64 / steps as f64;
        path.extend((usize::from(!path.is_empty())..=steps).map(|step| point(span, at(step))));
    }
    Some(path)
}
