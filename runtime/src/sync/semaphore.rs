//! The semaphores on which mutexes, wait groups and file descriptors block.
//!
//! # Invariants
//!
//! - A semaphore is just a counter. Its waiters are found by its address, in a fixed table of buckets.
//! - A bucket holds a digital search tree with one node for each address that has waiters: the next
//!   bit of the address's hash picks the child. So it stays shallow without being rebalanced.
//! - A node lives in the record of one of its own waiters, and moves when that one leaves.
//! - An acquirer counts itself in the bucket before its last look at the counter, and a releaser
//!   looks at that count after raising the counter. So one of them always sees the other.

use crate::go::export_as;
use crate::lock::RawLock;
use crate::profile::waits;
use crate::sched::{self, WaitReason};
use crate::wait_queue::{WaitQueue, Waiter};
use core::cell::{Cell, UnsafeCell};
use core::ptr::null;
use core::sync::atomic::{AtomicU32, Ordering::*};

/// 256 buckets make it rare for two busy mutexes to share a lock, and take 16 kB.
const BUCKET_BITS: u32 = 8;

type Link = Cell<*const Waiter<Acquirer>>;

#[derive(Default)]
struct Node {
    waiters: WaitQueue<Acquirer>,
    children: [Link; 2],
}

struct Acquirer {
    address: usize,
    /// Set if the releaser took a unit on this waiter's behalf.
    was_granted: Cell<bool>,
    start: Option<waits::Start>,
    /// In use only while the tree links to this record.
    node: UnsafeCell<Node>,
}

/// The node in the record that `link` leads to. The bucket's lock must be held.
fn follow<'a>(link: &Link) -> Option<(&'a Waiter<Acquirer>, &'a Node)> {
    // SAFETY: the tree links only to records of parked goroutines, and the lock guards their nodes.
    unsafe { link.get().as_ref().map(|host| (host, &*host.node.get())) }
}

/// On a cache line of its own.
#[repr(align(64))]
struct Bucket {
    lock: RawLock,
    waiter_count: AtomicU32,
    root: Link,
}

// SAFETY: the lock guards the tree.
unsafe impl Sync for Bucket {}

static BUCKETS: [Bucket; 1 << BUCKET_BITS] =
    [const { Bucket { lock: RawLock::new(), waiter_count: AtomicU32::new(0), root: Cell::new(null()) } }; _];

/// An odd multiplier, so different addresses have different hashes.
fn hash(address: usize) -> usize {
    address.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Bucket {
    fn of(address: usize) -> &'static Self {
        &BUCKETS[hash(address) >> (usize::BITS - BUCKET_BITS)]
    }

    /// The link to an address's node, or the null link where it belongs.
    fn find(&self, address: usize) -> &Link {
        let (mut link, mut path) = (&self.root, hash(address) << BUCKET_BITS);
        while let Some((_, node)) = follow(link).filter(|(host, _)| host.address != address) {
            link = &node.children[path >> (usize::BITS - 1)];
            path <<= 1;
        }
        link
    }

    /// The record must stay in place until it is dequeued.
    unsafe fn enqueue(&self, waiter: &Waiter<Acquirer>, goes_first: bool) {
        let link = self.find(waiter.address);
        if link.get().is_null() {
            link.set(waiter);
        }
        let (_, node) = follow(link).expect("the link was just set");
        // SAFETY: the caller keeps the record in place.
        unsafe { if goes_first { node.waiters.push_front(waiter) } else { node.waiters.push_back(waiter) } }
    }

    fn dequeue<'a>(&self, address: usize) -> Option<&'a Waiter<Acquirer>> {
        let link = self.find(address);
        let (host, node) = follow(link)?;
        let first = node.waiters.pop_front()?;
        if node.waiters.is_empty() {
            unlink(link, node);
        } else if core::ptr::eq(first, host) {
            // The last waiter will stay longest.
            let heir = node.waiters.last();
            // SAFETY: the heir is parked and its own node is not in use.
            unsafe { heir.as_ref_unchecked().node.get().write(host.node.get().read()) };
            link.set(heir);
        }
        Some(first)
    }
}

