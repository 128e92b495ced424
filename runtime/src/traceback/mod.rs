//! Walking a goroutine's calls, over frame pointers and the tables of `llgo_abi::pctab`.
//!
//! Return addresses outside Go code (this crate, stack switches, reflect's stubs) are passed over.
//! One machine frame yields a [`Call`] for each function that was inlined into it.

mod callers;
mod print;

pub use callers::record;
pub use print::{print_goroutine, print_other_goroutines};

use crate::arch::{self, FrameRecord};
use crate::image;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};
use llgo_abi::pctab::{self, Entry, Frame, Function};

/// The Go function whose code holds `address`.
pub fn function_at(address: usize) -> Option<Function> {
    let table = image::section!("functab", Entry);
    // SAFETY: the section is the running program's table.
    unsafe { pctab::find(table, address) }
}

/// A program counter as Go code sees it: a code address, and in the bits above it a number of
/// inlined calls to step out of. So each logical frame has its own, and `pc - 1` keeps its meaning.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Pc(pub usize);

impl Pc {
    /// Code lies in the low 48 bits on all our targets.
    const DEPTH_SHIFT: u32 = 48;

    fn new(address: usize, depth: usize) -> Self {
        Self(address | depth << Self::DEPTH_SHIFT)
    }

    fn address(self) -> usize {
        self.0 & ((1 << Self::DEPTH_SHIFT) - 1)
    }

    /// An address inside the call that a return address follows.
    fn before(self) -> Self {
        Self(self.0.wrapping_sub(1))
    }

    fn locate(self) -> Option<Location> {
        let function = function_at(self.address())?;
        let mut frames = function.frames(self.address());
        // A function's entry stands for the function, even if its first instruction was inlined.
        let is_entry = self.0 == function.entry;
        let frame = if is_entry { frames.by_ref().last() } else { frames.nth(self.0 >> Self::DEPTH_SHIFT) }?;
        Some(Location { frame, entry: function.entry, is_inlined: frames.next().is_some() })
    }
}

struct Location {
    frame: Frame<'static>,
    /// Of the machine function.
    entry: usize,
    is_inlined: bool,
}

/// Whether a frame is shown, and whether it counts for `recover`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Ordinary = 1,
    /// It only passes a call on.
    Wrapper = 2,
    /// An unexported function of package `runtime`.
    Internal = 3,
    /// It calls the sequence of an `iter.Pull`. Under gc, a goroutine starts here.
    PullBase = 4,
}

impl Role {
    fn of(frame: &Frame) -> Self {
        let in_runtime = frame.function.strip_prefix("runtime.").map(|name| name.trim_start_matches(['(', '*']));
        let is_reflect_glue =
            matches!(frame.function, "reflect.callReflect" | "reflect.callMethod" | "runtime.reflectcall")
                || frame.function.starts_with("reflect.bridge");
        if frame.is_wrapper() || is_reflect_glue {
            Self::Wrapper
        } else if in_runtime.is_some_and(|name| !name.starts_with(|first: char| first.is_ascii_uppercase())) {
            Self::Internal
        } else if matches!(frame.function, "iter.drive[...]" | "iter.drive2[...]") {
            Self::PullBase
        } else {
            Self::Ordinary
        }
    }
}

const ROLE_BITS: usize = 3;
/// How many roles fit in a `u32`.
const PACKED_ROLES: usize = 32 / ROLE_BITS;

/// The roles of the calls at a return address, from `depth` outwards. Zero bits end the list.
#[inline(never)]
fn packed_roles(return_address: usize, depth: usize) -> u32 {
    let Some(function) = function_at(return_address - 1) else { return 0 };
    let frames = function.frames(return_address - 1).skip(depth).take(PACKED_ROLES);
    frames.enumerate().fold(0, |roles, (index, frame)| roles | (Role::of(&frame) as u32) << (index * ROLE_BITS))
}

