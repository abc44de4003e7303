//! OBJ, STL, and PLY with faces.

use gigacube::Color;
use gigacube::glam::{DVec2, DVec3, dvec3};
use gigacube::import::FaultKind::Malformed;
use gigacube::import::{LayerKind, ReadOptions};
use gigacube::scene::{Content, Layer, Meshes};
use serde_json::json;

use super::containers::zip;
use super::points::{ENCODINGS, element, ply};
use super::{assert_refused, read, read_with};

#[track_caller]
pub fn meshes(layer: &Layer) -> &Meshes {
    let Content::Meshes(meshes) = &layer.content else { panic!("{} is no surface", layer.name) };
    meshes
}

/// The corners of each triangle, where they are drawn.
pub fn triangles(layer: &Layer) -> Vec<[DVec3; 3]> {
    let group = &meshes(layer).groups[0];
    let corner =
        |index: u32| group.instances[0].transform.transform_point3(group.mesh.vertices[index as usize].position.into());
    group.mesh.indices.as_chunks().0.iter().map(|triangle| triangle.map(corner)).collect()
}

pub fn area(layer: &Layer) -> f64 {
    triangles(layer).iter().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum()
}

/// The colour of each triangle.
pub fn colors(layer: &Layer) -> Vec<Color> {
    let group = &meshes(layer).groups[0];
    let own = |triangle: &[u32]| group.mesh.vertices[triangle[0] as usize].color.as_dvec3();
    group
        .mesh
        .indices
        .chunks(3)
        .map(|triangle| Color::from_linear(own(triangle) * group.instances[0].color.to_linear()))
        .collect()
}

/// The ends of each segment, to a millimetre.
#[track_caller]
pub fn segments(layer: &Layer) -> Vec<[DVec3; 2]> {
    let Content::Boxes(boxes) = &layer.content else { panic!("{} has no lines", layer.name) };
    assert!(boxes.are_lines);
    let ends = |row: usize| {
        let reach = boxes.unit_rotation(row) * DVec3::X * f64::from(boxes.sizes.get(row).x) * 0.5;
        [-1.0, 1.0].map(|side| ((boxes.centers.get(row) + side * reach) * 1e3).round() / 1e3)
    };
    (0..boxes.len()).map(ends).collect()
}

pub const OBJ: &str = "# pit\nmtllib pit.mtl\nv 0 0 0\nv 4 0 0\nv 4 1 0\nv 1 1 0\nv 1 4 0\nv 0 4 0 # last\nvn 0 0 1\n\
                       g floor\nusemtl rock\nf 3/1/1 4//1 5 \\\n 6 1 2\ng wall\nusemtl ore\nv 0 0 2\nf 1 2 -1\nl 1 2 3\n";

pub const STL: &str = "solid north wall\n facet normal 0 0 1\n outer loop\n vertex 450000.001 7000000.002 5\n \
                       vertex 450001.001 7000000.002 5\n vertex 450000.001 7000002.002 5\n endloop\n endfacet\nendsolid\n";

pub fn binary_stl() -> Vec<u8> {
    let corners = [0.0_f32, 0.0, 1.0, 0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes).concat();
    [format!("{:80}", "solid made by a binary writer").as_bytes(), &1_u32.to_le_bytes(), &corners, &[0; 2]].concat()
}

pub fn mesh_ply(encoding: &str) -> Vec<u8> {
    let faces = "element face 2\nproperty list uchar uchar vertex_indices\nproperty uchar zone\n";
    let vertices =
        [[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0], [3.0, 1.0]].map(|[x, y]| (vec![x, y + 7e6, 0.0, x], vec![]));
    let rows = [&vertices[..], &[(vec![], vec![4, 0, 1, 2, 3, 7]), (vec![], vec![3, 1, 4, 2, 9])]].concat();
    ply(encoding, &(element("vertex", 5, "x y z quality", "") + faces), &rows)
}

#[test]
fn an_obj_file_gives_its_faces_lines_groups_and_materials() {
    let read = read(zip(&[("pit.obj", OBJ), ("pit.mtl", "newmtl rock\nKd 0 0 1\nnewmtl ore\nKd 1 0 0\n")]));
    let [surface, lines] = &read.0.layers[..] else { panic!("{}", read.0.report) };
    // A fan from the first corner would cover more than the L.
    assert_eq!((triangles(surface).len(), area(surface)), (5, 7.0 + 4.0));
    assert_eq!(colors(surface)[3..], [Color::rgb(0, 0, 255), Color::rgb(255, 0, 0)]);
    assert_eq!(segments(lines)[1], [dvec3(4.0, 0.0, 0.0), dvec3(4.0, 1.0, 0.0)]);
    let info = read.json();
    assert_eq!([&info["triangles"], &info["segments"]], [5, 2]);
    assert_eq!(info["layers"][0]["attributes"][0]["categories"], json!({"floor": 4, "wall": 1}));
    assert_eq!(read.0.report.warnings, [""; 0]);
}

