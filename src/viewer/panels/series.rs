//! Stepping through the channels and times of a stack.

use egui::{Button, ComboBox, Slider, Ui};

use crate::import::{Format, Series};
use crate::viewer::state::State;

const ALL_CHANNELS: &str = "All";

/// The controls of the current layer's stack, if it has several volumes.
pub fn show(ui: &mut Ui, state: &mut State) {
    let Some(report) = state.stage.inputs().report_of(state.current) else { return };
    let Some(series) = &report.series else { return };
    let channel = if series.channels.len() > 1 { choose_channel(ui, series) } else { series.channel };
    let time = if series.times > 1 { choose_time(ui, series) } else { series.time };
    if (channel, time) == (series.channel, series.time) {
        return;
    }
    let mut layers = 0;
    let input = state.session.inputs.iter_mut().find(|input| {
        layers += input.layers.len();
        state.current < layers
    });
    let Some(input) = input else { return };
    input.reading.array = Some(series.array(channel, time));
    // A lone channel is always `value`, so its look can stay. Otherwise the attribute to show has another name.
    if channel.is_some() != series.channel.is_some() || report.format == Format::Vtk {
        input.layers.clear();
    }
    ui.ctx().request_repaint();
}

fn choose_channel(ui: &mut Ui, series: &Series) -> Option<usize> {
    let mut chosen = series.channel;
    let name = |channel: Option<usize>| channel.map_or(ALL_CHANNELS, |channel| series.channels[channel].as_str());
    ui.horizontal(|ui| {
        ui.label("Channel");
        ComboBox::from_id_salt("channel").selected_text(name(chosen)).truncate().show_ui(ui, |ui| {
            for channel in (0..series.channels.len()).map(Some).chain([None]) {
                ui.selectable_value(&mut chosen, channel, name(channel));
            }
        });
    });
    chosen
}

/// Each step reads the file again, so a drag takes effect when it ends.
fn choose_time(ui: &mut Ui, series: &Series) -> usize {
    let last = series.times - 1;
    let id = ui.id().with("dragged time");
    let mut time = ui.data_mut(|data| data.remove_temp(id)).unwrap_or(series.time);
    let is_dragged = ui.horizontal(|ui| {
        ui.label("Time");
        time -= usize::from(ui.add_enabled(time > 0, Button::new("⏴")).on_hover_text("The time before").clicked());
        time += usize::from(ui.add_enabled(time < last, Button::new("⏵")).on_hover_text("The next time").clicked());
        ui.add(Slider::new(&mut time, 0..=last).update_while_editing(false)).dragged()
    });
    if is_dragged.inner {
        ui.data_mut(|data| data.insert_temp(id, time));
        return series.time;
    }
    time
}
