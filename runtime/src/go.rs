//! Go's own values as Rust sees them, and the functions of the Go package `runtime` that Rust calls.

use crate::types::Type;

/// A `string`, or the data and length of a byte slice. It travels in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct GoString {
    pub data: *const u8,
    pub len: usize,
}

impl GoString {
    pub const EMPTY: Self = Self { data: core::ptr::null(), len: 0 };

    /// The string must stay alive and unchanged for `'a`.
    #[inline]
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: the caller vouches for the string.
        unsafe { slice(self.data, self.len) }
    }
}

impl From<&'static [u8]> for GoString {
    fn from(bytes: &'static [u8]) -> Self {
        Self { data: bytes.as_ptr(), len: bytes.len() }
    }
}

impl From<&'static str> for GoString {
    fn from(text: &'static str) -> Self {
        text.as_bytes().into()
    }
}

/// Borrows Go's data, whose pointer may be null when there is none.
#[inline]
pub unsafe fn slice<'a, T>(data: *const T, len: usize) -> &'a [T] {
    // SAFETY: the caller vouches for `len` elements at `data`.
    if len == 0 { &[] } else { unsafe { core::slice::from_raw_parts(data, len) } }
}

/// Like [`slice`], for writing.
#[inline]
pub unsafe fn slice_mut<'a, T>(data: *mut T, len: usize) -> &'a mut [T] {
    // SAFETY: the caller vouches for `len` elements at `data` that nothing else uses.
    if len == 0 { &mut [] } else { unsafe { core::slice::from_raw_parts_mut(data, len) } }
}

/// An `any`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Any {
    pub type_: Option<&'static Type>,
    pub data: *mut u8,
}

impl Any {
    pub const NIL: Self = Self { type_: None, data: core::ptr::null_mut() };

    /// Whether both words are the same, which is stricter than Go's `==`.
    pub fn is_identical(self, other: Self) -> bool {
        self.type_ == other.type_ && self.data == other.data
    }
}

/// Two results. Each must fill a word, or C would pack them into one register.
#[repr(C)]
pub struct Pair<A, B>(pub A, pub B);

unsafe extern "C" {
    #[link_name = "runtime.panicRuntimeError"]
    fn go_panic_runtime_error(message: GoString, subject: GoString) -> !;
    #[link_name = "runtime.panicPlainError"]
    fn go_panic_plain_error(message: GoString) -> !;
    /// Panics as a nil dereference does.
    #[link_name = "runtime.panicmem"]
    pub safe fn panic_nil() -> !;
}

/// Panics with a `runtime.Error` that reads `runtime error: <message>`.
#[cold]
pub fn panic_error(message: &'static str) -> ! {
    // SAFETY: the string is static.
    unsafe { go_panic_runtime_error(message.into(), GoString::EMPTY) }
}

/// Like [`panic_error`], with the name of a type after the message.
#[cold]
pub fn panic_about_type(message: &'static str, subject: &'static Type) -> ! {
    // SAFETY: both strings are static.
    unsafe { go_panic_runtime_error(message.into(), subject.string().into()) }
}

/// Panics with a `runtime.Error` that reads just `message`.
#[cold]
pub fn panic_plain(message: &'static str) -> ! {
    // SAFETY: the string is static.
    unsafe { go_panic_plain_error(message.into()) }
}

/// Defines one function under several Go symbols, for hooks that each package declares for itself.
macro_rules! export_as {
    ([$($symbol:literal),+ $(,)?] fn $params:tt $(-> $result:ty)? $body:block) => {
        $crate::go::export_as!(@each [$($symbol),+] $params ($($result)?) $body);
    };
    (@each [$($symbol:literal),+] $params:tt $result:tt $body:block) => {
        $($crate::go::export_as!(@one $symbol $params $result $body);)+
    };
    (@one $symbol:literal $params:tt ($($result:ty)?) $body:block) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn hook $params $(-> $result)? $body
        };
    };
}
pub(crate) use export_as;
