//! How a file was read.

use std::collections::BTreeMap;
use std::fmt;

use glam::DVec3;

use super::text::counted;
use super::{Message, Plain, Series, Spelling};
use crate::scene::{AttributeInfo, Bounds, Layer, Look};

/// The kinds of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Rows of text: a block model, a box list or XYZ points.
    Table,
    /// Apache Parquet.
    Parquet,
    /// Apache Arrow: an IPC file or stream, which is also Feather, or record batches in memory.
    Arrow,
    /// An Excel or OpenDocument workbook.
    Workbook,
    /// The Open Mining Format, in version 1 or 2.
    Omf,
    /// Tables of collars, surveys and intervals.
    Drillholes,
    /// Wavefront OBJ.
    Obj,
    /// STL, as text or binary.
    Stl,
    /// An AutoCAD drawing in the Drawing Exchange Format.
    Dxf,
    /// A ZIP archive of several inputs.
    Zip,
    /// MagicaVoxel.
    Vox,
    /// One NumPy array.
    Npy,
    /// An archive of NumPy arrays.
    Npz,
    /// A medical or brain image: NIfTI-1 or NIfTI-2.
    Nifti,
    /// Nearly raw raster data.
    Nrrd,
    /// A stack of TIFF pictures.
    Tiff,
    /// A dataset of the Visualization Toolkit, legacy or XML.
    Vtk,
    /// A cloud of the Point Cloud Library.
    Pcd,
    /// An octree of occupied space.
    Octomap,
    /// The polygon file format.
    Ply,
    /// Lidar points.
    Las,
    /// Compressed lidar points.
    Laz,
    /// glTF, as text or binary.
    Gltf,
    /// No file: a generated scene.
    Demo,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Table => "table",
            Self::Parquet => "Parquet file",
            Self::Arrow => "Arrow table",
            Self::Workbook => "workbook",
            Self::Omf => "OMF project",
            Self::Drillholes => "set of drillholes",
            Self::Obj => "OBJ file",
            Self::Stl => "STL file",
            Self::Dxf => "DXF drawing",
            Self::Zip => "ZIP archive",
            Self::Vox => "MagicaVoxel file",
            Self::Npy => "NumPy array",
            Self::Npz => "NumPy archive",
            Self::Nifti => "NIfTI volume",
            Self::Nrrd => "NRRD volume",
            Self::Tiff => "TIFF stack",
            Self::Vtk => "VTK file",
            Self::Pcd => "PCD file",
            Self::Octomap => "OctoMap",
            Self::Ply => "PLY file",
            Self::Las => "LAS file",
            Self::Laz => "LAZ file",
            Self::Gltf => "glTF file",
            Self::Demo => "built-in scene",
        })
    }
}

impl Format {
    /// Its name after "a" or "an".
    pub(super) fn with_article(self) -> String {
        let name = self.to_string();
        let starts_with_vowel = ["A", "E", "I", "O", "NRRD", "STL"].iter().any(|start| name.starts_with(start));
        format!("{} {name}", if starts_with_vowel { "an" } else { "a" })
    }
}

/// How a file was read: everything that was inferred, and everything that was left out.
///
/// It displays as one line, and a line more for each warning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The file's format.
    pub format: Format,
    /// What the items are: `boxes`, `voxels` or `meshes`.
    pub kind: &'static str,
    /// The number of items.
    pub count: u64,
    /// The start of the table, if the file is one.
    pub first_rows: Option<super::FirstRows>,
    /// The columns that gave the centres, or the lowest corners.
    pub position_columns: Option<[String; 3]>,
    /// The columns that gave the sizes, or the highest corners.
    pub size_columns: Option<[String; 3]>,
    /// The columns that gave the colours.
    pub color_columns: Option<Vec<String>>,
    /// The size that all boxes share.
    pub box_size: Option<[f64; 3]>,
    /// The turn about Z that all boxes share, in degrees.
    pub rotation_z: Option<f64>,
    /// Whether the items are scattered points, whose cubes are only as wide as their spacing suggests.
    pub are_points: bool,
    /// What the file's coordinates were multiplied by, if its axes have different units, as degrees and metres do.
    pub stretch: Option<[f64; 3]>,
    /// The channels and times, if the file holds several volumes.
    pub series: Option<Series>,
    pub(super) grid: Option<Box<GridFigures>>,
    /// By attribute and label, what categories that are labelled with numbers stand for.
    pub(super) category_names: BTreeMap<String, BTreeMap<String, String>>,
    pub(super) vertices: Option<Box<VertexFigures>>,
    /// How each layer was read, if the file names its layers or has several.
    pub layers: Vec<Report>,
    /// Each decision, as a phrase.
    pub steps: Vec<Message>,
    /// What the file's owner should check, each as a sentence.
    pub warnings: Vec<Message>,
}

