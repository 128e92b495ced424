//! Each rule of a well-formed coroutine, broken. Those that types enforce are tested in their documentation.

use crate::continuations::continuations;
use crate::*;
use CoroutineRule::*;
use llgo_ssa::{CoId, Continuations, Error, PromiseLayout, Switch};

const PROMISE: PromiseLayout = PromiseLayout { ty: INT, align: 8 };

/// Builds a `func(unsafe.Pointer, int)` with the given results.
#[track_caller]
fn assert_breaks(rule: CoroutineRule, results: &[TypeId], build: for<'p> fn(&Package<'p>, &Builder<'_, 'p>) -> Built) {
    let types = Types::default();
    let program = Program::new(&types, OptLevel::O0);
    let package = program.new_package("p");
    let built = build(&package, &define(&package, "f", &[PTR, INT], results));
    let broken = built.err().or_else(|| match package.finish() {
        Err(Error::Coroutine { rule, .. }) => Some(rule),
        other => other.map(|_| None).unwrap(),
    });
    assert_eq!(broken, Some(rule));
}

fn begun<'p>(b: &Builder<'_, 'p>) -> Result<CoId<'p, Switch>, CoroutineRule> {
    let id = b.co_id(None)?;
    b.co_begin(id, &b.param(0)).map(|_| id)
}

fn leave(b: &Builder) -> Built {
    b.ret(&[]);
    Ok(())
}

#[test]
fn what_is_single_is_not_repeated() {
    assert_breaks(OneId, &[], |_, b| b.co_id(None).and(b.co_id(None)).map(drop));
    assert_breaks(OneBegin, &[], |_, b| b.co_begin(begun(b)?, &b.param(0)).map(drop));
    assert_breaks(OneBegin, &[], |_, b| b.co_id(None).and(leave(b)));
    assert_breaks(OneBegin, &[], |_, b| {
        let (id, again) = (b.co_id(None)?, b.make_block());
        b.jump(again);
        b.set_block(again);
        b.co_begin(id, &b.param(0)).map(|_| b.jump(again))
    });
    assert_breaks(OneFinalSuspension, &[], |_, b| {
        let id = begun(b)?;
        b.co_suspend(id, None, true).and(b.co_suspend(id, None, true)).map(drop)
    });
    assert_breaks(OneEnd, &[], |_, b| begun(b).and_then(|id| b.co_end(id).and(b.co_end(id))));
}

#[test]
fn a_coroutine_begins_first_and_ends_last() {
    assert_breaks(BeginFirst, &[], |_, b| b.co_suspend(b.co_id(None)?, None, false).map(drop));
    assert_breaks(BeginFirst, &[], |_, b| {
        let (id, early, late) = (b.co_id(None)?, b.block(), b.make_block());
        b.jump(late);
        b.set_block(late);
        b.co_begin(id, &b.param(0)).and(b.co_end(id)).and(leave(b))?;
        b.set_block(early);
        b.co_suspend(id, None, false).map(drop)
    });
    assert_breaks(EndLast, &[], |_, b| begun(b).and(leave(b)));
    assert_breaks(EndLast, &[], |_, b| {
        let id = begun(b)?;
        b.co_end(id).and(b.co_suspend(id, None, false)).and(leave(b))
    });
}

#[test]
fn a_store_to_the_promise_cannot_precede_the_beginning() {
    let types = Types::default();
    let program = Program::new(&types, OptLevel::O0);
    let package = program.new_package("p");
    let b = define(&package, "f", &[], &[PTR]);
    let entry = b.block();
    let promise = b.begin_async(PROMISE).unwrap();
    b.co_return(None).and(b.end_async()).unwrap();
    b.set_block(entry);
    b.store(promise, &int(&package, 1));
    drop(b);
    assert!(matches!(package.finish(), Err(Error::Invalid(message)) if message.contains("does not dominate")));
}

#[test]
fn operands_fit() {
    assert_breaks(OwnToken, &[], |p, b| define(p, "g", &[], &[]).co_alloc(b.co_id(None)?).map(drop));
    assert_breaks(Alignment, &[], |_, b| b.co_id(Some(PromiseLayout { ty: INT, align: 24 })).map(drop));
    assert_breaks(Alignment, &[], |_, b| b.co_id(Some(PromiseLayout { ty: INT, align: 4 })).map(drop));
    assert_breaks(PointerOperand, &[], |_, b| b.co_resume(&b.param(1)));
    assert_breaks(AwaitWrapper, &[], |p, b| {
        b.co_await_suspend_handle(&b.co_save(begun(b)?)?, &b.param(0), declare(p, "g", &[PTR, PTR], &[]))
    });
}

