//! What the tests share.

pub mod gpu;
#[cfg(feature = "cli")]
pub mod program;
pub mod random;
