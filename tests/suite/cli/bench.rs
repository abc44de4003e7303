//! What `gigacube bench` reports. No test here asks for any speed.

use std::fs;

use serde_json::{Value, json};

use super::TABLE;
use crate::support::program::Folder;

fn column(report: &Value, field: &str) -> Value {
    report["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

#[test]
fn json_has_every_figure_for_each_technique_in_the_order_given() {
    let report = Folder::new().json("bench demo:cloud:1k --technique static36,auto --frames 5 --size 200x120");
    assert_eq!(
        [&report["input"], &report["count"], &report["size"]],
        [&json!("demo:cloud:1k"), &json!(1000), &json!([200, 120])]
    );
    assert!(report["load_s"].as_f64().unwrap() > 0.0);
    assert_eq!(column(&report, "technique"), json!(["static36", "auto"]));
    for (field, value) in [("frames", 5), ("checked_pixels", 20_000), ("wrong_pixels", 0)] {
        assert_eq!(column(&report, field), json!([value, value]), "{field}");
    }
    for result in report["results"].as_array().unwrap() {
        let figure = |field: &str| result[field].as_f64().unwrap();
        assert!(
            ["frame_ms", "first_frame_ms", "cpu_ms", "gpu_bytes"].iter().all(|field| figure(field) > 0.0),
            "{result}"
        );
        assert!(figure("p99_ms") >= figure("frame_ms") && result["passes"]["shade"].is_f64(), "{result}");
    }
    assert!(
        report["results"][0]["passes"]["draw boxes"].is_f64() && report["results"][1]["passes"]["draw boxes"].is_null()
    );
}

#[test]
fn new_filter_is_timed_only_where_there_is_one_and_the_picture_keeps_it() {
    let [whole, filtered] = ["", "--filter grade>1"].map(|filter| {
        Folder::new().json(&format!("bench demo:blocks:1k --technique auto,static18 --frames 2 --size 90x60 {filter}"))
    });
    assert_eq!(column(&whole, "new_filter_ms"), json!([null, null]));
    assert!(filtered["results"][0]["new_filter_ms"].as_f64().unwrap() > 0.0);
    assert_eq!(column(&filtered, "wrong_pixels"), json!([0, 0]));
}

#[test]
fn animated_scene_is_judged_where_it_has_moved_to() {
    let report = Folder::new().json("bench demo:swarm:500 --technique auto,static18 --time 7 --frames 2 --size 90x60");
    assert_eq!(column(&report, "wrong_pixels"), json!([0, 0]));
    assert!(report["results"][0]["passes"]["write boxes"].is_f64(), "the update is part of the frame: {report}");
}

#[test]
fn technique_that_the_device_cannot_run_is_skipped_with_the_reason() {
    let folder = Folder::new();
    let report =
        folder.json("bench demo:cloud:10 --technique geometry-shader,auto --frames 1 --size 8x8 --minimal-device");
    assert_eq!(
        report["results"][0],
        json!({"technique": "geometry-shader", "skipped": "the device has no geometry shaders"})
    );
    assert_eq!(report["results"][1]["checked_pixels"], 64);
    folder.fails(
        "render demo:cloud:10 -o out.png --technique geometry-shader --minimal-device",
        1,
        "no geometry shaders",
    );
}

#[test]
fn each_value_of_a_tunable_is_timed_and_none_outlasts_its_turn() {
    let folder = Folder::new();
    let report =
        folder.json("bench demo:cloud:1k --technique hardware,auto --tune splat_pixels=0,100k --frames 1 --size 32x32");
    assert_eq!(report["results"][3]["tuning"], json!({"splat_pixels": 100_000}));
    let draws: Vec<_> = column(&report, "draw_calls").as_array().unwrap().iter().map(|calls| calls != 0).collect();
    assert_eq!(draws, [true, true, true, false]);
    folder.fails("bench demo:cloud:1k --tune splat=1", 2, "splat_pixels");
}

#[cfg(unix)]
#[test]
fn table_and_chart_list_all_box_techniques_and_keep_a_name_as_text() {
    let name = "<b>&\x1b[2J it's.csv";
    let folder = Folder::new().with(name, TABLE);
    let options = "--technique all --frames 1 --size 8x8 --eye -9,-9,1 --filter rock!=waste --chart chart.svg";
    let table = folder.run(&format!("bench \"{name}\" {options}"));
    let chart = fs::read_to_string(folder.path("chart.svg")).unwrap();
    let techniques = "auto hardware static36 static18 static18-branchless static18-wound instanced instanced-unindexed geometry-shader";
    let rows = table.lines().skip_while(|line| !line.starts_with("technique")).skip(1);
    assert_eq!(rows.filter_map(|row| row.split(' ').next()).collect::<Vec<_>>().join(" "), techniques);
    assert_eq!(chart.matches(" ms (").count(), 9);
    assert!(
        chart.contains("&lt;b&gt;&amp;") && !chart.contains("<b>") && !(table + &chart).contains('\x1b'),
        "{chart}"
    );
    assert!(
        chart.contains("--eye=-9,-9,1") && chart.contains("rock!=waste"),
        "the caption repeats the command: {chart}"
    );
}
