//! All the options that make a session.

use anyhow::Result;
use clap::Args;
use gigacube::session::{Session, Source};

use super::camera::CameraOptions;
use super::drawing::DrawingOptions;
use super::figure::FigureOptions;
use super::inputs::InputOptions;
use super::look::LookOptions;
use super::picture::PictureOptions;
use crate::shell::CommandLine;

/// What is drawn, and from where.
#[derive(Args, Clone, Debug)]
pub struct SceneOptions {
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    look: LookOptions,
}

impl SceneOptions {
    pub fn session(&self, sources: &[Source]) -> Result<Session> {
        let mut session = self.inputs.session(sources)?;
        session.changes.extend_from_slice(&self.look.0);
        self.camera.set(&mut session)?;
        Ok(session)
    }

    pub fn write(session: &Session, line: &mut CommandLine) {
        InputOptions::write(&session.inputs, line);
        LookOptions::write(&session.changes, line);
        CameraOptions::write(session, line);
    }
}

/// The same, and how.
#[derive(Args, Clone, Debug)]
pub struct SessionOptions {
    #[command(flatten)]
    pub scene: SceneOptions,
    #[command(flatten)]
    picture: PictureOptions,
    #[command(flatten)]
    figure: FigureOptions,
    #[command(flatten)]
    drawing: DrawingOptions,
}

impl SessionOptions {
    pub fn session(&self, sources: &[Source]) -> Result<Session> {
        let mut session = self.scene.session(sources)?;
        self.figure.set(&mut session.picture);
        self.picture.set(&mut session.picture);
        self.drawing.set(&mut session.drawing);
        Ok(session)
    }

    #[cfg(feature = "viewer")]
    pub fn write(session: &Session, line: &mut CommandLine) {
        SceneOptions::write(session, line);
        PictureOptions::write(&session.picture, line);
        FigureOptions::write(&session.picture, line);
        DrawingOptions::write(&session.drawing, line);
    }
}

#[cfg(all(test, feature = "viewer"))]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Call {
        #[command(flatten)]
        options: SessionOptions,
    }

    #[test]
    fn written_options_parse_into_the_same_session() {
        let sources = ["a.csv", "b.csv"].map(|path| Source::File(path.into()));
        let parse = |words: Vec<String>| {
            Call::parse_from(["gigacube".into()].into_iter().chain(words)).options.session(&sources).unwrap()
        };
        for options in [
            "--empty -99 --input 0:box-size=12 --input 1:position=a,b,c --view top --target 1,-2,3 --fov 20 --size 9x7",
            "--as voxels --own-colors --filter a>2 --filter b!=c --clip -inf,0,0,1,1,1 --layer 1:hide --layer 0:range=-1..2",
            "--eye -1,2,3 --ortho 4 --time -2 --background 102030 --samples 3 --no-edges --no-legend --highlight 1:5",
            "--flat --no-ambient-occlusion --technique static18 --freeze-culling -1,2,3:4,5,6",
            "--cull none",
            "--title=-Pit --axes --scale-bar --length-unit m --legend-place bottom-left --theme light",
        ] {
            let session = parse(options.split(' ').map(Into::into).collect());
            assert_ne!(session, parse(Vec::new()));
            let mut line = CommandLine::default();
            SessionOptions::write(&session, &mut line);
            assert_eq!(parse(line.words()), session, "{line}");
        }
    }
}
