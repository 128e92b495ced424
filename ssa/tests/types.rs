//! Random types: their layouts against a word-by-word model, and their trip through the stored format.

use llgo_ssa::ir::{Package, codec};
use llgo_ssa::types::{TypeId, Types};
use std::alloc::Layout;
use std::collections::HashMap;

/// A type, with its layout and the offsets of its pointers by Rust's rules for `repr(C)`.
struct Sample {
    ty: TypeId,
    layout: Layout,
    pointers: Vec<usize>,
}

fn sample(rng: &mut fastrand::Rng, types: &Types, depth: u32) -> Sample {
    let leaf = |ty, size, align, pointers: &[usize]| Sample {
        ty,
        layout: Layout::from_size_align(size, align).unwrap(),
        pointers: pointers.to_vec(),
    };
    match rng.u8(..if depth == 0 { 8 } else { 14 }) {
        0 => leaf(TypeId::BOOL, 1, 1, &[]),
        1 => leaf(TypeId::INT16, 2, 2, &[]),
        2 => leaf(TypeId::COMPLEX64, 8, 4, &[]),
        3 => leaf(TypeId::UINTPTR, 8, 8, &[]),
        4 => leaf(TypeId::STRING, 16, 8, &[0]),
        5 => leaf(types.any(), 16, 8, &[8]),
        6 => leaf(types.slice(TypeId::INT), 24, 8, &[0]),
        7 => leaf(types.pointer(TypeId::INT), 8, 8, &[0]),
        8 | 9 => {
            let (element, length) = (sample(rng, types, depth - 1), rng.usize(..12));
            let stride = element.layout.size();
            let pointers = (0..length).flat_map(|index| element.pointers.iter().map(move |at| index * stride + at));
            leaf(
                types.array(element.ty, length as u64),
                stride * length,
                element.layout.align(),
                &pointers.collect::<Vec<_>>(),
            )
        }
        _ => {
            let fields: Vec<_> = (0..rng.usize(..5)).map(|_| sample(rng, types, depth - 1)).collect();
            let (mut layout, mut pointers) = (Layout::new::<()>(), Vec::new());
            for field in &fields {
                let offset;
                (layout, offset) = layout.extend(field.layout).unwrap();
                pointers.extend(field.pointers.iter().map(|at| offset + at));
            }
            if layout.size() > 0 && fields.last().unwrap().layout.size() == 0 {
                layout = layout.extend(Layout::new::<u8>()).unwrap().0;
            }
            let named: Vec<_> = ["a", "B", "c", "_"].into_iter().zip(fields.iter().map(|field| field.ty)).collect();
            Sample { ty: types.struct_of("p", &named), layout: layout.pad_to_align(), pointers }
        }
    }
}

#[test]
fn layouts_match_the_model() {
    let (types, mut rng) = (Types::default(), fastrand::Rng::with_seed(2));
    for _ in 0..3000 {
        let Sample { ty, layout, pointers } = sample(&mut rng, &types, 3);
        let mask = types.pointer_mask(ty);
        let marked: Vec<_> =
            (0..mask.len() * 64).filter(|word| mask[word / 64] >> (word % 64) & 1 == 1).map(|word| word * 8).collect();
        let actual =
            (types.size_of(ty) as usize, types.align_of(ty) as usize, types.layout(ty).pointer_bytes as usize, marked);
        let expected = (layout.size(), layout.align(), pointers.last().map_or(0, |last| last + 8), pointers);
        assert_eq!(actual, expected, "{}", types.display(ty));
    }
}

fn random_package() -> Package {
    let (package, mut rng) = (Package::default(), fastrand::Rng::with_seed(3));
    for index in 0..200 {
        let named = package.types.named("p", &format!("T{index}"));
        let fields = [("next", package.types.pointer(named)), ("value", sample(&mut rng, &package.types, 4).ty)];
        package.types.set_underlying(named, package.types.struct_of("p", &fields));
    }
    package
}

#[test]
fn distinct_types_have_distinct_symbols() {
    let types = random_package().types;
    let by_symbol: HashMap<_, _> = types.ids().map(|ty| (types.symbol(ty), ty)).collect();
    assert_eq!(by_symbol.len(), types.ids().count());
}

#[test]
fn types_survive_the_stored_format() {
    let package = random_package();
    let copy: Package = codec::decode(&codec::encode(&package)).unwrap();
    let describe =
        |types: &Types| -> Vec<_> { types.ids().map(|ty| (types.kind(ty).clone(), types.underlying(ty))).collect() };
    assert_eq!(describe(&copy.types), describe(&package.types));
}

#[test]
fn truncated_or_foreign_ssa_is_refused() {
    let (mut bytes, mut rng) = (codec::encode(&random_package()), fastrand::Rng::with_seed(4));
    for _ in 0..50 {
        assert!(codec::decode::<Package>(&bytes[..rng.usize(..bytes.len())]).is_err());
    }
    bytes[codec::MAGIC.len() - 2] += 1;
    assert!(matches!(codec::decode::<Package>(&bytes), Err(codec::DecodeError::Version)));
}
