//! The options that commands share. Each group parses into its part of a session, and writes that part back.

mod camera;
mod device;
mod drawing;
mod figure;
mod film;
mod inputs;
mod look;
mod picture;
mod reading;
mod selection;
mod session;
mod stage;
mod values;

pub use device::DeviceOptions;
#[cfg(feature = "viewer")]
pub use device::check_validation;
pub use drawing::CullOption;
pub use film::{Film, FilmOptions};
pub use inputs::InputOptions;
#[cfg(feature = "viewer")]
pub use reading::ReadingOptions;
pub use selection::SelectionOptions;
pub use session::SceneOptions;
#[cfg(feature = "viewer")]
pub use session::SessionOptions;
pub use stage::StageOptions;
