//! OS threads.

use crate::rand::Rng;
use core::cell::Cell;

pub struct Thread {
    pub rng: Cell<Rng>,
}

pub fn current() -> &'static Thread {
    unimplemented!("thread::current")
}
