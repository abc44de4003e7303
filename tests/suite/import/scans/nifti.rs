//! NIfTI, and through it what all scans share: labels, series and affines.

use gigacube::import::FaultKind::{BadOption, Malformed, TooLarge, Unsupported};
use gigacube::import::ReadOptions;
use gigacube::scene::Colormap;
use serde_json::json;

use super::super::damage::assert_survives_damage;
use super::super::{assert_refused, assert_refused_with, read, read_with};
use super::{array, counting, gzip, read_among};

/// A NIfTI-1 file of bytes.
#[derive(Clone)]
struct Nifti(Vec<u8>);

impl Nifti {
    fn new(dim: &[i16], values: impl IntoIterator<Item = u8>) -> Self {
        let mut file = Self([vec![0; 352], values.into_iter().collect()].concat());
        file.0[344..347].copy_from_slice(b"n+1");
        file.shorts(0, &[348]).shorts(40, &[dim.len() as i16]).shorts(42, dim).shorts(70, &[2]).floats(108, &[352.0])
    }

    fn with(mut self, offset: usize, bytes: Vec<u8>) -> Self {
        self.0[offset..offset + bytes.len()].copy_from_slice(&bytes);
        self
    }

    fn shorts(self, offset: usize, values: &[i16]) -> Self {
        self.with(offset, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    fn floats(self, offset: usize, values: &[f32]) -> Self {
        self.with(offset, values.iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    fn cube(value: impl Fn([i32; 3]) -> i32) -> Self {
        Self::new(&[16; 3], (0..4096).map(|index| value([index % 16, index / 16 % 16, index / 256]) as u8))
    }
}

#[test]
fn the_sform_comes_before_the_qform_and_that_before_the_spacing() {
    let plain = Nifti::new(&[2, 3, 4], 1..=24).floats(76, &[-1.0, 2.0, 3.0, 4.0]);
    read(plain.0.clone()).assert_at(24.0, [2.0, 6.0, 12.0]);
    // A quarter turn about Z, with the third axis mirrored.
    let turned = plain.shorts(252, &[1]).floats(256, &[0.0, 0.0, 0.5_f32.sqrt(), 10.0, 20.0, 30.0]);
    read(turned.0.clone()).assert_at(24.0, [4.0, 22.0, 18.0]);
    let rows = [-2.0, 0.0, 0.0, 5.0, 0.0, 3.0, -4.0, 6.0, 0.0, 4.0, 3.0, 7.0];
    let oblique = read(gzip(&turned.shorts(254, &[2]).floats(280, &rows).0));
    oblique.assert_at(24.0, [3.0, 0.0, 24.0]);
    assert!(oblique.0.report.to_string().contains("of 2 × 5 × 5; mirrored; oblique"), "{}", oblique.0.report);
    assert_eq!(oblique.json()["grid"]["affine"][0], json!([-2.0, 0.0, 0.0, 5.0]));
}

#[test]
fn the_bounds_of_an_oblique_scan_are_those_of_its_filled_cells() {
    let rows = [3.0, -4.0, 0.0, 0.0, 4.0, 3.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let diagonal =
        Nifti::new(&[9, 9], (0..81).map(|index| u8::from(index % 10 == 0))).shorts(254, &[1]).floats(280, &rows);
    let info = read(diagonal.0).json();
    let [least, most] = ["min", "max"].map(|end| info["bounds"][end][0].as_f64().unwrap());
    assert!((least + 11.5).abs() < 1e-9 && (most - 3.5).abs() < 1e-9, "{info}");
}

#[test]
fn array_counts_channels_within_times() {
    let file = Nifti::new(&[2, 1, 1, 3, 2], 1..=12).0;
    let first = read(file.clone());
    let series = first.0.report.series.clone().unwrap();
    assert_eq!((first.in_order(), series.times, series.channels.len()), (counting(1..=2), 3, 2));
    for file in [gzip(&file), file] {
        for name in ["5", "1:2", &series.array(Some(1), 2)] {
            assert_eq!(read_with(file.clone(), &array(name)).in_order(), counting(11..=12));
        }
        let all = read_with(file.clone(), &array("all:1"));
        assert_eq!(all.names(), ["value_0", "value_1"]);
        assert_eq!([0, 1].map(|channel| all.voxels().get([1, 0, 0]).unwrap().value(channel)), [Some(4.0), Some(10.0)]);
        assert_refused_with(file, &array("6"), BadOption, &["from 0 to 5"]);
    }
    let alone = read_with(Nifti::new(&[2], 1..=2).0, &array("5"));
    assert_eq!(alone.0.report.warnings, ["this input has no use for `array`"]);
}

#[test]
fn a_cell_is_empty_if_its_scaled_value_is_zero() {
    let scaled = |slope, intercept| read(Nifti::new(&[3], [0, 4, 10]).floats(112, &[slope, intercept]).0).in_order();
    assert_eq!([scaled(0.5, -2.0), scaled(2.0, -1024.0)], [vec![-2.0, 3.0], vec![-1024.0, -1016.0, -1004.0]]);
    assert_eq!([scaled(0.0, 9.0), scaled(f32::NAN, f32::NAN)], [[4.0, 10.0]; 2]);
}

#[test]
fn what_was_rounded_to_be_stored_is_still_empty_or_whole() {
    // As nibabel does it, the least value is stored as 0 and the greatest as 255.
    let spread = |values: &[f32]| {
        let [least, slope] = [values[0], (values[values.len() - 1] - values[0]) / 255.0];
        let stored = values.iter().map(|value| ((value - least) / slope).round() as u8);
        read(Nifti::new(&[values.len() as i16], stored).floats(112, &[slope, least]).0).in_order()
    };
    assert_eq!(spread(&[0.0, 1.0, 2.0, 3.0, 4.0]), counting(1..=4));
    assert_eq!(spread(&[-3.0, 0.0, 1.0, 4.0]), [-3.0, 1.0, 4.0]);
    let scores = spread(&[-2.63, 0.0, 1.0, 3.37]);
    assert!(scores.len() == 3 && scores[1] != 1.0 && (scores[1] - 1.0).abs() < 0.02, "{scores:?}");
    assert_eq!(read(Nifti::new(&[2], [0, 1]).floats(112, &[4.0, 1.0]).0).in_order(), [1.0, 5.0]);
}

#[test]
fn an_orientation_beside_an_analyze_file_is_named() {
    let header = Nifti::new(&[1], []).floats(108, &[0.0]).with(344, vec![0; 3]).0;
    let files = [("a.hdr", header), ("a.img", vec![1]), ("a.mat", vec![0])];
    let warnings = |files| read_among(files, "a.hdr", &ReadOptions::default()).unwrap().0.report.warnings;
    assert!(warnings(&files)[0].contains("\"a.mat\" is not read") && warnings(&files[..2]).is_empty());
}

#[test]
fn regions_of_one_number_are_labels_and_shades_are_grey() {
    let regions = read(Nifti::cube(|[x, y, z]| x / 6 * 50 + y / 7 * 11 + z / 9 * 3).0);
    let figures = &regions.json()["attributes"][0];
    assert_eq!((&figures["categories"]["61"], &figures["max"]), (&json!(6 * 7 * 9), &json!(125.0)));
    assert_eq!(regions.0.layers[0].look.color.as_ref().unwrap().colormap, None);
    let ramp = Nifti::cube(|[x, y, z]| (x + y + 4 * z) / 5 * 9 / 8 + z);
    let rim = Nifti::cube(|[x, y, z]| if z == 0 { x + 16 * y } else { 255 });
    for shades in [ramp.clone(), rim] {
        let read = read(shades.0);
        assert_eq!(read.json()["attributes"][0]["kind"], "number");
        assert_eq!(read.0.layers[0].look.color.as_ref().unwrap().colormap, Some(Colormap::Gray));
    }
    assert_eq!(read(ramp.shorts(68, &[1002]).0).json()["attributes"][0]["kind"], "category");
}

#[test]
fn colours_lie_together_in_each_cell() {
    let read = read(Nifti::new(&[1, 2, 1], [0, 0, 0, 255, 128, 0]).shorts(70, &[128]).0);
    let cells: Vec<_> = read.voxels().iter().map(|(cell, voxel)| (cell.y, voxel.color())).collect();
    assert_eq!(cells, [(1, [255, 128, 0].into())]);
}

#[test]
fn a_header_finds_its_image_beside_it() {
    let header = Nifti::new(&[3], []).floats(108, &[0.0]).with(344, b"ni1".into()).0;
    let options = ReadOptions::default();
    let pair = [("a.hdr", header.clone()), ("a.img", vec![0x1f, 0x8b, 8])];
    assert_eq!(read_among(&pair, "a.hdr", &options).unwrap().in_order(), [31.0, 139.0, 8.0]);
    assert!(read_among(&pair[..1], "a.hdr", &options).err().unwrap().contains("\"a.img\", which is missing"));
}

#[test]
fn what_is_cut_or_too_large_or_no_volume_is_refused() {
    let series = Nifti::new(&[2, 2, 2, 2], 1..=16);
    assert_refused(&series.0[..367], Malformed, &["promises 16 values"]);
    assert_refused(gzip(&series.0[..367]), Malformed, &["cut short"]);
    assert_refused(gzip(&Nifti::new(&[30_000; 3], []).0), TooLarge, &["limit"]);
    assert_refused(series.clone().shorts(70, &[32]).0, Unsupported, &["complex"]);
    assert_survives_damage(&series.0, true);
    assert_survives_damage(&gzip(&series.0), true);
}

#[test]
fn labels_of_any_type_are_counted_and_scaled_alike() {
    const SIDE: i16 = 42;
    let label = |cell: i32| [-3, 7, 7, 7, 100][(cell / 21 % 5) as usize];
    let cells = || (0..i32::from(SIDE).pow(3)).map(label);
    let count = |wanted: i32| cells().filter(|own| *own == wanted).count();
    for (datatype, bytes) in [(256, 1), (4, 2), (8, 4)] {
        let values = cells().flat_map(|own| own.to_le_bytes().into_iter().take(bytes));
        let file = Nifti::new(&[SIDE; 3], values).shorts(68, &[1002, datatype]);
        let categories = |file: Nifti| read(file.0).json()["attributes"][0]["categories"].clone();
        assert_eq!(categories(file.clone()), json!({"-3": count(-3), "7": count(7), "100": count(100)}));
        assert_eq!(
            categories(file.floats(112, &[2.0, 1.0])),
            json!({"-5": count(-3), "15": count(7), "201": count(100)})
        );
    }
}
