//! What makes the picture a figure, and saving it as a poster or a movie.

use egui::{ComboBox, TextEdit, Ui};

use crate::scene::Corner;
use crate::session::PictureSettings;
use crate::viewer::keys::{Action, Errand, Footage};
use crate::viewer::state::State;

/// What decides how much room the overlay leaves to the scene.
fn room(picture: &PictureSettings) -> impl PartialEq + use<> {
    (picture.title.is_empty(), picture.axes, picture.scale_bar, picture.legend, picture.legend_place)
}

pub fn show(ui: &mut Ui, state: &mut State, actions: &mut Vec<Action>) {
    let picture = &mut state.session.picture;
    let room_before = room(picture);
    ui.add(TextEdit::singleline(&mut picture.title).hint_text("Title").margin(4.0).desired_width(f32::INFINITY));
    ui.horizontal(|ui| {
        ui.checkbox(&mut picture.axes, "Axes");
        ui.checkbox(&mut picture.scale_bar, "Scale bar").on_hover_text("With a north arrow");
        let unit = TextEdit::singleline(&mut picture.length_unit).hint_text("Unit, as m").desired_width(f32::INFINITY);
        ui.add_enabled(picture.axes || picture.scale_bar, unit);
    });
    ui.add_enabled_ui(!picture.flat, |ui| {
        ui.horizontal(|ui| {
            ui.checkbox(&mut picture.legend, "Legend");
            let name = |corner: Corner| corner.to_string().replace('-', " ");
            ComboBox::from_id_salt("legend place").selected_text(name(picture.legend_place)).show_ui(ui, |ui| {
                for corner in Corner::ALL {
                    ui.selectable_value(&mut picture.legend_place, corner, name(corner));
                }
            });
        })
    });
    super::picture::theme(ui, picture);
    state.wants_refit |= room(picture) != room_before;
    super::stretch::show(ui, state);
    ui.horizontal(|ui| {
        for (name, hint, footage) in [
            ("Picture…", "A PNG of any size, or depths and ids", Footage::Picture),
            ("Turntable…", "A movie or numbered pictures, once around the middle of the picture", Footage::Turntable),
            ("Sweep…", "The same of the section, or of level slabs, moving through", Footage::Sweep),
        ] {
            actions.extend(ui.button(name).on_hover_text(hint).clicked().then_some(Action::Ask(Errand::Film(footage))));
        }
    });
}
