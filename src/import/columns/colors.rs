//! Colours from columns, whichever scale they are on.

use super::column::{Column, Data};
use super::list::{List, from_columns};
use super::numbers::Numbers;
use crate::import::{Fault, Format, Report};
use crate::memory;
use crate::parallel;
use crate::scene::{Color, PerBox};

const BYTE: f64 = 255.0;
const WORD: f64 = 65535.0;

/// The colours that `columns` give: three channels, or one column of `#rrggbb` or of packed words.
pub(super) fn read(list: &List, columns: &[usize], report: &mut Report) -> Result<Option<PerBox<Color>>, Fault> {
    let names: Vec<String> = columns.iter().map(|&column| list.columns[column].name.clone()).collect();
    memory::check((columns.len().min(1) * list.rows * size_of::<Color>()) as u64)?;
    let mut phrase = from_columns("colours", &names);
    let colors = match *columns {
        [red, green, blue] => {
            let is_channel = |_, _, value: f64| value.is_nan() || (0.0..=WORD).contains(&value);
            let channels = list
                .require([red, green, blue], "a colour channel", is_channel)
                .map_err(|fault| fault.help("correct the row, or rename the columns if they are no colour"))?;
            // Lidar formats have room for colour whether or not any was measured.
            let is_blank = |channel: &&Numbers| channel.all(|value| value.is_nan() || (value == 0.0 && list.is_scan));
            if channels.iter().all(is_blank) {
                return Ok(None);
            }
            let white = list.columns[red].white.unwrap_or_else(|| white_of(&channels));
            if white == WORD && report.format == Format::Table && !is_bright(&channels) {
                list.require([red, green, blue], "a colour channel from 0 to 255", |_, _, value| {
                    value.is_nan() || value <= BYTE
                })?;
            }
            phrase += &format!(" (0 to {white})");
            let channels = channels.map(Numbers::view);
            parallel::collect(list.rows, |row| mix(channels.map(|channel| channel.get(row)), white))
        }
        [column] => match &list.columns[column].data {
            Data::Categories { codes, labels } => {
                let colors: Vec<Color> = labels.iter().map(|label| label.parse()).collect::<Result<_, _>>()?;
                parallel::map(codes, |&code| colors.get(code as usize).copied().unwrap_or(Color::MISSING))
            }
            Data::Numbers(words) => {
                parallel::collect(list.rows, |row| unpacked(words.get(row)).unwrap_or(Color::MISSING))
            }
        },
        _ => return Ok(None),
    };
    report.step(phrase);
    report.color_columns = Some(names);
    Ok(Some(PerBox::Each(colors)))
}

/// Whether each cell of `column` is `#rrggbb`.
pub(super) fn is_hex(column: &Column) -> bool {
    matches!(&column.data, Data::Categories { labels, .. } if labels.iter().all(|label| label.parse::<Color>().is_ok()))
}

/// Whether each cell of `column` packs a colour, and not all are so small that they are more likely codes.
pub(super) fn is_packed(column: &Column) -> bool {
    let is_code = |word: f64| word.is_nan() || (word.fract() == 0.0 && word.abs() <= BYTE);
    column
        .numbers()
        .is_some_and(|words| words.all(|word| word.is_nan() || unpacked(word).is_some()) && !words.all(is_code))
}

/// The colour of a word `0xAARRGGBB`, which is written as an integer or, by PCL, as the float with those bits.
fn unpacked(word: f64) -> Option<Color> {
    let bits = if word.fract() == 0.0 && (f64::from(i32::MIN)..=f64::from(u32::MAX)).contains(&word) {
        word as i64 as u32
    } else {
        Some((word as f32).to_bits()).filter(|bits| word.is_finite() && [0, 0xff].contains(&(bits >> 24)))?
    };
    let [_, red, green, blue] = bits.to_be_bytes();
    Some(Color::rgb(red, green, blue))
}

/// The value of full brightness: the least of 1, 255 and 65,535 that no channel exceeds.
fn white_of(channels: &[&Numbers]) -> f64 {
    let holds = |white: &f64| channels.iter().all(|channel| channel.all(|value| value.is_nan() || value <= *white));
    [1.0, BYTE].into_iter().find(holds).unwrap_or(WORD)
}

/// Whether some channel is well beyond a byte, so that the scale is 16 bits and not a slip of the hand.
fn is_bright(channels: &[&Numbers; 3]) -> bool {
    let beyond = |limit: f64| channels.iter().flat_map(|channel| channel.iter()).filter(|&value| value > limit).count();
    2 * beyond(BYTE) > beyond(0.0)
}

/// The colour of three channels that reach `white`.
pub(in crate::import) fn mix(channels: [f64; 3], white: f64) -> Color {
    if channels.iter().any(|channel| channel.is_nan()) {
        return Color::MISSING;
    }
    // A byte widens to 16 bits as `v * 257` or as `v << 8`, and the high byte undoes both.
    channels.map(|channel| if white == WORD { channel / 256.0 } else { channel * BYTE / white + 0.5 } as u8).into()
}
