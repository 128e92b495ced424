//! Builds this function without the Go front end, and prints it before and after optimisation:
//!
//! ```go
//! func Sum(numbers []int) (total int) {
//!     for i := 0; i < len(numbers); i++ {
//!         total += numbers[i]
//!     }
//!     return total
//! }
//! ```
//!
//! Run it with `cargo run --release -p llgo-ssa --example sum`.

use llgo_ssa::ir::{BinOp, Builtin, Linkage};
use llgo_ssa::types::{TypeId, Types};
use llgo_ssa::{Builder, OptLevel, Program};

const INT: TypeId = TypeId::INT;

fn build_sum<'p>(program: &'p Program<'p>, b: &Builder<'_, 'p>) {
    let [entry, head, body, done] = [b.block(), b.make_block(), b.make_block(), b.make_block()];
    let numbers = b.param(0);
    let length = b.builtin_call(Builtin::Len, std::slice::from_ref(&numbers), Some(INT)).expect("len has a result");
    b.jump(head);

    b.set_block(head);
    let (index, total) = (b.phi(INT), b.phi(INT));
    b.branch(&b.bin_op(BinOp::Lt, &index.value, &length), body, done);

    b.set_block(body);
    let number = b.load(b.index_addr(&numbers, &index.value));
    let next_total = b.bin_op(BinOp::Add, &total.value, &number);
    let next_index = b.bin_op(BinOp::Add, &index.value, &program.int_val(1, INT));
    // The bounds check has moved on to a block of its own.
    let body_end = b.block();
    b.jump(head);

    b.set_block(done);
    for (phi, next) in [(&index, next_index), (&total, next_total)] {
        b.add_incoming(phi, entry, &program.zero(INT));
        b.add_incoming(phi, body_end, &next);
    }
    b.ret(&[total.value]);
}

fn main() -> Result<(), llgo_ssa::Error> {
    let types = Types::default();
    let program = Program::new(&types, OptLevel::O2);
    let package = program.new_package("calc");
    let sum = package.new_func("calc.Sum", types.func(&[types.slice(INT)], &[INT]), &[]);
    build_sum(&program, &sum.make_body(&package, Linkage::Exported));

    let module = package.finish()?;
    module.strip()?;
    println!("{module}");
    module.optimize()?;
    println!("{module}");
    Ok(())
}
