//! The machine's side of calls whose signature is known only at run time. The [`Registers`] lie just below the frame pointer.

use crate::arch::{Registers, THREAD_SLOT};
use crate::reflect_call::{self, Call};
use core::arch::naked_asm;
use core::mem::offset_of;
use llgo_abi::ThreadHeader;

const _: () = assert!(size_of::<Registers>() == 128);

macro_rules! load {
    ($($move:ident $register:ident $at:literal),*) => {
        concat!($(stringify!($move), " ", stringify!($register), ", qword ptr [rbp - 128 + ", $at, "]\n"),*)
    };
}

macro_rules! save {
    ($($move:ident $register:ident $at:literal),*) => {
        concat!($(stringify!($move), " qword ptr [rbp - 128 + ", $at, "], ", stringify!($register), "\n"),*)
    };
}

macro_rules! arguments {
    ($direction:ident) => {
        $direction!(mov rdi 0, mov rsi 8, mov rdx 16, mov rcx 24, mov r8 32, mov r9 40, movq xmm0 48, movq xmm1 56,
            movq xmm2 64, movq xmm3 72, movq xmm4 80, movq xmm5 88, movq xmm6 96, movq xmm7 104, mov rax 112)
    };
}

macro_rules! results {
    ($direction:ident) => {
        $direction!(mov rax 0, mov rdx 8, mov rcx 16, mov r8 24, movq xmm0 48, movq xmm1 56, movq xmm2 64, movq xmm3 72)
    };
}

/// Makes a call whose arguments take up to `ROOM` bytes of stack. It checks the stack as compiled code does.
#[unsafe(naked)]
pub unsafe extern "C" fn call<const ROOM: usize>(call: &Call) {
    naked_asm!(
        "jmp 4f",
        "2:", "mov r11, gs:[{slot}]", "jmp 3f",
        ".long {room} + 152, 0",
        // Eight bytes in all.
        "3:", ".byte 0x0f, 0x1f, 0x40, 0", "call [r11 + {more_stack}]",
        "4:", "mov r11, gs:[{slot}]", "mov r11, [r11 + {stack_limit}]", "sub r11, rsp", "cmp r11, -{room} - 152", "jge 2b",
        "push rbp", "mov rbp, rsp", "sub rsp, {room} + 144",
        "mov [rbp - 136], rdi", "mov [rbp - 8], rsp", "lea rsi, [rbp - 128]", "call {load_arguments}",
        // The `Call` starts with the func value.
        "mov r10, [rbp - 136]", "mov r10, [r10]",
        arguments!(load),
        "call [r10]",
        results!(save),
        "mov rdi, [rbp - 136]", "lea rsi, [rbp - 128]", "call {store_results}",
        "leave", "ret",
        room = const ROOM,
        slot = const THREAD_SLOT,
        more_stack = const offset_of!(ThreadHeader, more_stack),
        stack_limit = const offset_of!(ThreadHeader, stack_limit),
        load_arguments = sym reflect_call::load_arguments,
        store_results = sym reflect_call::store_results,
    )
}

/// The code of a func value made by reflect, which hands the func value and the registers to Go.
macro_rules! stub {
    ($name:ident, $symbol:literal, $bridge:path) => {
        #[unsafe(naked)]
        #[unsafe(export_name = $symbol)]
        unsafe extern "C" fn $name() {
            naked_asm!(
                "push rbp", "mov rbp, rsp", "sub rsp, 128",
                arguments!(save),
                "lea rax, [rbp + 16]", "mov [rbp - 8], rax",
                "mov rdi, r10", "mov rsi, rsp", "call {}",
                results!(load),
                "leave", "ret",
                sym $bridge,
            )
        }
    };
}

stub!(make_func, "reflect.makeFuncStub", reflect_call::bridge_make_func);
stub!(method_value, "reflect.methodValueCall", reflect_call::bridge_method_value);
