//! A filter's program as the GPU runs it, for every kind of layer. `expression/run.hlsl` is the other half.

use bytemuck::Zeroable;
use glam::UVec2;

use crate::bindings::expression::RunBindings;
use crate::gpu::{Access, Buffer, Commands, Result};
use crate::scene::column::Encoding;
use crate::scene::expression::{Operand, Operation, Work};
use crate::scene::{AttributeInfo, Interval, Program};
use crate::shaders::expression::{double, run};
use crate::shaders::shader_struct;

const _: () = assert!(run::REGISTERS as usize == Program::REGISTERS);

shader_struct! {
    struct StoredValues {
        first_key: UVec2,
        last_key: UVec2,
        stand_in: UVec2,
        has_stand_in: u32,
        binding: u32,
        offset: u32,
        stride: u32,
        bytes: u32,
        has_sign: u32,
        is_float: u32,
        _padding: u32,
    }
}

shader_struct! {
    struct Instruction {
        operation: u32,
        target: u32,
        operands: UVec2,
        first_constant: UVec2,
        second_constant: UVec2,
        stored: StoredValues,
    }
}

shader_struct! {
    struct ExpressionConstants {
        count: u32,
    }
}

/// Where the values of one attribute are.
#[derive(Clone, Copy)]
pub(crate) struct Entries<'a> {
    pub buffer: &'a Buffer,
    /// In records that hold other things too, the value's first byte and the size of a record.
    pub in_record: Option<[usize; 2]>,
}

impl<'a> From<&'a Buffer> for Entries<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self { buffer, in_record: None }
    }
}

pub(crate) struct GpuProgram {
    /// The attribute at each binding.
    attributes: Vec<usize>,
    instructions: Vec<Instruction>,
}

impl GpuProgram {
    /// `program` must have been worked out for `infos`, and read at least one of them.
    pub fn new(program: &Program, infos: &[AttributeInfo]) -> Self {
        let attributes = program.attributes();
        let stored = |attribute: usize, keys: Option<&Interval>| {
            StoredValues::new(attributes.partition_point(|&own| own < attribute), &infos[attribute].encoding, keys)
        };
        let none = Operand::Constant(0.0);
        let mut instructions = Vec::new();
        for (work, target) in &program.steps {
            let so_far = Operand::Result(*target);
            let mut push = |operation, operands, stored| {
                instructions.push(Instruction { stored, ..Instruction::new(operation, *target, operands) });
            };
            match work {
                Work::Apply(operation, operands) => push(code_of(*operation), *operands, Zeroable::zeroed()),
                Work::Load(attribute) => {
                    push(run::LOAD, [none; 2], stored(*attribute, None));
                    let divisor = infos[*attribute].encoding.divisor();
                    if divisor != 1.0 {
                        push(run::DIVIDE, [so_far, Operand::Constant(divisor)], Zeroable::zeroed());
                    }
                }
                Work::Test(test) if test.intervals.is_empty() => push(run::KEEP, [none; 2], Zeroable::zeroed()),
                Work::Test(test) => {
                    for (number, interval) in test.intervals.iter().enumerate() {
                        let earlier = if number == 0 { none } else { so_far };
                        push(run::TEST, [earlier, none], stored(test.attribute, Some(interval)));
                    }
                }
            }
        }
        instructions.push(Instruction::new(run::END, 0, [none; 2]));
        Self { attributes, instructions }
    }

    /// Gives a byte for each of `count` items, which is 1 if it passes. `entries` finds an attribute by its number.
    pub fn run<'a>(&self, cmd: &mut Commands, count: usize, entries: impl Fn(usize) -> Entries<'a>) -> Result<Buffer> {
        // A binding that the program does not read takes any buffer.
        let bound: [Entries; Program::MAX_FILTER_ATTRIBUTES] =
            std::array::from_fn(|binding| entries(self.attributes[binding.min(self.attributes.len() - 1)]));
        let mut instructions = self.instructions.clone();
        for Instruction { stored, .. } in &mut instructions {
            let in_record = bound[stored.binding as usize].in_record;
            [stored.offset, stored.stride] = in_record.map_or([0, stored.bytes], |place| place.map(|it| it as u32));
        }
        let program = cmd.transient(&instructions)?;
        let answers = Buffer::of::<u32>(cmd.gpu(), "expression answers", count.div_ceil(4))?;
        let set = cmd.set(RunBindings {
            program: &program,
            answers: &answers,
            values_0: bound[0].buffer,
            values_1: bound[1].buffer,
            values_2: bound[2].buffer,
            values_3: bound[3].buffer,
            values_4: bound[4].buffer,
            values_5: bound[5].buffer,
            values_6: bound[6].buffer,
            values_7: bound[7].buffer,
            values_8: bound[8].buffer,
            values_9: bound[9].buffer,
            values_10: bound[10].buffer,
            values_11: bound[11].buffer,
        })?;
        cmd.pass("expression", |cmd| {
            cmd.compute(&run::CS_MAIN, &[set])?
                .push(&ExpressionConstants { count: count as u32 })
                .dispatch_flat(count.div_ceil(run::THREADS as usize) as u32);
            cmd.barrier(Access::COMPUTE, Access::COMPUTE);
            Ok(())
        })?;
        Ok(answers)
    }
}

impl Instruction {
    fn new(operation: u32, target: usize, operands: [Operand; 2]) -> Self {
        let [(first, first_constant), (second, second_constant)] = operands.map(|operand| match operand {
            Operand::Constant(value) if value.is_nan() => (run::NO_REGISTER, UVec2::new(0, double::MISSING_HIGH_WORD)),
            Operand::Constant(value) => (run::NO_REGISTER, bytemuck::cast(value)),
            Operand::Result(register) => (register as u32, UVec2::ZERO),
        });
        let operands = UVec2::new(first, second);
        Self { operation, target: target as u32, operands, first_constant, second_constant, stored: Zeroable::zeroed() }
    }
}

impl StoredValues {
    /// Those within `interval` count, or else all that are present.
    fn new(binding: usize, encoding: &Encoding, interval: Option<&Interval>) -> Self {
        let [first, last] = interval.map_or(encoding.present, |interval| {
            let first = encoding.first_key_where(0, |value| !interval.is_above(value));
            let end = encoding.first_key_where(first, |value| interval.is_below(value));
            if first < end { [first as u64, (end - 1) as u64] } else { [1, 0] }
        });
        Self {
            first_key: bytemuck::cast(first),
            last_key: bytemuck::cast(last),
            stand_in: bytemuck::cast(encoding.stand_in.unwrap_or(0)),
            has_stand_in: encoding.stand_in.is_some().into(),
            binding: binding as u32,
            bytes: encoding.scalar.bytes() as u32,
            has_sign: encoding.scalar.is_signed().into(),
            is_float: encoding.scalar.is_float().into(),
            ..Zeroable::zeroed()
        }
    }
}

fn code_of(operation: Operation) -> u32 {
    match operation {
        Operation::Add => run::ADD,
        Operation::Subtract => run::SUBTRACT,
        Operation::Multiply => run::MULTIPLY,
        Operation::Divide => run::DIVIDE,
        Operation::SquareRoot => run::SQUARE_ROOT,
        Operation::Floor => run::FLOOR,
        Operation::Exponent => run::EXPONENT,
        Operation::PowerOfTwo => run::POWER_OF_TWO,
        Operation::Less => run::LESS,
        Operation::AtMost => run::AT_MOST,
        Operation::Equal => run::EQUAL,
        Operation::Keep => run::KEEP,
        Operation::Either => run::EITHER,
    }
}
