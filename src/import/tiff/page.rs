//! The pixels of one page.

use glam::{DAffine3, DVec3};
use tiff::decoder::{Decoder, Limits, ifd::Value};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::directory::{File, Page, Patched};
use crate::import::Fault;
use crate::import::error::guarded;
use crate::import::grid::cells_of;
use crate::import::records::{Kind, Scalar};

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) if error.kind() != std::io::ErrorKind::Other => error.into(),
            TiffError::UnsupportedError(error) => {
                Self::unsupported(format!("is a kind of TIFF that is not read: {error}"))
                    .help("save it as grey or RGB, plain or with Deflate or LZW")
            }
            error => Self::damaged(error),
        }
    }
}

/// How a decoded page lies in memory. All pages of a stack agree in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pixels {
    pub width: usize,
    pub height: usize,
    /// The values of a pixel.
    pub samples: usize,
    /// Whether each sample is a whole picture, and not beside the others of its pixel.
    pub is_planar: bool,
    pub is_color: bool,
    pub scalar: Scalar,
    /// The size of a value in the file. One of less than a byte is widened.
    bits: usize,
}

impl Pixels {
    fn of(decoder: &mut Decoder<Patched>) -> Result<Self, Fault> {
        let (width, height) = decoder.dimensions()?;
        cells_of([width as usize, height as usize, 1])?;
        let color = decoder.colortype()?;
        let layout = decoder.image_buffer_layout()?;
        let bits = usize::from(color.bit_depth());
        let unsupported = || {
            let cause = format!("has pixels of the type {color:?}, as {:?}", layout.sample_format);
            Fault::unsupported(cause).help("save it as grey or RGB, with 8, 16 or 32 bits")
        };
        let samples = match color {
            ColorType::Gray(_) => 1,
            ColorType::RGB(_) => 3,
            ColorType::RGBA(_) => 4,
            ColorType::Multiband { num_samples, .. } => num_samples.into(),
            _ => return Err(unsupported()),
        };
        let kind = match (layout.sample_format, bits) {
            (SampleFormat::Uint, 1 | 2 | 4) if samples == 1 => Kind::Unsigned,
            (SampleFormat::Uint, 8 | 16 | 32 | 64) => Kind::Unsigned,
            (SampleFormat::Int, 8 | 16 | 32 | 64) => Kind::Signed,
            (SampleFormat::IEEEFP, 16 | 32 | 64) => Kind::Float,
            _ => return Err(unsupported()),
        };
        Ok(Self {
            width: width as usize,
            height: height as usize,
            samples,
            is_planar: layout.planes > 1,
            is_color: matches!(color, ColorType::RGB(_) | ColorType::RGBA(_)),
            scalar: Scalar::little(kind, bits.div_ceil(8)),
            bits,
        })
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.width * self.height * self.samples
    }

    pub fn bytes(&self) -> usize {
        self.count() * self.scalar.bytes
    }

    fn spelt(&self) -> String {
        format!("{} × {} pixels of {} × {} bits", self.width, self.height, self.samples, self.bits)
    }
}

/// What the tags of a stack's first page say.
pub(super) struct Tags {
    pub pixels: Pixels,
    /// The pixels in a unit of length, along X and Y.
    pub resolution: [Option<f64>; 2],
    /// Where the pixels start, if they are neither compressed nor tiled.
    pub raw_start: Option<u64>,
    /// Where a GeoTIFF's pixels are on the map.
    pub on_map: Option<DAffine3>,
    /// What GDAL writes in the pixels that have no value.
    pub no_data: Option<f64>,
}

impl Tags {
    pub fn of(file: &File, page: &Page) -> Result<Self, Fault> {
        guarded(|| {
            let mut decoder = Decoder::new(file.open(page)?)?;
            let pixels = Pixels::of(&mut decoder)?;
            let resolution = [Tag::XResolution, Tag::YResolution].map(|tag| match decoder.get_tag(tag) {
                Ok(Value::Rational(pixels @ 1.., units @ 1..)) => Some(f64::from(pixels) / f64::from(units)),
                _ => None,
            });
            let is_raw = decoder.find_tag_unsigned::<u16>(Tag::Compression)?.unwrap_or(1) == 1 && pixels.bits >= 8;
            let strips = decoder.find_tag_unsigned_vec::<u64>(Tag::StripOffsets)?.filter(|_| is_raw);
            let raw_start = strips.and_then(|strips| strips.first().copied());
            let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
            Ok(Self { pixels, resolution, raw_start, on_map: on_map(&mut decoder), no_data })
        })
    }
}

/// A GeoTIFF has a matrix, or else ties one pixel to a place and has rows that run south. A slice is as thick as a pixel
/// is wide.
fn on_map(decoder: &mut Decoder<Patched>) -> Option<DAffine3> {
    /// The key that says whether a place is a pixel's corner or its centre, and its value for the centre.
    const PIXEL_IS_POINT: [u16; 4] = [1025, 0, 1, 2];
    let keys = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let shift = if keys.as_chunks().0.contains(&PIXEL_IS_POINT) { 0.5 } else { 0.0 };
    let tags = [Tag::ModelTransformationTag, Tag::ModelPixelScaleTag, Tag::ModelTiepointTag];
    let numbers = tags.map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
    let [across, down, place, [column, row]] = match numbers.each_ref().map(Vec::as_slice) {
        [&[a, b, _, x, c, d, _, y, ..], ..] => [[a, c], [b, d], [x, y], [0.0; 2]],
        [_, &[width, height, _], &[column, row, _, x, y, _]] => [[width, 0.0], [0.0, -height], [x, y], [column, row]],
        _ => return None,
    };
    let [across, down, place] = [across, down, place].map(|[x, y]| DVec3::new(x, y, 0.0));
    let corner = place - (column + shift) * across - (row + shift) * down;
    Some(DAffine3::from_cols(across, down, DVec3::Z * across.length(), corner))
}

/// Fills `values` with those of a page, which must have these `pixels`.
pub(super) fn decode(file: &File, page: &Page, pixels: &Pixels, values: &mut [u8]) -> Result<(), Fault> {
    guarded(|| {
        // The room for the page has been checked already.
        let mut limits = Limits::default();
        limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(2 * values.len());
        let mut decoder = Decoder::new(file.open(page)?)?.with_limits(limits);
        let own = Pixels::of(&mut decoder)?;
        if own != *pixels {
            let cause = format!("has a slice of {}, where the first has {}", own.spelt(), pixels.spelt());
            return Err(Fault::malformed(cause).help("keep only slices of one size and type together"));
        }
        if pixels.bits >= 8 {
            return Ok(decoder.read_image_bytes(values)?);
        }
        let row_bytes = (pixels.width * pixels.bits).div_ceil(8);
        let mut packed = vec![0; row_bytes * pixels.height];
        decoder.read_image_bytes(&mut packed)?;
        for (row, packed) in values.chunks_exact_mut(pixels.width).zip(packed.chunks_exact(row_bytes)) {
            for (value, bit) in row.iter_mut().zip((0..).step_by(pixels.bits)) {
                *value = packed[bit / 8] << (bit % 8) >> (8 - pixels.bits);
            }
        }
        Ok(())
    })
}
