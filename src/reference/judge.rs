//! The rule that calls a pixel right or wrong.

use std::fmt;

use glam::DVec2;

use super::hit::Hit;
use super::layers::Reference;
use super::pixels::all_pixels;
use super::rays::center_of;
use crate::scene::{Frustum, ItemId};

/// How far from a pixel's centre the rays around it pass, in pixels.
const RAY_OFFSET: f64 = 1.0 / 1024.0;
/// Items whose depths differ by less than this share are equally near.
const DEPTH_TIE: f64 = 1e-5;
/// A picture may have one wrong pixel among this many covered ones.
const COVERED_PER_WRONG: usize = 5000;
/// Any picture may have this many wrong pixels.
const ALWAYS_ALLOWED: usize = 2;

/// How a picture was drawn, which decides how far from a pixel's centre it may have looked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// By rays alone: 1/1024 of a pixel.
    Rays,
    /// Wholly or partly by a rasterizer, which snaps vertices: also 1, ½ and ¼ of its step.
    Rasterizer {
        /// The device's `subPixelPrecisionBits`.
        subpixel_bits: u32,
    },
}

impl Tolerance {
    /// The centre, and eight offsets around it at each distance.
    fn offsets(self) -> Vec<DVec2> {
        let mut distances = vec![RAY_OFFSET];
        if let Self::Rasterizer { subpixel_bits } = self {
            distances.extend([1.0, 0.5, 0.25].map(|share| share * (-f64::from(subpixel_bits)).exp2()));
        }
        let around = (0..9).filter(|&i| i != 4).map(|i| DVec2::new(f64::from(i % 3 - 1), f64::from(i / 3 - 1)));
        let rings = distances.into_iter().flat_map(|distance| around.clone().map(move |step| step * distance));
        rings.chain([DVec2::ZERO]).collect()
    }
}

/// A pixel that shows what none of its rays does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongPixel {
    /// The column and row, from the top left.
    pub pixel: [u32; 2],
    /// What the ray through its centre meets.
    pub expected: Option<ItemId>,
    /// What the picture shows.
    pub found: Option<ItemId>,
}

/// How a picture compares with the reference.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// How many pixels were judged.
    pub checked: usize,
    /// How many of those show an item in the reference.
    pub covered: usize,
    /// Those that are wrong, in the order given.
    pub wrong: Vec<WrongPixel>,
}

impl Verdict {
    /// How many pixels may be wrong: the greater of 2 and one in 5,000 covered ones.
    pub fn allowed(&self) -> usize {
        ALWAYS_ALLOWED.max(self.covered / COVERED_PER_WRONG)
    }

    /// Whether no more pixels are wrong than [are allowed](Self::allowed).
    pub fn passed(&self) -> bool {
        self.wrong.len() <= self.allowed()
    }
}

/// Gives the counts and, for a picture that fails, its first wrong pixel.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { checked, covered, wrong } = self;
        write!(f, "{} of {checked} pixels wrong ({covered} covered, {} allowed)", wrong.len(), self.allowed())?;
        let name = |id: Option<ItemId>| {
            id.map_or("the background".into(), |id| format!("item {} of layer {}", id.item, id.layer))
        };
        match wrong.first().filter(|_| !self.passed()) {
            Some(&WrongPixel { pixel: [x, y], expected, found }) => {
                write!(f, "; ({x}, {y}) shows {} in place of {}", name(found), name(expected))
            }
            None => Ok(()),
        }
    }
}

impl Reference<'_> {
    /// Judges every pixel of a picture, given the ids that it shows, top row first. Any that `ids` lacks show nothing.
    pub fn judge_picture(&self, frustum: &Frustum, ids: &[Option<ItemId>], tolerance: Tolerance) -> Verdict {
        let width = frustum.size[0] as usize;
        let shown = |[x, y]: [u32; 2]| ids.get(y as usize * width + x as usize).copied().flatten();
        self.judge(frustum, &all_pixels(frustum.size), shown, tolerance)
    }

    /// Judges some `pixels` of a picture that has the id `shown` at each.
    ///
    /// A pixel is right if it shows what the ray through its centre does, or one of the rays around it that `tolerance`
    /// allows, or if such a ray meets the item shown within 1 part in 100,000 of the nearest depth.
    pub fn judge(
        &self,
        frustum: &Frustum,
        pixels: &[[u32; 2]],
        shown: impl Fn([u32; 2]) -> Option<ItemId>,
        tolerance: Tolerance,
    ) -> Verdict {
        let centers = self.trace(frustum, pixels);
        let suspects: Vec<WrongPixel> = std::iter::zip(pixels, &centers)
            .map(|(&pixel, hit)| WrongPixel { pixel, expected: hit.map(|hit| hit.id), found: shown(pixel) })
            .filter(|suspect| suspect.expected != suspect.found)
            .collect();
        let offsets = tolerance.offsets();
        let suspect_pixels: Vec<_> = suspects.iter().map(|suspect| suspect.pixel).collect();
        let hits = self.trace_around(frustum, &suspect_pixels, &offsets);
        let excuses = |suspect: &WrongPixel, offset: DVec2, nearest: &Option<Hit>| match (suspect.found, nearest) {
            (Some(found), Some(nearest)) if found != nearest.id => self
                .depth_of(found, frustum, &frustum.ray(center_of(suspect.pixel) + offset))
                .is_some_and(|depth| (depth - nearest.depth).abs() <= DEPTH_TIE * nearest.depth.abs()),
            (found, nearest) => found.is_some() == nearest.is_some(),
        };
        let wrong = std::iter::zip(suspects, hits.chunks(offsets.len()))
            .filter(|(suspect, hits)| !offsets.iter().zip(*hits).any(|(&offset, hit)| excuses(suspect, offset, hit)))
            .map(|(suspect, _)| suspect)
            .collect();
        Verdict { checked: pixels.len(), covered: centers.iter().flatten().count(), wrong }
    }
}
