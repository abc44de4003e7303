//! Inputs that are compressed, or in a ZIP archive.

use std::io::{Cursor, Write};

use gigacube::import::FaultKind::{Malformed, TooLarge, Unsupported};
use gigacube::import::{self, Format, ReadOptions, read_bytes};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{assert_refused, read};

const TABLE: &str = "x,y,z,au\n5,5,5,0.5\n15,5,5,1.5\n";

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zip(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_packed_table_reads_as_the_plain_one() {
    let (start, end) = TABLE.split_at(12);
    let litter = [("__MACOSX/._pit.csv", "\0"), ("models/pit.csv", TABLE), (".DS_Store", "\0")];
    for file in [
        gzip(TABLE),
        [gzip(start), gzip(end)].concat(),
        zstd::encode_all(TABLE.as_bytes(), 1).unwrap(),
        [start, end].map(|part| bzip2(part.as_bytes())).concat(),
        [start, end].map(|part| xz(part.as_bytes())).concat(),
        zip(&litter),
        gzip(zip(&[("pit", gzip(TABLE))])),
    ] {
        let read = read(file);
        assert_eq!(read.boxes(), super::read(TABLE).boxes());
        assert_eq!((read.0.report.format, read.0.report.warnings.len()), (Format::Table, 0));
    }
}

#[test]
fn each_input_of_an_archive_is_a_layer() {
    let far = "x,y,z,cu\n100,0,0,1\n101,0,0,2\n102,0,0,3\n";
    let info = read(zip(&[("pit10.csv", far), ("pit2.csv", TABLE), ("notes.txt", "Dear Ann")])).json();
    let layers = info["layers"].as_array().unwrap();
    assert_eq!(
        layers.iter().map(|layer| layer["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["pit2.csv", "pit10.csv"]
    );
    assert_eq!([&info["count"], &layers[0]["count"], &layers[1]["count"]], [5, 2, 3]);
    assert_eq!([&info["bounds"]["max"][0], &layers[0]["bounds"]["max"][0]], [102.5, 20.0]);
    assert_eq!(layers[1]["attributes"][0]["name"], "cu");
    assert_eq!(info["warnings"][0], "1 file is not read: notes.txt");
}

#[test]
fn an_error_names_the_file_inside_the_archive() {
    let file = zip(&[("good.csv", TABLE), ("bad.csv", "x,y,z\n1,2,3\n1,oops,3\n1,2,4\n")]);
    let error = read_bytes("site.zip", file, &ReadOptions::default()).unwrap_err();
    assert_eq!(error.path, std::path::Path::new("site.zip").join("bad.csv"));
    assert!(error.to_string().contains("line 3"), "{error}");
}

#[test]
fn a_cut_or_changed_container_is_refused() {
    for file in [gzip(TABLE), zstd::encode_all(TABLE.as_bytes(), 1).unwrap(), zip(&[("pit.csv", TABLE)])] {
        (4..file.len()).for_each(|length| assert_refused(&file[..length], Malformed, &[]));
    }
    for file in [bzip2, xz].map(|pack| pack(TABLE.as_bytes())) {
        (10..file.len()).for_each(|length| assert_refused(&file[..length], Malformed, &[]));
    }
    let mut changed = gzip(TABLE);
    *changed.iter_mut().nth_back(5).unwrap() ^= 1;
    assert_refused(changed, Malformed, &["damaged"]);
    assert_refused(zip(&[("a.txt", "a"), ("b.doc", "b")]), Unsupported, &["no input among: a.txt, b.doc"]);
}

#[test]
fn nesting_and_unpacked_size_have_limits() {
    assert_refused(gzip(gzip(gzip(gzip(TABLE)))), TooLarge, &["3 times"]);
    let mut file = zip(&[("a.csv", TABLE), ("b.csv", TABLE)]);
    let entries: Vec<usize> = (0..file.len()).filter(|&at| file[at..].starts_with(b"PK\x01\x02")).collect();
    entries.iter().for_each(|at| file[at + 24..at + 28].copy_from_slice(&0xf000_0000_u32.to_le_bytes()));
    assert_refused(file, TooLarge, &["4 GiB"]);
}

/// A triangle whose corners are in the file that `uri` names.
fn model(uri: &str) -> Vec<u8> {
    let model = serde_json::json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": uri, "byteLength": 36}],
    });
    model.to_string().into()
}

fn corners() -> Vec<u8> {
    [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn files_of_an_archive_find_each_other() {
    assert_eq!(read(zip(&[("in/a.gltf", model("data/a.bin")), ("in/data/a.bin", corners())])).json()["triangles"], 1);
    assert_refused(zip(&[("in/a.gltf", model("../a.bin")), ("a.bin", corners())]), Unsupported, &["outside"]);
}

#[test]
#[cfg(unix)]
fn a_link_does_not_lead_out_of_the_folder() {
    let top = tempfile::tempdir().unwrap();
    let inner = top.path().join("inner");
    std::fs::create_dir(&inner).unwrap();
    std::fs::write(inner.join("a.gltf.gz"), gzip(model("a.bin"))).unwrap();
    std::fs::write(top.path().join("secret"), corners()).unwrap();
    std::os::unix::fs::symlink("../secret", inner.join("a.bin")).unwrap();
    let open = || import::read(inner.join("a.gltf.gz"), &ReadOptions::default());
    assert!(open().unwrap_err().to_string().contains("outside its folder"));
    std::fs::rename(top.path().join("secret"), inner.join("a.bin")).unwrap();
    assert_eq!(open().unwrap().report.count, 1);
}
