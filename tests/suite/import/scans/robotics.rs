//! PCD, OctoMap and Gaussian splats.

use gigacube::Color;
use gigacube::glam::{Vec3, dvec3};
use gigacube::import::FaultKind::Malformed;
use gigacube::import::{LayerKind, ReadOptions};

use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, read, read_with};

/// Three points, of which the second was not seen. The last one's colour has the bits of a NaN.
fn pcd(encoding: &str) -> Vec<u8> {
    let points: [[u32; 7]; 3] = [([1.0, 2.0, 3.0], 0x0000_80ff), ([f32::NAN; 3], 0), ([4.0, 5.0, 6.0], 0xffff_8000)]
        .map(|(place, color): ([f32; 3], u32)| {
            [place[0].to_bits(), place[1].to_bits(), place[2].to_bits(), 0, color, 7, 8]
        });
    let data: Vec<u8> = match encoding {
        "ascii" => "1 2 3 0 33023 7 8\r\nnan nan nan 0 0 7 8\r\n4 5 6 0 4294934528 7 8\r\n".into(),
        "binary" => bytemuck::cast_slice(&points).into(),
        _ => {
            let fields = [0..1, 1..2, 2..3, 4..5, 5..7].into_iter();
            let words: Vec<u32> =
                fields.flat_map(|field| points.map(|point| point[field.clone()].to_vec()).concat()).collect();
            // LZF that only quotes, in runs of eight bytes.
            let packed: Vec<u8> =
                bytemuck::cast_slice(&words).chunks(8).flat_map(|run: &[u8]| [&[7], run].concat()).collect();
            [bytemuck::cast_slice(&[packed.len() as u32, 72]), &packed[..]].concat()
        }
    };
    let fields = "FIELDS x y z _ rgb ring\nSIZE 4 4 4 4 4 4\nTYPE F F F U F U\nCOUNT 1 1 1 1 1 2";
    [format!("VERSION .7\n{fields}\nWIDTH 3\nHEIGHT 1\nDATA {encoding}\n").into_bytes(), data].concat()
}

#[test]
fn pcd_gives_the_same_points_in_every_encoding() {
    for encoding in ["ascii", "binary", "binary_compressed"] {
        let file = pcd(encoding);
        let read = read(file.clone());
        assert_eq!((read.0.report.count, read.centers()[2]), (2, dvec3(4.0, 5.0, 6.0)), "{encoding}");
        assert_eq!([0, 2].map(|row| read.colors()[row]), [Color::rgb(0, 128, 255), Color::rgb(255, 128, 0)]);
        assert_eq!((read.names(), read.numbers("ring_1")[2]), (vec!["ring_0".into(), "ring_1".into()], Some(8.0)));
        assert_survives_damage(&file, true);
    }
}

/// A tree that leads from the root to the 4 × 4 × 4 cells just above the origin by this `step`, and goes on with `nodes`.
fn octomap(start: &str, step: impl Fn(u8) -> Vec<u8>, count: usize, nodes: &[u8]) -> Vec<u8> {
    let way: Vec<u8> = [7].into_iter().chain([0; 13]).flat_map(step).collect();
    [format!("# Octomap OcTree {start}\nsize {}\nres 0.5\ndata\n", 14 + count).as_bytes(), &way, nodes].concat()
}

#[test]
fn a_pruned_leaf_is_one_box_or_all_its_voxels() {
    // Child 0 is free, child 1 is occupied, and child 6 has an occupied child 4.
    let step = |child: u8| (3_u16 << (2 * child)).to_le_bytes().into();
    let file = octomap("binary file\nid OcTree", step, 5, &[0b1001, 0b11_0000, 0, 0b10]);
    let leaves = read(file.clone());
    assert_eq!(leaves.centers(), [dvec3(1.5, 0.5, 0.5), dvec3(0.25, 1.25, 1.75)]);
    assert_eq!(leaves.boxes().sizes.as_slice(), [Vec3::ONE, Vec3::splat(0.5)]);
    let cells = read_with(file.clone(), &ReadOptions { kind: Some(LayerKind::Voxels), ..ReadOptions::default() });
    assert_eq!((cells.voxels().len(), cells.voxels().bounds()), (9, leaves.boxes().bounds()));
    assert_refused(octomap("binary file", step, 3, &[3, 0, 3, 0, 3, 0]), Malformed, &["16 levels"]);
    assert_survives_damage(&file, true);
}

#[test]
fn a_full_tree_has_occupancy_and_colours() {
    let node = |odds: f32, color: [u8; 3], children: u8| [&odds.ln().to_le_bytes()[..], &color, &[children]].concat();
    let nodes = [node(9.0, [0; 3], 0b101), node(0.25, [0; 3], 0), node(3.0, [9, 8, 7], 0)].concat();
    let file = octomap("file\nid ColorOcTree", |child| node(9.0, [0; 3], 1 << child), 3, &nodes);
    let read = read(file.clone());
    assert_eq!((read.centers(), read.colors()), (vec![dvec3(0.5, 1.5, 0.5)], vec![Color::rgb(9, 8, 7)]));
    assert_eq!(read.numbers("occupancy"), [Some(0.75)]);
    assert_survives_damage(&file, true);
}

#[test]
fn gaussian_splats_have_the_colour_of_their_first_harmonic() {
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2".split(' ');
    let properties: String = names.map(|name| format!("property float {name}\n")).collect();
    let rows = "0 0 0 1 -1 9 2 -4 -4 -4\n1 0 0 -9 0.01 0 2 -4 -4 -4";
    let read = read(format!("ply\nformat ascii 1.0\nelement vertex 2\n{properties}end_header\n{rows}\n"));
    assert_eq!((read.colors(), read.colored_by()), (vec![Color::rgb(199, 56, 255), Color::rgb(0, 128, 128)], None));
}