#[test]
fn a_wrong_obj_file_is_refused_with_its_place() {
    assert_refused("v 0 0 0\nv 1 zero 0\nv 1 1 0\nf 1 2 3\n", Malformed, &["line 2", "\"zero\""]);
    assert_refused("v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 4\n", Malformed, &["face 0", "3 vertices"]);
    assert_refused("v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 0\n", Malformed, &["line 4"]);
}

#[test]
fn stl_text_keeps_its_millimetres_at_map_coordinates() {
    for text in [STL.to_owned(), STL.to_uppercase().replace('\n', "\r\n"), STL.replace('.', ",")] {
        let read = read(text);
        assert!(triangles(&read.0.layers[0])[0][2].abs_diff_eq(dvec3(450_000.001, 7_000_002.002, 5.0), 1e-6));
        assert_eq!(read.json()["bounds"]["max"], json!([450_001.001, 7_000_002.002, 5.0]));
    }
    let solids = read([STL, &STL.replace("north", "south")].concat()).json();
    assert_eq!(solids["attributes"][0]["categories"], json!({"north wall": 1, "south wall": 1}));
    assert_refused(STL.replace("endsolid", ""), Malformed, &["cut short"]);
}

#[test]
fn the_colours_of_an_stl_file_are_named_as_left_out() {
    let warnings =
        |bytes: Vec<u8>| gigacube::import::read_bytes("a.stl", bytes, &ReadOptions::default()).unwrap().report.warnings;
    let mut colored = binary_stl();
    *colored.last_mut().unwrap() = 0xfc;
    assert!(warnings(binary_stl()).is_empty() && warnings(colored)[0].contains("colours"));
}

#[test]
fn binary_stl_may_start_as_text_does() {
    assert_eq!(area(&read(binary_stl()).0.layers[0]), 3.0);
    let cut = gigacube::import::read_bytes("a.stl", binary_stl()[..120].into(), &ReadOptions::default());
    assert!(cut.unwrap_err().to_string().contains("promises 1 triangles"));
}

#[test]
fn a_ply_file_with_faces_is_a_surface_unless_its_points_are_asked_for() {
    for encoding in ENCODINGS {
        let read = read(mesh_ply(encoding));
        assert_eq!((read.0.report.kind, area(&read.0.layers[0])), ("meshes", 5.0));
        let [(_, quality), (_, zone)] = &meshes(&read.0.layers[0]).attributes[..] else { panic!() };
        assert_eq!((quality.values.get(4), read.colored_by()), (Some(3.0), Some("quality")));
        assert_eq!(zone.values.iter().flatten().collect::<Vec<_>>(), [7.0, 7.0, 9.0]);
        let points =
            read_with(mesh_ply(encoding), &ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() });
        assert_eq!(points.centers()[4], dvec3(3.0, 7_000_001.0, 0.0));
    }
}

#[test]
fn a_ply_file_with_only_edges_is_lines() {
    let rows = [(vec![0.0, 0.0, 0.0], vec![]), (vec![0.0, 0.0, -3.0], vec![]), (vec![], vec![0, 1])];
    let file = ply("ascii", &(element("vertex", 2, "x y z", "") + &element("edge", 1, "", "vertex1 vertex2")), &rows);
    assert_eq!(segments(&read(file).0.layers[0]), [[DVec3::ZERO, dvec3(0.0, 0.0, -3.0)]]);
}

#[test]
fn strips_of_triangles_are_a_surface() {
    let header = element("vertex", 5, "x y z", "") + "element tristrips 1\nproperty list int int vertex_indices\n";
    let file =
        format!("ply\nformat ascii 1.0\n{header}end_header\n0 0 0\n2 0 0\n0 2 0\n2 2 0\n4 0 0\n8 0 1 2 3 -1 1 4 3\n");
    let found = triangles(&read(file).0.layers[0]);
    assert_eq!(Vec::from_iter(found.iter().map(|[a, b, c]| (b - a).cross(c - a))), [dvec3(0.0, 0.0, 4.0); 3]);
}

#[test]
fn a_spiral_face_is_filled_exactly() {
    const STEPS: usize = 300;
    let at = |step: usize, width: f64| DVec2::from_angle(step as f64 / 5.0) * (9.0 + step as f64 / 10.0 + width);
    let mut outline: Vec<DVec2> =
        (0..STEPS).map(|step| at(step, 1.0)).chain((0..STEPS).rev().map(|step| at(step, 0.0))).collect();
    // From the middle of an arm, most corners that turn the right way hold others.
    outline.rotate_left(STEPS / 2);
    let inside: f64 = outline.iter().zip(outline.iter().cycle().skip(1)).map(|(a, b)| 0.5 * a.perp_dot(*b)).sum();
    let mut text = String::from_iter(outline.iter().map(|corner| format!("v {} {} 0\n", corner.x, corner.y)));
    text += &format!("p 1\nf{}\n", String::from_iter((1..=outline.len()).map(|number| format!(" {number}"))));
    let read = read(text);
    assert!((area(&read.0.layers[0]) / inside - 1.0).abs() < 1e-5);
    assert!(read.0.report.warnings.concat().contains("points are left out"));
}
