//! The machine's side of calls whose signature is known only at run time. The [`Registers`] lie just below the frame pointer.

use crate::arch::{Registers, THREAD_SLOT};
use crate::reflect_call::{self, Call};
use core::arch::naked_asm;
use core::mem::offset_of;
use llgo_abi::ThreadHeader;

const _: () = assert!(size_of::<Registers>() == 144);

macro_rules! results {
    ($op:ident) => {
        pairs!($op x29: x0 x1 "-144", x2 x3 "-128", d0 d1 "-80", d2 d3 "-64")
    };
}

/// `x9` stands for the address of the stack arguments.
macro_rules! arguments {
    ($op:ident) => {
        concat!(results!($op), pairs!($op x29: x4 x5 "-112", x6 x7 "-96", d4 d5 "-48", d6 d7 "-32", x8 x9 "-16"))
    };
}

/// Makes a call whose arguments take up to `ROOM` bytes of stack. It checks the stack as compiled code does.
#[unsafe(naked)]
pub unsafe extern "C" fn call<const ROOM: usize>(call: &Call) {
    naked_asm!(
        "b 3f",
        "2:", load_thread!("x16"), "ldr x16, [x16, #{more_stack}]", "adr x17, 3f", "br x16",
        ".long {room} + 176, 0",
        "3:", load_thread!("x16"), "ldr x16, [x16, #{stack_limit}]",
        "sub x17, sp, #{room}", "sub x17, x17, #176", "cmp x17, x16", "b.ls 2b",
        "stp x29, x30, [sp, #-16]!", "mov x29, sp", "sub sp, sp, #160", "sub sp, sp, #{room}",
        "mov x9, sp", "str x9, [x29, #-8]", "str x0, [x29, #-152]", "sub x1, x29, #144", "bl {load_arguments}",
        // The `Call` starts with the func value.
        "ldr x15, [x29, #-152]", "ldr x15, [x15]",
        arguments!(ldp),
        "ldr x16, [x15]", "blr x16",
        results!(stp),
        "ldr x0, [x29, #-152]", "sub x1, x29, #144", "bl {store_results}",
        "mov sp, x29", "ldp x29, x30, [sp], #16", "ret",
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
                "mov x9, sp", "stp x29, x30, [sp, #-16]!", "mov x29, sp", "sub sp, sp, #144",
                arguments!(stp),
                "mov x0, x15", "mov x1, sp", "bl {}",
                results!(ldp),
                "mov sp, x29", "ldp x29, x30, [sp], #16", "ret",
                sym $bridge,
            )
        }
    };
}

stub!(make_func, "reflect.makeFuncStub", reflect_call::bridge_make_func);
stub!(method_value, "reflect.methodValueCall", reflect_call::bridge_method_value);
