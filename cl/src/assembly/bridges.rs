//! Thunks, by which Go calls assembly, and entries, by which assembly calls Go.
//!
//! Assembly may use the frame pointer for anything, so a thunk leaves its own in the thread's record.
//! Entries and the signal handler continue the chain of frames from there.

use super::frame::Frame;
use super::symbol::{Kind, Reference, Symbol};
use super::{amd64, arm64};
use llgo_abi::{ABI0_SUFFIX, Arch, FrameSizes, StackCheck, Target, ThreadHeader};

pub const THUNK_FRAME: usize = std::mem::offset_of!(ThreadHeader, assembly_thunk_frame);
pub const STACK_ALIGNMENT: u64 = 16;

pub struct Code {
    pub bytes: Vec<u8>,
    pub references: Vec<Reference>,
    /// What it takes of the stack itself.
    pub frame_bytes: u64,
}

fn bridge(name: String, Code { bytes, references, frame_bytes }: Code) -> Symbol {
    Symbol {
        name,
        kind: Kind::Bridge,
        size: bytes.len() as u64,
        align: 16,
        bytes,
        references,
        frame_bytes,
        ..Symbol::default()
    }
}

/// A Go function that calls `callee`, which takes up to `callee_bytes` of stack. `None` if no frame is that large.
/// `zeroes` stands in for gc's goroutine.
pub fn thunk(
    target: Target,
    name: &str,
    frame: &Frame,
    callee: usize,
    callee_bytes: u64,
    zeroes: usize,
) -> Option<Symbol> {
    let mut code = match target.arch {
        Arch::Amd64 => amd64::thunk(target, frame, callee),
        Arch::Arm64 => arm64::thunk(target, frame, callee, zeroes),
    };
    let frame_bytes = i32::try_from(code.frame_bytes + callee_bytes).ok()? as u32;
    let sizes = FrameSizes { frame_bytes, stack_argument_bytes: frame.stack_argument_bytes as u32 };
    let StackCheck { prefix, check } = StackCheck::new(target, sizes);
    code.references.iter_mut().for_each(|reference| reference.offset += (prefix.len() + check.len()) as u64);
    code.bytes = [&prefix[..], &check, &code.bytes].concat();
    Some(Symbol { prefix_bytes: prefix.len() as u64, frame_bytes: 0, ..bridge(name.into(), code) })
}

/// An ABI0 function that calls the Go function `name`. The thunk above it has checked for its frame.
pub fn entry(target: Target, name: &str, frame: &Frame) -> Symbol {
    let code = match target.arch {
        Arch::Amd64 => amd64::entry(target, name, frame),
        Arch::Arm64 => arm64::entry(target, name, frame),
    };
    bridge(format!("{name}{ABI0_SUFFIX}"), code)
}
