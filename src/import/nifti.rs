//! NIfTI-1 and NIfTI-2, in one file or as a header beside its image, and Analyze 7.5, from which they grew.
//!
//! The crate `nifti` lacks version 2, and holds a volume whole where this keeps only the filled cells.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::grid::{Description, GridLayout, Scaling, Stored, Values, centered, count_of};
use super::records::{Kind, Scalar};
use super::start::Start;
use super::text::quoted;
use super::{Fault, Format, Imported, ReadOptions, Report, Series, Source, unpack};

/// The length of each version's header, which is also its first field.
const HEADER_BYTES: [usize; 2] = [348, 540];
/// In one file, so many bytes after the header say whether extensions follow.
const EXTENDER_BYTES: usize = 4;

/// The offset and the type of a field in each version.
type Field = [(usize, Scalar); 2];

const U8: Scalar = Scalar::little(Kind::Unsigned, 1);
const I16: Scalar = Scalar::little(Kind::Signed, 2);
const I32: Scalar = Scalar::little(Kind::Signed, 4);
const I64: Scalar = Scalar::little(Kind::Signed, 8);
const F32: Scalar = Scalar::little(Kind::Float, 4);
const F64: Scalar = Scalar::little(Kind::Float, 8);

const DIM: Field = [(40, I16), (16, I64)];
const INTENT_CODE: Field = [(68, I16), (504, I32)];
const DATATYPE: Field = [(70, I16), (12, I16)];
const PIXDIM: Field = [(76, F32), (104, F64)];
const VOX_OFFSET: Field = [(108, F32), (168, I64)];
/// The slope, then the intercept.
const SCL: Field = [(112, F32), (176, F64)];
const XYZT_UNITS: Field = [(123, U8), (500, I32)];
/// That of the qform, then that of the sform.
const FORM_CODES: Field = [(252, I16), (344, I32)];
/// The quaternion's b, c and d, then the offset.
const QUATERN: Field = [(256, F32), (352, F64)];
/// Three rows of four.
const SROW: Field = [(280, F32), (400, F64)];

const INTENT_LABELS: [u32; 2] = [1002, 1003];
const INTENT_COLORS: [u32; 2] = [2003, 2004];
const INTENT_CIFTI: std::ops::Range<u32> = 3000..3100;

pub(super) fn is_own(file: &Start) -> bool {
    let is_analyze = file.extension == "hdr" && file.starts(&[b"\x5c\x01\0\0", b"\0\0\x01\x5c"]);
    is_analyze || file.has_at(344, &[b"n+1\0", b"ni1\0"]) || file.has_at(4, &[b"n+2\0", b"ni2\0"])
}

