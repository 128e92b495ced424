//! The retcon, retcon.once and async lowerings.

use crate::*;
use llgo_ssa::{Continuations, Storage};

pub fn continuations<'p>(
    package: &Package<'p>,
    buffer: Expr<'p>,
    buffer_size: u32,
    results: &[TypeId],
) -> Continuations<'p> {
    Continuations {
        buffer,
        buffer_size,
        buffer_align: 8,
        prototype: declare(package, "prototype", &[PTR, INT], results),
        allocate: declare(package, "allocate", &[INT], &[PTR]),
        deallocate: declare(package, "release", &[PTR], &[]),
    }
}

fn buffer<'p>(package: &Package<'p>, b: &Builder<'_, 'p>) -> Expr<'p> {
    b.alloc(package.program().types().array(INT, 16), Storage::Stack).pointer(PTR)
}

/// Yields its argument, and then the sum and the product with what it is given.
fn retcon<const BUFFER_SIZE: u32>(package: &Package) -> Built {
    let b = define(package, "combine", &[PTR, INT], &[PTR, INT]);
    let continuations = continuations(package, b.param(0), BUFFER_SIZE, &[PTR, INT]);
    let id = b.co_id_retcon(&continuations)?;
    let given = b.co_suspend_retcon(id, &[b.param(1)])?.remove(0);
    b.co_suspend_retcon(id, &[b.bin_op(BinOp::Add, &b.param(1), &given)])?;
    b.co_suspend_retcon(id, &[b.bin_op(BinOp::Mul, &b.param(1), &given)])?;
    b.co_end_retcon(id)?;

    let main = define(package, "main", &[], &[INT]);
    let buffer = buffer(package, &main);
    let mut step = main.call_function(main.co_prepare_retcon(b.function()), &[buffer.clone(), int(package, 7)]);
    let mut digits = int(package, 0);
    for _ in 0..3 {
        digits = append(package, &main, &digits, &step[1]);
        step =
            main.call_continuation(continuations.prototype.signature, &step[0], &[buffer.clone(), int(package, 5)])?;
    }
    let last_continuation = main.convert(TypeId::UINTPTR, &step[0], Storage::Heap).retyped(INT);
    main.ret(&[append(package, &main, &digits, &last_continuation)]);
    Ok(())
}

#[test]
fn retcon_passes_values_both_ways() {
    assert_golden("retcon", retcon::<128>);
    assert_result(retcon::<128>, 7_12_35_00);
}

#[test]
fn retcon_allocates_only_a_frame_that_does_not_fit() {
    assert_result(retcon::<8>, 7_12_35_00);
    assert_eq!(run(OptLevel::O0, retcon::<8>), Outcome { result: 7_12_35_00, allocated: 1, freed: 1 });
    assert_eq!(run(OptLevel::O0, retcon::<128>).allocated, 0);
}

fn retcon_once(package: &Package) -> Built {
    let b = define(package, "lend", &[PTR, INT], &[PTR, INT]);
    let continuations = continuations(package, b.param(0), 128, &[INT, INT]);
    let id = b.co_id_retcon_once(&continuations)?;
    let given = b.co_suspend_retcon_once(id, &[b.param(1)])?.remove(0);
    let results = [BinOp::Add, BinOp::Mul].map(|op| b.bin_op(op, &b.param(1), &given));
    b.co_end_retcon_once(id, b.co_end_results(id, &results)?)?;

    let main = define(package, "main", &[], &[INT]);
    let buffer = buffer(package, &main);
    let first = main.call_function(main.co_prepare_retcon(b.function()), &[buffer.clone(), int(package, 7)]);
    let last = main.call_continuation(continuations.prototype.signature, &first[0], &[buffer, int(package, 5)])?;
    main.ret(&[last.iter().fold(first[1].clone(), |digits, next| append(package, &main, &digits, next))]);
    Ok(())
}

#[test]
fn retcon_once_ends_with_results() {
    assert_golden("retcon_once", retcon_once);
    assert_result(retcon_once, 7_12_35);
}

/// A context starts with the code to resume and a value.
fn async_lowering(package: &Package) -> Built {
    let types = package.program().types();
    let context = types.pointer(types.tuple(&[PTR, INT]));
    let identity = define(package, "identity", &[PTR], &[PTR]);
    identity.ret(&[identity.param(0)]);
    let publish = define(package, "publish", &[context, PTR, INT], &[]);
    for field in 0..2 {
        publish.store(publish.field_addr(publish.deref_unchecked(&publish.param(0)), field), &publish.param(field + 1));
    }
    publish.ret(&[]);

    let b = define(package, "multiply", &[INT, context], &[]);
    let pointer = package.new_async_function_pointer(b.function(), 16);
    let id = b.co_id_async(pointer, 1, 8)?;
    let resume = b.co_async_resume(id)?;
    let args = [b.param(1), resume.address(), b.param(0)];
    let given = b.co_suspend_async(resume, &[context, INT], identity.function(), publish.function(), &args)?;
    let args = [given[0].clone(), package.program().nil(PTR), b.bin_op(BinOp::Mul, &b.param(0), &given[1])];
    b.co_end_async(id, Some((publish.function(), &args)))?;

    let main = define(package, "main", &[], &[INT]);
    let size = main.convert(INT, &main.co_async_context_size(pointer), Storage::Heap);
    let allocate = declare(package, "allocate", &[INT], &[PTR]);
    let memory = main.call_function(allocate, std::slice::from_ref(&size))[0].retyped(context);
    let field = |index| main.load(main.field_addr(main.deref_unchecked(&memory), index));
    main.call_function(main.co_prepare_async(b.function()), &[int(package, 7), memory.clone()]);
    let digits = append(package, &main, &size, &field(1));
    main.call_continuation(types.func(&[context, INT], &[]), &field(0), &[memory.clone(), int(package, 5)])?;
    main.ret(&[append(package, &main, &digits, &field(1))]);
    Ok(())
}

#[test]
fn async_keeps_its_frame_in_the_context() {
    assert_golden("async", async_lowering);
    assert_result(async_lowering, 24_07_35);
}
