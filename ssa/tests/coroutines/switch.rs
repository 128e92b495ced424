//! The switch lowering.

use crate::*;
use llgo_ssa::{BasicBlock, CoId, Function, PromiseLayout, Storage, Switch};

const PROMISE: PromiseLayout = PromiseLayout { ty: INT, align: 8 };

/// `func(n int)`, which yields `n` and `2*n`, and returns `3*n`.
fn multiples<'p>(package: &Package<'p>, layout: PromiseLayout) -> Result<Function<'p>, CoroutineRule> {
    let b = define(package, "multiples", &[INT], &[PTR]);
    assert!(!b.is_async());
    b.begin_async(layout)?;
    assert!(b.is_async() && b.async_token().is_ok());
    b.co_yield(&b.param(0))?;
    let twice = b.bin_op(BinOp::Add, &b.param(0), &b.param(0));
    b.co_yield(&twice)?;
    b.co_return(Some(&b.bin_op(BinOp::Add, &twice, &b.param(0))))?;
    b.end_async()?;
    Ok(b.function())
}

/// A `main` that appends each promise of `coroutine(7)`, up to the final one, and destroys it.
fn drain<'p>(package: &Package<'p>, coroutine: Function<'p>) -> Built {
    let b = define(package, "main", &[], &[INT]);
    let handle = b.co_handle(&b.call_function(coroutine, &[int(package, 7)])[0], PROMISE.align)?;
    let [entry, head, more, done] = [b.block(), b.make_block(), b.make_block(), b.make_block()];
    b.jump(head);
    b.set_block(head);
    let digits = b.phi(INT);
    let next = append(package, &b, &digits.value, &b.load(b.co_promise(&handle, PROMISE)?));
    b.branch(&b.co_done(&handle)?, done, more);
    b.set_block(more);
    b.co_resume(&handle)?;
    b.jump(head);
    b.add_incoming(&digits, entry, &int(package, 0));
    b.add_incoming(&digits, more, &next);
    b.set_block(done);
    b.co_destroy(&handle)?;
    b.ret(&[next]);
    Ok(())
}

fn generator(package: &Package) -> Built {
    drain(package, multiples(package, PROMISE)?)
}

#[test]
fn a_generator_yields_and_returns() {
    assert_golden("switch", generator);
    assert_result(generator, 7_14_21);
}

#[test]
fn a_frame_that_every_path_destroys_is_elided() {
    assert_eq!(run(OptLevel::O0, generator).allocated, 1);
    assert_eq!(run(OptLevel::O2, generator).allocated, 0);
}

#[test]
fn a_single_edge_phi_crosses_a_suspension() {
    fn build(package: &Package) -> Built {
        let b = define(package, "carry", &[INT], &[PTR]);
        b.begin_async(PROMISE)?;
        let doubled = b.bin_op(BinOp::Add, &b.param(0), &b.param(0));
        b.co_yield(&b.param(0))?;
        let (from, next) = (b.block(), b.make_block());
        b.jump(next);
        b.set_block(next);
        let carried = b.phi(INT);
        b.add_incoming(&carried, from, &doubled);
        b.co_yield(&int(package, 1))?;
        b.co_return(Some(&carried.value))?;
        b.end_async()?;
        drain(package, b.function())
    }
    assert_result(build, 7_01_14);
}

#[test]
fn an_over_aligned_frame_is_aligned() {
    const WIDE: PromiseLayout = PromiseLayout { ty: INT, align: 256 };
    fn build(package: &Package) -> Built {
        let coroutine = multiples(package, WIDE)?;
        let b = define(package, "main", &[], &[INT]);
        let promise = b.call_function(coroutine, &[int(package, 7)]).remove(0);
        let handle = b.co_handle(&promise, WIDE.align)?;
        b.co_resume(&handle)?;
        b.co_resume(&handle)?;
        let address = b.convert(TypeId::UINTPTR, &promise, Storage::Heap).retyped(INT);
        let misalignment = b.bin_op(BinOp::And, &address, &int(package, 255));
        b.ret(&[append(package, &b, &misalignment, &b.load(b.co_promise(&handle, WIDE)?))]);
        Ok(())
    }
    assert_result(build, 21);
}

/// Begins a coroutine in memory from `allocate`.
fn begin_by_hand<'p>(package: &Package<'p>, b: &Builder<'_, 'p>) -> Result<CoId<'p, Switch>, CoroutineRule> {
    let id = b.co_id(Some(PROMISE))?;
    let size = b.bin_op(BinOp::Add, &b.co_size_i32(id)?, &b.co_align_i32(id)?);
    let size = b.convert(INT, &size, Storage::Heap);
    b.co_begin(id, &b.call_function(declare(package, "allocate", &[INT], &[PTR]), &[size])[0])?;
    Ok(id)
}

fn dispatch<'p>(package: &Package<'p>, b: &Builder<'_, 'p>, reason: &Expr<'p>, targets: [BasicBlock<'p>; 3]) {
    let [resumed, destroyed, suspended] = targets;
    let case = |value| package.program().int_val(value, TypeId::INT8);
    b.switch(reason, &[(case(0), resumed), (case(1), destroyed)], suspended);
}

