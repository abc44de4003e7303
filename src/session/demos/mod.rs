//! The built-in scenes by name: one table that every command uses.

mod bouncing;
mod crater;
mod showcase;
pub(crate) mod swarm;

use std::{fmt, str::FromStr};

use self::crater::Crater;
use self::swarm::Swarm;
use super::scene::Scene;
use crate::gpu::DeviceClass;
use crate::scene::demo::{self, Bouncing};
use crate::scene::text::serde_as_text;
use crate::scene::{Camera, Content, Layer, Look, SceneError};

/// The suffixes of counts, largest first.
const SUFFIXES: [(char, u32); 3] = [('b', 1_000_000_000), ('m', 1_000_000), ('k', 1000)];

/// Text that names no built-in scene.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DemoError {
    /// A name that no built-in scene has.
    #[error("there is no built-in scene {0:?}; choose from {names}", names = Demo::names().collect::<Vec<_>>().join(", "))]
    Unknown(String),
    /// Text that should be a count.
    #[error("{0:?} is not a count: write a whole number up to 4.29b, as in 2500, 100k, 1.5m or 1b")]
    BadCount(String),
}

/// About how much memory a scene takes, known before it is generated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// The bytes of its layers in main memory.
    pub host: u64,
    /// The bytes of its layers in GPU memory.
    pub gpu: u64,
}

impl Footprint {
    fn of(items: u64, host_bytes_each: u64, gpu_bytes_each: u64) -> Self {
        Self { host: items.saturating_mul(host_bytes_each), gpu: items.saturating_mul(gpu_bytes_each) }
    }
}

struct Entry {
    name: &'static str,
    default_count: u32,
    footprint: fn(u64) -> Footprint,
    generate: fn(u32) -> Result<Scene, SceneError>,
}

const SHOWCASE: &str = "showcase";

const ENTRIES: &[Entry] = &[
    Entry {
        name: SHOWCASE,
        default_count: showcase::side_for(DeviceClass::Other),
        footprint: |side| Footprint::of(side * side, 160, 20),
        generate: showcase::generate,
    },
    Entry {
        name: "cloud",
        default_count: 1_000_000,
        footprint: |count| Footprint::of(count, 16, 20),
        generate: |count| Ok(single("cloud", Content::Boxes(demo::cloud(count)), Some(demo::cube_camera()))),
    },
    Entry {
        name: "lattice",
        default_count: 1_000_000,
        footprint: |count| Footprint::of(count, 16, 20),
        generate: |count| Ok(single("lattice", Content::Boxes(demo::lattice(count)), Some(demo::cube_camera()))),
    },
    Entry {
        name: "blocks",
        default_count: 1_000_000,
        footprint: |count| Footprint::of(count, 17, 21),
        generate: |count| {
            let mut scene = single("blocks", Content::Boxes(demo::blocks(count)), Some(demo::cube_camera()));
            scene.layers[0].look = Look::color_by("grade");
            Ok(scene)
        },
    },
    Entry {
        name: "swarm",
        default_count: 1_000_000,
        footprint: |count| Footprint::of(count, 32, 32),
        generate: |count| {
            Ok(single("swarm", Content::Boxes(Swarm::boxes(count)), Some(demo::cube_camera())).moved_by(Swarm))
        },
    },
    Entry {
        name: "terrain",
        default_count: 1024,
        footprint: |side| Footprint::of(side * side, 6, 6),
        generate: |side| Ok(single("terrain", Content::Voxels(demo::terrain(side)?), Some(demo::terrain_camera(side)))),
    },
    Entry {
        name: "crater",
        default_count: 1024,
        footprint: |side| Footprint::of(side * side, 6, 6),
        generate: |side| {
            let ground = demo::terrain(side)?;
            let scene = single("crater", Content::Voxels(ground.clone()), Some(demo::terrain_camera(side)));
            Ok(scene.moved_by(Crater(ground)))
        },
    },
    Entry {
        name: "sponge",
        default_count: 5,
        footprint: |level| Footprint::of(20_u64.saturating_pow(level as u32), 2, 2),
        generate: |level| Ok(single("sponge", Content::Voxels(demo::sponge(level)?), None)),
    },
    Entry {
        name: "bouncing",
        default_count: Bouncing::DEFAULT_COUNT,
        footprint: |count| Footprint::of(count, 136, 192),
        generate: |count| {
            let cubes = Bouncing::new(count);
            Ok(single("bouncing", Content::Meshes(cubes.meshes(0.0)), Some(cubes.camera())).moved_by(cubes))
        },
    },
    Entry {
        name: "crowd",
        default_count: 1000,
        footprint: |count| Footprint::of(count, 104, 128),
        generate: |count| Ok(single("crowd", Content::Meshes(demo::crowd(count)), Some(demo::crowd_camera(count)))),
    },
];

