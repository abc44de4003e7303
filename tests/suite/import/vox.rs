//! MagicaVoxel's scene graph.

use std::io::Write;

use fastrand::Rng;
use gigacube::Color;
use gigacube::glam::dvec3;
use gigacube::import::FaultKind::{Malformed, TooLarge};
use gigacube::import::{LayerKind, ReadOptions};

use super::{assert_refused, read, read_with};

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn dictionary(pairs: &[(&str, &str)]) -> Vec<u8> {
    let string = |text: &str| [&words(&[text.len() as u32]), text.as_bytes()].concat();
    [
        words(&[pairs.len() as u32]),
        pairs.iter().flat_map(|(key, value)| [string(key), string(value)].concat()).collect(),
    ]
    .concat()
}

fn chunk(id: &str, content: &[Vec<u8>]) -> Vec<u8> {
    [id.into(), words(&[content.concat().len() as u32, 0]), content.concat()].concat()
}

fn file(version: u32, chunks: &[Vec<u8>]) -> Vec<u8> {
    [b"VOX ".into(), words(&[version]), b"MAIN".into(), words(&[0, chunks.concat().len() as u32]), chunks.concat()]
        .concat()
}

fn model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    [chunk("SIZE", &[words(&size)]), chunk("XYZI", &[words(&[voxels.len() as u32]), voxels.concat()])].concat()
}

fn transform(number: u32, child: u32, layer: u32, keys: &[&[(&str, &str)]]) -> Vec<u8> {
    let links = words(&[child, u32::MAX, layer, keys.len() as u32]);
    chunk("nTRN", &[words(&[number, 0]), links, keys.iter().flat_map(|key| dictionary(key)).collect()])
}

fn group(number: u32, children: &[u32]) -> Vec<u8> {
    chunk("nGRP", &[words(&[number, 0, children.len() as u32]), words(children)])
}

fn shape(number: u32, model: u32) -> Vec<u8> {
    chunk("nSHP", &[words(&[number, 0, 1, model, 0])])
}

fn cells(file: Vec<u8>) -> Vec<([i32; 3], Color)> {
    let mut cells: Vec<_> = read(file).voxels().iter().map(|(cell, voxel)| (cell.to_array(), voxel.color())).collect();
    cells.sort_by_key(|(cell, _)| *cell);
    cells
}

/// One shape under three transforms in a moved group: one plain, one turned and animated, and one on a hidden layer.
pub fn scene() -> Vec<u8> {
    let quarter_turn = [("_f", "5"), ("_r", "17"), ("_t", "0 10 0")];
    let palette = (0..=255).flat_map(|entry| [entry, 7, 7, 255]).collect();
    file(
        200,
        &[
            model([3, 2, 1], &[[2, 0, 0, 4]]),
            transform(0, 1, u32::MAX, &[&[("_t", "100 0 0")]]),
            group(1, &[2, 3, 4]),
            transform(2, 5, 0, &[&[]]),
            transform(3, 5, 0, &[&[("_f", "9"), ("_t", "50 50 50")], &quarter_turn]),
            transform(4, 5, 1, &[&[("_t", "0 0 9")]]),
            shape(5, 0),
            chunk("LAYR", &[words(&[1]), dictionary(&[("_hidden", "1")]), words(&[u32::MAX])]),
            chunk("RGBA", &[palette]),
        ],
    )
}

#[test]
fn transforms_compose_and_hidden_layers_hide() {
    assert_eq!(cells(scene()), [([100, 11, 0], Color::rgb(3, 7, 7)), ([101, -1, 0], Color::rgb(3, 7, 7))]);
}

#[test]
fn without_a_graph_or_a_palette_the_model_is_centered_in_default_colors() {
    let voxels = [[0, 0, 0, 1], [1, 0, 0, 2], [2, 0, 0, 215], [3, 0, 0, 216], [4, 0, 0, 255]];
    let colors = ["ffffff", "ffffcc", "000033", "ee0000", "111111"].map(|hex| hex.parse().unwrap());
    assert_eq!(cells(file(150, &[model([5, 1, 1], &voxels)])), Vec::from_iter((-2..).map(|x| [x, 0, 0]).zip(colors)));
}

#[test]
fn the_version_decides_which_of_two_instances_shows() {
    let chunks =
        [model([1; 3], &[[0, 0, 0, 1]]), model([1; 3], &[[0, 0, 0, 255]]), group(0, &[1, 2]), shape(1, 0), shape(2, 1)];
    assert_eq!([150, 200].map(|version| cells(file(version, &chunks))[0].1.0[0]), [0x11, 0xff]);
}

#[test]
fn broken_graphs_are_refused() {
    let refuse = |nodes: &[Vec<u8>], kind, phrase| {
        assert_refused(file(150, &[model([1; 3], &[[0, 0, 0, 1]]), nodes.concat()]), kind, &[phrase]);
    };
    refuse(&[group(0, &[1]), group(1, &[0])], Malformed, "cycle");
    refuse(&[group(0, &[7])], Malformed, "node 7");
    refuse(&[shape(0, 3)], Malformed, "model 3");
    refuse(&[transform(0, 1, 0, &[&[("_r", "3")]]), shape(1, 0)], Malformed, "\"3\" is not a rotation");
    refuse(&[model([1; 3], &[[1, 0, 0, 1]])], Malformed, "outside its model");
    refuse(&[chunk("SIZE", &[words(&[1; 3])]), chunk("XYZI", &[words(&[u32::MAX])])], Malformed, "cut short");
    let chain = |levels: u32, copies| -> Vec<_> {
        (0..levels).map(|level| group(level, &vec![level + 1; copies])).chain([shape(levels, 0)]).collect()
    };
    refuse(&chain(50_000, 1), TooLarge, "deeper than 512");
    refuse(&chain(60, 2), TooLarge, "expands to more than");
}

