//! A thread's time outside Go, in a system call or in C, during which another may take its processor.
//!
//! The thread clears its flag and then looks for a claim. A taker sets its claim and then looks at the flag.
//! With a fence on both sides, one sees the other. Where the system can have another thread pass
//! a fence, the rare taker pays for both, and the thread needs no atomic operation at all.

use crate::os;
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering::*, compiler_fence, fence};

static TAKER_FENCES_ALL: AtomicBool = AtomicBool::new(false);

const UNCLAIMED: u8 = 0;
const CLAIMED: u8 = 1;
const TAKEN: u8 = 2;

/// Only start-up may call this.
pub fn prefer_cheap_returns() {
    TAKER_FENCES_ALL.store(os::thread::prepare_fences(), Relaxed);
}

#[derive(Clone, Copy)]
#[repr(usize)]
pub enum Place {
    Kernel = 1,
    C = 2,
}

#[derive(Default)]
pub struct Excursion {
    /// A [`Place`], or zero.
    pub place: AtomicUsize,
    claim: AtomicU8,
}

impl Excursion {
    pub fn is_on(&self) -> bool {
        self.place.load(Relaxed) != 0
    }

    /// The goroutine must look suspended already.
    #[inline]
    pub fn begin(&self, place: Place) {
        self.place.store(place as usize, Release);
    }

    /// True if the thread certainly still has its processor. If not, [`Self::was_taken`] tells.
    #[inline(always)]
    pub fn end(&self) -> bool {
        if TAKER_FENCES_ALL.load(Relaxed) {
            self.place.store(0, Relaxed);
            compiler_fence(SeqCst);
        } else {
            self.place.swap(0, SeqCst);
        }
        self.claim.load(SeqCst) == UNCLAIMED
    }

    pub fn was_taken(&self) -> bool {
        let mut backoff = crate::lock::Backoff::default();
        while self.claim.load(Acquire) == CLAIMED {
            backoff.wait();
        }
        self.claim.compare_exchange(TAKEN, UNCLAIMED, Acquire, Relaxed).is_ok()
    }

    /// Calls `take` if the thread is away, and cannot return until it has answered whether it took the processor.
    pub fn claim(&self, take: impl FnOnce() -> bool) -> bool {
        if !self.is_on() || self.claim.compare_exchange(UNCLAIMED, CLAIMED, SeqCst, Relaxed).is_err() {
            return false;
        }
        fence(SeqCst);
        let is_fenced = !TAKER_FENCES_ALL.load(Relaxed) || os::thread::fence_all();
        let is_taken = is_fenced && self.place.load(SeqCst) != 0 && take();
        self.claim.store(if is_taken { TAKEN } else { UNCLAIMED }, Release);
        is_taken
    }
}
