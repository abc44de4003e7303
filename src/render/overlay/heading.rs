//! The title and the captions, centred at the top.

use epaint::pos2;

use super::canvas::Canvas;

// Multiples of the text's size.
const TITLE_SCALE: f32 = 1.6;
const MARGIN: f32 = 0.8;
/// Lines that would end below this share of the picture's height are left out.
const HEIGHT_SHARE: f32 = 0.4;

pub(super) fn paint(canvas: &mut Canvas, title: &str, captions: &[String]) {
    let lines = title.lines().map(|line| (line, TITLE_SCALE)).chain(captions.iter().map(|line| (&line[..], 1.0)));
    let margin = (MARGIN * canvas.em).round();
    let room = canvas.size.x - 2.0 * margin;
    let mut top = margin;
    for (line, scale) in lines {
        // A long line shrinks, as far as the usual size, before it is cut short.
        let needed = canvas.line_of_text(line, scale, f32::INFINITY).size().x;
        let scale = if needed > room { (0.98 * scale * room / needed).max(1.0) } else { scale };
        let text = canvas.line_of_text(line, scale, room.max(canvas.em));
        if top + text.size().y > HEIGHT_SHARE * canvas.size.y {
            return;
        }
        canvas.label(pos2(canvas.size.x / 2.0, top + text.size().y / 2.0), &text);
        top += (text.size().y + canvas.em / 4.0).round();
        canvas.free.min.y = top;
    }
}
