//! The running thread's header. A goroutine can change threads at any instruction, so each word is
//! loaded anew, by one instruction or by a sequence inside which the runtime does not preempt.

use crate::Program;
use crate::llvm::{Access, Emitter, Val};
use crate::types::WORD;
use llgo_abi::{Arch, Os};

/// Addresses relative to the GS base.
const GS_ADDRESS_SPACE: u32 = 256;

pub(super) fn load<'p>(program: &'p Program<'p>, ir: &Emitter<'p>, offset: usize) -> Val<'p> {
    let (llvm, target) = (program.llvm(), program.target());
    let slot = target.thread_slot();
    let through_slot = format!("ldr $0, [$0, #{slot}]\nldr $0, [$0, #{offset}]");
    let text = match (target.arch, target.os) {
        _ if !target.is_position_independent() => {
            return ir.load(llvm.ptr(), llvm.address_in(GS_ADDRESS_SPACE, offset as u64)).set_align(WORD);
        }
        (Arch::Amd64, _) => format!("movq %gs:{slot}, $0\nmovq {offset}($0), $0"),
        (Arch::Arm64, Os::Linux) => format!("mrs $0, tpidr_el0\n{through_slot}"),
        (Arch::Arm64, Os::Darwin) => format!("mrs $0, tpidrro_el0\nand $0, $0, #-8\n{through_slot}"),
    };
    let ty = llvm.ptr().function(&[]);
    let word = ir.call(ty, ty.assembly(&text, "=r"), &[]);
    word.add_attrs(&[llvm.memory_attr(Access::None, Access::Read, Access::None)]);
    word
}
