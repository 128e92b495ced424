//! Defer, panic and recover.
//!
//! A function that defers links a record into its goroutine's list, where a panic finds the calls
//! from below. If one of them may recover, the function also marks a point to resume at, in the
//! manner of `setjmp`. LLVM sees no unwinding.

use super::{Builder, Storage, thread};
use crate::llvm::Val;
use crate::types::{TypeId, WORD};
use crate::{BasicBlock, Expr};
use llgo_abi::{DeferFrame, DeferredCall, GoroutineHeader, JumpBuffer, ResumePoint, RuntimeFn, ThreadHeader};
use std::mem::offset_of;

const INNERMOST: usize = offset_of!(GoroutineHeader, defer_frame);
const CALLS: usize = offset_of!(DeferFrame, calls);

impl<'p> Builder<'_, 'p> {
    pub(super) fn defer_frame(&self) -> Val<'p> {
        *self.defer_frame.get_or_init(|| self.frame_slot(size_of::<DeferFrame>() as u64, WORD))
    }

    fn goroutine(&self) -> Val<'p> {
        thread::load(self.package.program, &self.ir, offset_of!(ThreadHeader, goroutine))
    }

    /// Prepares for [`Builder::defer`]. Every return that follows needs [`Builder::run_defers`]
    /// or [`Builder::leave_defers`] first.
    pub fn enter_defers(&self) {
        self.store_word(self.defer_frame(), CALLS, self.llvm.null());
        self.store_word(self.defer_frame(), offset_of!(DeferFrame, resume), self.llvm.null());
        self.link_defers();
    }

    /// Undoes [`Builder::leave_defers`], on whichever goroutine has resumed a coroutine.
    pub fn link_defers(&self) {
        let (frame, goroutine) = (self.defer_frame(), self.goroutine());
        self.store_word(frame, offset_of!(DeferFrame, outer), self.load_word(goroutine, INNERMOST));
        self.store_word(goroutine, INNERMOST, frame);
    }

    /// Lets deferred calls recover, after which the function goes on at `block`. That block may
    /// use no values but `variables`, the addresses of the results.
    pub fn set_recover(&self, block: BasicBlock<'p>, variables: &[Expr<'p>]) {
        // LLVM must not think that it knows what they hold after the second return.
        variables.iter().for_each(|variable| self.keep_alive(variable));
        let point = *self.resume_point.get_or_init(|| self.frame_slot(size_of::<ResumePoint>() as u64, WORD));
        self.keep_out_of_coroutine_frame(point);
        self.store_word(self.defer_frame(), offset_of!(DeferFrame, resume), point);
        let [recovered, first_time] = [c"recovered", c"ok"].map(|name| self.new_block(name));
        let branch = self.ir.branch(self.runtime(RuntimeFn::MarkResume, &[point]), recovered, first_time);
        super::checks::expect(self.llvm, branch, false);
        self.ir.move_to(recovered);
        self.run_defers();
        self.jump(block);
        self.ir.move_to(first_time);
    }

    /// llgo's `sigjmpbuf`: room in the frame for [`Builder::set_jump`].
    pub fn jump_buffer(&self) -> Expr<'p> {
        Expr::new(TypeId::UNSAFE_POINTER, [self.frame_slot(size_of::<JumpBuffer>() as u64, WORD)])
    }

    /// llgo's `sigsetjmp`: zero, and later the `int32` that `runtime.longJump` is given.
    pub fn set_jump(&self, buffer: &Expr<'p>) -> Expr<'p> {
        let buffer = buffer.scalar();
        self.store_word(buffer, offset_of!(JumpBuffer, defer_frame), self.load_word(self.goroutine(), INNERMOST));
        let value = || [self.ir.address_of(self.load_word(buffer, offset_of!(JumpBuffer, value)))];
        let [value] = self.choose(self.runtime(RuntimeFn::MarkResume, &[buffer]), None, value, || [self.word(0)]);
        Expr::new(TypeId::INT32, [self.ir.resize(value, 32, false)])
    }

    /// Defers a call of a `func()`. `storage` is for the record of the call.
    pub fn defer(&self, function: &Expr<'p>, storage: Storage) {
        let frame = self.defer_frame();
        if storage == Storage::Heap {
            self.runtime(RuntimeFn::DeferOnHeap, &[frame, function.scalar()]);
            return;
        }
        let call = self.frame_slot(size_of::<DeferredCall>() as u64, WORD);
        self.store_word(call, offset_of!(DeferredCall, earlier), self.load_word(frame, CALLS));
        self.store_word(call, offset_of!(DeferredCall, function), function.scalar());
        self.store_word(frame, CALLS, call);
    }

    /// Defers a call in the function that `stack`, its [`crate::ir::Builtin::DeferStack`], came from.
    pub fn defer_on(&self, stack: &Expr<'p>, function: &Expr<'p>) {
        self.runtime(RuntimeFn::DeferOnHeap, &[stack.scalar(), function.scalar()]);
    }

    /// Forgets the latest deferred call, so that the function can make it directly.
    pub fn pop_defer(&self) {
        let frame = self.defer_frame();
        self.store_word(frame, CALLS, self.load_word(self.load_word(frame, CALLS), offset_of!(DeferredCall, earlier)));
    }

    /// Forgets all of the function's deferred calls.
    pub fn leave_defers(&self) {
        self.store_word(self.goroutine(), INNERMOST, self.load_word(self.defer_frame(), offset_of!(DeferFrame, outer)));
    }

    pub fn run_defers(&self) {
        self.runtime(RuntimeFn::RunDefers, &[self.defer_frame()]);
        self.leave_defers();
    }

    /// Panics with an empty interface, and ends the block.
    pub fn panic(&self, value: &Expr<'p>) {
        self.runtime(RuntimeFn::Panic, &value.parts);
        self.unreachable();
    }

    /// Reports an iterator that broke the rules of range-over-func, and ends the block.
    pub fn panic_range_state(&self, state: u8) {
        self.runtime(RuntimeFn::PanicRangeState, &[self.word(state.into())]);
        self.unreachable();
    }

    pub fn recover(&self) -> Expr<'p> {
        Expr::new(self.types.any(), self.runtime_pair(RuntimeFn::Recover, &[]))
    }
}
