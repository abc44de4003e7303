//! Any fields and data end in a layer or in an error. The input is tried as all fields, and after those that are required.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scan::check("scan.nrrd", &[b"NRRD0005\n", bytes]);
    scan::check("scan.nrrd", &[b"NRRD0005\ntype: uchar\ndimension: 4\nsizes: 3 2 2 2\nencoding: raw\n", bytes]);
});
