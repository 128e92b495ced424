//! The hashes of map keys, and the equality of interfaces.
//!
//! Hashing rests on the *folded multiply*: the two halves of a 128-bit product, combined. Both
//! factors are masked with secrets that come from the map's random seed, so nobody who lacks the
//! seed can choose keys that zero a factor or swap the two. A second fold spreads the result over
//! the low and the high bits, which the maps both use.

use crate::go::{self, Any, GoString, export_as};
use crate::types::{Kind, Type, itab::Itab};
use crate::{arch, rand};

/// Digits of pi: numbers with no structure, of which about half the bits are set.
const MIXERS: [u64; 4] = [0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7345, 0xa409_3822_299f_31d1, 0x4528_21e6_38d0_1377];

#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    (product >> 64) as u64 ^ product as u64
}

#[derive(Clone, Copy)]
struct Hasher {
    state: u64,
    secret: u64,
}

impl Hasher {
    #[inline(always)]
    fn new(seed: u64) -> Self {
        // An odd rotation leaves the difference of the two masks as unknown as the seed.
        Self { state: seed ^ MIXERS[0], secret: seed.rotate_left(23) ^ MIXERS[1] }
    }

    #[inline(always)]
    fn add(self, a: u64, b: u64) -> Self {
        Self { state: fold(a ^ self.state, b ^ self.secret), ..self }
    }

    /// Adds the sixteen bytes at `data`.
    #[inline(always)]
    unsafe fn add_block(self, data: *const u8) -> Self {
        // SAFETY: the caller vouches for the bytes.
        let [a, b] = unsafe { data.cast::<[u64; 2]>().read_unaligned() };
        self.add(a, b)
    }

    #[inline(always)]
    fn finish(self, len: usize) -> u64 {
        fold(self.state ^ MIXERS[2], MIXERS[3] ^ len as u64)
    }
}

/// Reads each byte at least once, through loads that overlap rather than run past the end.
#[inline(always)]
pub unsafe fn hash_bytes(data: *const u8, seed: u64, len: usize) -> u64 {
    // SAFETY: every load lies within the `len` bytes that the caller vouches for.
    let (a, b) = unsafe {
        let half = |at: usize| u64::from(data.add(at).cast::<u32>().read_unaligned());
        let byte = |at: usize| u64::from(data.add(at).read());
        match len {
            17.. => return hash_long(data, seed, len),
            // Lengths on both sides of eight are common among one map's keys, and a branch would often be wrong.
            4.. => {
                let step = usize::from(len >= 8) * 4;
                (half(0) | half(step) << 32, half(len - 4 - step) | half(len - 4) << 32)
            }
            1.. => (byte(0), byte(len / 2) << 8 | byte(len - 1)),
            0 => (0, 0),
        }
    };
    Hasher::new(seed).add(a, b).finish(len)
}

/// `len` must be at least 16.
#[inline(never)]
unsafe fn hash_long(mut data: *const u8, seed: u64, len: usize) -> u64 {
    /// Enough independent products to keep the multiplier busy.
    const LANES: usize = 4;
    let (mut hasher, mut left) = (Hasher::new(seed), len);
    // SAFETY: each block lies within the `len` bytes. The last may overlap the one before.
    unsafe {
        if left > LANES * 16 {
            let mut lanes = MIXERS.map(|mixer| Hasher { state: hasher.state.wrapping_add(mixer), ..hasher });
            while left > LANES * 16 {
                lanes = core::array::from_fn(|lane| lanes[lane].add_block(data.add(lane * 16)));
                (data, left) = (data.add(LANES * 16), left - LANES * 16);
            }
            hasher = hasher.add(lanes[0].state, lanes[1].state).add(lanes[2].state, lanes[3].state);
        }
        while left > 16 {
            hasher = hasher.add_block(data);
            (data, left) = (data.add(16), left - 16);
        }
        hasher.add_block(data.add(left).sub(16)).finish(len)
    }
}

#[unsafe(export_name = "runtime.memhash")]
unsafe extern "C" fn hash_memory(data: *const u8, seed: u64, len: usize) -> u64 {
    // SAFETY: the caller vouches for the bytes.
    unsafe { hash_bytes(data, seed, len) }
}

#[unsafe(export_name = "runtime.memhash32")]
extern "C" fn hash_32(data: &[u8; 4], seed: u64) -> u64 {
    // SAFETY: the reference covers the bytes.
    unsafe { hash_bytes(data.as_ptr(), seed, 4) }
}

#[unsafe(export_name = "runtime.memhash64")]
extern "C" fn hash_64(data: &[u8; 8], seed: u64) -> u64 {
    // SAFETY: the reference covers the bytes.
    unsafe { hash_bytes(data.as_ptr(), seed, 8) }
}

#[unsafe(export_name = "runtime.strhash")]
unsafe extern "C" fn hash_string(text: &GoString, seed: u64) -> u64 {
    // SAFETY: the caller keeps the string alive.
    unsafe { hash_bytes(text.data, seed, text.len) }
}

/// Both zeros are one key. Every NaN is a key of its own, so their hashes are scattered.
#[unsafe(export_name = "runtime.f64hash")]
extern "C" fn hash_float_64(value: &f64, seed: u64) -> u64 {
    let bits = if value.is_nan() { rand::next() } else { (value + 0.0).to_bits() };
    hash_64(&bits.to_ne_bytes(), seed)
}

