//! For systems that cannot tell which pages have been written. Marking stops the world there.

use core::ops::Range;

pub enum WriteWatch {}

impl WriteWatch {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn cover(&mut self, _range: Range<usize>) {
        match *self {}
    }

    pub fn take_written(&self, _range: Range<usize>, _visit: impl FnMut(Range<usize>)) {
        match *self {}
    }
}
