//! Instructions. Unless a variant says otherwise, it has go/ssa's meaning, operands and result type.

use super::{BlockId, FuncId, GlobalId, Pos, Reg};
use crate::types::TypeId;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instr {
    /// Absent for statements and for calls without results. Several results make a tuple.
    pub result: Option<Reg>,
    pub op: Op,
    pub args: Vec<Value>,
    /// What the instruction allocates may live in the frame. The helper sets it for local `Alloc`s.
    pub on_stack: bool,
    pub pos: Pos,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Reg(Reg),
    Const(TypeId, Const),
    /// A function without free variables.
    Func(FuncId),
    /// The address of a variable.
    Global(GlobalId),
}

/// A constant in the form that its type calls for.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Const {
    /// The zero value of a type that is not a boolean, a number or a string.
    Zero,
    Bool(bool),
    /// Extended to 64 bits according to the type's sign.
    Int(u64),
    /// The bits of a `float64`, already rounded if the type is narrower.
    Float(u64),
    Complex(u64, u64),
    Str(Arc<[u8]>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Alloc,
    /// `[address]`.
    Load,
    /// `[address, value]`.
    Store,
    Unary(UnOp),
    /// `[x, y]`. Both have the same underlying type, except in shifts and comparisons of channels or interfaces.
    Binary(BinOp),
    ChangeType,
    Convert,
    ChangeInterface,
    SliceToArrayPointer,
    MakeInterface,
    /// `[bindings...]`.
    MakeClosure(FuncId),
    /// `[]` or `[size hint]`.
    MakeMap,
    /// `[capacity]`.
    MakeChan,
    /// `[len, cap]`.
    MakeSlice,
    /// `[x, the bounds that are present...]`.
    Slice {
        low: bool,
        high: bool,
        max: bool,
    },
    FieldAddr(u32),
    Field(u32),
    IndexAddr,
    /// `[array or string, index]`.
    Index,
    /// `[map, key]`.
    Lookup {
        comma_ok: bool,
    },
    /// `[map, key, value]`.
    MapUpdate,
    /// `[map or string]`. The result, an iterator, is given the operand's type.
    Range,
    /// `[iterator]`. The result is `(bool, key, value)` with the true types, even of unused parts.
    Next,
    TypeAssert {
        asserted: TypeId,
        comma_ok: bool,
    },
    Extract(u32),
    /// `[channel, value]`.
    Send,
    Recv {
        comma_ok: bool,
    },
    /// For each case its channel, and then its value if it sends.
    Select {
        sends: Vec<bool>,
        blocking: bool,
    },
    Call(Callee),
    Go(Callee),
    /// With `on_parent`, one more operand at the end is the [`Builtin::DeferStack`] to add the call to.
    Defer {
        callee: Callee,
        on_parent: bool,
    },
    RunDefers,
    /// One operand for each predecessor listed.
    Phi(Vec<BlockId>),
    Jump(BlockId),
    If(BlockId, BlockId),
    Return,
    /// `[any]`.
    Panic,
    /// Panics with an `internal/abi.RF_State`. It replaces the `Panic`s that go/ssa makes up for range-over-func.
    PanicRangeState(u8),
    Unreachable,
    /// `[pointer or interface]`.
    CheckNotNil,
    /// `[value]`: the same value, which the optimiser must compute and knows nothing about afterwards.
    Observe,

    // The helper writes none of the rest: the Go-level passes do.
    /// A `Load` whose place is not written to while the result is in use.
    Borrow,
    /// `[interface, value]`: `==` or `!=`, where comparing values of that type cannot panic.
    CompareContents(BinOp),
    /// `[interface]`: the [hash](crate::types::Types::hash) of its dynamic type as a `uint32`, or 0 if it is nil.
    TypeHash,
    /// `[strings...]`.
    Concat,
    /// A `Convert` between a string and bytes that are not written to while the result is in use.
    ViewBytes,
    /// `[map, key]`: the address of the element, which is added if it is missing.
    MapSlot,
    /// `[slice, elements...]`.
    AppendValues,
    /// `[slice, *bool, elements...]`: an empty slice takes an array in the frame, unless the variable says that it is taken.
    AppendFirst,
    /// `[address, slice, old slice]`: a `Store` of what an `append` made of the slice that is at the address.
    StoreAppended,
    /// `[slice, count]`.
    AppendZeros,
    /// `[the Allocs that the recover block uses...]`. It precedes every `Defer`.
    EnterDefers,
    /// Forgets the latest deferred call.
    PopDefer,
    /// Forgets all deferred calls. It stands in for `RunDefers`.
    LeaveDefers,
    Coroutine(CoroutineOp),
}

/// In the symbol of a coroutine, this follows the name that tracebacks give it and the parts that LLVM splits off.
pub const COROUTINE_MARK: &str = "·coroutine";

/// A function whose entry block has a `Promise` is a coroutine. A call of it runs none of its code,
/// and returns the address of its zeroed promise. Its `Return`s have no operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CoroutineOp {
    /// `[what the frame keeps...]`: the address of the coroutine's own promise.
    Promise,
    /// `[the promises of the coroutines that lie in this one's frame...]`.
    Suspend,
    /// `[promise]` of a coroutine that is suspended and has not returned.
    Resume { inline: bool },
    /// `[promise]` that is not used again. It runs none of the coroutine's code.
    Destroy,
}

/// How a call finds its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callee {
    /// `[func, arguments...]`.
    Value,
    /// `[interface, arguments...]`, with an index into the interface's methods.
    Method(u32),
    /// `[arguments...]`.
    Builtin(Builtin),
}

/// `unsafe.Sizeof`, `Alignof` and `Offsetof` arrive as constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builtin {
    /// `[slice, slice or string]`.
    Append,
    Cap,
    Clear,
    Close,
    Complex,
    Copy,
    Delete,
    Imag,
    Len,
    Max,
    Min,
    /// Only under `go` and `defer`. `[any]`.
    Panic,
    Print,
    Println,
    Real,
    Recover,
    UnsafeAdd,
    UnsafeSlice,
    UnsafeSliceData,
    UnsafeString,
    UnsafeStringData,
    /// `[pointer, type name, method name]`: the pointer, if it is not nil.
    WrapNilCheck,
    /// The function's pending deferred calls, as an `unsafe.Pointer`.
    DeferStack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnOp {
    Neg,
    Not,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinOp {
    Add,
    Sub,
    Mul,
    Quo,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    AndNot,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}
