//! The blocking primitives under package `sync`.

mod notify_list;
mod semaphore;