#[test]
fn the_skeleton_is_used_in_order() {
    assert_breaks(AsyncSkeleton, &[INT], |_, b| b.begin_async(PROMISE).map(drop));
    assert_breaks(AsyncSkeleton, &[PTR], |_, b| b.co_yield(&b.param(1)));
    assert_breaks(AsyncSkeleton, &[PTR], |_, b| b.begin_async(PROMISE).and(b.end_async()).and(b.end_async()));
    assert_breaks(PromiseType, &[PTR], |_, b| b.begin_async(PROMISE).and(b.co_yield(&b.param(0))));
}

fn returning<'p>(package: &Package<'p>, b: &Builder<'_, 'p>, results: &[TypeId]) -> Continuations<'p> {
    continuations(package, b.param(0), 8, results)
}

#[test]
fn retcon_matches_its_prototype() {
    assert_breaks(RetconResults, &[INT], |p, b| b.co_id_retcon(&returning(p, b, &[INT])).map(drop));
    assert_breaks(RetconPrototype, &[PTR], |p, b| b.co_id_retcon(&returning(p, b, &[PTR, INT])).map(drop));
    assert_breaks(RetconPrototype, &[PTR], |p, b| {
        b.co_id_retcon(&Continuations { prototype: declare(p, "g", &[INT], &[PTR]), ..returning(p, b, &[]) }).map(drop)
    });
    assert_breaks(RetconAllocator, &[PTR], |p, b| {
        let allocate = declare(p, "g", &[PTR], &[PTR]);
        b.co_id_retcon(&Continuations { allocate, ..returning(p, b, &[PTR]) }).map(drop)
    });
    assert_breaks(RetconAllocator, &[PTR], |p, b| {
        let deallocate = declare(p, "g", &[PTR], &[INT]);
        b.co_id_retcon(&Continuations { deallocate, ..returning(p, b, &[PTR]) }).map(drop)
    });
    assert_breaks(RetconYields, &[PTR], |p, b| {
        b.co_suspend_retcon(b.co_id_retcon(&returning(p, b, &[PTR]))?, &[b.param(1)]).map(drop)
    });
    assert_breaks(OnceResults, &[PTR], |p, b| {
        b.co_end_results(b.co_id_retcon_once(&returning(p, b, &[INT]))?, &[]).map(drop)
    });
}

#[test]
fn retcon_once_suspends_once() {
    fn suspend<'p, const TIMES: usize>(package: &Package<'p>, b: &Builder<'_, 'p>) -> Built {
        let id = b.co_id_retcon_once(&returning(package, b, &[]))?;
        (0..TIMES).try_for_each(|_| b.co_suspend_retcon_once(id, &[]).map(drop))?;
        b.co_end_retcon_once(id, b.co_end_results(id, &[])?)
    }
    assert_breaks(OnceSuspension, &[PTR], suspend::<0>);
    assert_breaks(OnceSuspension, &[PTR], suspend::<2>);
}

#[test]
fn async_has_a_context_and_functions_that_fit() {
    fn begin<'p>(
        package: &Package<'p>,
        b: &Builder<'_, 'p>,
        context: usize,
    ) -> Result<CoId<'p, llgo_ssa::Async>, CoroutineRule> {
        b.co_id_async(package.new_async_function_pointer(b.function(), 8), context, 8)
    }
    fn suspend<'p>(package: &Package<'p>, b: &Builder<'_, 'p>, given: TypeId, projected: TypeId) -> Built {
        let projection = define(package, "projection", &[projected], &[projected]).function();
        let resume = b.co_async_resume(begin(package, b, 0)?)?;
        b.co_suspend_async(resume, &[given], projection, declare(package, "bodiless", &[], &[]), &[]).map(drop)
    }
    assert_breaks(AsyncContext, &[], |p, b| begin(p, b, 1).map(drop));
    assert_breaks(AsyncContext, &[], |p, b| begin(p, b, 2).map(drop));
    assert_breaks(AsyncContext, &[INT], |p, b| begin(p, b, 0).map(drop));
    assert_breaks(AsyncFunctionPointer, &[], |p, b| {
        b.co_id_async(p.new_async_function_pointer(declare(p, "g", &[PTR], &[]), 8), 0, 8).map(drop)
    });
    assert_breaks(AsyncResume, &[], |p, b| suspend(p, b, INT, PTR));
    assert_breaks(AsyncProjection, &[], |p, b| suspend(p, b, PTR, INT));
    assert_breaks(AsyncTransfer, &[], |p, b| suspend(p, b, PTR, PTR));
    assert_breaks(AsyncTransfer, &[], |p, b| {
        b.co_end_async(begin(p, b, 0)?, Some((define(p, "g", &[INT], &[]).function(), &[])))
    });
}
