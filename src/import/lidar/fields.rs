//! Where each value is in a point record, by the ASPRS LAS 1.4 specification. The names are laspy's.

use crate::import::records::{Field, Kind, Meaning, Scalar};
use crate::import::text::decode;

pub(super) const CLASS: &str = "classification";

const U8: Scalar = Scalar::little(Kind::Unsigned, 1);
const U16: Scalar = Scalar::little(Kind::Unsigned, 2);
const F64: Scalar = Scalar::little(Kind::Float, 8);
/// The unit of the scan angle from format 6 on.
const DEGREES_PER_STEP: f64 = 0.006;
/// The length of the description of one extra field.
const DESCRIPTOR_BYTES: usize = 192;

/// The fields of the file's point format, then those that it adds.
pub(super) fn of(header: &las::Header) -> Vec<Field> {
    let (format, transforms) = (header.point_format(), header.transforms());
    let scaled = |field: Field, scale, offset| Field { meaning: Meaning::Scaled { scale, offset }, ..field };
    let bits =
        |name, byte, first, count| Field { meaning: Meaning::Bits { first, count }, ..Field::new(name, byte, U8) };
    let axes = [("x", 0, transforms.x), ("y", 4, transforms.y), ("z", 8, transforms.z)];
    let mut fields = Vec::from(axes.map(|(name, at, to_world)| {
        scaled(Field::new(name, at, Scalar::little(Kind::Signed, 4)), to_world.scale, to_world.offset)
    }));
    fields.push(Field::new("intensity", 12, U16));
    let mut end = if format.is_extended {
        fields.extend([
            bits("return_number", 14, 0, 4),
            bits("number_of_returns", 14, 4, 4),
            bits("synthetic", 15, 0, 1),
            bits("key_point", 15, 1, 1),
            bits("withheld", 15, 2, 1),
            bits("overlap", 15, 3, 1),
            bits("scanner_channel", 15, 4, 2),
            bits("scan_direction_flag", 15, 6, 1),
            bits("edge_of_flight_line", 15, 7, 1),
            Field::new(CLASS, 16, U8),
            Field::new("user_data", 17, U8),
            scaled(Field::new("scan_angle", 18, Scalar::little(Kind::Signed, 2)), DEGREES_PER_STEP, 0.0),
            Field::new("point_source_id", 20, U16),
        ]);
        22
    } else {
        fields.extend([
            bits("return_number", 14, 0, 3),
            bits("number_of_returns", 14, 3, 3),
            bits("scan_direction_flag", 14, 6, 1),
            bits("edge_of_flight_line", 14, 7, 1),
            bits(CLASS, 15, 0, 5),
            bits("synthetic", 15, 5, 1),
            bits("key_point", 15, 6, 1),
            bits("withheld", 15, 7, 1),
            Field::new("scan_angle_rank", 16, Scalar::little(Kind::Signed, 1)),
            Field::new("user_data", 17, U8),
            Field::new("point_source_id", 18, U16),
        ]);
        20
    };
    let (time, color, infrared) = (format.has_gps_time, format.has_color, format.has_nir);
    let optional = [
        ("gps_time", F64, time),
        ("red", U16, color),
        ("green", U16, color),
        ("blue", U16, color),
        ("nir", U16, infrared),
    ];
    for (name, scalar, _) in optional.into_iter().filter(|&(.., is_present)| is_present) {
        fields.push(Field::new(name, end, scalar));
        end += scalar.bytes;
    }

    let descriptions = header.all_vlrs().filter(|vlr| vlr.user_id == "LASF_Spec" && vlr.record_id == 4);
    let length = usize::from(format.len());
    let mut start = length - usize::from(format.extra_bytes);
    for descriptor in descriptions.flat_map(|vlr| vlr.data.as_chunks().0) {
        let (field, bytes) = extra(descriptor, start);
        start += bytes;
        fields.extend(field.filter(|_| start <= length));
    }
    fields
}

/// The extra field at `start` if it is one number, and its length.
fn extra(descriptor: &[u8; DESCRIPTOR_BYTES], start: usize) -> (Option<Field>, usize) {
    let [_, _, data_type, options, ..] = *descriptor;
    // Type 0 is plain bytes. Types 1 to 10 are numbers, and the next two tens are pairs and triples of them.
    let Some(number) = usize::from(data_type).checked_sub(1) else { return (None, options.into()) };
    let scalar = match number % 10 {
        8 => Scalar::little(Kind::Float, 4),
        9 => F64,
        whole => Scalar::little(if whole % 2 == 0 { Kind::Unsigned } else { Kind::Signed }, 1 << (whole / 2)),
    };
    let given =
        |bit: u8, at: usize, default| if options >> bit & 1 == 1 { F64.number(&descriptor[at..]) } else { default };
    let name = decode(descriptor[4..36].split(|&byte| byte == 0).next().unwrap_or_default());
    let meaning = Meaning::Scaled { scale: given(3, 112, 1.0), offset: given(4, 136, 0.0) };
    ((number < 10).then(|| Field { meaning, ..Field::new(name, start, scalar) }), scalar.bytes * (number / 10 + 1))
}
