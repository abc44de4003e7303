//! A RenderDoc capture, replayed by `tools/support/replay.py`.

use std::process::Command;

use serde_json::Value;

use crate::support::program::{Folder, assert_fails};

const SCENE: &str = "render demo:blocks:1k --size 160x120 --samples 1 --technique hardware";

pub fn replay(folder: &Folder, name: &str) -> Value {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/support/replay.py");
    let output = Command::new(script).arg(folder.path(name)).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The event at the end of a path of names, each of which may be cut short.
#[track_caller]
fn event<'a>(events: &'a Value, path: &[&str]) -> &'a Value {
    let is_next = |event: &&Value| event["name"].as_str().unwrap().starts_with(path[0]);
    let found = events.as_array().unwrap().iter().find(is_next).unwrap_or_else(|| panic!("no {path:?} in {events}"));
    if path.len() == 1 { found } else { event(&found["children"], &path[1..]) }
}

fn holds(list: &Value, name: &str) -> bool {
    list.as_array().unwrap().contains(&name.into())
}

#[test]
fn a_capture_shows_culling_feed_an_indirect_draw_with_no_vertex_buffer() {
    let folder = Folder::new();
    folder.run(&format!("{SCENE} -o captured.png --capture 'my frame.rdc'"));
    folder.run(&format!("{SCENE} -o plain.png"));
    assert_eq!(folder.names(), ["captured.png", "my frame.rdc", "plain.png"]);
    assert!(folder.picture("captured.png") == folder.picture("plain.png"));

    let capture = replay(&folder, "my frame.rdc");
    let cull = event(&capture["events"], &["visible last frame", "cull boxes", "vkCmdDispatchIndirect"]);
    assert!(holds(&cull["shaders"], "boxes/cull_boxes:cs_main") && holds(&cull["storage"], "visible boxes"), "{cull}");
    let draw = event(&capture["events"], &["visible last frame", "draw depth", "vkCmdDrawIndexedIndirectCount", ""]);
    assert!(holds(&draw["storage"], "visible boxes"), "{draw}");
    assert_eq!(draw["vertex_buffers"], Value::Array(Vec::new()));
    // The three sides of the cube of 10 x 10 x 10 blocks show 271 of them, and each is three faces.
    let indices = draw["indices"].as_u64().unwrap();
    assert!(indices.is_multiple_of(18) && (271..=1000).contains(&(indices / 18)), "{indices}");
    assert_eq!(holds(&draw["sources"], "shaders/boxes/draw.hlsl"), cfg!(feature = "shader-debug"), "{draw}");
    assert_eq!(capture["unnamed"], Value::Array(Vec::new()));
}

#[test]
fn a_capture_without_renderdoc_says_so_and_writes_nothing() {
    let folder = Folder::new().with("frame.rdc", "earlier");
    let mut command = folder.command(&format!("{SCENE} -o picture.png --capture frame.rdc"));
    assert_fails(command.env("VK_LOADER_LAYERS_DISABLE", "*RENDERDOC*"), 1, "RenderDoc is not loaded");
    assert_eq!(folder.names(), ["frame.rdc"]);
    assert_eq!(std::fs::read(folder.path("frame.rdc")).unwrap(), b"earlier");
}
