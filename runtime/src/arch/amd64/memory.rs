//! `memmove`, `memcpy` and `memset`. They are assembly because LLVM would turn their loops into
//! calls of themselves, and they take no stack.
//!
//! Up to 128 bytes there is no loop: loads from both ends cover the range, and all come before any
//! store, so overlap does not matter. Longer ranges are written in aligned blocks, between a first
//! and a last block that were loaded beforehand. An aligned word is never written in parts.

use super::cpu;
use crate::arch::{begin_function, end_function};
use core::arch::global_asm;

/// From here on `rep movsb` and `rep stosb` repay their start-up, as they do in gc and glibc.
const STRING_INSTRUCTION_BYTES: usize = 2048;

global_asm!(
    r#"

    // The loops of memmove for vectors of \w bytes. The length is above 4 * \w.
    .macro move_blocks mov, reg, w, finish
        mov rcx, rdi
        sub rcx, rsi
        cmp rcx, rdx
        jb 3f
        \mov \reg\()4, [rsi]
        \mov \reg\()5, [rsi + rdx - \w]
        \mov \reg\()6, [rsi + rdx - 2 * \w]
        \mov \reg\()7, [rsi + rdx - 3 * \w]
        \mov \reg\()8, [rsi + rdx - 4 * \w]
        lea rdx, [rdi + rdx - 4 * \w]
        or rdi, \w - 1
        inc rdi
    2:  mov rsi, rdi
        sub rsi, rcx
        cmp rdi, rdx
        jae 5f
        .irp i, 0, 1, 2, 3
            \mov \reg\()\i, [rsi + \i * \w]
        .endr
        .irp i, 0, 1, 2, 3
            \mov [rdi + \i * \w], \reg\()\i
        .endr
        add rdi, 4 * \w
        jmp 2b
    5:  \mov [rdx + 3 * \w], \reg\()5
        \mov [rdx + 2 * \w], \reg\()6
        \mov [rdx + \w], \reg\()7
        \mov [rdx], \reg\()8
        \mov [rax], \reg\()4
        \finish
        ret
        // The destination starts inside the source, so go downwards.
    3:  \mov \reg\()4, [rsi + rdx - \w]
        \mov \reg\()5, [rsi]
        \mov \reg\()6, [rsi + \w]
        \mov \reg\()7, [rsi + 2 * \w]
        \mov \reg\()8, [rsi + 3 * \w]
        lea rdi, [rax + rdx - 4 * \w - 1]
        and rdi, -\w
    4:  mov rsi, rdi
        sub rsi, rcx
        cmp rdi, rax
        jbe 6f
        .irp i, 0, 1, 2, 3
            \mov \reg\()\i, [rsi + \i * \w]
        .endr
        .irp i, 0, 1, 2, 3
            \mov [rdi + \i * \w], \reg\()\i
        .endr
        sub rdi, 4 * \w
        jmp 4b
    6:  \mov [rax], \reg\()5
        \mov [rax + \w], \reg\()6
        \mov [rax + 2 * \w], \reg\()7
        \mov [rax + 3 * \w], \reg\()8
        \mov [rax + rdx - \w], \reg\()4
        \finish
        ret
    .endm

    // Moves between one and two pieces of \w bytes.
    .macro move_ends mov, first, last, w
        \mov \first, [rsi]
        \mov \last, [rsi + rdx - \w]
        \mov [rdi], \first
        \mov [rdi + rdx - \w], \last
        ret
    .endm

    "#,
    begin_function!(6, "llgo_move_bytes", "memcpy", "memmove"),
    r#"
        mov rax, rdi
        cmp rdx, 16
        jae 25f
        cmp edx, 8
        jae 24f
        cmp edx, 4
        jae 23f
        test edx, edx
        jz 22f
        movzx ecx, byte ptr [rsi]
        movzx r8d, byte ptr [rsi + rdx - 1]
        mov r9d, edx
        shr r9d, 1
        movzx esi, byte ptr [rsi + r9]
        mov [rdi], cl
        mov [rdi + r9], sil
        mov [rdi + rdx - 1], r8b
    22:
        ret
    23: // From 4 bytes.
        move_ends mov, ecx, esi, 4
    24: // From 8 bytes.
        move_ends mov, rcx, rsi, 8
    25: // From 16 bytes.
        cmp rdx, 32
        ja 26f
        move_ends movups, xmm0, xmm1, 16
    26: // From 33 bytes.
        cmp rdx, 128
        ja 28f
        movups xmm0, [rsi]
        movups xmm1, [rsi + 16]
        movups xmm2, [rsi + rdx - 32]
        movups xmm3, [rsi + rdx - 16]
        cmp edx, 64
        jbe 27f
        movups xmm4, [rsi + 32]
        movups xmm5, [rsi + 48]
        movups xmm6, [rsi + rdx - 64]
        movups xmm7, [rsi + rdx - 48]
        movups [rdi + 32], xmm4
        movups [rdi + 48], xmm5
        movups [rdi + rdx - 64], xmm6
        movups [rdi + rdx - 48], xmm7
    27:
        movups [rdi], xmm0
        movups [rdi + 16], xmm1
        movups [rdi + rdx - 32], xmm2
        movups [rdi + rdx - 16], xmm3
        ret
    28: // From 129 bytes.
        cmp rdx, {string_bytes}
        jb 29f
        test byte ptr [rip + {features}], {fast_strings}
        jz 29f
        // The string instruction is slow or wrong when the ranges overlap.
        mov rcx, rdi
        sub rcx, rsi
        cmp rcx, rdx
        jb 29f
        neg rcx
        cmp rcx, rdx
        jb 29f
        mov rcx, rdx
        rep movsb
        ret
    29:
        test byte ptr [rip + {features}], {avx2}
        jz 30f
        move_blocks vmovups, ymm, 32, vzeroupper
    30: // Without AVX2.
        move_blocks movups, xmm, 16, nop
    "#,
    end_function!("llgo_move_bytes"),
    r#"

    // The loop of memset, with the byte in every lane of register 0. The length is above 4 * \w.
    .macro set_blocks mov, reg, w, finish
        \mov [rdi], \reg\()0
        lea rdx, [rdi + rdx - 4 * \w]
        or rdi, \w - 1
        inc rdi
        jmp 3f
    2:  .irp i, 0, 1, 2, 3
            \mov [rdi + \i * \w], \reg\()0
        .endr
        add rdi, 4 * \w
    3:  cmp rdi, rdx
        jb 2b
        .irp i, 0, 1, 2, 3
            \mov [rdx + \i * \w], \reg\()0
        .endr
        \finish
        ret
    .endm

    "#,
    begin_function!(6, "llgo_set_bytes", "memset"),
    r#"
        mov rax, rdi
        movzx esi, sil
        movabs rcx, 0x0101010101010101
        imul rsi, rcx
        cmp rdx, 16
        jae 34f
        cmp edx, 8
        jae 33f
        cmp edx, 4
        jae 32f
        test edx, edx
        jz 31f
        mov [rdi], sil
        mov [rdi + rdx - 1], sil
        shr edx, 1
        mov [rdi + rdx], sil
    31:
        ret
    32: // From 4 bytes.
        mov [rdi], esi
        mov [rdi + rdx - 4], esi
        ret
    33: // From 8 bytes.
        mov [rdi], rsi
        mov [rdi + rdx - 8], rsi
        ret
    34: // From 16 bytes.
        movq xmm0, rsi
        punpcklqdq xmm0, xmm0
        cmp rdx, 128
        ja 35f
        movups [rdi], xmm0
        movups [rdi + rdx - 16], xmm0
        cmp edx, 32
        jbe 31b
        movups [rdi + 16], xmm0
        movups [rdi + rdx - 32], xmm0
        cmp edx, 64
        jbe 31b
        movups [rdi + 32], xmm0
        movups [rdi + 48], xmm0
        movups [rdi + rdx - 64], xmm0
        movups [rdi + rdx - 48], xmm0
        ret
    35: // From 129 bytes.
        cmp rdx, {string_bytes}
        jb 36f
        test byte ptr [rip + {features}], {fast_strings}
        jz 36f
        mov rcx, rdx
        mov rdx, rdi
        mov eax, esi
        rep stosb
        mov rax, rdx
        ret
    36:
        test byte ptr [rip + {features}], {avx2}
        jz 37f
        vinserti128 ymm0, ymm0, xmm0, 1
        set_blocks vmovups, ymm, 32, vzeroupper
    37: // Without AVX2.
        set_blocks movups, xmm, 16, nop
    "#,
    end_function!("llgo_set_bytes"),
    features = sym cpu::FEATURES,
    avx2 = const cpu::AVX2,
    fast_strings = const cpu::FAST_STRINGS,
    string_bytes = const STRING_INSTRUCTION_BYTES,
);
