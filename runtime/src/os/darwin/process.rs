//! Facts about the process.

use super::system;
use core::ffi::{c_char, c_void};

pub unsafe fn environ() -> *const *const c_char {
    // SAFETY: libSystem has started.
    unsafe { (*libc::_NSGetEnviron()).cast_const().cast() }
}

pub unsafe fn init_hosted() {
    unsafe extern "C" {
        fn notify_is_valid_token(token: i32) -> bool;
        fn xpc_date_create_from_current() -> *mut c_void;
    }
    let [first, second, ..] = random_key();
    crate::os::process::set_random_seed([first, second]);
    // These two parts of libSystem set themselves up on first use. A child forked in the middle of that hangs.
    system!(notify_is_valid_token(0); xpc_date_create_from_current());
}

pub fn auxiliary_vector() -> &'static [usize] {
    &[]
}

pub fn page_size() -> usize {
    system!(libc::sysconf(libc::_SC_PAGESIZE)) as usize
}

pub fn random_key() -> [u64; 4] {
    let mut key = [0; 4];
    system!(libc::arc4random_buf(key.as_mut_ptr().cast(), size_of_val(&key)));
    key
}

// Stores the path by which the program was started, and returns whether it fits.
crate::go::export_as!(["runtime.copyExecutablePath"] fn(to: *mut c_char, room: usize) -> bool {
    unsafe extern "C" {
        fn _NSGetExecutablePath(to: *mut c_char, room: *mut u32) -> i32;
    }
    system!(_NSGetExecutablePath(to, &mut (room as u32))) == 0
});
