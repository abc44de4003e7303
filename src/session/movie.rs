//! Pictures on their way into a GIF, or through `ffmpeg` into an MP4.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;

use crate::draft::Draft;
use crate::import::Plain;
use crate::render::Picture;
use crate::scene::Color;

/// A GIF's palette is learnt from one in so many pixels.
const PALETTE_SAMPLING: i32 = 10;
/// Players take H.264 only with even sides and halved chroma, and take it for BT.709.
const MP4_OPTIONS: &str = "-vf crop=floor(iw/2)*2:floor(ih/2)*2:0:0,scale=out_color_matrix=bt709 -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 -movflags +faststart -f mp4 -y";

/// Why a movie cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MovieError {
    /// Its name ends in neither `.gif` nor `.mp4`.
    #[error("a movie's name must end in .gif or .mp4")]
    UnknownFormat,
    /// It has no pixels or too many, or its rate is out of range.
    #[error("a movie has 1 to 65,535 pixels a side, and 1 to {} pictures a second", Movie::MAX_RATE)]
    BadShape,
    /// A picture's size is not the movie's.
    #[error("all pictures of a movie must be {} × {} pixels", .0[0], .0[1])]
    OtherSize([u32; 2]),
    /// The picture with this number was never given.
    #[error("the movie lacks picture {0}")]
    Gap(usize),
    /// There is no program called `ffmpeg`.
    #[error("an MP4 needs ffmpeg, which is not installed\n  help: install it, or write a GIF")]
    NoFfmpeg,
    /// `ffmpeg` failed, and said this.
    #[error("ffmpeg failed: {}", Plain(.0))]
    Ffmpeg(String),
    /// The file cannot be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A GIF or an MP4 that is being written. The file appears once it is [finished](Self::finish), and otherwise never.
pub struct Movie {
    size: [u32; 2],
    rate: u32,
    is_gif: bool,
    // Dropped before the draft, which Windows removes only once it is closed.
    queue: Mutex<Queue>,
    draft: Draft,
}

struct Queue {
    sink: Sink,
    /// The number of the picture that is due.
    next: usize,
    early: BTreeMap<usize, Encoded>,
}

enum Sink {
    Gif(gif::Encoder<BufWriter<File>>),
    Mp4(Ffmpeg),
}

enum Encoded {
    Gif(gif::Frame<'static>),
    Rgb(Vec<[u8; 3]>),
}

impl Movie {
    /// The pictures a second that suit a turntable.
    pub const DEFAULT_RATE: u32 = 25;
    /// The most pictures a second. Browsers play no GIF faster than 50, so that is its limit.
    pub const MAX_RATE: u32 = 240;

    /// Whether `path` is named as a movie is.
    pub fn is_file_name(path: &Path) -> bool {
        ends_in(path, "gif") || ends_in(path, "mp4")
    }

    /// Starts a movie of pictures that have this `size`, with `rate` of them a second.
    ///
    /// # Errors
    /// If the name, the size or the rate will not do, the file cannot be written, or an MP4 has no `ffmpeg`.
    pub fn create(path: &Path, size: [u32; 2], rate: u32) -> Result<Self, MovieError> {
        if !Self::is_file_name(path) {
            return Err(MovieError::UnknownFormat);
        }
        let [Ok(width @ 1..), Ok(height @ 1..)] = size.map(u16::try_from) else { return Err(MovieError::BadShape) };
        if !(1..=Self::MAX_RATE).contains(&rate) {
            return Err(MovieError::BadShape);
        }
        let draft = Draft::of(path)?;
        let is_gif = ends_in(path, "gif");
        let sink = if is_gif {
            let mut encoder =
                gif::Encoder::new(BufWriter::new(draft.file()?), width, height, &[]).map_err(io::Error::other)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
            Sink::Gif(encoder)
        } else {
            Sink::Mp4(Ffmpeg::start(std::path::absolute(draft.path())?, size, rate)?)
        };
        Ok(Self { size, rate, is_gif, queue: Mutex::new(Queue { sink, next: 0, early: BTreeMap::new() }), draft })
    }

