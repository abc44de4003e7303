//! Any header and points end in a layer or in an error. The input is tried as a header, and as the data of each encoding.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scan::check("cloud.pcd", &[b"# .PCD\n", bytes]);
    for encoding in [b"ascii\n".as_slice(), b"binary\n", b"binary_compressed\n"] {
        scan::check("cloud.pcd", &[b"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nPOINTS 3\nDATA ", encoding, bytes]);
    }
});
