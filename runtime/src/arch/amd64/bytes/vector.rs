//! The two widths of byte vector, behind one interface.

use core::arch::{asm, x86_64::*};

/// Every method needs its width's instructions, and `load` a whole vector of memory.
pub trait Vector: Copy {
    const BYTES: usize;
    unsafe fn load(data: *const u8) -> Self;
    unsafe fn splat(byte: u8) -> Self;
    /// All ones in the lanes that are equal.
    unsafe fn equal(self, other: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;
    unsafe fn or(self, other: Self) -> Self;
    unsafe fn not(self) -> Self;
    /// The top bit of each lane.
    unsafe fn bits(self) -> u32;
}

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

const SMALLEST_PAGE_BYTES: usize = 4096;

/// Whether a vector that starts at `data` would reach into the next page.
#[inline(always)]
pub fn is_near_page_end(data: *const u8) -> bool {
    data as usize % SMALLEST_PAGE_BYTES > SMALLEST_PAGE_BYTES - Sse2::BYTES
}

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

/// A bit for each of `len` bytes, fewer than sixteen, that equals `byte`.
#[inline(always)]
pub unsafe fn short_matches(data: *const u8, len: usize, byte: u8) -> u32 {
    if len == 0 {
        return 0;
    }
    // Near the end of a page the vector ends with the data, and elsewhere it starts with it.
    let before = if is_near_page_end(data) { Sse2::BYTES - len } else { 0 };
    // SAFETY: the load touches only pages that hold some of the data, and the other lanes are masked off.
    unsafe { load_beyond(data.wrapping_sub(before)).equal(Sse2::splat(byte)).bits() >> before & ((1 << len) - 1) }
}
