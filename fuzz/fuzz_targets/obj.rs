//! Any text in an `.obj` file ends in layers or in an error.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| gigacube_fuzz::read("model.obj", bytes));
