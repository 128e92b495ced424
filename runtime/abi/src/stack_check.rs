//! The machine code of the check ahead of a function's prologue on amd64, as in `docs/abi.md`.

use crate::{FunctionPrefix, STACK_CHECK_BYTES, ThreadHeader};
use alloc::vec::Vec;
use core::mem::offset_of;

/// A [`FunctionPrefix`], and then the [`STACK_CHECK_BYTES`] at the function's entry.
pub fn stack_check(frame_bytes: i32, stack_argument_bytes: u32) -> Vec<u8> {
    let thread_field = |offset: usize| (offset as u32).to_le_bytes();
    let call_more_stack = [[0x65, 0xff, 0x14, 0x25], thread_field(offset_of!(ThreadHeader, more_stack))].concat();
    let lea_frame_end = [[0x4c, 0x8d, 0x9c, 0x24], (-frame_bytes).to_le_bytes()].concat();
    let compare = [&[0x65, 0x4c, 0x3b, 0x1c, 0x25], &thread_field(offset_of!(ThreadHeader, stack_limit))[..]].concat();
    let jump_back = [0x76, -((STACK_CHECK_BYTES + call_more_stack.len()) as i8) as u8];
    let sizes = [frame_bytes.to_le_bytes(), stack_argument_bytes.to_le_bytes()].concat();
    let code = [&sizes[..], &call_more_stack, &lea_frame_end, &compare, &jump_back].concat();
    debug_assert_eq!(code.len(), size_of::<FunctionPrefix>() + STACK_CHECK_BYTES);
    code
}
