//! The colours of a file that has no palette of its own.

use crate::scene::Color;

/// The step between the six levels of the web-safe colour cube.
const CUBE_STEP: u8 = 0x33;

/// MagicaVoxel's default palette, by colour index: the web-safe cube from white down and without black, then ramps of
/// red, green, blue and grey through the ten levels that the cube lacks.
pub(super) fn default_palette() -> [Color; 256] {
    let cube = (1..216u8).rev().map(|step| [step / 36, step / 6 % 6, step % 6].map(|level| level * CUBE_STEP));
    let between = || (0..16u8).rev().map(|digit| digit * 0x11).filter(|level| level % CUBE_STEP != 0);
    let ramp = |tint: [u8; 3]| between().map(move |level| tint.map(|on| on * level));
    let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().flat_map(ramp);
    let mut palette = [Color([0; 4]); 256];
    palette[1..].iter_mut().zip(cube.chain(ramps)).for_each(|(entry, rgb)| *entry = rgb.into());
    palette
}
