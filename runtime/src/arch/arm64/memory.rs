//! `memmove`, `memcpy` and `memset`. They are assembly because LLVM would turn their loops into
//! calls of themselves, and they take no stack.
//!
//! Up to 64 bytes there is no loop: loads from both ends cover the range, and all come before any store, so overlap
//! does not matter. Longer ranges are written in blocks, between a first and a last that were loaded beforehand.

use crate::arch::{begin_function, end_function};

core::arch::global_asm!(
    begin_function!(6, "llgo_move_bytes", "memcpy", "memmove"),
    r#"
        add x3, x1, x2
        add x4, x0, x2
        cmp x2, #16
        b.hs 4f
        tbnz x2, #3, 3f
        tbnz x2, #2, 2f
        cbz x2, 9f
        lsr x5, x2, #1
        ldrb w6, [x1]
        ldrb w7, [x1, x5]
        ldrb w8, [x3, #-1]
        strb w6, [x0]
        strb w7, [x0, x5]
        strb w8, [x4, #-1]
    9:  ret
    2:  ldr w6, [x1]
        ldr w7, [x3, #-4]
        str w6, [x0]
        str w7, [x4, #-4]
        ret
    3:  ldr x6, [x1]
        ldr x7, [x3, #-8]
        str x6, [x0]
        str x7, [x4, #-8]
        ret
    4:  cmp x2, #32
        b.hi 5f
        ldr q0, [x1]
        ldr q1, [x3, #-16]
        str q0, [x0]
        str q1, [x4, #-16]
        ret
    5:  ldp q0, q1, [x1]
        ldp q2, q3, [x3, #-32]
        cmp x2, #64
        b.ls 8f
        sub x5, x1, x0
        neg x6, x5
        cmp x6, x2
        b.lo 7f
        add x6, x0, #32
        and x6, x6, #-16
        sub x7, x4, #32
    6:  add x8, x6, x5
        ldp q4, q5, [x8]
        stp q4, q5, [x6], #32
        cmp x6, x7
        b.lo 6b
        b 8f
        // The destination starts inside the source, so go downwards.
    7:  sub x6, x4, #17
        and x6, x6, #-16
        add x7, x0, #32
    6:  add x8, x6, x5
        ldp q4, q5, [x8, #-32]
        stp q4, q5, [x6, #-32]!
        cmp x6, x7
        b.hi 6b
    8:  stp q0, q1, [x0]
        stp q2, q3, [x4, #-32]
        ret
    "#,
    end_function!("llgo_move_bytes"),
    begin_function!(6, "llgo_set_bytes", "memset"),
    r#"
        dup v0.16b, w1
        add x4, x0, x2
        cmp x2, #16
        b.hs 4f
        tbnz x2, #3, 3f
        tbnz x2, #2, 2f
        cbz x2, 9f
        lsr x5, x2, #1
        strb w1, [x0]
        strb w1, [x0, x5]
        strb w1, [x4, #-1]
    9:  ret
    2:  str s0, [x0]
        str s0, [x4, #-4]
        ret
    3:  str d0, [x0]
        str d0, [x4, #-8]
        ret
    4:  str q0, [x0]
        str q0, [x4, #-16]
        cmp x2, #32
        b.ls 9b
        add x6, x0, #16
        and x6, x6, #-16
        sub x7, x4, #32
        b 7f
    6:  stp q0, q0, [x6], #32
    7:  cmp x6, x7
        b.lo 6b
        str q0, [x7]
        ret
    "#,
    end_function!("llgo_set_bytes"),
);
