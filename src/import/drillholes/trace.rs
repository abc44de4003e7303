//! The path of one hole, by minimum curvature: between two surveys it is the arc that has both their directions.

use glam::DVec3;

/// Below this turn in radians an arc is straight, and this close to a half turn it has no plane.
const STRAIGHT: f64 = 1e-7;
/// A turn of more than this from one survey to the next is likely a lost sign, or zeros for no reading.
const KINK_DEGREES: f64 = 45.0;

#[derive(Clone, Copy, Debug)]
struct Station {
    depth: f64,
    direction: DVec3,
    position: DVec3,
}

impl Station {
    /// The point at `depth` on the arc that has a `direction` at a `next` depth.
    fn toward(&self, next: f64, direction: DVec3, depth: f64) -> DVec3 {
        let along = self.direction.dot(direction);
        let sideways = direction - along * self.direction;
        let length = depth - self.depth;
        if sideways.length() < STRAIGHT || next <= self.depth {
            return self.position + length * self.direction;
        }
        let radius = (next - self.depth) / sideways.length().atan2(along);
        let turn = length / radius;
        // One less the cosine, with no loss of digits.
        let bend = 2.0 * (0.5 * turn).sin().powi(2);
        self.position + radius * (turn.sin() * self.direction + bend * sideways.normalize())
    }
}

#[derive(Debug)]
pub(super) struct Trace {
    /// By depth, from the collar on.
    stations: Vec<Station>,
}

impl Trace {
    /// `surveys` are depths that rise, each with a direction of unit length. The hole runs straight to the first.
    pub fn new(surveys: &[(f64, DVec3)]) -> Self {
        let direction = surveys.first().map_or(DVec3::NEG_Z, |(_, direction)| *direction);
        let mut stations = vec![Station { depth: 0.0, direction, position: DVec3::ZERO }];
        for &(depth, direction) in surveys {
            let position = stations[stations.len() - 1].toward(depth, direction, depth);
            stations.push(Station { depth, direction, position });
        }
        Self { stations }
    }

    /// The way from the collar to a depth along the hole, which runs straight on from its last survey.
    pub fn at(&self, depth: f64) -> DVec3 {
        let above = self.stations.partition_point(|station| station.depth <= depth).saturating_sub(1);
        let station = &self.stations[above];
        let next = self.stations.get(above + 1).filter(|_| depth > 0.0).unwrap_or(station);
        station.toward(next.depth, next.direction, depth)
    }

    /// The depth of the first survey that turns the hole further than drilling does.
    pub fn kink(&self) -> Option<f64> {
        let is_kink =
            |pair: &&[Station]| pair[0].direction.angle_between(pair[1].direction) > KINK_DEGREES.to_radians();
        self.stations.windows(2).find(is_kink).map(|pair| pair[1].depth)
    }

    /// The depths of the collar and the surveys.
    pub fn depths(&self) -> impl Iterator<Item = f64> {
        self.stations.iter().map(|station| station.depth)
    }
}
