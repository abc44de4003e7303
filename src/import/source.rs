//! The bytes of an input.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::Fault;
use super::options::{Progress, ProgressCallback, ReadOptions};
use super::text::quoted;
use super::wide_file::WideFile;
use crate::memory;

/// The most that is taken from a pipe or a device, which has no length and may never end.
const MAX_PIPED_BYTES: u64 = 2 << 30;
/// Bytes read from the system at a time, unless a reader asks for more.
const BUFFER_BYTES: usize = 1 << 16;
/// What follows the extension of a compressed file.
const PACKED_SUFFIXES: [&str; 6] = [".bz2", ".gz", ".gzip", ".xz", ".zst", ".zstd"];

/// An input that can be read from its start any number of times. A clone copies none of it.
#[derive(Clone)]
pub(super) struct Source {
    /// For a file in an archive, the archive's path and then its own.
    pub path: PathBuf,
    /// The length in bytes.
    pub len: u64,
    /// How many times it was unpacked from something else.
    pub depth: u32,
    /// The content, unless it is read from `path`.
    memory: Option<Bytes>,
    home: Home,
    progress: Option<ProgressCallback>,
}

/// Where the files are that a file names.
#[derive(Clone)]
enum Home {
    /// It came from memory or a pipe.
    Nowhere,
    Disk,
    Archive(Arc<BTreeMap<PathBuf, Bytes>>),
}

impl AsRef<Path> for Source {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

impl Source {
    pub fn file(path: &Path, options: &ReadOptions) -> Result<Self, Fault> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return Err(Fault::unsupported("is a folder").help("name the files in it"));
        }
        if metadata.is_file() {
            let empty = Self::memory(path, Vec::new(), options);
            return Ok(Self { len: metadata.len(), memory: None, home: Home::Disk, ..empty });
        }
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_PIPED_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_PIPED_BYTES {
            let cause = format!("gives more than {} GiB, the limit for a pipe", MAX_PIPED_BYTES >> 30);
            return Err(Fault::too_large(cause).help("save it to a file"));
        }
        Ok(Self::memory(path, bytes, options))
    }

    pub fn memory(path: &Path, bytes: Vec<u8>, options: &ReadOptions) -> Self {
        Self {
            path: path.into(),
            len: bytes.len() as u64,
            depth: 0,
            memory: Some(bytes.into()),
            home: Home::Nowhere,
            progress: options.progress.clone(),
        }
    }

    /// The same file, as the `bytes` that it unpacks to.
    pub fn holding(&self, bytes: Bytes) -> Self {
        Self { len: bytes.len() as u64, depth: self.depth + 1, memory: Some(bytes), ..self.clone() }
    }

    /// The `files` that it holds as an archive, by their names in it. They may name each other.
    pub fn members(&self, files: impl Iterator<Item = (PathBuf, Bytes)>) -> Vec<Self> {
        let files: Arc<BTreeMap<_, _>> = Arc::new(files.map(|(name, bytes)| (self.path.join(name), bytes)).collect());
        let member = |(path, bytes): (&PathBuf, &Bytes)| Self {
            path: path.clone(),
            home: Home::Archive(files.clone()),
            ..self.holding(bytes.clone())
        };
        files.iter().map(member).collect()
    }

    /// The same, with no reports of progress: for a reader that does not go from start to end.
    pub fn quiet(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }

    /// The file's name without its folders, which names its layer.
    pub fn name(&self) -> String {
        name_of(&self.path)
    }

    /// The extension in lower case, and of a compressed file the one before: `csv` for `Pit.CSV.gz`.
    pub fn extension(&self) -> String {
        let name = self.name().to_lowercase();
        let plain = PACKED_SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
        Path::new(plain).extension().unwrap_or_default().to_string_lossy().into()
    }

    /// The file that this one names, in its own folder or below. A file from a stranger can reach nothing else.
    pub fn beside(&self, name: &str) -> Result<Self, Fault> {
        let outside = || {
            Fault::unsupported(format!(
                "names the file {}, which is outside its folder and so is not read",
                quoted(name)
            ))
            .help("keep the two in one folder, and name it without a path")
        };
        let missing = || {
            Fault::malformed(format!("names the file {}, which is missing", quoted(name)))
                .help("keep the two in one folder, under their names")
        };
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let path = folder.join(inner_path(name).ok_or_else(outside)?);
        match &self.home {
            Home::Nowhere => Err(missing()),
            Home::Archive(files) => {
                let bytes = files.get(&path).ok_or_else(missing)?.clone();
                Ok(Self { path, ..self.holding(bytes) })
            }
            Home::Disk => {
                let target = path.canonicalize().ok().filter(|target| target.is_file()).ok_or_else(missing)?;
                // Caches keep every file as a link into one store, so the folder that this file links to counts too.
                let folders = [folder.join(".").canonicalize()?, self.path.canonicalize()?.with_file_name("")];
                if !folders.iter().any(|folder| target.starts_with(folder)) {
                    return Err(outside());
                }
                Ok(Self { path, len: target.metadata()?.len(), memory: None, ..self.clone() })
            }
        }
    }

    /// A reader at the start, which reports its progress.
    pub fn open(&self) -> io::Result<BufReader<Stream>> {
        let inner: Box<dyn ReadSeek> = match &self.memory {
            Some(bytes) => Box::new(Cursor::new(bytes.clone())),
            None => Box::new(WideFile(File::open(&self.path)?)),
        };
        let stream = Stream { inner, at: Progress { done: 0, total: self.len }, progress: self.progress.clone() };
        Ok(BufReader::with_capacity(BUFFER_BYTES, stream))
    }

    /// The text, with UTF-16 turned into UTF-8. Other bytes pass, and are decoded where they become a name or a label.
    pub fn open_text(&self) -> io::Result<impl Read + Send + use<>> {
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.open()?))
    }

    /// Up to `limit` bytes from the start.
    pub fn head(&self, limit: u64) -> Result<Vec<u8>, Fault> {
        memory::check(self.len.min(limit))?;
        let mut bytes = Vec::with_capacity(self.len.min(limit) as usize);
        self.open()?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// `length` bytes from `start` on, which columns may go on sharing.
    ///
    /// A file is copied and never mapped: its writer may cut or change it while it is shown, which would crash a program
    /// that had mapped it, or on Windows would fail.
    pub fn bytes(&self, start: u64, length: u64) -> Result<Bytes, Fault> {
        match &self.memory {
            Some(bytes) if start + length <= self.len => Ok(bytes.slice(start as usize..(start + length) as usize)),
            _ => read_exactly(&mut self.open_at(start)?, length),
        }
    }

    /// As [`open`](Self::open), at a later byte.
    pub fn open_at(&self, start: u64) -> io::Result<BufReader<Stream>> {
        let mut reader = self.open()?;
        reader.seek(SeekFrom::Start(start))?;
        Ok(reader)
    }
}

