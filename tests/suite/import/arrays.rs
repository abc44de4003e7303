//! NumPy arrays and archives.

use std::io::{Cursor, Write};

use fastrand::Rng;
use gigacube::Color;
use gigacube::glam::{IVec3, dvec3};
use gigacube::import::FaultKind::{Ambiguous, Malformed, TooLarge, Unsupported};
use gigacube::import::{LayerKind, ReadOptions};
use gigacube::scene::CellBox;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::model::Model;
use super::{assert_refused, read, read_with};

pub fn header(descr: &str, is_fortran: bool, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|side| format!("{side}, ")).collect();
    let order = if is_fortran { "True" } else { "False" };
    let text = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}

/// An array of type `dtype`, such as `<f4`, from its `values` in C order.
pub fn npy(dtype: &str, is_fortran: bool, shape: &[usize], values: &[f64]) -> Vec<u8> {
    let c_index = |mut index: usize| {
        shape.iter().fold(0, |c_index, side| {
            let at = index % side;
            index /= side;
            c_index * side + at
        })
    };
    let mut file = header(&format!("'{dtype}'"), is_fortran, shape);
    for value in (0..values.len()).map(|index| values[if is_fortran { c_index(index) } else { index }]) {
        let mut bytes = match &dtype[1..] {
            "f2" => half::f16::from_f64(value).to_le_bytes().to_vec(),
            "f4" => (value as f32).to_le_bytes().to_vec(),
            "f8" => value.to_le_bytes().to_vec(),
            whole => (value as i64).to_le_bytes()[..whole[1..].parse().unwrap()].to_vec(),
        };
        if dtype.starts_with('>') {
            bytes.reverse();
        }
        file.extend(bytes);
    }
    file
}

pub fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, array) in arrays {
        archive
            .start_file(
                format!("{name}.npy"),
                SimpleFileOptions::default().compression_method(CompressionMethod::Deflated),
            )
            .unwrap();
        archive.write_all(array).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn structured(model: &Model) -> Vec<u8> {
    let descr = "[('rock', '<U10'), ('center', '>f8', (3,)), ('', '|V3'), ('grade', '<f8'), ('rgb', '|u1', (3,))]";
    let mut file = header(descr, false, &[model.blocks.len()]);
    for block in &model.blocks {
        let characters = block.rock.unwrap_or("").chars().map(u32::from).chain(std::iter::repeat(0));
        file.extend(characters.take(10).flat_map(u32::to_le_bytes));
        file.extend(block.center.to_array().into_iter().flat_map(f64::to_be_bytes).chain([0; 3]));
        file.extend(block.grade.unwrap_or(f64::NAN).to_le_bytes().into_iter().chain(block.color));
    }
    file
}

#[test]
fn grids_of_every_type_and_order_give_the_same_cells() {
    let rng = &mut Rng::with_seed(0);
    for dtype in ["|u1", "|i1", "<u2", ">i2", "<i4", ">u4", "<i8", ">u8", "<f2", ">f2", "<f4", ">f4", "<f8", ">f8"] {
        for is_fortran in [false, true] {
            let shape = [rng.usize(2..70), rng.usize(2..9), rng.usize(2..9)];
            let lowest = if dtype.contains('u') { 0 } else { -3 };
            let values: Vec<f64> = (0..shape.iter().product()).map(|_: usize| rng.i32(lowest..4).into()).collect();
            let filled: Vec<(u64, f64)> =
                (0..).zip(values.iter().copied()).filter(|(_, value)| *value != 0.0).collect();
            let file = npy(dtype, is_fortran, &shape, &values);

            let read = read(file.clone());
            let voxels = read.voxels();
            let mut found: Vec<_> =
                voxels.iter().map(|(cell, voxel)| (voxels.id_of(cell).unwrap(), voxel.value(0).unwrap())).collect();
            found.sort_by_key(|(id, _)| *id);
            assert_eq!((found, read.colored_by()), (filled.clone(), Some("value")), "{dtype}");

            let boxes = read_with(file, &ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() });
            assert_eq!(
                boxes.centers(),
                Vec::from_iter(filled.iter().map(|(id, _)| voxels.center(voxels.cell_of(*id).unwrap())))
            );
            assert_eq!(boxes.numbers("value"), Vec::from_iter(filled.iter().map(|(_, value)| Some(*value))));
        }
    }
}

#[test]
fn zero_and_nan_are_empty_unless_another_value_is_named() {
    let file = npy("<f4", false, &[1, 1, 4], &[0.0, f64::NAN, 0.1, 7.0]);
    let filled = |empty| {
        let read = read_with(file.clone(), &ReadOptions { empty, ..ReadOptions::default() });
        read.voxels().iter().map(|(cell, _)| cell.z).collect::<Vec<_>>()
    };
    assert_eq!([filled(None), filled(Some(0.1)), filled(Some(f64::NAN))], [vec![2, 3], vec![0, 3], vec![0, 2, 3]]);
    assert_eq!(read(npy("|b1", false, &[1, 2, 2], &[0.0, 1.0, 1.0, 0.0])).voxels().len(), 2);
    assert!(read(npy("<f4", false, &[0, 2, 2], &[])).json()["bounds"].is_null());
}

