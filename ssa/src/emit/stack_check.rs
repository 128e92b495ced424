//! The check ahead of a function's prologue, as in `docs/abi.md`.
//!
//! Frame sizes are known only after code generation, when LLVM reports them as warnings. They are
//! then patched into the checks, and verified for the functions that went without one.

use super::Error;
use crate::Program;
use crate::llvm::{Callee, Llvm, Val};
use inkwell::llvm_sys::LLVMDiagnosticSeverity::{LLVMDSNote, LLVMDSRemark};
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::module::Module;
use inkwell::targets::FileType;
use llgo_abi::{FunctionPrefix, RuntimeFn, UNCHECKED_FRAME_BYTES};
use object::{Object, ObjectSection, ObjectSymbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ffi::{CStr, c_void};
use std::mem::offset_of;

const INTEGER_ARGUMENT_REGISTERS: usize = 6;
const FLOAT_ARGUMENT_REGISTERS: usize = 8;
/// Where the check holds the negated frame size.
const DISPLACEMENT_OFFSET: usize = 4;
/// A leaf this short rarely spills more than an unchecked frame holds, and a longer one hardly notices a check.
const MAX_UNCHECKED_INSTRUCTIONS: usize = 200;

/// Generates the module's code, with checks in those of `functions` that need one.
pub fn generate<'p>(program: &'p Program<'p>, module: &Module<'p>, functions: &[Val<'p>]) -> Result<Vec<u8>, Error> {
    let llvm = program.llvm();
    let mut checked = FxHashSet::default();
    let mut to_check: Vec<_> = functions.iter().copied().filter(|&function| !is_small_leaf(function)).collect();
    functions.iter().for_each(|function| function.add_attrs(&[llvm.string_attr("warn-stack-size", "0")]));
    loop {
        for function in to_check {
            add_check(llvm, function);
            checked.insert(function.name());
        }
        let (mut code, frames) = generate_with_frame_sizes(program, module)?;
        let overflows =
            |name: String| !checked.contains(&name) && frames.get(&name) > Some(&(UNCHECKED_FRAME_BYTES as u64));
        to_check = functions.iter().copied().filter(|function| overflows(function.name())).collect();
        if to_check.is_empty() {
            patch_checks(&mut code, &checked, &frames)?;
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

fn add_check<'p>(llvm: Llvm<'p>, function: Val<'p>) {
    let params = function.params().into_iter().enumerate().filter(|&(index, _)| !function.has_own_register(index));
    let (floats, integers): (Vec<_>, Vec<_>) = params.partition(|(_, param)| param.ty().is_float());
    let on_stack = floats.len().saturating_sub(FLOAT_ARGUMENT_REGISTERS)
        + integers.len().saturating_sub(INTEGER_ARGUMENT_REGISTERS);

    let code = llgo_abi::stack_check(0, on_stack as u32 * 8);
    let (prefix, check) = code.split_at(size_of::<FunctionPrefix>());
    function.set_preamble(llvm.string(prefix), llvm.string(check));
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

fn patch_checks(code: &mut [u8], checked: &FxHashSet<String>, frames: &FxHashMap<String, u64>) -> Result<(), Error> {
    let file = object::File::parse(&*code)?;
    let mut patches = Vec::new();
    for symbol in file.symbols() {
        let name = symbol.name()?;
        let (Some(section), true) = (symbol.section_index(), checked.contains(name)) else { continue };
        let (start, _) = file.section_by_index(section)?.file_range().expect("code takes room in the file");
        // One word more holds the return address of the function's calls. A frame beyond the
        // largest stack only has to be reported as too large.
        let frame_bytes = (frames.get(name).unwrap_or(&0) + 8).min(i32::MAX as u64) as i32;
        patches.push(((start + symbol.address()) as usize, frame_bytes));
    }
    for (entry, frame_bytes) in patches {
        let size_field = entry - size_of::<FunctionPrefix>() + offset_of!(FunctionPrefix, frame_bytes);
        code[size_field..][..4].copy_from_slice(&frame_bytes.to_le_bytes());
        code[entry + DISPLACEMENT_OFFSET..][..4].copy_from_slice(&(-frame_bytes).to_le_bytes());
    }
    Ok(())
}
