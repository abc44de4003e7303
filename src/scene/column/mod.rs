//! The one way that a value for each item is held, from a reader to the GPU.

mod encoding;
mod number;
mod shared;

pub use encoding::{Element, Scalar};
pub use number::Number;
pub use shared::Column;

pub(crate) use encoding::Encoding;
pub(super) use encoding::MAX_DECIMALS;
#[cfg(feature = "import")]
pub(super) use encoding::typed;
pub(super) use shared::shared_bytes;