#[test]
fn box_size_stretches_a_grid_and_other_options_are_reported_as_unused() {
    let options = ReadOptions { box_size: "1,1,3".parse().ok(), rotate_z: Some(5.0), ..ReadOptions::default() };
    let read = read_with(npy("|u1", false, &[1, 1, 2], &[1.0; 2]), &options);
    assert_eq!(read.voxels().bounds().max, dvec3(1.0, 1.0, 6.0));
    assert_eq!(read.0.report.warnings, ["this input has no use for `rotate_z`"]);
}

#[test]
fn a_last_axis_of_three_or_four_is_color() {
    let cells = |file| read(file).voxels().iter().map(|(cell, voxel)| (cell, voxel.color())).collect::<Vec<_>>();
    let orange = (IVec3::Z, Color::rgb(255, 128, 0));
    assert_eq!(cells(npy("|u1", true, &[1, 1, 2, 3], &[0.0, 0.0, 0.0, 255.0, 128.0, 0.0])), [orange]);
    let rgba = [1.0, 1.0, 1.0, 0.0, 1.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0];
    assert_eq!(cells(npy("<f8", false, &[1, 1, 3, 4], &rgba)), [orange, (IVec3::Z * 2, Color::rgb(0, 0, 0))]);
}

#[test]
fn lists_give_the_same_boxes_however_they_are_saved() {
    for seed in 0..8 {
        let model = Model::new(&mut Rng::with_seed(seed), 5);
        let rows = model.blocks.len();
        let colors = model.each(|block| Color::from(block.color));
        let array = |width, values: Vec<Vec<f64>>| npy("<f8", seed % 2 == 0, &[rows, width], &values.concat());
        let centers = model.each(|block| block.center.to_array().to_vec());
        let grades = model.each(|block| block.grade.unwrap_or(f64::NAN));
        let channels = model.each(|block| block.color.map(f64::from).to_vec());

        let records = read(structured(&model));
        model.assert_is(&records);
        assert_eq!((records.labels("rock"), records.colors()), (model.each(|block| block.rock), colors.clone()));

        let grade = ("grade", npy("<f8", false, &[rows], &grades));
        let parts = read(npz(&[("points", array(3, centers.clone())), grade, ("colors", array(3, channels.clone()))]));
        model.assert_is(&parts);
        assert_eq!(parts.colors(), colors);

        let colored = read(array(6, (0..rows).map(|row| [&centers[row][..], &channels[row]].concat()).collect()));
        assert_eq!((colored.centers(), colored.colors()), (records.centers(), colors));
        let sized = (0..rows).map(|row| [&centers[row][..], &model.size.to_array(), &[grades[row]]].concat());
        let sized = read(array(7, sized.collect()));
        assert_eq!((sized.names(), sized.0.report.box_size), (vec!["col6".into()], Some(model.size.into())));
    }
    let line = read(npy("<i4", false, &[2, 4], &[0.0, 5.0, 5.0, 9.0, 1.0, 5.0, 5.0, 8.0]));
    assert_eq!(line.centers()[1], dvec3(1.0, 5.0, 5.0));
}

#[test]
fn field_names_may_be_latin_1() {
    let mut file = header("[('x', '|u1'), ('y', '|u1'), ('z', '|u1'), ('H?he 2', '|u1')]", false, &[1]);
    file.iter_mut().filter(|byte| **byte == b'?').for_each(|byte| *byte = 0xf6);
    assert_eq!(read([file, vec![1, 2, 3, 4]].concat()).numbers("Höhe 2"), [Some(4.0)]);
}

#[test]
fn other_arrays_of_a_grids_shape_are_its_attributes() {
    let shape = [18, 5, 3];
    let each = |value: fn(usize) -> usize| Vec::from_iter((0..270).map(|index| value(index) as f64));
    let archive = npz(&[
        ("seen", npy("|b1", true, &shape, &each(|index| index % 2))),
        ("density", npy("<f4", false, &shape, &each(|index| index % 5))),
        ("number", npy(">i4", true, &shape, &each(|index| index))),
    ]);
    let all = read(archive.clone());
    assert_eq!(all.names(), ["value", "seen", "number"]);
    assert_eq!((all.voxels().len(), all.0.report.warnings.len()), (216, 0));
    for (cell, voxel) in all.voxels().iter() {
        let index = all.voxels().id_of(cell).unwrap() as f64;
        assert_eq!([0, 1, 2].map(|attribute| voxel.value(attribute).unwrap()), [index % 5.0, index % 2.0, index]);
    }
    let seen = read_with(archive, &ReadOptions { array: Some("seen".into()), ..ReadOptions::default() });
    assert_eq!((seen.voxels().len(), seen.colored_by()), (135, Some("density")));
}

