//! The machine code of the check ahead of a function's prologue, as in `docs/abi.md`.

use crate::{Arch, FrameSizes, Target, ThreadHeader, arm64};
use alloc::vec::Vec;
use core::mem::offset_of;

const LIMIT: usize = offset_of!(ThreadHeader, stack_limit);
const MORE_STACK: usize = offset_of!(ThreadHeader, more_stack);
/// Keeps the entry as aligned as the start of the prefix.
const PREFIX_ALIGNMENT: usize = 16;

pub struct StackCheck {
    /// Lies before the function's entry.
    pub prefix: Vec<u8>,
    /// Lies at it. On arm64 it is longer for the largest frames.
    pub check: Vec<u8>,
}

impl StackCheck {
    pub fn new(target: Target, sizes: FrameSizes) -> Self {
        match target.arch {
            Arch::Amd64 => for_amd64(target, sizes),
            Arch::Arm64 => for_arm64(target, sizes),
        }
    }
}

fn encode(sizes: FrameSizes) -> Vec<u8> {
    [sizes.frame_bytes.to_le_bytes(), sizes.stack_argument_bytes.to_le_bytes()].concat()
}

fn for_amd64(target: Target, sizes: FrameSizes) -> StackCheck {
    const TRAP: u8 = 0xcc;
    let in_gs = |opcode: &[u8], offset: usize| [&[0x65], opcode, &(offset as u32).to_le_bytes()].concat();
    let (below, sizes) = ((sizes.frame_bytes as i32).wrapping_neg().to_le_bytes(), encode(sizes));
    let (slow_path, mut check, jump) = if target.is_position_independent() {
        let load_header = in_gs(&[0x4c, 0x8b, 0x1c, 0x25], target.thread_slot());
        let (skip_sizes, long_nop) = ([0xeb, sizes.len() as u8], [0x0f, 0x1f, 0x40, 0]);
        let call = [0x41, 0xff, 0x53, MORE_STACK as u8];
        // mov r11, [r11 + limit]; sub r11, rsp; cmp r11, -frame_bytes
        let compare = [0x4d, 0x8b, 0x5b, LIMIT as u8, 0x49, 0x29, 0xe3, 0x49, 0x81, 0xfb];
        let if_not_less = 0x7d;
        let slow_path = [&load_header[..], &skip_sizes, &sizes, &long_nop, &call].concat();
        (slow_path, [&load_header[..], &compare, &below].concat(), if_not_less)
    } else {
        let (lea_r11, if_not_above) = ([0x4c, 0x8d, 0x9c, 0x24], 0x76);
        let check = [&lea_r11[..], &below, &in_gs(&[0x4c, 0x3b, 0x1c, 0x25], LIMIT)].concat();
        ([sizes, in_gs(&[0xff, 0x14, 0x25], MORE_STACK)].concat(), check, if_not_above)
    };
    let slow_bytes = if target.is_position_independent() { slow_path.len() } else { crate::AMD64_CALL_BYTES };
    check.extend([jump, (-((check.len() + 2 + slow_bytes) as i8)) as u8]);
    let padding = alloc::vec![TRAP; slow_path.len().next_multiple_of(PREFIX_ALIGNMENT) - slow_path.len()];
    StackCheck { prefix: [padding, slow_path].concat(), check }
}

fn for_arm64(target: Target, mut sizes: FrameSizes) -> StackCheck {
    const PREFIX_WORDS: usize = 8;
    const CODE_WORDS: usize = PREFIX_WORDS - size_of::<FrameSizes>() / 4;
    /// `sub x17, sp, #0`, and the bit that multiplies the operand by 4096.
    const SUBTRACT: u32 = 0xd100_03f1;
    const IN_PAGES: u32 = 1 << 22;
    let backwards = |words: usize| ((words as u32).wrapping_neg() & 0x7_ffff) << 5;

    let mut prefix = arm64::load_from_thread(target, 16, MORE_STACK);
    // adr x17, entry; br x16
    prefix.extend([0x1000_0011 | ((PREFIX_WORDS - prefix.len()) as u32) << 5, 0xd61f_0200]);
    prefix.resize(CODE_WORDS, 0);

    let mut check = arm64::load_from_thread(target, 16, LIMIT);
    match (sizes.frame_bytes, sizes.frame_bytes.div_ceil(4096)) {
        (bytes @ ..4096, _) => check.push(SUBTRACT | bytes << 10),
        (_, pages @ ..4096) => {
            sizes.frame_bytes = pages * 4096;
            check.push(SUBTRACT | IN_PAGES | pages << 10);
        }
        // ldr w17, frame_bytes; sub x17, sp, x17
        _ => check.extend([0x1800_0011 | backwards(check.len() + PREFIX_WORDS - CODE_WORDS), 0xcb31_63f1]),
    }
    // cmp x17, x16; b.ls prefix
    check.extend([0xeb10_023f, 0x5400_0009 | backwards(check.len() + 1 + PREFIX_WORDS)]);
    StackCheck { prefix: [arm64::bytes(&prefix), encode(sizes)].concat(), check: arm64::bytes(&check) }
}