/// Any leaf below a node shares the path to it, and so can take its place.
fn unlink(link: &Link, node: &Node) {
    let mut leaf = link;
    while let Some(child) = follow(leaf).and_then(|(_, node)| node.children.iter().find(|child| !child.get().is_null()))
    {
        leaf = child;
    }
    let replacement = Cell::new(leaf.replace(null()));
    if let Some((host, moved)) = follow(&replacement).filter(|_| !core::ptr::eq(leaf, link)) {
        moved.children.iter().zip(&node.children).for_each(|(to, from)| to.set(from.get()));
        link.set(host);
    }
}

fn try_acquire(counter: &AtomicU32) -> bool {
    counter.try_update(SeqCst, SeqCst, |units| units.checked_sub(1)).is_ok()
}

fn acquire(counter: &AtomicU32, goes_first: bool, reason: WaitReason) {
    acquire_durably_if(false, counter, goes_first, reason);
}

fn acquire_durably_if(is_durable: bool, counter: &AtomicU32, goes_first: bool, reason: WaitReason) {
    let address = counter.as_ptr() as usize;
    let bucket = Bucket::of(address);
    while !try_acquire(counter) {
        bucket.lock.lock();
        bucket.waiter_count.fetch_add(1, SeqCst);
        if try_acquire(counter) {
            bucket.waiter_count.fetch_sub(1, Relaxed);
            return bucket.lock.unlock();
        }
        let start = waits::mutex_wait_begins(reason);
        let waiter =
            Waiter::new(Acquirer { address, was_granted: Cell::new(false), start, node: UnsafeCell::default() });
        // SAFETY: we stay parked until the record has been dequeued.
        unsafe { bucket.enqueue(&waiter, goes_first) };
        sched::park_durably_if(is_durable, reason, || bucket.lock.unlock());
        if waiter.was_granted.get() {
            return;
        }
    }
}

/// With `hands_off`, the first waiter gets the unit and our turn to run, so that it cannot starve.
fn release(counter: &AtomicU32, hands_off: bool) {
    let address = counter.as_ptr() as usize;
    let bucket = Bucket::of(address);
    counter.fetch_add(1, SeqCst);
    if bucket.waiter_count.load(SeqCst) == 0 {
        return;
    }
    bucket.lock.lock();
    let waiter = bucket.dequeue(address);
    // Only holders of the lock change the count.
    bucket.waiter_count.store(bucket.waiter_count.load(Relaxed) - u32::from(waiter.is_some()), Relaxed);
    bucket.lock.unlock();
    let Some(waiter) = waiter else { return };
    let is_granted = hands_off && try_acquire(counter);
    waiter.was_granted.set(is_granted);
    waiter.start.into_iter().for_each(waits::mutex_wait_ends);
    // SAFETY: the record has left its queue, and is not used again.
    unsafe { Waiter::wake(waiter) };
    if is_granted {
        sched::yield_locally();
    }
}

export_as!(["sync.runtime_Semacquire", "internal/poll.runtime_Semacquire"] fn(counter: &AtomicU32) {
    acquire(counter, false, &"semacquire")
});
export_as!(["sync.runtime_SemacquireWaitGroup"] fn(counter: &AtomicU32, is_durable: bool) {
    acquire_durably_if(is_durable, counter, false, &"sync.WaitGroup.Wait")
});
export_as!(["internal/sync.runtime_SemacquireMutex"] fn(counter: &AtomicU32, goes_first: bool) {
    acquire(counter, goes_first, &"sync.Mutex.Lock")
});
export_as!(["sync.runtime_SemacquireRWMutexR"] fn(counter: &AtomicU32, goes_first: bool) {
    acquire(counter, goes_first, &"sync.RWMutex.RLock")
});
export_as!(["sync.runtime_SemacquireRWMutex"] fn(counter: &AtomicU32, goes_first: bool) {
    acquire(counter, goes_first, &"sync.RWMutex.Lock")
});
export_as!(["sync.runtime_Semrelease", "internal/sync.runtime_Semrelease"] fn(counter: &AtomicU32, hands_off: bool) {
    release(counter, hands_off)
});
export_as!(["internal/poll.runtime_Semrelease"] fn(counter: &AtomicU32) { release(counter, false) });
