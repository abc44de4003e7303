//! AutoCAD's colours.

use super::pairs::Record;
use crate::import::Fault;
use crate::scene::Color;

const BY_BLOCK: i32 = 0;
const BY_LAYER: i32 = 256;

/// The colour of an entity or a layer, which may be that of the `layer` or of the `block` that it is in.
pub(super) fn of(record: &Record, layer: Color, block: Color) -> Result<Color, Fault> {
    if let Some(pair) = record.find(420) {
        let [_, red, green, blue] = (pair.number()? as i64 as u32).to_be_bytes();
        return Ok(Color::rgb(red, green, blue));
    }
    // A layer that is off has a negative number.
    Ok(match record.number_or(62, BY_LAYER.into())?.abs() as i32 {
        BY_BLOCK => block,
        BY_LAYER.. => layer,
        index => indexed(index as usize),
    })
}

/// Nine plain colours, then ten shades of each of 24 hues, then six greys.
fn indexed(index: usize) -> Color {
    const PLAIN: [[u8; 3]; 6] = [[255, 0, 0], [255, 255, 0], [0, 255, 0], [0, 255, 255], [0, 0, 255], [255, 0, 255]];
    const BRIGHTNESS: [f64; 5] = [255.0, 204.0, 153.0, 127.0, 76.0];
    match index {
        1..=6 => PLAIN[index - 1].into(),
        // White on a screen and black on paper.
        7 => Color::DEFAULT,
        8 => [128; 3].into(),
        9 => [192; 3].into(),
        10..=249 => {
            let hue = (index / 10 - 1) as f64 / 4.0;
            let saturation = if index.is_multiple_of(2) { 1.0 } else { 0.5 };
            let channel = |offset: f64| {
                let sixth = (offset + hue) % 6.0;
                (BRIGHTNESS[index % 10 / 2] * (1.0 - saturation * sixth.min(4.0 - sixth).clamp(0.0, 1.0))) as u8
            };
            [5.0, 3.0, 1.0].map(channel).into()
        }
        _ => [(51 + (index - 250) * 204 / 5) as u8; 3].into(),
    }
}
