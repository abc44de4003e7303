//! A look as shaders read it, for every kind of layer. `common/look.hlsli` is the other half.

use std::ops::Range;

use glam::UVec2;

use super::expression::{Entries, GpuProgram};
use super::knots;
use crate::bindings::common::LookBindings;
use crate::gpu::{Buffer, Commands, Result, Set, Uploads};
use crate::scene::column::Encoding;
use crate::scene::{
    AttributeInfo, Bounds, Color, ColorTable, Column, Number, ResolvedLook, Scalar, ValueTest, Weights,
};
use crate::shaders::common::look;
use crate::shaders::shader_struct;

shader_struct! {
    struct Lookup {
        first_present: UVec2,
        last_present: UVec2,
        stand_in: UVec2,
        has_stand_in: u32,
        last_step: u32,
        guess_start: f32,
        guess_scale: f32,
        first_knot: u32,
        last_knot: u32,
        missing_weight: f32,
        _padding: [u32; 3],
    }
}

shader_struct! {
    struct Step {
        first_key: UVec2,
        answer: u32,
        value: f32,
    }
}

/// A layer's look, with a table for its colours and one for each filter.
#[derive(Default)]
pub(crate) struct GpuLook {
    pub resolved: ResolvedLook,
    pub colors: Option<Table>,
    /// The look of each channel of a volume.
    pub channels: Vec<GpuLook>,
    /// One word, if the look gives all items one colour.
    pub solid: Option<Buffer>,
    pub filters: Vec<GpuFilter>,
}

impl GpuLook {
    /// `resolved` must have been worked out for `attributes`.
    pub fn new(uploads: &mut Uploads, resolved: ResolvedLook, attributes: &[AttributeInfo]) -> Result<Self> {
        let of_colors = |table| Table::of_colors(uploads, table, resolved.weights.as_ref(), attributes);
        let colors = resolved.colors.as_ref().map(of_colors).transpose()?;
        let channels = resolved.volume.channels.iter().map(|channel| Self::new(uploads, channel.clone(), attributes));
        let channels = channels.collect::<Result<_>>()?;
        let filters = GpuFilter::all(uploads, &resolved, attributes)?;
        let solid = resolved.solid.map(|color| uploads.buffer("solid color", &[color])).transpose()?;
        Ok(Self { colors, channels, solid, filters, resolved })
    }

    pub fn clip(&self) -> Option<Bounds> {
        self.resolved.clip
    }
}

/// One filter: a table over an attribute's values, or over the answers of a program.
pub(crate) struct GpuFilter {
    /// An attribute that it reads. Any other has as many values.
    pub attribute: usize,
    pub program: Option<GpuProgram>,
    table: Table,
}

impl GpuFilter {
    fn all(uploads: &mut Uploads, look: &ResolvedLook, attributes: &[AttributeInfo]) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for test in &look.tests {
            all.push(Self {
                attribute: test.attribute,
                program: None,
                table: Table::of_test(uploads, test, attributes)?,
            });
        }
        for program in &look.programs {
            let answers = [AttributeInfo::outline("answers", &Column::repeated(0_u8, 0))];
            let is_true = ValueTest { attribute: 0, intervals: vec![(1..).into()], negate: false };
            let table = Table::of_test(uploads, &is_true, &answers)?;
            let attribute = program.attributes()[0];
            all.push(Self { attribute, program: Some(GpuProgram::new(program, attributes)), table });
        }
        Ok(all)
    }

    /// Binds its table beside the values of `count` items, after running any program. Then there is a byte for each.
    pub fn bind<'a>(
        &self,
        cmd: &mut Commands,
        count: usize,
        entries: impl Fn(usize) -> Entries<'a>,
    ) -> Result<BoundTable> {
        let answers = self.program.as_ref().map(|program| program.run(cmd, count, &entries)).transpose()?;
        self.table.bind(cmd, answers.as_ref().unwrap_or(entries(self.attribute).buffer))
    }
}

/// An answer for every value of one attribute.
#[derive(Clone)]
pub(crate) struct Table {
    /// The attribute's position among those of its layer.
    pub attribute: usize,
    scalar: Scalar,
    lookup: Lookup,
    steps: Buffer,
}

/// What a shader that includes `common/look.hlsli` needs, during one frame.
#[derive(Clone, Copy)]
pub(crate) struct BoundTable {
    pub set: Set,
    pub variant: look::Variant,
}

/// The steps of a table, before they are uploaded.
struct Steps<'a> {
    encoding: &'a Encoding,
    /// The answer for a missing value.
    missing: u32,
    /// The first key and the answer of each step, in the order of the keys. The first starts at zero.
    starts: Vec<(u128, u32)>,
    /// The values between which the steps are equally wide, if they are.
    span: Option<[f64; 2]>,
}

impl Steps<'_> {
    /// Adds a step that starts at the first value that passes `test`, as all greater ones do.
    fn push(&mut self, answer: u32, test: impl Fn(Number) -> bool) {
        let last = self.starts.last().map_or(0, |step| step.0);
        self.starts.push((self.encoding.first_key_where(last, test), answer));
    }
}

