//! Samples of large inputs, which the window shows while the whole is read, sorted and sent to the GPU.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::import::{self, Format};
use crate::scene::random::hash;
use crate::scene::{Boxes, Content, Layer, PerBox};
use crate::session::{Contents, Input, Scene, Source};

/// Fewer items, and less text, are ready about as soon as a sample would be.
const MANY_ITEMS: u64 = 1 << 21;
const MUCH_TEXT: u64 = 64 << 20;
const SAMPLED_BOXES: usize = 1 << 18;
/// A table is sampled in so many stretches of so many bytes, after a start that holds its header.
const STRETCHES: u16 = 1 << 10;
const STRETCH_BYTES: u64 = 8 << 10;
const START_BYTES: u64 = 64 << 10;
/// Where seeking is slow, as over a network, the stretches that have been read by then will do.
const PATIENCE: Duration = Duration::from_millis(300);

/// Rows from all through `input`, if it is a large table in text.
pub fn of_text(input: &Input) -> Option<Contents> {
    let Source::File(path) = &input.source else { return None };
    let length = path.metadata().ok().filter(|file| file.is_file() && file.len() >= MUCH_TEXT)?.len();
    let text = some_lines(path, length)?;
    let thinning = length as f32 / text.len() as f32;
    let mut imported = import::read_bytes(path, text, &input.reading).ok()?;
    for layer in imported.layers.iter_mut().filter(|_| !imported.report.are_points) {
        if let Content::Boxes(boxes) = &mut layer.content {
            fill_in(boxes, thinning);
        }
    }
    (imported.report.format == Format::Table)
        .then(|| Contents { scene: Scene::new(imported.layers), report: Some(imported.report) })
}

fn some_lines(path: &Path, length: u64) -> Option<Vec<u8>> {
    let since = Instant::now();
    let mut file = File::open(path).ok()?;
    // Up to the last end of a line.
    let mut read = |start: u64, count: u64| {
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(start)).ok()?;
        file.by_ref().take(count).read_to_end(&mut bytes).ok()?;
        bytes.truncate(memchr::memrchr(b'\n', &bytes)? + 1);
        Some(bytes).filter(|bytes| !bytes.contains(&0))
    };
    let mut text = read(0, START_BYTES)?;
    // In this order, the first few are spread as evenly as all are.
    let order = (1..STRETCHES).map(|number| number.reverse_bits() >> (u16::BITS - STRETCHES.ilog2()));
    let step = length / u64::from(STRETCHES);
    for number in order.take_while(|_| since.elapsed() < PATIENCE) {
        let lines = read(u64::from(number) * step + u64::from(hash(number.into())) % (step / 2), STRETCH_BYTES)?;
        text.extend_from_slice(&lines[memchr::memchr(b'\n', &lines)? + 1..]);
    }
    Some(text)
}

/// Whether it holds enough boxes for a sample to be worth showing first.
pub fn is_large(contents: &Contents) -> bool {
    let has_many = |layer: &Layer| matches!(&layer.content, Content::Boxes(boxes) if boxes.len() as u64 > MANY_ITEMS);
    contents.scene.motions.is_empty() && contents.scene.layers.iter().any(has_many)
}

/// The same layers with fewer boxes. A large one of another kind is left empty.
pub fn of(Contents { scene, report }: &Contents) -> Contents {
    let sample = |layer: &Layer| {
        let content = match &layer.content {
            Content::Boxes(boxes) if boxes.len() > 2 * SAMPLED_BOXES => Content::Boxes(of_boxes(boxes)),
            few if few.count() <= MANY_ITEMS => few.clone(),
            _ => return empty_layer(),
        };
        Layer { content, name: layer.name.clone(), look: layer.look.clone(), ..*layer }
    };
    let layers = scene.layers.iter().map(sample).collect();
    Contents { scene: Scene { camera: scene.camera, ..Scene::new(layers) }, report: report.clone() }
}

/// What stands for an input that is yet to be read.
pub fn none() -> Contents {
    Contents { scene: Scene::new(vec![empty_layer()]), report: None }
}

fn empty_layer() -> Layer {
    Layer::new("", Content::Boxes(Boxes::new(Vec::<[f32; 3]>::new())))
}

/// One box at random from each run of them, since even steps would fall in with the rows of a grid.
fn of_boxes(boxes: &Boxes) -> Boxes {
    if boxes.validate().is_err() {
        return Boxes::new(Vec::<[f32; 3]>::new());
    }
    let run = boxes.len() / SAMPLED_BOXES;
    let rows = (0..boxes.len() / run).map(|number| number * run + hash(number as u32) as usize % run);
    let rows: Vec<i64> = rows.filter(|&row| !boxes.centers.is_gap(row)).map(|row| row as i64).collect();
    let mut sample = boxes.gathered(&rows);
    fill_in(&mut sample, run as f32);
    sample
}

/// Has each box fill the space of as many as it stands for. Otherwise most would fall between the pixels.
fn fill_in(boxes: &mut Boxes, thinning: f32) {
    let growth = if boxes.are_lines { 1.0 } else { thinning.cbrt() };
    match &mut boxes.sizes {
        PerBox::Shared(size) => *size *= growth,
        PerBox::Each(sizes) => sizes.iter_mut().for_each(|size| *size *= growth),
    }
}
