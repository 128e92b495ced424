//! The auxiliary vector, and the entry of a program without a C library.

use crate::os::process::{auxiliary, list_at, random_seed, set_random_seed};
use core::ffi::c_char;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use linux_raw_sys::auxvec::*;

static VECTOR: AtomicPtr<usize> = AtomicPtr::new(core::ptr::null_mut());

/// `stack` is the process's first stack pointer. It points at the argument count, and three lists follow.
pub(super) unsafe extern "C" fn start(stack: *const usize) -> ! {
    let after = |list| list_at(list, 1).as_ptr_range().end.wrapping_add(1);
    let arguments = stack.wrapping_add(1);
    // SAFETY: the kernel's lists stay for good, and this is start-up.
    unsafe {
        crate::os::process::init(arguments.cast(), after(arguments).cast());
        use_vector(after(after(arguments)));
        crate::start::start()
    }
}

pub unsafe fn environ() -> *const *const c_char {
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    // SAFETY: the caller has seen the C library start.
    unsafe { environ }
}

/// By now C code may have changed the lists that lead to the kernel's vector.
pub unsafe fn init_hosted() {
    const TAGS: [u32; 7] = [AT_PAGESZ, AT_HWCAP, AT_HWCAP2, AT_CLKTCK, AT_SECURE, AT_RANDOM, AT_SYSINFO_EHDR];
    // SAFETY: the vector has room for each pair and the final one.
    unsafe {
        let vector = libc::calloc(TAGS.len() + 1, size_of::<[usize; 2]>()).cast::<[usize; 2]>();
        for (index, tag) in TAGS.into_iter().enumerate() {
            *vector.add(index) = [tag as usize, libc::getauxval(tag.into()) as usize];
        }
        use_vector(vector.cast());
    }
}

unsafe fn use_vector(vector: *const usize) {
    VECTOR.store(vector.cast_mut(), Relaxed);
    // SAFETY: the entry points at sixteen bytes.
    let read = |bytes| unsafe { (bytes as *const [u64; 2]).read_unaligned() };
    set_random_seed(auxiliary(AT_RANDOM as usize).map_or([0; 2], read));
}

/// Pairs of tag and value, without the final pair.
pub fn auxiliary_vector() -> &'static [usize] {
    list_at(VECTOR.load(Relaxed), 2)
}

pub fn page_size() -> usize {
    auxiliary(AT_PAGESZ as usize).unwrap_or(4096)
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
