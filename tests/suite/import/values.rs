//! Values that are easily read wrongly with no sign of it: stand-ins, long integers, gaps, ditto marks and totals.

use gigacube::glam::{DVec3, dvec3};
use gigacube::import::FaultKind::{Ambiguous, Malformed};
use gigacube::import::{LayerKind, ReadOptions};
use gigacube::scene::{Number, Scalar};

use super::{Read, assert_refused, read, read_with};

/// A row of boxes with these values of `v`.
fn with_values(values: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let rows = values.into_iter().enumerate().map(|(row, value)| format!("{row},0,0,{value}\n"));
    format!("x,y,z,v\n{}", rows.collect::<String>())
}

fn binned(table: String, size: f64) -> Read {
    read_with(table, &ReadOptions { voxel_size: Some(size), ..ReadOptions::default() })
}

#[test]
fn a_stand_in_is_missing_unless_the_option_keeps_it() {
    for stand_in in [-99.0, -999.25, -99.9, -32768.0, 999.0, 9999.0, 65535.0, 1e30, -1e21, -3.402_823e38] {
        let table = with_values([0.5, stand_in, -0.02, 41.0, stand_in]);
        let read = read(table.clone());
        assert_eq!(read.numbers("v"), [Some(0.5), None, Some(-0.02), Some(41.0), None], "{stand_in}");
        assert!(read.0.report.to_string().contains(" in v read as missing"), "{}", read.0.report);
        let kept = read_with(table, &ReadOptions { keep_stand_ins: true, ..ReadOptions::default() });
        assert_eq!(kept.numbers("v")[1], Some(stand_in));
    }
    assert_eq!(
        read(with_values([-999, 3, -99, 5000, 99999])).numbers("v"),
        [None, Some(3.0), None, Some(5000.0), None]
    );
    assert_eq!(read(with_values([-99, -99])).numbers("v"), [None, None]);
}

#[test]
fn a_row_of_nines_among_its_like_is_a_value() {
    for values in [[-99, -80, 20], [999, 700, 3], [999, 2500, 2700], [99, 1, 2], [999, 999, 999], [-120, -99, 4]] {
        assert_eq!(read(with_values(values)).numbers("v"), values.map(|value| Some(value.into())));
    }
    assert_eq!(read("x,y,z,id\n0,0,0,1\n1,0,0,9999").numbers("id")[1], Some(9999.0));
}

#[test]
fn many_heights_that_stand_in_are_holes_in_a_raster() {
    let rows = (0..100)
        .map(|cell| format!("{} {} {}\n", cell % 10, cell / 10, if cell % 3 == 0 { -9999 } else { 400 + cell }));
    let read = read(rows.collect::<String>());
    assert_eq!((read.0.report.count, read.boxes().len()), (66, 100));
    assert_eq!(read.boxes().centers.bounds().min.z, 401.0);
}

#[test]
fn integers_keep_every_digit_in_the_narrowest_type() {
    let cases: [(&[i128], Scalar); 5] = [
        (&[0, 255], Scalar::U8),
        (&[-5, 300], Scalar::I16),
        (&[67_108_867, 1], Scalar::I32),
        (&[9_007_199_254_740_993, -9_223_372_036_854_775_807, 4], Scalar::I64),
        (&[18_446_744_073_709_551_613, 7], Scalar::U64),
    ];
    for (integers, scalar) in cases {
        for table in [with_values(integers), with_values(integers.iter().map(|integer| format!("\"{integer}\"")))] {
            let read = read(table);
            assert_eq!(read.values("v").scalar(), scalar);
            for (row, &integer) in integers.iter().enumerate() {
                assert_eq!(read.values("v").value(row), Some(Number::Whole(integer)));
            }
        }
    }
    let with_gap = read(with_values(["", "9007199254740993", "NA"]));
    assert_eq!([0, 1, 2].map(|row| with_gap.values("v").value(row)), [None, Some(Number::Whole((1 << 53) + 1)), None]);
    assert_eq!(read(with_values([1e-50, 2e-50])).numbers("v"), [Some(1e-50), Some(2e-50)]);
}

