//! The Open Mining Format.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray, UInt32Array};
use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Malformed, TooLarge};
use gigacube::scene::{Content, Layer};
use gigacube::{Boxes, Color};
use parquet::basic::Compression;
use serde_json::{Value, json};

use super::containers::{gzip, zip};
use super::surfaces::{area, segments, triangles};
use super::typed::{batch, floats, parquet};
use super::{assert_refused, read};

/// A file of version 1. An object that is a list of numbers becomes a stored array.
fn first_version(mut objects: Value) -> Vec<u8> {
    let mut arrays = Vec::new();
    for object in objects.as_object_mut().unwrap().values_mut().filter(|object| object.is_array()) {
        let numbers = object.as_array().unwrap().iter().map(|number| number.as_f64().unwrap_or(f64::NAN));
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&numbers.flat_map(f64::to_le_bytes).collect::<Vec<u8>>()).unwrap();
        let packed = encoder.finish().unwrap();
        *object = json!({"__class__": "ScalarArray", "array": {"start": 60 + arrays.len(), "length": packed.len(), "dtype": "<f8"}});
        arrays.extend(packed);
    }
    let start = (60 + arrays.len() as u64).to_le_bytes();
    [b"\x84\x83\x82\x81", &[0; 48][..], &start, &arrays, objects.to_string().as_bytes()].concat()
}

pub fn project_one(change: fn(&mut Value)) -> Vec<u8> {
    let mut objects = json!({
        "p": {"__class__": "Project", "origin": [1000, 0, 0], "elements": ["blocks", "topo", "string"]},
        "blocks": {"name": "Pit", "geometry": "grid", "data": ["au", "rock"]},
        "grid": {"__class__": "VolumeGridGeometry", "origin": [0, 50, 0], "axis_u": [0, 1, 0], "axis_v": [-1, 0, 0],
                 "tensor_u": [10, 30], "tensor_v": [4], "tensor_w": [2, 2]},
        "au": {"__class__": "ScalarData", "name": "au", "location": "cells", "array": "grades", "colormap": "map"},
        "grades": [0.5, 1.5, null, 3.5],
        "map": {"gradient": "colors", "limits": [0, 4]},
        "rock": {"__class__": "MappedData", "name": "rock", "location": "cells", "array": "codes", "legends": ["l1", "l2"]},
        "codes": [1, 0, -1, 1],
        "l1": {"values": "colors"}, "colors": {"__class__": "ColorArray", "array": [[255, 0, 0], [0, 0, 255]]},
        "l2": {"values": "names"}, "names": {"__class__": "StringArray", "array": ["waste", "ore"]},
        "topo": {"name": "", "geometry": "sheet", "color": [0, 128, 0]},
        "sheet": {"__class__": "SurfaceGridGeometry", "tensor_u": [1, 2], "tensor_v": [3], "offset_w": "heights"},
        "heights": [5, 5, null, 5, 5, 5],
        "string": {"name": "Road", "geometry": "path", "data": ["along"]},
        "path": {"__class__": "LineSetGeometry", "vertices": "corners", "segments": "pairs"},
        "corners": [0, 0, 0, 0, 3, 4], "pairs": [1, 0],
        "along": {"__class__": "ScalarData", "name": "along", "location": "vertices", "array": "ends"}, "ends": [0, 5],
    });
    change(&mut objects);
    first_version(objects)
}

fn table(rows: &[&[f64]]) -> Vec<u8> {
    let column = |column: usize| (format!("c{column}"), floats(rows.iter().map(|row| row[column])));
    parquet(&RecordBatch::try_from_iter((0..rows[0].len()).map(column)).unwrap(), Compression::SNAPPY)
}

