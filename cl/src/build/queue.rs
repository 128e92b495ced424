//! Runs tasks on a pool of threads, the most urgent first.

use crate::error::{Error, Result};
use std::{collections::BinaryHeap, num::NonZeroUsize, sync::Mutex};

/// LLVM recurses over long chains of instructions. Untouched stack costs only address space.
const WORKER_STACK_BYTES: usize = 512 << 20;

/// Returns when the first tasks, and all those that `work` returns, are done. The greatest task starts first.
pub fn run<T: Ord + Send>(threads: NonZeroUsize, first: Vec<T>, work: impl Fn(T) -> Vec<T> + Sync) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).stack_size(WORKER_STACK_BYTES).build();
    let pool = pool.map_err(|error| Error::Setup(format!("cannot start {threads} threads: {error}")))?;
    let queue = Queue { ready: Mutex::default(), work: &work };
    pool.scope(|scope| queue.add(scope, first));
    Ok(())
}

struct Queue<'a, T> {
    ready: Mutex<BinaryHeap<T>>,
    work: &'a (dyn Fn(T) -> Vec<T> + Sync),
}

impl<T: Ord + Send> Queue<'_, T> {
    /// Rayon has no priorities, so each of its jobs takes whichever task is the most urgent by then.
    fn add<'scope>(&'scope self, scope: &rayon::Scope<'scope>, tasks: Vec<T>) {
        let count = tasks.len();
        self.ready.lock().expect("the heap does not panic").extend(tasks);
        for _ in 0..count {
            scope.spawn(|scope| {
                let task = self.ready.lock().expect("the heap does not panic").pop();
                self.add(scope, (self.work)(task.expect("there is a task for each job")));
            });
        }
    }
}

#[test]
fn the_greatest_ready_task_runs_first() {
    let order = Mutex::new(Vec::new());
    let work = |task| {
        order.lock().unwrap().push(task);
        if task == 5 { vec![2, 9] } else { Vec::new() }
    };
    run(NonZeroUsize::MIN, vec![1, 5, 3], work).unwrap();
    assert_eq!(order.into_inner().unwrap(), [5, 9, 3, 2, 1]);
}
