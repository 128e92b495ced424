//! What a function calls when its frame would pass the stack limit.

use crate::arch::THREAD_SLOT;
use crate::sched::Goroutine;
use crate::stack::{self, Segment};
use core::arch::naked_asm;
use core::mem::offset_of;
use llgo_abi::{AMD64_CALL_BYTES, FrameSizes, ThreadHeader};

const LIMIT: usize = offset_of!(ThreadHeader, stack_limit);
const GOROUTINE: usize = offset_of!(ThreadHeader, goroutine);
/// Distances back from the entry.
const SIZES: usize = AMD64_CALL_BYTES + size_of::<FrameSizes>();
const FRAME_BYTES: usize = SIZES - offset_of!(FrameSizes, frame_bytes);
const ARGUMENT_BYTES: usize = SIZES - offset_of!(FrameSizes, stack_argument_bytes);

/// Returns to the function's entry, where the check runs again: either on the next segment, if one is
/// attached and large enough, or on this one after [`stack::check_failed`] has dealt with the cause.
///
/// Both paths turn the slot of their own return address into a frame record for the function's caller,
/// which keeps that caller in tracebacks.
#[unsafe(naked)]
// Only under this name does gdb follow a backtrace to a lower address.
#[cfg_attr(target_os = "linux", unsafe(export_name = "__morestack"))]
pub unsafe extern "C" fn more_stack() {
    naked_asm!(
        ".cfi_startproc",
        "mov r11, [rsp]",
        "mov [rsp], rbp",
        "mov rbp, rsp",
        ".cfi_def_cfa rbp, 16", ".cfi_offset rbp, -16",
        "push rax",
        "push rcx",
        "push rdx",
        "mov rdx, gs:[{slot}]",
        "mov rax, {poison}",
        "cmp rax, [rdx + {limit}]",
        "je 4f",
        "mov rax, [rdx + {goroutine}]",
        "mov rax, [rax + {segment}]",
        "mov rax, [rax + {newer}]",
        "test rax, rax",
        "jz 4f",
        "mov ecx, [r11 - {frame_bytes}]",
        "add ecx, [r11 - {argument_bytes}]",
        "add rcx, {slack}",
        "add rcx, [rax + {segment_limit}]",
        "cmp rcx, rax",
        "ja 4f",
        // Move to the segment in rax, and copy the stack arguments.
        "mov rcx, [rdx + {goroutine}]",
        "mov [rcx + {segment}], rax",
        "mov rcx, [rax + {segment_limit}]",
        "mov [rdx + {limit}], rcx",
        "mov [rax + {older_pointer}], rbp",
        "mov ecx, [r11 - {argument_bytes}]",
        "sub rax, rcx",
        "and rax, -16",
        "mov rsp, rax",
        "test ecx, ecx",
        "jz 3f",
        "2:",
        "mov rax, [rbp + rcx + 8]",
        "mov [rsp + rcx - 8], rax",
        "sub ecx, 8",
        "jnz 2b",
        "3:",
        "lea rax, [rip + 5f]",
        "push rax",
        "push r11",
        "mov rax, [rbp - 8]",
        "mov rcx, [rbp - 16]",
        "mov rdx, [rbp - 24]",
        "ret",
        // The slow path.
        "4:",
        "push r11", "push rdi", "push rsi", "push r8", "push r9", "push r10",
        "sub rsp, 136",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "movaps [rsp + 16 * \\n], xmm\\n", ".endr",
        "lea rdi, [r11 - {sizes}]",
        "call {check_failed}",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7", "movaps xmm\\n, [rsp + 16 * \\n]", ".endr",
        "add rsp, 136",
        "pop r10", "pop r9", "pop r8", "pop rsi", "pop rdi", "pop r11",
        "pop rdx", "pop rcx", "pop rax", "pop rbp",
        "push r11",
        "ret",
        // The function returns here from the newer segment. That return used up the CPU's
        // prediction for the real caller, so we leave by a jump.
        "5:",
        "mov r11, gs:[{slot}]",
        "mov rdi, [r11 + {goroutine}]",
        "mov rsi, [rdi + {segment}]",
        "mov rsi, [rsi + {older}]",
        "mov [rdi + {segment}], rsi",
        "mov rsi, [rsi + {segment_limit}]",
        "mov [r11 + {limit}], rsi",
        "leave",
        "pop r11",
        "jmp r11",
        ".cfi_endproc",
        limit = const LIMIT,
        goroutine = const GOROUTINE,
        slot = const THREAD_SLOT,
        poison = const stack::POISON,
        sizes = const SIZES,
        frame_bytes = const FRAME_BYTES,
        argument_bytes = const ARGUMENT_BYTES,
        slack = const stack::ENTRY_SLACK,
        segment = const offset_of!(Goroutine, segment),
        segment_limit = const offset_of!(Segment, limit),
        newer = const offset_of!(Segment, newer),
        older = const offset_of!(Segment, older),
        older_pointer = const offset_of!(Segment, older_stack_pointer),
        check_failed = sym stack::check_failed,
    )
}
