//! DXF.

use gigacube::Color;
use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Malformed, TooLarge, Unsupported};
use gigacube::scene::Layer;

use super::surfaces::{area, colors, segments, triangles};
use super::{assert_refused, read};

/// The codes and values of a drawing, from words that are `code=value`, or else the kind of a record.
fn pairs(definitions: &str, entities: &str) -> Vec<(u16, String)> {
    let words = format!("SECTION 2=BLOCKS {definitions} ENDSEC SECTION 2=ENTITIES {entities} ENDSEC EOF");
    let pair = |word: &str| {
        word.split_once('=').map_or((0, word.into()), |(code, value)| (code.parse().unwrap(), value.into()))
    };
    words.split_whitespace().map(pair).collect()
}

pub fn text(definitions: &str, entities: &str) -> String {
    pairs(definitions, entities).iter().map(|(code, value)| format!("{code:3}\r\n{value}\r\n")).collect()
}

pub fn binary(definitions: &str, entities: &str) -> Vec<u8> {
    let mut file = b"AutoCAD Binary DXF\r\n\x1a\0".to_vec();
    for (code, value) in pairs(definitions, entities) {
        file.extend(code.to_le_bytes());
        match code {
            10..=59 | 210..=239 => file.extend(value.parse::<f64>().unwrap().to_le_bytes()),
            60..=79 => file.extend(value.parse::<i16>().unwrap().to_le_bytes()),
            90..=99 | 420 => file.extend(value.parse::<i32>().unwrap().to_le_bytes()),
            _ => file.extend(value.bytes().chain([0])),
        }
    }
    file
}

fn only_layer(definitions: &str, entities: &str) -> Layer {
    let mut read = read(text(definitions, entities));
    assert_eq!(read.0.layers.len(), 1, "{}", read.0.report);
    read.0.layers.remove(0)
}

pub const DEFINITIONS: &str = "LAYER 2=Pit 62=1 LAYER 2=old 62=-3 BLOCK 2=peg 10=1 LINE 8=0 10=1 11=2 ENDBLK";
pub const ENTITIES: &str = "3DFACE 8=Pit 10=0 20=7000000.001 11=2 21=7000000.001 12=2 22=7000003.001 13=2 23=7000003.001 \
    POLYLINE 8=PIT 70=64 VERTEX 70=192 VERTEX 70=192 10=2 VERTEX 70=192 10=2 30=2 VERTEX 70=192 30=2 \
    VERTEX 70=128 71=1 72=-2 73=3 74=4 62=5 SEQEND \
    POLYLINE 8=Pit 70=9 VERTEX 70=32 VERTEX 70=32 10=1 VERTEX 70=32 30=5 SEQEND \
    LWPOLYLINE 8=old 38=12 10=0 20=0 10=3 20=4 TEXT 8=notes 1=Pit LINE 8=frame 67=1 11=297 \
    INSERT 8=caf\\U+00E9 2=PEG 10=10 41=3 50=90 70=2 44=5";

#[test]
fn each_layer_of_a_drawing_gives_its_faces_and_lines() {
    for file in [text(DEFINITIONS, ENTITIES).into(), binary(DEFINITIONS, ENTITIES)] {
        let read = read(file);
        let names: Vec<(&str, bool)> = read.0.layers.iter().map(|layer| (layer.name.as_str(), layer.visible)).collect();
        assert_eq!(names, [("café", true), ("old", false), ("Pit", true), ("Pit lines", true)]);
        let [pegs, old, faces, lines] = &read.0.layers[..] else { unreachable!() };
        assert_eq!(
            segments(pegs),
            [[dvec3(10.0, 0.0, 0.0), dvec3(10.0, 3.0, 0.0)], [dvec3(10.0, 5.0, 0.0), dvec3(10.0, 8.0, 0.0)]]
        );
        assert_eq!(segments(old), [[dvec3(0.0, 0.0, 12.0), dvec3(3.0, 4.0, 12.0)]]);
        assert_eq!(colors(faces), [Color::rgb(255, 0, 0), Color::rgb(0, 0, 255), Color::rgb(0, 0, 255)]);
        assert_eq!(segments(lines)[2], [dvec3(0.0, 0.0, 5.0), dvec3(0.0, 0.0, 0.0)]);
        assert_eq!(read.json()["bounds"]["max"][1], 7_000_003.001);
        assert_eq!(read.0.report.warnings, ["these entities are left out: 1 TEXT, 1 in paper space"]);
    }
}

