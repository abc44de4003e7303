//! Any chunks end in a layer or in an error. The input is tried as a file's tail, and as the children of a sound `MAIN`.
#![no_main]

use gigacube::import::{ReadOptions, read_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let main = [b"VOX \xc8\0\0\0MAIN\0\0\0\0".as_slice(), &(bytes.len() as u32).to_le_bytes()].concat();
    for start in [b"VOX ".as_slice(), &main] {
        if let Ok(imported) = read_bytes("scene.vox", [start, bytes].concat(), &ReadOptions::default()) {
            assert_eq!(imported.layers[0].bounds().is_empty(), imported.report.count == 0);
        }
    }
});
