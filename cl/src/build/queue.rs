//! Runs tasks on a pool of threads, the most urgent first.

use super::locked;
use crate::error::{Error, Result};
use std::{collections::BTreeMap, num::NonZeroUsize, sync::Mutex};

/// LLVM recurses over long chains of instructions. Untouched stack costs only address space.
const WORKER_STACK_BYTES: usize = 512 << 20;

/// Returns when the first tasks, and all those that `work` returns, are done. Each comes after its urgency.
pub fn run<T: Send>(
    threads: NonZeroUsize,
    first: Vec<(u64, T)>,
    work: impl Fn(T) -> Vec<(u64, T)> + Sync,
) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).stack_size(WORKER_STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::Setup(format!("cannot start {threads} threads: {error}")))?;
    let queue = Queue { ready: Mutex::default(), work: &work };
    pool.scope(|scope| queue.add(scope, first));
    Ok(())
}

struct Queue<'a, T> {
    ready: Mutex<BTreeMap<u64, Vec<T>>>,
    work: &'a (dyn Fn(T) -> Vec<(u64, T)> + Sync),
}

impl<T: Send> Queue<'_, T> {
    /// Rayon has no priorities, so each of its jobs takes whichever task is the most urgent by then.
    fn add<'scope>(&'scope self, scope: &rayon::Scope<'scope>, tasks: Vec<(u64, T)>) {
        let count = tasks.len();
        let mut ready = locked(&self.ready);
        tasks.into_iter().for_each(|(urgency, task)| ready.entry(urgency).or_default().push(task));
        drop(ready);
        for _ in 0..count {
            scope.spawn(|scope| self.add(scope, (self.work)(self.take())));
        }
    }

    fn take(&self) -> T {
        let mut ready = locked(&self.ready);
        let mut most_urgent = ready.last_entry().expect("there is a task for each job");
        let task = most_urgent.get_mut().pop().expect("no list is left empty");
        if most_urgent.get().is_empty() {
            most_urgent.remove();
        }
        task
    }
}

#[test]
fn the_most_urgent_ready_task_runs_first() {
    let order = Mutex::new(Vec::new());
    let work = |task| {
        order.lock().unwrap().push(task);
        if task == 5 { vec![(2, 2), (9, 9)] } else { Vec::new() }
    };
    run(NonZeroUsize::MIN, vec![(1, 1), (5, 5), (3, 3)], work).unwrap();
    assert_eq!(order.into_inner().unwrap(), [5, 9, 3, 2, 1]);
}
