//! New variables.
//!
//! A small object comes from a call of `go:allocate`, which LLVM knows as an allocator of zeroed
//! memory. Only after optimisation does that function get its body, the pointer bump, and is inlined.

use super::{Builder, checks, thread};
use crate::ir::Linkage;
use crate::llvm::{Access, Emitter, Val};
use crate::types::{TypeId, TypeKind, WORD};
use crate::{Place, Program, runtime_fn};
use inkwell::module::Module;
use llgo_abi::{Cursor, MAX_SHAPE_BYTES, RuntimeFn, Shape, ThreadHeader};
use std::mem::offset_of;

/// Where an operation puts what it allocates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Heap,
    /// Nothing uses it after the function returns, or after the operation runs again.
    Stack,
}

const ALLOCATE: &str = "go:allocate";
/// LLVM's `allockind("alloc,zeroed")`.
const ALLOCATES_ZEROED: u64 = 1 | 16;
/// LLVM's `allocsize(1)`.
const SIZE_IS_SECOND_ARGUMENT: u64 = 1 << 32 | u32::MAX as u64;

impl<'p> Builder<'_, 'p> {
    /// A new zeroed variable.
    pub fn alloc(&self, ty: TypeId, storage: Storage) -> Place<'p> {
        let place = self.alloc_unzeroed(ty, storage);
        if storage == Storage::Stack {
            self.clear_elements(ty, place.address, self.word(1));
        }
        place
    }

    /// A new variable that the caller will write all of.
    pub fn alloc_unzeroed(&self, ty: TypeId, storage: Storage) -> Place<'p> {
        let size = self.types.size_of(ty);
        let address = match storage {
            _ if size == 0 => self.package.zero_base(),
            Storage::Stack => self.alloca(ty).address,
            Storage::Heap if size <= MAX_SHAPE_BYTES as u64 => self.allocate_shape(ty),
            Storage::Heap => self.allocate_repeated(ty, 1),
        };
        Place::new(ty, address)
    }

    /// An array is allocated by its elements, since its own pointer mask would grow with its length.
    fn allocate_repeated(&self, ty: TypeId, count: u64) -> Val<'p> {
        match self.types.structure(ty) {
            &TypeKind::Array(element, length) if self.types.has_pointers(ty) => {
                self.allocate_repeated(element, count * length)
            }
            _ if count == 1 => self.runtime(RuntimeFn::NewObject, &[self.package.allocation_layout(ty)]),
            _ => {
                let count = self.word(count);
                self.runtime(RuntimeFn::MakeSlice, &[self.package.allocation_layout(ty), count, count])
            }
        }
    }

    fn allocate_shape(&self, ty: TypeId) -> Val<'p> {
        let (llvm, module) = (self.llvm, &self.package.module);
        let size = self.types.size_of(ty).next_multiple_of(WORD);
        let pointers = self.types.pointer_mask(ty).first().copied().unwrap_or(0);
        let shape = self.package.shared_constant(&format!("shape:{size}.{pointers:x}"), |data| {
            data.word(size).word(pointers);
        });
        shape.set_section("go_shapes").set_align(align_of::<Shape>() as u64);

        let allocate = llvm.find(module, ALLOCATE).unwrap_or_else(|| {
            let allocate = llvm.add_function(module, ALLOCATE, llvm.ptr().function(&[llvm.ptr(), llvm.int(64)]));
            allocate.add_attrs(&[
                llvm.attr("nounwind"),
                llvm.attr("willreturn"),
                llvm.int_attr("allockind", ALLOCATES_ZEROED),
                llvm.int_attr("allocsize", SIZE_IS_SECOND_ARGUMENT),
                llvm.string_attr("alloc-family", "go"),
                llvm.memory_attr(Access::None, Access::ReadWrite, Access::None),
            ]);
            for attr in [llvm.attr("noalias"), llvm.attr("nonnull"), llvm.int_attr("align", WORD)] {
                allocate.add_result_attr(attr);
            }
            allocate
        });
        self.ir.call(allocate.value_type(), allocate, &[shape, self.word(size)])
    }
}

/// Gives `go:allocate` its body, for the always-inline pass to expand. Returns whether it is used.
pub fn define_inline_allocation<'p>(program: &'p Program<'p>, module: &Module<'p>) -> bool {
    let llvm = program.llvm();
    let Some(allocate) = llvm.find(module, ALLOCATE) else { return false };
    allocate.set_linkage(Linkage::Private).add_attrs(&[llvm.attr("alwaysinline")]);
    let [shape, size] = allocate.params()[..] else { unreachable!("it is declared with two parameters") };
    let [entry, bump, refill] = [c"entry", c"bump", c"refill"].map(|name| llvm.append_block(allocate, name));
    let ir = Emitter::new(llvm);

    ir.move_to(entry);
    let bias = thread::load(program, &ir, offset_of!(ThreadHeader, cursor_bias));
    let cursor = ir.wrapping_element(bias, 1, ir.address_of(shape));
    let [next_field, end_field] =
        [offset_of!(Cursor, next), offset_of!(Cursor, end)].map(|at| ir.offset(cursor, at as u64));
    let object = ir.load(llvm.ptr(), next_field);
    let next = ir.wrapping_element(object, 1, size);
    checks::expect(llvm, ir.branch(ir.at_most(next, ir.load(llvm.ptr(), end_field)), bump, refill), true);

    ir.move_to(bump);
    ir.store(next_field, next);
    ir.ret(&[object]);

    ir.move_to(refill);
    let slow = RuntimeFn::AllocShape;
    let call = ir.call(runtime_fn::function_type(llvm, slow), runtime_fn::declare(llvm, module, slow), &[shape]);
    runtime_fn::apply_convention(llvm, slow, call);
    ir.ret(&[call]);
    true
}
