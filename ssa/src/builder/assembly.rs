//! Calls of Go assembly that do without its thunk, on amd64.
//!
//! The caller builds ABI0's frame itself and gives up every register. So it saves the preserved ones once, where a thunk would at each call.

use super::{Builder, thread};
use crate::llvm::{IntCompare, Opcode, Val};
use crate::types::{ScalarKind, TypeId, Types, WORD};
use crate::{Expr, Function};
use llgo_abi::{ABI0_SUFFIX, Arch, FLOAT_ARGUMENTS, POISON, ThreadHeader};
use std::mem::offset_of;

/// `r14` and `r15` are left for the code's own use.
const INTEGERS: [&str; 12] = ["rax", "rdx", "rcx", "rsi", "rdi", "r8", "r9", "r10", "r11", "rbx", "r12", "r13"];

/// Each scalar of the arguments, and of the results, by its place in the frame.
fn places(types: &Types, signature: TypeId) -> Option<[Vec<(u64, ScalarKind)>; 2]> {
    let (frame, signature) = (types.stack_frame(signature), types.signature(signature));
    let of = |ty, start: u64| {
        Some(types.layout(ty).scalars.as_ref()?.iter().map(|part| (start + part.offset, part.kind)).collect::<Vec<_>>())
    };
    let params: Vec<_> =
        signature.params.iter().zip(frame.params).map(|(&param, start)| of(param, start)).collect::<Option<_>>()?;
    Some([params.concat(), of(types.tuple(&signature.results), frame.results)?])
}

fn is_float(kind: ScalarKind) -> bool {
    matches!(kind, ScalarKind::Float { .. })
}

/// `None` if there are too few.
fn registers(scalars: &[(u64, ScalarKind)]) -> Option<Vec<String>> {
    let (mut integers, mut floats) =
        (INTEGERS.iter().map(|name| name.to_string()), (0..FLOAT_ARGUMENTS).map(|number| format!("xmm{number}")));
    scalars.iter().map(|&(_, kind)| if is_float(kind) { floats.next() } else { integers.next() }).collect()
}

fn store(operand: usize, &(offset, kind): &(u64, ScalarKind)) -> String {
    let size = kind.size().ilog2() as usize;
    match is_float(kind) {
        true => format!("movs{} ${operand}, {offset}(%rsp)", if size == 2 { 's' } else { 'd' }),
        false => format!("mov ${{{operand}:{}}}, {offset}(%rsp)", ["b", "w", "k", "q"][size]),
    }
}

fn load(operand: usize, &(offset, kind): &(u64, ScalarKind)) -> String {
    let size = kind.size().ilog2() as usize;
    match is_float(kind) {
        true => format!("movs{} {offset}(%rsp), ${operand}", if size == 2 { 's' } else { 'd' }),
        false => format!(
            "{} {offset}(%rsp), ${{{operand}:{}}}",
            ["movzbl", "movzwl", "movl", "movq"][size],
            if size == 3 { 'q' } else { 'k' }
        ),
    }
}

