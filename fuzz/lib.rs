//! What the targets share.

use std::io::{Cursor, Write};

use gigacube::import::{ReadOptions, read_bytes};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Reads a file and describes it. Whatever comes of it must print as plain text.
pub fn read(name: &str, bytes: &[u8]) {
    let result = read_bytes(name, bytes.into(), &ReadOptions::default());
    let text = result.map_or_else(|error| error.to_string(), |imported| imported.info().to_string());
    assert!(!text.chars().any(|character| character.is_control() && character != '\n'));
}

/// An archive of `files`, whose checksums are right whatever they hold.
pub fn zip<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
