//! The random numbers that Go code sees: `math/rand`'s top-level functions, temporary file names and
//! the seeds of `hash/maphash`. As with gc they come from ChaCha8, so that a program which shows some
//! of them does not give away the others, nor the state of the cheaper generator that seeds its maps.

use crate::{os, sched::thread, stack::on_system_stack};
use core::cell::Cell;

/// Blocks that are computed side by side, one in each lane of a 128-bit vector.
const LANES: usize = 4;
/// Each batch of output ends in the key of the next, so that earlier output cannot be recomputed.
const KEY_WORDS: usize = 4;
const BATCH_WORDS: usize = LANES * 8;

type Row = [u32; LANES];

/// One thread's generator. It takes its first key from the OS when it is first used.
#[derive(Default)]
pub struct Generator {
    batch: [Cell<u64>; BATCH_WORDS],
    /// How many words at the start of the batch are yet to be given out.
    left: Cell<usize>,
    has_key: Cell<bool>,
}

#[inline(always)]
fn quarter_round(state: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    let mut step = |sum: usize, addend: usize, mixed: usize, rotation| {
        state[sum] = state[sum].wrapping_add(state[addend]);
        state[mixed] = (state[mixed] ^ state[sum]).rotate_left(rotation);
    };
    step(a, b, d, 16);
    step(c, d, b, 12);
    step(a, b, d, 8);
    step(c, d, b, 7);
}

#[inline(always)]
fn double_round(state: &mut [u32; 16]) {
    quarter_round(state, [0, 4, 8, 12]);
    quarter_round(state, [1, 5, 9, 13]);
    quarter_round(state, [2, 6, 10, 14]);
    quarter_round(state, [3, 7, 11, 15]);
    quarter_round(state, [0, 5, 10, 15]);
    quarter_round(state, [1, 6, 11, 12]);
    quarter_round(state, [2, 7, 8, 13]);
    quarter_round(state, [3, 4, 9, 14]);
}

/// The first blocks of a key's stream with a nonce of zero, by word and then by block.
fn blocks(key: [u64; KEY_WORDS]) -> [Row; 16] {
    const CONSTANT: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];
    let mut rows: [Row; 16] = core::array::from_fn(|word| match word {
        0..4 => [CONSTANT[word]; LANES],
        4..12 => [(key[word / 2 - 2] >> (word % 2 * 32)) as u32; LANES],
        12 => core::array::from_fn(|block| block as u32),
        _ => [0; LANES],
    });
    // The rounds are written out so that this is an innermost loop, which LLVM vectorizes.
    for lane in 0..LANES {
        let mut state = core::array::from_fn(|word| rows[word][lane]);
        double_round(&mut state);
        double_round(&mut state);
        double_round(&mut state);
        double_round(&mut state);
        rows.iter_mut().zip(state).for_each(|(row, word)| row[lane] = row[lane].wrapping_add(word));
    }
    rows
}

impl Generator {
    #[cold]
    fn refill(&self) {
        let key = if self.has_key.replace(true) {
            core::array::from_fn(|index| self.batch[BATCH_WORDS - KEY_WORDS + index].get())
        } else {
            os::process::random_key()
        };
        let rows = blocks(key);
        for (word, &[low, high]) in self.batch.iter().zip(rows.as_flattened().as_chunks().0) {
            word.set(u64::from(high) << 32 | u64::from(low));
        }
        self.left.set(BATCH_WORDS - KEY_WORDS);
    }
}

#[unsafe(export_name = "runtime.rand")]
extern "C" fn next() -> u64 {
    let generator = &thread::current().chacha;
    if generator.left.get() == 0 {
        on_system_stack(|| generator.refill());
    }
    generator.left.update(|left| left - 1);
    generator.batch[generator.left.get() % BATCH_WORDS].get()
}

#[test]
fn the_stream_is_chacha8() {
    // The published start of the stream for a key of zeros, and of its second block.
    let rows = blocks([0; KEY_WORDS]);
    let start = |block: usize| [0, 1, 2, 3].map(|word| rows[word][block].swap_bytes());
    assert_eq!(start(0), [0x3e00_ef2f, 0x895f_40d6, 0x7f5b_b8e8, 0x1f09_a5a1]);
    assert_eq!(start(1), [0xd2ae_fa0d, 0xeaa5_c151, 0xbf0a_db6c, 0x01f2_a5ad]);
}
