//! LLVM, wrapped once: untyped handles and infallible operations, so that lowering reads as intent.
//!
//! inkwell owns the context, modules, builders and the target machine. Values go through its raw
//! bindings, because its typed ones cannot hold every value. Each `unsafe` block in this module
//! passes LLVM handles that the lifetime `'p` keeps alive, and slices with their own lengths.

mod coro;
mod debug;
mod global;
mod instr;
mod survey;
mod uses;

pub use debug::{Access as DebugAccess, DebugDetail, DebugInfo, DebugType, Encoding, Local, Location, Scope};
pub use global::Callee;
pub use instr::{Emitter, IntCompare, Opcode, RealCompare, Update};

use inkwell::context::Context;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMInlineAsmDialect, LLVMTypeKind};
use std::marker::PhantomData;

macro_rules! handles {
    ($($name:ident($raw:ty)),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'p>($raw, PhantomData<&'p Context>);

        impl $name<'_> {
            fn new(raw: $raw) -> Self {
                Self(raw, PhantomData)
            }
        }
    )*};
}

handles!(Val(LLVMValueRef), Ty(LLVMTypeRef), Block(LLVMBasicBlockRef), Attr(LLVMAttributeRef), Meta(LLVMMetadataRef));

/// A slice of handles as LLVM takes it. LLVM does not write through the pointer.
fn raw_array<Handle, Raw>(handles: &[Handle]) -> *mut Raw {
    handles.as_ptr().cast_mut().cast()
}

/// Makes types, constants, attributes and metadata.
#[derive(Clone, Copy)]
pub struct Llvm<'p>(pub &'p Context);

impl<'p> Llvm<'p> {
    fn raw(self) -> LLVMContextRef {
        self.0.raw()
    }

