//! What one view must look like, and how a picture of it differs.

use crate::lab::{LabError, LoadedScene};
use crate::reference::{Hit, Tolerance, Verdict};
use crate::render::{Frame, Picture, Settings, Shading};
use crate::scene::{Color, ItemId};

/// How far a colour's bytes may be off: about one step of a colour map, which rounding can choose either side of.
const COLOR_SLACK: u8 = 4;
const FAULT: Color = Color::rgb(255, 0, 0);

/// One view, drawn twice: flat, and then lit, with the first frame as its history.
#[derive(Clone)]
pub(super) struct Drawn {
    pub ids: Vec<Option<ItemId>>,
    pub tolerance: Tolerance,
    flat: Picture,
    second_ids: Vec<Option<ItemId>>,
    lit: Picture,
}

impl Drawn {
    pub fn new(loaded: &mut LoadedScene, frame: &Frame) -> Result<Self, LabError> {
        let mut draw = |shading, statistics| {
            let settings = loaded.renderer.settings_mut();
            settings.shading = shading;
            settings.statistics = statistics;
            loaded.render(frame)?;
            let ids = loaded.read_ids()?;
            let picture = loaded.renderer.read_picture()?;
            let timing = loaded.renderer.take_timings().pop().unwrap_or_default();
            Ok::<_, LabError>((ids, picture, loaded.tolerance(&timing)))
        };
        let (ids, flat, tolerance) = draw(Shading::Flat, true)?;
        let (second_ids, lit, _) = draw(Shading::Faces, false)?;
        Ok(Self { ids, tolerance, flat, second_ids, lit })
    }
}

/// What the reference sees in one view, and how `auto` drew it.
pub(super) struct Expected {
    hits: Vec<Option<Hit>>,
    /// The pixels well inside one face of a box, a voxel or a mesh. Nearer an edge, either face is right.
    inner: Vec<usize>,
    auto: Drawn,
    /// The pictures judged so far. Most ways draw the very same ids as an earlier one, and judging takes the most time.
    judged: Vec<(Vec<Option<ItemId>>, Tolerance, Verdict)>,
}

impl Expected {
    pub fn new(hits: Vec<Option<Hit>>, auto: Drawn) -> Self {
        let width = auto.flat.size[0] as usize;
        let is_inner = |&pixel: &usize| {
            let Some(hit) = hits[pixel] else { return false };
            let is_alike = |step: usize| {
                let other =
                    (pixel + step / 3 * width + step % 3).checked_sub(width + 1).and_then(|at| *hits.get(at)?);
                other.is_some_and(|other| (other.id, other.normal) == (hit.id, hit.normal))
            };
            (0..9).all(is_alike)
        };
        Self { inner: (0..hits.len()).filter(is_inner).collect(), hits, auto, judged: Vec::new() }
    }

    /// The verdict on the ids of `drawn`. `judge` is asked for it unless the same ids were judged before.
    pub fn verdict(
        &mut self,
        drawn: &Drawn,
        judge: impl FnOnce() -> Result<Verdict, LabError>,
    ) -> Result<Verdict, LabError> {
        let known = self.judged.iter().find(|(ids, tolerance, _)| (ids, *tolerance) == (&drawn.ids, drawn.tolerance));
        if let Some((.., verdict)) = known {
            return Ok(verdict.clone());
        }
        let verdict = judge()?;
        self.judged.push((drawn.ids.clone(), drawn.tolerance, verdict.clone()));
        Ok(verdict)
    }