fn single(name: &str, content: Content, camera: Option<Camera>) -> Scene {
    let mut scene = Scene::new(vec![Layer::new(name, content)]);
    scene.camera = camera;
    scene
}

/// A built-in scene at some size. As text it is `NAME` or `NAME:COUNT`.
///
/// ```
/// let scene = "lattice:1k".parse::<gigacube::session::Demo>()?.generate()?;
/// assert_eq!(scene.count(), 1000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demo {
    entry: usize,
    count: Option<u32>,
}

impl Demo {
    /// The name of every built-in scene.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ENTRIES.iter().map(|entry| entry.name)
    }

    /// The same scene, at a size that suits a kind of device if it is the showcase and was given no count.
    #[must_use]
    pub fn sized_for(self, class: DeviceClass) -> Self {
        let suited = self.is_showcase().then(|| showcase::side_for(class));
        Self { count: self.count.or(suited), ..self }
    }

    /// About how much memory the scene takes.
    pub fn footprint(self) -> Footprint {
        (ENTRIES[self.entry].footprint)(self.count().into())
    }

    /// Makes the scene, on all cores. It is the same every time.
    ///
    /// # Errors
    /// If the scene has a largest size, and the count is above it.
    pub fn generate(self) -> Result<Scene, SceneError> {
        (ENTRIES[self.entry].generate)(self.count())
    }

    pub(super) fn is_showcase(self) -> bool {
        ENTRIES[self.entry].name == SHOWCASE
    }

    fn count(self) -> u32 {
        self.count.unwrap_or(ENTRIES[self.entry].default_count)
    }
}

serde_as_text!(Demo);

impl FromStr for Demo {
    type Err = DemoError;

    fn from_str(text: &str) -> Result<Self, DemoError> {
        let (name, count) = text.split_once(':').map_or((text, None), |(name, count)| (name, Some(count)));
        let unknown = || DemoError::Unknown(name.into());
        let entry = Self::names().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
        Ok(Self { entry, count: count.map(parse_count).transpose()? })
    }
}

impl fmt::Display for Demo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ENTRIES[self.entry].name)?;
        let Some(count) = self.count else { return Ok(()) };
        match SUFFIXES.into_iter().find(|&(_, unit)| count > 0 && count.is_multiple_of(unit)) {
            Some((suffix, unit)) => write!(f, ":{}{suffix}", count / unit),
            None => write!(f, ":{count}"),
        }
    }
}

/// Reads a whole number, which may end in `k`, `m` or `b` for thousands, millions or billions.
///
/// # Errors
/// If `text` is no whole number that fits a `u32`.
pub fn parse_count(text: &str) -> Result<u32, DemoError> {
    let plain = text.trim().to_ascii_lowercase().replace('_', "");
    // As an exponent, a suffix takes part in the parser's one rounding, so 4.35m is whole.
    let with_exponent =
        |(suffix, unit): (char, u32)| Some(format!("{}e{}", plain.strip_suffix(suffix)?, unit.ilog10()));
    let number = SUFFIXES.into_iter().find_map(with_exponent).as_ref().unwrap_or(&plain).parse::<f64>().ok();
    let count = number.filter(|&number| f64::from(number as u32) == number);
    count.map(|count| count as u32).ok_or_else(|| DemoError::BadCount(text.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_take_suffixes_and_must_be_whole() {
        let counts = ["0", "2500", "100k", "4.35M", "1b", "1_000", "1e6"].map(|text| parse_count(text).ok());
        assert_eq!(counts, [0, 2500, 100_000, 4_350_000, 1_000_000_000, 1000, 1_000_000].map(Some));
        for text in ["", "k", "-1", "1.5", "5b", "nan", "inf", "1,000", "1kk"] {
            assert!(parse_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn demo_writes_the_text_that_names_it() {
        for text in ["cloud", "cloud:0", "cloud:1m", "blocks:1500k", "terrain:1024"] {
            assert_eq!(text.parse::<Demo>().unwrap().to_string(), text);
        }
    }
}
