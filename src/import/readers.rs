//! The table of readers, and the choice among them. A new format is a module, a [`Format`] and a row here.

use super::ReadOption::{
    self, Array, BoxSize, Copies, Decimal, Empty, KeepStandIns, Kind, Position, RotateZ, VoxelSize,
};
use super::start::{START_BYTES, Start};
use super::{Fault, Format, Imported, Message, ReadOptions, Report, Source, archive, foreign, unpack};
use super::{
    arrow, dxf, gltf, lidar, nifti, nrrd, numpy, obj, octomap, omf, pcd, ply, stl, table, tiff, vox, vtk, workbook,
};

/// How to know a format, and how to read it.
struct Reader {
    format: Format,
    /// The ways that such a file starts.
    signatures: &'static [&'static [u8]],
    extensions: &'static [&'static str],
    /// The options that can change how it is read.
    options: &'static [&'static [ReadOption]],
    read: fn(&Source, &ReadOptions) -> Result<Imported, Fault>,
}

const FOR_CELLS: &[ReadOption] = &[BoxSize, Kind];
const FOR_SCANS: &[ReadOption] = &[BoxSize, Kind, Empty, Array];
const FOR_LISTS: &[ReadOption] = &[Position, BoxSize, RotateZ, Kind, VoxelSize, Empty, KeepStandIns];

/// How the formats start that are ZIP archives. The names of their members tell them apart.
const ZIP: &[u8] = b"PK\x03\x04";

const READERS: &[Reader] = &[
    Reader {
        format: Format::Parquet,
        signatures: &[b"PAR1\x15"],
        extensions: arrow::PARQUET_EXTENSIONS,
        options: &[FOR_LISTS],
        read: arrow::read,
    },
    Reader {
        format: Format::Arrow,
        signatures: &[b"ARROW1\0\0"],
        extensions: arrow::IPC_EXTENSIONS,
        options: &[FOR_LISTS],
        read: arrow::read,
    },
    Reader {
        format: Format::Workbook,
        signatures: &[ZIP, workbook::COMPOUND_FILE],
        extensions: workbook::EXTENSIONS,
        options: &[FOR_LISTS, &[Decimal, Array]],
        read: workbook::read,
    },
    Reader {
        format: Format::Omf,
        signatures: &[ZIP, omf::SIGNATURE],
        extensions: &["omf"],
        options: &[&[Empty, KeepStandIns]],
        read: omf::read,
    },
    Reader { format: Format::Obj, signatures: &[], extensions: &["obj"], options: &[FOR_LISTS], read: obj::read },
    Reader { format: Format::Stl, signatures: &[], extensions: &["stl"], options: &[FOR_LISTS], read: stl::read },
    Reader { format: Format::Dxf, signatures: &[], extensions: &["dxf"], options: &[], read: dxf::read },
    Reader {
        format: Format::Vox,
        signatures: &[b"VOX "],
        extensions: &["vox"],
        options: &[FOR_CELLS],
        read: vox::read,
    },
    Reader {
        format: Format::Npy,
        signatures: &[b"\x93NUMPY"],
        extensions: &["npy"],
        options: &[FOR_LISTS],
        read: numpy::read_array,
    },
    Reader {
        format: Format::Npz,
        signatures: &[ZIP],
        extensions: &["npz"],
        options: &[FOR_LISTS, &[Array]],
        read: numpy::read_archive,
    },
    Reader {
        format: Format::Nifti,
        signatures: &[],
        extensions: &["nii", "hdr"],
        options: &[FOR_SCANS],
        read: nifti::read,
    },
    Reader {
        format: Format::Nrrd,
        signatures: &[b"NRRD000"],
        extensions: &["nrrd", "nhdr"],
        options: &[FOR_SCANS],
        read: nrrd::read,
    },
    Reader {
        format: Format::Tiff,
        signatures: &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"],
        extensions: tiff::EXTENSIONS,
        options: &[FOR_SCANS],
        read: tiff::read,
    },
    Reader {
        format: Format::Vtk,
        signatures: &[b"# vtk DataFile"],
        extensions: &["vtk", "vti", "vtr", "vts", "vtu"],
        options: &[FOR_SCANS, &[KeepStandIns]],
        read: vtk::read,
    },
    Reader {
        format: Format::Pcd,
        signatures: &[b"# .PCD"],
        extensions: &["pcd"],
        options: &[FOR_LISTS],
        read: pcd::read,
    },
    Reader {
        format: Format::Octomap,
        signatures: &[b"# Octomap OcTree"],
        extensions: &["bt", "ot"],
        options: &[&[Kind]],
        read: octomap::read,
    },
    Reader {
        format: Format::Ply,
        signatures: &[b"ply\n", b"ply\r", b"ply ", b"ply\t"],
        extensions: &["ply"],
        options: &[FOR_LISTS],
        read: ply::read,
    },
    Reader {
        format: Format::Las,
        signatures: &[b"LASF"],
        extensions: &["las", "laz"],
        options: &[FOR_LISTS],
        read: lidar::read,
    },
    Reader {
        format: Format::Gltf,
        signatures: &[b"glTF"],
        extensions: &["glb"],
        options: &[FOR_LISTS, &[Copies]],
        read: gltf::read,
    },
    Reader {
        format: Format::Gltf,
        signatures: &[],
        extensions: &["gltf"],
        options: &[FOR_LISTS, &[Copies]],
        read: gltf::read,
    },
];

