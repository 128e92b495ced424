//! The calling convention of `docs/abi.md`, as LLVM signatures and attributes.

use crate::Program;
use crate::llvm::{Attr, Ty, Val};
use crate::types::{ScalarKind, TypeId};
use llgo_abi::RESULT_REGISTERS;

/// How a func type is called. The parameters are the address for the results if there is one,
/// the arguments, and the func value if it is passed. That comes last so that LLVM can drop it
/// when it finds that an indirect call reaches a plain function.
pub struct Convention<'p> {
    pub function_type: Ty<'p>,
    /// The results as a tuple.
    pub results: TypeId,
    pub results_in_memory: bool,
    param_attrs: Vec<(usize, Attr<'p>)>,
}

impl<'p> Convention<'p> {
    pub fn new(program: &'p Program<'p>, func_type: TypeId, with_context: bool) -> Self {
        let (types, llvm) = (program.types(), program.llvm());
        let signature = types.signature(func_type);
        let results = types.tuple(&signature.results);
        let in_registers = types.layout(results).scalars.as_ref().filter(|scalars| {
            let floats = scalars.iter().filter(|scalar| matches!(scalar.kind, ScalarKind::Float { .. })).count();
            floats <= RESULT_REGISTERS && scalars.len() - floats <= RESULT_REGISTERS
        });

        let (mut params, mut param_attrs) = (Vec::new(), Vec::new());
        let mut add = |ty: Ty<'p>, attrs: &[Attr<'p>]| {
            param_attrs.extend(attrs.iter().map(|&attr| (params.len(), attr)));
            params.push(ty);
        };
        let private_memory = |ty| {
            let whole = llvm.int_attr("dereferenceable", types.size_of(ty));
            [llvm.attr("noalias"), llvm.int_attr("captures", 0), whole]
        };
        if in_registers.is_none() {
            let sret = llvm.type_attr("sret", llvm.bytes(types.size_of(results)));
            add(llvm.ptr(), &[&[sret], &private_memory(results)[..]].concat());
        }
        for &param in &signature.params {
            let Some(scalars) = &types.layout(param).scalars else {
                add(llvm.ptr(), &[&[llvm.attr("readonly")], &private_memory(param)[..]].concat());
                continue;
            };
            for scalar in scalars {
                let attr = match scalar.kind {
                    ScalarKind::Int { bits: ..32, signed: true } => Some(llvm.attr("signext")),
                    ScalarKind::Int { bits: ..32, .. } | ScalarKind::Bool => Some(llvm.attr("zeroext")),
                    ScalarKind::Length => Some(llvm.range_attr(LENGTH_LIMIT)),
                    _ => None,
                };
                add(program.scalar_type(scalar.kind), attr.as_slice());
            }
        }
        if with_context {
            add(llvm.ptr(), &[llvm.attr("nest")]);
        }

        let returned: Vec<_> =
            in_registers.into_iter().flatten().map(|scalar| program.scalar_type(scalar.kind)).collect();
        let function_type = llvm.returning(&returned).function(&params);
        Self { function_type, results, results_in_memory: in_registers.is_none(), param_attrs }
    }

    /// Marks a function or a call.
    pub fn apply(&self, target: Val<'p>) {
        target.use_go_convention();
        self.param_attrs.iter().for_each(|&(param, attr)| target.add_param_attr(param, attr));
    }
}

/// No length reaches this. A slice of zero-size elements can come right up to it.
pub const LENGTH_LIMIT: u64 = 1 << 63;