#[test]
fn an_archive_of_grids_of_several_shapes_asks_which() {
    let grid = |length, value| npy("|u1", false, &[1, 1, length], &vec![value; length]);
    let archive = npz(&[("mask", grid(2, 1.0)), ("density", grid(3, 9.0))]);
    assert_refused(archive.clone(), Ambiguous, &["mask, density", "`array`"]);
    let density = read_with(archive, &ReadOptions { array: Some("density".into()), ..ReadOptions::default() });
    assert_eq!(density.json()["attributes"][0]["max"], 9.0);
    let with_notes = read(npz(&[
        ("affine", npy("<f8", false, &[4, 4], &[1.0; 16])),
        ("mask", npy("|u1", false, &[1, 1, 2], &[1.0; 2])),
    ]));
    assert_eq!(with_notes.0.report.warnings, ["these arrays are not shown: affine"]);
}

#[test]
fn pickles_odd_shapes_and_empty_promises_are_refused() {
    assert_refused(header("'|O'", false, &[2, 2, 2]), Unsupported, &["pickled"]);
    assert_refused(npz(&[("a", header("[('x', '|O')]", false, &[2]))]), Unsupported, &["pickled"]);
    assert_refused(npy("<f4", false, &[27], &[0.0; 27]), Unsupported, &["shape 27", "no grid"]);
    assert_refused([header("'<c8'", false, &[1, 1, 1]), vec![0; 8]].concat(), Unsupported, &["<c8"]);
    assert_refused(header("'<f8'", false, &[50_000; 3]), Malformed, &["promises 125000000000000 values"]);
    assert_refused(header("'<f8'", false, &[1 << 40; 3]), Malformed, &["promises"]);
    assert_refused(npz(&[("a", header("'<f8'", false, &[50_000; 3]))]), Malformed, &["promises"]);
    assert_refused(header(&"[".repeat(5000), false, &[1]), Malformed, &["damaged header"]);
    assert_refused(header("[('a', '<f4', (99999, 99999))]", false, &[1]), TooLarge, &["limit"]);
}

#[test]
fn headers_of_python_2_and_titled_fields_are_read() {
    let descr = r#"[(u'x', '|u1'), ("y", '|u1'), (('Height', 'z'), '|u1'), ('it\'s \xe9 (1)', '|u1', (1L,))]"#;
    let read = read([header(descr, false, &[1]), vec![1, 2, 3, 4]].concat());
    assert_eq!(read.centers(), [dvec3(1.0, 2.0, 3.0)]);
    assert_eq!(read.numbers("it's é (1)"), [Some(4.0)]);
}

#[test]
fn not_a_time_is_missing() {
    for (time, spell) in [("<M8[s]", i64::to_le_bytes as fn(i64) -> [u8; 8]), (">m8[ns]", i64::to_be_bytes)] {
        let mut file = header(&format!("[('xyz', '|u1', (3,)), ('time', '{time}')]"), false, &[2]);
        file.extend([&[0, 0, 0][..], &spell(i64::MIN), &[1, 0, 0], &spell(60)].concat());
        assert_eq!(read(file).numbers("time"), [None, Some(60.0)]);
    }
}

/// Each voxel's cell and first value, in C order.
fn cell_values(file: Vec<u8>) -> Vec<([i32; 3], f64)> {
    let mut cells: Vec<_> =
        read(file).voxels().iter().map(|(cell, voxel)| (cell.to_array(), voxel.value(0).unwrap())).collect();
    cells.sort_by_key(|(cell, _)| *cell);
    cells
}

#[test]
fn grids_that_span_several_regions_keep_each_cell_in_its_place() {
    let rng = &mut Rng::with_seed(0);
    for (shape, is_fortran) in
        [([130, 66, 3], false), ([3, 70, 131], false), ([130, 66, 3], true), ([2, 70, 131], true)]
    {
        let cells = CellBox::new([0; 3], shape.map(|side| side as i32)).cells();
        // The middle regions are empty, and the last are full.
        let value = |cell: IVec3| {
            (cell.to_array(), f64::from(rng.u8([0..=2, 0..=0, 1..=9][cell.max_element() as usize / 64].clone())))
        };
        let mut cells: Vec<_> = cells.map(value).collect();
        let file = npy("|u1", is_fortran, &shape, &Vec::from_iter(cells.iter().map(|(_, value)| *value)));
        cells.retain(|(_, value)| *value != 0.0);
        assert_eq!(read(file.clone()).voxels().material_bytes(), cells.len() as u64);
        assert!(cell_values(file) == cells, "{shape:?}");
    }
}

