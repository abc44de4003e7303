//! PLY, and points binned into voxels.

use fastrand::Rng;
use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Malformed, TooLarge};
use gigacube::import::{Format, LayerKind, ReadOptions};
use gigacube::{Bounds, Color};

use super::model::Model;
use super::{assert_refused, assert_refused_with, read, read_with};

pub const ENCODINGS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// A PLY file from the lines that declare its elements, and rows of doubles and then bytes.
pub fn ply(encoding: &str, elements: &str, rows: &[(Vec<f64>, Vec<u8>)]) -> Vec<u8> {
    let mut file = format!("ply\r\nformat {encoding} 1.0\r\ncomment café\r\n{elements}end_header\n").into_bytes();
    for (doubles, bytes) in rows {
        if encoding == "ascii" {
            let cells = doubles.iter().map(f64::to_string).chain(bytes.iter().map(u8::to_string));
            file.extend((cells.collect::<Vec<_>>().join(" ") + " \n").bytes());
        } else {
            let spell = if encoding.contains("big") { f64::to_be_bytes } else { f64::to_le_bytes };
            file.extend(doubles.iter().copied().flat_map(spell).chain(bytes.iter().copied()));
        }
    }
    file
}

pub fn element(name: &str, count: usize, doubles: &str, bytes: &str) -> String {
    let declare = |kind, names: &str| {
        names.split_whitespace().map(|name| format!("property {kind} {name}\n")).collect::<String>()
    };
    format!("element {name} {count}\n{}{}", declare("double", doubles), declare("uchar", bytes))
}

pub fn model_ply(model: &Model, encoding: &str) -> Vec<u8> {
    let faces = |name| format!("element {name} 1\nproperty list uchar uchar corners\n");
    let vertices = element("vertex", model.blocks.len(), "x y z grade", "diffuse_red diffuse_green diffuse_blue");
    let face = vec![(vec![], vec![3, 0, 1, 2])];
    let rows = model
        .each(|block| (block.center.extend(block.grade.unwrap_or(f64::NAN)).to_array().into(), block.color.into()));
    ply(encoding, &[faces("edge"), vertices, faces("patch")].concat(), &[face.clone(), rows, face].concat())
}

#[test]
fn ply_gives_the_same_boxes_in_each_encoding() {
    for (seed, encoding) in (0..9).zip(ENCODINGS.into_iter().cycle()) {
        let model = Model::new(&mut Rng::with_seed(seed), if seed < 3 { 32 } else { 5 });
        let read = read(model_ply(&model, encoding));
        model.assert_is(&read);
        assert_eq!(read.colors(), model.each(|block| Color::from(block.color)));
    }
}

#[test]
fn ply_text_may_have_any_line_end() {
    for line_end in ["\n", "\r\n", "\r"] {
        let file =
            format!("ply\nformat ascii 1.0\n\n{}end_header\n1 2 3\n\n4 5 6\n", element("vertex", 2, "x y z", ""));
        assert_eq!(read(file.replace('\n', line_end)).centers()[1].z, 6.0);
    }
}

#[test]
fn open3d_grids_are_voxels_in_their_place() {
    let elements = [
        element("origin", 1, "x y z", ""),
        element("voxel_size", 1, "val", ""),
        element("vertex", 2, "x y z", "red green blue"),
    ];
    let rows = [
        (vec![10.0, 20.0, -1.0], vec![]),
        (vec![0.25], vec![]),
        (vec![0.0, 0.0, 2.0], vec![1, 0, 1]),
        (vec![8.0, 4.0, 2.0], vec![9, 8, 7]),
    ];
    for encoding in ENCODINGS {
        let file = ply(encoding, &elements.concat(), &rows);
        let expected = Bounds::new([10.0, 20.0, -0.5], [12.25, 21.25, -0.25]);
        let grid = read(file.clone());
        assert_eq!((grid.voxels().bounds(), grid.voxels().len()), (expected, 2));
        let boxes = read_with(file, &ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() });
        assert_eq!(
            (boxes.boxes().bounds(), boxes.colors()),
            (expected, vec![Color::rgb(1, 0, 1), Color::rgb(9, 8, 7)])
        );
    }
}

