//! Fast random numbers for scheduling, `select` and map seeds. They are not for secrets.

/// The wyrand generator.
#[derive(Clone, Copy, Default)]
pub struct Rng(pub u64);

impl Rng {
    #[inline]
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        (product >> 64) as u64 ^ product as u64
    }

    /// A number below `bound`, or zero if that is zero.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.draw()) * bound as u128) >> 64) as usize
    }
}

#[inline]
fn with_thread_rng<R>(draw: impl FnOnce(&mut Rng) -> R) -> R {
    let cell = &crate::sched::thread::current().rng;
    let mut rng = cell.get();
    let result = draw(&mut rng);
    cell.set(rng);
    result
}

/// 64 bits from this thread's generator, which the OS seeded.
#[inline]
pub fn next() -> u64 {
    with_thread_rng(Rng::draw)
}

/// A number below `bound` from this thread's generator.
#[inline]
pub fn below(bound: usize) -> usize {
    with_thread_rng(|rng| rng.below(bound))
}
