//! Any project ends in layers or in an error. The input is tried as a file of version 1, and as the index of either.
#![no_main]

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let signature = b"\x84\x83\x82\x81".as_slice();
    gigacube_fuzz::read("pit.omf", &[signature, bytes].concat());
    gigacube_fuzz::read("pit.omf", &[signature, &[0; 48], &60_u64.to_le_bytes(), bytes].concat());
    let mut index = GzEncoder::new(Vec::new(), Compression::none());
    index.write_all(bytes).unwrap();
    gigacube_fuzz::read("pit.omf", &gigacube_fuzz::zip([("index.json.gz", &index.finish().unwrap()[..])]));
});
