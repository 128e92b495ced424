//! Integer operations against a model in 128 bits. LLVM folds each one, so poison would show.

use llgo_ssa::ir::{BinOp, Linkage};
use llgo_ssa::types::{TypeId, Types};
use llgo_ssa::{OptLevel, Program, Storage};

const INTEGERS: [TypeId; 8] = [
    TypeId::INT8,
    TypeId::INT16,
    TypeId::INT32,
    TypeId::INT64,
    TypeId::UINT8,
    TypeId::UINT16,
    TypeId::UINT32,
    TypeId::UINT64,
];

fn wrap(types: &Types, ty: TypeId, value: i128) -> i128 {
    let (bits, signed) = types.integer(ty).unwrap();
    let raised = value << (128 - bits);
    if signed { raised >> (128 - bits) } else { (raised as u128 >> (128 - bits)) as i128 }
}

/// Mostly values near a power of two, where the traps are.
fn operand(rng: &mut fastrand::Rng, types: &Types, ty: TypeId) -> i128 {
    let near_edge = (1i128 << rng.choice([0, 3, 6, 7, 15, 31, 63]).unwrap()) + rng.i128(-2..2);
    wrap(types, ty, if rng.u8(..4) == 0 { rng.i128(..) } else { near_edge })
}

/// `None` is a panic.
fn model(op: BinOp, x: i128, y: i128) -> Option<i128> {
    Some(match op {
        BinOp::Add => x + y,
        BinOp::Sub => x - y,
        BinOp::Mul => x.wrapping_mul(y),
        BinOp::Quo => x.checked_div(y)?,
        BinOp::Rem => x.checked_rem(y)?,
        BinOp::AndNot => x & !y,
        BinOp::Shl => x << u128::try_from(y).ok()?.min(64),
        BinOp::Shr => x >> u128::try_from(y).ok()?.min(64),
        _ => unreachable!(),
    })
}

#[test]
fn integer_operations_have_go_semantics() {
    use BinOp::*;
    let (types, mut rng) = (Types::default(), fastrand::Rng::with_seed(1));
    let program = Program::new(&types, OptLevel::O1);
    let package = program.new_package("p");
    let mut cases = Vec::new();
    for case in 0..1500 {
        let op = rng.choice([Add, Sub, Mul, Quo, Rem, AndNot, Shl, Shr]).unwrap();
        let x_type = rng.choice(INTEGERS).unwrap();
        let y_type = if matches!(op, Shl | Shr) { rng.choice(INTEGERS).unwrap() } else { x_type };
        let (x, y) = (operand(&mut rng, &types, x_type), operand(&mut rng, &types, y_type));
        let function = package.new_func(&format!("p.f{case}"), types.func(&[], &[TypeId::INT64]), &[]);
        let b = function.make_body(&package, Linkage::Exported);
        let result = b.bin_op(op, &program.int_val(x as u64, x_type), &program.int_val(y as u64, y_type));
        b.ret(&[b.convert(TypeId::INT64, &result, Storage::Heap)]);
        let expected = model(op, x, y).map(|exact| wrap(&types, x_type, exact) as i64);
        cases.push((format!("{}({x}) {op:?} {}({y})", types.display(x_type), types.display(y_type)), expected));
    }

    let module = package.finish().unwrap();
    module.strip().unwrap();
    module.optimize().unwrap();
    let text = module.to_string();
    let bodies: Vec<_> = text.split("\ndefine ").skip(1).map(|rest| rest.split("\n}").next().unwrap()).collect();
    assert_eq!(bodies.len(), cases.len());
    for (body, (case, expected)) in bodies.iter().zip(cases) {
        let ending = expected.map_or("unreachable".into(), |value| format!("ret i64 {value}"));
        assert!(body.ends_with(&ending), "{case} should end in `{ending}`:\n{body}");
        assert_eq!(body.contains("panicFault"), expected.is_none(), "{case}:\n{body}");
    }
}
