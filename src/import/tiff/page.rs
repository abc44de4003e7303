//! The pixels of one page.

use tiff::decoder::{Decoder, Limits};
use tiff::tags::{SampleFormat, Tag};
use tiff::{ColorType, TiffError, TiffUnsupportedError};

use super::chunks::Chunks;
use super::directory::{File, Page, Patched};
use crate::import::Fault;
use crate::import::error::guarded;
use crate::import::grid::cells_of;
use crate::import::records::{Kind, Scalar};

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) if error.kind() != std::io::ErrorKind::Other => error.into(),
            TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
                Self::unsupported(format!("is compressed with {}, which is not read", codec_name(method.to_u16())))
                    .help("save it plain, or with Deflate, LZW or Zstandard")
            }
            TiffError::UnsupportedError(error) => {
                Self::unsupported(format!("is a kind of TIFF that is not read: {error}"))
                    .help("save it as grey or RGB, plain or with Deflate or LZW")
            }
            error => Self::damaged(error),
        }
    }
}

fn codec_name(code: u16) -> String {
    let name = match code {
        2 | 3 => "Group 3 fax",
        6 => "the old kind of JPEG",
        22_610 | 34_934 => "JPEG XR",
        33_003..=33_005 | 34_712 => "JPEG 2000",
        34_887 => "LERC",
        34_925 => "LZMA",
        34_927 | 50_001 => "WebP",
        34_933 => "PNG",
        50_002 | 52_546 => "JPEG XL",
        _ => return format!("method {code}"),
    };
    name.into()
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
    /// How many of the first samples are red, green, blue and alpha.
    pub colors: usize,
    pub scalar: Scalar,
    /// The size of a value in the file. One of less than a byte is widened.
    pub bits: usize,
}

impl Pixels {
    pub fn of(decoder: &mut Decoder<Patched>, page: &Page) -> Result<Self, Fault> {
        const LOWEST_BIT_FIRST: u16 = 2;
        const NO_ALPHA: u16 = 0;
        if decoder.find_tag_unsigned(Tag::FillOrder)? == Some(LOWEST_BIT_FIRST) {
            let fault = Fault::unsupported("has the bits of each byte in reverse order");
            return Err(fault.help("save it again, for example with tiffcp -f msb2lsb"));
        }
        let (padded_width, height) = decoder.dimensions()?;
        let width = page.size[0].clamp(1, padded_width.into());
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
        let is_one_plane = page.only_sample.is_some_and(|sample| usize::from(sample) < layout.planes);
        let samples = if is_one_plane { 1 } else { samples };
        let has_alpha = decoder.get_tag_u16_vec(Tag::ExtraSamples).unwrap_or_default().first() != Some(&NO_ALPHA);
        Ok(Self {
            width: width as usize,
            height: height as usize,
            samples,
            is_planar: layout.planes > 1 && !is_one_plane,
            colors: if page.is_rgb && samples >= 3 { samples.min(3 + usize::from(has_alpha)) } else { 0 },
            scalar: Scalar::little(kind, bits.div_ceil(8)),
            bits,
        })
    }

    pub fn is_color(&self) -> bool {
        self.colors > 0
    }

    /// Grey pixels of the same type, whose samples lie side by side.
    pub fn resized(&self, width: usize, height: usize, samples: usize) -> Self {
        Self { width, height, samples, is_planar: false, colors: 0, ..*self }
    }

    /// One row as a page, with a column for each sample.
    pub fn row(&self) -> Self {
        self.resized(self.samples, self.width, 1)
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

/// What GDAL writes in the pixels that have no value.
pub(super) fn no_data(decoder: &mut Decoder<Patched>) -> Option<f64> {
    decoder.get_tag_ascii_string(Tag::GdalNodata).ok()?.trim().parse().ok()
}

/// Fills `values` with those of a page, which must have these `pixels`.
pub(super) fn decode(file: &File, page: &Page, pixels: &Pixels, values: &mut [u8]) -> Result<(), Fault> {
    guarded(|| {
        // The room for the page has been checked already.
        let mut limits = Limits::default();
        limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(2 * values.len());
        let mut decoder = Decoder::new(file.open(page)?)?.with_limits(limits);
        let own = Pixels::of(&mut decoder, page)?;
        if own != *pixels {
            let cause = format!("has a slice of {}, where the first has {}", own.spelt(), pixels.spelt());
            return Err(Fault::malformed(cause).help("keep only slices of one size and type together"));
        }
        let planes = values.chunks_exact_mut(pixels.bytes() / if pixels.is_planar { pixels.samples } else { 1 });
        let mut chunks = Chunks::new(decoder, pixels, file.source.len)?;
        (page.only_sample.map_or(0, usize::from)..)
            .zip(planes)
            .try_for_each(|(plane, values)| chunks.fill(plane, values))
    })
}