#[test]
fn damaged_ply_is_refused_with_its_place() {
    let row = [(vec![1.0, 2.0, 3.0], vec![])];
    for encoding in ENCODINGS {
        let file = ply(encoding, &element("vertex", 4_000_000_000_000, "x y z", ""), &row);
        assert_refused(file, Malformed, &["cut short", "promises 4000000000000 points"]);
    }
    assert_refused(ply("ascii", &element("vertex", 1, "x y z x", ""), &row), Malformed, &["twice"]);
    assert_refused(
        ply("ascii", "element vertex 1\nproperty wide x\n", &row),
        Malformed,
        &["line 5", "property wide x"],
    );
    let file = [ply("ascii", &element("vertex", 2, "x y z", ""), &row), b"1 two 3\n".into()].concat();
    assert_refused(file, Malformed, &["line 10: column \"y\" holds \"two\""]);
}

#[test]
fn ply_headers_may_be_spaced_and_spelt_loosely() {
    let file = "ply \nformat  ascii 1.0 \nobj_info\n  Element Vertex 2\t\nproperty float32 x \nproperty half y\n\
        property int64 z\nproperty float scalar_Scan angle\nend_header \n1 2 3 9 \n4 5 6 8 \n";
    let read = read(file);
    assert_eq!(read.0.report.format, Format::Ply);
    assert_eq!(read.centers(), [dvec3(1.0, 2.0, 3.0), dvec3(4.0, 5.0, 6.0)]);
    assert_eq!(read.numbers("scalar_Scan angle"), [Some(9.0), Some(8.0)]);
}

#[test]
fn lists_among_a_vertex_s_properties_are_passed_over() {
    let elements = element("vertex", 2, "x y z", "") + "property list uchar uchar cameras\nproperty uchar label\n";
    let rows = [(vec![1.0, 2.0, 3.0], vec![2, 70, 71, 5]), (vec![4.0, 5.0, 6.0], vec![0, 6])];
    for encoding in ENCODINGS {
        let read = read(ply(encoding, &elements, &rows));
        assert_eq!(read.centers(), [dvec3(1.0, 2.0, 3.0), dvec3(4.0, 5.0, 6.0)]);
        assert_eq!(read.names(), ["label"]);
        assert_eq!(read.numbers("label"), [Some(5.0), Some(6.0)]);
    }
    let short = [rows[0].clone(), (vec![4.0, 5.0, 6.0], vec![3, 70, 6])];
    assert_refused(ply("ascii", &elements, &short), Malformed, &["line 12"]);
}

#[test]
fn voxel_size_bins_points_and_merges_their_values() {
    let table = "x,y,z,r,g,b,au,rock\n-0.1,0,0,10,0,0,1,a\n-1.9,1.9,0,20,0,0,,b\n-1,1,1,60,0,0,2,b\n4,0,0,0,9,0,5,a";
    let binned = |size| ReadOptions { voxel_size: Some(size), ..ReadOptions::default() };
    let read = read_with(table, &binned(2.0));
    assert_eq!(read.voxels().bounds(), Bounds::new([-2.0, 0.0, 0.0], [6.0, 2.0, 2.0]));
    assert_eq!(read.names(), ["au", "rock", "points"]);
    let voxels =
        read.voxels().iter().map(|(_, voxel)| (voxel.color(), [0, 1, 2].map(|index| voxel.value(index).unwrap())));
    assert_eq!(
        voxels.collect::<Vec<_>>(),
        [(Color::rgb(30, 0, 0), [1.5, 1.0, 3.0]), (Color::rgb(0, 9, 0), [5.0, 0.0, 1.0])]
    );
    assert_refused_with(table, &binned(1e-9), TooLarge, &["larger `voxel_size`"]);
}
