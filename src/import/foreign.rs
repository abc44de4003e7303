//! Formats that gigacube does not read. Many are text with rows of numbers, and must not pass for damaged tables.

use super::Fault;
use super::start::Start;

const AS_CSV: &str = "export the table as CSV";
const AS_POINTS: &str = "export the points as PLY, LAS or CSV";
const AS_MESH: &str = "export it as glTF or GLB";
const AS_ARRAY: &str = "save its array as .npy";
const AS_RASTER: &str = "export its cells as X, Y, Z rows, or its array as .npy";
const UNPACK: &str = "unpack it first";
const ANY: &str = "give a table, an array, a point cloud, or a .vox or glTF file";

/// What a file is, what to do about it, and how to tell. The first that fits holds.
type Foreign = (&'static str, &'static str, fn(&Start) -> bool);

const FOREIGN: &[Foreign] = &[
    ("a NIfTI volume", AS_ARRAY, |file| {
        file.has_at(344, &[b"n+1\0", b"ni1\0"]) || file.has_at(4, &[b"n+2\0", b"ni2\0"])
    }),
    ("compressed with bzip2", UNPACK, |file| file.starts(&[b"BZh"]) && file.has_at(4, &[b"1AY&SY"])),
    ("compressed with xz", UNPACK, |file| file.starts(&[b"\xfd7zXZ\0"])),
    ("an archive", UNPACK, |file| {
        file.starts(&[b"7z\xbc\xaf", b"Rar!\x1a"]) || file.has_at(257, &[b"ustar\0", b"ustar  \0"])
    }),
    ("an Open Mining Format file", AS_CSV, |file| file.starts(&[b"\x84\x83\x82\x81"])),
    ("a Feather file of version 1", "save it as Feather version 2 or as Parquet", |file| file.starts(&[b"FEA1\0"])),
    ("an encrypted Parquet file", "save it without encryption", |file| file.starts(&[b"PARE"]) && file.holds("\0")),
    ("an SQLite or GeoPackage database", AS_CSV, |file| file.starts(&[b"SQLite format 3\0"])),
    ("a shapefile", AS_CSV, |file| file.starts(&[b"\0\0\x27\x0a"])),
    ("a PDF document", AS_CSV, |file| file.starts(&[b"%PDF-"])),
    ("a MATLAB file", AS_ARRAY, |file| file.starts(&[b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"])),
    ("an HDF5 file", AS_ARRAY, |file| file.starts(&[b"\x89HDF"])),
    ("a netCDF file", AS_ARRAY, |file| file.starts(&[b"CDF\x01", b"CDF\x02", b"CDF\x05"])),
    ("a TIFF picture or stack", AS_ARRAY, |file| file.starts(&[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"])),
    ("an NRRD volume", AS_ARRAY, |file| file.starts(&[b"NRRD000"])),
    ("a DICOM image", AS_ARRAY, |file| file.has_at(128, &[b"DICM\x02"])),
    ("an MRC map", AS_ARRAY, |file| file.has_at(208, &[b"MAP D", b"MAP \x11"])),
    ("a MetaImage volume", AS_ARRAY, |file| file.has_lines(&["NDims", "DimSize"])),
    ("an OpenVDB volume", AS_ARRAY, |file| file.starts(&[b" BDV\0"])),
    ("a binvox grid", AS_ARRAY, |file| file.starts(&[b"#binvox"])),
    ("a picture", ANY, |file| file.starts(&[b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"])),
    ("a VTK file", "export its cell centres as CSV, or its array as .npy", |file| {
        file.starts(&[b"# vtk DataFile"]) || (file.is_markup() && file.holds("<VTKFile"))
    }),
    ("a PCD point cloud", AS_POINTS, |file| file.has_lines(&["FIELDS", "WIDTH", "DATA"])),
    ("an E57 point cloud", AS_POINTS, |file| file.starts(&[b"ASTM-E57"])),
    ("a PTX scan", AS_POINTS, |file| file.lines().map(|line| line.split_whitespace().count()).take(10).eq(PTX_WIDTHS)),
    ("an OctoMap", AS_POINTS, |file| file.starts(&[b"# Octomap OcTree"])),
    ("a ROS recording", AS_POINTS, |file| file.starts(&[b"#ROSBAG", b"\x89MCAP"])),
    ("a protein structure", "export its atoms as CSV", |file| {
        file.extension == "pdb" && file.first_words().any(|word| ["HEADER", "REMARK", "ATOM"].contains(&word))
    }),
    ("an STL mesh", AS_MESH, |file| file.is_binary_stl() || file.has_lines(&["solid", "facet", "vertex"])),
    ("an OBJ mesh", AS_MESH, |file| file.is_obj()),
    ("an OFF mesh", AS_MESH, |file| file.lines().next().is_some_and(|line| ["OFF", "COFF", "NOFF"].contains(&line))),
    ("an FBX scene", AS_MESH, |file| file.starts(&[b"Kaydara FBX", b"; FBX "])),
    ("a USD scene", AS_MESH, |file| file.starts(&[b"#usda ", b"PXR-USDC"])),
    ("a STEP or IFC model", AS_MESH, |file| file.starts(&[b"ISO-10303-21;"])),
    ("a Gmsh mesh", AS_MESH, |file| file.starts(&[b"$MeshFormat"])),
    ("a GOCAD object", "export a surface as glTF, or points as CSV", |file| {
        file.starts(&[b"GOCAD "]) && file.holds("HEADER")
    }),
    ("a DXF or DWG drawing", "export a surface as glTF, or points as CSV", |file| {
        file.starts(&[b"AutoCAD Binary DXF"]) || (file.starts(&[b"AC10"]) && file.has_at(6, &[b"\0"])) || file.is_dxf()
    }),
    ("an Esri ASCII grid", AS_RASTER, |file| file.has_lines(&["ncols", "nrows"])),
    ("a Surfer grid", AS_RASTER, |file| file.starts(&[b"DSAA\n", b"DSAA\r", b"DSBB", b"DSRB"])),
    ("a well log", AS_CSV, |file| file.lines().next().is_some_and(|line| line.starts_with("~V"))),
    ("an XML or HTML document", ANY, |file| file.is_markup()),
    ("a JSON document", "export the table as CSV, or give a glTF file the extension .gltf", |file| file.is_json()),
];

/// The cells on each line of a PTX header: two counts, the scanner's place and axes, and a matrix.
const PTX_WIDTHS: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

/// Refuses a file that starts like a format which has no reader.
pub(super) fn refuse(start: &Start) -> Result<(), Fault> {
    match FOREIGN.iter().find(|(.., is_own)| is_own(start)) {
        Some((what, help, _)) => {
            Err(Fault::unsupported(format!("is {what}, which gigacube does not read")).help(*help))
        }
        None => Ok(()),
    }
}
