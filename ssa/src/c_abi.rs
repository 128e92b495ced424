//! Where C passes arguments and results: the System V ABI on amd64, AAPCS64 on arm64, and Apple's changes to that.
//!
//! The values lie in a *frame* in memory. A Go struct, array, string or complex number is the C struct with its layout.

use crate::types::{Scalar, ScalarKind, TypeId, Types, WORD};
use llgo_abi::{Arch, FLOAT_ARGUMENTS, Os, Target};

/// The most that travels in two registers.
const PAIR_BYTES: u64 = 2 * WORD;
/// On arm64, up to this many floats of one size take a register each.
const MAX_UNIFORM_FLOATS: usize = 4;

/// Bytes of the frame that travel together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub bytes: u64,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Bytes,
    /// An integer, extended to a word.
    Extended {
        signed: bool,
    },
    /// The address of the bytes.
    Address,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub integers: Vec<Piece>,
    pub floats: Vec<Piece>,
}

#[derive(Debug, Default)]
pub struct Placement {
    pub arguments: Registers,
    /// The other arguments, each with its offset on the stack.
    pub stack: Vec<(u64, Piece)>,
    pub stack_bytes: u64,
    pub result: Registers,
    /// The result, if the caller passes room for it.
    pub result_in_memory: Option<Piece>,
}

/// A value in the frame.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u64,
}

fn push_scalars(types: &Types, ty: TypeId, offset: u64, found: &mut Vec<Scalar>) {
    match &types.layout(ty).scalars {
        Some(scalars) => found.extend(scalars.iter().map(|it| Scalar { offset: offset + it.offset, ..*it })),
        None => (0..types.member_count(ty))
            .map(|index| types.member(ty, index))
            .for_each(|(member, at)| push_scalars(types, member, offset + at, found)),
    }
}

fn is_float(scalar: &Scalar) -> bool {
    matches!(scalar.kind, ScalarKind::Float { .. })
}

/// The registers that a value would take, or `None` if it never takes any.
fn classify(types: &Types, arch: Arch, Member { ty, offset }: Member) -> Option<Registers> {
    let (size, mut scalars) = (types.size_of(ty), Vec::new());
    if size > MAX_UNIFORM_FLOATS as u64 * WORD {
        return None;
    }
    push_scalars(types, ty, offset, &mut scalars);
    let mut registers = Registers::default();
    let is_uniform = |scalar: &Scalar| is_float(scalar) && scalar.kind.size() * scalars.len() as u64 == size;
    if arch == Arch::Arm64 && scalars.len() <= MAX_UNIFORM_FLOATS && scalars.iter().all(is_uniform) {
        let piece = |scalar: &Scalar| Piece { offset: scalar.offset, bytes: scalar.kind.size(), form: Form::Bytes };
        registers.floats.extend(scalars.iter().map(piece));
        return Some(registers);
    }
    let is_integer = types.integer(ty).is_some() || types.underlying(ty) == TypeId::BOOL;
    let form = if is_integer { Form::Extended { signed: types.is_signed(ty) } } else { Form::Bytes };
    for start in (offset..offset + size).step_by(WORD as usize) {
        let mut inside = scalars.iter().filter(|scalar| (start..start + WORD).contains(&scalar.offset));
        let class =
            if arch == Arch::Amd64 && inside.all(is_float) { &mut registers.floats } else { &mut registers.integers };
        class.push(Piece { offset: start, bytes: WORD.min(offset + size - start), form });
    }
    (size <= PAIR_BYTES).then_some(registers)
}

impl Placement {
    /// The arguments after the first `fixed` are variadic, and already promoted.
    pub fn new(types: &Types, target: Target, arguments: &[Member], fixed: usize, result: Member) -> Self {
        let whole = |member: Member, form| Piece { offset: member.offset, bytes: types.size_of(member.ty), form };
        let is_apple = (target.os, target.arch) == (Os::Darwin, Arch::Arm64);
        let mut placement = Self::default();
        let (mut free_integers, mut free_floats) = (target.arch.integer_arguments(), FLOAT_ARGUMENTS);
        match classify(types, target.arch, result) {
            Some(registers) => placement.result = registers,
            None => {
                placement.result_in_memory = Some(whole(result, Form::Address));
                // arm64 has a register of its own for the address.
                free_integers -= usize::from(target.arch == Arch::Amd64);
            }
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let by_address = || Registers { integers: vec![whole(argument, Form::Address)], floats: Vec::new() };
            let wanted =
                classify(types, target.arch, argument).or_else(|| (target.arch == Arch::Arm64).then(by_address));
            let Some(Registers { integers, floats }) = wanted else {
                placement.push(whole(argument, Form::Bytes), WORD);
                continue;
            };
            let is_variadic = index >= fixed;
            if integers.len() <= free_integers && floats.len() <= free_floats && !(is_apple && is_variadic) {
                (free_integers, free_floats) = (free_integers - integers.len(), free_floats - floats.len());
                placement.arguments.integers.extend(integers);
                placement.arguments.floats.extend(floats);
                continue;
            }
            if target.arch == Arch::Arm64 {
                // No later argument of the class overtakes this one.
                *(if floats.is_empty() { &mut free_integers } else { &mut free_floats }) = 0;
            }
            // Apple gives numbers, and structs of floats, no more room than they have in memory.
            let form = integers.first().map_or(Form::Bytes, |piece| piece.form);
            if is_apple && !is_variadic && (!floats.is_empty() || matches!(form, Form::Extended { .. })) {
                placement.push(whole(argument, Form::Bytes), types.align_of(argument.ty));
            } else {
                placement.push(whole(argument, form), WORD);
            }
        }
        placement.stack_bytes = placement.stack_bytes.next_multiple_of(WORD);
        placement
    }

    /// Adds an argument to the stack, in whole slots.
    fn push(&mut self, piece: Piece, slot_bytes: u64) {
        let start = self.stack_bytes.next_multiple_of(slot_bytes);
        let bytes = if piece.form == Form::Address { WORD } else { piece.bytes };
        self.stack.push((start, piece));
        self.stack_bytes = start + bytes.next_multiple_of(slot_bytes);
    }
}

/// Every target is also checked against a C compiler. These are the examples of Apple's
/// "Writing ARM64 code for Apple platforms".
#[cfg(test)]
mod tests {
    use super::*;

    fn stack_offsets(os: Os, params: &[TypeId], fixed: usize) -> Vec<u64> {
        let types = Types::default();
        let members: Vec<_> = params.iter().map(|&ty| Member { ty, offset: 0 }).collect();
        let nothing = Member { ty: types.tuple(&[]), offset: 0 };
        let placement = Placement::new(&types, Target::new(os, Arch::Arm64), &members, fixed, nothing);
        placement.stack.iter().map(|&(offset, _)| offset).chain([placement.stack_bytes]).collect()
    }

    #[test]
    fn apple_packs_fixed_arguments_on_the_stack() {
        assert_eq!(stack_offsets(Os::Darwin, &[TypeId::INT8; 10], 10), [0, 1, 8]);
        assert_eq!(stack_offsets(Os::Linux, &[TypeId::INT8; 10], 10), [0, 8, 16]);
    }

    #[test]
    fn apple_puts_variadic_arguments_on_the_stack() {
        let params = [TypeId::UNSAFE_POINTER, TypeId::INT32, TypeId::FLOAT64];
        assert_eq!(stack_offsets(Os::Darwin, &params, 1), [0, 8, 16]);
        assert_eq!(stack_offsets(Os::Linux, &params, 1), [0]);
    }
}