#[test]
fn a_phi_in_the_end_block_gives_the_first_call_its_result() {
    fn build(package: &Package) -> Built {
        let b = define(package, "choose", &[INT], &[PTR, INT]);
        let id = begin_by_hand(package, &b)?;
        let handle = b.co_frame(id)?;
        let [small, large, clean, end] = b.make_blocks(4)[..] else { unreachable!() };
        let doubled = b.bin_op(BinOp::Add, &b.param(0), &b.param(0));
        b.branch(&b.bin_op(BinOp::Lt, &b.param(0), &int(package, 10)), small, large);
        for block in [small, large] {
            b.set_block(block);
            dispatch(package, &b, &b.co_suspend(id, None, false)?, [clean, clean, end]);
        }
        b.set_block(clean);
        b.call_function(declare(package, "release", &[PTR], &[]), &[b.co_free(id)?]);
        b.jump(end);
        b.set_block(end);
        let result = b.phi(INT);
        for (from, value) in [(small, doubled), (large, b.param(0)), (clean, int(package, 0))] {
            b.add_incoming(&result, from, &value);
        }
        b.co_end(id)?;
        b.ret(&[handle, result.value]);

        let main = define(package, "main", &[], &[INT]);
        let [first, second] = [4, 33].map(|n| main.call_function(b.function(), &[int(package, n)]));
        main.co_resume(&first[0])?;
        main.co_destroy(&second[0])?;
        main.ret(&[append(package, &main, &first[1], &second[1])]);
        Ok(())
    }
    assert_result(build, 8_33);
    assert_eq!(run(OptLevel::O0, build), Outcome { result: 8_33, allocated: 2, freed: 2 });
}

/// A coroutine that passes through each kind of await, and sets its promise to how far it has come.
fn awaits(package: &Package) -> Built {
    let program = package.program();
    let remember = define(package, "remember", &[program.types().pointer(PTR), PTR], &[]);
    remember.store(remember.deref_unchecked(&remember.param(0)), &remember.param(1));
    remember.ret(&[]);
    let decline = define(package, "decline", &[PTR, PTR], &[TypeId::BOOL]);
    decline.ret(&[program.bool_val(false)]);
    let forward = define(package, "forward", &[PTR, PTR], &[PTR]);
    forward.ret(&[forward.param(0)]);

    let b = define(package, "awaits", &[PTR, PTR], &[]);
    let id = begin_by_hand(package, &b)?;
    let promise = b.co_promise(&b.co_frame(id)?, PROMISE)?;
    let [second, declined, third, fourth, end] = b.make_blocks(5)[..] else { unreachable!() };
    b.store(promise, &int(package, 1));
    let save = b.co_save(id)?;
    b.co_await_suspend_void(&save, &b.param(0), remember.function())?;
    dispatch(package, &b, &b.co_suspend(id, Some(save), false)?, [second, end, end]);

    b.set_block(second);
    let save = b.co_save(id)?;
    b.branch(&b.co_await_suspend_bool(&save, &b.param(0), decline.function())?, declined, third);
    b.set_block(declined);
    dispatch(package, &b, &b.co_suspend(id, Some(save), false)?, [third, end, end]);

    b.set_block(third);
    b.store(promise, &int(package, 3));
    let save = b.co_save(id)?;
    b.co_await_suspend_handle(&save, &b.param(1), forward.function())?;
    dispatch(package, &b, &b.co_suspend(id, Some(save), false)?, [fourth, end, end]);

    b.set_block(fourth);
    let resumed = b.make_block();
    b.branch(&b.co_is_in_ramp(id)?, end, resumed);
    b.set_block(resumed);
    b.store(promise, &int(package, 4));
    b.jump(end);
    b.set_block(end);
    b.co_end(id)?;
    b.ret(&[]);

    // The second coroutine transfers to the first, which transfers to one that does nothing.
    let main = define(package, "main", &[], &[INT]);
    let start = |next| {
        let slot = main.alloc(PTR, Storage::Stack);
        main.call_function(b.function(), &[slot.pointer(PTR), next]);
        main.load(slot)
    };
    let first = start(main.co_noop());
    let second = start(first.clone());
    let mut digits = main.load(main.co_promise(&first, PROMISE)?);
    for _ in 0..2 {
        main.co_resume(&second)?;
        for handle in [&first, &second] {
            digits = append(package, &main, &digits, &main.load(main.co_promise(handle, PROMISE)?));
        }
    }
    main.ret(&[digits]);
    Ok(())
}

#[test]
fn each_kind_of_await_suspends_as_its_wrapper_says() {
    assert_golden("await_suspend", awaits);
    assert_result(awaits, 1_03_03_03_04);
}

#[test]
fn debug_info_describes_the_frame_in_the_ramp_and_the_resume_function() {
    let types = Types::default();
    let program = Program::new(&types, OptLevel::O0);
    let package = program.new_package_describing_frames("p");
    multiples(&package, PROMISE).unwrap();
    let module = package.finish().unwrap();
    module.optimize().unwrap();
    let text = module.to_string();

    let node = |id: &str| text.lines().find_map(|line| line.strip_prefix(&format!("{id} = "))).unwrap();
    let field = |node: &str, name: &str| {
        node.split_once(&format!("{name}: ")).unwrap().1.split([',', ')']).next().unwrap().to_owned()
    };
    for function in ["@multiples(", "@multiples.resume("] {
        let code = text.split("\ndefine ").find(|code| code.lines().next().unwrap().contains(function)).unwrap();
        let declared = code.lines().filter(|line| line.contains("#dbg_declare("));
        let mut variables = declared.map(|line| node(line.split(", ").nth(1).unwrap()));
        let frame = variables.find(|variable| variable.contains("\"__coro_frame\"")).expect(function);
        let members = node(&field(node(&field(frame, "type")), "elements")).trim_matches(['!', '{', '}']);
        let names: Vec<_> =
            members.split(", ").map(|id| field(node(&format!("!{}", id.replace('!', ""))), "name")).collect();
        for member in ["__resume_fn", "__destroy_fn", "__promise", "__coro_index", "__int_64"] {
            assert!(names.iter().any(|name| name.contains(member)), "{function} has no {member} in {names:?}");
        }
    }
    let code = module.into_objects().unwrap().code;
    assert!(code.windows(12).any(|bytes| bytes == b"__coro_frame"));
}
