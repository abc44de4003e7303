//! Real desktop devices: which are accepted, and that the work which is planned for each stays within its limits.

use std::fs;

use serde_json::Value;

use super::proxy::Run;
use super::{SCENE, reports};
use crate::support::program::Folder;

/// What `gigacube devices` says of a device.
fn listed(settings: &str) -> Value {
    let run = Run::new(&Folder::new(), "devices --json", settings).succeeds("devices");
    serde_json::from_str::<Value>(&run.stdout).unwrap()[0].take()
}

#[test]
#[ignore = "needs GIGACUBE_TEST_DATA"]
fn every_real_device_with_dynamic_rendering_is_accepted_and_some_draw() {
    assert_accepted_and_drawing(6);
}

/// One device in so many draws.
fn assert_accepted_and_drawing(step: usize) {
    let reports = reports::all();
    assert!(reports.len() >= 54);
    let folder = Folder::new();
    let render = format!("render {SCENE} -o out.png --ids ids.npy");
    folder.run(&render);
    let right = fs::read(folder.path("ids.npy")).unwrap();
    for (number, report) in reports.into_iter().enumerate() {
        let settings = report.settings();
        let device = listed(&settings);
        if report.has_extension("VK_KHR_dynamic_rendering") {
            assert_eq!(device["usable"], true, "{}: {device}", report.name);
            if number % step == 0 {
                Run::new(&folder, &format!("{render} --validation"), &settings).succeeds(&report.name);
                assert!(fs::read(folder.path("ids.npy")).unwrap() == right, "{}", report.name);
            }
        } else {
            assert_eq!(device["reason"], "it lacks VK_KHR_dynamic_rendering", "{}", report.name);
        }
    }
}

#[test]
fn device_is_refused_with_all_that_it_lacks() {
    let device = listed("feature fragmentStoresAndAtomics 0\nnumber maxPerStageDescriptorStorageBuffers 4\nqueue 2 0");
    let reason = device["reason"].as_str().unwrap();
    for words in ["fragmentStoresAndAtomics", "maxPerStageDescriptorStorageBuffers", "(it has 4)", "a queue"] {
        assert!(reason.contains(words), "{reason}");
    }
}

/// The limits that are demanded, and how much of each, from the refusal of a device that has none.
fn demands() -> Vec<(String, u32)> {
    let limits = [
        "maxBoundDescriptorSets",
        "maxComputeSharedMemorySize",
        "maxComputeWorkGroupInvocations",
        "maxFragmentCombinedOutputResources",
        "maxPerStageDescriptorSampledImages",
        "maxPerStageDescriptorSamplers",
        "maxPerStageDescriptorStorageBuffers",
        "maxPerStageDescriptorStorageImages",
        "maxPerStageDescriptorUniformBuffers",
        "maxPushConstantsSize",
    ];
    let device = listed(&limits.map(|name| format!("number {name} 0\n")).concat());
    let demand = |phrase: &str| {
        let (name, needed) = phrase.strip_suffix(" (it has 0)").unwrap().split_once(" of ").unwrap();
        (name.rsplit(' ').next().unwrap().to_owned(), needed.parse().unwrap())
    };
    device["reason"].as_str().unwrap().split(", ").map(demand).collect()
}

#[test]
fn every_technique_and_fallback_passes_validate_on_a_device_that_has_only_what_is_demanded() {
    let settings: String = demands().iter().map(|(name, needed)| format!("number {name} {needed}\n")).collect();
    let settings = format!("{settings}extension VK_KHR_dynamic_rendering");
    let folder = Folder::new();
    let run = Run::new(&folder, "validate --validation --json", &settings).succeeds(&settings);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["passed"], true);
    let others = ["full look", "volumes and shadows", "every shader", "validation layer"];
    for name in gigacube::lab::Technique::all().map(|technique| technique.name()).chain(others) {
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
        assert_eq!(check["status"], "passed", "{check}");
    }
    assert!(!run.stdout.contains("all were built but"), "{}", run.stdout);
    assert!(folder.names().iter().all(|name| name == "cache"), "there are no differences to save");
}

mod slow {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    #[ignore = "slow, and needs GIGACUBE_TEST_DATA"]
    fn every_real_device_draws_within_its_limits() {
        assert_accepted_and_drawing(1);
    }

    #[test]
    #[ignore = "slow, and needs GIGACUBE_TEST_DATA"]
    fn validate_passes_within_each_distinct_set_of_limits() {
        // Each set takes a minute, so a run that was stopped can go on from a device's name.
        let first = std::env::var("GIGACUBE_TEST_FROM").unwrap_or_default();
        let mut seen = BTreeSet::new();
        for report in reports::all().iter().filter(|report| report.has_extension("VK_KHR_dynamic_rendering")) {
            if seen.insert(report.limits()) && report.name >= first {
                Run::new(&Folder::new(), "validate --validation", &report.settings()).succeeds(&report.name);
                println!("{} passed", report.name);
            }
        }
    }
}
