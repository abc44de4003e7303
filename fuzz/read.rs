//! Any file ends in sound layers or in an error, and either prints as plain text. `FORMAT` names the parser to try.
//!
//! An input is a whole file, so small real files are its seeds. Where a format has several files or checksums, the
//! input holds each member as a line `@@ NAME` and its bytes, and is made into an archive.
#![no_main]

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use flate2::{Compression, write::GzEncoder};
use gigacube::import::{DecimalMark, LayerKind, ReadOptions, read_bytes};
use libfuzzer_sys::{Corpus, fuzz_target};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const MEMBER: &[u8] = b"@@ ";

/// Each format's name, a file's name, and the starts that keep an input with that parser.
const FORMATS: &[(&str, &str, &[&[u8]])] = &[
    ("arrow", "blocks.arrow", &[b"ARROW1", b"\xff\xff\xff\xff"]),
    ("drillholes", "holes.zip", &[MEMBER]),
    ("dxf", "pit.dxf", &[b""]),
    ("gltf", "model.gltf", &[b"glTF", b"{"]),
    ("las", "survey.las", &[b"LASF"]),
    ("nifti", "scan.nii", &[b"\x5c\x01\0\0", b"\0\0\x01\x5c", b"\x1c\x02\0\0", b"\0\0\x02\x1c"]),
    ("nrrd", "scan.nrrd", &[b"NRRD000", b"@@ scan.nhdr\nNRRD000"]),
    ("numpy", "cells.npz", &[b"\x93NUMPY", MEMBER]),
    ("obj", "model.obj", &[b""]),
    ("octomap", "map.ot", &[b"# Octomap OcTree"]),
    ("omf", "pit.omf", &[b"\x84\x83\x82\x81", b"@@ index.json.gz\n"]),
    ("parquet", "blocks.parquet", &[b"PAR1"]),
    ("pcd", "cloud.pcd", &[b"# .PCD"]),
    ("ply", "mesh.ply", &[b"ply"]),
    ("stl", "model.stl", &[b""]),
    ("table", "blocks.csv", &[b""]),
    ("tiff", "stack.tif", &[b"II", b"MM"]),
    ("vox", "scene.vox", &[b"VOX "]),
    ("vtk", "grid.vtk", &[b"# vtk DataFile", b"<"]),
    ("workbook", "blocks.xlsx", &[MEMBER]),
];

static CHOSEN: LazyLock<(&str, &[&[u8]])> = LazyLock::new(|| {
    // The readers catch the panics of other crates' decoders, so only one that escapes is a finding.
    drop(std::panic::take_hook());
    // Handing work to other threads would take longer than reading such small files.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool");
    let name = std::env::var("FORMAT").unwrap_or_default();
    let (_, file, starts) = FORMATS.iter().find(|format| format.0 == name).expect("FORMAT is a name in FORMATS");
    (*file, *starts)
});

fuzz_target!(|input: &[u8]| -> Corpus {
    let (file, starts) = *CHOSEN;
    if !starts.iter().any(|start| input.starts_with(start)) {
        return Corpus::Reject;
    }
    let bytes = if input.starts_with(MEMBER) { archive(input) } else { input.into() };
    let text = match read_bytes(file, bytes, &options(input.len())) {
        Ok(imported) => {
            for layer in &imported.layers {
                layer.look.resolve(&layer.content.attributes()).expect("the default look suits its layer");
            }
            imported.info().to_string()
        }
        Err(error) => error.to_string(),
    };
    assert!(!text.chars().any(|character| character.is_control() && character != '\n'), "{text:?}");
    Corpus::Keep
});

/// The input's length chooses the options.
fn options(length: usize) -> ReadOptions {
    let mut options = ReadOptions::default();
    match length % 16 {
        0 => options.kind = Some(LayerKind::Voxels),
        1 => options.kind = Some(LayerKind::Boxes),
        2 => options.voxel_size = Some(2.0),
        3 => options.rotate_z = Some(30.0),
        4 => options.position = Some(["2", "x", "0"].map(String::from)),
        5 => options.decimal = Some(DecimalMark::Comma),
        6 => options.array = Some("all".into()),
        7 => options.array = Some("1".into()),
        _ => {}
    }
    options
}

/// An archive of the members of `input`, whose checksums are right whatever they hold.
fn archive(input: &[u8]) -> Vec<u8> {
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let starts: Vec<usize> = memchr::memmem::find_iter(input, MEMBER).chain([input.len()]).collect();
    for ends in starts.windows(2) {
        let mut parts = input[ends[0] + MEMBER.len()..ends[1]].splitn(2, |&byte| byte == b'\n');
        let name = String::from_utf8_lossy(parts.next().unwrap_or_default());
        let bytes = parts.next().unwrap_or_default();
        if archive.start_file(&*name, stored).is_err() {
            continue;
        }
        let written = match name.ends_with(".gz") {
            true => GzEncoder::new(&mut archive, Compression::none()).write_all(bytes),
            false => archive.write_all(bytes),
        };
        written.expect("memory takes any bytes");
    }
    archive.finish().expect("memory takes any bytes").into_inner()
}
