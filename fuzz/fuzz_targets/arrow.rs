//! Any messages of an Arrow stream or file end in a layer or in an error.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    gigacube_fuzz::read("blocks.arrows", &[&[0xff; 4], bytes].concat());
    gigacube_fuzz::read("blocks.arrow", &[b"ARROW1\0\0", bytes, b"ARROW1"].concat());
});
