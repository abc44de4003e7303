//! What makes a picture a figure.

use clap::{Args, ValueEnum};
use gigacube::Color;
use gigacube::render::Settings;
use gigacube::scene::Corner;
use gigacube::session::PictureSettings;

#[cfg(feature = "viewer")]
use crate::shell::CommandLine;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Theme {
    Dark,
    Light,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Figure")]
pub struct FigureOptions {
    /// Text above the picture
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Draw axes, with ticks in the input's coordinates
    #[arg(long, overrides_with = "no_axes")]
    axes: bool,
    /// Draw a scale bar and a north arrow
    #[arg(long, overrides_with = "no_scale_bar")]
    scale_bar: bool,
    /// Leave out a session's axes
    #[arg(long, hide_short_help = true)]
    no_axes: bool,
    /// Leave out a session's scale bar and north arrow
    #[arg(long, hide_short_help = true)]
    no_scale_bar: bool,
    /// What the axes and the scale bar call the input's unit of length, as in m or µm
    #[arg(long, value_name = "TEXT")]
    length_unit: Option<String>,
    /// top-left, top-right, bottom-left or bottom-right [default: top-right]
    #[arg(long, value_name = "CORNER")]
    legend_place: Option<Corner>,
    /// Light text on a dark ground, or dark text on white for print [default: dark]
    #[arg(long)]
    theme: Option<Theme>,
}

impl FigureOptions {
    pub fn set(&self, picture: &mut PictureSettings) {
        if let Some(title) = &self.title {
            picture.title.clone_from(title);
        }
        if let Some(unit) = &self.length_unit {
            picture.length_unit.clone_from(unit);
        }
        picture.axes = (picture.axes || self.axes) && !self.no_axes;
        picture.scale_bar = (picture.scale_bar || self.scale_bar) && !self.no_scale_bar;
        picture.legend_place = self.legend_place.unwrap_or(picture.legend_place);
        picture.background = match self.theme {
            Some(Theme::Dark) => Settings::BACKGROUND,
            Some(Theme::Light) => Color::WHITE,
            None => picture.background,
        };
    }

    #[cfg(feature = "viewer")]
    pub fn write(picture: &PictureSettings, line: &mut CommandLine) {
        line.values("title", Some(&picture.title).filter(|title| !title.is_empty()));
        line.flag("axes", picture.axes).flag("scale-bar", picture.scale_bar);
        line.values("length-unit", Some(&picture.length_unit).filter(|unit| !unit.is_empty()));
        line.values("legend-place", Some(picture.legend_place).filter(|&place| place != Corner::default()));
    }
}
