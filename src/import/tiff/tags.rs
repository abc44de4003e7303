//! What the tags of a page say of its pixels' size, place and values.

use std::collections::HashMap;

use glam::{DAffine3, DVec2, DVec3};
use tiff::decoder::{Decoder, ifd::Value};
use tiff::tags::Tag;

use super::directory::{File, Page, Patched};
use super::page::{Pixels, no_data};
use crate::import::Fault;
use crate::import::columns::metres_per_degree;
use crate::import::error::guarded;
use crate::import::grid::Scaling;
use crate::import::lidar::units;
use crate::import::xml::Element;

const GDAL_METADATA: Tag = Tag::Unknown(42_112);
const INCH_MM: f64 = 25.4;

/// What the tags of a stack's first page say.
pub(super) struct Tags {
    pub pixels: Pixels,
    /// A pixel's width and height, in the unit of the resolution.
    pub edges: DVec2,
    /// The millimetres in that unit, if one is stated.
    unit_mm: Option<f64>,
    /// Where the pixels start, if they are neither compressed nor tiled.
    pub raw_start: Option<u64>,
    /// Where a GeoTIFF's pixels are on the map.
    pub on_map: Option<DAffine3>,
    /// If the map is in degrees, what they were multiplied by for true proportions.
    pub stretch: Option<DVec3>,
    pub no_data: Option<f64>,
    /// What GDAL does to the stored values of each sample.
    pub scalings: HashMap<usize, Scaling>,
}

impl Tags {
    pub fn of(file: &File, page: &Page) -> Result<Self, Fault> {
        guarded(|| {
            let decoder = &mut Decoder::new(file.open(page)?)?;
            let pixels = Pixels::of(decoder, page)?;
            let edges = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.get_tag(tag) {
                Ok(Value::Rational(pixels @ 1.., units @ 1..)) => f64::from(units) / f64::from(pixels),
                _ => 1.0,
            });
            // The last two are tifffile's own.
            let unit_mm = match decoder.get_tag_u32(Tag::ResolutionUnit) {
                Ok(code @ 2..=5) => Some([INCH_MM, 10.0, 1.0, 1e-3][code as usize - 2]),
                _ => None,
            };
            let is_raw = decoder.find_tag_unsigned::<u16>(Tag::Compression)?.unwrap_or(1) == 1 && pixels.bits >= 8;
            let strips = decoder.find_tag_unsigned_vec::<u64>(Tag::StripOffsets)?.filter(|_| is_raw);
            let keys = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
            let plan = plan(decoder, &keys);
            let stretch = plan.and_then(|plan| stretch(plan, &keys, &pixels));
            Ok(Self {
                pixels,
                edges: edges.into(),
                unit_mm,
                raw_start: strips.and_then(|strips| strips.first().copied()),
                on_map: plan.map(|plan| {
                    let [across, down, corner] = plan.map(|part| part.extend(0.0) * stretch.unwrap_or(DVec3::ONE));
                    DAffine3::from_cols(across, down, DVec3::Z * across.length(), corner)
                }),
                stretch,
                no_data: no_data(decoder),
                scalings: scalings(&decoder.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default()),
            })
        })
    }

    /// Whether the resolution's unit was chosen. Inches are what writers state when they are told nothing.
    pub fn is_metric(&self) -> bool {
        self.unit_mm.is_some_and(|unit| unit != INCH_MM)
    }

    /// The `edges` in millimetres, unless they are only those of a screen or a printer.
    pub fn edges_mm(&self) -> Option<DVec2> {
        const USUAL_DPI: [u16; 18] =
            [1, 72, 75, 96, 100, 120, 144, 150, 180, 200, 204, 240, 300, 350, 360, 400, 600, 1200];
        /// Dots per inch are rounded when they are stated per centimetre.
        const ROUNDING: f64 = 0.002;
        let edges = self.edges * self.unit_mm?;
        let is_usual = USUAL_DPI.iter().any(|&dpi| (edges.x * f64::from(dpi) / INCH_MM - 1.0).abs() < ROUNDING);
        (!is_usual).then_some(edges)
    }
}

/// A column's step on the map, a row's, and the first corner. A GeoTIFF has a matrix, or else ties one pixel to a place
/// and has rows that run south.
fn plan(decoder: &mut Decoder<Patched>, keys: &[u16]) -> Option<[DVec2; 3]> {
    /// The key that says whether a place is a pixel's corner or its centre, and its value for the centre.
    const PIXEL_IS_POINT: [u16; 4] = [1025, 0, 1, 2];
    let shift = if keys.as_chunks().0.contains(&PIXEL_IS_POINT) { 0.5 } else { 0.0 };
    let tags = [Tag::ModelTransformationTag, Tag::ModelPixelScaleTag, Tag::ModelTiepointTag];
    let numbers = tags.map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
    let [across, down, place, [column, row]] = match numbers.each_ref().map(Vec::as_slice) {
        [&[a, b, _, x, c, d, _, y, ..], ..] => [[a, c], [b, d], [x, y], [0.0; 2]],
        [_, &[width, height, _], &[column, row, _, x, y, _]] => [[width, 0.0], [0.0, -height], [x, y], [column, row]],
        _ => return None,
    };
    let [across, down, place] = [across, down, place].map(DVec2::from);
    Some([across, down, place - (column + shift) * across - (row + shift) * down])
}

/// The metres in a degree at the middle of a map that is in degrees. Writers may name that system for any map.
fn stretch([across, down, corner]: [DVec2; 3], keys: &[u16], pixels: &Pixels) -> Option<DVec3> {
    let middle = corner + 0.5 * (across * pixels.width as f64 + down * pixels.height as f64);
    let is_geographic = units::from_keys(bytemuck::cast_slice(keys)).is_geographic?;
    (is_geographic && middle.x.abs() <= 360.0 && middle.y.abs() < 90.0).then(|| metres_per_degree(middle.y).extend(1.0))
}

/// Reads items such as `<Item sample="0" role="scale">0.01</Item>`.
fn scalings(metadata: &str) -> HashMap<usize, Scaling> {
    let mut scalings = HashMap::new();
    for item in Element::parse(metadata, 0).unwrap_or_default().all("Item") {
        let sample = item.get("sample").and_then(|text| text.parse().ok());
        let Some((sample, number)) = sample.zip(item.text.trim().parse::<f64>().ok()) else { continue };
        let scaling = scalings.entry(sample).or_insert(Scaling::NONE);
        match item.get("role") {
            Some("scale") if number.is_normal() => scaling.slope = number,
            Some("offset") if number.is_finite() => scaling.intercept = number,
            _ => {}
        }
    }
    scalings
}