/// The last part of `path`.
pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// `name` as a path, with either kind of slash, unless it could lead out of the folder that it starts in.
pub(super) fn inner_path(name: &str) -> Option<PathBuf> {
    let name = name.replace('\\', "/");
    let steps = Path::new(&name).components().filter(|step| *step != Component::CurDir);
    steps.map(|step| (matches!(step, Component::Normal(_)) && !name.contains(':')).then_some(step)).collect()
}

/// The next `length` bytes of `reader`, if there is memory for them.
pub(super) fn read_exactly(reader: &mut dyn Read, length: u64) -> Result<Bytes, Fault> {
    /// How much is read between two reports of progress.
    const STEP_BYTES: usize = 1 << 26;
    memory::check(length)?;
    let mut bytes = memory::zeroed(length as usize);
    bytes.chunks_mut(STEP_BYTES).try_for_each(|step| reader.read_exact(step))?;
    Ok(bytes.into())
}

trait ReadSeek: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> ReadSeek for T {}

/// An open [`Source`].
pub(super) struct Stream {
    inner: Box<dyn ReadSeek>,
    at: Progress,
    progress: Option<ProgressCallback>,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.at.done += count as u64;
        if let Some(ProgressCallback(callback)) = &self.progress {
            callback(Progress { done: self.at.done.min(self.at.total), ..self.at });
        }
        Ok(count)
    }
}

impl Seek for Stream {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.at.done = self.inner.seek(position)?;
        Ok(self.at.done)
    }
}
