//! The program, run as a user would run it.

mod bench;
mod defaults;
mod failures;
mod figures;
mod render;
mod running;
mod sections;
mod sessions;

use crate::support::program::Folder;

/// Three boxes at negative coordinates. Seen from above, the first hides the last.
const TABLE: &str = "\
x,y,z,dx,dy,dz,r,g,b,grade,rock
-3.5,-1.5,-2,1,1,2,255,0,10,1,ore
-1,-2.5,-4,2,1,1,20,200,30,2,waste
-3.5,-1.5,-6,1,1,1,40,50,250,3,ore
";

fn with_table() -> Folder {
    Folder::new().with("pit.csv", TABLE)
}

#[test]
fn devices_lists_the_one_that_commands_use() {
    let folder = Folder::new();
    let devices = folder.json("devices");
    let defaults: Vec<_> = devices.as_array().unwrap().iter().filter(|device| device["default"] == true).collect();
    let [device] = defaults[..] else { panic!("{devices}") };
    assert!(folder.run("devices").contains(device["name"].as_str().unwrap()));
    let report = folder.json(&format!("bench demo:cloud:1 --size 8x8 --frames 1 --device {}", device["index"]));
    assert_eq!(report["device"], device["name"]);
}

#[test]
fn info_needs_no_vulkan() {
    let folder = with_table();
    let output = folder.command("info pit.csv --json").env("VK_ICD_FILENAMES", "none").output().unwrap();
    let info: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&info["count"], &info["bounds"]["min"][2]), (&3.into(), &(-6.5).into()));
    assert_eq!(folder.json("info demo:lattice:1k")["count"], 1000);
}
