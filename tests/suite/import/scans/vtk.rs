//! VTK's grids.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::{Compression, write::ZlibEncoder};
use gigacube::glam::{DQuat, DVec3, Vec3, dvec3};
use gigacube::import::FaultKind::{Malformed, Unsupported};

use super::super::containers::xz;
use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, read, read_with};
use super::{array, counting};

const CORNERS: [[f64; 3]; 8] = {
    let [l, h] = [-0.5, 0.5];
    [[l, l, l], [h, l, l], [h, h, l], [l, h, l], [l, l, h], [h, l, h], [h, h, h], [l, h, h]]
};

fn legacy(body: &str) -> String {
    format!("# vtk DataFile Version 3.0\n\nASCII\nDATASET {body}\n")
}

/// An image of 2 × 1 × 2 cells, whose array holds `inline` text or `appended` bytes.
fn image(attributes: &str, inline: &str, appended: Option<(&str, &[u8])>) -> Vec<u8> {
    let format = if appended.is_some() { "appended" } else { "binary" };
    let head = format!(
        r#"<VTKFile type="ImageData" {attributes}>
        <ImageData Origin="500000.25 7000000.25 0" Spacing="2 3 4" Direction="0 -1 0 1 0 0 0 0 1"><Piece Extent="1 3 0 1 0 2">
        <CellData><DataArray type="UInt8" Name="a &amp; b" format="{format}" offset="0">{inline}</DataArray></CellData>
        </Piece></ImageData>"#
    );
    let tail = appended.map(|(encoding, data)| {
        [format!("<AppendedData encoding=\"{encoding}\">\n _").as_bytes(), data, b"\n</AppendedData>"].concat()
    });
    [head.as_bytes(), &tail.unwrap_or_default(), b"</VTKFile>"].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_to_store_an_array_gives_the_same_image() {
    let plain = [0, 0, 0, 4, 1, 2, 3, 4];
    let mut files = vec![
        image(r#"byte_order="BigEndian""#, &STANDARD.encode(plain), None),
        image(r#"byte_order="BigEndian""#, "", Some(("raw", &plain))),
    ];
    for (name, pack) in [("ZLib", zlib as fn(&[u8]) -> Vec<u8>), ("LZ4", lz4_flex::block::compress), ("LZMA", xz)] {
        let blocks = [pack(&[1, 2, 3]), pack(&[4])];
        let header = [2, 3, 1, blocks[0].len() as u64, blocks[1].len() as u64].map(u64::to_le_bytes).concat();
        let text = STANDARD.encode(header) + &STANDARD.encode(blocks.concat());
        let attributes = format!(r#"header_type="UInt64" compressor="vtk{name}DataCompressor""#);
        files.push(image(&attributes, "", Some(("base64", text.as_bytes()))));
        files.push(image(&attributes, &format!("\n {}\n {}", &text[..9], &text[9..]), None));
    }
    let mut one_line = image("", "", Some(("raw", &[4, 0, 0, 0, 1, 2, 3, 4, 0xff])));
    one_line.retain(|&byte| byte != b'\n');
    files.push(one_line);
    for file in &files {
        let read = read(file.clone());
        assert_eq!((read.in_order(), read.names()), (counting(1..=4), vec!["a & b".into()]));
        read.assert_at(4.0, [499_998.75, 7_000_005.25, 6.0]);
    }
    assert_survives_damage(&files[2], false);
}

#[test]
fn an_images_other_arrays_are_attributes_and_its_points_are_centres() {
    let file = legacy(
        "STRUCTURED_POINTS\nDIMENSIONS 3 1 1\nSPACING 2 2 2\nORIGIN 1 0 0\nCELL_DATA 2\nFIELD f 1\nrock 1 2 string\nhost%20rock\nore\n\
         SCALARS au float\nLOOKUP_TABLE default\n0.5 1.5\nPOINT_DATA 3\nSCALARS t int 1\nLOOKUP_TABLE default\n0 0 9",
    );
    let cells = read(file.clone());
    assert_eq!(cells.json()["attributes"][1]["categories"], serde_json::json!({"host rock": 1, "ore": 1}));
    cells.assert_at(1.5, [4.0, 0.0, 0.0]);
    assert_eq!(cells.0.report.warnings, ["these arrays are not shown: t"]);
    read_with(file, &array("t")).assert_at(9.0, [5.0, 0.0, 0.0]);
}

/// An image of four cells in a row, with arrays on its `"CELL"`s or its first four `"POINT"`s.
fn row_of(things: &str, arrays: &[(&str, &str)]) -> String {
    let each: String = arrays.iter().map(|(name, values)| format!("{name} 1 4 float\n{values}\n")).collect();
    let points = if things == "CELL" { 5 } else { 4 };
    legacy(&format!("STRUCTURED_POINTS\nDIMENSIONS {points} 1 1\n{things}_DATA 4\nFIELD f {}\n{each}", arrays.len()))
}

#[test]
fn a_block_is_kept_if_any_array_has_a_value_for_it() {
    let file = row_of("CELL", &[("ore", "0 1 0 1"), ("au", "0.5 1.5 -99 -99")]);
    let all = read(file.clone());
    assert_eq!((all.in_order(), &all.json()["attributes"][1]["min"]), (vec![0.0, 1.0, 1.0], &serde_json::json!(0.5)));
    let ore = read_with(file, &array("ore"));
    assert_eq!((ore.in_order(), &ore.json()["attributes"][1]["min"]), (vec![1.0, 1.0], &serde_json::json!(1.5)));
    assert_eq!(read(row_of("POINT", &[("t", "0.5 -9999 1.5 2.5")])).in_order(), [0.5, 1.5, 2.5]);
}

#[test]
fn an_images_blanked_cells_are_left_out() {
    let values = ("au", "0.5 1.5 2.5 3.5");
    let of_corner = row_of("CELL", &[values]) + "POINT_DATA 5\nSCALARS vtkGhostType unsigned_char\n0 0 2 0 0\n";
    let [of_cells, of_points] = [("CELL", "0 32 1 0"), ("POINT", "0 2 2 0")]
        .map(|(things, flags)| row_of(things, &[("vtkGhostType", flags), values]));
    for file in [of_cells, of_points, of_corner] {
        let read = read(file);
        assert_eq!((read.in_order(), read.names()), (vec![0.5, 3.5], vec!["au".into()]));
    }
}

#[test]
fn vertices_are_points_and_rectangles_are_flat_boxes() {
    let grid = |cells: &str| legacy(&format!("UNSTRUCTURED_GRID\nPOINTS 4 float\n0 0 1 4 0 1 4 2 1 0 2 1\n{cells}"));
    let values = "CELL_DATA 4\nSCALARS cu int\n5 6 7 8\nPOINT_DATA 4\nSCALARS au int\n1 2 3 4";
    let file = grid(&format!("CELLS 4 8\n1 0 1 1 1 2 1 3\nCELL_TYPES 4\n1 1 1 1\n{values}"));
    let points = read(file.clone());
    assert_eq!(points.centers()[2], dvec3(4.0, 2.0, 1.0));
    assert_eq!(["au", "cu"].map(|name| points.numbers(name)[2]), [Some(3.0), Some(7.0)]);
    assert_survives_damage(file.as_bytes(), false);
    let quad = read(grid("CELLS 1 5\n4 0 1 2 3\nCELL_TYPES 1\n9"));
    assert_eq!((quad.centers(), quad.boxes().sizes.get(0)), (vec![dvec3(2.0, 1.0, 1.0)], Vec3::new(4.0, 2.0, 0.0)));
}

#[test]
fn uneven_cells_are_all_kept_and_take_the_mean_of_their_points() {
    let file = legacy(
        "RECTILINEAR_GRID\nDIMENSIONS 3 2 1\nX_COORDINATES 3 float\n7000000.25 7000001.25 7000004.25\nY_COORDINATES 2 float\n0 2\n\
         Z_COORDINATES 1 float\n5\nCELL_DATA 2\nSCALARS dx int\n0 0\nMETADATA\nCOMPONENT_NAMES\n\nINFORMATION 0\n\n\
         POINT_DATA 6\nSCALARS t float\nLOOKUP_TABLE default\n0 1 2 4 5 6",
    );
    let read = read(file.clone());
    assert_eq!(read.centers(), [dvec3(7_000_000.75, 1.0, 5.0), dvec3(7_000_002.75, 1.0, 5.0)]);
    assert_eq!(read.boxes().sizes.get(1), Vec3::new(3.0, 2.0, 0.0));
    assert_eq!([read.numbers("dx"), read.numbers("t")], [[Some(0.0); 2], [Some(2.5), Some(3.5)]]);
    assert_survives_damage(file.as_bytes(), false);
}

/// A turned box, a box along the axes with its own in another order, a frustum and a tetrahedron.
fn cells(turn: DQuat) -> String {
    let shapes: [&dyn Fn(DVec3) -> DVec3; 3] = [
        &|corner| dvec3(5e5, 7e6, 10.0) + turn * (corner * dvec3(4.0, 2.0, 1.0)),
        &|corner| dvec3(2.0 * corner.z, -corner.x, 3.0 * corner.y),
        &|corner| (corner * (2.0 + corner.z)).with_z(corner.z),
    ];
    let points = shapes.iter().flat_map(|shape| CORNERS.map(|corner| shape(corner.into())));
    let points: String = points.map(|point| format!("{} {} {}\n", point.x, point.y, point.z)).collect();
    legacy(&format!(
        "UNSTRUCTURED_GRID\nPOINTS 24 double\n{points}CELLS 4 32\n4 0 1 2 4\n8 0 1 2 3 4 5 6 7\n8 16 17 18 19 20 21 22 23\n\
         8 8 9 10 11 12 13 14 15\nCELL_TYPES 4\n10 12 12 12\nCELL_DATA 4\nCOLOR_SCALARS c 3\n0 0 0 1 0.5 0 0 0 0 0 0 1"
    ))
}

#[test]
fn cells_that_are_boxes_keep_their_turn_and_their_number() {
    let turn = DQuat::from_axis_angle(dvec3(1.0, 2.0, 2.0) / 3.0, 0.7);
    let read = read(cells(turn));
    let boxes = read.boxes();
    assert!(
        boxes.centers.get(1).abs_diff_eq(dvec3(5e5, 7e6, 10.0), 1e-8) && boxes.unit_rotation(1).abs_diff_eq(turn, 1e-6)
    );
    assert_eq!([1, 3].map(|cell| boxes.sizes.get(cell)), [Vec3::new(4.0, 2.0, 1.0), Vec3::new(2.0, 1.0, 3.0)]);
    assert_eq!((boxes.unit_rotation(3), boxes.colors.get(1)), (DQuat::IDENTITY, [255, 128, 0].into()));
    assert_eq!(read.0.report.count, 2);
    assert_eq!(read.0.report.warnings, ["2 cells that are no boxes are left out, the first of them cell 0"]);
}

#[test]
fn what_has_no_boxes_or_does_not_add_up_is_refused() {
    let sound = cells(DQuat::IDENTITY);
    assert_refused(sound.replace("10 12 12 12", "10 5 5 5"), Unsupported, &["no box among its 4 cells"]);
    assert_refused(sound.replace("22 23", "22 24"), Malformed, &["cell 2"]);
    assert_refused(sound.replace("CELL_DATA 4", "CELL_DATA 5"), Malformed, &["line 38", "15 values"]);
    assert_refused(legacy("POLYDATA\nPOINTS 1 float\n1 2 3"), Unsupported, &["PLY"]);
    assert_survives_damage(sound.as_bytes(), false);
}