#[test]
fn curves_follow_their_circles() {
    for (entity, center, through) in [
        ("LWPOLYLINE 10=1 20=0 42=1 10=5 20=0", dvec3(3.0, 0.0, 0.0), dvec3(3.0, -2.0, 0.0)),
        // Seen from below, X runs the other way.
        ("ARC 10=3 30=1 40=2 50=270 51=90 230=-1", dvec3(-3.0, 0.0, -1.0), dvec3(-5.0, 0.0, -1.0)),
        ("CIRCLE 30=4 40=2 210=1 230=0", dvec3(4.0, 0.0, 0.0), dvec3(4.0, 0.0, 2.0)),
        ("ELLIPSE 21=2 40=1 41=0 42=3.141592653589793", dvec3(0.0, 0.0, 0.0), dvec3(-2.0, 0.0, 0.0)),
        (
            "SPLINE 71=2 40=0 40=0 40=0 40=1 40=1 40=1 41=1 41=0.70710678 41=1 10=2 20=0 10=2 20=2 10=0 20=2",
            dvec3(0.0, 0.0, 0.0),
            dvec3(2.0, 2.0, 0.0).normalize() * 2.0,
        ),
    ] {
        let ends = segments(&only_layer("", entity)).concat();
        assert!(ends.iter().all(|end| (end.distance(center) - 2.0).abs() < 2e-3), "{entity}");
        assert!(ends.iter().any(|end| end.distance(through) < 2e-3), "{entity}");
    }
}

#[test]
fn every_kind_of_mesh_covers_its_area() {
    let grid =
        "POLYLINE 70=16 71=2 72=3 VERTEX VERTEX 20=1 VERTEX 20=3 VERTEX 10=2 VERTEX 10=2 20=1 VERTEX 10=2 20=3 SEQEND";
    let mesh = "MESH 92=4 10=0 10=2 10=2 20=3 10=0 20=3 93=5 90=4 90=0 90=1 90=2 90=3 94=0 90=0";
    for (entity, count) in [(grid, 4), (mesh, 2), ("SOLID 11=2 22=3 13=2 23=3", 2)] {
        let layer = only_layer("", entity);
        assert_eq!((triangles(&layer).len(), area(&layer)), (count, 6.0), "{entity}");
    }
}

#[test]
fn a_wrong_drawing_is_refused() {
    assert_refused(text("", "LINE 11=far"), Malformed, &["line 14", "\"far\""]);
    assert_refused(&text(DEFINITIONS, ENTITIES)[..600], Malformed, &["cut short"]);
    assert_refused(text("", "TEXT 1=a"), Unsupported, &["nothing that can be drawn", "1 TEXT"]);
    assert_refused(text("BLOCK 2=a INSERT 2=a ENDBLK", "INSERT 2=a"), TooLarge, &["16 deep"]);
    assert_refused(text("BLOCK 2=a POINT ENDBLK", "INSERT 2=a 70=30000 71=30000"), TooLarge, &["far more"]);
}

#[test]
fn a_warning_names_what_an_entity_is_drawn_without() {
    let warnings = |entity: &str| read(text("", entity)).0.report.warnings.concat();
    for (entity, lost) in [
        ("LWPOLYLINE 43=2 10=0 10=3", "width"),
        ("LWPOLYLINE 10=0 41=2 10=3", "width"),
        ("POLYLINE VERTEX 40=2 VERTEX 10=3 SEQEND", "width"),
        ("LINE 39=2 11=3", "thickness"),
        ("SPLINE 11=0 11=1 21=1 11=2", "fit points"),
    ] {
        assert!(warnings(entity).ends_with(lost), "{entity}");
    }
    assert_eq!(warnings("LWPOLYLINE 43=0 39=0 10=0 10=3 CIRCLE 40=2"), "");
}

#[test]
fn comments_count_each_time_that_their_block_is_placed() {
    let block = format!("BLOCK 2=a POINT 999={} ENDBLK", "-".repeat(1 << 16));
    assert_refused(text(&block, "INSERT 2=a 70=5000"), TooLarge, &["far more"]);
}
