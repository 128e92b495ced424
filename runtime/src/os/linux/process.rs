//! What the kernel hands a new process: arguments, environment and the auxiliary vector.

use core::ffi::{CStr, c_char};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use linux_raw_sys::auxvec;

/// The first stack pointer. It points at the argument count, and three lists follow.
static INITIAL_STACK: AtomicPtr<usize> = AtomicPtr::new(core::ptr::null_mut());

/// `stack` must be the stack pointer at the process's entry.
pub unsafe fn init(stack: *mut usize) {
    INITIAL_STACK.store(stack, Relaxed);
}

/// The entries at `start`, each of `width` words, up to one that begins with zero.
fn list_at(start: *const usize, width: usize) -> &'static [usize] {
    // SAFETY: callers pass the start of one of the kernel's lists, which stay for good.
    unsafe {
        let length = (0..).step_by(width).take_while(|&index| *start.add(index) != 0).count() * width;
        core::slice::from_raw_parts(start, length)
    }
}

fn argument_list() -> &'static [usize] {
    list_at(INITIAL_STACK.load(Relaxed).wrapping_add(1), 1)
}

fn environment_list() -> &'static [usize] {
    list_at(argument_list().as_ptr_range().end.wrapping_add(1), 1)
}

fn strings(list: &'static [usize]) -> impl ExactSizeIterator<Item = &'static [u8]> {
    // SAFETY: the kernel's lists point at terminated strings.
    list.iter().map(|&text| unsafe { CStr::from_ptr(text as *const c_char) }.to_bytes())
}

pub fn arguments() -> impl ExactSizeIterator<Item = &'static [u8]> {
    strings(argument_list())
}

/// The `NAME=value` strings with which the process started.
pub fn environment() -> impl ExactSizeIterator<Item = &'static [u8]> {
    strings(environment_list())
}

/// The value that a variable had when the process started, if it is text.
pub fn variable(name: &str) -> Option<&'static str> {
    let value = environment().find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    core::str::from_utf8(value).ok()
}

/// Pairs of tag and value, without the final pair.
pub fn auxiliary_vector() -> &'static [usize] {
    list_at(environment_list().as_ptr_range().end.wrapping_add(1), 2)
}

pub(super) fn auxiliary(tag: u32) -> Option<usize> {
    auxiliary_vector().chunks(2).find(|pair| pair[0] == tag as usize).map(|pair| pair[1])
}

pub fn page_size() -> usize {
    auxiliary(auxvec::AT_PAGESZ).unwrap_or(4096)
}

/// Random bits from the kernel, the same throughout one process.
pub fn random_seed() -> [u64; 2] {
    // SAFETY: the entry points at sixteen bytes.
    auxiliary(auxvec::AT_RANDOM).map_or([0; 2], |bytes| unsafe { (bytes as *const [u64; 2]).read_unaligned() })
}

/// Fresh random bits from the kernel. If it refuses or has none yet, they come from [`random_seed`].
pub fn random_key() -> [u64; 4] {
    let [first, second] = random_seed();
    let mut key = [first, second, 0, 0];
    // Each thread has another stack, and so a key of its own either way.
    key[2] = &raw const key as u64;
    // SAFETY: the kernel writes at most the size of the key.
    unsafe { super::syscall!(__NR_getrandom, &raw mut key, size_of_val(&key), linux_raw_sys::general::GRND_NONBLOCK) };
    key
}
