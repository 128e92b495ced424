//! NEON's vectors of bytes.

use crate::bytes::Vector;
use core::arch::{aarch64::*, asm};

#[derive(Clone, Copy)]
pub struct Narrow(uint8x16_t);

// Every arm64 processor has these instructions.
#[allow(unsafe_op_in_unsafe_fn)]
impl Vector for Narrow {
    const BYTES: usize = 16;

    #[inline(always)]
    unsafe fn load(data: *const u8) -> Self {
        Self(vld1q_u8(data))
    }

    #[inline(always)]
    unsafe fn splat(byte: u8) -> Self {
        Self(vdupq_n_u8(byte))
    }

    #[inline(always)]
    unsafe fn equal(self, other: Self) -> Self {
        Self(vceqq_u8(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn and(self, other: Self) -> Self {
        Self(vandq_u8(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        Self(vorrq_u8(self.0, other.0))
    }

    #[inline(always)]
    unsafe fn not(self) -> Self {
        Self(vmvnq_u8(self.0))
    }

    /// Each lane gets its own bit of a byte. With the two halves interleaved, one sum then gathers them all.
    #[inline(always)]
    unsafe fn bits(self) -> u32 {
        let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let lanes = vandq_u8(vcltzq_s8(vreinterpretq_s8_u8(self.0)), weights);
        vaddvq_u16(vreinterpretq_u16_u8(vzip1q_u8(lanes, vextq_u8::<8>(lanes, lanes)))).into()
    }
}

/// There is only one width.
macro_rules! with_widest {
    ($len:ident, $body:ident($($param:ident: $type:ty),*) -> $result:ty) => {
        $body::<Narrow>($($param),*)
    };
}
pub(crate) use with_widest;

/// A load that may leave its object, as Rust's own may not. It must touch only pages that hold some of it.
#[inline(always)]
pub unsafe fn load_beyond(data: *const u8) -> Narrow {
    let vector;
    // SAFETY: the caller vouches for the pages.
    unsafe {
        asm!("ldr {:q}, [{}]", out(vreg) vector, in(reg) data, options(pure, readonly, nostack, preserves_flags))
    };
    Narrow(vector)
}