/// [`packed_roles`] at depth zero. Remembering them makes `recover` and `runtime.Callers` cost a load per frame.
#[inline]
fn cached_roles(return_address: usize) -> u32 {
    /// 8 kB, which is many times the call sites on the stacks that one program keeps walking.
    static CACHE: [AtomicU64; 1024] = [const { AtomicU64::new(0) }; _];
    let Ok(distance) = i32::try_from(return_address.wrapping_sub(image::anchor()) as isize) else { return 0 };
    let key = u64::from(distance as u32);
    let slot = &CACHE[(key ^ key >> 10) as usize % CACHE.len()];
    let entry = slot.load(Relaxed);
    if entry >> 32 == key {
        return entry as u32;
    }
    let roles = packed_roles(return_address, 0);
    slot.store(key << 32 | u64::from(roles), Relaxed);
    roles
}

/// One call in the source that has not returned.
#[derive(Clone, Copy)]
pub struct Call {
    /// A return address.
    pub pc: Pc,
    pub role: Role,
}

/// The calls on a stack, innermost first. The stack must stand still meanwhile.
#[derive(Clone)]
pub struct Calls {
    return_address: usize,
    depth: usize,
    roles: u32,
    /// The frame of the function that holds `return_address`.
    frame: *const FrameRecord,
    ends_at_pull: bool,
}

impl Calls {
    /// The callers of the function into which this is inlined.
    #[inline(always)]
    pub fn here() -> Self {
        // SAFETY: the frame is the running function's.
        unsafe { Self::above(arch::frame_pointer()) }
    }

    /// The callers of the function whose frame is `frame`, which is null or on a live stack.
    pub unsafe fn above(frame: *const FrameRecord) -> Self {
        Self { return_address: 0, depth: 0, roles: 0, frame, ends_at_pull: false }
    }

    /// The calls of code that was interrupted at `pc`, with `frame` in its frame pointer.
    pub unsafe fn interrupted(pc: usize, frame: *const FrameRecord) -> Self {
        Self { return_address: pc + 1, depth: 0, roles: cached_roles(pc + 1), frame, ends_at_pull: false }
    }

    /// Hides the caller of `next` from a pulled sequence, which so sees the same with a stack of its own and without.
    pub fn up_to_pull(self) -> Self {
        Self { ends_at_pull: true, ..self }
    }

    /// The next call, unless it is made by the function whose frame is `boundary`, or there is none.
    #[inline]
    pub fn next_within(&mut self, boundary: *const FrameRecord) -> Option<Call> {
        if self.roles == 0 && self.depth > 0 && self.depth.is_multiple_of(PACKED_ROLES) {
            self.roles = packed_roles(self.return_address, self.depth);
        }
        while self.roles == 0 {
            // SAFETY: the constructors' callers vouch for the chain, which ends with null.
            let record = unsafe { self.frame.as_ref() }.filter(|_| self.frame != boundary)?;
            let roles = cached_roles(record.return_address);
            *self = Self { return_address: record.return_address, depth: 0, roles, frame: record.caller, ..*self };
        }
        let role =
            [Role::Ordinary, Role::Wrapper, Role::Internal, Role::PullBase][self.roles as usize % (1 << ROLE_BITS) - 1];
        let call = Call { pc: Pc::new(self.return_address, self.depth), role };
        self.roles >>= ROLE_BITS;
        self.depth += 1;
        if role == Role::PullBase && self.ends_at_pull {
            (self.roles, self.depth, self.frame) = (0, 0, core::ptr::null());
        }
        Some(call)
    }

    /// Leaves out wrappers, but for one that panicked itself, as on a nil receiver.
    pub fn without_wrappers(mut self) -> impl Iterator<Item = Call> + Clone {
        let mut callee = Role::Ordinary;
        core::iter::from_fn(move || {
            loop {
                let call = self.next_within(core::ptr::null())?;
                if core::mem::replace(&mut callee, call.role) == Role::Internal || call.role != Role::Wrapper {
                    return Some(call);
                }
            }
        })
    }
}
