//! Which axes of an NRRD array span space, and where that puts its cells.

use glam::{DAffine3, DVec3};

use super::header::{Header, vectors};
use crate::import::Fault;
use crate::import::grid::{centered, count_of};
use crate::import::spelt::all_numbers;

/// The most axes that the format allows.
const MAX_AXES: usize = 16;
/// The kinds of axis that may span space.
const SPACE_KINDS: [&str; 4] = ["domain", "space", "none", "???"];
/// Where a header does not say, a first axis of four holds channels if it is no longer than this.
const FEW_CHANNELS: usize = 4;

#[derive(Clone)]
pub(super) struct Axis {
    pub size: usize,
    /// The values from one step along it to the next.
    pub stride: usize,
    pub kind: String,
    edge: DVec3,
    /// Where the centre of its first cell lies along it, if the header has no space.
    start: f64,
}

impl Default for Axis {
    fn default() -> Self {
        Self { size: 1, stride: 0, kind: String::new(), edge: DVec3::ZERO, start: 0.0 }
    }
}

/// An axis that the array lacks has the size one.
pub(super) struct Axes {
    pub space: [Axis; 3],
    pub channels: Axis,
    pub times: Axis,
    /// The number of values.
    pub count: usize,
    pub affine: DAffine3,
}

impl Axes {
    pub fn of(header: &Header) -> Result<Self, Fault> {
        let rank =
            header.require("dimension", |text| text.parse().ok().filter(|rank| (1..=MAX_AXES).contains(rank)))?;
        let sizes: Vec<usize> = header
            .require("sizes", |text| all_numbers(text).filter(|sizes| sizes.len() == rank && !sizes.contains(&0)))?;
        let count = count_of(sizes.iter().copied())?;
        let kinds: Vec<String> = header.per_axis("kinds", rank)?.unwrap_or_else(|| vec!["none".into(); rank]);
        let directions = header.get("space directions", |text| vectors(text).filter(|edges| edges.len() == rank))?;
        let is_unmarked = kinds.iter().all(|kind| SPACE_KINDS.contains(&kind.as_str()));

        let mut space = Vec::new();
        let mut others = Vec::new();
        for (index, kind) in kinds.into_iter().enumerate() {
            let spans_space = match &directions {
                Some(edges) => edges[index] != DVec3::ZERO,
                None if is_unmarked && rank > 3 && index == 0 => sizes[0] > FEW_CHANNELS,
                None => SPACE_KINDS.contains(&kind.as_str()),
            };
            let axis = Axis { size: sizes[index], stride: sizes[..index].iter().product(), kind, ..Axis::default() };
            match &directions {
                _ if !spans_space || space.len() == 3 => others.extend((axis.size > 1).then_some(axis)),
                Some(edges) => space.push(Axis { edge: edges[index], ..axis }),
                None => {
                    let (step, start) = step_and_start(header, index, &sizes)?;
                    space.push(Axis { edge: DVec3::AXES[space.len()] * step, start, ..axis });
                }
            }
        }
        let space: [Axis; 3] = std::array::from_fn(|axis| space.get(axis).cloned().unwrap_or_default());
        let is_time =
            |axis: &Axis| axis.kind == "time" || (SPACE_KINDS.contains(&axis.kind.as_str()) && axis.stride > 1);
        let (channels, times) = match &others[..] {
            [] => Default::default(),
            [only] if is_time(only) => (Axis::default(), only.clone()),
            [only] => (only.clone(), Axis::default()),
            [first, second] if first.kind == "time" => (second.clone(), first.clone()),
            [first, second] => (first.clone(), second.clone()),
            _ => {
                let fault = Fault::unsupported(format!("has {} axes beside those of space", others.len()));
                return Err(fault.help("save it with at most one of channels and one of time"));
            }
        };
        let origin = header.get("space origin", |text| vectors(text)?.first().copied())?;
        let center = origin.unwrap_or_else(|| space.each_ref().map(|axis| axis.start).into());
        Ok(Self { affine: centered(space.each_ref().map(|axis| axis.edge), center), space, channels, times, count })
    }
}

/// The distance between the samples of one axis and the place of the first, from the fields that predate `space`.
fn step_and_start(header: &Header, axis: usize, sizes: &[usize]) -> Result<(f64, f64), Fault> {
    let number = |field: &str| -> Result<Option<f64>, Fault> {
        Ok(header.per_axis::<f64>(field, sizes.len())?.map(|values| values[axis]).filter(|value| value.is_finite()))
    };
    let centerings = header.text("centers").or(header.text("centerings")).unwrap_or_default();
    let is_node = centerings.split_whitespace().nth(axis) == Some("node");
    let least = number("axis mins")?;
    let steps = (sizes[axis] - usize::from(is_node)).max(1);
    let spread = least.zip(number("axis maxs")?).map(|(least, most)| (most - least) / steps as f64);
    let step = number("spacings")?.or(spread).unwrap_or(1.0);
    Ok((step, least.map_or(0.0, |least| if is_node { least } else { least + 0.5 * step })))
}
