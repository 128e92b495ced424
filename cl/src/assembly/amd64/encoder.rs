//! The few amd64 instructions that thunks and entries are made of.

use crate::assembly::frame::Register;
use crate::assembly::symbol::{Position, Reference, Target, Use};
use llgo_ssa::types::ScalarKind;

impl Register {
    pub const RAX: Self = Self::Integer(0);
    pub const RCX: Self = Self::Integer(1);
    pub const RDX: Self = Self::Integer(2);
    pub const RBX: Self = Self::Integer(3);
    pub const RSP: Self = Self::Integer(4);
    pub const RBP: Self = Self::Integer(5);
    pub const RSI: Self = Self::Integer(6);
    pub const RDI: Self = Self::Integer(7);
    pub const R8: Self = Self::Integer(8);
    pub const R9: Self = Self::Integer(9);
    pub const R11: Self = Self::Integer(11);
    pub const R12: Self = Self::Integer(12);
    pub const R13: Self = Self::Integer(13);
    pub const R14: Self = Self::Integer(14);
    pub const R15: Self = Self::Integer(15);
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    /// Memory at an offset from `rsp`.
    Stack(u64),
    /// Memory at an offset from `rbp`.
    Frame(u64),
    /// Memory at an offset from the GS base.
    Thread(usize),
    /// Memory at an offset from `r11`.
    Scratch(usize),
}

#[derive(Default)]
pub struct Encoder {
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
}

impl Encoder {
    /// `field` is a register's number, or the rest of the opcode. The REX prefix is always there,
    /// since the low bytes of `rsi` and `rdi` need it.
    fn instruction(&mut self, prefix: &[u8], is_wide: bool, opcode: &[u8], field: u8, operand: Operand) {
        const GS: u8 = 0x65;
        let (mode, base, index_byte, offset): (u8, u8, &[u8], _) = match operand {
            Operand::Register(register) => (0b11, register.number(), &[], None),
            Operand::Stack(offset) => (0b10, Register::RSP.number(), &[0x24], Some(offset as u32)),
            Operand::Frame(offset) => (0b10, Register::RBP.number(), &[], Some(offset as u32)),
            Operand::Scratch(offset) => (0b10, Register::R11.number(), &[], Some(offset as u32)),
            Operand::Thread(offset) => (0b00, 0b100, &[0x25], Some(offset as u32)),
        };
        self.bytes.extend(matches!(operand, Operand::Thread(_)).then_some(GS));
        self.bytes.extend(prefix);
        self.bytes.push(0x40 | u8::from(is_wide) << 3 | field >> 3 << 2 | base >> 3);
        self.bytes.extend(opcode);
        self.bytes.push(mode << 6 | (field & 7) << 3 | base & 7);
        self.bytes.extend(index_byte);
        self.bytes.extend(offset.into_iter().flat_map(u32::to_le_bytes));
    }

    /// Extends a narrow integer to 32 bits. A float may go to an integer register.
    pub fn load(&mut self, to: Register, from: Operand, kind: ScalarKind) {
        let sign = if matches!(kind, ScalarKind::Int { signed: true, .. }) { 8 } else { 0 };
        match (to, kind.size()) {
            (Register::Float(to), size) => self.instruction(&[float_prefix(size)], false, &[0x0f, 0x10], to, from),
            (Register::Integer(to), 1) => self.instruction(&[], false, &[0x0f, 0xb6 + sign], to, from),
            (Register::Integer(to), 2) => self.instruction(&[], false, &[0x0f, 0xb7 + sign], to, from),
            (Register::Integer(to), size) => self.instruction(&[], size == 8, &[0x8b], to, from),
        }
    }

    pub fn store(&mut self, to: Operand, from: Register, kind: ScalarKind) {
        match (from, kind.size()) {
            (Register::Float(from), size) => self.instruction(&[float_prefix(size)], false, &[0x0f, 0x11], from, to),
            (Register::Integer(from), 1) => self.instruction(&[], false, &[0x88], from, to),
            (Register::Integer(from), 2) => self.instruction(&[0x66], false, &[0x89], from, to),
            (Register::Integer(from), size) => self.instruction(&[], size == 8, &[0x89], from, to),
        }
    }

    pub fn load_word(&mut self, to: Register, from: Operand) {
        self.load(to, from, ScalarKind::Uintptr);
    }

    pub fn load_address(&mut self, to: Register, of: Operand) {
        self.instruction(&[], true, &[0x8d], to.number(), of);
    }

    pub fn push(&mut self, operand: Operand) {
        match operand {
            Operand::Register(register) => self.with_register_in_opcode(0x50, register),
            _ => self.instruction(&[], false, &[0xff], 6, operand),
        }
    }

    pub fn pop(&mut self, operand: Operand) {
        match operand {
            Operand::Register(register) => self.with_register_in_opcode(0x58, register),
            _ => self.instruction(&[], false, &[0x8f], 0, operand),
        }
    }

    fn with_register_in_opcode(&mut self, opcode: u8, register: Register) {
        self.bytes.extend((register.number() >= 8).then_some(0x41));
        self.bytes.push(opcode | register.number() & 7);
    }

    pub fn push_zero(&mut self) {
        self.bytes.extend([0x6a, 0]);
    }

    pub fn add(&mut self, to: Register, value: i32) {
        self.instruction(&[], true, &[0x81], 0, Operand::Register(to));
        self.bytes.extend(value.to_le_bytes());
    }

    pub fn and(&mut self, to: Register, mask: i8) {
        self.instruction(&[], true, &[0x83], 4, Operand::Register(to));
        self.bytes.push(mask as u8);
    }

    /// From `rsi` to `rdi`. It changes those and `rcx`.
    pub fn copy(&mut self, bytes: u64) {
        self.with_register_in_opcode(0xb8, Register::RCX);
        self.bytes.extend((bytes as u32).to_le_bytes());
        self.bytes.extend([0xf3, 0xa4]);
    }

    pub fn call(&mut self, target: Target) {
        self.bytes.push(0xe8);
        let (offset, position) = (self.bytes.len() as u64, Position::default());
        self.references.push(Reference { offset, size: 4, usage: Use::Call, target, addend: 0, position });
        self.bytes.extend([0; 4]);
    }

    pub fn ret(&mut self) {
        self.bytes.push(0xc3);
    }
}

fn float_prefix(size: u64) -> u8 {
    if size == 4 { 0xf3 } else { 0xf2 }
}
