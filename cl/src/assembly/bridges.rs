//! Thunks, by which Go calls assembly, and entries, by which assembly calls Go.
//!
//! Assembly may use `rbp` for anything, so a thunk leaves its own frame pointer in the thread's record.
//! Entries and the signal handler continue the chain of frames from there.

use super::encoder::{Encoder, Operand, Register};
use super::frame::{Frame, Place, Results};
use super::symbol::{Kind, Symbol, Target};
use llgo_abi::{FunctionPrefix, ThreadHeader};
use llgo_ssa::types::{ScalarKind, WORD};

/// Ends the symbols of code that follows ABI0, as with gc.
pub const ABI0_SUFFIX: &str = ".abi0";

const PRESERVED: [Register; 5] = [Register::RBX, Register::R12, Register::R13, Register::R14, Register::R15];
const THUNK_FRAME: Operand = Operand::Thread(std::mem::offset_of!(ThreadHeader, assembly_thunk_frame));
const STACK_ALIGNMENT: u64 = 16;

fn bridge(name: String, code: Encoder) -> Symbol {
    let (size, Encoder { bytes, references }) = (code.bytes.len() as u64, code);
    Symbol { name, kind: Kind::Bridge, size, align: 16, bytes, references, ..Symbol::default() }
}

/// A Go function that calls `callee`, which takes up to `callee_bytes` of stack. `None` if no frame is that large.
pub fn thunk(name: &str, frame: &Frame, callee: usize, callee_bytes: u64) -> Option<Symbol> {
    // The return address and `rbp` come before the stack arguments.
    const STACK_ARGUMENTS: u64 = 2 * WORD;
    // With `rbp` and the address for the results, an odd number: that aligns the stack.
    const PUSHED_WORDS: u64 = PRESERVED.len() as u64 + 2;
    let room = frame.bytes.next_multiple_of(STACK_ALIGNMENT);
    let needed = i32::try_from(PUSHED_WORDS * WORD + room + callee_bytes).ok()?;

    let check = llgo_abi::stack_check(needed, frame.stack_argument_bytes as u32);
    let mut code = Encoder { bytes: check, references: Vec::new() };
    code.push(Operand::Register(Register::RBP));
    code.load_word(Register::RBP, Operand::Register(Register::RSP));
    PRESERVED.into_iter().chain([Register::RAX]).for_each(|register| code.push(Operand::Register(register)));
    code.add(Register::RSP, -(room as i32));
    code.store(THUNK_FRAME, Register::RBP, ScalarKind::Pointer);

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
    Some(Symbol { prefix_bytes: size_of::<FunctionPrefix>() as u64, ..bridge(name.into(), code) })
}

/// An ABI0 function that calls the Go function `name`. The thunk above it has checked for its frame.
pub fn entry(name: &str, frame: &Frame) -> Symbol {
    // A frame record, the assembly's `rbp` and the return address come before the arguments.
    const ARGUMENTS: u64 = 4 * WORD;
    let mut code = Encoder::default();
    code.push(Operand::Register(Register::RBP));
    code.push_zero();
    code.push(THUNK_FRAME);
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
    code.pop(THUNK_FRAME);
    code.add(Register::RSP, WORD as i32);
    code.pop(Operand::Register(Register::RBP));
    code.ret();
    let frame_bytes = ARGUMENTS + frame.stack_argument_bytes + STACK_ALIGNMENT + WORD;
    Symbol { frame_bytes, ..bridge(format!("{name}{ABI0_SUFFIX}"), code) }
}
