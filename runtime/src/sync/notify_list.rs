//! The list behind `sync.Cond`.
//!
//! A waiter takes a ticket while it still holds the condition's mutex, and queues later. Tickets are
//! notified in order, so one that is notified before its owner has queued is not lost.

use crate::wait_queue::{WaitQueue, Waiter};
use crate::{fatal::fatal, lock::RawLock, sched};
use core::sync::atomic::{AtomicU32, Ordering::*};

/// `sync.notifyList`.
#[repr(C)]
struct NotifyList {
    next_ticket: AtomicU32,
    /// Changes only under the lock.
    next_to_notify: AtomicU32,
    lock: RawLock,
    /// Each with its ticket.
    waiters: WaitQueue<u32>,
}

impl NotifyList {
    fn has_nobody_to_notify(&self) -> bool {
        self.next_ticket.load(SeqCst) == self.next_to_notify.load(SeqCst)
    }
}

#[unsafe(export_name = "sync.runtime_notifyListAdd")]
extern "C" fn take_ticket(list: &NotifyList) -> u32 {
    list.next_ticket.fetch_add(1, SeqCst)
}

#[unsafe(export_name = "sync.runtime_notifyListWait")]
extern "C" fn wait(list: &NotifyList, ticket: u32) {
    list.lock.lock();
    // Tickets wrap around, so they are compared by their distance.
    if (ticket.wrapping_sub(list.next_to_notify.load(Relaxed)) as i32) < 0 {
        return list.lock.unlock();
    }
    let waiter = Waiter::new(ticket);
    // SAFETY: we stay parked until the record has left the queue.
    unsafe { list.waiters.push_back(&waiter) };
    sched::park_durably_if(true, &"sync.Cond.Wait", || list.lock.unlock());
}

#[unsafe(export_name = "sync.runtime_notifyListNotifyAll")]
extern "C" fn notify_all(list: &NotifyList) {
    if list.has_nobody_to_notify() {
        return;
    }
    list.lock.lock();
    let waiters = list.waiters.take();
    list.next_to_notify.store(list.next_ticket.load(SeqCst), Release);
    list.lock.unlock();
    waiters.wake_all();
}

#[unsafe(export_name = "sync.runtime_notifyListNotifyOne")]
extern "C" fn notify_one(list: &NotifyList) {
    if list.has_nobody_to_notify() {
        return;
    }
    list.lock.lock();
    if list.has_nobody_to_notify() {
        return list.lock.unlock();
    }
    let ticket = list.next_to_notify.load(Relaxed);
    list.next_to_notify.store(ticket.wrapping_add(1), Release);
    // Goroutines queue in nearly the order of their tickets, so the search is short.
    let owner = list.waiters.iter().find(|waiter| ***waiter == ticket);
    // SAFETY: the record is in this queue, and its goroutine stays parked until we wake it.
    unsafe {
        owner.inspect(|owner| list.waiters.remove(owner));
        list.lock.unlock();
        if let Some(owner) = owner {
            Waiter::wake(owner);
        }
    }
}

#[unsafe(export_name = "sync.runtime_notifyListCheck")]
extern "C" fn check_size(size: usize) {
    if size != size_of::<NotifyList>() {
        fatal("bad notifyList size");
    }
}