#[test]
fn labels_of_64_bits_keep_every_digit() {
    let labels = [0, 720_575_940_627_036_426_u64, 720_575_940_627_036_427, u64::MAX];
    let file = [header("'<u8'", false, &[1, 1, 4]), labels.map(u64::to_le_bytes).concat()].concat();
    let expected = [1, 2, 3].map(|index| Some(labels[index].into()));
    let voxels = read(file.clone());
    assert_eq!([1, 2, 3].map(|z| voxels.voxels().get([0, 0, z]).unwrap().number(0)), expected);
    let boxes = read_with(file, &ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() });
    assert_eq!([0, 1, 2].map(|row| boxes.values("value").value(row)), expected);
}

#[test]
fn a_cell_that_is_not_a_time_is_empty() {
    let file = [header("'<M8[D]'", false, &[1, 1, 2]), [i64::MIN, 9].map(i64::to_le_bytes).concat()].concat();
    assert_eq!(cell_values(file), [([0, 0, 1], 9.0)]);
}

#[test]
fn a_stand_in_that_lies_apart_is_empty_unless_it_is_kept() {
    let values: Vec<f64> = (0..200).map(|index| if index % 4 == 0 { -9999.0 } else { f64::from(index) }).collect();
    let file = npy("<i2", false, &[2, 10, 10], &values);
    let plain = read(file.clone());
    assert_eq!(plain.voxels().len(), 150);
    assert_eq!(plain.json()["attributes"][0]["min"], 1.0);
    assert!(plain.0.report.to_string().contains("-9999"));
    assert_eq!(read_with(file, &ReadOptions { keep_stand_ins: true, ..ReadOptions::default() }).voxels().len(), 200);
}

#[test]
fn a_matrix_is_a_layer_of_cells_unless_it_is_long_and_narrow() {
    let rng = &mut Rng::with_seed(0);
    let values: Vec<f64> = (0..900).map(|_| 1.0 + rng.f64()).collect();
    for is_fortran in [false, true] {
        let matrix = |shape: [usize; 2]| npy("<f8", is_fortran, &shape, &values[..shape[0] * shape[1]]);
        let plane = cell_values(matrix([12, 16]));
        assert_eq!(plane.len(), 192);
        assert_eq!(plane[17], ([1, 1, 0], values[17]));
        assert_eq!(read(matrix([100, 9])).centers()[1], dvec3(values[9], values[10], values[11]));
        assert_eq!(read(matrix([100, 2])).centers()[1], dvec3(values[2], values[3], 0.0));
        assert_eq!(read(matrix([3, 100])).centers()[1], dvec3(values[1], values[101], values[201]));
    }
    assert_eq!(read(npy("|b1", false, &[4, 4], &[1.0; 16])).voxels().len(), 16);
}

#[test]
fn channels_that_are_no_color_are_attributes() {
    for is_fortran in [false, true] {
        let read = read(npy("<f4", is_fortran, &[1, 1, 3, 3], &[0.0, 0.0, 0.0, -0.5, 0.0, 0.25, 1.0, -2.0, 0.0]));
        assert_eq!(read.names(), ["value_0", "value_1", "value_2"]);
        let vector = |z| read.voxels().get([0, 0, z]).map(|voxel| [0, 1, 2].map(|index| voxel.value(index).unwrap()));
        assert_eq!([0, 1, 2].map(vector), [None, Some([-0.5, 0.0, 0.25]), Some([1.0, -2.0, 0.0])]);
    }
}

#[test]
fn spacing_and_origin_place_the_grid_beside_them() {
    let vector = |values: &[f64]| npy("<f8", false, &[values.len()], values);
    let grid = npy("|u1", false, &[1, 1, 2], &[1.0; 2]);
    let read =
        read(npz(&[("spacing", vector(&[1.0, 2.0, 3.0])), ("mask", grid), ("origin", vector(&[10.0, 0.0, 0.0]))]));
    assert_eq!(read.voxels().bounds(), gigacube::Bounds::new([10.0, 0.0, 0.0], [11.0, 2.0, 6.0]));
    assert!(read.0.report.warnings.is_empty());
}

#[test]
fn the_columns_of_a_list_are_views_of_its_bytes() {
    let array = npy("<f4", true, &[2, 4], &[0.5, 1.0, 2.0, 0.25, 3.5, 4.0, 5.0, 0.75]);
    // NumPy pads its header so that the data is aligned.
    let (head, data) = array.split_at(array.len() - 32);
    let mut file = [head, &vec![b' '; 128 - head.len()], data].concat();
    file[8] = 118;
    let last_column = file[file.len() - 8..].as_ptr();
    let read = read(file);
    assert_eq!(read.values("col3").as_slice::<f32>().unwrap().as_ptr().cast(), last_column);
}
