//! Any tree ends in a layer or in an error. The input is tried as a header, and as the nodes of each kind of tree.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scan::check("map.ot", &[b"# Octomap OcTree ", bytes]);
    for kind in [b"binary file".as_slice(), b"file\nid OcTree", b"file\nid ColorOcTree"] {
        scan::check("map.ot", &[b"# Octomap OcTree ", kind, b"\nsize 20\nres 0.1\ndata\n", bytes]);
    }
});