fn compressed_model(size: [u32; 3], indices: &[u8]) -> Vec<u8> {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(indices).unwrap();
    [chunk("SIZE", &[words(&size)]), chunk("TDCZ", &[words(&size), zlib.finish().unwrap()])].concat()
}

#[test]
fn teardown_s_compressed_models_equal_listed_ones() {
    let mut indices = [0; 24];
    indices[1] = 5;
    indices[4] = 6;
    indices[14] = 7;
    let listed = model([4, 3, 2], &[[1, 0, 0, 5], [0, 1, 0, 6], [2, 0, 1, 7]]);
    assert_eq!(cells(file(150, &[compressed_model([4, 3, 2], &indices)])), cells(file(150, &[listed])));
    assert_refused(file(150, &[compressed_model([4, 3, 3], &indices)]), Malformed, &["compressed model"]);
    assert_refused(file(150, &[compressed_model([4, 3, 1], &indices)]), Malformed, &["more cells"]);
}

#[test]
fn glass_is_translucent_and_the_palette_s_own_alpha_means_nothing() {
    let material = |index: u32, pairs: &[(&str, &str)]| chunk("MATL", &[words(&[index]), dictionary(pairs)]);
    let chunks = [
        model([4, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2], [2, 0, 0, 3], [3, 0, 0, 4]]),
        material(2, &[("_type", "_glass"), ("_trans", "0.75"), ("_weight", "1")]),
        material(3, &[("_type", "_metal"), ("_weight", "0.5"), ("_trans", "0.5")]),
        chunk("MATT", &[words(&[4, 2, 0.5_f32.to_bits(), 0])]),
        chunk("RGBA", &[[9, 9, 9, 0].repeat(4)]),
    ];
    let cells = cells(file(150, &chunks));
    assert_eq!(cells.iter().map(|cell| cell.1.0[3]).collect::<Vec<_>>(), [255, 64, 255, 128]);
}

#[test]
fn a_short_palette_gives_its_colors() {
    let chunks = [model([1; 3], &[[0, 0, 0, 2]]), chunk("RGBA", &[vec![1, 1, 1, 255, 9, 8, 7, 255]])];
    assert_eq!(cells(file(150, &chunks))[0].1, Color::rgb(9, 8, 7));
}

#[test]
fn overlapping_turned_instances_give_the_same_cells_as_voxels_and_as_boxes() {
    let rng = &mut Rng::with_seed(0);
    let voxels: Vec<[u8; 4]> = (0..4000).map(|_| [rng.u8(..150), rng.u8(..9), rng.u8(..9), rng.u8(..)]).collect();
    let mut chunks = vec![model([150, 9, 9], &voxels), group(0, &[2, 3, 4, 5, 6, 7]), shape(1, 0)];
    for (number, turn) in (2..).zip(["4", "4", "17", "20", "2", "105"]) {
        let shift = format!("{} {} 0", rng.i32(-200..200) / 50, rng.i32(-2..2));
        chunks.push(transform(number, 1, 0, &[&[("_r", turn), ("_t", &shift)]]));
    }
    let as_boxes = ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() };
    for file in [150, 200].map(|version| file(version, &chunks)) {
        let boxes = read_with(file.clone(), &as_boxes);
        let places = boxes.centers().into_iter().map(|center| center.floor().as_ivec3().to_array());
        assert!(cells(file) == Vec::from_iter(places.zip(boxes.colors())));
    }
}

#[test]
fn models_too_far_apart_for_voxels_are_boxes() {
    let far = transform(2, 1, 0, &[&[("_t", "900000 0 0")]]);
    let read = read(file(150, &[model([1; 3], &[[0, 0, 0, 1]]), group(0, &[1, 2]), shape(1, 0), far]));
    assert_eq!(read.centers(), [dvec3(0.5, 0.5, 0.5), dvec3(900_000.5, 0.5, 0.5)]);
}

/// One model, with a voxel in each of its 64 cubes of side 64, doubled so many times within 65,536 cells.
pub fn scattered(doublings: u32) -> Vec<u8> {
    let voxels: Vec<[u8; 4]> = (0..64).map(|at| [at % 4 * 64, at / 4 % 4 * 64, at / 16 * 64, 1]).collect();
    let mut chunks = vec![model([256; 3], &voxels), shape(2 * doublings, 0)];
    for level in 0..doublings {
        let mut shift = [0; 3];
        shift[level as usize % 3] = 256 << (level / 3);
        let shift = shift.map(|step: u32| step.to_string()).join(" ");
        chunks.push(group(2 * level, &[2 * level + 1, 2 * level + 2]));
        chunks.push(transform(2 * level + 1, 2 * level + 2, 0, &[&[("_t", &shift)]]));
    }
    file(150, &chunks)
}

#[test]
fn shared_nodes_place_all_their_voxels() {
    let read = read(scattered(4));
    assert_eq!(read.voxels().len(), 64 << 4);
    assert_eq!(read.voxels().cell_bounds().size().to_array(), [961, 449, 449]);
}
