//! The real files of mining projects and of surfaces, where `GIGACUBE_TEST_DATA` names a folder of them.

use gigacube::glam::DVec3;
use gigacube::import::{self, ReadOptions};
use serde_json::Value;

use super::Read;
use super::surfaces::segments;
use crate::support::test_data;

fn open(path: &str) -> Read {
    println!("{path}");
    Read(import::read(test_data().join(path), &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}")))
}

fn expected(folder: &str) -> Value {
    serde_json::from_slice(&std::fs::read(test_data().join(folder).join("expected.json")).unwrap()).unwrap()
}

#[track_caller]
fn assert_near(found: &Value, expected: &Value) {
    let [found, expected] = [found, expected].map(|value| value.as_f64().unwrap());
    assert!((found - expected).abs() <= 1e-6 + 1e-12 * expected.abs(), "{found} is not {expected}");
}

#[track_caller]
fn assert_bounds(found: &Value, expected: &Value) {
    for axis in (0..3).filter(|_| !expected.is_null()) {
        assert_near(&found["min"][axis], &expected[0][axis]);
        assert_near(&found["max"][axis], &expected[1][axis]);
    }
}

/// Checks each attribute that has a range, or a number of categories.
fn assert_attributes(info: &Value, expected: &Value) {
    for (name, expected) in expected["attributes"].as_object().unwrap().iter().filter(|(_, own)| !own.is_string()) {
        let name = if name.is_empty() { "col0" } else { name };
        // Grid indices that give the positions are no attributes.
        if info["position_columns"].as_array().is_some_and(|columns| columns.contains(&name.into())) {
            continue;
        }
        let found = info["attributes"].as_array().unwrap().iter().find(|own| own["name"] == name).expect(name);
        match found["categories"].as_object() {
            Some(categories) => assert_eq!(*expected, categories.len(), "{name}"),
            None => [("min", 0), ("max", 1)].into_iter().for_each(|(end, at)| assert_near(&found[end], &expected[at])),
        }
    }
}

fn assert_elements(info: &Value, expected: &Value) {
    let parts = |element: &Value| element["elements"].as_array().cloned().unwrap_or_else(|| vec![element.clone()]);
    let elements: Vec<Value> = parts(expected).iter().flat_map(parts).collect();
    assert_eq!(info["layers"].as_array().unwrap().len(), elements.len());
    for (layer, element) in info["layers"].as_array().unwrap().iter().zip(elements) {
        assert!(layer["name"] == element["name"] || element["name"] == "");
        let (count, each, bounds) = match element["kind"].as_str().unwrap() {
            "surface" => ("triangles", 1, "bounds"),
            "grid surface" => ("triangles", 2, "bounds"),
            "lines" => ("segments", 1, "bounds"),
            "points" => ("count", 1, "centers"),
            _ => ("count", 1, "bounds"),
        };
        assert_eq!(layer[count], each * element["count"].as_u64().unwrap());
        assert_bounds(&layer[bounds], &element["bounds"]);
        assert_bounds(&layer["centers"], &element["centre_bounds"]);
        assert_attributes(layer, &element);
    }
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_projects_give_their_values() {
    for (name, expected) in expected("mining").as_object().unwrap() {
        let info = open(&format!("mining/{name}")).json();
        if expected["elements"].is_array() {
            assert_elements(&info, expected);
            continue;
        }
        assert_eq!(&info["count"], expected.get("count").unwrap_or(&expected["intervals"]));
        assert_bounds(&info["bounds"], &expected["bounds"]);
        assert_bounds(&info["centers"], &expected["centre_bounds"]);
        assert_attributes(&info, expected);
    }
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_holes_end_where_other_programs_end_them() {
    for (name, files) in
        [("wolfpass", ["Wolfpass_collar.csv", "Wolfpass_survey.csv"]), ("pygslib_demo1", ["collar.csv", "survey.csv"])]
    {
        let paths = files.map(|file| test_data().join("mining").join(name).join(file));
        let traces = Read(import::read_together(&paths, &ReadOptions::default()).unwrap());
        let ends = segments(&traces.0.layers[0]);
        for (hole, end) in expected("mining")[name]["ends"].as_object().unwrap() {
            let last = traces.labels("BHID").iter().rposition(|own| *own == Some(hole)).unwrap();
            let wanted: DVec3 = serde_json::from_value(end["position"].clone()).unwrap();
            assert!(ends[last][1].abs_diff_eq(wanted, 1e-3), "{hole}: {} is not {wanted}", ends[last][1]);
        }
    }
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_surfaces_give_their_values() {
    for (name, expected) in expected("surfaces").as_object().unwrap() {
        let info = open(&format!("surfaces/{name}")).json();
        assert_eq!([&info["triangles"], &info["segments"]], [&expected["triangles"], &expected["segments"]]);
        assert_bounds(&info["bounds"], &expected["bounds"]);
        if let Some(names) = expected["layers"].as_array() {
            assert!(info["layers"].as_array().unwrap().iter().map(|layer| &layer["name"]).eq(names));
        }
    }
}
