//! The code of [`super::bridges`] on arm64. There ABI0's arguments start a word above the stack pointer,
//! a function keeps its caller's frame pointer in the word below it, and `x28` points at gc's goroutine.

use super::bridges::{Code, STACK_ALIGNMENT, THUNK_FRAME};
use super::frame::{Frame, Place, Register, Register::*, Results};
use super::symbol::{Position, Reference, Target, Use};
use llgo_ssa::types::{ScalarKind, WORD};

pub const INTEGER_ARGUMENTS: [Register; 8] =
    [Integer(0), Integer(1), Integer(2), Integer(3), Integer(4), Integer(5), Integer(6), Integer(7)];

const RESULTS_ADDRESS: u32 = 8;
const SOURCE: u32 = 9;
const DESTINATION: u32 = 10;
/// For constants that fit no instruction.
const CONSTANT: u32 = 17;
const GOROUTINE: u32 = 28;
const FP: u32 = 29;
const LINK: u32 = 30;
/// As a value to store, this number means zero.
const SP: u32 = 31;
const RETURN: u32 = 0xd65f_03c0;

#[derive(Default)]
struct Encoder {
    words: Vec<u32>,
    references: Vec<Reference>,
}

impl Encoder {
    fn constant(&mut self, value: u64) {
        // movz; movk
        let (low, high) = (value as u32 & 0xffff, value as u32 >> 16);
        self.words.extend([0xd280_0000 | low << 5 | CONSTANT, 0xf2a0_0000 | high << 5 | CONSTANT]);
    }

    fn add(&mut self, to: u32, from: u32, value: i64) {
        let subtract = u32::from(value < 0) << 30;
        match value.unsigned_abs() {
            small @ ..4096 => self.words.push(0x9100_0000 | subtract | (small as u32) << 10 | from << 5 | to),
            large => {
                self.constant(large);
                self.words.push(0x8b20_6000 | subtract | CONSTANT << 16 | from << 5 | to);
            }
        }
    }

    /// `operation` is 0 to store, 1 to load, and 2 to load with the sign.
    fn access(&mut self, operation: u32, register: Register, size: u64, base: u32, offset: u64) {
        let is_float = u32::from(matches!(register, Float(_)));
        let common = size.ilog2() << 30 | is_float << 26 | operation << 22 | base << 5 | u32::from(register.number());
        if offset.is_multiple_of(size) && offset / size < 4096 {
            self.words.push(common | 0x3900_0000 | ((offset / size) as u32) << 10);
        } else {
            self.constant(offset);
            self.words.push(common | 0x3820_6800 | CONSTANT << 16);
        }
    }

    fn load(&mut self, to: Register, kind: ScalarKind, base: u32, offset: u64) {
        let with_sign = matches!(kind, ScalarKind::Int { signed: true, .. }) && kind.size() < WORD;
        self.access(1 + u32::from(with_sign), to, kind.size(), base, offset);
    }

    fn store(&mut self, from: Register, kind: ScalarKind, base: u32, offset: u64) {
        self.access(0, from, kind.size(), base, offset);
    }

    fn load_word(&mut self, to: u32, base: u32, offset: u64) {
        self.access(1, Integer(to as u8), WORD, base, offset);
    }

    fn store_word(&mut self, from: u32, base: u32, offset: u64) {
        self.access(0, Integer(from as u8), WORD, base, offset);
    }

    /// From [`SOURCE`] to [`DESTINATION`].
    fn copy(&mut self, bytes: u64) {
        self.constant(bytes);
        // cbz x17, done; sub x17, x17, #1; ldrb w11, [x9, x17]; strb w11, [x10, x17]; b back
        self.words.extend([0xb400_00b1, 0xd100_0631, 0x3871_692b, 0x3831_694b, 0x17ff_fffc]);
    }

    fn refer(&mut self, usage: Use, target: Target, words: &[u32]) {
        let (offset, size) = (self.words.len() as u64 * 4, words.len() as u8 * 4);
        self.references.push(Reference { offset, size, usage, target, addend: 0, position: Position::default() });
        self.words.extend(words);
    }

    fn call(&mut self, target: Target) {
        self.refer(Use::Call, target, &[0x9400_0000]);
    }

    /// Stores or loads the pairs of `x19` to `x30` and `d8` to `d15`, with the frame record last.
    fn preserved(&mut self, load: bool) {
        let floats = (8..16).step_by(2).map(|first| 0x6d00_0000 | (first + 1) << 10 | first);
        let integers = (19..31).step_by(2).map(|first| 0xa900_0000 | (first + 1) << 10 | first);
        let pairs = floats.chain(integers).zip(1..);
        self.words.extend(pairs.map(|(pair, place)| pair | u32::from(load) << 22 | (2 * place) << 15 | SP << 5));
    }

