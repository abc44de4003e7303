//! What the tests share.

pub mod gpu;
#[cfg(feature = "viewer")]
pub mod program;
pub mod random;
