//! Processors: the right to run Go code, and everything that is kept for each to avoid locks.

use super::goroutine::{Goroutine, List};
use super::{idle, run_queue::RunQueue, spinning::Contention, thread::Thread};
use crate::heap::{self, Cursors};
use crate::{os, pool::LocalPool, stack, stack::on_system_stack};
use alloc::boxed::Box;
use core::cell::{Cell, UnsafeCell};
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicBool, AtomicIsize, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, Ordering::*};

/// As many CPUs as the affinity mask of most kernels has.
pub const MAX_PROCESSORS: usize = 1024;
/// Enough to spread the cost of the global lock thin, in 2 KiB.
pub const QUEUE_CAPACITY: usize = 256;

/// Plain fields belong to the thread that holds the processor. Others may read the atomic ones.
#[repr(C, align(128))]
pub struct Processor {
    /// Runs before the queue, and on the time slice of the goroutine that readied it.
    next: AtomicPtr<Goroutine>,
    /// Counts the goroutines that were given the processor.
    pub switches: Counter,
    /// Counts those of them that began a time slice.
    pub slices: Counter,
    /// Asks the running goroutine to give way.
    pub must_yield: AtomicBool,
    queue: RunQueue<QUEUE_CAPACITY>,
    pub id: usize,
    /// The holder, or null.
    pub thread: AtomicPtr<Thread>,
    pub syscalls: Counter,
    pub c_calls: AtomicUsize,
    /// The value of `switches` when the global queue last had its turn.
    pub global_turn: Cell<u32>,
    /// The next goroutine id to give out, from a batch.
    pub next_id: Cell<u64>,
    /// The program's goroutines that started here, less those that ended here.
    pub goroutine_balance: AtomicIsize,
    /// The former alone.
    pub created: AtomicU64,
    pub contention: Contention,
    /// When it last stole, and for how many steals in a row the goroutines have soon run out.
    pub last_theft: Cell<(i64, u32)>,
    pub cursors: Cell<&'static Cursors>,
    pub free_records: UnsafeCell<LocalPool>,
    pub segments: UnsafeCell<stack::Local>,
    pub heap: UnsafeCell<heap::Local>,
}

/// A count that one thread raises and others watch.
#[derive(Default)]
pub struct Counter(AtomicU32);

impl Counter {
    #[inline]
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn tick(&self) -> u32 {
        let count = self.get().wrapping_add(1);
        self.0.store(count, Relaxed);
        count
    }
}

static ALL: [AtomicPtr<Processor>; MAX_PROCESSORS] = [const { AtomicPtr::new(null_mut()) }; MAX_PROCESSORS];
static COUNT: AtomicUsize = AtomicUsize::new(0);
static CPU_COUNT: AtomicUsize = AtomicUsize::new(0);

/// `GOMAXPROCS`.
#[inline]
pub fn count() -> usize {
    COUNT.load(Acquire)
}

#[unsafe(export_name = "runtime.cpuCount")]
pub extern "C" fn cpu_count() -> usize {
    if CPU_COUNT.load(Relaxed) == 0 {
        CPU_COUNT.store(on_system_stack(os::cpus::count), Relaxed);
    }
    CPU_COUNT.load(Relaxed)
}

/// The CPUs that the process has, or its container's share of them. Like gc, we give any container two.
pub fn default_count() -> usize {
    let quota = if cpu_count() > 2 { on_system_stack(os::cpus::quota) } else { None };
    quota.map_or(cpu_count(), |quota| quota.clamp(2, cpu_count()))
}

/// `id` must be below a value that [`count`] has had.
pub fn get(id: usize) -> &'static Processor {
    // SAFETY: processors are never freed.
    unsafe { ALL[id].load(Acquire).as_ref() }.expect("no such processor")
}

pub fn all() -> impl Iterator<Item = &'static Processor> {
    (0..count()).map(get)
}

/// Also those that a smaller `GOMAXPROCS` has retired.
pub fn all_ever() -> impl Iterator<Item = &'static Processor> {
    // SAFETY: processors are never freed.
    ALL.iter().map_while(|processor| unsafe { processor.load(Acquire).as_ref() })
}

/// Makes any processors that are missing. Only [`idle::resize`] calls this.
pub(super) fn set_count(count: usize) {
    for (id, slot) in ALL.iter().enumerate().take(count).skip(all_ever().count()) {
        slot.store(Box::into_raw(Box::new(Processor::new(id))), Release);
    }
    COUNT.store(count, Release);
}

fn goroutine_at(address: usize) -> &'static Goroutine {
    // SAFETY: queues hold only the addresses of records.
    unsafe { &*(address as *const Goroutine) }
}

impl Processor {
    fn new(id: usize) -> Self {
        Self {
            next: AtomicPtr::default(),
            switches: Counter::default(),
            slices: Counter::default(),
            must_yield: AtomicBool::new(false),
            queue: RunQueue::default(),
            id,
            thread: AtomicPtr::default(),
            syscalls: Counter::default(),
            c_calls: AtomicUsize::new(0),
            global_turn: Cell::new(0),
            next_id: Cell::new(0),
            goroutine_balance: AtomicIsize::new(0),
            created: AtomicU64::new(0),
            contention: Contention::default(),
            last_theft: Cell::default(),
            cursors: Cell::new(Cursors::obtain()),
            free_records: UnsafeCell::default(),
            segments: UnsafeCell::default(),
            heap: UnsafeCell::default(),
        }
    }

    pub fn holder(&self) -> Option<&'static Thread> {
        // SAFETY: thread records are never freed.
        unsafe { self.thread.load(Acquire).as_ref() }
    }

    /// The goroutines in the queue, not counting the next one.
    #[inline]
    pub fn backlog(&self) -> usize {
        self.queue.length()
    }

    pub fn has_work(&self) -> bool {
        !self.next.load(Relaxed).is_null() || self.backlog() > 0
    }

    /// For the holder, like the next two. The goroutine that was next goes to the back.
    #[inline]
    pub(super) fn push_next(&self, goroutine: &'static Goroutine) {
        let displaced = self.take_next();
        // Thieves only ever empty the slot.
        self.next.store(from_ref(goroutine).cast_mut(), Release);
        if let Some(displaced) = displaced {
            self.push(displaced);
        }
    }

    #[inline]
    pub(super) fn push(&self, goroutine: &'static Goroutine) {
        if !self.queue.push(from_ref(goroutine) as usize) {
            self.overflow(goroutine);
        }
    }

    #[inline]
    pub(super) fn pop(&self) -> Option<&'static Goroutine> {
        self.take_next().or_else(|| {
            let goroutine = goroutine_at(self.queue.pop()?);
            self.slices.tick();
            Some(goroutine)
        })
    }

    #[inline]
    pub(super) fn take_next(&self) -> Option<&'static Goroutine> {
        if self.next.load(Relaxed).is_null() {
            return None;
        }
        // SAFETY: the slot holds null or a record.
        unsafe { self.next.swap(null_mut(), Acquire).as_ref() }
    }

    /// Takes the older half of the queue. Call it on the system stack.
    pub(super) fn take_half(&self, take: impl FnMut(&'static Goroutine)) {
        self.queue.take_half(&mut [0; QUEUE_CAPACITY / 2]).iter().copied().map(goroutine_at).for_each(take);
    }

    #[cold]
    fn overflow(&self, goroutine: &'static Goroutine) {
        on_system_stack(|| {
            let mut list = List::new();
            self.take_half(|older| list.push(older));
            list.push(goroutine);
            idle::enqueue(list);
        });
    }
}
