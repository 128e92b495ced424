//! `math.Exp` by Shibata's method, which gc uses on amd64, so that results agree to the bit.
//!
//! With `x = k ln 2 + 16 r`, a Taylor series gives `e^r - 1`, four squarings give `e^(16 r)`, and
//! `k` goes into the exponent. As in gc, the last bit depends on whether the processor has FMA.

use super::cpu;
use core::arch::x86_64::{_mm_cvtsd_f64, _mm_cvtsd_si32, _mm_fmadd_sd, _mm_set_sd};

/// `ln 2` in two parts, of which the first has so few bits that multiples of it are exact.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_559_663, 2.823_529_056_303_157_7e-13];
/// Above this the result overflows.
const LARGEST_ARGUMENT: f64 = 709.782_712_893_384;
/// `1/n!` for `n` from 8 down to 1.
const SERIES: [f64; 8] = [1.0 / 40320.0, 1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0];

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[inline(always)]
fn exp_with(x: f64, multiply_add: impl Fn(f64, f64, f64) -> f64) -> f64 {
    // SAFETY: every amd64 processor has SSE2. The conversion rounds to nearest, and gives `i32::MIN` when out of range.
    let k = unsafe { _mm_cvtsd_si32(_mm_set_sd(x * core::f64::consts::LOG2_E)) };
    let r = LN_2_PARTS.iter().fold(x, |rest, &part| multiply_add(-f64::from(k), part, rest)) / 16.0;
    let less_one = r * SERIES[1..].iter().fold(SERIES[0], |sum, &term| multiply_add(sum, r, term));
    // (1 + y)² = 1 + y (y + 2)
    let less_one = (0..3).fold(less_one, |y, _| y * (y + 2.0));
    let fraction = multiply_add(less_one, less_one + 2.0, 1.0);
    match k {
        _ if x > LARGEST_ARGUMENT => f64::INFINITY,
        -1022..=1023 => fraction * power_of_two(k),
        _ if x.is_nan() => x,
        1024.. => f64::INFINITY,
        -1075.. => fraction * power_of_two(k + 1022) * power_of_two(-1022),
        _ => 0.0,
    }
}

#[target_feature(enable = "fma")]
fn fused_exp(x: f64) -> f64 {
    exp_with(x, |a, b, c| _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c))))
}

#[unsafe(export_name = "math.archExp")]
extern "C" fn exp(x: f64) -> f64 {
    // SAFETY: the processor has the instructions.
    if cpu::has(cpu::FMA) { unsafe { fused_exp(x) } } else { exp_with(x, |a, b, c| a * b + c) }
}
