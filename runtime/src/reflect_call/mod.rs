//! `reflect.Value.Call`, `MakeFunc` and method values: moving words between `reflect`'s frames and
//! the registers of compiled code, in both directions.
//!
//! No safe point lies between a call and the moves on either side of it, and the registers' copy
//! is on the stack. So the collector sees every pointer, although the words have no types.

mod plan;

use crate::arch::{Registers, dynamic_call};
use crate::stack::on_system_stack;
use crate::types::{Type, read_integer};
use alloc::boxed::Box;
use llgo_abi::Closure;
use plan::{Form, Part, Place, Plan};

unsafe extern "C" {
    #[link_name = "reflect.bridgeMakeFunc"]
    pub fn bridge_make_func(function: *const Closure, registers: *mut Registers);
    #[link_name = "reflect.bridgeMethodValue"]
    pub fn bridge_method_value(function: *const Closure, registers: *mut Registers);
}

/// A call from `reflect` to a func value.
#[repr(C)]
pub struct Call {
    function: *const Closure,
    plan: &'static Plan,
    frame: *mut u8,
}

impl Registers {
    fn word(&mut self, place: Place) -> *mut u64 {
        match place {
            Place::Integer(index) => &raw mut self.integers[index],
            Place::Float(index) => &raw mut self.floats[index],
            Place::Stack(index) => self.stack.wrapping_add(index),
        }
    }

    /// The frame and the stack words must be those of the plan that `moves` come from.
    unsafe fn load(&mut self, moves: &[(Part, Place)], frame: *mut u8) {
        for &(Part { offset, bytes, form }, place) in moves {
            // SAFETY: the plan keeps within both.
            unsafe {
                let at = frame.add(offset);
                *self.word(place) =
                    if form == Form::InMemory { at as u64 } else { read_integer(at, bytes, form == Form::Signed) };
            }
        }
    }

    /// The reverse of [`Self::load`].
    unsafe fn store(&mut self, moves: &[(Part, Place)], frame: *mut u8) {
        for &(Part { offset, bytes, form }, place) in moves {
            // SAFETY: the plan keeps within both. A word's low bytes come first on all our targets.
            unsafe {
                let (at, word) = (frame.add(offset), self.word(place));
                match (form, bytes) {
                    (Form::InMemory, _) => at.copy_from_nonoverlapping(*word as *const u8, bytes),
                    (Form::Bool, _) => *at = *word as u8 & 1,
                    (_, 8) => *at.cast() = *word,
                    _ => at.copy_from_nonoverlapping(word.cast(), bytes),
                }
            }
        }
    }
}

#[unsafe(export_name = "reflect.newCallPlan")]
extern "C" fn new_plan(function: &Type, has_receiver: bool) -> &'static Plan {
    on_system_stack(|| Box::leak(Box::new(Plan::new(function, has_receiver))))
}

#[unsafe(export_name = "reflect.callWithPlan")]
unsafe extern "C" fn call(plan: &'static Plan, function: *const Closure, frame: *mut u8) {
    let caller = match plan.stack_bytes {
        ..=128 => dynamic_call::call::<128>,
        129..=4096 => dynamic_call::call::<4096>,
        // Enough for the 65,535 parameters that a func type can have, of eight scalars each.
        _ => dynamic_call::call::<{ 4 << 20 }>,
    };
    // SAFETY: `reflect` has filled a frame for the function's signature, and the caller has room for it.
    unsafe { caller(&Call { function, plan, frame }) }
}

pub unsafe extern "C" fn load_arguments(call: &Call, registers: &mut Registers) {
    registers.results = call.frame.wrapping_add(call.plan.results_in_memory.start);
    // SAFETY: the frame is the plan's, and the caller made room for its stack words.
    unsafe { registers.load(&call.plan.arguments, call.frame) }
}

pub unsafe extern "C" fn store_results(call: &Call, registers: &mut Registers) {
    // SAFETY: the frame is the plan's.
    unsafe { registers.store(&call.plan.results, call.frame) }
}

/// Fills a frame with the arguments that a stub has received.
#[unsafe(export_name = "reflect.receiveArguments")]
unsafe extern "C" fn receive_arguments(plan: &Plan, registers: &mut Registers, frame: *mut u8) {
    // SAFETY: the stub was called with the plan's signature.
    unsafe { registers.store(&plan.arguments, frame) }
}

/// Takes from a frame the results with which a stub will return.
#[unsafe(export_name = "reflect.returnResults")]
unsafe extern "C" fn return_results(plan: &Plan, registers: &mut Registers, frame: *mut u8) {
    let in_memory = &plan.results_in_memory;
    // SAFETY: the stub was called with the plan's signature, so with room for any results in memory.
    unsafe {
        registers.results.copy_from_nonoverlapping(frame.add(in_memory.start), in_memory.len());
        registers.load(&plan.results, frame);
    }
}
