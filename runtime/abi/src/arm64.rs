//! The arm64 instructions that find the thread's header.

use crate::{Os, Target};
use alloc::vec::Vec;

/// Loads the word at `offset` in the header into the register with this number.
pub fn load_from_thread(target: Target, register: u32, offset: usize) -> Vec<u32> {
    let mut code = load_thread(target, register);
    code.push(load(register, offset));
    code
}

/// Loads the header's address.
pub fn load_thread(target: Target, register: u32) -> Vec<u32> {
    let mut code = match target.os {
        // mrs tpidr_el0
        Os::Linux => alloc::vec![0xd53b_d040 | register],
        // mrs tpidrro_el0, and then clear the low bits, which may hold the number of the CPU.
        Os::Darwin => alloc::vec![0xd53b_d060 | register, 0x927d_f000 | register << 5 | register],
    };
    code.push(load(register, target.thread_slot()));
    code
}

fn load(register: u32, offset: usize) -> u32 {
    0xf940_0000 | (offset as u32 / 8) << 10 | register << 5 | register
}

pub fn bytes(instructions: &[u32]) -> Vec<u8> {
    instructions.iter().flat_map(|instruction| instruction.to_le_bytes()).collect()
}
