//! What a debugger is told about a function's variables.
//!
//! It lies beside the code, so that no pass sees a use that the program does not have. Each instruction's
//! position has a [`View`], which goes wherever the instruction is moved or copied. A value that the passes
//! remove is reported as optimised out.

use super::{Pos, Reg, Value};
use crate::types::TypeId;
use serde::{Deserialize, Serialize};

/// How things stand when an instruction starts. Both numbers count from 1, and 0 is the start of the function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View {
    /// The latest of [`Variables::assignments`] that every path has passed.
    pub assignment: u16,
    /// The innermost of [`Variables::scopes`].
    pub scope: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variables {
    /// Where each block with variables starts. The view gives the block around it, which comes earlier.
    pub scopes: Vec<Pos>,
    /// Parameters are in their order.
    pub declared: Vec<Variable>,
    pub assignments: Vec<Assignment>,
    /// Each variable must be readable throughout its scope, at the price of code. The helper leaves it unset.
    pub must_be_kept: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub is_parameter: bool,
    pub pos: Pos,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    /// As in a [`View`]. It is lower than this one's own number.
    pub previous: u16,
    /// An index into [`Variables::declared`].
    pub variable: u32,
    /// The variable's new value or its new address, as the type tells.
    pub value: Option<Value>,
    /// Of the statement. A parameter or a phi has none.
    pub pos: Option<Pos>,
}

impl Variables {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.assignments.iter_mut().flat_map(|assignment| &mut assignment.value)
    }

    pub fn registers_mut(&mut self) -> impl Iterator<Item = &mut Reg> {
        self.values_mut().filter_map(|value| if let Value::Reg(reg) = value { Some(reg) } else { None })
    }

    /// The registers that must be computed even if no instruction uses them.
    pub fn kept_registers(&self) -> impl Iterator<Item = Reg> {
        let assignments = if self.must_be_kept { &self.assignments[..] } else { &[] };
        assignments.iter().filter_map(|assignment| assignment.value.as_ref()?.reg())
    }
}
