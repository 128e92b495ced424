//! Signals that land in Go assembly, which has no tables and may use the frame pointer for anything.

use crate::{arch, arch::Interrupted, image};
use core::mem::offset_of;
use llgo_abi::ThreadHeader;

pub fn holds(pc: usize) -> bool {
    image::section!("assembly", u8).as_ptr_range().contains(&(pc as *const u8))
}

/// Makes the chain of frames start at the thunk that called the assembly. That code must never resume.
pub fn restore_frame_pointer(interrupted: &mut Interrupted) {
    if holds(*interrupted.pc) {
        *interrupted.frame_pointer = arch::thread_word::<{ offset_of!(ThreadHeader, assembly_thunk_frame) }>();
    }
}
