//! `memmove`, `memcpy` and `memset`. They are assembly because LLVM would turn their loops into
//! calls of themselves, and they take no stack.
//!
//! Up to 128 bytes there is no loop: loads from both ends cover the range, and all come before any
//! store, so overlap does not matter. Longer ranges are written in aligned blocks, between a first
//! and a last block that were loaded beforehand. An aligned word is never written in parts.

use super::cpu;
use core::arch::global_asm;

/// From here on `rep movsb` and `rep stosb` repay their start-up, as they do in gc and glibc.
const STRING_INSTRUCTION_BYTES: usize = 2048;

global_asm!(
    r#"
    .pushsection .text.llgo_memory, "ax", @progbits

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

    .p2align 6
    .globl llgo_move_bytes
    .type llgo_move_bytes, @function
    llgo_move_bytes:
        mov rax, rdi
        cmp rdx, 16
        jae .Lmove_16
        cmp edx, 8
        jae .Lmove_8
        cmp edx, 4
        jae .Lmove_4
        test edx, edx
        jz .Lmove_done
        movzx ecx, byte ptr [rsi]
        movzx r8d, byte ptr [rsi + rdx - 1]
        mov r9d, edx
        shr r9d, 1
        movzx esi, byte ptr [rsi + r9]
        mov [rdi], cl
        mov [rdi + r9], sil
        mov [rdi + rdx - 1], r8b
    .Lmove_done:
        ret
    .Lmove_4:
        move_ends mov, ecx, esi, 4
    .Lmove_8:
        move_ends mov, rcx, rsi, 8
    .Lmove_16:
        cmp rdx, 32
        ja .Lmove_33
        move_ends movups, xmm0, xmm1, 16
    .Lmove_33:
        cmp rdx, 128
        ja .Lmove_129
        movups xmm0, [rsi]
        movups xmm1, [rsi + 16]
        movups xmm2, [rsi + rdx - 32]
        movups xmm3, [rsi + rdx - 16]
        cmp edx, 64
        jbe .Lmove_outer
        movups xmm4, [rsi + 32]
        movups xmm5, [rsi + 48]
        movups xmm6, [rsi + rdx - 64]
        movups xmm7, [rsi + rdx - 48]
        movups [rdi + 32], xmm4
        movups [rdi + 48], xmm5
        movups [rdi + rdx - 64], xmm6
        movups [rdi + rdx - 48], xmm7
    .Lmove_outer:
        movups [rdi], xmm0
        movups [rdi + 16], xmm1
        movups [rdi + rdx - 32], xmm2
        movups [rdi + rdx - 16], xmm3
        ret
    .Lmove_129:
        cmp rdx, {string_bytes}
        jb .Lmove_vectors
        test byte ptr [rip + {features}], {fast_strings}
        jz .Lmove_vectors
        // The string instruction is slow or wrong when the ranges overlap.
        mov rcx, rdi
        sub rcx, rsi
        cmp rcx, rdx
        jb .Lmove_vectors
        neg rcx
        cmp rcx, rdx
        jb .Lmove_vectors
        mov rcx, rdx
        rep movsb
        ret
    .Lmove_vectors:
        test byte ptr [rip + {features}], {avx2}
        jz .Lmove_without_avx
        move_blocks vmovups, ymm, 32, vzeroupper
    .Lmove_without_avx:
        move_blocks movups, xmm, 16, nop
    .size llgo_move_bytes, . - llgo_move_bytes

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

    .p2align 6
    .globl llgo_set_bytes
    .type llgo_set_bytes, @function
    llgo_set_bytes:
        mov rax, rdi
        movzx esi, sil
        movabs rcx, 0x0101010101010101
        imul rsi, rcx
        cmp rdx, 16
        jae .Lset_16
        cmp edx, 8
        jae .Lset_8
        cmp edx, 4
        jae .Lset_4
        test edx, edx
        jz .Lset_done
        mov [rdi], sil
        mov [rdi + rdx - 1], sil
        shr edx, 1
        mov [rdi + rdx], sil
    .Lset_done:
        ret
    .Lset_4:
        mov [rdi], esi
        mov [rdi + rdx - 4], esi
        ret
    .Lset_8:
        mov [rdi], rsi
        mov [rdi + rdx - 8], rsi
        ret
    .Lset_16:
        movq xmm0, rsi
        punpcklqdq xmm0, xmm0
        cmp rdx, 128
        ja .Lset_129
        movups [rdi], xmm0
        movups [rdi + rdx - 16], xmm0
        cmp edx, 32
        jbe .Lset_done
        movups [rdi + 16], xmm0
        movups [rdi + rdx - 32], xmm0
        cmp edx, 64
        jbe .Lset_done
        movups [rdi + 32], xmm0
        movups [rdi + 48], xmm0
        movups [rdi + rdx - 64], xmm0
        movups [rdi + rdx - 48], xmm0
        ret
    .Lset_129:
        cmp rdx, {string_bytes}
        jb .Lset_vectors
        test byte ptr [rip + {features}], {fast_strings}
        jz .Lset_vectors
        mov rcx, rdx
        mov rdx, rdi
        mov eax, esi
        rep stosb
        mov rax, rdx
        ret
    .Lset_vectors:
        test byte ptr [rip + {features}], {avx2}
        jz .Lset_without_avx
        vinserti128 ymm0, ymm0, xmm0, 1
        set_blocks vmovups, ymm, 32, vzeroupper
    .Lset_without_avx:
        set_blocks movups, xmm, 16, nop
    .size llgo_set_bytes, . - llgo_set_bytes

    .if {is_freestanding}
        .globl memcpy, memmove, memset
        .set memcpy, llgo_move_bytes
        .set memmove, llgo_move_bytes
        .set memset, llgo_set_bytes
    .endif
    .popsection
    "#,
    features = sym cpu::FEATURES,
    avx2 = const cpu::AVX2,
    fast_strings = const cpu::FAST_STRINGS,
    string_bytes = const STRING_INSTRUCTION_BYTES,
    is_freestanding = const cfg!(feature = "freestanding") as u8,
);

#[cfg(test)]
mod tests {
    use super::super::tests::with_each_feature_set;
    use crate::rand::Rng;

    unsafe extern "C" {
        fn llgo_move_bytes(to: *mut u8, from: *const u8, len: usize) -> *mut u8;
        fn llgo_set_bytes(to: *mut u8, byte: i32, len: usize) -> *mut u8;
    }

    #[test]
    fn moves_and_fills_agree_with_the_c_library() {
        let mut rng = Rng(9);
        let pattern: Vec<u8> = (0..12_000).map(|_| rng.draw() as u8).collect();
        with_each_feature_set(|| {
            for round in 0..60_000 {
                let (longest, farthest) = ([40, 300, 5000][round % 3], [10, 200, 6000][round / 3 % 3]);
                let (len, from, to) = (rng.below(longest), rng.below(farthest), rng.below(farthest));
                let (mut actual, mut expected) = (pattern.clone(), pattern.clone());
                let base = actual.as_mut_ptr();
                expected.copy_within(from..from + len, to);
                // SAFETY: both ranges lie in the vector.
                unsafe { assert_eq!(llgo_move_bytes(base.add(to), base.add(from), len), base.add(to)) };
                assert!(actual == expected, "{len} bytes from {from} to {to}");
                expected[from..from + len].fill(round as u8);
                // SAFETY: as above.
                unsafe { assert_eq!(llgo_set_bytes(base.add(from), round as i32, len), base.add(from)) };
                assert!(actual == expected, "{len} bytes at {from}");
            }
        });
    }
}
