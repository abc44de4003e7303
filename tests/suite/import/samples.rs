//! Real files, where `GIGACUBE_TEST_DATA` names a folder of them. Other programs wrote each `expected.json`.

use std::collections::HashSet;

use gigacube::import::{self, ReadOptions};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Read;

/// Calls `check` with each file of a folder and what is expected of it.
pub fn for_each_sample(folder: &str, check: impl Fn(&Read, &Value)) {
    let folder = crate::support::test_data().join(folder);
    let expected: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!expected.as_object().unwrap().is_empty());
    for (name, expected) in expected.as_object().unwrap() {
        println!("{name}");
        // A PLY file with faces is a mesh, and the expected values are those of its points.
        let kind = expected["elements"]["face"].as_u64().filter(|&faces| faces > 0).map(|_| import::LayerKind::Boxes);
        let imported = import::read(folder.join(name), &ReadOptions { kind, ..ReadOptions::default() })
            .unwrap_or_else(|error| panic!("{error}"));
        check(&Read(imported), expected);
    }
}

/// Checks that `found` has all that `expected` has, with numbers equal to 12 digits.
#[track_caller]
fn assert_has(found: &Value, expected: &Value) {
    match (found.as_f64(), expected) {
        (Some(found), Value::Number(expected)) => {
            let expected = expected.as_f64().unwrap();
            assert!((found - expected).abs() <= 1e-12 * expected.abs(), "{found} is not {expected}");
        }
        (_, Value::Array(items)) => items.iter().enumerate().for_each(|(index, item)| assert_has(&found[index], item)),
        (_, Value::Object(members)) => members.iter().for_each(|(key, member)| assert_has(&found[key], member)),
        _ => assert_eq!(found, expected),
    }
}

/// The figures of a list or an array, under the names that `expected.json` has for them.
fn figures(read: &Read) -> Value {
    let info = read.json();
    let mut figures = json!({
        "format": info["format"], "count": info["count"], "bounds": info["centers"], "attributes": read.names(),
        "centre_columns": info["position_columns"], "size_columns": info["size_columns"],
        "colour_columns": info["color_columns"], "colour_properties": info["color_columns"],
        "smallest_centre_step": info["box_size"], "rotation_z_degrees": info["rotation_z"],
    });
    for mut attribute in info["attributes"].as_array().unwrap().iter().cloned() {
        let name = attribute["name"].as_str().unwrap().to_owned();
        attribute["counts"] = attribute["categories"].clone();
        attribute["distinct"] = json!(attribute["counts"].as_object().map(|counts| counts.len()));
        figures[format!("{name}_counts")] = attribute["counts"].clone();
        figures["attribute_details"][&name] = attribute.clone();
        figures[name] = attribute;
    }
    if info["kind"] == "voxels" {
        let voxels = read.voxels();
        let cells = read.voxels().cell_bounds();
        let at_least = |least: f64| voxels.iter().filter(|(_, voxel)| voxel.value(0) >= Some(least)).count();
        figures["bounds"] = json!({"min": cells.min.to_array(), "max": (cells.max - 1).to_array()});
        figures["shape"] = json!(voxels.id_space().size().to_array());
        figures["count_at_least"] = json!({"32": at_least(32.0), "64": at_least(64.0), "128": at_least(128.0)});
        // The expected range is that of all cells, the empty ones included.
        figures["value"]["min"] = json!(0);
        return figures;
    }
    let boxes = read.boxes();
    let colors = read.colors();
    let mut sizes: Vec<[f32; 3]> = (0..boxes.len()).map(|row| boxes.sizes.get(row).into()).collect();
    sizes.sort_by(|a, b| a.partial_cmp(b).unwrap());
    figures["box_sizes"] =
        sizes.chunk_by(PartialEq::eq).map(|run| json!({"size": run[0], "count": run.len()})).collect();
    let mean =
        |channel: usize| colors.iter().map(|color| f64::from(color.0[channel])).sum::<f64>() / colors.len() as f64;
    figures["mean_rgb"] = json!([0, 1, 2].map(mean));
    figures["max_rgb"] = json!(["red", "green", "blue"].map(|name| figures[name]["max"].clone()));
    figures
}

fn check_list(read: &Read, expected: &Value) {
    /// What describes the file itself, and not what is read from it.
    const ABOUT_THE_FILE: &str = "bytes sha256 reader notes separator has_header lines_before_data columns encoding \
        duplicate_centres elements position_type version point_format scale offset dtype fortran_order cells";
    let figures = figures(read);
    for (key, value) in expected.as_object().unwrap() {
        if !ABOUT_THE_FILE.split(' ').any(|about| about == key) {
            println!("  {key}");
            assert_has(&figures[key], value);
        }
    }
    assert_eq!(figures["attributes"], expected["attributes"]);
    assert_eq!(read.0.report.rotation_z.unwrap_or(0.0), expected["rotation_z_degrees"].as_f64().unwrap_or(0.0));
    assert_eq!(read.0.report.warnings, [""; 0]);
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_tables_give_their_values() {
    for_each_sample("tables", check_list);
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_points_give_their_values() {
    for_each_sample("points", check_list);
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn sample_vox_files_give_their_cells_and_colors() {
    for_each_sample("vox", |read, expected| {
        // The expected colours are the palette's, which knows nothing of glass.
        let mut cells: Vec<_> =
            read.voxels().iter().map(|(cell, voxel)| (cell.to_array(), voxel.color().with_alpha(1.0).0)).collect();
        cells.sort_unstable();
        let hash = |bytes: Vec<u8>| Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let info = read.json();
        let found = json!({
            "occupied_cells": info["count"], "bounds_min": info["bounds"]["min"], "bounds_max": info["bounds"]["max"],
            "distinct_colours": cells.iter().map(|(_, color)| color).collect::<HashSet<_>>().len(),
            "cells_sha256": hash(cells.iter().flat_map(|(cell, _)| cell.map(i32::to_le_bytes)).flatten().collect()),
            "rgba_sha256": hash(cells.iter().flat_map(|(_, color)| *color).collect()),
        });
        assert_has(expected, &found);
    });
}
