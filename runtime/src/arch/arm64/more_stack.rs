//! What a function jumps to when its frame would pass the stack limit.

use crate::arch::THREAD_SLOT;
use crate::sched::Goroutine;
use crate::stack::{self, Segment};
use core::arch::naked_asm;
use core::mem::offset_of;
use llgo_abi::{FrameSizes, ThreadHeader};

const _: () = assert!(size_of::<FrameSizes>() == 8 && offset_of!(FrameSizes, frame_bytes) == 0);

macro_rules! arguments {
    ($op:ident) => {
        pairs!($op sp: x0 x1 0, x2 x3 16, x4 x5 32, x6 x7 48, x8 x15 64, x16 x17 80, d0 d1 96, d2 d3 112, d4 d5 128, d6 d7 144)
    };
}

/// Goes back to the function's entry, in `x17`, where the check runs again: either on the next segment, if one is
/// attached and large enough, or on this one after [`stack::check_failed`] has dealt with the cause.
#[unsafe(naked)]
// Only under this name does gdb follow a backtrace to a lower address.
#[cfg_attr(target_os = "linux", unsafe(export_name = "__morestack"))]
pub unsafe extern "C" fn more_stack() {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!", "mov x29, sp",
        ".cfi_def_cfa x29, 16", ".cfi_offset x29, -16", ".cfi_offset x30, -8",
        load_thread!("x9"),
        "ldr x10, [x9, #{limit}]", "mov x11, #{poison}", "cmp x10, x11", "b.eq 4f",
        "ldr x10, [x9, #{goroutine}]", "ldr x11, [x10, #{segment}]", "ldr x11, [x11, #{newer}]", "cbz x11, 4f",
        "ldp w12, w13, [x17, #-8]", "ldr x14, [x11, #{segment_limit}]",
        "add x12, x12, x13", "add x12, x12, #{slack}", "add x12, x12, x14", "cmp x12, x11", "b.hi 4f",

        // Move to the segment in x11, and copy the stack arguments.
        "str x11, [x10, #{segment}]", "str x14, [x9, #{limit}]", "str x29, [x11, #{older_pointer}]",
        "sub x11, x11, x13", "and sp, x11, #-16", "add x12, x29, #16",
        "2:", "cbz x13, 3f", "sub x13, x13, #8", "ldr x14, [x12, x13]", "str x14, [sp, x13]", "b 2b",
        "3:", "blr x17",
        load_thread!("x9"),
        "ldr x10, [x9, #{goroutine}]", "ldr x11, [x10, #{segment}]", "ldr x11, [x11, #{older}]",
        "str x11, [x10, #{segment}]", "ldr x11, [x11, #{segment_limit}]", "str x11, [x9, #{limit}]",
        "mov sp, x29", "ldp x29, x30, [sp], #16", "ret",

        // The slow path.
        "4:", "sub sp, sp, #160",
        arguments!(stp),
        "sub x0, x17, #8", "bl {check_failed}",
        arguments!(ldp),
        "mov sp, x29", "ldp x29, x30, [sp], #16", "br x17",
        ".cfi_endproc",
        slot = const THREAD_SLOT,
        poison = const stack::POISON,
        limit = const offset_of!(ThreadHeader, stack_limit),
        goroutine = const offset_of!(ThreadHeader, goroutine),
        slack = const stack::ENTRY_SLACK,
        segment = const offset_of!(Goroutine, segment),
        segment_limit = const offset_of!(Segment, limit),
        newer = const offset_of!(Segment, newer),
        older = const offset_of!(Segment, older),
        older_pointer = const offset_of!(Segment, older_stack_pointer),
        check_failed = sym stack::check_failed,
    )
}
