//! The error of reading an option from text.

/// Why some text is not the value of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseOptionError {
    /// A [`BoxSize`](super::BoxSize) has neither one part nor three.
    #[error("give one size or three, as in 10,10,5 or dx,dy,dz")]
    SizeCount,
    /// A [`BoxSize`](super::BoxSize) is negative, or mixes numbers and names.
    #[error("give numbers that are not negative, or else only column names")]
    Size,
    /// No [`AxisOrder`](super::AxisOrder) has those letters.
    #[error("write x, y and z in the order of the array's axes, as in zyx")]
    AxisOrder,
    /// No [`LayerKind`](super::LayerKind) has that name.
    #[error("choose boxes or voxels")]
    LayerKind,
    /// No [`DipSign`](super::DipSign) has that name.
    #[error("choose positive-down, negative-down or from-vertical")]
    DipSign,
    /// No [`DecimalMark`](super::DecimalMark) has that name.
    #[error("choose point or comma")]
    DecimalMark,
}
