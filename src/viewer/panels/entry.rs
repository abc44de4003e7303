//! Fields for values that are typed as text, and a swatch that picks a colour.

use egui::{RichText, TextEdit, Ui, vec2};

use super::theme;
use crate::scene::{Color, SceneError};

/// A field that shows `text`, and gives what is typed there once it is left. A mistake stays, with its message below.
pub fn parsed_text<T>(
    ui: &mut Ui,
    name: &str,
    text: &str,
    hint: &str,
    parse: impl FnOnce(&str) -> Result<T, SceneError>,
) -> Option<T> {
    let id = ui.id().with(name);
    let draft: Option<(String, Option<SceneError>)> = ui.data_mut(|data| data.remove_temp(id));
    let (mut typed, mut error) = draft.unwrap_or_else(|| (text.into(), None));
    let field = ui.add(
        TextEdit::singleline(&mut typed).id(id.with("field")).hint_text(hint).margin(4.0).desired_width(f32::INFINITY),
    );
    error.take_if(|_| field.changed());
    let mut value = None;
    if field.lost_focus() && typed != text {
        value = parse(&typed).map_err(|mistake| error = Some(mistake)).ok();
    }
    error.iter().for_each(|error| mistake(ui, error));
    if field.has_focus() || error.is_some() {
        ui.data_mut(|data| data.insert_temp(id, (typed, error)));
    }
    value
}

/// Says what is wrong. Of an expression, it shows the text with the wrong part marked.
pub fn mistake(ui: &mut Ui, error: &SceneError) {
    ui.label(RichText::new(error.cause().to_string()).small().color(theme::error()));
    if let SceneError::InExpression { text, place, .. } = error {
        let marked = text.get(place.clone()).filter(|marked| !marked.is_empty()).unwrap_or(" …");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.label(RichText::new(text.get(..place.start).unwrap_or_default()).weak());
            ui.label(RichText::new(marked).color(theme::error()).underline());
            ui.label(RichText::new(text.get(place.end..).unwrap_or_default()).weak());
        });
    }
}

/// A swatch that opens a picker. It gives the colour that was chosen, if any.
pub fn color_button(ui: &mut Ui, color: Color) -> Option<Color> {
    let [red, green, blue, _] = color.0;
    let mut chosen = [red, green, blue];
    let button = |ui: &mut Ui| {
        ui.spacing_mut().interact_size = vec2(16.0, 16.0);
        ui.color_edit_button_srgb(&mut chosen).changed()
    };
    (ui.scope(button).inner && chosen != [red, green, blue]).then(|| chosen.into())
}
