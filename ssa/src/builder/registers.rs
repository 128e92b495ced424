//! Keeps dead pointers out of the preserved registers, where the collector would take them for live ones.

use super::Builder;
use llgo_abi::Arch;

impl Builder<'_, '_> {
    /// LLVM moves out whatever is still needed.
    pub fn clear_preserved_registers(&self) {
        let (registers, clear): (Vec<_>, fn(&String) -> String) = match self.package.program.target().arch {
            Arch::Amd64 => {
                (["rbx", "r12", "r13", "r14", "r15"].map(String::from).into(), |name| format!("movq $$0, %{name}\n"))
            }
            Arch::Arm64 => {
                ((19..=28).map(|number| format!("x{number}")).collect(), |name| format!("mov {name}, xzr\n"))
            }
        };
        let clobbers: Vec<_> = registers.iter().map(|name| format!("~{{{name}}}")).collect();
        let ty = self.llvm.void().function(&[]);
        self.ir.call(ty, ty.assembly(&registers.iter().map(clear).collect::<String>(), &clobbers.join(",")), &[]);
    }
}
