//! A list of operations on registers. `shaders/expression/run.hlsl` runs the same list, and gets the same bits.

use crate::scene::column::{Column, Number};
use crate::scene::value_test::ValueTest;

/// Results below this, which is 2^−996 or about 1.5e-300, are zero. The GPU then needs no subnormal numbers.
const TINY: f64 = f64::from_bits(27 << 52);

/// So many items take each step together. Their registers fit the first-level cache.
const LANES: usize = 128;

/// Makes a number of one or two others. NaN is a missing value, and a condition is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    SquareRoot,
    Floor,
    /// The power of two of a positive number's first bit.
    Exponent,
    /// Two to the power of a whole number.
    PowerOfTwo,
    Less,
    AtMost,
    Equal,
    /// The second unless the first is zero, and else zero. Of conditions, that is "and".
    Keep,
    /// The first unless it is zero, and else the second. Of conditions, that is "or".
    Either,
}

impl Operation {
    #[inline]
    pub(super) fn apply(self, a: f64, b: f64) -> f64 {
        tidy(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::SquareRoot => a.sqrt(),
            Self::Floor => a.floor(),
            Self::Exponent if a > 0.0 => f64::from((a.to_bits() >> 52) as i32 - 1023),
            Self::PowerOfTwo if a <= 1023.0 => f64::from_bits(((a + 1023.0) as u64) << 52),
            Self::Exponent | Self::PowerOfTwo => f64::NAN,
            Self::Less => f64::from(a < b),
            Self::AtMost => f64::from(a <= b),
            Self::Equal => f64::from(a == b),
            Self::Keep if a == 0.0 => 0.0,
            Self::Keep => b,
            Self::Either if a == 0.0 => b,
            Self::Either => a,
        })
    }

    /// Each operation gets a loop of its own, which vector instructions can run.
    fn apply_to_all(self, a: &[f64; LANES], b: &[f64; LANES], results: &mut [f64]) {
        macro_rules! loops {
            ($($name:ident)*) => {
                match self {
                    $(Self::$name => for ((result, a), b) in results.iter_mut().zip(a).zip(b) {
                        *result = Self::$name.apply(*a, *b);
                    })*
                }
            };
        }
        loops!(Add Subtract Multiply Divide SquareRoot Floor Exponent PowerOfTwo Less AtMost Equal Keep Either);
    }
}

/// Leaves three kinds of number: one zero, ordinary ones, and NaN for all that is not finite.
#[inline]
pub(super) fn tidy(value: f64) -> f64 {
    match value.abs() {
        size if size < TINY => 0.0,
        size if size <= f64::MAX => value,
        _ => f64::NAN,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Constant(f64),
    /// What earlier work gave: in a graph that work's position, and in a program its register.
    Result(usize),
}

impl Operand {
    /// Its value for each of the items that are worked on together. A constant is spread over `room`.
    fn lanes<'a>(&self, registers: &'a [[f64; LANES]], room: &'a mut Option<[f64; LANES]>) -> &'a [f64; LANES] {
        match *self {
            Self::Constant(constant) => room.insert([constant; LANES]),
            Self::Result(register) => &registers[register],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Work {
    /// The value of the attribute with this number.
    Load(usize),
    /// Whether an attribute's value passes. This compares it as it is stored, so 64-bit integers lose nothing.
    Test(ValueTest),
    Apply(Operation, [Operand; 2]),
}

/// An [`Expression`](super::Expression) worked out for one layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    /// Each piece of work, and the register that takes its result. The last result is the program's.
    pub(crate) steps: Vec<(Work, usize)>,
}

impl Program {
    /// The most results that may be needed at one time.
    pub(crate) const REGISTERS: usize = 32;
    /// The most attributes that a filter's program may read. Each takes a binding on the GPU.
    pub(crate) const MAX_FILTER_ATTRIBUTES: usize = 12;

    /// The positions of the attributes that it reads, rising.
    pub fn attributes(&self) -> Vec<usize> {
        let read = |(work, _): &(Work, usize)| match work {
            Work::Load(attribute) | Work::Test(ValueTest { attribute, .. }) => Some(*attribute),
            Work::Apply(..) => None,
        };
        let mut attributes: Vec<usize> = self.steps.iter().filter_map(read).collect();
        attributes.sort_unstable();
        attributes.dedup();
        attributes
    }

    /// The result for an item whose attributes have these values. It is NaN if it is missing, and 1 or 0 for a condition.
    #[inline]
    pub fn run(&self, value: impl Fn(usize) -> Option<Number>) -> f64 {
        let mut registers = [0.0; Self::REGISTERS];
        let mut result = f64::NAN;
        for (work, register) in &self.steps {
            let read = |operand: &Operand| match *operand {
                Operand::Constant(constant) => constant,
                Operand::Result(register) => registers[register],
            };
            result = match work {
                Work::Load(attribute) => value(*attribute).map_or(f64::NAN, |value| tidy(value.to_f64())),
                Work::Test(test) => f64::from(test.passes(value(test.attribute))),
                Work::Apply(operation, [a, b]) => operation.apply(read(a), read(b)),
            };
            registers[*register] = result;
        }
        result
    }

    /// Fills `results` as [`run`](Self::run) would for the rows from `first` on, of attributes that have these `columns`.
    pub(crate) fn run_rows<'c>(&self, columns: &dyn Fn(usize) -> &'c Column, first: usize, results: &mut [f64]) {
        let mut registers = vec![[0.0; LANES]; Self::REGISTERS];
        for (first, results) in (first..).step_by(LANES).zip(results.chunks_mut(LANES)) {
            for (work, register) in &self.steps {
                match work {
                    Work::Load(attribute) => {
                        columns(*attribute).read_numbers(first, results);
                        results.iter_mut().for_each(|value| *value = tidy(*value));
                    }
                    Work::Test(test) => {
                        let column = columns(test.attribute);
                        for (row, result) in (first..).zip(&mut *results) {
                            *result = f64::from(test.passes(column.value(row)));
                        }
                    }
                    Work::Apply(operation, [a, b]) => {
                        let mut constants = [None; 2];
                        let [first_room, second_room] = &mut constants;
                        operation.apply_to_all(
                            a.lanes(&registers, first_room),
                            b.lanes(&registers, second_room),
                            results,
                        );
                    }
                }
                registers[*register][..results.len()].copy_from_slice(results);
            }
        }
    }

    /// Whether a condition holds for such an item.
    #[inline]
    pub fn passes(&self, value: impl Fn(usize) -> Option<Number>) -> bool {
        self.run(value) != 0.0
    }
}
