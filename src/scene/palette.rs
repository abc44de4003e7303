//! Distinct colours for categories. A name decides its colour, so it has the same one in any file and any order.

use std::collections::BTreeMap;

use super::color::Color;

/// Tableau's ten less its grey, which would pass for a missing value, and then nine that lie far from those.
const DISTINCT: [u32; 18] = [
    0x4e79a7, 0xf28e2c, 0xe15759, 0x76b7b2, 0x59a14f, 0xedc949, 0xaf7aa1, 0xff9da7, 0x9c755f, 0x17cfe6, 0xb4e035,
    0x7b4fd9, 0xf5e3b8, 0xb5d4f5, 0x1b7b5a, 0x9c1d35, 0xd6339f, 0x2748c8,
];

/// A number that a name always has. Codes are their own, so that neighbouring ones never want the same colour.
fn number_of(label: &str) -> u32 {
    label.parse().unwrap_or_else(|_| crc32fast::hash(label.to_lowercase().as_bytes()))
}

/// A colour for each of `labels`, unlike those that are `named` already.
///
/// Where two want one colour, the first in alphabetical order gets it, and the other the next that none wants. `others`
/// are labels of other layers, which take part in that.
pub(super) fn distinct_colors(labels: &[String], others: &[String], named: &BTreeMap<String, Color>) -> Vec<Color> {
    let colors = DISTINCT.map(|word| Color::rgb((word >> 16) as u8, (word >> 8) as u8, word as u8));
    let mut all: Vec<&String> = labels.iter().chain(others).collect();
    all.sort_unstable();
    all.dedup();
    let mut is_free = colors.map(|color| named.values().all(|own| *own != color));
    let mut take =
        |place: usize| std::mem::take(&mut is_free[place % colors.len()]).then(|| colors[place % colors.len()]);
    let wanted = |label: &str| number_of(label) as usize % colors.len();
    let mut given: Vec<Option<Color>> =
        all.iter().map(|&label| named.get(label).copied().or_else(|| take(wanted(label)))).collect();
    for (color, label) in given.iter_mut().zip(&all).filter(|(color, _)| color.is_none()).take(colors.len()) {
        *color = (wanted(label)..).take(colors.len()).find_map(&mut take);
    }
    let color_of = |label: &String| {
        given[all.partition_point(|other| *other < label)].unwrap_or_else(|| {
            let golden_turn = (f64::from(number_of(label)) * 0.618_033_988_75).fract();
            colorous::RAINBOW.eval_continuous(golden_turn).into_array().into()
        })
    };
    labels.iter().map(color_of).collect()
}

/// The colour at `position`, from 0 to 1, of a map that runs evenly through `stops`. There must be one.
pub(super) fn between(stops: &[Color], position: f64) -> Color {
    let place = position * (stops.len() - 1) as f64;
    let [from, to] =
        [place.floor(), place.ceil()].map(|stop| stops[(stop as usize).min(stops.len() - 1)].0.map(f64::from));
    Color(std::array::from_fn(|channel| (from[channel] + (to[channel] - from[channel]) * place.fract()).round() as u8))
}