/// All cells of a grid, empty or not.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub(super) struct GridFigures {
    pub shape: [usize; 3],
    pub spacing: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The rows of the matrix from a cell's indices to its centre.
    pub affine: [[f64; 4]; 3],
    /// The bounds of the outer faces.
    pub min: [f64; 3],
    pub max: [f64; 3],
}

/// The figures of the vertices of a surface or of lines, as the file has them. The layer has them rounded, or has only
/// what lies between them.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct VertexFigures {
    pub bounds: Bounds,
    /// Of the layer's first attributes.
    pub attributes: Vec<AttributeInfo>,
}

impl VertexFigures {
    pub fn of(vertices: &[DVec3]) -> Self {
        let bounds = |row: usize| Some(vertices[row]).into_iter().filter(|vertex| vertex.is_finite()).collect();
        Self { bounds: Bounds::union_of(0..vertices.len(), bounds), attributes: Vec::new() }
    }
}

impl Report {
    pub(super) fn new(format: Format) -> Self {
        Self {
            format,
            kind: "boxes",
            count: 0,
            first_rows: None,
            position_columns: None,
            size_columns: None,
            color_columns: None,
            box_size: None,
            rotation_z: None,
            are_points: false,
            stretch: None,
            series: None,
            grid: None,
            category_names: BTreeMap::new(),
            vertices: None,
            layers: Vec::new(),
            steps: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// What a category's number stands for, if the format says: `ground` for a LAS file's `classification` `2`.
    pub fn category_name(&self, attribute: &str, label: &str) -> Option<&str> {
        Some(self.category_names.get(attribute)?.get(label)?)
    }

    pub(super) fn step(&mut self, phrase: impl Into<Message>) {
        self.steps.push(phrase.into());
    }

    /// Says which attribute colours a layer with this `look`, if one does.
    pub(super) fn tell_colors(&mut self, look: &Look) {
        look.color.iter().for_each(|by| self.step(format!("coloured by {}", by.attribute)));
    }

    /// Says which of several volumes was read.
    pub(super) fn choose(&mut self, series: Series) {
        if !series.is_alone() {
            self.step(series.phrase());
            self.series = Some(series);
        }
    }

    pub(super) fn warn(&mut self, sentence: impl Into<Message>) {
        self.warnings.push(sentence.into());
    }

    /// Counts the items of `layers`, which are those that it tells of.
    pub(super) fn count_items(&mut self, layers: &[Layer]) {
        self.count = layers.iter().map(|layer| layer.content.count()).sum();
        self.kind = layers.first().map_or(self.kind, |layer| layer.content.kind().name());
        self.layers.iter_mut().zip(layers.chunks(1)).for_each(|(report, layer)| report.count_items(layer));
    }

    pub(super) fn respell(&mut self, spelling: Spelling) {
        self.steps.iter_mut().chain(&mut self.warnings).for_each(|message| message.respell(spelling));
        self.layers.iter_mut().for_each(|layer| layer.respell(spelling));
    }
}

impl Report {
    /// The number of items, and what they are.
    pub(super) fn items(&self) -> String {
        let one = match self.kind {
            "boxes" => "box",
            "voxels" => "voxel",
            _ => "mesh",
        };
        counted(self.count, one, self.kind)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layers.len() {
            0 | 1 => write!(f, "{}", self.items())?,
            layers => write!(f, "{layers} layers")?,
        }
        write!(f, " from {}", self.format.with_article())?;
        self.steps.iter().try_for_each(|step| write!(f, "; {}", Plain(step)))?;
        self.warnings.iter().try_for_each(|warning| write!(f, "\n  warning: {}", Plain(warning)))
    }
}