/// Tables have no signature, so they are what remains.
const TABLES: Reader = Reader {
    format: Format::Table,
    signatures: &[],
    extensions: table::EXTENSIONS,
    options: &[FOR_LISTS, &[Decimal]],
    read: table::read,
};

/// How to know a format by more than its first bytes.
type Mark = (Format, fn(&Start) -> bool);

const MARKS: &[Mark] = &[
    (Format::Arrow, arrow::is_stream),
    (Format::Nifti, nifti::is_own),
    (Format::Vtk, vtk::is_xml),
    (Format::Pcd, pcd::is_own),
    (Format::Stl, stl::is_stl),
    (Format::Obj, obj::is_obj),
    (Format::Dxf, dxf::is_dxf),
];

/// The formats whose readers are given a compressed file as it is, and unpack it as they go.
const STREAMED: &[Format] = &[Format::Nifti];

/// Whether a file with this extension is meant to be opened, and not only to go with one that is.
pub(super) fn is_input(extension: &str) -> bool {
    READERS.iter().chain([&TABLES]).any(|reader| reader.extensions.contains(&extension))
}

fn reader_of(format: Format) -> Option<&'static Reader> {
    READERS.iter().find(|reader| reader.format == format)
}

/// The reader that a file's first bytes ask for.
fn by_content(start: &Start) -> Option<&'static Reader> {
    let by_signature = READERS.iter().find(|reader| reader.signatures.iter().any(|own| start.bytes.starts_with(own)));
    by_signature.or_else(|| reader_of(MARKS.iter().find(|(_, is_own)| is_own(start))?.0))
}

/// What came of reading a file.
pub(super) enum Opened {
    Read(Box<Imported>),
    /// It is only an archive of these.
    Files(Vec<Source>),
}

/// Reads `source` with the reader that its first bytes ask for. Only a format with no signature goes by its extension.
pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Opened, Fault> {
    let run = |reader: &Reader| {
        let mut imported = (reader.read)(source, options)?;
        warn_of_unused(reader, options, &mut imported.report);
        Ok(Opened::Read(Box::new(imported)))
    };
    let bytes = unpack::head(source, START_BYTES)?;
    if bytes.is_empty() {
        return Err(Fault::malformed("is empty").help("copy or export the file again"));
    }
    let start = Start::new(&bytes, source);
    let known = by_content(&start);
    if unpack::is_packed(source)? && known.is_none_or(|reader| !STREAMED.contains(&reader.format)) {
        return read(&unpack::unpacked(source)?, options);
    }
    if start.is_zip() {
        return match archive::format(source)?.and_then(reader_of) {
            Some(reader) => run(reader),
            None => Ok(Opened::Files(archive::members(source)?)),
        };
    }
    let by_extension = READERS.iter().find(|reader| reader.extensions.contains(&start.extension.as_str()));
    if let Some(reader) = known.or(by_extension.filter(|reader| reader.signatures.is_empty())) {
        return run(reader);
    }
    foreign::refuse(&start)?;
    run(&TABLES).map_err(|fault| match by_extension {
        Some(promised) => {
            Fault::malformed(format!("is not {}: it does not start like one", promised.format.with_article()))
        }
        None => fault,
    })
}

/// An option that changes nothing is no error, since it may be meant for another input of the scene.
fn warn_of_unused(reader: &Reader, options: &ReadOptions, report: &mut Report) {
    let is_list = report.layers.iter().chain([&*report]).any(|own| own.position_columns.is_some());
    let is_used = |option: &ReadOption| {
        let suits_content = match option {
            ReadOption::Dip | BoxSize | Position if report.format == Format::Drillholes => return true,
            Copies => !is_list,
            ReadOption::AxisOrder => {
                return report.grid.is_some() && matches!(report.format, Format::Npy | Format::Npz);
            }
            Array if reader.options.contains(&FOR_SCANS) => report.series.is_some(),
            BoxSize if report.format == Format::Vtk && report.grid.is_none() => false,
            _ if report.format == Format::Gltf && !is_list => false,
            Position | VoxelSize => is_list,
            BoxSize => is_list || !matches!(options.box_size, Some(super::BoxSize::Columns(_))),
            RotateZ => report.rotation_z.is_some(),
            _ => true,
        };
        suits_content && reader.options.iter().any(|group| group.contains(option))
    };
    let unused = options.given().filter(|option| !is_used(option)).map(Message::from);
    if let Some(unused) = unused.reduce(|all, option| all.then(", ").then(option)) {
        report.warn(Message::from("this input has no use for ").then(unused));
    }
}
