//! The card that asks how a file is to be read, over its first rows.

use std::fmt::Display;
use std::str::FromStr;

use egui::{Button, CollapsingHeader, ComboBox, Grid, Key, RichText, ScrollArea, TextEdit, Ui};

use super::theme;
use crate::import::{AxisOrder, BoxSize, DecimalMark, DipSign, FirstRows, LayerKind, ReadOption, ReadOptions};
use crate::viewer::loader;
use crate::viewer::question::Question;

const WIDTH: f32 = 520.0;
/// The most columns of the first rows that are shown.
const MOST_COLUMNS: usize = 200;
const AS_FOUND: &str = "as found";

/// The options as they are being typed.
pub struct ReadingForm {
    /// Those that are chosen, and not typed.
    chosen: ReadOptions,
    position: [String; 3],
    box_size: String,
    rotate_z: String,
    voxel_size: String,
    empty: String,
    copies: String,
    array: String,
}

pub enum Answer {
    Read(Box<ReadOptions>),
    Cancel,
}

fn text(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Nothing for a field that is blank.
fn parsed<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<Option<T>, String> {
    let text = Some(text.trim()).filter(|text| !text.is_empty());
    text.map(|text| text.parse().map_err(|error| format!("{name}: {error}"))).transpose()
}

fn finite(name: &str, text: &str) -> Result<Option<f64>, String> {
    let number = parsed(name, text).ok().filter(|number: &Option<f64>| number.is_none_or(f64::is_finite));
    number.ok_or_else(|| format!("{name} must be a number"))
}

/// What a reading option calls a column: its name, unless another has that too.
fn reference(rows: &FirstRows, column: usize) -> String {
    let name = &rows.names[column];
    let is_alone = rows.names.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() == 1;
    if is_alone && !name.is_empty() { name.clone() } else { column.to_string() }
}

impl ReadingForm {
    pub fn new(question: &Question) -> Self {
        let reading = question.reading().clone();
        let suggested = question.suggestion(ReadOption::Position).map(|names| names.split(',').map(String::from));
        let suggested = suggested.and_then(|names| names.collect::<Vec<_>>().try_into().ok());
        Self {
            position: reading.position.clone().or(suggested).unwrap_or_default(),
            box_size: text(reading.box_size.as_ref()),
            rotate_z: text(reading.rotate_z),
            voxel_size: text(reading.voxel_size),
            empty: text(reading.empty),
            copies: text(reading.copies),
            array: text(reading.array.as_ref()),
            chosen: reading,
        }
    }

    fn options(&self) -> Result<ReadOptions, String> {
        let position = match self.position.iter().filter(|name| !name.is_empty()).count() {
            0 => None,
            3 => Some(self.position.clone()),
            _ => return Err("Choose a column for each of X, Y and Z".into()),
        };
        Ok(ReadOptions {
            position,
            box_size: parsed::<BoxSize>("Size", &self.box_size)?,
            rotate_z: finite("The turn", &self.rotate_z)?,
            voxel_size: finite("The bins' size", &self.voxel_size)?,
            empty: finite("The empty value", &self.empty)?,
            copies: parsed("Copies", &self.copies)?,
            array: parsed("Array", &self.array)?,
            ..self.chosen.clone()
        })
    }

    pub fn show(&mut self, ui: &mut Ui, question: &Question, height: f32) -> Option<Answer> {
        let content = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            let title =
                format!("How to read {}", loader::title(&question.session.inputs[question.input..=question.input]));
            let is_closed = theme::row(ui, |ui| ui.heading(title), |ui| theme::close_button(ui, "Esc")).1;
            question.problem().into_iter().for_each(|problem| drop(ui.colored_label(theme::warning(), problem)));
            let body = ScrollArea::vertical().max_height(height - 90.0).min_scrolled_height(height - 90.0);
            body.show(ui, |ui| {
                question.first_rows.iter().for_each(|rows| self.table(ui, rows));
                self.fields(ui, question);
            });
            let options = self.options();
            let buttons = |ui: &mut Ui| {
                let is_read = ui.add_enabled(options.is_ok(), Button::new("Read it")).on_hover_text("Enter").clicked();
                let is_cancelled = ui.button("Cancel").clicked();
                options.as_ref().err().into_iter().for_each(|error| drop(ui.colored_label(theme::error(), error)));
                [is_read || ui.input(|input| input.key_pressed(Key::Enter)), is_cancelled]
            };
            match ui.horizontal(buttons).inner {
                [_, is_cancelled] if is_cancelled || is_closed => Some(Answer::Cancel),
                [is_read, _] => options.ok().filter(|_| is_read).map(|options| Answer::Read(options.into())),
            }
        };
        theme::card().show(ui, content).inner
    }

    /// The first rows. The columns that are chosen for the position have their axes' colours.
    fn table(&self, ui: &mut Ui, rows: &FirstRows) {
        let columns = 0..rows.names.len().min(MOST_COLUMNS);
        let color = |column| {
            let axis = self.position.iter().position(|name| *name == reference(rows, column));
            axis.map_or(theme::text(), |axis| theme::axes()[axis].1)
        };
        let colors: Vec<_> = columns.clone().map(color).collect();
        let grid = Grid::new("first rows").striped(true).min_row_height(16.0).spacing([14.0, 2.0]);
        egui::Frame::new().fill(theme::well()).corner_radius(4).inner_margin(8).show(ui, |ui| {
            ScrollArea::horizontal().auto_shrink([false, true]).show(ui, |ui| {
                grid.show(ui, |ui| {
                    for (number, row) in [&rows.names].into_iter().chain(&rows.rows).enumerate() {
                        for (cell, &color) in row.iter().zip(&colors) {
                            let cell = RichText::new(cell.chars().take(24).collect::<String>()).color(color);
                            ui.label(if number == 0 { cell } else { cell.small() });
                        }
                        ui.end_row();
                    }
                });
                ui.add_space(4.0);
            })
        });
    }

    fn fields(&mut self, ui: &mut Ui, question: &Question) {
        let wanted = question.option();
        let grid = |name: &str| Grid::new(name).num_columns(2).min_col_width(130.0);
        grid("usual").show(ui, |ui| {
            match &question.first_rows {
                Some(rows) => {
                    ui.label("Position");
                    ui.horizontal(|ui| (0..3).for_each(|axis| self.column(ui, rows, axis)));
                    ui.end_row();
                }
                None => {
                    let orders = AxisOrder::ALL.map(|order| (order, order.to_string().to_uppercase()));
                    choice(ui, "Order of an array's axes", &mut self.chosen.axis_order, orders);
                }
            }
            field(ui, "Box, point or cell size", &mut self.box_size, "5, or 10,10,5, or columns such as dx,dy,dz");
        });
        let is_needed = wanted.is_some_and(|option| !matches!(option, ReadOption::Position | ReadOption::BoxSize));
        let more = CollapsingHeader::new(RichText::new("More").weak()).open(is_needed.then_some(true));
        more.show_unindented(ui, |ui| {
            grid("rare").show(ui, |ui| {
                let marks = [(DecimalMark::Point, "point: 1,234.5"), (DecimalMark::Comma, "comma: 1.234,5")];
                choice(ui, "Decimal mark", &mut self.chosen.decimal, marks);
                let dips = [
                    (DipSign::PositiveDown, "+ is down"),
                    (DipSign::NegativeDown, "− is down"),
                    (DipSign::FromVertical, "from the vertical"),
                ];
                choice(ui, "Dips of drillholes", &mut self.chosen.dip, dips);
                field(ui, "Array", &mut self.array, "its name or number, if the file has several");
                field(ui, "Turn about Z", &mut self.rotate_z, "degrees, counter-clockwise");
                choice(
                    ui,
                    "Draw as",
                    &mut self.chosen.kind,
                    [(LayerKind::Boxes, "boxes"), (LayerKind::Voxels, "voxels")],
                );
                field(ui, "Bin points", &mut self.voxel_size, "into voxels of this size");
                field(ui, "Empty value", &mut self.empty, "the value that means \"nothing here\"");
                field(ui, "Copies", &mut self.copies, "makes a crowd of a mesh");
            });
            ui.checkbox(&mut self.chosen.keep_stand_ins, "Keep values such as −99 and 9999");
        });
    }

    fn column(&mut self, ui: &mut Ui, rows: &FirstRows, axis: usize) {
        let (letter, color) = theme::axes()[axis];
        let chosen = &mut self.position[axis];
        ui.colored_label(color, letter);
        let shown = if chosen.is_empty() { AS_FOUND.into() } else { chosen.clone() };
        ComboBox::from_id_salt(letter).width(90.0).truncate().selected_text(shown).show_ui(ui, |ui| {
            ui.selectable_value(chosen, String::new(), AS_FOUND);
            for (column, name) in rows.names.iter().enumerate().take(MOST_COLUMNS) {
                ui.selectable_value(chosen, reference(rows, column), name);
            }
        });
    }
}

fn field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    ui.label(name);
    ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(340.0));
    ui.end_row();
}

fn choice<T: PartialEq + Copy, const N: usize>(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<T>,
    all: [(T, impl AsRef<str>); N],
) {
    ui.label(name);
    ui.horizontal(|ui| {
        ui.selectable_value(value, None, AS_FOUND);
        all.iter().for_each(|(option, text)| drop(ui.selectable_value(value, Some(*option), text.as_ref())));
    });
    ui.end_row();
}
