//! Readiness of descriptors, from edge-triggered kqueue.

use super::{checked, system, timespec};
use crate::os::Event;
use core::mem::MaybeUninit;
use core::ptr::{null, null_mut};
use libc::{EV_ADD, EV_CLEAR, EVFILT_READ, EVFILT_USER, EVFILT_WRITE, kevent};

/// Events taken in one call. The rest stay for the next.
const BATCH: usize = 128;
/// Darwin refuses a much longer wait.
const MAX_WAIT_NANOS: i64 = 1_000_000 * 1_000_000_000;

#[derive(Clone, Copy)]
pub struct Poller(i32);

fn change(ident: usize, filter: i16, flags: u16, token: u64) -> kevent {
    kevent { ident, filter, flags, fflags: 0, data: 0, udata: token as *mut _ }
}

impl Poller {
    /// Fails with an `errno`, like the methods below.
    pub fn new() -> Result<Self, usize> {
        let poller = Self(system!(checked(libc::kqueue() as isize))? as i32);
        system!(libc::fcntl(poller.0, libc::F_SETFD, libc::FD_CLOEXEC));
        poller.apply(&[change(0, EVFILT_USER, EV_ADD | EV_CLEAR, 0)]).map(|()| poller)
    }

    fn apply(self, changes: &[kevent]) -> Result<(), usize> {
        loop {
            match system!(checked(
                kevent(self.0, changes.as_ptr(), changes.len() as i32, null_mut(), 0, null()) as isize
            )) {
                Err(errno) if errno == libc::EINTR as usize => {}
                result => return result.map(drop),
            }
        }
    }

    /// Reports the descriptor's changes under `token`, which is not zero.
    pub fn add(self, descriptor: usize, token: u64) -> Result<(), usize> {
        self.apply(&[EVFILT_READ, EVFILT_WRITE].map(|filter| change(descriptor, filter, EV_ADD | EV_CLEAR, token)))
    }

    /// The descriptor is about to be closed, which removes it.
    pub fn remove(self, _descriptor: usize) {}

    pub fn owns(self, descriptor: usize) -> bool {
        descriptor == self.0 as usize
    }

    /// Ends the present or the next wait that blocks.
    pub fn interrupt(self) {
        if self.apply(&[kevent { fflags: libc::NOTE_TRIGGER, ..change(0, EVFILT_USER, 0, 0) }]).is_err() {
            crate::fatal::fatal("runtime: netpollBreak failed");
        }
    }

    /// Delivers events, after waiting for the first until the timeout, a signal or an interruption.
    pub fn wait(self, timeout_nanos: Option<i64>, mut deliver: impl FnMut(Event)) {
        let mut events = [const { MaybeUninit::<kevent>::uninit() }; BATCH];
        let timeout = timeout_nanos.map(|nanos| timespec(nanos.min(MAX_WAIT_NANOS)));
        let timeout = timeout.as_ref().map_or(null(), core::ptr::from_ref);
        let count = match system!(checked(
            kevent(self.0, null(), 0, events.as_mut_ptr().cast(), BATCH as i32, timeout) as isize
        )) {
            Ok(count) => count,
            Err(errno) if matches!(errno as i32, libc::EINTR | libc::ETIMEDOUT) => 0,
            Err(_) => crate::fatal::fatal("runtime: netpoll failed"),
        };
        for event in &events[..count] {
            // SAFETY: the kernel has filled this many.
            let kevent { filter, flags, udata, .. } = unsafe { event.assume_init() };
            if filter != EVFILT_USER {
                // When a pipe's reader closes, its writer may hear of that only as the end of reading.
                let writable = filter == EVFILT_WRITE || flags & libc::EV_EOF != 0;
                let failed = flags == libc::EV_ERROR;
                deliver(Event { token: udata as u64, readable: filter == EVFILT_READ, writable, failed });
            } else if timeout_nanos == Some(0) {
                // It was meant for a thread that blocks.
                self.interrupt();
            }
        }
    }
}
