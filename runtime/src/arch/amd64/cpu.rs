//! What this processor can do beyond SSE2.

use core::arch::naked_asm;
use core::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};
use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub use llgo_abi::cpu::{AVX2, FAST_STRINGS, FMA};

/// Zero until [`detect`] has run, which only makes earlier code take the baseline paths.
#[unsafe(export_name = "runtime.cpuFeatures")]
pub static FEATURES: AtomicU8 = AtomicU8::new(0);

#[inline(always)]
pub fn has(feature: u8) -> bool {
    FEATURES.load(Relaxed) & feature != 0
}

#[unsafe(export_name = "runtime.detectProcessor")]
pub extern "C" fn detect() {
    const XSAVE_ENABLED: u32 = 1 << 27;
    const SSE_AND_AVX_STATE: u64 = 0b110;
    const AVX2_AND_BMI1: u32 = 1 << 5 | 1 << 3;
    const ERMS: u32 = 1 << 9;
    const FUSED_MULTIPLY_ADD: u32 = 1 << 12;
    let basic = __cpuid(1).ecx;
    let extended = if __cpuid(0).eax >= 7 { __cpuid_count(7, 0).ebx } else { 0 };
    // SAFETY: the kernel has enabled `xgetbv` if it says so.
    let saves_avx = basic & XSAVE_ENABLED != 0 && unsafe { _xgetbv(0) } & SSE_AND_AVX_STATE == SSE_AND_AVX_STATE;
    let features = [
        (AVX2, saves_avx && extended & AVX2_AND_BMI1 == AVX2_AND_BMI1),
        (FAST_STRINGS, extended & ERMS != 0),
        (FMA, saves_avx && basic & FUSED_MULTIPLY_ADD != 0),
    ];
    FEATURES.store(features.iter().map(|&(bit, is_present)| if is_present { bit } else { 0 }).sum(), Relaxed);
}

#[cfg(test)]
pub fn forget() {
    FEATURES.store(0, Relaxed);
}

/// Whether the processor can run code for this [`llgo_abi::Target::level`].
pub fn reaches_level(level: u8) -> bool {
    const SSE4_2_AND_POPCNT: u32 = 1 << 20 | 1 << 23;
    const BMI2: u32 = 1 << 8;
    const AVX512_F_DQ_CD_BW_VL: u32 = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1 << 31;
    let has_extended = |bits| __cpuid_count(7, 0).ebx & bits == bits;
    match level {
        ..=1 => true,
        2 => __cpuid(1).ecx & SSE4_2_AND_POPCNT == SSE4_2_AND_POPCNT,
        3 => {
            detect();
            has(AVX2) && has(FMA) && has_extended(BMI2)
        }
        _ => reaches_level(3) && has_extended(AVX512_F_DQ_CD_BW_VL),
    }
}

#[unsafe(naked)]
#[unsafe(export_name = "runtime.Breakpoint")]
unsafe extern "C" fn breakpoint() {
    naked_asm!("int3", "ret")
}
