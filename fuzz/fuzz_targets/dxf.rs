//! Any records end in layers or in an error. The input is tried as the blocks and entities of text, and as a binary file.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let start = b"0\nSECTION\n2\nENTITIES\n".as_slice();
    gigacube_fuzz::read("pit.dxf", &[start, bytes, b"\n0\nENDSEC\n0\nEOF\n"].concat());
    gigacube_fuzz::read("pit.dxf", &[b"AutoCAD Binary DXF\r\n\x1a\0", bytes].concat());
});