pub(super) fn read(source: &Source, options: &ReadOptions) -> Result<Imported, Fault> {
    let header = Header::new(unpack::head(source, HEADER_BYTES[1] as u64)?)?;
    let intent = header.get(INTENT_CODE, 0) as u32;
    if INTENT_CIFTI.contains(&intent) {
        return Err(Fault::unsupported("is a CIFTI file, whose values lie on no grid")
            .help("export its volume, for example with wb_command -cifti-separate"));
    }
    let (scalar, samples) = header.value_type()?;
    let sides = header.sides()?;
    let count = count_of(sides.into_iter().chain([samples]))?;
    let [x, y, z, times, ..] = sides;
    let channels = sides[4..].iter().product();
    let volume = x * y * z * samples;

    // The times of one channel follow each other, and the samples of a colour lie together.
    let is_color = samples > 1 || (INTENT_COLORS.contains(&intent) && matches!(channels, 3 | 4));
    let series = Series::choose(if is_color { 1 } else { channels }, times, |_| None, options)?;
    let layout = match samples {
        1 => {
            let channels = if is_color { channels } else { series.chosen().len() };
            GridLayout { shape: [x, y, z], channels, strides: [1, x, x * y, volume * times] }
        }
        _ => GridLayout::c_order([z, y, x], samples).with_axes([2, 1, 0]),
    };
    let first = volume * (series.time + times * series.chosen().start);

    let mut report = Report::new(Format::Nifti);
    let scaling = header.scaling().filter(|_| !is_color).unwrap_or(Scaling::NONE);
    let beside = |extension| source.beside(&name_beside(&source.name(), extension));
    let image = if header.is_pair() { beside("img")? } else { source.clone() };
    if header.is_analyze()
        && let Ok(matrix) = beside("mat")
    {
        let name = quoted(&matrix.name());
        report.warn(format!("SPM's orientation in {name} is not read: save the image as NIfTI to keep it"));
    }
    let is_packed = unpack::is_packed(source)?;
    let stored = Stored { source: image, is_packed, start: header.data_start(), scalar, count: count as u64 };
    let mut dense = stored.read(first, layout, scaling.stored(options.empty_cell(), scalar.kind))?;
    if dense.scale(|_| scaling)? {
        report.step("values scaled as its header says");
    }
    let values = match intent {
        _ if is_color => Values::Colors,
        _ if INTENT_LABELS.contains(&intent) => Values::Labels,
        _ => Values::Scan,
    };
    report.choose(series);
    let description = Description { unit: header.unit(), ..Description::new(values, header.affine(&mut report)) };
    dense.into_layer(source.name(), &description, options, report)
}

/// The name of a file that goes with a header: `a.img.gz` for `a.hdr.gz`.
fn name_beside(header: &str, extension: &str) -> String {
    let renamed =
        |(own, other): (&str, &str)| header.rsplit_once(own).map(|(stem, rest)| format!("{stem}.{other}{rest}"));
    let cases = [(".hdr", extension), (".HDR", &extension.to_uppercase())];
    cases.into_iter().find_map(renamed).unwrap_or_else(|| format!("{header}.{extension}"))
}

struct Header {
    bytes: Vec<u8>,
    /// From zero.
    version: usize,
    is_big_endian: bool,
}

impl Header {
    fn new(bytes: Vec<u8>) -> Result<Self, Fault> {
        let kind = [false, true].into_iter().find_map(|is_big_endian| {
            let length = Scalar { is_big_endian, ..I32 }.bits(bytes.get(..4)?);
            Some((HEADER_BYTES.iter().position(|&own| own as u64 == length)?, is_big_endian))
        });
        let (version, is_big_endian) = kind.ok_or_else(|| Fault::damaged("its header has no known length"))?;
        if bytes.len() < HEADER_BYTES[version] {
            return Err(Fault::cut_short("it ends within its header"));
        }
        Ok(Self { bytes, version, is_big_endian })
    }

    /// One of a field's numbers.
    fn get(&self, field: Field, index: usize) -> f64 {
        let (offset, scalar) = field[self.version];
        Scalar { is_big_endian: self.is_big_endian, ..scalar }.number(&self.bytes[offset + index * scalar.bytes..])
    }

    fn vector(&self, field: Field, first: usize, step: usize) -> DVec3 {
        [0, 1, 2].map(|axis| self.get(field, first + axis * step)).into()
    }

    fn magic(&self) -> &[u8] {
        &self.bytes[[344, 4][self.version]..][..2]
    }

    fn is_pair(&self) -> bool {
        self.magic() != b"n+"
    }

    fn is_analyze(&self) -> bool {
        self.is_pair() && self.magic() != b"ni"
    }

    fn data_start(&self) -> u64 {
        let least = if self.is_pair() { 0 } else { HEADER_BYTES[self.version] + EXTENDER_BYTES };
        (self.get(VOX_OFFSET, 0) as u64).max(least as u64)
    }

