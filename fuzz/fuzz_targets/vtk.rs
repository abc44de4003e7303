//! Any sections or XML end in a layer or in an error. The input is tried as a whole file, and inside a sound grid.
#![no_main]

mod scan;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    scan::check("grid.vtk", &[bytes]);
    for encoding in [b"ASCII".as_slice(), b"BINARY"] {
        let grid = b"\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nCELL_DATA 1\n";
        scan::check("grid.vtk", &[b"# vtk DataFile Version 5.1\n\n", encoding, grid, bytes]);
    }
    let appended = br#"<VTKFile type="ImageData" compressor="vtkZLibDataCompressor"><ImageData><Piece Extent="0 1 0 1 0 1">
        <PointData><DataArray type="UInt8" format="appended" offset="0"/></PointData></Piece></ImageData>
        <AppendedData encoding="raw">_"#;
    scan::check("grid.vti", &[appended, bytes]);
});
