//! Any pages and description end in a layer or in an error, in TIFF and in BigTIFF.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for start in [b"II*\0", b"MM\0*", b"II+\0"] {
        scan::check("stack.tif", &[start, bytes]);
    }
});
