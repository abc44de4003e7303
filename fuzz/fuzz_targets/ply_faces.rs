//! Any vertices and faces, in each encoding, end in a layer or in an error.
#![no_main]

const ELEMENTS: &str = "element vertex 5\nproperty char x\nproperty char y\nproperty float z\n\
                        element face 2\nproperty list char int vertex_indices\nproperty uchar zone\nend_header\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for encoding in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let header = format!("ply\nformat {encoding} 1.0\n{ELEMENTS}");
        gigacube_fuzz::read("mesh.ply", &[header.as_bytes(), bytes].concat());
    }
});
