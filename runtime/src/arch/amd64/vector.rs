//! The two widths of byte vector, behind one interface.

use crate::bytes::Vector;
use core::arch::{asm, x86_64::*};

macro_rules! vector {
    ($name:ident($register:ty): $load:ident $splat:ident $equal:ident $and:ident $or:ident $xor:ident $bits:ident) => {
        #[derive(Clone, Copy)]
        pub struct $name($register);

        // Each body is one intrinsic, whose conditions are those of the trait.
        #[allow(unsafe_op_in_unsafe_fn)]
        impl Vector for $name {
            const BYTES: usize = size_of::<$register>();

            #[inline(always)]
            unsafe fn load(data: *const u8) -> Self {
                Self($load(data.cast()))
            }

            #[inline(always)]
            unsafe fn splat(byte: u8) -> Self {
                Self($splat(byte as i8))
            }

            #[inline(always)]
            unsafe fn equal(self, other: Self) -> Self {
                Self($equal(self.0, other.0))
            }

            #[inline(always)]
            unsafe fn and(self, other: Self) -> Self {
                Self($and(self.0, other.0))
            }

            #[inline(always)]
            unsafe fn or(self, other: Self) -> Self {
                Self($or(self.0, other.0))
            }

            #[inline(always)]
            unsafe fn not(self) -> Self {
                Self($xor(self.0, $splat(-1)))
            }

            #[inline(always)]
            unsafe fn bits(self) -> u32 {
                $bits(self.0) as u32
            }
        }
    };
}

vector!(Sse2(__m128i): _mm_loadu_si128 _mm_set1_epi8 _mm_cmpeq_epi8 _mm_and_si128 _mm_or_si128 _mm_xor_si128
    _mm_movemask_epi8);
vector!(Avx2(__m256i): _mm256_loadu_si256 _mm256_set1_epi8 _mm256_cmpeq_epi8 _mm256_and_si256 _mm256_or_si256
    _mm256_xor_si256 _mm256_movemask_epi8);

pub type Narrow = Sse2;

/// Calls `$body` with the widest vector that suits `$len` bytes. Below two of its vectors, AVX2 does
/// not repay a call and a `vzeroupper`.
macro_rules! with_widest {
    ($len:ident, $body:ident($($param:ident: $type:ty),*) -> $result:ty) => {{
        use $crate::arch::{cpu, vector::{Avx2, Sse2}};
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        unsafe fn wide($($param: $type),*) -> $result {
            // SAFETY: this runs only where AVX2 is.
            unsafe { $body::<Avx2>($($param),*) }
        }
        if $len >= 2 * Avx2::BYTES && cpu::has(cpu::AVX2) { wide($($param),*) } else { $body::<Sse2>($($param),*) }
    }};
}
pub(crate) use with_widest;

/// A load that may leave its object, as Rust's own may not. It must touch only pages that hold some of it.
#[inline(always)]
pub unsafe fn load_beyond(data: *const u8) -> Sse2 {
    let vector;
    // SAFETY: the caller vouches for the pages.
    unsafe {
        asm!("movdqu {}, [{}]", out(xmm_reg) vector, in(reg) data, options(pure, readonly, nostack, preserves_flags))
    };
    Sse2(vector)
}