    /// What is being written, until it is finished.
    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    /// Adds the picture with this `number`, counted from zero. Threads may do so at once, and in any order.
    ///
    /// # Errors
    /// If its size is not the movie's, or writing fails.
    pub fn put(&self, number: usize, picture: &Picture) -> Result<(), MovieError> {
        if picture.size != self.size || picture.pixels.len() != self.size[0] as usize * self.size[1] as usize {
            return Err(MovieError::OtherSize(self.size));
        }
        let encoded = match self.is_gif {
            true => Encoded::Gif(self.gif_frame(number, picture)),
            false => {
                Encoded::Rgb(picture.pixels.iter().map(|&Color([red, green, blue, _])| [red, green, blue]).collect())
            }
        };
        let queue = &mut *self.queue.lock();
        queue.early.insert(number, encoded);
        while let Some(due) = queue.early.remove(&queue.next) {
            match (&mut queue.sink, due) {
                (Sink::Gif(gif), Encoded::Gif(frame)) => {
                    gif.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)?
                }
                (Sink::Mp4(ffmpeg), Encoded::Rgb(pixels)) => ffmpeg.write(pixels.as_flattened())?,
                _ => return Err(MovieError::UnknownFormat),
            }
            queue.next += 1;
        }
        Ok(())
    }

    /// Adds the next picture.
    ///
    /// # Errors
    /// As for [`put`](Self::put).
    pub fn push(&mut self, picture: &Picture) -> Result<(), MovieError> {
        let number = self.queue.get_mut().next;
        self.put(number, picture)
    }

    fn gif_frame(&self, number: usize, picture: &Picture) -> gif::Frame<'static> {
        // A GIF's pixel is either clear or opaque.
        let pixel = |&Color([red, green, blue, alpha]): &Color| [red, green, blue, if alpha < 128 { 0 } else { 255 }];
        let mut pixels: Vec<[u8; 4]> = picture.pixels.iter().map(pixel).collect();
        let [width, height] = self.size.map(|side| side as u16);
        let mut frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), PALETTE_SAMPLING);
        // Delays are whole hundredths of a second. Rounding the times keeps the errors from adding up.
        let start = |number: usize| number * 100 / self.rate as usize;
        frame.delay = (start(number + 1) - start(number)).max(2) as u16;
        frame.dispose = gif::DisposalMethod::Background;
        frame.make_lzw_pre_encoded();
        frame
    }

    /// Ends the movie, and puts the file in its place.
    ///
    /// # Errors
    /// If a picture is lacking, or writing fails.
    pub fn finish(self) -> Result<(), MovieError> {
        let Queue { sink, next, early } = self.queue.into_inner();
        if next == 0 || !early.is_empty() {
            return Err(MovieError::Gap(next));
        }
        match sink {
            Sink::Gif(gif) => gif.into_inner().map_err(io::Error::other)?.flush()?,
            Sink::Mp4(mut ffmpeg) => ffmpeg.end()?,
        }
        Ok(self.draft.commit()?)
    }
}

impl fmt::Debug for Movie {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Movie").field("size", &self.size).field("draft", &self.draft).finish_non_exhaustive()
    }
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

struct Ffmpeg {
    child: Child,
    /// What it says. A pipe that nobody reads would stop it.
    log: File,
}

impl Ffmpeg {
    /// `output` must be absolute, so that it is taken for neither an option nor an address.
    fn start(output: PathBuf, [width, height]: [u32; 2], rate: u32) -> Result<Self, MovieError> {
        let input = format!("-loglevel error -f rawvideo -pix_fmt rgb24 -s {width}x{height} -framerate {rate} -i -");
        let log = tempfile::tempfile()?;
        let mut command = Command::new("ffmpeg");
        command.args(input.split(' ')).args(MP4_OPTIONS.split_whitespace()).arg(output);
        match command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(MovieError::NoFfmpeg),
            child => Ok(Self { child: child?, log }),
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), MovieError> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe.into());
        // If it has ended, its own words say more than the broken pipe does.
        input.and_then(|input| input.write_all(bytes)).or_else(|error: io::Error| self.end().and(Err(error.into())))
    }

    fn end(&mut self) -> Result<(), MovieError> {
        let status = self.child.wait()?;
        if status.success() {
            return Ok(());
        }
        let mut said = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut said)?;
        let first_line = String::from_utf8_lossy(&said).lines().next().map(str::to_owned);
        Err(MovieError::Ffmpeg(first_line.unwrap_or_else(|| status.to_string())))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
