//! Taking a view out of the window: as a picture, or as the command that makes it.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gigacube::Camera;
use gigacube::scene::Lens;

use super::state::Viewer;
use crate::input::Input;
use crate::options::values::{Point, Size};
use crate::options::{CameraOptions, CommandLine, DeviceOptions, SceneOptions};

/// `pit-001.png`, `pit-002.png` and so on, after the first input.
fn names(inputs: &[Input]) -> impl Iterator<Item = PathBuf> {
    let stem = match inputs.first() {
        Some(Input::File(path)) => path.file_stem().unwrap_or_default().display().to_string(),
        Some(Input::Demo(demo)) => demo.to_string(),
        None => "gigacube".into(),
    };
    let stem = stem.replace(|character: char| !character.is_alphanumeric(), "_");
    (1..u32::MAX).map(move |number| format!("{stem}-{number:03}.png").into())
}

/// Writes `bytes` to a file in `folder` that did not exist, and says which.
pub fn save_new(folder: &Path, inputs: &[Input], bytes: &[u8]) -> Result<PathBuf> {
    let create = |name| match File::create_new(folder.join(&name)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => None,
        created => Some((folder.join(name), created)),
    };
    let (path, file) = names(inputs).find_map(create).context("every name is taken")?;
    let written =
        file.and_then(|mut file| file.write_all(bytes).or_else(|error| std::fs::remove_file(&path).and(Err(error))));
    written.with_context(|| format!("cannot write {path:?}")).map(|()| path)
}

/// The `gigacube render` line that gives the window's picture, from any folder.
pub fn command(viewer: &Viewer) -> Result<String> {
    let (document, frame) = (&viewer.document, viewer.frame());
    let mut line = CommandLine::new("render");
    for input in &document.inputs {
        match input.path().map(std::path::absolute).transpose()? {
            Some(path) => {
                line.input(path.to_str().with_context(|| format!("{path:?} is not UTF-8, so it cannot be copied"))?)
            }
            None => line.input(input),
        };
    }
    let Camera { eye, target, lens, .. } = frame.camera;
    let camera = CameraOptions {
        size: Some(Size(frame.size)),
        eye: Some(Point(eye)),
        target: Some(Point(target)),
        fov: if let Lens::Perspective { fov } = lens {
            Some(fov).filter(|&fov| fov != Camera::DEFAULT_FOV)
        } else {
            None
        },
        ortho: if let Lens::Orthographic { height } = lens { Some(height) } else { None },
        view: None,
        time: Some(frame.time).filter(|&time| time != 0.0),
    };
    let device = DeviceOptions { validation: false, ..viewer.options.scene.device.clone() };
    SceneOptions { camera, reading: document.reading.clone(), look: document.looks.options(), device }.write(&mut line);
    viewer.options.picture.write(&mut line);
    viewer.options.drawing.write(&mut line);
    let output = names(&document.inputs).find(|name| !name.exists());
    Ok(line.values("output", output.as_ref().map(|name| name.display())).to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_never_overwrites() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("my_pit-001.png"), "mine").unwrap();
        for bytes in [b"2nd", b"3rd"] {
            save_new(folder.path(), &[Input::File("data/my pit.csv".into())], bytes).unwrap();
        }
        let read = |number| std::fs::read_to_string(folder.path().join(format!("my_pit-00{number}.png"))).unwrap();
        assert_eq!([1, 2, 3].map(read), ["mine", "2nd", "3rd"]);
    }
}
