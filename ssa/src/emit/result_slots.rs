//! Wipes the pointers from the memory in which a call left its results, once they have been read.
//!
//! The collector takes any word of a frame for a pointer. A register is soon used again, but such a slot
//! would keep its results alive until the function returns. This comes after optimisation, which would
//! drop the stores, or be hindered by them where it inlines the call.

use crate::llvm::{Emitter, Llvm, Val};
use crate::types::WORD;

/// On a call with results in memory, a bit for each of their words that is a pointer.
pub const RESULT_POINTERS: &str = "go-result-pointers";

/// LLVM sinks a load past the tests of an error and the like, which are few.
const MAX_BLOCKS_TO_LOAD: usize = 16;

pub fn wipe<'p>(llvm: Llvm<'p>, function: Val<'p>) {
    let instrs = function.blocks().flat_map(|block| block.instructions());
    let calls: Vec<_> = instrs.filter_map(|instr| Some((instr, instr.call_attr(RESULT_POINTERS)?))).collect();
    for (call, mask) in calls {
        let mask: u64 = mask.parse().expect("the builder wrote a number");
        // LLVM may have dropped the parameter, or passed other memory for it.
        let Some(slot) = call.result_address() else { continue };
        let Some((bytes, reads)) = slot.frame_slot_bytes().zip(reads_of(slot, call)) else { continue };
        let ir = Emitter::new(llvm);
        ir.move_after(call, &reads);
        for word in (0..u64::from(u64::BITS).min(bytes / WORD)).filter(|word| mask >> word & 1 == 1) {
            ir.store(ir.offset(slot, word * WORD), llvm.null()).set_volatile();
        }
    }
}

/// The loads from `slot`, each after its address, if `call` alone writes there and comes before them all.
fn reads_of<'p>(slot: Val<'p>, call: Val<'p>) -> Option<Vec<Val<'p>>> {
    let follows_call = |load: Val<'p>| {
        if load.block() == call.block() {
            return call.and_following().any(|instr| instr == load);
        }
        let path = std::iter::successors(Some(load.block()), |block| block.only_predecessor());
        path.take(MAX_BLOCKS_TO_LOAD).any(|block| block == call.block())
    };
    let is_read = |user: Val<'p>| user.is_load() && follows_call(user);
    let mut reads = Vec::new();
    for user in slot.users().filter(|&user| user != call && !user.is_lifetime_marker()) {
        reads.push(user);
        if user.is_constant_offset() && user.users().all(is_read) {
            reads.extend(user.users());
        } else if !is_read(user) {
            return None;
        }
    }
    (call.operands().filter(|&operand| operand == slot).count() == 1).then_some(reads)
}
