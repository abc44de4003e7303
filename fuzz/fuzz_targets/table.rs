//! Any text ends in a sound layer or in an error. The input's length chooses the options.
#![no_main]

use gigacube::import::{DecimalMark, LayerKind, ReadOptions, read_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = ReadOptions::default();
    match bytes.len() % 12 {
        0 => options.kind = Some(LayerKind::Voxels),
        1 => options.voxel_size = Some(2.0),
        2 => options.rotate_z = Some(30.0),
        3 => options.position = Some(["2", "x", "0"].map(String::from)),
        4 => options.decimal = Some(DecimalMark::Comma),
        _ => {}
    }
    let text = match read_bytes("table", bytes.into(), &options) {
        Ok(imported) => {
            for layer in &imported.layers {
                layer.look.resolve(&layer.content.attributes()).expect("the default look suits its layer");
            }
            imported.info().to_string()
        }
        Err(error) => error.to_string(),
    };
    assert!(!text.chars().any(|character| character.is_control() && character != '\n'), "{text:?}");
});
