//! What this processor can do. The runtime itself needs nothing beyond ARMv8.0.

#[unsafe(export_name = "runtime.detectProcessor")]
pub extern "C" fn detect() {}

#[cfg(test)]
pub fn forget() {}

/// Whether the processor can run code for this [`llgo_abi::Target::level`].
pub fn reaches_level(level: u8) -> bool {
    const HARDWARE_CAPABILITIES: usize = 16;
    const ATOMICS: usize = 1 << 8;
    level <= crate::arch::TARGET.level
        || crate::os::process::auxiliary(HARDWARE_CAPABILITIES).is_some_and(|bits| bits & ATOMICS != 0)
}

#[unsafe(naked)]
#[unsafe(export_name = "runtime.Breakpoint")]
unsafe extern "C" fn breakpoint() {
    core::arch::naked_asm!("brk #0", "ret")
}
