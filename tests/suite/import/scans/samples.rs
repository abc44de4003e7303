//! Real files, where `GIGACUBE_TEST_DATA` names a folder of them.

use gigacube::glam::DVec3;
use gigacube::import::{self, LayerKind, ReadOptions};
use serde_json::{Value, json};

use super::super::Read;
use super::super::samples::for_each_sample;

/// Checks numbers, or lists of them, that `expected.json` rounds to about seven digits.
#[track_caller]
fn assert_near(found: &Value, expected: &Value) {
    match (found.as_f64(), expected) {
        (_, Value::Array(items)) => items.iter().enumerate().for_each(|(index, item)| assert_near(&found[index], item)),
        (Some(found), Value::Number(expected)) => {
            let expected = expected.as_f64().unwrap();
            assert!((found - expected).abs() <= 1e-5 + 1e-7 * expected.abs(), "{found} is not {expected}");
        }
        _ => assert!(expected.is_null(), "{found} is not {expected}"),
    }
}

fn ends(figures: &Value) -> Value {
    json!([figures["min"], figures["max"]])
}

fn assert_attributes(info: &Value, expected: &Value) {
    for (name, range) in expected["attributes"].as_object().into_iter().flatten() {
        let found = info["attributes"].as_array().unwrap().iter().find(|figures| figures["name"] == *name);
        assert_near(&ends(found.unwrap_or_else(|| panic!("no {name}"))), range);
    }
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn volumes_and_grids() {
    for_each_sample("volumes", |read, expected| {
        let info = read.json();
        if info["kind"] == "boxes" {
            assert_eq!(info["count"], expected["count"]);
            assert_near(&ends(&info["bounds"]), &expected["bounds"]);
            return assert_attributes(&info, expected);
        }
        let first = expected.get("first_volume").unwrap_or(expected);
        assert_eq!(info["count"], first["nonzero"]);
        assert_eq!(info["grid"]["shape"].as_array().unwrap()[..], expected["shape"].as_array().unwrap()[..3]);
        assert_near(&info["series"]["times"], &expected["shape"][3]);
        ["spacing", "affine"].into_iter().for_each(|name| assert_near(&info["grid"][name], &expected[name]));
        assert_near(&ends(&info["grid"]), &expected["bounds"]);
        assert_near(&ends(&info["centers"]), &expected["nonzero_centre_bounds"]);

        let figures = &info["attributes"][0];
        // The expected range is that of all cells, the empty ones included.
        let least = Some(&first["value_range"][0]).filter(|least| **least != 0.0);
        assert_near(&ends(figures), &json!([least, first["value_range"][1]]));
        let labels = expected.get("distinct_nonzero").filter(|_| expected["format"] != "vti");
        assert_eq!(figures["categories"].as_object().map(|all| json!(all.len())).as_ref(), labels);
        let weighted = read.placed().into_iter().map(|(center, value)| (center * value.abs(), value.abs()));
        let (sum, weight) = weighted.fold((DVec3::ZERO, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        assert_near(&json!((sum / weight).to_array()), &expected["weighted_centre"]);
    });
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn clouds_and_maps() {
    for_each_sample("robotics", |read, expected| {
        let info = read.json();
        assert_eq!(&info["count"], expected.get("finite").unwrap_or(&expected["occupied_leaves"]));
        assert_near(&ends(&info["centers"]), &expected["centre_bounds"]);
        assert_near(&ends(&info["bounds"]), &expected["bounds"]);
        assert_attributes(&info, expected);
        let channel = |channel: usize| read.colors().iter().map(|color| f64::from(color.0[channel])).sum::<f64>();
        let mean = |index| (1e3 * channel(index) / read.boxes().len() as f64).round() / 1e3;
        assert_near(&json!([0, 1, 2].map(mean)), &expected["mean_rgb"]);
        for sized in expected["occupied_by_size"].as_array().into_iter().flatten() {
            let side = sized["size"].as_f64().unwrap() as f32;
            assert_eq!(read.boxes().sizes.as_slice().iter().filter(|size| size.x == side).count(), sized["count"]);
        }
    });
    let options = ReadOptions { kind: Some(LayerKind::Voxels), ..ReadOptions::default() };
    let map = import::read(crate::support::test_data().join("robotics/ecmrv4_withfree.ot"), &options).unwrap();
    assert_eq!(Read(map).voxels().len(), 42_960);
}