    /// The first way in which `drawn`, whose ids got `verdict`, fails, and a picture of that.
    pub fn find_fault(&self, drawn: &Drawn, verdict: &Verdict, matches_auto: bool) -> Option<(String, Picture)> {
        if !verdict.passed() {
            let width = drawn.flat.size[0] as usize;
            let pixels = verdict.wrong.iter().map(|wrong| wrong.pixel[1] as usize * width + wrong.pixel[0] as usize);
            return Some((verdict.to_string(), self.difference(&drawn.flat, pixels)));
        }
        let unlike = |ids: &[Option<ItemId>]| (0..ids.len()).filter(|&at| ids[at] != drawn.ids[at]).collect::<Vec<_>>();
        let expected_id = |pixel: usize| self.hits[pixel].map(|hit| hit.id);
        let miscolored = |picture: &Picture, expected: &dyn Fn(usize) -> Color| {
            let is_shown = |&at: &usize| [drawn.ids[at], self.auto.ids[at]] == [expected_id(at); 2];
            let is_off =
                |&at: &usize| (0..3).any(|c| picture.pixels[at].0[c].abs_diff(expected(at).0[c]) > COLOR_SLACK);
            self.inner.iter().copied().filter(is_shown).filter(is_off).collect::<Vec<_>>()
        };
        let allowed = verdict.allowed();
        let tests = [
            ("change in a second frame of the same view", unlike(&drawn.second_ids), 0),
            ("are not as with occlusion culling", if matches_auto { unlike(&self.auto.ids) } else { Vec::new() }, 0),
            ("have the wrong colour", miscolored(&drawn.flat, &|at| self.color(at)), allowed),
            ("are not lit as auto lights them", miscolored(&drawn.lit, &|at| self.auto.lit.pixels[at]), allowed),
        ];
        let (fault, pixels, _) = tests.into_iter().find(|(_, pixels, allowed)| pixels.len() > *allowed)?;
        Some((format!("{} pixels {fault}", pixels.len()), self.difference(&drawn.lit, pixels)))
    }

    fn color(&self, pixel: usize) -> Color {
        self.hits[pixel].map_or(Settings::BACKGROUND, |hit| hit.color)
    }

    /// Side by side: the reference, `picture`, and a dim copy of it with `faults` in red.
    fn difference(&self, picture: &Picture, faults: impl IntoIterator<Item = usize>) -> Picture {
        let reference: Vec<Color> = (0..self.hits.len()).map(|pixel| self.color(pixel)).collect();
        let mut marked: Vec<Color> = picture.pixels.iter().map(|color| [color.0[1] / 3; 3].into()).collect();
        faults.into_iter().for_each(|pixel| marked[pixel] = FAULT);
        let [width, height] = picture.size.map(|side| side as usize);
        let row = |y: usize| [&reference, &picture.pixels, &marked].map(|panel| &panel[y * width..][..width]).concat();
        Picture { size: [3 * picture.size[0], picture.size[1]], pixels: (0..height).flat_map(row).collect() }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::reference::WrongPixel;

    const GREEN: Color = Color::rgb(0, 200, 0);
    const ID: ItemId = ItemId { layer: 0, item: 0 };

    /// The fault found in a picture of one green face, five pixels a side, once `spoil` has changed it.
    fn fault_after(spoil: impl FnOnce(&mut Drawn, &mut Verdict)) -> Option<(String, Picture)> {
        let ids = vec![Some(ID); 25];
        let picture = Picture { size: [5, 5], pixels: vec![GREEN; 25] };
        let second_ids = ids.clone();
        let lit = picture.clone();
        let mut drawn = Drawn { ids, tolerance: Tolerance::Rays, flat: picture, second_ids, lit };
        let hit = Hit { id: ID, depth: 1.0, normal: DVec3::Z, color: GREEN, opacity: 1.0 };
        let expected = Expected::new(vec![Some(hit); 25], drawn.clone());
        let mut verdict = Verdict::default();
        spoil(&mut drawn, &mut verdict);
        expected.find_fault(&drawn, &verdict, true)
    }

    #[test]
    fn each_kind_of_fault_is_found() {
        let text =
            |spoil: fn(&mut Drawn)| fault_after(|drawn, _| spoil(drawn)).map(|fault| fault.0).unwrap_or_default();
        assert_eq!(text(|_| {}), "");
        assert!(text(|drawn| drawn.second_ids[3] = None).contains("second frame"));
        assert!(text(|drawn| (drawn.ids[3], drawn.second_ids[3]) = (None, None)).contains("occlusion"));
        assert!(text(|drawn| drawn.flat.pixels.fill(FAULT)).contains("wrong colour"));
        assert!(text(|drawn| drawn.lit.pixels.fill(FAULT)).contains("not lit"));
    }

    #[test]
    fn wrong_pixels_are_red_in_the_third_panel() {
        let wrong = [[0, 0], [1, 2], [4, 4]].map(|pixel| WrongPixel { pixel, expected: Some(ID), found: None });
        let (text, picture) = fault_after(|_, verdict| verdict.wrong = wrong.into()).unwrap();
        assert!(text.contains("(0, 0) shows the background in place of item 0"), "{text}");
        let red: Vec<_> = (0..75).filter(|&at| picture.pixels[at] == FAULT).map(|at| [at % 15, at / 15]).collect();
        assert_eq!(red, [[10, 0], [11, 2], [14, 4]]);
    }
}
