//! The built-in fonts, and those of the system that some text has needed.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, LazyLock};

use epaint::text::{FontData, FontDefinitions, Fonts, LayoutJob, TextOptions};
use epaint::{ColorImage, FontFamily, Galley};
use fontdb::{Database, FaceInfo, Style};
use parking_lot::Mutex;

/// Words in the names of families that suit the built-in font and hold many scripts, from the best.
const PREFERRED: [&str; 7] = ["Sans CJK SC", "YaHei", "PingFang", "Segoe UI", "Gothic", "DejaVu Sans", "Sans"];
/// Words in the names of families whose glyphs are pictures, or only say that one is missing.
const USELESS: [&str; 2] = ["Emoji", "LastResort"];

/// Looking through the system's fonts takes long, so it is done only for a character that needs it, and only once.
static SYSTEM: LazyLock<Database> = LazyLock::new(|| {
    let mut system = Database::new();
    system.load_system_fonts();
    system
});

static CASE: LazyLock<Mutex<Case>> = LazyLock::new(|| {
    let fonts = Fonts::new(options(), FontDefinitions::default());
    Mutex::new(Case { fonts, settled: HashSet::new() })
});

/// The fonts in use, with the glyphs that have been drawn.
struct Case {
    fonts: Fonts,
    /// The characters that have a font, or were looked for in vain.
    settled: HashSet<char>,
}

fn options() -> TextOptions {
    TextOptions { max_texture_side: 8192, ..TextOptions::default() }
}

fn characters(fonts: &mut Fonts) -> HashSet<char> {
    fonts.fonts.font(&FontFamily::Proportional).characters().keys().copied().collect()
}

impl Case {
    fn cover(&mut self, text: &str) {
        let unusual = || text.chars().filter(|c| !(c.is_ascii() || c.is_control() || c.is_whitespace()));
        if self.settled.is_empty() && unusual().next().is_some() {
            self.settled = characters(&mut self.fonts);
        }
        let mut lacking: Vec<char> = unusual().filter(|&character| self.settled.insert(character)).collect();
        if lacking.is_empty() {
            return;
        }
        let mut definitions = self.fonts.definitions().clone();
        for face in candidates() {
            let Some((font, held)) = load(face) else { continue };
            if lacking.iter().any(|character| held.contains(character)) {
                lacking.retain(|character| !held.contains(character));
                self.settled.extend(held);
                definitions.font_data.insert(face.post_script_name.clone(), font);
                definitions.families.values_mut().for_each(|family| family.push(face.post_script_name.clone()));
            }
            if lacking.is_empty() {
                break;
            }
        }
        self.fonts = Fonts::new(options(), definitions);
    }
}

/// The plainest face of each of the system's families, in an order that is the same on every run.
fn candidates() -> Vec<&'static FaceInfo> {
    let family = |face: &'static FaceInfo| face.families.first().map_or("", |family| &family.0);
    let mut faces: Vec<&'static FaceInfo> = SYSTEM.faces().collect();
    faces.retain(|&face| !USELESS.iter().any(|word| family(face).contains(word)));
    faces.sort_by_key(|&face| {
        let rank = PREFERRED.iter().position(|word| family(face).contains(word)).unwrap_or(PREFERRED.len());
        let is_odd = face.style != Style::Normal || face.stretch != fontdb::Stretch::Normal;
        (rank, family(face), is_odd, face.weight.0.abs_diff(fontdb::Weight::NORMAL.0))
    });
    faces.dedup_by_key(|face| family(face));
    faces
}

/// A face, and the characters that it has.
fn load(face: &FaceInfo) -> Option<(Arc<FontData>, HashSet<char>)> {
    let read = |bytes: &[u8], index| FontData { index, ..FontData::from_owned(bytes.into()) };
    let font = Arc::new(SYSTEM.with_face_data(face.id, read)?);
    let alone = FontDefinitions {
        font_data: BTreeMap::from([(String::new(), font.clone())]),
        families: BTreeMap::from([(FontFamily::Proportional, vec![String::new()])]),
    };
    Some((font, characters(&mut Fonts::new(TextOptions::default(), alone))))
}

/// Lays text out, and lets `read` see it with the image that holds its glyphs.
pub(super) fn lay_out<T>(job: LayoutJob, read: impl FnOnce(&Galley, &ColorImage) -> T) -> T {
    let mut case = CASE.lock();
    case.cover(&job.text);
    // This empties an image that is nearly full.
    case.fonts.begin_pass(options());
    let galley = case.fonts.with_pixels_per_point(1.0).layout_job(job);
    read(&galley, case.fonts.texture_atlas().image())
}

/// All fonts in use, once they cover `text` as far as the system's can, unless that is no more than `known` fonts.
#[cfg(feature = "viewer")]
pub(crate) fn more_for(text: &str, known: usize) -> Option<FontDefinitions> {
    let mut case = CASE.lock();
    case.cover(text);
    Some(case.fonts.definitions()).filter(|all| all.font_data.len() > known).cloned()
}
