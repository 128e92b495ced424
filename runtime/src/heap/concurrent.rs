//! Marking while the program runs, for servers whose heap is too large to mark in a pause.
//!
//! Compiled code has no write barrier. The system says which pages have been written instead, so only
//! the programs that mark this way pay, and only while they do. Marking goes in *rounds*:
//!
//! 1. In a short pause, the cursors give up their spans, the new spans get marks, and the stacks are scanned.
//! 2. The pages written since the last round are watched afresh, and the marked objects on them are queued again.
//! 3. The markers scan until nothing is left.
//!
//! Each round has only the last one's changes to catch up with, so they get shorter. The last is an
//! ordinary collection, all in one pause, that starts from the marks so far.
//!
//! Invariants:
//! - A marked object is queued, or was last scanned after its pages were last watched, or lies on a page
//!   that will be reported as written. Nothing is scanned between steps 1 and 3.
//! - The program allocates only from spans that have no marks yet, and markers do not look at those, nor at
//!   their entries in the tables. An address in one is *deferred* to the next round.
//! - New objects start unmarked, so those that die at once are freed by the same collection.

use super::collect::{self, Progress};
use super::mark::{Marker, PIECE_BYTES, Task};
use super::marks::Marks;
use super::space::{COMMITTED_BYTES, SPACE, Span};
use super::{finalize, pacer, roots, stress, workers};
use crate::os::{self, memory::HUGE_PAGE_BYTES, write_watch::WriteWatch};
use crate::sched::{self, syscall::blocking, world};
use crate::{stack::on_system_stack, time};
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicU8, Ordering::*};

/// A round this short leaves the last pause less to mark than it has to sweep.
const SHORT_ROUND_NANOS: i64 = 4_000_000;
/// A program that writes faster than the markers scan gets a longer last pause instead of more rounds.
const MAX_ROUNDS: usize = 8;
/// Stacks that take over a millisecond or so to scan are left alone between the first round and the last.
const SMALL_STACKS_BYTES: usize = 4 << 20;

const IDLE: u8 = 0;
const MARKING: u8 = 1;
/// The collection is over, but its pages are still watched.
const ENDING: u8 = 2;

/// It changes to and from `MARKING` only on a processor, so it stands still for whoever has stopped the world.
static STATE: AtomicU8 = AtomicU8::new(IDLE);

pub fn is_marking() -> bool {
    STATE.load(Acquire) == MARKING
}

/// Starts a collection of this kind, unless the last is not quite over.
pub fn start() {
    if STATE.compare_exchange(IDLE, MARKING, AcqRel, Relaxed).is_ok() {
        pacer::begin_concurrent_marking();
        sched::spawn::start_system(run);
    }
}

/// Marks for the collection under way, if there is one, until it ends or `must_wait` turns false.
pub fn assist_while(must_wait: impl Fn() -> bool) {
    while is_marking() && must_wait() {
        if !on_system_stack(workers::assist) {
            os::thread::yield_cpu();
        }
        sched::preempt::yield_globally();
    }
}

struct Rounds {
    watch: WriteWatch,
    /// For each huge page of the heap, whether it has marked spans with pointers. Watching part of one would split it.
    is_watched: Vec<bool>,
    marks: Option<Marks>,
    deferred: Vec<usize>,
    stack_bytes: usize,
}

impl Rounds {
    /// The world must be stopped.
    unsafe fn deal_marks(&mut self) -> Marks {
        let is_watched = &mut self.is_watched;
        is_watched.resize(COMMITTED_BYTES.load(Relaxed).div_ceil(HUGE_PAGE_BYTES), false);
        let huge_page = |page| (SPACE.address(page) - SPACE.base) / HUGE_PAGE_BYTES;
        let watch_span = |span: &Span| {
            if span.kind.has_pointers() {
                is_watched[huge_page(span.pages().start)..=huge_page(span.pages().end - 1)].fill(true);
            }
        };
        // SAFETY: the world is stopped, and no marker is left from the last round.
        *self.marks.insert(unsafe { Marks::deal(self.marks, pacer::remaining_budget(), watch_span) })
    }

    /// Step 1. The world must be stopped.
    unsafe fn begin(&mut self) -> Marker {
        // SAFETY: the world is stopped.
        let mut marker = unsafe {
            if self.marks.is_none() {
                collect::clear_pools();
            }
            collect::retire_spans();
            Marker::new(self.deal_marks().while_running(), Vec::new(), false)
        };
        roots::add_all(&mut marker);
        finalize::add_roots(&mut marker);
        for chunk in marker.take_goroutine_chunks() {
            if self.stack_bytes <= SMALL_STACKS_BYTES {
                roots::scan_goroutines(&mut marker, chunk);
            }
        }
        self.stack_bytes = self.stack_bytes.max(marker.root_bytes);
        marker
    }

    /// Step 2.
    fn queue_changes(&mut self, marker: &mut Marker) {
        let mut start = SPACE.base;
        self.watch.cover(start..start + self.is_watched.len() * HUGE_PAGE_BYTES);
        for alike in self.is_watched.chunk_by(bool::eq) {
            let range = start..start + alike.len() * HUGE_PAGE_BYTES;
            start = range.end;
            if alike[0] {
                self.watch.take_written(range, |part| {
                    let pieces = part.clone().step_by(PIECE_BYTES);
                    marker.tasks.extend(pieces.map(|start| Task::written(start..part.end.min(start + PIECE_BYTES))));
                });
            }
        }
        self.deferred.drain(..).for_each(|address| marker.mark_or_defer(address));
    }

    /// Marks until the rest fits a pause. Returns for how long that stopped the world.
    fn catch_up(&mut self) -> i64 {
        let mut paused = 0;
        for _ in 0..MAX_ROUNDS {
            let (mut marker, resumed) = world::stop_to_collect(|started| {
                // SAFETY: the world is stopped. The box keeps addresses of the heap off this stack.
                let (marker, ended) = (Box::new(unsafe { self.begin() }), time::since_start());
                paused += ended - started;
                (marker, ended)
            });
            // The processor goes to other goroutines, and the system shares the CPUs out.
            blocking(|| {
                on_system_stack(|| {
                    self.queue_changes(&mut marker);
                    workers::mark_all(&mut marker);
                    self.deferred = marker.deferred;
                });
            });
            let took = time::since_start() - resumed;
            let is_enough = if stress::is_on() { stress::toss() } else { took < SHORT_ROUND_NANOS };
            if is_enough {
                break;
            }
        }
        paused
    }

    fn collect(&mut self) {
        let paused = self.catch_up();
        // SAFETY: the world is stopped.
        world::stop_to_collect(|started| unsafe {
            collect::retire_spans();
            let mut marker = Marker::new(self.deal_marks(), Vec::new(), false);
            self.queue_changes(&mut marker);
            collect::finish(marker, Progress { started, paused, is_forced: false });
            STATE.store(ENDING, Release);
        });
    }
}

/// The goroutine that leads one collection.
extern "C" fn run() {
    let new_rounds =
        |watch| Rounds { watch, is_watched: Vec::new(), marks: None, deferred: Vec::new(), stack_bytes: 0 };
    if let Some(mut rounds) = on_system_stack(|| WriteWatch::new().map(new_rounds).map(Box::new)) {
        rounds.collect();
        collect::follow_up();
        blocking(|| on_system_stack(|| drop(rounds)));
        STATE.store(IDLE, Release);
    } else {
        world::stop_to_collect(|started| {
            // SAFETY: the world is stopped.
            unsafe { collect::collect(started, false) };
            STATE.store(IDLE, Release);
        });
        collect::follow_up();
    }
}