impl Table {
    /// Stands in where a pass needs no table.
    pub fn none(uploads: &mut Uploads) -> Result<Self> {
        let encoding = &Encoding::plain(Scalar::U32);
        Self::new(uploads, 0, Steps { encoding, missing: 0, starts: vec![(0, 0)], span: None }, None)
    }

    /// A filter that keeps the words that are not zero.
    pub fn nonzero(uploads: &mut Uploads) -> Result<Self> {
        let encoding = &Encoding::plain(Scalar::U32);
        Self::new(uploads, 0, Steps { encoding, missing: 0, starts: vec![(0, 0), (1, 1)], span: None }, None)
    }

    /// The edges between colours are found from the CPU's own colouring, so the two agree for every value.
    fn of_colors(
        uploads: &mut Uploads,
        table: &ColorTable,
        weights: Option<&Weights>,
        attributes: &[AttributeInfo],
    ) -> Result<Self> {
        let last = table.colors.len() - 1;
        let falls = table.span().is_some_and(|[start, end]| end < start);
        let in_order = |index: usize| if falls { last - index } else { index };
        let color = |step: usize| table.colors[in_order(step)].to_bits();
        let mut steps = Steps {
            encoding: &attributes[table.attribute].encoding,
            missing: Color::MISSING.to_bits(),
            starts: vec![(0, color(0))],
            span: table.span().map(|[start, end]| [start.min(end), start.max(end)]),
        };
        (1..=last).for_each(|step| steps.push(color(step), |value| in_order(table.index(value)) >= step));
        Self::new(uploads, table.attribute, steps, weights)
    }

    fn of_test(uploads: &mut Uploads, test: &ValueTest, attributes: &[AttributeInfo]) -> Result<Self> {
        let [outside, inside] = [test.negate, !test.negate].map(u32::from);
        let encoding = &attributes[test.attribute].encoding;
        let mut steps = Steps { encoding, missing: outside, starts: vec![(0, outside)], span: None };
        for interval in &test.intervals {
            steps.push(inside, |value| !interval.is_above(value));
            steps.push(outside, |value| interval.is_below(value));
        }
        Self::new(uploads, test.attribute, steps, None)
    }

    fn new(uploads: &mut Uploads, attribute: usize, steps: Steps, weights: Option<&Weights>) -> Result<Self> {
        let Steps { encoding, missing, starts, span } = steps;
        let words = |key: u64| UVec2::new(key as u32, (key >> 32) as u32);
        let step = |key: u64, answer: u32| Step { first_key: words(key), answer, value: 0.0 };
        let reached = starts.iter().take_while(|(key, _)| *key <= encoding.present[1].into());
        let mut table = vec![step(0, missing)];
        table.extend(reached.map(|&(key, answer)| step(key as u64, answer)));
        let last_step = table.len() as u32 - 1;
        table.push(step(u64::MAX, missing));

        let finite = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
        let first_knot = table.len() as u32;
        table.extend(knots::of(weights, encoding).into_iter().map(|(key, weight)| Step {
            value: finite(encoding.number(key).to_f64() * encoding.divisor()),
            ..step(key, finite(weight).to_bits())
        }));
        let last_knot = table.len() as u32 - 1;
        table.push(table[last_knot as usize]);

        let [start, end] = span.map_or([0.0, f64::INFINITY], |span| span.map(|value| value * encoding.divisor()));
        let lookup = Lookup {
            first_present: words(encoding.present[0]),
            last_present: words(encoding.present[1]),
            stand_in: words(encoding.stand_in.unwrap_or(0)),
            has_stand_in: encoding.stand_in.is_some().into(),
            last_step,
            guess_start: finite(start),
            guess_scale: finite(starts.len() as f64 / (end - start)),
            first_knot,
            last_knot,
            missing_weight: weights.map_or(1.0, |weights| finite(weights.weight(None))),
            _padding: [0; 3],
        };
        Ok(Self { attribute, scalar: encoding.scalar, lookup, steps: uploads.buffer("look steps", &table)? })
    }

    /// Binds the table beside the buffer that holds the attribute's values.
    pub fn bind(&self, cmd: &mut Commands, values: &Buffer) -> Result<BoundTable> {
        let lookup = cmd.uniform(&self.lookup)?;
        let value_kind = match self.scalar {
            scalar if scalar.is_float() => look::FLOATING,
            scalar if scalar.is_signed() => look::SIGNED,
            _ => look::UNSIGNED,
        };
        Ok(BoundTable {
            set: cmd.set(LookBindings { lookup: &lookup, steps: &self.steps, values })?,
            variant: look::Variant { value_kind, value_bytes: self.scalar.bytes() as u32 },
        })
    }
}

/// Uploads the entries `rows` of a column, each as narrow as `info`, its summary, says.
pub(crate) fn upload_values(
    uploads: &mut Uploads,
    values: &Column,
    info: &AttributeInfo,
    rows: Range<usize>,
) -> Result<Buffer> {
    let width = info.stored_bytes();
    uploads.buffer_in_pieces("attribute", rows.len() * width, |first_byte, bytes| {
        values.write_as(&info.encoding, rows.start + first_byte / width, bytes);
    })
}
