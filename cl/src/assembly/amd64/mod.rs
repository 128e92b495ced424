//! The code of [`super::bridges`] on amd64.

mod encoder;

use super::bridges::{Code, STACK_ALIGNMENT, THUNK_FRAME};
use super::frame::{Frame, Place, Register, Results};
use super::symbol::Target;
use encoder::{Encoder, Operand};
use llgo_ssa::types::{ScalarKind, WORD};

pub const INTEGER_ARGUMENTS: [Register; 6] =
    [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];
pub const INTEGER_RESULTS: [Register; llgo_abi::RESULT_REGISTERS] =
    [Register::RAX, Register::RDX, Register::RCX, Register::R8];
const PRESERVED: [Register; 5] = [Register::RBX, Register::R12, Register::R13, Register::R14, Register::R15];

/// It may change `r11`.
fn thunk_frame(code: &mut Encoder, target: llgo_abi::Target) -> Operand {
    if !target.is_position_independent() {
        return Operand::Thread(THUNK_FRAME);
    }
    code.load_word(Register::R11, Operand::Thread(target.thread_slot()));
    Operand::Scratch(THUNK_FRAME)
}

pub fn thunk(target: llgo_abi::Target, frame: &Frame, callee: usize) -> Code {
    // The return address and `rbp` come before the stack arguments.
    const STACK_ARGUMENTS: u64 = 2 * WORD;
    // With `rbp` and the address for the results, an odd number: that aligns the stack.
    const PUSHED_WORDS: u64 = PRESERVED.len() as u64 + 2;
    let room = frame.bytes.next_multiple_of(STACK_ALIGNMENT);

    let mut code = Encoder::default();
    code.push(Operand::Register(Register::RBP));
    code.load_word(Register::RBP, Operand::Register(Register::RSP));
    PRESERVED.into_iter().chain([Register::RAX]).for_each(|register| code.push(Operand::Register(register)));
    code.add(Register::RSP, -(room as i32));
    let saved_frame = thunk_frame(&mut code, target);
    code.store(saved_frame, Register::RBP, ScalarKind::Pointer);

    for argument in &frame.arguments {
        let register = match argument.place {
            Place::Register(register) => register,
            Place::Stack(offset) => {
                code.load(Register::R11, Operand::Frame(STACK_ARGUMENTS + offset), argument.kind);
                Register::R11
            }
        };
        code.store(Operand::Stack(argument.offset), register, argument.kind);
    }
    // Copying needs argument registers. Until they are free, a value's address waits in the value's place.
    for argument in &frame.arguments {
        if let Some(bytes) = argument.in_memory {
            code.load_word(Register::RSI, Operand::Stack(argument.offset));
            code.load_address(Register::RDI, Operand::Stack(argument.offset));
            code.copy(bytes);
        }
    }
    code.call(Target::Defined(callee));
    match frame.results {
        Results::Registers(ref scalars) => {
            scalars.iter().for_each(|&(offset, kind, register)| code.load(register, Operand::Stack(offset), kind));
        }
        Results::Memory { offset, bytes } => {
            code.load_address(Register::RSI, Operand::Stack(offset));
            code.load_word(Register::RDI, Operand::Stack(room));
            code.copy(bytes);
        }
    }
    code.add(Register::RSP, (room + WORD) as i32);
    PRESERVED.into_iter().rev().chain([Register::RBP]).for_each(|register| code.pop(Operand::Register(register)));
    code.ret();
    Code { bytes: code.bytes, references: code.references, frame_bytes: PUSHED_WORDS * WORD + room }
}

pub fn entry(target: llgo_abi::Target, name: &str, frame: &Frame) -> Code {
    // A frame record, the assembly's `rbp` and the return address come before the arguments.
    const ARGUMENTS: u64 = 4 * WORD;
    let mut code = Encoder::default();
    code.push(Operand::Register(Register::RBP));
    code.push_zero();
    let saved_frame = thunk_frame(&mut code, target);
    code.push(saved_frame);
    code.load_word(Register::RBP, Operand::Register(Register::RSP));
    code.add(Register::RSP, -(frame.stack_argument_bytes as i32));
    code.and(Register::RSP, -(STACK_ALIGNMENT as i8));

    for argument in &frame.arguments {
        let register = if let Place::Register(register) = argument.place { register } else { Register::R11 };
        match argument.in_memory {
            Some(_) => code.load_address(register, Operand::Frame(ARGUMENTS + argument.offset)),
            None => code.load(register, Operand::Frame(ARGUMENTS + argument.offset), argument.kind),
        }
        if let Place::Stack(offset) = argument.place {
            code.store(Operand::Stack(offset), register, ScalarKind::Uintptr);
        }
    }
    if let Results::Memory { offset, .. } = frame.results {
        code.load_address(Register::RAX, Operand::Frame(ARGUMENTS + offset));
    }
    code.call(Target::Named(name.into()));
    if let Results::Registers(scalars) = &frame.results {
        for &(offset, kind, register) in scalars {
            if kind == ScalarKind::Bool {
                code.and(register, 1);
            }
            code.store(Operand::Frame(ARGUMENTS + offset), register, kind);
        }
    }

    // The callee may have run other assembly, or come back on another thread.
    code.load_word(Register::RSP, Operand::Register(Register::RBP));
    let saved_frame = thunk_frame(&mut code, target);
    code.pop(saved_frame);
    code.add(Register::RSP, WORD as i32);
    code.pop(Operand::Register(Register::RBP));
    code.ret();
    let frame_bytes = ARGUMENTS + frame.stack_argument_bytes + STACK_ALIGNMENT + WORD;
    Code { bytes: code.bytes, references: code.references, frame_bytes }
}
