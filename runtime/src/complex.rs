//! Complex division.

use crate::go::Pair;

/// Smith's algorithm, which avoids needless overflow, with the treatment of infinities and zero
/// from annex G of the C standard. gc uses the same, so the results agree to the bit.
#[unsafe(export_name = "runtime.divideComplex")]
extern "C" fn divide(a: f64, b: f64, c: f64, d: f64) -> Pair<f64, f64> {
    let (real, imaginary) = if c.abs() >= d.abs() {
        let ratio = d / c;
        let scale = c + ratio * d;
        ((a + b * ratio) / scale, (b - a * ratio) / scale)
    } else {
        let ratio = c / d;
        let scale = d + ratio * c;
        ((a * ratio + b) / scale, (b * ratio - a) / scale)
    };
    if !(real.is_nan() && imaginary.is_nan()) {
        return Pair(real, imaginary);
    }
    let direction = |part: f64| f64::from(u8::from(part.is_infinite())).copysign(part);
    let times_conjugate =
        |factor: f64, [a, b, c, d]: [f64; 4]| Pair(factor * (a * c + b * d), factor * (b * c - a * d));
    if c == 0.0 && d == 0.0 && !(a.is_nan() && b.is_nan()) {
        let infinity = f64::INFINITY.copysign(c);
        Pair(infinity * a, infinity * b)
    } else if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() {
        times_conjugate(f64::INFINITY, [direction(a), direction(b), c, d])
    } else if (c.is_infinite() || d.is_infinite()) && a.is_finite() && b.is_finite() {
        times_conjugate(0.0, [a, b, direction(c), direction(d)])
    } else {
        Pair(real, imaginary)
    }
}
