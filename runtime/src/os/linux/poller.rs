//! Readiness of descriptors, from edge-triggered epoll.

use super::{checked, syscall, timespec};
use crate::os::{self, Event};
use core::mem::MaybeUninit;
use linux_raw_sys::{errno, general as sys};

/// The token of the descriptor through which a wait is interrupted.
const INTERRUPT: u64 = 0;
/// Events taken in one call. The rest stay for the next.
const BATCH: usize = 128;

#[derive(Clone, Copy)]
pub struct Poller {
    epoll: usize,
    interrupt: usize,
}

impl Poller {
    /// Fails with an `errno`, like the methods below.
    pub fn new() -> Result<Self, usize> {
        // SAFETY: no memory is involved.
        let poller = unsafe {
            Self {
                epoll: checked(syscall!(__NR_epoll_create1, sys::EPOLL_CLOEXEC))?,
                interrupt: checked(syscall!(__NR_eventfd2, 0, sys::EFD_CLOEXEC | sys::EFD_NONBLOCK))?,
            }
        };
        poller.control(sys::EPOLL_CTL_ADD, poller.interrupt, sys::EPOLLIN, INTERRUPT).map(|()| poller)
    }

    fn control(self, operation: u32, descriptor: usize, events: u32, token: u64) -> Result<(), usize> {
        let event = sys::epoll_event { events, data: token };
        // SAFETY: the kernel only reads `event`.
        checked(unsafe { syscall!(__NR_epoll_ctl, self.epoll, operation, descriptor, &raw const event) }).map(drop)
    }

    /// Reports the descriptor's changes under `token`, which is not zero.
    pub fn add(self, descriptor: usize, token: u64) -> Result<(), usize> {
        self.control(
            sys::EPOLL_CTL_ADD,
            descriptor,
            sys::EPOLLIN | sys::EPOLLOUT | sys::EPOLLRDHUP | sys::EPOLLET,
            token,
        )
    }

    pub fn remove(self, descriptor: usize) {
        // The descriptor is about to be closed, which removes it in any case.
        _ = self.control(sys::EPOLL_CTL_DEL, descriptor, 0, 0);
    }

    pub fn owns(self, descriptor: usize) -> bool {
        descriptor == self.epoll || descriptor == self.interrupt
    }

    /// Ends the present or the next wait that blocks.
    pub fn interrupt(self) {
        os::write(self.interrupt as i32, &1u64.to_ne_bytes());
    }

    /// Delivers events, after waiting for the first until the timeout, a signal or an interruption.
    pub fn wait(self, timeout_nanos: Option<i64>, mut deliver: impl FnMut(Event)) {
        let mut events = [const { MaybeUninit::<sys::epoll_event>::uninit() }; BATCH];
        let buffer = events.as_mut_ptr();
        let timeout = timeout_nanos.map(timespec);
        let timeout = timeout.as_ref().map_or(core::ptr::null(), core::ptr::from_ref);
        // SAFETY: the kernel writes at most `BATCH` events.
        let mut count = unsafe { syscall!(__NR_epoll_pwait2, self.epoll, buffer, BATCH, timeout, 0, 0) };
        if count < 0 && count != -(errno::EINTR as isize) {
            // Old kernels and some sandboxes have only the call that counts in milliseconds.
            let millis = timeout_nanos.map_or(-1, |nanos| (nanos as u64).div_ceil(1_000_000).min(1 << 30) as isize);
            // SAFETY: as above.
            count = unsafe { syscall!(__NR_epoll_pwait, self.epoll, buffer, BATCH, millis, 0, 0) };
            if count < 0 && count != -(errno::EINTR as isize) {
                crate::fatal::fatal("runtime: netpoll failed");
            }
        }
        for event in &events[..count.max(0) as usize] {
            // SAFETY: the kernel has filled this many.
            let sys::epoll_event { events: flags, data: token } = unsafe { event.assume_init() };
            if token != INTERRUPT {
                let ended = flags & (sys::EPOLLHUP | sys::EPOLLERR) != 0;
                deliver(Event {
                    token,
                    readable: ended || flags & (sys::EPOLLIN | sys::EPOLLRDHUP) != 0,
                    writable: ended || flags & sys::EPOLLOUT != 0,
                    failed: flags == sys::EPOLLERR,
                });
            } else if timeout_nanos != Some(0) {
                let mut counter = 0u64;
                // SAFETY: the kernel writes eight bytes.
                unsafe { syscall!(__NR_read, self.interrupt, &raw mut counter, 8) };
            }
        }
    }
}