    /// X, Y, Z, time, and three axes of channels.
    fn sides(&self) -> Result<[usize; 7], Fault> {
        let rank = self.get(DIM, 0);
        let sides = std::array::from_fn(|axis| if (axis as f64) < rank { self.get(DIM, axis + 1) as usize } else { 1 });
        if !(1.0..=7.0).contains(&rank) || sides[..3].contains(&0) {
            let dim: Vec<String> = (0..8).map(|index| self.get(DIM, index).to_string()).collect();
            return Err(Fault::damaged(format!("its header gives no grid, but dim = {}", dim.join(" "))));
        }
        // Old writers count a time axis that they leave at zero.
        Ok(sides.map(|side: usize| side.max(1)))
    }

    /// The type of a number, and how many a cell has.
    fn value_type(&self) -> Result<(Scalar, usize), Fault> {
        let (kind, bytes, samples) = match self.get(DATATYPE, 0) as i32 {
            2 => (Kind::Unsigned, 1, 1),
            4 => (Kind::Signed, 2, 1),
            8 => (Kind::Signed, 4, 1),
            16 => (Kind::Float, 4, 1),
            64 => (Kind::Float, 8, 1),
            128 => (Kind::Unsigned, 1, 3),
            256 => (Kind::Signed, 1, 1),
            512 => (Kind::Unsigned, 2, 1),
            768 => (Kind::Unsigned, 4, 1),
            1024 => (Kind::Signed, 8, 1),
            1280 => (Kind::Unsigned, 8, 1),
            2304 => (Kind::Unsigned, 1, 4),
            32 | 1792 | 2048 => return Err(Fault::unsupported("holds complex numbers").help("save their magnitude")),
            code => {
                return Err(Fault::unsupported(format!("holds values of datatype {code}")).help("save it as float32"));
            }
        };
        Ok((Scalar { kind, bytes, is_big_endian: self.is_big_endian }, samples))
    }

    /// A slope of zero or NaN means that there is none.
    fn scaling(&self) -> Option<Scaling> {
        let [slope, intercept] = [0, 1].map(|index| self.get(SCL, index));
        slope.is_normal().then_some(Scaling { slope, intercept: if intercept.is_finite() { intercept } else { 0.0 } })
    }

    fn unit(&self) -> Option<String> {
        let unit = ["m", "mm", "µm"].get((self.get(XYZT_UNITS, 0) as usize & 7).checked_sub(1)?)?;
        (!self.is_analyze()).then(|| (*unit).into())
    }

    /// The sform, or else the qform, or else the spacing alone.
    fn affine(&self, report: &mut Report) -> DAffine3 {
        let [has_qform, has_sform] = [0, 1].map(|form| self.get(FORM_CODES, form) > 0.0 && !self.is_analyze());
        let columns = [0, 1, 2].map(|column| self.vector(SROW, column, 4));
        if has_sform && columns != [DVec3::ZERO; 3] {
            report.step("placed by its sform");
            return centered(columns, self.vector(SROW, 3, 4));
        }
        let spacing = self.vector(PIXDIM, 1, 1).map(|edge| if edge.is_normal() { edge.abs() } else { 1.0 });
        if !has_qform {
            report.step("no orientation");
            return centered([0, 1, 2].map(|axis| DVec3::AXES[axis] * spacing), DVec3::ZERO);
        }
        /// Below this, what is left for the real part is the rounding of a half turn.
        const HALF_TURN: f64 = 1e-7;
        let imaginary = self.vector(QUATERN, 0, 1);
        let rest = 1.0 - imaginary.length_squared();
        let real = if rest < HALF_TURN { 0.0 } else { rest.sqrt() };
        let turn = DMat3::from_quat(DQuat::from_vec4(imaginary.extend(real)).normalize());
        let spacing = if self.get(PIXDIM, 0) < 0.0 { spacing.with_z(-spacing.z) } else { spacing };
        report.step("placed by its qform");
        centered([0, 1, 2].map(|axis| turn.col(axis) * spacing[axis]), self.vector(QUATERN, 3, 1))
    }
}
