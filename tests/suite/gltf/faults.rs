//! Reading glTF: files that cannot be drawn.

use gigacube::import::{ReadOptions, read, read_bytes};
use gigacube::reference::Reference;
use gigacube::scene::Camera;
use serde_json::{Value, json};

use super::model::{Model, U16};
use super::{skinned, textured};

#[test]
fn each_fault_names_its_place_and_cause() {
    type Change = fn(&mut Model);
    let cases: [(Change, &str); 10] = [
        (
            |model| model.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]),
            "\"KHR_draco_mesh_compression\"",
        ),
        (|model| model.json["asset"]["version"] = "1.0".into(), "convert it to glTF 2"),
        (|model| model.buffer.clear(), "buffer 0 is missing"),
        (|model| model.buffer.truncate(8), "ends at byte 36 of buffer 0, which has only 8"),
        (
            |model| model.json["accessors"][0]["count"] = 4.into(),
            "mesh 0: primitive 0: accessor 0: buffer view 0 holds only 3",
        ),
        (|model| model.buffer[12..16].fill(0xff), "element 1 is not finite"),
        (|model| model.primitive()["indices"] = model.accessor("SCALAR", U16, &[0u16, 1, 3]).into(), "an index is 3"),
        (|model| model.json["nodes"][0]["children"] = json!([0]), "loop of nodes"),
        (|model| model.json["nodes"][0]["mesh"] = 7.into(), "there is no mesh 7"),
        (
            |model| {
                model.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 4_000_000_000u64})
            },
            "far more data than it holds",
        ),
    ];
    for (change, expected) in cases {
        let mut model = Model::triangle();
        change(&mut model);
        assert!(model.fault().contains(expected), "{:?} lacks {expected:?}", model.fault());
    }
}

#[test]
fn only_files_in_the_models_folder_are_read() {
    let model = Model::triangle();
    let top = tempfile::tempdir().unwrap();
    let outside = top.path().join("outside.bin");
    let path = top.path().join("inner/model.gltf");
    std::fs::create_dir(top.path().join("inner")).unwrap();
    std::fs::write(&outside, &model.buffer).unwrap();
    let fault = |uri: &str| {
        std::fs::write(&path, model.text(uri)).unwrap();
        read(&path, &ReadOptions::default()).unwrap_err().to_string()
    };
    let absolute = outside.to_str().unwrap();
    for uri in ["../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", absolute, &format!("file://{absolute}")] {
        assert!(fault(uri).contains("outside its folder"), "{uri}");
    }
    assert!(fault("gone.bin").contains("buffer 0: it names the file \"gone.bin\", which is missing"));
    let from_memory = read_bytes(top.path().join("model.gltf"), model.text("outside.bin"), &ReadOptions::default());
    assert!(from_memory.unwrap_err().to_string().contains("is missing"));
}

#[test]
fn too_many_copies_are_refused() {
    let options = ReadOptions { copies: Some(u32::MAX), ..ReadOptions::default() };
    assert!(read_bytes("model.glb", Model::triangle().glb(), &options).unwrap_err().to_string().contains("`copies`"));
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, prefix: String) -> Vec<String> {
    let below: Vec<(String, &Value)> = match value {
        Value::Array(list) => list.iter().enumerate().map(|(index, entry)| (index.to_string(), entry)).collect(),
        Value::Object(map) => map.iter().map(|(key, entry)| (key.clone(), entry)).collect(),
        _ => Vec::new(),
    };
    let mut all: Vec<_> =
        below.into_iter().flat_map(|(key, entry)| pointers(entry, format!("{prefix}/{key}"))).collect();
    all.push(prefix);
    all
}

#[test]
fn damage_anywhere_gives_an_error_or_a_scene_that_can_be_drawn() {
    let frustum = Camera::look_at([0.3, -3.0, 0.5], [0.3, 0.0, 0.5]).frustum([3, 3]).unwrap();
    let mut outcomes = [0, 0];
    let mut check = |bytes: Vec<u8>| match read_bytes("model.glb", bytes, &ReadOptions::default()) {
        Ok(imported) => outcomes[0] += Reference::new(&imported.layers).unwrap().picture(&frustum).len(),
        Err(_) => outcomes[1] += 1,
    };
    let strange = [
        json!(0),
        json!(1),
        json!(2),
        json!(70_000),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(1e38),
        json!([]),
        json!("VEC2"),
    ];
    for model in [skinned(), textured()] {
        for pointer in pointers(&model.json, String::new()).iter().filter(|pointer| !pointer.is_empty()) {
            for value in &strange {
                let mut damaged = model.clone();
                *damaged.json.pointer_mut(pointer).unwrap() = value.clone();
                check(damaged.glb());
            }
        }
        let whole = model.glb();
        for at in (0..20).chain(whole.len() - model.buffer.len() - 8..whole.len()) {
            check(whole[..at].to_vec());
            [0x00, 0x7f].into_iter().for_each(|byte| check([&whole[..at], &[byte], &whole[at + 1..]].concat()));
        }
    }
    assert!(outcomes.iter().all(|&count| count > 500), "{outcomes:?}");
}
