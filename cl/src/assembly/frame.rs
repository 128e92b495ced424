//! Where a function's arguments and results are in ABI0's frame, and where in our calling convention.

use super::{amd64, arm64};
use llgo_abi::{Arch, FLOAT_ARGUMENTS, RESULT_REGISTERS};
use llgo_ssa::types::{ScalarKind, TypeId, Types, WORD};

#[derive(Clone, Copy)]
pub enum Register {
    Integer(u8),
    Float(u8),
}

impl Register {
    pub fn number(self) -> u8 {
        let (Self::Integer(number) | Self::Float(number)) = self;
        number
    }
}

pub struct Frame {
    pub arguments: Vec<Argument>,
    pub results: Results,
    pub bytes: u64,
    /// What the arguments that find no register take in our convention.
    pub stack_argument_bytes: u64,
}

/// A scalar of an argument, or the address of an argument in memory.
pub struct Argument {
    pub offset: u64,
    pub kind: ScalarKind,
    /// The size of the value at `offset`, if we pass its address.
    pub in_memory: Option<u64>,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum Place {
    Register(Register),
    /// An offset among the stack arguments.
    Stack(u64),
}

pub enum Results {
    Registers(Vec<(u64, ScalarKind, Register)>),
    Memory { offset: u64, bytes: u64 },
}

/// Hands out the registers of each class in order.
struct Registers {
    integers: std::slice::Iter<'static, Register>,
    floats: std::ops::Range<u8>,
}

impl Registers {
    fn take(&mut self, kind: ScalarKind) -> Option<Register> {
        match kind {
            ScalarKind::Float { .. } => self.floats.next().map(Register::Float),
            _ => self.integers.next().copied(),
        }
    }
}

impl Frame {
    pub fn new(arch: Arch, types: &Types, func_type: TypeId) -> Self {
        let (for_arguments, for_results): (&[_], &[_]) = match arch {
            Arch::Amd64 => (&amd64::INTEGER_ARGUMENTS, &amd64::INTEGER_RESULTS),
            Arch::Arm64 => (&arm64::INTEGER_ARGUMENTS, &arm64::INTEGER_ARGUMENTS[..RESULT_REGISTERS]),
        };
        let signature = types.signature(func_type);
        let mut registers = Registers { integers: for_arguments.iter(), floats: 0..FLOAT_ARGUMENTS as u8 };
        let (mut arguments, mut stack_argument_bytes) = (Vec::new(), 0);
        let mut add = |offset, kind, in_memory| {
            let place = registers.take(kind).map(Place::Register).unwrap_or_else(|| {
                stack_argument_bytes += WORD;
                Place::Stack(stack_argument_bytes - WORD)
            });
            arguments.push(Argument { offset, kind, in_memory, place });
        };
        let places = types.stack_frame(func_type);
        for (layout, &start) in signature.params.iter().map(|&param| types.layout(param)).zip(&places.params) {
            match &layout.scalars {
                Some(scalars) => scalars.iter().for_each(|scalar| add(start + scalar.offset, scalar.kind, None)),
                None => add(start, ScalarKind::Pointer, Some(layout.size)),
            }
        }

        let (offset, layout) = (places.results, types.layout(types.tuple(&signature.results)));
        let mut registers = Registers { integers: for_results.iter(), floats: 0..RESULT_REGISTERS as u8 };
        let in_registers = layout.scalars.as_ref().and_then(|scalars| {
            scalars.iter().map(|part| Some((offset + part.offset, part.kind, registers.take(part.kind)?))).collect()
        });
        let results = in_registers.map_or(Results::Memory { offset, bytes: layout.size }, Results::Registers);
        Self { arguments, results, bytes: places.bytes, stack_argument_bytes }
    }
}