impl<'p> Builder<'_, 'p> {
    /// Calls a function that has [`crate::ir::Pragmas::short_assembly`].
    pub fn call_assembly(&self, function: Function<'p>, args: &[Expr<'p>]) -> Vec<Expr<'p>> {
        let program = self.package.program;
        let fit =
            |[params, results]: [Vec<_>; 2]| Some([(registers(&params)?, params), (registers(&results)?, results)]);
        let Some([inputs, outputs]) =
            places(self.types, function.signature).and_then(fit).filter(|_| program.target().arch == Arch::Amd64)
        else {
            return self.call_function(function, args);
        };
        // A goroutine that has been asked to yield does so in the thunk's check.
        let limit = self.ir.address_of(thread::load(program, &self.ir, offset_of!(ThreadHeader, stack_limit)));
        let through_thunk =
            || self.call_function(function, args).iter().flat_map(|result| result.parts.to_vec()).collect();
        let directly = || self.call_in_place(function, args, &inputs, &outputs);
        let parts = self.choose_list(
            self.ir.compare(IntCompare::LLVMIntEQ, limit, self.word(POISON as u64)),
            Some(false),
            through_thunk,
            directly,
        );
        let tuple = Expr::new(self.types.tuple(&self.types.signature(function.signature).results), parts);
        (0..self.types.member_count(tuple.ty) as usize).map(|index| self.field(&tuple, index)).collect()
    }

    fn call_in_place(
        &self,
        function: Function<'p>,
        args: &[Expr<'p>],
        (input_registers, inputs): &(Vec<String>, Vec<(u64, ScalarKind)>),
        (output_registers, outputs): &(Vec<String>, Vec<(u64, ScalarKind)>),
    ) -> Vec<Val<'p>> {
        let (llvm, program) = (self.llvm, self.package.program);
        let is_narrow = |kind: ScalarKind| !is_float(kind) && kind.size() < WORD;
        let parts = args.iter().flat_map(|arg| arg.parts.iter()).zip(inputs);
        let mut operands: Vec<_> = parts
            .map(|(&part, &(_, kind))| if is_narrow(kind) { self.ir.resize(part, 64, false) } else { part })
            .collect();
        operands.push(self.package.c_symbol(&(function.value.name() + ABI0_SUFFIX)));

        let (room, saved_frame) = (
            self.types.stack_frame(function.signature).bytes.next_multiple_of(WORD),
            offset_of!(ThreadHeader, assembly_thunk_frame),
        );
        // The frame record is the one that a thunk would have.
        let mut lines = vec![format!("lea 1f(%rip), %r14\npush %r14\npush %rbp\nmov %rsp, %r15\nsub $${room}, %rsp")];
        lines.extend(inputs.iter().enumerate().map(|(index, scalar)| store(outputs.len() + index, scalar)));
        lines.push(match program.target().is_position_independent() {
            true => format!("mov %gs:{}, %r14\nmov %r15, {saved_frame}(%r14)", program.target().thread_slot()),
            false => format!("mov %r15, %gs:{saved_frame}"),
        });
        lines.push(format!("call ${{{}:P}}\n1: mov {room}(%rsp), %rbp", outputs.len() + inputs.len()));
        lines.extend(outputs.iter().enumerate().map(|(index, scalar)| load(index, scalar)));
        lines.push(format!("add $${}, %rsp", room + 2 * WORD));

        let others = ["r14", "r15", "memory", "flags", "fpsr", "dirflag"]
            .map(String::from)
            .into_iter()
            .chain(INTEGERS.map(String::from));
        let vectors = (0..32).map(|number| format!("xmm{number}")).chain((0..8).map(|number| format!("k{number}")));
        let clobbers =
            others.chain(vectors).filter(|name| !output_registers.contains(name)).map(|name| format!("~{{{name}}}"));
        let constraints = output_registers
            .iter()
            .map(|name| format!("={{{name}}}"))
            .chain(input_registers.iter().map(|name| format!("{{{name}}}")));
        let constraints: Vec<_> = constraints.chain(["X".into()]).chain(clobbers).collect();

        let wide_type =
            |&(_, kind): &(u64, ScalarKind)| if is_narrow(kind) { llvm.int(64) } else { program.scalar_type(kind) };
        let returned = llvm.returning(&outputs.iter().map(wide_type).collect::<Vec<_>>());
        let ty = returned.function(&operands.iter().map(|operand| operand.ty()).collect::<Vec<_>>());
        let call = self.ir.call(ty, ty.assembly(&lines.join("\n"), &constraints.join(",")), &operands);
        let narrow = |(value, &(_, kind)): (Val<'p>, &(u64, ScalarKind))| {
            if is_narrow(kind) { self.ir.cast(Opcode::LLVMTrunc, value, program.scalar_type(kind)) } else { value }
        };
        self.ir.results(call, outputs.len()).into_iter().zip(outputs).map(narrow).collect()
    }
}
