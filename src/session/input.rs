//! Where layers come from, and what is set on each.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::demos::{Demo, DemoError};
use super::scene::Scene;
use crate::import::{self, ReadOptions};
use crate::scene::{Boxes, Content, Layer, Look, Meshes, Voxels};

const DEMO_PREFIX: &str = "demo:";

/// Where an input's layers come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A file or a folder in any format that [`import`](crate::import) reads.
    File(PathBuf),
    /// Files that make one whole, as the tables of some drillholes do.
    Files(Vec<PathBuf>),
    /// A built-in scene.
    Demo(Demo),
    /// A program's own layers, made with `into()`. Serializing these is an error.
    #[serde(skip)]
    Memory(Data),
}

/// Layers that a program holds. Two are equal only if one is a clone of the other, so comparing costs nothing.
#[derive(Clone, Debug)]
pub struct Data(pub Arc<Scene>);

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Source {
    /// Reads a path, or `demo:NAME[:COUNT]`.
    ///
    /// # Errors
    /// If what follows `demo:` is no built-in scene.
    pub fn parse(text: impl Into<OsString>) -> Result<Self, DemoError> {
        let text = text.into();
        match text.to_str().and_then(|text| text.strip_prefix(DEMO_PREFIX)) {
            Some(demo) => demo.parse().map(Self::Demo),
            None => Ok(Self::File(text.into())),
        }
    }

    /// Makes one of each set of files that are [read together](import::sets_among), in the place of the first.
    pub fn gather(sources: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let sources: Vec<Self> = sources.into_iter().collect();
        let paths: Vec<&Path> =
            sources.iter().map(|own| if let Self::File(path) = own { path } else { Path::new("") }).collect();
        let sets = import::sets_among(&paths);
        let gathered = |(place, source): (usize, &Self)| match sets.iter().find(|set| set.contains(&place)) {
            Some(set) => (set[0] == place).then(|| Self::Files(set.iter().map(|&own| paths[own].into()).collect())),
            None => Some(source.clone()),
        };
        sources.iter().enumerate().filter_map(gathered).collect()
    }

    /// The path, if it is a file, or the first of several.
    pub fn path(&self) -> Option<&Path> {
        self.paths().first().map(PathBuf::as_path)
    }

    /// Every file that it is read from.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
            Self::Demo(_) | Self::Memory(_) => &[],
        }
    }

    /// The same, to be changed.
    pub fn paths_mut(&mut self) -> &mut [PathBuf] {
        match self {
            Self::File(path) => std::slice::from_mut(path),
            Self::Files(paths) => paths,
            Self::Demo(_) | Self::Memory(_) => &mut [],
        }
    }
}

/// Writes what [`parse`](Source::parse) reads, or the names of a program's own layers.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Files(paths) => {
                f.write_str(&paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", "))
            }
            Self::Demo(demo) => write!(f, "{DEMO_PREFIX}{demo}"),
            Self::Memory(Data(scene)) => {
                let names: Vec<&str> = scene.layers.iter().map(|layer| layer.name.as_str()).collect();
                f.write_str(&names.join(", "))
            }
        }
    }
}

impl From<Scene> for Source {
    fn from(scene: Scene) -> Self {
        Self::Memory(Data(Arc::new(scene)))
    }
}

impl From<Layer> for Source {
    fn from(layer: Layer) -> Self {
        Scene::new(vec![layer]).into()
    }
}

impl From<Boxes> for Source {
    fn from(boxes: Boxes) -> Self {
        Layer::new("boxes", Content::Boxes(boxes)).into()
    }
}

impl From<Voxels> for Source {
    fn from(voxels: Voxels) -> Self {
        Layer::new("voxels", Content::Voxels(voxels)).into()
    }
}

impl From<Meshes> for Source {
    fn from(meshes: Meshes) -> Self {
        Layer::new("meshes", Content::Meshes(meshes)).into()
    }
}

/// One thing that is open: where it comes from, how it is read, and what is set on the layers that it gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Where its layers come from.
    pub source: Source,
    /// How a file is read. It bears on no other input.
    #[serde(default)]
    pub reading: ReadOptions,
    /// One for each of its layers. Those that are lacking are filled in as the input has them, when it is shown.
    #[serde(default)]
    pub layers: Vec<LayerSettings>,
    /// The places among those of the layers that a user has taken away. They are hidden, and a viewer does not list them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<usize>,
    /// Whether its file has gone. It then gives an empty layer for each that it had, so all keep their numbers and looks.
    #[serde(skip)]
    pub is_missing: bool,
}

impl Input {
    /// An input that speaks for itself.
    pub fn new(source: impl Into<Source>) -> Self {
        let source = source.into();
        let layers = match &source {
            Source::Memory(Data(scene)) => scene.layers.iter().map(LayerSettings::of).collect(),
            _ => Vec::new(),
        };
        Self { source, reading: ReadOptions::default(), layers, removed: Vec::new(), is_missing: false }
    }

    /// Finds out whether it [is missing](Self::is_missing).
    pub fn look_for_files(&mut self) {
        self.is_missing = self.source.paths().iter().any(|path| !path.exists());
    }

    /// Points it to where a file of its is now: one of that name, or else one that has gone. All that is set stays.
    ///
    /// Any others that have gone are looked for beside it.
    pub fn relocate(&mut self, path: &Path) {
        let paths = self.source.paths_mut();
        let has_gone = |own: &PathBuf| !own.exists();
        let namesake = paths.iter().position(|own| own.file_name() == path.file_name());
        let moved = namesake.or_else(|| paths.iter().position(has_gone)).unwrap_or(0);
        for (place, own) in paths.iter_mut().enumerate() {
            let beside = path.with_file_name(own.file_name().unwrap_or_default());
            if place == moved {
                *own = path.into();
            } else if has_gone(own) && beside.exists() {
                *own = beside;
            }
        }
        self.is_missing = false;
    }

    /// Whether it gives the same layers as `other`, whatever is set on them.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.source == other.source && self.reading == other.reading && self.is_missing == other.is_missing
    }
}

/// What is set on one layer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LayerSettings {
    /// Whether it is drawn at all.
    pub visible: bool,
    /// Which items are shown, and in what colours. What it names may be absent from the layer for a while, as from a
    /// file that is half written: see [`Stage::lapses`](super::Stage::lapses).
    pub look: Look,
}

impl LayerSettings {
    /// What `layer` comes with.
    pub fn of(layer: &Layer) -> Self {
        Self { visible: layer.visible, look: layer.look.clone() }
    }
}
