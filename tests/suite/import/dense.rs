//! The path that every dense grid takes to a layer.

use fastrand::Rng;
use gigacube::glam::{DAffine3, DVec3, IVec3, dvec3};
use gigacube::import::{FaultKind, Grid, GridLayout, LayerKind, ReadOptions, read_grid};
use gigacube::scene::{Attribute, CellBox, Column};

use super::{Read, arrays, read};

fn layer(grid: &Grid, options: &ReadOptions) -> Read {
    Read(read_grid("grid", grid, options).unwrap())
}

fn entry(layout: GridLayout, cell: IVec3) -> usize {
    (0..3).map(|axis| cell[axis] as usize * layout.strides[axis]).sum()
}

#[test]
fn every_order_of_axes_keeps_each_value_in_its_cell() {
    let rng = &mut Rng::with_seed(0);
    let stored = GridLayout::c_order([21, 9, 18], 1);
    // Runs of one kind give whole leaves that are full or empty. The values need one byte of their four.
    let value = |index: usize| [0, rng.i32(-3..3), rng.i32(1..100)][index / 1000 % 3];
    let values: Vec<i32> = (0..21 * 9 * 18).map(value).collect();
    for axes in [[0, 1, 2], [2, 1, 0], [1, 2, 0], [0, 2, 1]] {
        let layout = stored.with_axes(axes);
        let mut grid = Grid::new(&values, layout);
        grid.attributes.push((Attribute::new("entry", Column::from_iter(0..values.len() as u64)), layout));
        let read = layer(&grid, &ReadOptions::default());
        assert_eq!(read.voxels().material().record_bytes(), 3);
        for cell in CellBox::new([0; 3], layout.shape.map(|side| side as i32)).cells() {
            let entry = entry(layout, cell);
            let found = read.voxels().get(cell).map(|voxel| [0, 1].map(|attribute| voxel.value(attribute).unwrap()));
            assert_eq!(found, (values[entry] != 0).then(|| [values[entry].into(), entry as f64]), "{axes:?} {cell}");
        }
    }
}

#[test]
fn a_file_of_several_slabs_keeps_each_value_in_its_cell() {
    let shape = [40, 256, 128];
    let cells = [[0, 0, 0], [15, 255, 127], [16, 0, 0], [20, 100, 3], [39, 255, 127]];
    let mut data = vec![0; 8 * 40 * 256 * 128];
    for (number, cell) in (1..).zip(cells) {
        let start = 8 * entry(GridLayout::c_order(shape, 1), cell.into());
        data[start..start + 8].copy_from_slice(&f64::to_le_bytes(number.into()));
    }
    let read = read([arrays::header("'<f8'", false, &shape), data].concat());
    assert_eq!(read.voxels().len(), 5);
    assert_eq!(cells.map(|cell| read.voxels().get(cell).unwrap().value(0).unwrap()), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn long_columns_are_summarized_as_short_ones_are() {
    let mut values = vec![2.0_f32; 40_000];
    values[20_000] = -7.0;
    values[30_000] = 5.0;
    let whole = Attribute::new("a", &values).info();
    assert_eq!((whole.missing, whole.extremes), (0, Some([(-7).into(), 5.into()])));
    assert_eq!(whole.codes, [-7, 2, 5].map(Into::into));
    values[100] = f32::NAN;
    values[17_000] = f32::INFINITY;
    let gappy = Attribute::new("a", &values).info();
    assert_eq!((gappy.missing, gappy.extremes), (2, whole.extremes));
}

#[test]
fn a_mask_keeps_no_values_and_one_value_makes_no_endless_grid() {
    let mut grid = Grid::new(vec![0_u8, 1, 1, 1], GridLayout::c_order([2, 1, 2], 1));
    grid.is_mask = true;
    let mask = layer(&grid, &ReadOptions::default());
    assert_eq!((mask.voxels().len(), mask.voxels().material_bytes(), mask.names().len()), (3, 0, 0));
    grid.layout = GridLayout { shape: [1 << 16; 3], channels: 1, strides: [0; 4] };
    assert_eq!(read_grid("grid", &grid, &ReadOptions::default()).unwrap_err().fault.kind, FaultKind::TooLarge);
}

#[test]
fn an_affine_may_mirror_and_shear() {
    let mut grid = Grid::new(vec![0_u8, 0, 0, 9], GridLayout::c_order([2, 1, 2], 1));
    grid.affine = DAffine3::from_cols(-2.0 * DVec3::X, DVec3::Y, dvec3(0.0, 3.0, 4.0), dvec3(5e5, 7e6, 0.0));
    let expected = dvec3(5e5 - 3.0, 7e6 + 5.0, 6.0);
    let voxels = layer(&grid, &ReadOptions::default());
    let center = voxels.0.layers[0].transform.transform_point3(voxels.voxels().center(IVec3::new(1, 0, 1)));
    assert!(center.abs_diff_eq(expected, 1e-8) && voxels.voxels().len() == 1, "{center}");
    let boxes = layer(&grid, &ReadOptions { kind: Some(LayerKind::Boxes), ..ReadOptions::default() });
    assert!(boxes.0.layers[0].transform.transform_point3(boxes.centers()[0]).abs_diff_eq(expected, 1e-8));
}

#[test]
fn a_grid_that_does_not_add_up_is_refused() {
    let sound = Grid::new(vec![1_u8; 8], GridLayout::c_order([2; 3], 1));
    let mut flat = sound.clone();
    flat.affine.matrix3.z_axis = DVec3::X;
    let mut unlike = sound.clone();
    unlike.attributes.push((Attribute::new("a", vec![1_u8; 8]), GridLayout::c_order([1, 2, 4], 1)));
    let short = Grid::new(vec![1_u8; 7], sound.layout);
    for (grid, words) in [(flat, "fill no space"), (unlike, "different shapes"), (short, "needs 8")] {
        let error = read_grid("grid", &grid, &ReadOptions::default()).unwrap_err();
        assert!(error.fault.kind == FaultKind::Malformed && error.to_string().contains(words), "{error}");
    }
}
