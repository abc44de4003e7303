//! The options that commands share. Each group can write itself back as part of a command.

mod camera;
mod device;
mod drawing;
mod layer;
mod look;
mod picture;
mod reading;
mod scene;
pub mod values;

use std::fmt::{self, Display};

use clap::ValueEnum;

pub use camera::CameraOptions;
pub use device::DeviceOptions;
#[cfg(feature = "viewer")]
pub use device::check_validation;
pub use drawing::{Cull, DrawingOptions};
#[cfg(feature = "viewer")]
pub use layer::LayerChange;
pub use layer::LayerOption;
pub use look::LookOptions;
pub use picture::PictureOptions;
pub use reading::ReadingOptions;
pub use scene::SceneOptions;

/// Options that are wrong whatever the input holds. The program exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(pub String);

/// A command, which displays as a POSIX shell would need it typed.
pub struct CommandLine(Vec<String>);

impl CommandLine {
    pub fn new(command: &str) -> Self {
        Self(vec!["gigacube".into(), command.into()])
    }

    /// Adds an argument that is no option's value.
    pub fn input(&mut self, input: impl Display) -> &mut Self {
        let text = input.to_string();
        self.0.push(if text.starts_with('-') { format!("./{text}") } else { text });
        self
    }

    /// Adds `--name` with each of `values`.
    pub fn values(&mut self, name: &str, values: impl IntoIterator<Item: Display>) -> &mut Self {
        for value in values.into_iter().map(|value| value.to_string()) {
            if value.starts_with('-') {
                self.0.push(format!("--{name}={value}"));
            } else {
                self.0.extend([format!("--{name}"), value]);
            }
        }
        self
    }

    /// Adds `--name` if it is `set`.
    pub fn flag(&mut self, name: &str, set: bool) -> &mut Self {
        self.0.extend(set.then(|| format!("--{name}")));
        self
    }
}

impl Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoter = shlex::Quoter::new().allow_nul(true);
        f.write_str(&quoter.join(self.0.iter().map(String::as_str)).map_err(|_| fmt::Error)?)
    }
}

/// What a choice is called on the command line.
pub fn value_name(value: impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}