pub fn project_two(count: [u64; 3]) -> Vec<u8> {
    let array = |name: &str| json!({"filename": name});
    let grid = json!({"type": "Regular", "size": [8, 4, 2], "count": count});
    let rock = json!({"type": "Category", "values": array("codes"), "names": array("names"), "gradient": array("colors"),
                      "attributes": [{"name": "sg", "location": "Categories", "data": {"type": "Number", "values": array("two")}}]});
    let divided = json!({"name": "Divided",
        "geometry": {"type": "BlockModel", "orient": {"origin": [0, 0, 10]}, "grid": grid,
                     "subblocks": {"type": "Regular", "count": [4, 2, 1], "subblocks": array("parts")}},
        "attributes": [{"name": "parent", "location": "Primitives", "data": {"type": "Number", "values": array("four")}},
                       {"name": "rock", "location": "Subblocks", "data": rock},
                       {"name": "corner", "location": "Vertices", "data": {"type": "Number", "values": array("two")}}]});
    let whole = json!({"name": "Whole", "geometry": {"type": "BlockModel", "orient": {}, "grid": grid}});
    let index = json!({"origin": [100, 0, 0], "elements": [{"name": "Both", "geometry": {"type": "Composite", "elements": [divided, whole]}}]});
    let codes: ArrayRef = Arc::new(UInt32Array::from(vec![None, Some(1)]));
    let names: ArrayRef = Arc::new(StringArray::from(vec!["waste", "ore"]));
    zip(&[
        ("index.json.gz", gzip(index.to_string())),
        (
            "parts",
            table(&[&[1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 2.0, 1.0, 1.0], &[0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 4.0, 2.0, 1.0]]),
        ),
        ("four", table(&[&[0.5], &[1.5], &[2.5], &[3.5]])),
        ("two", table(&[&[2.25], &[3.75]])),
        ("colors", table(&[&[255.0, 0.0, 0.0], &[0.0, 0.0, 255.0]])),
        ("codes", parquet(&batch([("index", codes)]), Compression::SNAPPY)),
        ("names", parquet(&batch([("name", names)]), Compression::SNAPPY)),
    ])
}

fn boxes(layer: &Layer) -> &Boxes {
    let Content::Boxes(boxes) = &layer.content else { panic!("{} has no boxes", layer.name) };
    boxes
}

/// The colour of an item when the layer has this look.
fn color(layer: &Layer, look: &gigacube::Look, item: usize) -> Color {
    let look = look.resolve(&layer.content.attributes()).unwrap();
    look.color(Color::DEFAULT, |attribute| boxes(layer).attributes[attribute].values.value(item))
}

#[test]
fn version_one_counts_blocks_along_w_first() {
    let read = read(project_one(|_| {}));
    assert_eq!(read.centers()[1..3], [dvec3(998.0, 55.0, 3.0), dvec3(998.0, 75.0, 1.0)]);
    assert_eq!(read.json()["layers"][0]["bounds"], json!({"min": [996.0, 50.0, 0.0], "max": [1000.0, 90.0, 4.0]}));
    assert_eq!(read.numbers("au"), [Some(0.5), Some(1.5), None, Some(3.5)]);
    assert_eq!(read.labels("rock"), [Some("ore"), Some("waste"), None, Some("ore")]);
    let [blocks, topo, road] = &read.0.layers[..] else { panic!("{}", read.0.report) };
    assert_eq!(color(blocks, &gigacube::Look::color_by("rock"), 0), Color::rgb(0, 0, 255));
    let [red, green, blue, _] = color(blocks, &blocks.look, 0).0;
    assert!(red > blue && blue > 0 && green == 0);
    assert_eq!((topo.name.as_str(), triangles(topo).len(), area(topo)), ("element 1", 3, 6.0));
    assert_eq!(segments(road), [[dvec3(1000.0, 3.0, 4.0), dvec3(1000.0, 0.0, 0.0)]]);
    assert_eq!(boxes(road).attributes[0].values.get(0), Some(2.5));
}

#[test]
fn version_two_counts_along_u_first_and_gives_sub_blocks_their_parents_values() {
    let read = read(project_two([2, 1, 2]));
    assert_eq!(read.centers(), [dvec3(111.0, 1.0, 11.0), dvec3(104.0, 2.0, 13.0)]);
    assert_eq!(read.boxes().sizes.get(0).to_array(), [2.0; 3]);
    assert_eq!(read.numbers("parent"), [Some(1.5), Some(2.5)]);
    assert_eq!((read.labels("rock"), read.numbers("rock_sg")), (vec![None, Some("ore")], vec![None, Some(3.75)]));
    assert_eq!(color(&read.0.layers[0], &gigacube::Look::color_by("rock"), 1), Color::rgb(0, 0, 255));
    assert_eq!(boxes(&read.0.layers[1]).centers.get(1), dvec3(112.0, 2.0, 1.0));
    assert_eq!(read.0.report.warnings, ["in \"Divided\", these attributes are left out: \"corner\""]);
}

#[test]
fn a_wrong_element_is_named() {
    assert_refused(
        project_one(|all| all["grades"] = json!([1])),
        Malformed,
        &["\"Pit\"", "1 values of \"au\", and needs 4"],
    );
    assert_refused(project_one(|all| all["pairs"] = json!([0, 2])), Malformed, &["\"Road\"", "segment 0"]);
    assert_refused(project_one(|all| all["grid"]["axis_v"] = json!([1, 1, 0])), Malformed, &["right angles"]);
    assert_refused(project_two([1, 1, 4]), Malformed, &["\"Divided\"", "no parent"]);
    assert_refused(project_two([3000; 3]), TooLarge, &["cells"]);
    assert_refused(project_two([1 << 24; 3]), TooLarge, &["cells"]);
}