#[unsafe(export_name = "runtime.f32hash")]
extern "C" fn hash_float_32(value: &f32, seed: u64) -> u64 {
    hash_float_64(&f64::from(*value), seed)
}

unsafe extern "C" {
    /// In Go, whose stack grows, because types nest to any depth.
    #[link_name = "runtime.hashComposite"]
    fn hash_composite(type_: &Type, data: *const u8, seed: u64) -> u64;
}

/// The hash that a map with this key type would compute.
#[unsafe(export_name = "runtime.typehash")]
unsafe extern "C" fn hash_value(type_: &'static Type, data: *const u8, seed: u64) -> u64 {
    // SAFETY: `data` points at a value of the type, which each arm reads as its kind.
    unsafe {
        match type_.kind() {
            _ if type_.is_regular_memory() => hash_memory(data, seed, type_.size),
            Kind::String => hash_string(&*data.cast(), seed),
            Kind::Float32 => hash_float_32(&*data.cast(), seed),
            Kind::Float64 => hash_float_64(&*data.cast(), seed),
            Kind::Complex64 => (*data.cast::<[f32; 2]>()).iter().fold(seed, |seed, half| hash_float_32(half, seed)),
            Kind::Complex128 => (*data.cast::<[f64; 2]>()).iter().fold(seed, |seed, half| hash_float_64(half, seed)),
            Kind::Interface if type_.has_itab() => hash_interface(&*data.cast(), seed),
            Kind::Interface => hash_any(&*data.cast(), seed),
            Kind::Array | Kind::Struct => hash_composite(type_, data, seed),
            _ => go::panic_about_type("hash of unhashable type ", type_),
        }
    }
}

export_as!(["reflect.typehash"] fn(type_: &'static Type, data: *const u8, seed: u64) -> u64 {
    // SAFETY: `reflect` passes a value of the type.
    unsafe { hash_value(type_, data, seed) }
});

#[unsafe(export_name = "runtime.nilinterhash")]
unsafe extern "C" fn hash_any(value: &Any, seed: u64) -> u64 {
    let Some(type_) = value.type_ else { return hash_64(&[0; 8], !seed) };
    // Most keys hold a pointer.
    if type_.is_direct() && type_.is_regular_memory() {
        return hash_64(&(value.data as usize).to_ne_bytes(), seed_for_type(seed, type_));
    }
    if type_.equality().is_none() {
        go::panic_about_type("hash of unhashable type ", type_);
    }
    let data = if type_.is_direct() { (&raw const value.data).cast() } else { value.data.cast_const() };
    // SAFETY: that is where an interface keeps its value.
    unsafe { hash_value(type_, data, seed_for_type(seed, type_)) }
}

/// The seed for the value in an interface. Keys that differ only in type, as the empty structs of contexts do, must not collide.
#[inline(always)]
pub fn seed_for_type(seed: u64, type_: &Type) -> u64 {
    seed ^ type_.address() as u64
}

/// An interface with methods.
#[repr(C)]
struct Interface {
    itab: Option<&'static Itab>,
    data: *mut u8,
}

#[unsafe(export_name = "runtime.interhash")]
unsafe extern "C" fn hash_interface(value: &Interface, seed: u64) -> u64 {
    // SAFETY: it is the same value in another form.
    unsafe { hash_any(&Any { type_: value.itab.map(|itab| itab.type_), data: value.data }, seed) }
}

#[unsafe(export_name = "runtime.equalDynamic")]
unsafe extern "C" fn equal_dynamic(type_: &'static Type, left: usize, right: usize) -> bool {
    let Some(equal) = type_.equality() else { go::panic_about_type("comparing uncomparable type ", type_) };
    // SAFETY: the data words of an indirect type point at values, and only the result's low bit is defined.
    if type_.is_direct() {
        left == right
    } else {
        unsafe { arch::call_closure_with(equal, [left, right, 0, 0]) }.0 & 1 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rand::Rng;
    use std::collections::HashSet;

    fn hash(bytes: &[u8], seed: u64) -> u64 {
        // SAFETY: the slice covers the bytes.
        unsafe { hash_bytes(bytes.as_ptr(), seed, bytes.len()) }
    }

    #[test]
    fn each_input_bit_flips_each_output_bit_half_the_time() {
        const TRIALS: u32 = 1000;
        let mut rng = Rng(11);
        for len in [2, 3, 4, 7, 8, 13, 16, 17, 33, 64, 65, 150] {
            for bit in 0..len * 8 {
                let mut flips = [0u32; 64];
                for _ in 0..TRIALS {
                    let (mut bytes, seed) = ((0..len).map(|_| rng.draw() as u8).collect::<Vec<_>>(), rng.draw());
                    let before = hash(&bytes, seed);
                    bytes[bit / 8] ^= 1 << (bit % 8);
                    let change = before ^ hash(&bytes, seed);
                    flips.iter_mut().enumerate().for_each(|(at, count)| *count += (change >> at & 1) as u32);
                }
                // Over six standard deviations.
                assert!(
                    flips.iter().all(|count| count.abs_diff(TRIALS / 2) < 100),
                    "bit {bit} of {len} bytes: {flips:?}"
                );
            }
        }
    }

    #[test]
    fn zeros_of_each_length_differ() {
        let hashes: HashSet<u64> = (0..=1000).map(|len| hash(&[0; 1000][..len], 5)).collect();
        assert_eq!(hashes.len(), 1001);
    }
}
