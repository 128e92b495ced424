//! The slow paths of allocation: the next run for a cursor, new spans, large objects and more memory.

use super::class::{CLASSES, Class, FIRST_STACK, STACK_SLOT_BYTES};
use super::pages::{GROUP_PAGES, Group, Pages, Run};
use super::size_class::PAGE_BYTES;
use super::space::{COMMITTED_BYTES, Kind, SPACE, Span};
use super::stats::Counts;
use super::{backing, collect, cursors::Cursor, pacer, profile};
use crate::fatal::{fatal, report};
use crate::sched::{self, thread};
use crate::{lock::Lock, os, stack::on_system_stack};
use core::ops::Range;
use core::sync::atomic::Ordering::Relaxed;

/// A whole number of huge pages, and enough to make the system calls rare.
const GROWTH_BYTES: usize = 4 << 20;

pub static PAGES: Lock<Pages> = Lock::new(Pages::new());

/// A processor's part of the allocator.
#[derive(Default)]
pub struct Local {
    pub(super) pages: Group,
    /// What the processor has handed to cursors or allocated whole since the last collection.
    pub(super) allocated: Counts,
    /// The bytes of that which the pacer has not heard of.
    pub(super) unreported_bytes: usize,
}

/// The reference must be dropped before the next safe point, or call of this function.
#[inline]
unsafe fn local() -> &'static mut Local {
    // SAFETY: this thread holds the processor until a safe point.
    unsafe { &mut *thread::processor().heap.get() }
}

#[cold]
fn out_of_memory(bytes: usize) -> ! {
    let in_use = COMMITTED_BYTES.load(Relaxed);
    report(format_args!("runtime: out of memory: cannot allocate {bytes}-byte block ({in_use} in use)\n"));
    fatal("out of memory")
}

/// Commits enough that `count` free pages end at the top.
fn grow(pages: &mut Pages, count: usize) -> Option<()> {
    let committed = COMMITTED_BYTES.load(Relaxed);
    let needed = (count - pages.free_at_top()).checked_mul(PAGE_BYTES)?;
    let bytes = needed.checked_next_multiple_of(GROWTH_BYTES)?.min(SPACE.reserved_bytes - committed);
    // SAFETY: the range is the next part of the heap's reservation.
    (bytes >= needed && unsafe { SPACE.commit(committed..committed + bytes) }).then(|| {
        // SAFETY: as above.
        unsafe { backing::choose_pages(SPACE.base + committed..SPACE.base + committed + bytes) };
        COMMITTED_BYTES.store(committed + bytes, Relaxed);
        pages.grow(bytes / PAGE_BYTES / GROUP_PAGES);
    })
}

fn with_pages<T>(count: usize, take: impl Fn(&mut Pages) -> Option<T>) -> T {
    let mut pages = PAGES.lock();
    let taken = take(&mut pages).or_else(|| grow(&mut pages, count).and_then(|()| take(&mut pages)));
    drop(pages);
    taken.unwrap_or_else(|| out_of_memory(count.saturating_mul(PAGE_BYTES)))
}

/// Gets the memory after this offset in the heap ready, as far as it may be used before the next collection.
fn prepare_growth(offset: usize) {
    if offset < backing::SMALL_HEAP_BYTES {
        return;
    }
    let end = offset + backing::LEAD_BYTES.min(pacer::remaining_budget());
    while end > COMMITTED_BYTES.load(Relaxed) {
        let mut pages = PAGES.lock();
        let count = pages.free_at_top() + 1;
        // A failure will be reported when the memory is really needed.
        if grow(&mut pages, count).is_none() {
            break;
        }
    }
    backing::expect_use(SPACE.base + offset..SPACE.base + end.min(COMMITTED_BYTES.load(Relaxed)));
}

/// Makes a span like `span`, with every slot free.
fn new_span(span: Span) -> Run {
    let count = span.page_count();
    // SAFETY: there is no safe point here.
    let group = unsafe { &mut local().pages };
    if group.is_empty() && count < GROUP_PAGES / 4 {
        *group = with_pages(1, Pages::take_group);
        group.end_if_fresh().inspect(|&page| prepare_growth(page * PAGE_BYTES));
    }
    let run = group.take(count).unwrap_or_else(|| with_pages(count, |pages| pages.take(count)));
    // SAFETY: the pages are ours. A page is freed only once its bitmap is clear.
    unsafe {
        SPACE.describe(run.first_page..run.first_page + count, Span { first_page: run.first_page as u32, ..span })
    };
    run
}

/// Adds a new run's first object to the heap profile if it is due, and returns how many precede the next that is.
#[cold]
fn sample_run(cursor: &Cursor, start: usize, slot_bytes: usize, slots: usize) -> usize {
    if cursor.end.get() != cursor.run_end() || profile::draw_gap(slot_bytes) == 0 {
        profile::add(start, slot_bytes);
    }
    1 + profile::draw_gap(slot_bytes).min(slots - 1)
}

/// A goroutine that gets a new object by a race must not see what the memory held before.
#[inline]
fn publish_zeros() {
    core::sync::atomic::fence(core::sync::atomic::Ordering::Release);
}

