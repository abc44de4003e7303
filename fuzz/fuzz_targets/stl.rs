//! Any text or triangles in an `.stl` file end in a layer or in an error.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gigacube_fuzz::read("model.stl", bytes));
