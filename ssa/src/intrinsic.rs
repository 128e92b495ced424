//! Functions of the standard library that are instructions, or that only a compiler can write.

/// An operation that [`crate::Builder::intrinsic`] builds in place of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    AtomicLoad,
    AtomicStore,
    AtomicCompareAndSwap,
    Atomic(AtomicOp),
    /// An LLVM intrinsic over the operands' one type.
    Llvm(&'static str),
    /// An instruction that some processors lack. They call the library's function, which keeps its body.
    Optional(Extension),
    TrailingZeros,
    BitLength,
    RotateLeft,
    WideMultiply,
    AddWithCarry,
    SubtractWithBorrow,
    BoolToInt,
    KeepAlive,
    /// Makes its operand escape unless its only pointers are strings, and does nothing at run time.
    Escape,
    FunctionAddress,
    CallerPc,
    CallerSp,
}

/// An instruction beyond the baseline of amd64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    OnesCount,
    FusedMultiplyAdd,
    /// With the instruction's own number for the direction.
    Round(u8),
}

/// How [`crate::Builder::atomic`] combines its operand with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum AtomicOp {
    Swap,
    Add,
    And,
    Or,
    Sub,
    Nand,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
}

impl Intrinsic {
    /// The operation that the function `symbol` stands for.
    pub fn of(symbol: &str) -> Option<Self> {
        if symbol.starts_with("internal/abi.EscapeNonString[") {
            return Some(Self::Escape);
        }
        let (package, name) = symbol.split_once('.')?;
        if !name.chars().all(char::is_alphanumeric) {
            return None;
        }
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some(match (package, stem) {
            ("sync/atomic" | "internal/runtime/atomic", _) => return Self::atomic(name),
            ("math/bits" | "internal/runtime/sys", "TrailingZeros") => Self::TrailingZeros,
            ("math/bits" | "internal/runtime/sys", "Len") => Self::BitLength,
            ("math/bits" | "internal/runtime/sys", "OnesCount") => Self::Optional(Extension::OnesCount),
            ("math/bits", "ReverseBytes") | ("internal/runtime/sys", "Bswap") => Self::Llvm("llvm.bswap"),
            ("math/bits", "RotateLeft") => Self::RotateLeft,
            ("math/bits" | "internal/runtime/math", "Mul") => Self::WideMultiply,
            ("math/bits" | "internal/runtime/math", "Add") => Self::AddWithCarry,
            ("math/bits", "Sub") => Self::SubtractWithBorrow,
            ("math", "Sqrt" | "sqrt") => Self::Llvm("llvm.sqrt"),
            ("math", "FMA") => Self::Optional(Extension::FusedMultiplyAdd),
            ("math", "RoundToEven") => Self::Optional(Extension::Round(0)),
            ("math", "Floor") => Self::Optional(Extension::Round(1)),
            ("math", "Ceil") => Self::Optional(Extension::Round(2)),
            ("math", "Trunc") => Self::Optional(Extension::Round(3)),
            ("math", "Abs") => Self::Llvm("llvm.fabs"),
            ("math", "Copysign") => Self::Llvm("llvm.copysign"),
            ("crypto/internal/constanttime", "boolToUint") => Self::BoolToInt,
            ("runtime", "KeepAlive") => Self::KeepAlive,
            ("internal/abi", "FuncPCABI" | "FuncPCABIInternal") => Self::FunctionAddress,
            ("internal/runtime/sys", "GetCallerPC") => Self::CallerPc,
            ("internal/runtime/sys", "GetCallerSP") => Self::CallerSp,
            _ => return None,
        })
    }

    fn atomic(name: &str) -> Option<Self> {
        let prefixes = [
            ("Load", Self::AtomicLoad),
            ("Store", Self::AtomicStore),
            ("CompareAndSwap", Self::AtomicCompareAndSwap),
            ("Cas", Self::AtomicCompareAndSwap),
            ("casPointer", Self::AtomicCompareAndSwap),
            ("storePointer", Self::AtomicStore),
            ("Swap", Self::Atomic(AtomicOp::Swap)),
            ("Xchg", Self::Atomic(AtomicOp::Swap)),
            ("Add", Self::Atomic(AtomicOp::Add)),
            ("Xadd", Self::Atomic(AtomicOp::Add)),
            ("And", Self::Atomic(AtomicOp::And)),
            ("Or", Self::Atomic(AtomicOp::Or)),
        ];
        prefixes.into_iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, intrinsic)| intrinsic)
    }

    /// Whether the function is still compiled from its source.
    pub fn keeps_body(self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// Whether it stores its operands after the first, or may otherwise let them outlive the call.
    pub fn retains_operands(self) -> bool {
        matches!(self, Self::AtomicStore | Self::AtomicCompareAndSwap | Self::Atomic(_) | Self::Escape)
    }
}
