//! Numbers that look random, and are the same on every machine and in shaders.

/// Scrambles `value`, with the constants of Chris Wellons's `lowbias32`. Shaders have the same function.
#[inline]
pub(crate) fn hash(mut value: u32) -> u32 {
    value = (value ^ (value >> 16)).wrapping_mul(0x7feb_352d);
    value = (value ^ (value >> 15)).wrapping_mul(0x846c_a68b);
    value ^ (value >> 16)
}

/// A number from 0 up to 1 that depends only on an item's `index` and on which `stream` of numbers is meant.
#[inline]
pub(crate) fn random(index: u32, stream: u32) -> f32 {
    (hash(hash(index).wrapping_add(hash(stream + 1))) >> 8) as f32 / (1 << 24) as f32
}
