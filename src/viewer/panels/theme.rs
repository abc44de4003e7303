//! Colours, type and the few widgets that every panel uses.

use std::cell::Cell;

use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, RichText, Shadow, Stroke, TextStyle, Ui, vec2};

use crate::Color;

thread_local! {
    /// Whether the window that this thread runs has the light theme.
    static IS_LIGHT: Cell<bool> = const { Cell::new(false) };
}

/// A function for each colour, with its value in the dark theme and in the light one.
macro_rules! colors {
    ($($name:ident: $dark:literal, $light:literal;)*) => {$(
        pub fn $name() -> Color32 {
            let [_, red, green, blue] = u32::to_be_bytes(if IS_LIGHT.get() { $light } else { $dark });
            Color32::from_rgb(red, green, blue)
        }
    )*};
}

colors! {
    accent: 0x5a_b0ff, 0x0b_62b8;
    text: 0xdd_e1e8, 0x1d_2127;
    strong: 0xff_ffff, 0x00_0000;
    weak: 0x98_a0ae, 0x59_616e;
    panel: 0x25_2931, 0xee_f0f3;
    well: 0x17_1a1f, 0xff_ffff;
    control: 0x38_3e4a, 0xd7_dbe2;
    hovered: 0x4a_5262, 0xc3_c9d3;
    selected: 0x25_5c94, 0xa9_d0f7;
    warning: 0xf2_c166, 0x94_5c00;
    along_x: 0xf2_6d6d, 0xc9_3636;
    along_y: 0x8c_cf5f, 0x37_8012;
    along_z: 0x62_a5f7, 0x1f_66c9;
    error: 0xff_847c, 0xbe_2a20;
}

/// X, Y and Z.
pub fn axes() -> [(&'static str, Color32); 3] {
    [("X", along_x()), ("Y", along_y()), ("Z", along_z())]
}

/// Takes the theme that suits the picture's `background`.
pub fn follow(context: &Context, background: Color) {
    if background.is_light() != IS_LIGHT.get() {
        install(context, background.is_light());
    }
}

pub fn install(context: &Context, is_light: bool) {
    IS_LIGHT.set(is_light);
    context.set_theme(if is_light { egui::Theme::Light } else { egui::Theme::Dark });
    context.global_style_mut(|style| {
        for (kind, size) in [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5)] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        // Each frame of an animation would be drawn by the same GPU, or CPU, that the scene is waiting for.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.interaction.selectable_labels = false;
        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 6.0);
        spacing.button_padding = vec2(8.0, 3.0);
        spacing.interact_size.y = 22.0;
        spacing.combo_height = 420.0;
        let scroll = &mut spacing.scroll;
        scroll.dormant_handle_opacity = 0.3;
        scroll.interact_handle_opacity = 0.6;
        scroll.bar_width = 7.0;

        let visuals = &mut style.visuals;
        visuals.panel_fill = panel();
        visuals.window_fill = panel();
        visuals.extreme_bg_color = well();
        visuals.weak_text_color = Some(weak());
        visuals.window_stroke = Stroke::new(1.0, control());
        visuals.selection.bg_fill = selected();
        visuals.selection.stroke.color = strong();
        visuals.text_cursor.blink = false;
        visuals.indent_has_left_vline = false;
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = control();
        for (widget, fill, ink) in [
            (&mut widgets.noninteractive, panel(), text()),
            (&mut widgets.inactive, control(), text()),
            (&mut widgets.open, control(), text()),
            (&mut widgets.hovered, hovered(), strong()),
            (&mut widgets.active, hovered(), strong()),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.fg_stroke.color = ink;
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}

pub fn color(Color([red, green, blue, _]): Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// The frame of what floats over the picture.
pub fn card() -> Frame {
    let shadow = Shadow {
        offset: [0, 3],
        blur: 12,
        spread: 0,
        color: Color32::from_black_alpha(if IS_LIGHT.get() { 40 } else { 90 }),
    };
    Frame::new()
        .fill(panel())
        .stroke(Stroke::new(1.0, control()))
        .corner_radius(8)
        .inner_margin(Margin::same(12))
        .shadow(shadow)
}

/// A part of the side panel that folds away. Says whether it is open. Without `starts_open`, it is opened now.
pub fn section(ui: &mut Ui, title: &str, starts_open: Option<bool>, content: impl FnOnce(&mut Ui)) -> bool {
    // The first needs no line of its own below that of the tabs.
    if ui.min_rect().height() > 0.0 {
        ui.separator();
    }
    let title_text = RichText::new(title.to_uppercase()).size(12.0).extra_letter_spacing(1.0).color(accent());
    let header = egui::CollapsingHeader::new(title_text).id_salt(title).default_open(starts_open == Some(true));
    let header = header.open(starts_open.is_none().then_some(true));
    header.show_unindented(ui, content).body_returned.is_some()
}

/// A row whose `right` part takes the room that it needs, and whose `left` part gets the rest.
pub fn row<L, R>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> R) -> (L, R) {
    egui::Sides::new().shrink_left().truncate().show(ui, left, right)
}

pub fn close_button(ui: &mut Ui, hint: &str) -> bool {
    ui.add(egui::Button::new("🗙").frame_when_inactive(false).small()).on_hover_text(hint).clicked()
}

/// A count with its thousands set apart.
pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}
