//! The check ahead of a function's prologue, as in `docs/abi.md`.
//!
//! Frame sizes are known only after code generation, when LLVM reports them as warnings. They are
//! then patched into the checks, and verified for the functions that went without one.

use super::Error;
use crate::Program;
use crate::llvm::{Callee, Val};
use inkwell::llvm_sys::LLVMDiagnosticSeverity::{LLVMDSNote, LLVMDSRemark};
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::module::Module;
use inkwell::targets::FileType;
use llgo_abi::{FLOAT_ARGUMENTS, FrameSizes, RuntimeFn, StackCheck, UNCHECKED_FRAME_BYTES};
use object::{Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashMap;
use std::ffi::{CStr, c_void};

/// A leaf this short rarely spills more than an unchecked frame holds, and a longer one hardly notices a check.
const MAX_UNCHECKED_INSTRUCTIONS: usize = 200;

/// Generates the module's code, with checks in those of `functions` that need one.
pub fn generate<'p>(program: &'p Program<'p>, module: &Module<'p>, functions: &[Val<'p>]) -> Result<Vec<u8>, Error> {
    let llvm = program.llvm();
    let names: Vec<_> = functions.iter().map(|function| function.name()).collect();
    let mut checks: Vec<_> =
        functions.iter().map(|&function| (!is_small_leaf(function)).then(|| check_for(program, function, 0))).collect();
    functions.iter().for_each(|function| function.add_attrs(&[llvm.string_attr("warn-stack-size", "0")]));
    loop {
        for (function, check) in functions.iter().zip(&checks) {
            check.iter().for_each(|it| function.set_preamble(llvm.string(&it.prefix), llvm.string(&it.check)));
        }
        let (mut code, frames) = generate_with_frame_sizes(program, module)?;
        let mut has_room = true;
        for ((&function, name), check) in functions.iter().zip(&names).zip(&mut checks) {
            let frame_bytes = frames.get(name).copied().unwrap_or(0);
            if check.is_some() || frame_bytes > UNCHECKED_FRAME_BYTES as u64 {
                let exact = check_for(program, function, frame_bytes);
                has_room &= check.as_ref().is_some_and(|placed| placed.check.len() == exact.check.len());
                *check = Some(exact);
            }
        }
        if has_room {
            let checks = names.iter().zip(&checks).filter_map(|(name, check)| Some((&**name, check.as_ref()?)));
            patch_checks(&mut code, &checks.collect())?;
            return Ok(code);
        }
    }
}

fn is_small_leaf(function: Val) -> bool {
    let mut slot_bytes = 0;
    for (count, instr) in function.blocks().flat_map(|block| block.instructions()).enumerate() {
        slot_bytes += instr.frame_slot_bytes().unwrap_or(0);
        let calls_go = match instr.callee() {
            None | Some(Callee::Inline) => false,
            Some(Callee::Function(callee)) => !cannot_recurse_unchecked(&callee.name()),
            Some(Callee::Unknown) => true,
        };
        if calls_go || count > MAX_UNCHECKED_INSTRUCTIONS || slot_bytes > UNCHECKED_FRAME_BYTES as u64 / 2 {
            return false;
        }
    }
    true
}

fn cannot_recurse_unchecked(symbol: &str) -> bool {
    let panics = [RuntimeFn::PanicNil, RuntimeFn::PanicBounds, RuntimeFn::PanicFault, RuntimeFn::PanicNilReceiver];
    symbol == "bcmp" || panics.iter().any(|panic| panic.symbol() == symbol)
}

fn check_for(program: &Program, function: Val, frame_bytes: u64) -> StackCheck {
    let params = function.params().into_iter().enumerate().filter(|&(index, _)| !function.has_own_register(index));
    let (floats, integers): (Vec<_>, Vec<_>) = params.partition(|(_, param)| param.ty().is_float());
    let on_stack = floats.len().saturating_sub(FLOAT_ARGUMENTS)
        + integers.len().saturating_sub(program.target().arch.integer_arguments());
    // One word more holds the return address of the function's calls. A frame beyond the
    // largest stack only has to be reported as too large.
    let frame_bytes = (frame_bytes + 8).min(i32::MAX as u64) as u32;
    StackCheck::new(program.target(), FrameSizes { frame_bytes, stack_argument_bytes: on_stack as u32 * 8 })
}

fn generate_with_frame_sizes(program: &Program, module: &Module) -> Result<(Vec<u8>, FxHashMap<String, u64>), Error> {
    extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, messages: *mut c_void) {
        // SAFETY: `messages` is the vector below, which nothing else touches while the handler is set.
        unsafe {
            if matches!(LLVMGetDiagInfoSeverity(diagnostic), LLVMDSRemark | LLVMDSNote) {
                return;
            }
            let text = LLVMGetDiagInfoDescription(diagnostic);
            (*messages.cast::<Vec<String>>()).push(CStr::from_ptr(text).to_string_lossy().into_owned());
            LLVMDisposeMessage(text);
        }
    }
    let mut messages = Vec::<String>::new();
    // SAFETY: the handler is removed before `messages` is used again.
    unsafe { LLVMContextSetDiagnosticHandler(program.context.raw(), Some(record), (&raw mut messages).cast()) };
    let code = program.machine.write_to_memory_buffer(module, FileType::Object);
    // SAFETY: no handler needs no data.
    unsafe { LLVMContextSetDiagnosticHandler(program.context.raw(), None, std::ptr::null_mut()) };

    let parse = |message: &String| {
        let (size, rest) = message.split_once("stack frame size (")?.1.split_once(')')?;
        Some((rest.split_once("in function '")?.1.strip_suffix('\'')?.to_owned(), size.parse().ok()?))
    };
    let frames = messages.iter().map(|message| parse(message).ok_or_else(|| Error::Codegen(message.clone())));
    Ok((
        code.map_err(|message| Error::Codegen(message.to_string()))?.as_slice().to_vec(),
        frames.collect::<Result<_, _>>()?,
    ))
}

fn patch_checks(code: &mut [u8], checks: &FxHashMap<&str, &StackCheck>) -> Result<(), Error> {
    let file = object::File::parse(&*code)?;
    let mut patches = Vec::new();
    for symbol in file.symbols() {
        let (Some(section), Some(check)) = (symbol.section_index(), checks.get(symbol.name()?)) else { continue };
        let (start, _) = file.section_by_index(section)?.file_range().expect("code takes room in the file");
        patches.push(((start + symbol.address()) as usize, check));
    }
    for (entry, StackCheck { prefix, check }) in patches {
        code[entry - prefix.len()..entry].copy_from_slice(prefix);
        code[entry..][..check.len()].copy_from_slice(check);
    }
    Ok(())
}
