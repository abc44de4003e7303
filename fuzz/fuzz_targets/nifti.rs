//! Any header and data end in a layer or in an error. The input follows the length of each version, in each byte order.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for length in [348_u32, 540] {
        scan::check("scan.nii", &[&length.to_le_bytes(), bytes]);
        scan::check("scan.nii", &[&length.to_be_bytes(), bytes]);
    }
});