#[test]
fn rows_at_nan_keep_their_ids_and_change_no_size() {
    for nan in ["nan nan nan", "NaN NaN NaN", "-nan(ind) -nan(ind) -nan(ind)", "4 0 nan", "NA NA NA"] {
        let table = format!("x y z v\n{nan} 9\n0 0 0 1\n{nan} 9\n2 0 0 2\n4 0 0 3");
        let read = read(table.clone());
        assert_eq!((read.0.report.count, read.0.report.box_size), (3, Some([2.0; 3])));
        assert_eq!((read.centers()[3], read.numbers("v")[3]), (dvec3(2.0, 0.0, 0.0), Some(2.0)));
        assert_eq!(read.0.report.warnings, ["2 points with a NaN position are left out, the first at line 2"]);
        let voxels = read_with(table.clone(), &ReadOptions { kind: Some(LayerKind::Voxels), ..ReadOptions::default() });
        for read in [voxels, binned(table, 2.0)] {
            assert_eq!(read.voxels().iter().map(|(_, voxel)| voxel.value(0).unwrap()).sum::<f64>(), 6.0);
        }
    }
    assert_refused("x y z\nnan nan nan\n1 2 3\n4 ? 6", Malformed, &["line 4", "\"?\""]);
    assert_refused("x y z\nnan nan nan", Malformed, &["no position"]);
}

#[test]
fn a_ditto_mark_repeats_the_cell_above() {
    for separator in [",", ";", "\t", " "] {
        let table = "x,y,rock,z,note\n0,0,ore,5,a\n1,0,\",5,\"\n2,0,\"waste\",\",b\n3,0,\",7,\"\n4,0,\",7,c\n"
            .replace(',', separator);
        let read = read(table);
        assert_eq!(read.labels("rock"), ["ore", "ore", "waste", "waste", "waste"].map(Some), "{separator:?}");
        assert_eq!(read.labels("note"), ["a", "a", "b", "b", "c"].map(Some));
        assert_eq!(read.centers()[2], dvec3(2.0, 0.0, 5.0));
    }
    assert_eq!(read("x,y,z,a\n0,0,0,\"\nb\"\n1,0,0,\",\"").labels("a"), [Some("\nb"), Some(",")]);
    assert_refused("x,y,z,a\n0,0,0,\"about\n1,0,0,b\n2,0,0,5\"\n", Malformed, &["line 2", "quote"]);
}

#[test]
fn rows_that_sum_up_the_others_are_no_boxes() {
    let rows: String =
        (1..=12).map(|row| format!("ore,{},{},5,{}.5\n", 100 + 10 * (row % 4), 200 + 10 * (row % 3), row)).collect();
    let footers = [
        ",1380,2520,60,84",
        "Yhteensä,1380,2520,60,84.0",
        "Gesamt:,,,,84",
        "ore,1380,2520,60,6.93",
        "Keskiarvo,115,210,5,7\nYhteensä,1380,2520,60,84",
        "Sum,1380,2520,60,84\nMean,115,210,5,7\nMin,100,200,5,1.5\nMax,130,220,5,12.5",
    ];
    for footer in footers {
        let read = read(format!("rock,x,y,z,au\n{rows}{footer}\n"));
        assert_eq!(read.labels("rock"), [Some("ore"); 12], "{footer}");
        assert!(read.0.report.warnings.concat().ends_with("left out, from line 14"), "{}", read.0.report);
    }
    assert_eq!(read(format!("rock,x,y,z,au\n{rows}waste,140,200,5,84")).0.report.count, 13);
    assert_eq!(read("0 0 0\n1 1 1\n2 2 2\n3 3 3").0.report.count, 4);
    assert_refused(format!("rock,x,y,z,au\n{rows}Total,7,8,9,1"), Ambiguous, &["line 14", "sums up"]);
}

