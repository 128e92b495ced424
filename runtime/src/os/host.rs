//! The C library, which *hosts* every program on Darwin, and on Linux those that contain C.
//!
//! Other programs must not name any of its symbols, so code that they share reaches it through [`get`].

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

/// What C code gets on our threads, as much as the main thread has by default.
const STACK_BYTES: usize = 8 << 20;

pub type ThreadEntry = extern "C" fn(*mut c_void) -> *mut c_void;

pub struct Host {
    /// Starts a detached thread. Fails with an `errno`.
    pub spawn: fn(ThreadEntry, *mut c_void) -> Result<(), usize>,
    /// The calling thread's record, or zero. The thread's slot cannot tell, since C's threads may inherit it.
    pub own_record: fn() -> usize,
    pub set_own_record: fn(usize),
    pub errno: fn() -> usize,
    /// The address of one of the functions that the runtime calls on behalf of the standard library.
    pub find: fn(&[u8]) -> usize,
}

static HOST: AtomicPtr<Host> = AtomicPtr::new(null_mut());
static RECORD_KEY: AtomicUsize = AtomicUsize::new(0);

#[inline]
pub fn get() -> Option<&'static Host> {
    // SAFETY: it is null or a static.
    unsafe { HOST.load(Relaxed).as_ref() }
}

/// `on_thread_exit` gets the record of each thread that ends while it has one. Only start-up may call this.
pub unsafe fn init(argv: *const *const c_char, on_thread_exit: unsafe extern "C" fn(*mut c_void)) -> &'static Host {
    static LIBC: Host = Host { spawn, own_record, set_own_record, errno, find };
    let mut key = 0;
    // SAFETY: the C library has started, and the arguments are the process's.
    unsafe {
        assert!(libc::pthread_key_create(&mut key, Some(on_thread_exit)) == 0, "no key for threads' records");
        super::process::init(argv, copy_of(super::system::process::environ()));
        super::system::process::init_hosted();
    }
    RECORD_KEY.store(key as usize, Relaxed);
    // The optimiser would otherwise call these functions by name, from all that shares them.
    HOST.store(from_ref(core::hint::black_box(&LIBC)).cast_mut(), Relaxed);
    &LIBC
}

/// `setenv` may free both the list and its strings.
unsafe fn copy_of(list: *const *const c_char) -> *const *const c_char {
    let strings = if list.is_null() { &[] } else { super::process::list_at(list.cast(), 1) };
    // SAFETY: the copy has room for the strings and the final null.
    unsafe {
        let copy = libc::calloc(strings.len() + 1, size_of::<usize>()).cast::<*const c_char>();
        strings.iter().enumerate().for_each(|(index, &text)| *copy.add(index) = libc::strdup(text as *const c_char));
        copy
    }
}

fn spawn(entry: ThreadEntry, argument: *mut c_void) -> Result<(), usize> {
    let (mut attributes, mut thread) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    let attributes = attributes.as_mut_ptr();
    // SAFETY: the attributes are initialized first.
    let errno = unsafe {
        libc::pthread_attr_init(attributes);
        libc::pthread_attr_setstacksize(attributes, STACK_BYTES);
        libc::pthread_attr_setdetachstate(attributes, libc::PTHREAD_CREATE_DETACHED);
        let errno = libc::pthread_create(thread.as_mut_ptr(), attributes, entry, argument);
        libc::pthread_attr_destroy(attributes);
        errno
    };
    if errno == 0 { Ok(()) } else { Err(errno as usize) }
}

fn own_record() -> usize {
    // SAFETY: `init` has made the key.
    unsafe { libc::pthread_getspecific(RECORD_KEY.load(Relaxed) as libc::pthread_key_t) as usize }
}

fn set_own_record(record: usize) {
    // SAFETY: as above.
    unsafe { libc::pthread_setspecific(RECORD_KEY.load(Relaxed) as libc::pthread_key_t, record as *const c_void) };
}

pub(super) fn errno() -> usize {
    #[cfg(target_os = "linux")]
    use libc::__errno_location as location;
    #[cfg(target_os = "macos")]
    use libc::__error as location;
    // SAFETY: the location is the thread's own.
    unsafe { *location() as usize }
}

fn find(name: &[u8]) -> usize {
    macro_rules! among {
        ($($function:ident)*) => {
            $(if name == stringify!($function).as_bytes() { return libc::$function as *const () as usize })*
        };
    }
    among!(fflush setenv unsetenv);
    #[cfg(target_os = "linux")]
    among!(clearenv setegid seteuid setgid setgroups setregid setresgid setresuid setreuid setuid);
    #[cfg(target_os = "macos")]
    among!(fcntl sysctlbyname write);
    0
}

/// The text of a C string that stays for good.
pub(super) unsafe fn text(string: usize) -> &'static [u8] {
    // SAFETY: the caller vouches for the string.
    unsafe { CStr::from_ptr(string as *const c_char) }.to_bytes()
}