    fn load_thread(&mut self, target: llgo_abi::Target) {
        self.words.extend(llgo_abi::arm64::load_thread(target, SOURCE));
    }

    fn finish(mut self, frame_bytes: u64) -> Code {
        self.words.push(RETURN);
        Code { bytes: llgo_abi::arm64::bytes(&self.words), references: self.references, frame_bytes }
    }
}

pub fn thunk(target: llgo_abi::Target, frame: &Frame, callee: usize, zeroes: usize) -> Code {
    // The address for the results, a spare word, and ten pairs.
    const SAVED: i64 = 176;
    const RECORD: i64 = 16;
    let room = (WORD + frame.bytes).next_multiple_of(STACK_ALIGNMENT);
    let mut code = Encoder::default();
    code.add(SP, SP, -SAVED);
    code.preserved(false);
    code.store_word(RESULTS_ADDRESS, SP, 0);
    code.add(FP, SP, SAVED - RECORD);
    code.add(SP, SP, -(room as i64));
    code.load_thread(target);
    code.store_word(FP, SOURCE, THUNK_FRAME as u64);

    for argument in &frame.arguments {
        let register = match argument.place {
            Place::Register(register) => register,
            Place::Stack(offset) => {
                code.load(Integer(SOURCE as u8), argument.kind, FP, RECORD as u64 + offset);
                Integer(SOURCE as u8)
            }
        };
        if let Some(bytes) = argument.in_memory {
            code.add(SOURCE, register.number().into(), 0);
            code.add(DESTINATION, SP, (WORD + argument.offset) as i64);
            code.copy(bytes);
        } else {
            code.store(register, argument.kind, SP, WORD + argument.offset);
        }
    }
    // adrp; add
    code.refer(
        Use::Page(1),
        Target::Defined(zeroes),
        &[0x9000_0000 | GOROUTINE, 0x9100_0000 | GOROUTINE << 5 | GOROUTINE],
    );
    code.call(Target::Defined(callee));
    match frame.results {
        Results::Registers(ref scalars) => {
            scalars.iter().for_each(|&(offset, kind, register)| code.load(register, kind, SP, WORD + offset));
        }
        Results::Memory { offset, bytes } => {
            code.add(SOURCE, SP, (WORD + offset) as i64);
            code.load_word(DESTINATION, SP, room);
            code.copy(bytes);
        }
    }
    code.add(SP, SP, room as i64);
    code.preserved(true);
    code.add(SP, SP, SAVED);
    code.finish(SAVED as u64 + room)
}

pub fn entry(target: llgo_abi::Target, name: &str, frame: &Frame) -> Code {
    // A frame record, the assembly's own, and the words that it keeps below its stack pointer.
    const SAVED: u64 = 6 * WORD;
    const ARGUMENTS: u64 = SAVED + WORD;
    let room = frame.stack_argument_bytes.next_multiple_of(STACK_ALIGNMENT);
    let mut code = Encoder::default();
    code.add(SP, SP, -(SAVED as i64));
    code.load_thread(target);
    code.load_word(SOURCE, SOURCE, THUNK_FRAME as u64);
    [SOURCE, SP, FP, LINK].into_iter().zip(0..).for_each(|(register, word)| code.store_word(register, SP, word * WORD));
    code.add(FP, SP, 0);
    code.add(SP, SP, -(room as i64));

    for argument in &frame.arguments {
        let register = if let Place::Register(register) = argument.place { register } else { Integer(SOURCE as u8) };
        match argument.in_memory {
            Some(_) => code.add(register.number().into(), FP, (ARGUMENTS + argument.offset) as i64),
            None => code.load(register, argument.kind, FP, ARGUMENTS + argument.offset),
        }
        if let Place::Stack(offset) = argument.place {
            code.store_word(SOURCE, SP, offset);
        }
    }
    if let Results::Memory { offset, .. } = frame.results {
        code.add(RESULTS_ADDRESS, FP, (ARGUMENTS + offset) as i64);
    }
    code.call(Target::Named(name.into()));
    if let Results::Registers(scalars) = &frame.results {
        for &(offset, kind, register) in scalars {
            let number = u32::from(register.number());
            // and #1
            code.words.extend((kind == ScalarKind::Bool).then_some(0x1200_0000 | number << 5 | number));
            code.store(register, kind, FP, ARGUMENTS + offset);
        }
    }

    // The callee may have run other assembly, or come back on another thread.
    code.add(SP, FP, 0);
    code.load_thread(target);
    [(DESTINATION, 0), (FP, 2), (LINK, 3)]
        .into_iter()
        .for_each(|(register, word)| code.load_word(register, SP, word * WORD));
    code.store_word(DESTINATION, SOURCE, THUNK_FRAME as u64);
    code.add(SP, SP, SAVED as i64);
    code.finish(SAVED + room)
}
