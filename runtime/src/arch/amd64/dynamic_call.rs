//! The machine's side of calls whose signature is known only at run time.

use crate::reflect_call::{Call, load_arguments, store_results};
use core::arch::global_asm;
use core::mem::offset_of;
use llgo_abi::ThreadHeader;

pub const INTEGER_ARGUMENTS: usize = 6;
pub const FLOAT_ARGUMENTS: usize = 8;

/// The registers of one call. Results come back in the first of each array.
#[repr(C)]
pub struct Registers {
    pub integers: [u64; INTEGER_ARGUMENTS],
    pub floats: [u64; FLOAT_ARGUMENTS],
    /// Where results go that do not fit in registers.
    pub results: *mut u8,
    /// The arguments that found no register.
    pub stack: *mut u64,
}

const _: () = assert!(size_of::<Registers>() == 128);

global_asm!(
    r#"
    .pushsection .text.llgo_dynamic_call, "ax", @progbits

    // The registers are at \at, as in `Registers`.
    .macro each_argument op, at
        \op mov, rdi, \at
        \op mov, rsi, \at+8
        \op mov, rdx, \at+16
        \op mov, rcx, \at+24
        \op mov, r8, \at+32
        \op mov, r9, \at+40
        .irp i, 0, 1, 2, 3, 4, 5, 6, 7
            \op movq, xmm\i, \at+48+8*\i
        .endr
        \op mov, rax, \at+112
    .endm

    .macro each_result op, at
        \op mov, rax, \at
        \op mov, rdx, \at+8
        \op mov, rcx, \at+16
        \op mov, r8, \at+24
        .irp i, 0, 1, 2, 3
            \op movq, xmm\i, \at+48+8*\i
        .endr
    .endm

    .macro load mov, register, at
        \mov \register, qword ptr [rbp + \at]
    .endm

    .macro save mov, register, at
        \mov qword ptr [rbp + \at], \register
    .endm

    // A function with a stack check, as compiled code has, and room for \room bytes of arguments.
    .macro caller room
        .p2align 4
        .long \room + 152, 0
    2:  call qword ptr gs:[{more_stack}]
        .globl llgo_dynamic_call_\room
    llgo_dynamic_call_\room:
        lea r11, [rsp - \room - 152]
        cmp r11, gs:[{stack_limit}]
        jbe 2b
        push rbp
        mov rbp, rsp
        sub rsp, \room + 144
        jmp .Lmake_call
    .endm

    caller 128
    caller 4096
    caller 4194304

    // The `Call` is in rdi, and starts with the func value.
    .Lmake_call:
        mov [rbp - 136], rdi
        mov [rbp - 8], rsp
        lea rsi, [rbp - 128]
        call {load_arguments}
        mov r10, [rbp - 136]
        mov r10, [r10]
        each_argument load, -128
        call qword ptr [r10]
        each_result save, -128
        mov rdi, [rbp - 136]
        lea rsi, [rbp - 128]
        call {store_results}
        leave
        ret
    .popsection

    // The code of a func value made by reflect, which hands the func value and the registers to Go.
    .macro stub name, bridge
        .pushsection .text.\name, "ax", @progbits
        .globl \name
        .type \name, @function
    \name:
        push rbp
        mov rbp, rsp
        sub rsp, 128
        each_argument save, -128
        lea rax, [rbp + 16]
        mov [rbp - 8], rax
        mov rdi, r10
        mov rsi, rsp
        call \bridge
        each_result load, -128
        leave
        ret
        .popsection
    .endm

    stub reflect.makeFuncStub, reflect.bridgeMakeFunc
    stub reflect.methodValueCall, reflect.bridgeMethodValue
    "#,
    more_stack = const offset_of!(ThreadHeader, more_stack),
    stack_limit = const offset_of!(ThreadHeader, stack_limit),
    load_arguments = sym load_arguments,
    store_results = sym store_results,
);

/// Makes a call whose arguments take `stack_bytes` of stack.
pub unsafe fn call(call: &Call, stack_bytes: usize) {
    unsafe extern "C" {
        fn llgo_dynamic_call_128(call: *const u8);
        fn llgo_dynamic_call_4096(call: *const u8);
        /// Enough for the 65,535 parameters that a func type can have, of eight scalars each.
        fn llgo_dynamic_call_4194304(call: *const u8);
    }
    let caller = match stack_bytes {
        ..=128 => llgo_dynamic_call_128,
        129..=4096 => llgo_dynamic_call_4096,
        _ => llgo_dynamic_call_4194304,
    };
    // SAFETY: the caller vouches for the call, and the chosen frame has room for it.
    unsafe { caller(core::ptr::from_ref(call).cast()) }
}