    pub fn void(self) -> Ty<'p> {
        Ty::new(unsafe { LLVMVoidTypeInContext(self.raw()) })
    }

    pub fn int(self, bits: u32) -> Ty<'p> {
        Ty::new(unsafe { LLVMIntTypeInContext(self.raw(), bits) })
    }

    pub fn float(self, bits: u32) -> Ty<'p> {
        let make = if bits == 32 { LLVMFloatTypeInContext } else { LLVMDoubleTypeInContext };
        Ty::new(unsafe { make(self.raw()) })
    }

    pub fn ptr(self) -> Ty<'p> {
        self.ptr_in(0)
    }

    pub fn ptr_in(self, address_space: u32) -> Ty<'p> {
        Ty::new(unsafe { LLVMPointerTypeInContext(self.raw(), address_space) })
    }

    pub fn bytes(self, length: u64) -> Ty<'p> {
        Ty::new(unsafe { LLVMArrayType2(self.int(8).0, length) })
    }

    /// The return type for `parts`: void, the only one, or a struct.
    pub fn returning(self, parts: &[Ty<'p>]) -> Ty<'p> {
        match parts {
            [] => self.void(),
            [only] => *only,
            _ => Ty::new(unsafe { LLVMStructTypeInContext(self.raw(), raw_array(parts), parts.len() as u32, 0) }),
        }
    }

    /// The type of a global whose contents come later, through [`Val::fill`].
    pub fn unfinished(self) -> Ty<'p> {
        Ty::new(unsafe { LLVMStructCreateNamed(self.raw(), c"".as_ptr()) })
    }

    pub fn word(self, value: u64) -> Val<'p> {
        self.int(64).int(value)
    }

    pub fn bool(self, value: bool) -> Val<'p> {
        self.int(1).int(value.into())
    }

    pub fn null(self) -> Val<'p> {
        self.ptr().zero()
    }

    pub fn string(self, bytes: &[u8]) -> Val<'p> {
        Val::new(unsafe { LLVMConstStringInContext2(self.raw(), bytes.as_ptr().cast(), bytes.len(), 1) })
    }

    pub fn packed(self, parts: &[Val<'p>]) -> Val<'p> {
        Val::new(unsafe { LLVMConstStructInContext(self.raw(), raw_array(parts), parts.len() as u32, 1) })
    }

    pub fn offset(self, base: Val<'p>, bytes: u64) -> Val<'p> {
        Val::new(unsafe { LLVMConstGEP2(self.int(8).0, base.0, raw_array(&[self.word(bytes)]), 1) })
    }

    /// The 32-bit distance from `base` to `target`.
    pub fn distance(self, base: Val<'p>, target: Val<'p>) -> Val<'p> {
        let [base, target] = [base, target].map(|address| unsafe { LLVMConstPtrToInt(address.0, self.int(64).0) });
        Val::new(unsafe { LLVMConstTrunc(LLVMConstSub(target, base), self.int(32).0) })
    }

    pub fn address_in(self, address_space: u32, address: u64) -> Val<'p> {
        Val::new(unsafe { LLVMConstIntToPtr(self.word(address).0, self.ptr_in(address_space).0) })
    }

    fn attribute_kind(name: &str) -> u32 {
        let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
        assert_ne!(kind, 0, "LLVM has no attribute {name}");
        kind
    }

    pub fn attr(self, name: &str) -> Attr<'p> {
        self.int_attr(name, 0)
    }

    pub fn int_attr(self, name: &str, value: u64) -> Attr<'p> {
        Attr::new(unsafe { LLVMCreateEnumAttribute(self.raw(), Self::attribute_kind(name), value) })
    }

    pub fn type_attr(self, name: &str, ty: Ty<'p>) -> Attr<'p> {
        Attr::new(unsafe { LLVMCreateTypeAttribute(self.raw(), Self::attribute_kind(name), ty.0) })
    }

    pub fn string_attr(self, key: &str, value: &str) -> Attr<'p> {
        let (key_length, value_length) = (key.len() as u32, value.len() as u32);
        Attr::new(unsafe {
            LLVMCreateStringAttribute(self.raw(), key.as_ptr().cast(), key_length, value.as_ptr().cast(), value_length)
        })
    }

    /// Says that a 64-bit integer lies in `0..end`.
    pub fn range_attr(self, end: u64) -> Attr<'p> {
        Attr::new(unsafe { LLVMCreateConstantRangeAttribute(self.raw(), Self::attribute_kind("range"), 64, &0, &end) })
    }

    /// What a function does to the memory that its arguments point at, to memory that compiled
    /// code cannot reach, and to all the rest.
    pub fn memory_attr(self, arguments: Access, hidden: Access, other: Access) -> Attr<'p> {
        // Two bits for each of LLVM's places: arguments, inaccessible, errno, other and two for targets.
        let places = [arguments, hidden, other, other, other, other];
        self.int_attr("memory", places.iter().rev().fold(0, |bits, &access| bits << 2 | access as u64))
    }

    pub fn meta_string(self, text: &str) -> Meta<'p> {
        Meta::new(unsafe { LLVMMDStringInContext2(self.raw(), text.as_ptr().cast(), text.len()) })
    }

    pub fn meta_node(self, parts: &[Meta<'p>]) -> Meta<'p> {
        Meta::new(unsafe { LLVMMDNodeInContext2(self.raw(), raw_array(parts), parts.len()) })
    }

    /// Attaches `node` to an instruction or a global.
    pub fn annotate(self, value: Val<'p>, kind: &str, node: Meta<'p>) {
        let kind = self.0.get_kind_id(kind);
        unsafe {
            if LLVMIsAInstruction(value.0).is_null() {
                LLVMGlobalSetMetadata(value.0, kind, node.0);
            } else {
                LLVMSetMetadata(value.0, kind, LLVMMetadataAsValue(self.raw(), node.0));
            }
        }
    }

    pub fn append_block(self, function: Val<'p>, name: &std::ffi::CStr) -> Block<'p> {
        Block::new(unsafe { LLVMAppendBasicBlockInContext(self.raw(), function.0, name.as_ptr()) })
    }
}

#[derive(Clone, Copy)]
pub enum Access {
    None = 0,
    Read = 1,
    ReadWrite = 3,
}

impl<'p> Ty<'p> {
    pub fn function(self, params: &[Ty<'p>]) -> Ty<'p> {
        Ty::new(unsafe { LLVMFunctionType(self.0, raw_array(params), params.len() as u32, 0) })
    }

    pub fn variadic_function(self, params: &[Ty<'p>]) -> Ty<'p> {
        Ty::new(unsafe { LLVMFunctionType(self.0, raw_array(params), params.len() as u32, 1) })
    }

    pub fn int(self, value: u64) -> Val<'p> {
        Val::new(unsafe { LLVMConstInt(self.0, value & (u64::MAX >> 64u32.saturating_sub(self.bits())), 0) })
    }

    pub fn float(self, value: f64) -> Val<'p> {
        Val::new(unsafe { LLVMConstReal(self.0, value) })
    }

    pub fn zero(self) -> Val<'p> {
        Val::new(unsafe { LLVMConstNull(self.0) })
    }

    /// The width of an integer type.
    pub fn bits(self) -> u32 {
        unsafe { LLVMGetIntTypeWidth(self.0) }
    }

    pub fn is_float(self) -> bool {
        matches!(unsafe { LLVMGetTypeKind(self.0) }, LLVMTypeKind::LLVMFloatTypeKind | LLVMTypeKind::LLVMDoubleTypeKind)
    }

    /// Assembly with side effects, to be called with this function type.
    pub fn assembly(self, text: &str, constraints: &str) -> Val<'p> {
        let (text_start, constraints_start) = (text.as_ptr().cast(), constraints.as_ptr().cast());
        let dialect = LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        Val::new(unsafe {
            LLVMGetInlineAsm(self.0, text_start, text.len(), constraints_start, constraints.len(), 1, 0, dialect, 0)
        })
    }
}

impl<'p> Val<'p> {
    pub fn ty(self) -> Ty<'p> {
        Ty::new(unsafe { LLVMTypeOf(self.0) })
    }

    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    pub fn is_zero(self) -> bool {
        self.is_constant() && unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// The value of an integer constant, extended with zeros.
    pub fn as_int(self) -> Option<u64> {
        unsafe { (!LLVMIsAConstantInt(self.0).is_null()).then(|| LLVMConstIntGetZExtValue(self.0)) }
    }

    pub fn meta(self) -> Meta<'p> {
        Meta::new(unsafe { LLVMValueAsMetadata(self.0) })
    }

    pub fn set_align(self, align: u64) -> Self {
        unsafe { LLVMSetAlignment(self.0, align as u32) };
        self
    }

    pub fn add_incoming(self, value: Val<'p>, block: Block<'p>) {
        unsafe { LLVMAddIncoming(self.0, raw_array(&[value]), raw_array(&[block]), 1) };
    }
}
