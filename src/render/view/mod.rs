//! What belongs to one picture, and the passes that draw it from a store.

mod geometry;
mod on_top;
mod passes;
mod peel;
mod read;
mod rendering;
mod shadows;
mod state;

pub use state::View;
