//! Where each part of a signature's arguments and results travels, by the rules of `docs/abi.md`.
//!
//! `reflect` is built for a machine without argument registers, so it lays out a *frame*: the
//! arguments like the fields of a struct, and from the next whole word the results likewise.

use crate::arch::INTEGER_ARGUMENTS;
use crate::types::{Kind, Type};
use alloc::vec::Vec;
use core::ops::Range;
use llgo_abi::{FLOAT_ARGUMENTS, MAX_VALUE_SCALARS, RESULT_REGISTERS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Bool,
    Unsigned,
    Signed,
    Float,
    /// A whole value, whose address is passed.
    InMemory,
}

#[derive(Clone, Copy)]
pub enum Place {
    Integer(usize),
    Float(usize),
    Stack(usize),
}

/// A piece of the frame that travels as one word.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: usize,
    pub bytes: usize,
    pub form: Form,
}

pub struct Plan {
    pub arguments: Vec<(Part, Place)>,
    pub stack_bytes: usize,
    /// Empty when the results are in memory.
    pub results: Vec<(Part, Place)>,
    /// Where the results are in the frame, unless they come back in registers.
    pub results_in_memory: Range<usize>,
}

/// Appends the scalars of a value, and gives up once the list is longer than any that is passed as such.
fn push_scalars(type_: &Type, offset: usize, parts: &mut Vec<Part>) {
    let mut push = |count: usize, form| {
        let bytes = type_.size / count;
        parts.extend((0..count).map(|index| Part { offset: offset + index * bytes, bytes, form }));
    };
    match type_.kind() {
        _ if type_.size == 0 => {}
        Kind::Bool => push(1, Form::Bool),
        Kind::Float32 | Kind::Float64 => push(1, Form::Float),
        Kind::Complex64 | Kind::Complex128 => push(2, Form::Float),
        Kind::String | Kind::Interface | Kind::Slice => push(type_.size / 8, Form::Unsigned),
        Kind::Array => {
            let element = type_.element();
            for index in 0..type_.array_len() {
                if parts.len() > MAX_VALUE_SCALARS {
                    break;
                }
                push_scalars(element, offset + index * element.size, parts);
            }
        }
        Kind::Struct => type_.fields().iter().for_each(|field| push_scalars(field.type_, offset + field.offset, parts)),
        kind => push(1, if kind.is_signed() { Form::Signed } else { Form::Unsigned }),
    }
}

/// Gives out the registers of each class in order, and then words of stack.
fn assign(parts: Vec<Part>, integer_limit: usize, float_limit: usize) -> (Vec<(Part, Place)>, usize) {
    let (mut integers, mut floats) = ((0..integer_limit).map(Place::Integer), (0..float_limit).map(Place::Float));
    let mut stack_words = 0;
    let placed = parts.into_iter().map(|part| {
        let register = if part.form == Form::Float { floats.next() } else { integers.next() };
        let place = register.unwrap_or_else(|| {
            stack_words += 1;
            Place::Stack(stack_words - 1)
        });
        (part, place)
    });
    (placed.collect(), stack_words * 8)
}

/// Lays out values from `end` on, and moves `end` past them.
fn lay_out(types: &[&Type], end: &mut usize, mut visit: impl FnMut(&Type, usize)) {
    for type_ in types {
        let offset = end.next_multiple_of(type_.align.into());
        visit(type_, offset);
        *end = offset + type_.size;
    }
}

impl Plan {
    /// A receiver is the data word of an interface. Runs on the system stack.
    pub fn new(function: &Type, has_receiver: bool) -> Self {
        let (params, results) = function.signature();
        let mut parts = Vec::from_iter(has_receiver.then_some(Part { offset: 0, bytes: 8, form: Form::Unsigned }));
        let mut end = parts.len() * 8;
        lay_out(params, &mut end, |type_, offset| {
            let mut scalars = Vec::new();
            push_scalars(type_, offset, &mut scalars);
            if scalars.len() > MAX_VALUE_SCALARS {
                scalars = alloc::vec![Part { offset, bytes: type_.size, form: Form::InMemory }];
            }
            parts.extend(scalars);
        });
        let (arguments, stack_bytes) = assign(parts, INTEGER_ARGUMENTS, FLOAT_ARGUMENTS);

        let (start, mut parts) = (end.next_multiple_of(8), Vec::new());
        end = start;
        lay_out(results, &mut end, |type_, offset| push_scalars(type_, offset, &mut parts));
        match assign(parts, RESULT_REGISTERS, RESULT_REGISTERS) {
            (results, 0) => Self { arguments, stack_bytes, results, results_in_memory: start..start },
            _ => Self { arguments, stack_bytes, results: Vec::new(), results_in_memory: start..end },
        }
    }
}
