//! The texels of a PNG or a JPEG.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::error::Fault;
use crate::scene::{Color, Texture};

/// A texel, its decoded channels, and what a decoder keeps for it.
pub(super) const BYTES_PER_TEXEL: usize = 14;

/// `book` is told the width and the height before any memory is taken for them.
pub(super) fn decode(bytes: &[u8], book: impl Fn([u32; 2]) -> Result<(), Fault>) -> Result<Texture, Fault> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => decode_png(bytes, book),
        [0xff, 0xd8, ..] => decode_jpeg(bytes, book),
        _ => Err(Fault::unsupported("it is not a PNG or a JPEG")),
    }
}

fn damaged(error: impl std::fmt::Display) -> Fault {
    Fault::malformed(format!("it is damaged: {error}"))
}

fn decode_png(bytes: &[u8], book: impl Fn([u32; 2]) -> Result<(), Fault>) -> Result<Texture, Fault> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().map_err(damaged)?;
    book(reader.info().size().into())?;
    let mut channels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut channels).map_err(damaged)?;
    Ok(texture([frame.width, frame.height], &channels[..frame.buffer_size()], frame.color_type.samples()))
}

fn decode_jpeg(bytes: &[u8], book: impl Fn([u32; 2]) -> Result<(), Fault>) -> Result<Texture, Fault> {
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let options = options.set_strict_mode(false).jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(damaged)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width.into(), info.height.into()]);
    book(size)?;
    let channels = decoder.decode().map_err(damaged)?;
    Ok(texture(size, &channels, decoder.output_colorspace().map_or(3, |space| space.num_components())))
}

/// From grey or RGB, either of which may be followed by alpha.
fn texture(size: [u32; 2], channels: &[u8], per_texel: usize) -> Texture {
    let color = |texel: &[u8]| match *texel {
        [red, green, blue, alpha] => Color([red, green, blue, alpha]),
        [red, green, blue] => Color::rgb(red, green, blue),
        [grey, alpha] => Color([grey, grey, grey, alpha]),
        _ => Color::rgb(texel[0], texel[0], texel[0]),
    };
    Texture::new(size, channels.chunks_exact(per_texel).map(color).collect())
}
