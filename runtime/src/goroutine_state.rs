//! What the library keeps for each goroutine, in the spare words of its record.

use crate::go::export_as;
use crate::sched::{Goroutine, current};
use core::cell::Cell;

impl Goroutine {
    /// The address of the [`crate::panic::Fault`] for which a panic is about to start, or zero.
    pub fn pending_fault(&self) -> &Cell<usize> {
        &self.words[0]
    }

    /// A pointer that belongs to `runtime/pprof`.
    pub fn profiler_labels(&self) -> &Cell<usize> {
        &self.words[1]
    }

    fn fips_indicator(&self) -> &Cell<usize> {
        &self.words[2]
    }

    fn fips_bypass(&self) -> &Cell<usize> {
        &self.words[3]
    }

    /// A pointer that belongs to `llgo/async`.
    fn task_loop(&self) -> &Cell<usize> {
        &self.words[4]
    }

    /// Takes over what a `go` statement passes on.
    #[inline]
    pub fn inherit_from(&self, parent: &Self) {
        self.profiler_labels().set(parent.profiler_labels().get());
        self.fips_bypass().set(parent.fips_bypass().get());
    }
}

export_as!(["runtime/pprof.runtime_getProfLabel"] fn() -> usize { current().profiler_labels().get() });
export_as!(["runtime/pprof.runtime_setProfLabel"] fn(labels: usize) { current().profiler_labels().set(labels) });
export_as!(["crypto/internal/fips140.getIndicator"] fn() -> u8 { current().fips_indicator().get() as u8 });
export_as!(["crypto/internal/fips140.setIndicator"] fn(value: u8) { current().fips_indicator().set(value.into()) });
export_as!(["crypto/fips140.isBypassed"] fn() -> bool { current().fips_bypass().get() != 0 });
export_as!(["crypto/fips140.setBypass"] fn() { current().fips_bypass().set(1) });
export_as!(["crypto/fips140.unsetBypass"] fn() { current().fips_bypass().set(0) });
export_as!(["runtime.goroutineID"] fn() -> u64 { current().id.get() });
export_as!(["llgo/async.existingLoop"] fn() -> usize { current().task_loop().get() });
export_as!(["llgo/async.setLoop"] fn(tasks: usize) { current().task_loop().set(tasks) });
