//! How assembly gets its stack: all at once, from the check in its thunk.
//!
//! The assembler opens each function that is not `NOSPLIT` with gc's own check, which loads the goroutine
//! and compares the stack pointer with a field of it. We point the check at zeroes, so that it always passes.
//! On arm64 the thunk does that, since the goroutine is always in a register.

use super::symbol::{Kind, Symbol, Target, Use};
use crate::error::Result;

/// `mov r14, fs:[0]` or `gs:[0]`, from after its prefix up to its relocation.
const LOAD_GOROUTINE: [u8; 4] = [0x4c, 0x8b, 0x34, 0x25];
/// A two-byte `nop`, and `lea r14, [rip + 0]` up to its relocation.
const LOAD_ZEROES: [u8; 5] = [0x66, 0x90, 0x4c, 0x8d, 0x35];
/// As much of gc's goroutine as its check reads.
const GOROUTINE_BYTES: u64 = 32;

const MORE_STACK: [&str; 2] = ["runtime.morestack", "runtime.morestack_noctxt"];

/// Disarms gc's checks. Returns the zeroes, and the functions that relied on their checks because they can reach themselves.
pub fn remove_checks(symbols: &mut Vec<Symbol>) -> Result<(usize, Vec<usize>)> {
    let zeroes = symbols.len();
    symbols.push(Symbol { size: GOROUTINE_BYTES, align: 8, ..Symbol::default() });
    let mut checked = Vec::new();
    for (index, symbol) in symbols.iter_mut().enumerate() {
        let before = symbol.references.len();
        let is_more_stack = |target: &Target| matches!(target, Target::Named(name) if MORE_STACK.contains(&&**name));
        symbol.references.retain(|reference| !is_more_stack(&reference.target));
        let has_check = symbol.references.len() < before;
        checked.extend(has_check.then_some(index));
        for reference in symbol.references.iter_mut().filter(|reference| reference.usage == Use::Goroutine) {
            if !has_check
                || reference.offset != LOAD_ZEROES.len() as u64
                || symbol.bytes[1..LOAD_ZEROES.len()] != LOAD_GOROUTINE
            {
                return Err(reference.position.error(
                    "llgo-rs does not support assembly that reads gc's goroutine; try a tag such as purego or noasm",
                ));
            }
            symbol.bytes[..LOAD_ZEROES.len()].copy_from_slice(&LOAD_ZEROES);
            (reference.usage, reference.target, reference.addend) = (Use::Distance, Target::Defined(zeroes), 0);
        }
    }
    checked.retain(|&function| reached_from(symbols, function)[function]);
    Ok((zeroes, checked))
}

/// The frames of a function and of all that it may call, also through tables. No chain of calls takes more.
pub fn bytes_needed(symbols: &[Symbol], function: usize) -> u64 {
    let mut reached = reached_from(symbols, function);
    reached[function] = true;
    symbols.iter().zip(reached).filter(|&(_, is_reached)| is_reached).map(|(symbol, _)| symbol.frame_bytes).sum()
}

pub fn calls_go(symbols: &[Symbol], function: usize) -> bool {
    symbols
        .iter()
        .zip(reached_from(symbols, function))
        .any(|(symbol, is_reached)| is_reached && symbol.kind == Kind::Bridge)
}

/// For each symbol, whether a chain of references leads to it.
fn reached_from(symbols: &[Symbol], start: usize) -> Vec<bool> {
    let mut reached = vec![false; symbols.len()];
    let mut pending = vec![start];
    while let Some(index) = pending.pop() {
        for reference in &symbols[index].references {
            if let Target::Defined(next) = reference.target
                && !std::mem::replace(&mut reached[next], true)
            {
                pending.push(next);
            }
        }
    }
    reached
}
