//! How the picture looks.

use clap::Args;
use gigacube::Color;
use gigacube::scene::{Measurement, Sun};
use gigacube::session::PictureSettings;

use super::values::{Item, Point};
#[cfg(feature = "viewer")]
use crate::shell::CommandLine;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Look")]
pub struct PictureOptions {
    /// The colour behind everything, or `transparent` for a picture with an alpha
    #[arg(long, value_name = "RRGGBB")]
    pub background: Option<Color>,
    /// Samples for each pixel [default: 32, or 8 on a CPU driver; four times that with translucent boxes or meshes; 1 for a fog on a CPU driver]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    pub samples: Option<u32>,
    /// Leave out the edges of boxes and voxels
    #[arg(long)]
    pub no_edges: bool,
    /// Leave out the shade in creases and hollows
    #[arg(long)]
    pub no_ambient_occlusion: bool,
    /// Let the sun cast shadows
    #[arg(long)]
    pub shadows: bool,
    /// Leave out the shadows of the showcase, or of a session
    #[arg(long, conflicts_with = "shadows")]
    pub no_shadows: bool,
    /// Where the sun stands, in degrees clockwise from +Y and above the horizon [default: 215,42 with shadows]
    #[arg(long, value_name = "AZIMUTH,ELEVATION", allow_hyphen_values = true)]
    pub sun: Option<Sun>,
    /// Leave out the legend
    #[arg(long)]
    pub no_legend: bool,
    /// Show each item's sRGB colour exactly, at each pixel's centre: no light, edges or legend
    #[arg(long)]
    pub flat: bool,
    /// Tint and outline an item, numbered as by --ids. LAYER is 0 unless given
    #[arg(long, value_name = "[LAYER:]ITEM")]
    pub highlight: Option<Item>,
    /// Draw each axis this many times as long, as in 1,1,5. All coordinates stay the file's
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    pub stretch: Option<Point>,
    /// Draw a line between two points, with its length, azimuth, dip and height. May be repeated
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", allow_hyphen_values = true)]
    pub measure: Vec<Measurement>,
}

impl PictureOptions {
    pub fn set(&self, picture: &mut PictureSettings) {
        picture.background = match self.background {
            // The text of a figure still suits the theme's background, which is the page that it will lie on.
            Some(Color::TRANSPARENT) => picture.background.with_alpha(0.0),
            given => given.unwrap_or(picture.background),
        };
        picture.samples = self.samples.or(picture.samples);
        picture.edges &= !self.no_edges;
        picture.ambient_occlusion &= !self.no_ambient_occlusion;
        picture.shadows = (self.shadows || self.no_shadows).then_some(self.shadows).or(picture.shadows);
        picture.sun = self.sun.or(picture.sun);
        picture.legend &= !self.no_legend;
        picture.flat |= self.flat;
        picture.highlight = self.highlight.map(|item| item.0).or(picture.highlight);
        picture.stretch = self.stretch.map_or(picture.stretch, |stretch| stretch.0);
        picture.measurements.extend(&self.measure);
    }

    #[cfg(feature = "viewer")]
    pub fn write(picture: &PictureSettings, line: &mut CommandLine) {
        let background = Some(picture.background).filter(|&color| color != PictureSettings::default().background);
        line.values("background", background).values("samples", picture.samples);
        line.values("highlight", picture.highlight.map(Item));
        let stretch = Some(picture.stretch).filter(|&stretch| stretch != PictureSettings::default().stretch);
        line.values("stretch", stretch.map(Point)).values("measure", &picture.measurements);
        line.flag("no-edges", !picture.edges).flag("no-ambient-occlusion", !picture.ambient_occlusion);
        line.flag("shadows", picture.shadows == Some(true)).flag("no-shadows", picture.shadows == Some(false));
        line.values("sun", picture.sun);
        line.flag("no-legend", !picture.legend).flag("flat", picture.flat);
    }
}
