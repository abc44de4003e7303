//! NRRD.

use gigacube::import::FaultKind::{Malformed, Unsupported};
use gigacube::import::ReadOptions;

use super::super::containers::bzip2;
use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, read, read_with};
use super::{array, counting, gzip, read_among};

const CUBE: &str = "type: uchar\ndimension: 3\nsizes: 2 2 2\n";

fn nrrd(fields: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("NRRD0004\n# a comment\n{fields}\n\n").as_bytes(), data.as_ref()].concat()
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let shorts: Vec<u8> = (1..=8_i16).flat_map(i16::to_be_bytes).collect();
    let fields = |more: &str| format!("type: signed short\ndimension: 3\nsizes: 2 2 2\nendian: big\n{more}");
    let skipped = [b"abc".as_slice(), &shorts].concat();
    for file in [
        nrrd(&fields("encoding: raw"), &shorts),
        nrrd(&fields("encoding: raw\nline skip: 1\nbyte skip: 3"), [b"title\n".as_slice(), &skipped].concat()),
        nrrd(&fields("encoding: raw\nbyteskip: -1"), &skipped),
        nrrd(&fields("encoding: gzip\nbyte skip: 3"), gzip(&skipped)),
        nrrd(&fields("encoding: bzip2"), bzip2(&shorts)),
        nrrd(&fields("Encoding: ASCII"), "1 2 3\r\n4 5\t6 7 8"),
        nrrd(&fields("encoding: hex"), "00010002 00030004\n0005000600070008"),
    ] {
        assert_eq!(read(file).in_order(), counting(1..=8));
    }
}

#[test]
fn directions_spacings_and_minima_place_the_cells() {
    let placed = |fields: &str| read(nrrd(&format!("{CUBE}encoding: txt\n{fields}"), "1 2 3 4 5 6 7 8"));
    let turned = "space: RAS\nspace directions: (0,2,0) (3, 0, 0) (0,0,-4)\nspace origin: (500000,7000000,1)";
    placed(turned).assert_at(8.0, [500_003.0, 7_000_002.0, -3.0]);
    placed("spacings: 2 NaN -4").assert_at(8.0, [2.0, 1.0, -4.0]);
    placed("axis mins: 0 0 10\naxis maxs: 4 4 14\ncenters: cell node cell").assert_at(8.0, [3.0, 4.0, 13.0]);
}

#[test]
fn channels_may_lie_anywhere_among_the_axes() {
    let second = |kinds: &str| {
        let file =
            nrrd(&format!("type: uint8\ndimension: 4\nsizes: 2 2 2 2\nencoding: raw\n{kinds}"), Vec::from_iter(1..=16));
        read_with(file, &array("1")).in_order()
    };
    assert_eq!(second("space directions: none (1,0,0) (0,1,0) (0,0,1)"), counting((2..=16).step_by(2)));
    assert_eq!(second("kinds: domain domain list domain"), counting((5..=8).chain(13..=16)));
    assert_eq!(second("kinds: space space space time"), counting(9..=16));
    let color = nrrd("type: uchar\ndimension: 2\nsizes: 3 1\nkinds: RGB-color domain\nencoding: raw", [9, 8, 7]);
    assert_eq!(read(color).voxels().get([0; 3]).unwrap().color(), [9, 8, 7].into());
}

#[test]
fn segments_are_named_labels() {
    let segment = "Segment0_Name:=left kidney\nSegment0_Layer:=0\nSegment0_LabelValue:=7\nSegment0_Color:=1 0.5 0";
    let read = read(nrrd(&format!("{CUBE}encoding: raw\n{segment}"), [0, 7, 0, 0, 0, 0, 0, 2]));
    assert_eq!(read.json()["attributes"][0]["categories"], serde_json::json!({"2": 1, "7": 1}));
    assert_eq!(read.0.report.category_name("value", "7"), Some("left kidney"));
    assert_eq!(read.0.layers[0].look.color.as_ref().unwrap().named["7"], [255, 128, 0].into());
}

#[test]
fn data_files_are_read_from_the_headers_folder_alone() {
    let detached = |names: &str| {
        let header = format!("NRRD0005\n{CUBE}encoding: raw\ndata file: {names}").into_bytes();
        let files = [("a.nhdr", header), ("s09.raw", vec![1, 2, 3, 4]), ("s10.raw", vec![5, 6, 7, 8])];
        read_among(&files, "a.nhdr", &ReadOptions::default()).map(|read| read.in_order())
    };
    assert_eq!(
        [detached("s%02d.raw 9 10 1"), detached("LIST\ns09.raw\n./s10.raw\n")],
        [(); 2].map(|()| Ok(counting(1..=8)))
    );
    assert!(detached("../s09.raw").unwrap_err().contains("outside its folder"));
    assert!(detached("s09.raw").unwrap_err().contains("promises 8 values"));
}

#[test]
fn damage_is_refused_with_its_place() {
    assert_refused(nrrd("type: uchar\ndimension: 3\nsizes: 2 2", ""), Malformed, &["line 5", "sizes"]);
    assert_refused(nrrd(&format!("{CUBE}encoding: txt"), "1 2 3 4 5 6 7 256"), Malformed, &["\"256\""]);
    assert_refused(format!("NRRD0004\n{CUBE}").replace('\n', "\r"), Malformed, &["carriage return"]);
    assert_refused(nrrd(&format!("{CUBE}encoding: zrl"), ""), Unsupported, &["zrl"]);
    let fields = format!("{CUBE}space directions: (1,0,0) (0,1,0) (0,0,1)\nencoding: gzip");
    assert_survives_damage(&nrrd(&fields, gzip(&[1; 8])), true);
}
