//! The runtime of llgo-rs programs. `docs/runtime.md` has the map and `docs/abi.md` the contract.
//!
//! # Rules for all code in this crate
//!
//! - **Stack.** Rust functions do not check the stack. Entered from Go, a chain of them may use
//!   [`arch::RUST_BUDGET`] bytes in all. Deeper work, `core::fmt` above all, goes through
//!   [`stack::on_system_stack`].
//! - **Safe points.** Rust code is never preempted. The collector runs, and a goroutine changes
//!   threads, only where the code parks, allocates from the Go heap or calls Go code. It must do
//!   none of these while it holds a [`lock::Lock`].
//! - **Roots.** The collector sees goroutine stacks, their registers, [`sched::Goroutine`] records,
//!   Go variables and what [`heap::add_root`] names. It does not see Rust statics, nor `Box` and
//!   `Vec`, which hold the runtime's own metadata.
#![cfg_attr(not(test), no_std)]
// Entry points take raw pointers from compiled code, under the one contract of `docs/abi.md`.
#![allow(clippy::missing_safety_doc)]

extern crate alloc;

pub mod arch;
mod bytealg;
mod bytes;
mod chacha;
pub mod chan;
mod complex;
pub mod crash;
pub mod fatal;
mod foreign;
pub mod go;
mod goroutine_state;
mod hash;
pub mod heap;
mod image;
mod late;
mod library;
pub mod lock;
mod maps;
mod metadata;
mod metrics;
mod netpoll;
pub mod os;
pub mod panic;
mod pool;
pub mod print;
mod profile;
pub mod rand;
mod reflect_call;
pub mod sched;
mod signal;
mod slices;
pub mod stack;
pub mod start;
mod strings;
mod sync;
pub mod time;
pub mod traceback;
pub mod types;
mod values;
mod wait_queue;