#[test]
fn measurements_stay_numbers_however_many_rows_have_a_word() {
    for (words, step) in [(600, 0.25), (5, 0.25), (600, 3.0), (5, 3.0)] {
        let amounts = (0..50).map(|row| (f64::from(row) * step).to_string());
        let read = read(with_values(std::iter::repeat_n("unestimated".to_owned(), words).chain(amounts)));
        assert_eq!(read.numbers("v")[words - 1..words + 2], [None, Some(0.0), Some(step)]);
        assert!(read.0.report.warnings.concat().ends_with("read as missing"), "{}", read.0.report);
    }
    assert_eq!(read(with_values(["air", "air", "air", "1", "2"])).labels("v")[3], Some("1"));
}

#[test]
fn later_rows_settle_the_decimal_mark() {
    let late = |separator: &str, cells: &[&str]| {
        let zeros = std::iter::repeat_n("0", 500).chain(cells.iter().copied());
        with_values(zeros.map(|cell| cell.replace(',', "#"))).replace(',', separator).replace('#', ",")
    };
    assert_eq!(read(late(";", &["1,234"])).numbers("v")[500], Some(1.234));
    assert_eq!(read(late("\t", &["1,234", "2,5"])).numbers("v")[500], Some(1.234));
    assert_eq!(read(late("\t", &["1,234", "2.5"])).numbers("v")[500], Some(1234.0));
    assert_refused(late("\t", &["1,234"]), Ambiguous, &["line 502", "\"1,234\"", "`decimal=comma`"]);
    assert_refused(late(";", &["1.234", "2,5"]), Ambiguous, &["line 502", "\"1.234\""]);
}

#[test]
fn a_point_on_the_edge_of_a_bin_is_in_the_one_that_starts_there() {
    for (size, start) in [(0.1, 0), (0.1, -50), (0.05, 10_000_000), (0.3, 7)] {
        let row = |step: i32| format!("{:.2},0,0\n", f64::from(start + step) * size);
        let read = binned(format!("x,y,z\n{}", (0..100).map(row).collect::<String>()), size);
        assert_eq!(read.0.report.count, 100);
        assert!((read.voxels().bounds().min - DVec3::X * f64::from(start) * size).length() < 1e-6);
    }
}

#[test]
fn a_bin_averages_measurements_but_neither_codes_nor_stand_ins() {
    let rows = (0..12)
        .map(|row| format!("0.{row},0,0,{},{},{}\n", [1, 1, 7][row % 3], 100 + row.max(8), [1.5, 2.5, -99.0][row % 3]));
    let read = binned(format!("x,y,z,v,zone,au\n{}", rows.collect::<String>()), 1.0);
    let (_, voxel) = read.voxels().iter().next().unwrap();
    assert_eq!([0, 1, 2, 3].map(|attribute| voxel.value(attribute).unwrap()), [1.0, 108.0, 2.0, 12.0]);
}

#[test]
fn a_rare_spelling_of_a_common_label_joins_it() {
    let labels = ["ore"; 8].into_iter().chain(["ORE", "ore.", "ｏｒｅ", "Co", "Co", "Co", "Co", "CO", "waste"]);
    let read = read(with_values(labels));
    assert_eq!(read.labels("v")[8..], ["ore", "ore", "ore", "Co", "Co", "Co", "Co", "CO", "waste"].map(Some));
    assert_eq!(read.0.report.warnings, [r#"column "v" has both "Co" and "CO", which are two categories"#]);
}

#[test]
fn a_comma_after_spaced_thousands_is_the_decimal_mark() {
    assert_eq!(read("x;y;z\n52 019,136;0,5;0").centers()[0].x, 52_019.136);
}

#[test]
fn full_width_digits_are_digits() {
    assert_eq!(read(with_values(["１２．５", "3.5"])).numbers("v"), [Some(12.5), Some(3.5)]);
}

#[test]
fn one_finer_value_between_the_sampled_rows_keeps_a_column_wide() {
    let stored_bytes = |second: f64| {
        let mut grades = Vec::from_iter((0..140_000).map(|row| f64::from(row % 900 - 400) / 100.0));
        grades[1] = second;
        gigacube::scene::Attribute::new("au", grades).info().stored_bytes()
    };
    assert_eq!([-1.23, f64::NAN, -1.231, 0.1 + 0.2].map(stored_bytes), [2, 2, 8, 8]);
}
