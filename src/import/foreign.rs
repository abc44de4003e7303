//! Formats that gigacube does not read. Many are text with rows of numbers, and must not pass for damaged tables.

use super::recipe::Recipe;
use super::start::{START_BYTES, Start};
use super::{Fault, Source};

const AS_CSV: &str = "export the table as CSV";
const AS_POINTS: &str = "export the points as PLY, LAS or CSV";
const AS_MESH: &str = "export it as OBJ, STL, PLY or glTF";
const AS_ARRAY: &str = "save its array as .npy";
const AS_RASTER: &str = "export its cells as X, Y, Z rows, or its array as .npy";
pub(super) const ANY: &str = "give a table, an array, a scan, a point cloud, a surface, or an OMF, .vox or glTF file";

/// What a file is, what to do about it, and how to tell. The first that fits holds.
type Foreign = (&'static str, &'static str, fn(&Start) -> bool);

const FOREIGN: &[Foreign] = &[
    ("an archive", "unpack it first", |file| {
        file.starts(&[b"7z\xbc\xaf", b"Rar!\x1a"]) || file.has_at(257, &[b"ustar\0", b"ustar  \0"])
    }),
    ("a Feather file of version 1", "save it as Feather version 2 or as Parquet", |file| file.starts(&[b"FEA1\0"])),
    ("an encrypted Parquet file", "save it without encryption", |file| file.starts(&[b"PARE"]) && file.holds("\0")),
    ("an SQLite or GeoPackage database", AS_CSV, |file| file.starts(&[b"SQLite format 3\0"])),
    ("a shapefile", AS_CSV, |file| file.starts(&[b"\0\0\x27\x0a"])),
    ("a PDF document", AS_CSV, |file| file.starts(&[b"%PDF-"])),
    ("a MATLAB file", AS_ARRAY, |file| file.starts(&[b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"])),
    ("a netCDF file", AS_ARRAY, |file| file.starts(&[b"CDF\x01", b"CDF\x02", b"CDF\x05"])),
    ("an image with its header in another file", "open the .hdr file", |file| {
        file.extension == "img" && file.holds("\0")
    }),
    ("a MetaImage volume", "save it as NRRD or NIfTI", |file| file.has_lines(&["NDims", "DimSize"])),
    ("an OpenVDB volume", AS_ARRAY, |file| file.starts(&[b" BDV\0"])),
    ("a binvox grid", AS_ARRAY, |file| file.starts(&[b"#binvox"])),
    ("a picture", ANY, |file| file.starts(&[b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"])),
    ("an E57 point cloud", AS_POINTS, |file| file.starts(&[b"ASTM-E57"])),
    ("a PTX scan", AS_POINTS, |file| file.lines().map(|line| line.split_whitespace().count()).take(10).eq(PTX_WIDTHS)),
    ("a ROS recording", AS_POINTS, |file| file.starts(&[b"#ROSBAG", b"\x89MCAP"])),
    ("a protein structure", "export its atoms as CSV", |file| {
        file.extension == "pdb" && file.first_words().any(|word| ["HEADER", "REMARK", "ATOM"].contains(&word))
    }),
    ("an OFF mesh", AS_MESH, |file| file.lines().next().is_some_and(|line| ["OFF", "COFF", "NOFF"].contains(&line))),
    ("an FBX scene", AS_MESH, |file| file.starts(&[b"Kaydara FBX", b"; FBX "])),
    ("a USD scene", AS_MESH, |file| file.starts(&[b"#usda ", b"PXR-USDC"])),
    ("a STEP or IFC model", AS_MESH, |file| file.starts(&[b"ISO-10303-21;"])),
    ("a Gmsh mesh", AS_MESH, |file| file.starts(&[b"$MeshFormat"])),
    ("a GOCAD object", "export a surface as OBJ or DXF, or points as CSV", |file| {
        file.starts(&[b"GOCAD "]) && file.holds("HEADER")
    }),
    ("a DWG drawing", "save it as DXF", |file| file.starts(&[b"AC10"]) && file.has_at(6, &[b"\0"])),
    ("an Esri ASCII grid", AS_RASTER, |file| file.has_lines(&["ncols", "nrows"])),
    ("a Surfer grid", AS_RASTER, |file| file.starts(&[b"DSAA\n", b"DSAA\r", b"DSBB", b"DSRB"])),
    ("a well log", AS_CSV, |file| file.lines().next().is_some_and(|line| line.starts_with("~V"))),
    ("an XML or HTML document", ANY, |file| file.is_markup()),
    ("a JSON document", "export the table as CSV, or give a glTF file the extension .gltf", |file| file.is_json()),
];

/// A format that is opened through Python, and how to tell.
type ForPython = (Recipe, fn(&Start) -> bool);

const FOR_PYTHON: &[ForPython] = &[
    (Recipe::Dicom, is_dicom),
    (Recipe::Mrc, |file| file.holds("\0") && (file.has_at(208, &[b"MAP "]) || file.extension == "mrc")),
    (Recipe::Hdf5, |file| file.starts(&[b"\x89HDF"])),
    (Recipe::Zarr, |file| file.is_json() && file.holds("\"zarr_format\"")),
];

/// The files that mark a Zarr store, in its versions 2 and 3.
const ZARR_MARKS: [&str; 3] = [".zarray", ".zgroup", "zarr.json"];

/// The cells on each line of a PTX header: two counts, the scanner's place and axes, and a matrix.
const PTX_WIDTHS: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

/// Refuses a file that starts like a format which has no reader.
pub(super) fn refuse(start: &Start) -> Result<(), Fault> {
    if let Some((recipe, _)) = FOR_PYTHON.iter().find(|(_, is_own)| is_own(start)) {
        return Err(Fault::for_python(*recipe));
    }
    match FOREIGN.iter().find(|(.., is_own)| is_own(start)) {
        Some((what, help, _)) => {
            Err(Fault::unsupported(format!("is {what}, which gigacube does not read")).help(*help))
        }
        None => Ok(()),
    }
}

/// Older files have no preamble.
fn is_dicom(file: &Start) -> bool {
    file.holds("\0") && (file.has_at(128, &[b"DICM"]) || file.extension == "dcm")
}

/// Refuses a folder or an archive that `has` a file which marks a Zarr store.
pub(super) fn refuse_store(has: impl Fn(&str) -> bool) -> Result<(), Fault> {
    if ZARR_MARKS.into_iter().any(has) { Err(Fault::for_python(Recipe::Zarr)) } else { Ok(()) }
}

/// Refuses `files` that are a DICOM series. A few notes may lie before or after the slices.
pub(super) fn refuse_series(files: &[Source]) -> Result<(), Fault> {
    for file in files.first().into_iter().chain(files.get(files.len() / 2)) {
        if is_dicom(&Start::new(&file.quiet().head(START_BYTES)?, file)) {
            return Err(Fault::for_python(Recipe::Dicom));
        }
    }
    Ok(())
}
