//! Where a signal handler sends a goroutine that it has interrupted.

use crate::arch::{Interrupted, THREAD_SLOT};
use crate::heap::Cursors;
use crate::sched::thread::Thread;
use core::arch::{naked_asm, x86_64::__cpuid};
use core::mem::offset_of;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The `xsave` components that Go code may use: x87, SSE, AVX and the three of AVX-512.
const VECTOR_COMPONENTS: u32 = 0b1110_0111;

/// Room for those components in the standard format. It must start out zeroed.
#[repr(C, align(64))]
pub struct VectorRegisters([u8; 2688]);

static HAS_XSAVE: AtomicBool = AtomicBool::new(false);

pub fn detect_features() {
    const OSXSAVE: u32 = 1 << 27;
    HAS_XSAVE.store(__cpuid(1).ecx & OSXSAVE != 0, Relaxed);
}

impl Interrupted<'_> {
    /// Has the thread call `target` when the handler returns. The word below its stack pointer must be free.
    pub unsafe fn call(&mut self, target: usize, return_address: usize) {
        *self.stack_pointer -= 8;
        // SAFETY: the caller vouches for the word.
        unsafe { (*self.stack_pointer as *mut usize).write(return_address) };
        *self.pc = target;
    }

    /// Whether Go code has loaded the address of the thread's record and is about to use it, or may have
    /// just left its frame there for the assembly that it is about to call.
    pub unsafe fn holds_thread_record(&self) -> bool {
        // SAFETY: the caller has seen that this is Go code, which is never the start of a mapping.
        let [previous @ .., next] = unsafe { ((*self.pc - 9) as *const [u8; 10]).read() };
        const CALL: u8 = 0xe8;
        next == CALL || matches!(previous, [0x65, _, 0x8b, _, 0x25, slot, 0, 0, 0] if usize::from(slot) == THREAD_SLOT)
    }
}

/// Acts as a call that changes no register, from any instruction of Go code. The vector registers
/// are too large for the stack's reserve, so they go with the cursors, which the goroutine keeps.
#[unsafe(naked)]
pub unsafe extern "C" fn preempted_entry() {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        "pushfq",
        "push rax", "push rcx", "push rdx", "push rsi", "push rdi",
        "push r8", "push r9", "push r10", "push r11", "push rbx",
        "and rsp, -16",
        "cld",
        "mov rbx, gs:[{slot}]",
        "mov rbx, [rbx + {cursors}]",
        "mov eax, {components}",
        "xor edx, edx",
        "cmp byte ptr [rip + {has_xsave}], 0",
        "je 2f",
        "xsave64 [rbx + {vectors}]",
        "call {suspend}",
        "mov eax, {components}",
        "xor edx, edx",
        "xrstor64 [rbx + {vectors}]",
        "jmp 3f",
        "2:",
        "fxsave64 [rbx + {vectors}]",
        "call {suspend}",
        "fxrstor64 [rbx + {vectors}]",
        "3:",
        "lea rsp, [rbp - 88]",
        "pop rbx", "pop r11", "pop r10", "pop r9", "pop r8",
        "pop rdi", "pop rsi", "pop rdx", "pop rcx", "pop rax",
        "popfq",
        "pop rbp",
        "ret",
        slot = const THREAD_SLOT,
        cursors = const offset_of!(Thread, cursors),
        vectors = const offset_of!(Cursors, vector_registers),
        components = const VECTOR_COMPONENTS,
        has_xsave = sym HAS_XSAVE,
        suspend = sym crate::sched::preempt::suspend_interrupted,
    )
}

/// Acts as a call of `function(a, b, c, d)` from a faulting instruction, whatever the stack's alignment.
#[unsafe(naked)]
pub unsafe extern "C" fn faulted_entry(a: usize, b: usize, c: usize, d: usize, function: usize) -> ! {
    naked_asm!("push rbp", "mov rbp, rsp", "and rsp, -16", "call r8", "ud2")
}