/// Points the cursor at these slots, less the first, whose address it returns.
#[inline]
fn start_run(cursor: &Cursor, class: &Class, first_page: usize, slots: Range<usize>, is_dirty: bool) -> usize {
    let slot_bytes = class.span.slot_bytes;
    let (start, bytes) = (SPACE.address(first_page) + slots.start * slot_bytes, slots.len() * slot_bytes);
    let mut count = slots.len();
    if profile::is_on() && class.span.kind != Kind::Stack {
        count = sample_run(cursor, start, slot_bytes, count);
    }
    cursor.next.set(start + slot_bytes);
    cursor.end.set(start + count * slot_bytes + if count < slots.len() { Cursor::SAMPLE_FOLLOWS } else { 0 });
    if class.span.kind != Kind::Stack {
        // SAFETY: there is no safe point here.
        let local = unsafe { local() };
        local.allocated.add_small(class, count as i64);
        local.unreported_bytes += count * slot_bytes;
    }
    if class.is_prezeroed && is_dirty {
        // SAFETY: the slots are free, and only this cursor has their span.
        unsafe { (start as *mut u8).write_bytes(0, bytes) };
    }
    publish_zeros();
    start
}

#[inline]
fn next_run_in_span(cursor: &Cursor, class: &Class) -> Option<usize> {
    let last_byte = cursor.run_end().checked_sub(1)?;
    // SAFETY: the cursor ends in a span of the heap.
    let (first_page, occupancy) = unsafe {
        let first_page = SPACE.span(SPACE.page_of(last_byte)).first_page as usize;
        (first_page, SPACE.occupancy(first_page))
    };
    let from = class.span.slot_at(last_byte - SPACE.address(first_page)) + 1;
    Some(start_run(cursor, class, first_page, occupancy.free_run(from, class.span.slots.into())?, true))
}

fn first_run_in_another_span(cursor: &Cursor, class: &Class) -> usize {
    let slots = usize::from(class.span.slots);
    // SAFETY: the page starts a span.
    let reused = class.reuse_span().and_then(|page| Some((page, unsafe { SPACE.occupancy(page) }.free_run(0, slots)?)));
    if let Some((first_page, run)) = reused {
        return start_run(cursor, class, first_page, run, true);
    }
    let run = new_span(class.span);
    start_run(cursor, class, run.first_page, 0..slots, run.dirty_pages > 0)
}

/// The safe point of allocation: collects if `coming_bytes` more would pass the budget, or yields if asked to.
#[inline(never)]
fn pause_if_due(coming_bytes: usize) {
    // SAFETY: the reference ends with the call.
    if pacer::is_due(unsafe { &mut local().unreported_bytes }, coming_bytes) && thread::current().can_suspend() {
        collect::collect_if_due(coming_bytes);
    }
    sched::preempt::yield_if_asked();
}

/// Allocates one object of a class whose cursor has run out.
#[inline(never)]
pub fn refill(class_index: usize) -> usize {
    let class = &CLASSES[class_index];
    // SAFETY: the class exists.
    let cursor = || unsafe { thread::cursors().get(class_index) };
    next_run_in_span(cursor(), class).unwrap_or_else(|| {
        pause_if_due(0);
        // The goroutine may be on another processor now.
        on_system_stack(|| {
            (cursor().bump(class.span.slot_bytes))
                .or_else(|| next_run_in_span(cursor(), class))
                .unwrap_or_else(|| first_run_in_another_span(cursor(), class))
        })
    })
}

#[inline(never)]
pub fn allocate_large(bytes: usize, kind: Kind, pointers: u64, zeroed: bool) -> *mut u8 {
    pause_if_due(bytes);
    on_system_stack(move || {
        let span = Span { slot_bytes: bytes, pointers, slots: 1, kind, ..Span::FREE };
        let run = new_span(span);
        let object = SPACE.address(run.first_page) as *mut u8;
        // SAFETY: the pages are ours, and there is no safe point here.
        unsafe {
            if zeroed {
                object.write_bytes(0, bytes.min(run.dirty_pages * PAGE_BYTES));
                publish_zeros();
            }
            if kind != Kind::Stack {
                let local = local();
                local.allocated.add_large(&span);
                local.unreported_bytes += bytes;
            }
        }
        if profile::is_on() && kind != Kind::Stack && profile::draw_gap(bytes) == 0 {
            profile::add(object as usize, span.page_count() * PAGE_BYTES);
        }
        object
    })
}

/// Memory for a stack segment of the size with this index. Call it on the system stack.
pub fn allocate_stack(size_index: usize, bytes: usize) -> usize {
    if size_index >= STACK_SLOT_BYTES.len() {
        return allocate_large(bytes, Kind::Stack, 0, false) as usize;
    }
    // SAFETY: there is a class for each small size.
    let cursor = unsafe { thread::cursors().get(FIRST_STACK + size_index) };
    cursor.bump(bytes).unwrap_or_else(|| refill(FIRST_STACK + size_index))
}

/// Gives free memory back to the OS until at most `keep_bytes` are resident, in units of `unit_bytes`.
pub fn release_memory(keep_bytes: usize, unit_bytes: usize) {
    PAGES.lock().shrink(keep_bytes / PAGE_BYTES, unit_bytes.div_ceil(PAGE_BYTES * GROUP_PAGES), |pages| {
        // SAFETY: the pages are free, and stay so while we hold the lock.
        unsafe { os::memory::release(SPACE.address(pages.start), pages.len() * PAGE_BYTES) }
    });
}
