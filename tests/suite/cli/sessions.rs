//! Session files.

use std::fs;

use gigacube::session::{Session, SessionFileFault};
#[cfg(feature = "legend")]
use serde_json::Value;

use super::{TABLE, with_table};
use crate::support::program::Folder;

const LOOK: &str =
    "--size 64x48 --samples 1 --color-by grade --colormap magma --filter 'grade<3' --view top --theme light";

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.path(name)).unwrap()
}

#[test]
fn moved_session_renders_the_same_pixels_and_later_options_change_it() {
    let folder = Folder::new();
    ["job/data", "job/work"].iter().for_each(|name| fs::create_dir_all(folder.path(name)).unwrap());
    let folder = folder.with("job/data/größe 1.csv", TABLE);
    let saving = "--save-session job/work/a.gigacube --save-view plan";
    folder.run(&format!("render 'job/data/größe 1.csv' {LOOK} --rotate-z 20 {saving} -o first.png"));
    assert!(read(&folder, "job/work/a.gigacube").contains(r#""../data/größe 1.csv""#));

    fs::rename(folder.path("job"), folder.path("moved")).unwrap();
    let session = "moved/work/a.gigacube";
    folder.run(&format!("render {session} --view front --colormap viridis --save-session {session} -o changed.png"));
    assert!(folder.picture("first.png") != folder.picture("changed.png"));
    folder.run(&format!("render {session} --named-view plan --colormap magma -o again.png"));
    assert!(folder.picture("first.png") == folder.picture("again.png"));
    folder.run(&format!("render {session} --save-session moved/b.gigacube"));
    assert!(read(&folder, "moved/b.gigacube").contains(r#""data/größe 1.csv""#));
    folder.fails(&format!("render {session} --named-view side -o a.png"), 1, "plan");
}

#[test]
fn missing_input_is_left_out_kept_and_found_again() {
    let folder = with_table().with("holes.csv", "x,y,z,cu\n0,0,0,1\n1,0,0,2\n");
    let look = "--size 32x32 --flat --layer 0:filter=cu>1 --input 0:box-size=0.7";
    folder.run(&format!("render holes.csv pit.csv {look} --save-session a.gigacube -o whole.png"));
    fs::rename(folder.path("holes.csv"), folder.path("renamed.csv")).unwrap();

    let output = folder.command("render a.gigacube --layers l.npy --save-session b.gigacube").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("holes.csv has gone"));
    let layers = folder.array::<i32>("l.npy").1;
    assert!(layers.contains(&1) && !layers.contains(&0));
    assert_eq!(read(&folder, "a.gigacube"), read(&folder, "b.gigacube"));

    folder.run("render b.gigacube --input 0:path=renamed.csv -o found.png");
    assert!(folder.picture("whole.png") == folder.picture("found.png"));
}

#[test]
fn newer_foreign_or_damaged_session_is_refused_by_name() {
    let newer = r#"{"format": "gigacube session", "version": 7, "inputs": 3}"#;
    let folder =
        Folder::new().with("newer.gigacube", newer).with("cut.gigacube", &newer[..35]).with("t.gigacube", TABLE);
    folder.fails("render newer.gigacube -o a.png", 1, "newer.gigacube is a session of format version 7");
    folder.fails("render cut.gigacube -o a.png", 1, "damaged");
    folder.fails("render t.gigacube -o a.png", 1, "not a gigacube session");
    folder.fails("render demo:cloud:1 --save-session a.json", 2, ".gigacube");
}

#[test]
fn session_that_cannot_be_saved_leaves_the_old_file() {
    let folder = Folder::new().with("a.gigacube", "old");
    let in_memory = Session::of([gigacube::Boxes::new(vec![[0.0; 3]])]);
    let mut timeless = Session::default();
    timeless.time = f64::NAN;
    for session in [in_memory, timeless] {
        assert!(matches!(session.save(folder.path("a.gigacube")).unwrap_err().fault, SessionFileFault::Unsavable(_)));
    }
    assert_eq!((read(&folder, "a.gigacube"), folder.names().len()), ("old".into(), 1));
}

/// The way to each value of `old` that `new` lacks or has changed.
#[cfg(feature = "legend")]
fn lost(old: &Value, new: &Value, way: &str) -> Vec<String> {
    match old {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, old)| lost(old, &new[key], &format!("{way}/{key}"))).collect()
        }
        Value::Array(all) => {
            all.iter().enumerate().flat_map(|(at, old)| lost(old, &new[at], &format!("{way}/{at}"))).collect()
        }
        _ => (old != new).then(|| way.to_owned()).into_iter().collect(),
    }
}

/// Each `stored/version-N.gigacube` was written by the release that had that format, and is never written again. The
/// text file beside it has the options that made it.
#[cfg(feature = "legend")]
#[test]
fn session_of_every_format_version_opens_whole() {
    for version in 1..=Session::FORMAT_VERSION {
        let stored = |extension| {
            let folder = env!("CARGO_MANIFEST_DIR");
            fs::read_to_string(format!("{folder}/tests/suite/cli/stored/version-{version}.{extension}")).unwrap()
        };
        let folder = with_table().with("old.gigacube", stored("gigacube"));
        folder.run("render old.gigacube --named-view start --save-session new.gigacube -o stored.png");
        folder.run(&format!("render {} -o typed.png", stored("txt")));
        assert!(folder.picture("stored.png") == folder.picture("typed.png"));
        let [mut old, new] =
            ["old", "new"].map(|name| read(&folder, &format!("{name}.gigacube")).parse::<Value>().unwrap());
        assert_eq!(std::mem::replace(&mut old["version"], Session::FORMAT_VERSION.into()), version);
        assert_eq!(lost(&old, &new, ""), [""; 0]);
    }
}
