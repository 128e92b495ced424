//! Taking goroutines from other processors, where that pays.
//!
//! Goroutines that hand work to each other every few hundred nanoseconds run fastest on one core: on
//! two, each hand-off moves several cache lines. So a thief watches a short queue before it steals, and
//! leaves it alone if the owner is getting through goroutines quickly. It also rests when what it
//! steals keeps blocking at once, as goroutines do that queue for one lock.

use super::idle;
use super::processor::{self, Processor};
use crate::time::{self, timer};

/// A queue this long is worth sharing however fast it moves.
pub const LONG_BACKLOG: usize = 32;
/// How long a thief watches.
const WATCH_NANOS: i64 = 2_000;
/// With this many switches in that time, an owner runs its goroutines sooner than a thief could.
const QUICK_SWITCHES: u32 = 2;
/// Stolen goroutines that keep the thief busy for less than this cost their victim more than they save it.
const WORTHWHILE_NANOS: i64 = 3_000;
/// After this many such thefts in a row, the thief takes a rest after each.
const WASTED_THEFTS: u32 = 2;
/// Searching this long costs about what going to sleep and being woken does.
const SEARCH_NANOS: i64 = 15_000;
/// The pause between rounds. Each look takes a cache line from every other processor.
const PAUSE_NANOS: i64 = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// There is work in the thief's queue or the global one.
    Found,
    /// There is only work that is better left where it is, for now.
    QuickHandOffs,
    Nothing,
}

fn try_victim(thief: &Processor, victim: &Processor) -> Search {
    if victim.backlog() < LONG_BACKLOG {
        let before = victim.switches.get();
        time::spin(WATCH_NANOS, || false);
        if victim.switches.get().wrapping_sub(before) >= QUICK_SWITCHES {
            return Search::QuickHandOffs;
        }
    }
    victim.take_half(|goroutine| thief.push(goroutine));
    if !thief.has_work() {
        victim.take_next().inspect(|goroutine| thief.push(goroutine));
    }
    if thief.has_work() { Search::Found } else { Search::Nothing }
}

/// The thief's own queue is empty.
pub fn search(thief: &Processor) -> Search {
    let (count, now) = (processor::count(), time::nanotime());
    let (stolen_at, wasted) = thief.last_theft.get();
    let wasted = match stolen_at {
        0 => wasted,
        _ if now - stolen_at < WORTHWHILE_NANOS => wasted + 1,
        _ => 0,
    };
    thief.last_theft.set((0, wasted));
    if stolen_at != 0 && wasted >= WASTED_THEFTS {
        return Search::QuickHandOffs;
    }
    while time::nanotime() - now < SEARCH_NANOS {
        timer::run_due(None);
        if thief.has_work() || idle::has_global_work() {
            return Search::Found;
        }
        let (first, mut result) = (crate::rand::below(count), Search::Nothing);
        for victim in (first..count).chain(0..first).map(processor::get).filter(|victim| victim.has_work()) {
            match try_victim(thief, victim) {
                Search::Found => {
                    thief.last_theft.set((time::nanotime(), wasted));
                    return Search::Found;
                }
                Search::QuickHandOffs => result = Search::QuickHandOffs,
                Search::Nothing => {}
            }
        }
        if result != Search::Nothing || idle::is_stopping() || idle::busy_processors() <= 1 {
            return result;
        }
        time::spin(PAUSE_NANOS, || false);
    }
    Search::Nothing
}
