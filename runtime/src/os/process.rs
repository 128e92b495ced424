//! What the system hands a new process.

pub use super::system::process::{auxiliary_vector, page_size, random_key};
use core::ffi::c_char;
use core::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// llgo's bindings know these two by name.
#[unsafe(export_name = "__llgo_argv")]
static ARGUMENTS: AtomicPtr<usize> = AtomicPtr::new(core::ptr::null_mut());
#[unsafe(export_name = "__llgo_argc")]
static ARGUMENT_COUNT: AtomicUsize = AtomicUsize::new(0);
static ENVIRONMENT: AtomicPtr<usize> = AtomicPtr::new(core::ptr::null_mut());
static SEED: [AtomicU64; 2] = [const { AtomicU64::new(0) }; _];

/// Both lists must end with null, and stay for good.
pub unsafe fn init(arguments: *const *const c_char, environment: *const *const c_char) {
    ARGUMENTS.store(arguments.cast_mut().cast(), Relaxed);
    ARGUMENT_COUNT.store(self::arguments().len(), Relaxed);
    ENVIRONMENT.store(environment.cast_mut().cast(), Relaxed);
}

pub(super) fn set_random_seed(seed: [u64; 2]) {
    SEED.iter().zip(seed).for_each(|(word, bits)| word.store(bits, Relaxed));
}

/// Random bits from the system, the same throughout one process.
pub fn random_seed() -> [u64; 2] {
    [SEED[0].load(Relaxed), SEED[1].load(Relaxed)]
}

/// The entries at `start`, each of `width` words, up to one that begins with zero.
pub(super) fn list_at(start: *const usize, width: usize) -> &'static [usize] {
    // SAFETY: callers pass the start of one of the process's lists.
    unsafe {
        let length = (0..).step_by(width).take_while(|&index| *start.add(index) != 0).count() * width;
        core::slice::from_raw_parts(start, length)
    }
}

fn strings(list: &AtomicPtr<usize>) -> impl ExactSizeIterator<Item = &'static [u8]> {
    // SAFETY: the lists point at terminated strings.
    list_at(list.load(Relaxed), 1).iter().map(|&string| unsafe { super::host::text(string) })
}

pub fn arguments() -> impl ExactSizeIterator<Item = &'static [u8]> {
    strings(&ARGUMENTS)
}

/// The `NAME=value` strings with which the process started.
pub fn environment() -> impl ExactSizeIterator<Item = &'static [u8]> {
    strings(&ENVIRONMENT)
}

/// The value that a variable had when the process started, if it is text.
pub fn variable(name: &str) -> Option<&'static str> {
    let value = environment().find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    core::str::from_utf8(value).ok()
}

pub fn auxiliary(tag: usize) -> Option<usize> {
    auxiliary_vector().chunks(2).find(|pair| pair[0] == tag).map(|pair| pair[1])
}
