//! Runs of instructions within a block that have a cheaper form as a whole.

use super::registers::{Edits, Site, Uses, sites};
use super::unit::Unit;
use super::{Definitions, simplify};
use llgo_ssa::ir::{self, BinOp, Body, Builtin, Callee, Instr, Op, Value};
use llgo_ssa::types::{TypeId, TypeKind};

/// How far apart the parts of an idiom may be, which keeps the search linear.
const WINDOW: usize = 32;

/// Enough for `a.b[i]`.
const MAX_PATH_DEPTH: u32 = 5;

type Rewrite = fn(&Finder, Site, &Instr, &mut Edits) -> Option<()>;

pub fn run(unit: &mut Unit, body: &mut Body) {
    let stages: [&[Rewrite]; 3] = [
        &[append, concatenate, compare_with_concrete],
        &[update_in_place, delete_all, recurrence_last],
        &[view_bytes, borrow],
    ];
    for rewrites in stages {
        let finder = Finder { package: unit.package, body, definitions: Definitions::new(body), uses: Uses::new(body) };
        let mut edits = Edits::default();
        // Backwards, so that the last instruction of an idiom claims the earlier ones.
        for (site, instr) in sites(body).collect::<Vec<_>>().into_iter().rev() {
            if !edits.touches(site) {
                rewrites.iter().find_map(|rewrite| rewrite(&finder, site, instr, &mut edits));
            }
        }
        if edits.apply(body) {
            simplify::remove_unused(body);
        }
    }
}

struct Finder<'a> {
    package: &'a ir::Package,
    body: &'a Body,
    definitions: Definitions<'a>,
    uses: Uses,
}

impl<'a> Finder<'a> {
    fn ty(&self, value: &Value) -> TypeId {
        self.package.type_of(self.body, value)
    }

    /// The definition of a value that only the instruction at `user`, in the same block, uses.
    fn sole_source(&self, value: &Value, user: Site) -> Option<(Site, &'a Instr)> {
        let site =
            self.definitions.site(value).filter(|site| site.block == user.block && self.uses.is_single(value))?;
        Some((site, site.get(self.body)))
    }

    fn all_between(&self, from: Site, to: Site, test: impl Fn(&Instr) -> bool) -> bool {
        from.block == to.block
            && (from.index + 1..from.index + WINDOW).contains(&to.index)
            && self.body.blocks[from.block.index()].instrs[from.index + 1..to.index].iter().all(test)
    }

    /// Whether `again`, as `block` computes it, is `first` as of `site`, if memory is the same at both.
    fn is_same_at(&self, first: &Value, site: Site, again: &Value, block: ir::BlockId) -> bool {
        let is_path = |instr: &Instr| matches!(instr.op, Op::Load | Op::FieldAddr(_));
        let sites = self.definitions.site(first).zip(self.definitions.site(again));
        first == again
            || sites.is_some_and(|(first, again)| {
                let (one, other) = (first.get(self.body), again.get(self.body));
                (is_path(one) && one.op == other.op && again.block == block && self.all_between(first, site, is_path))
                    && self.is_same_at(&one.args[0], site, &other.args[0], block)
            })
    }

    /// Whether two values are written the same way in the source. That does not make them equal.
    fn looks_alike(&self, one: &Value, other: &Value, depth: u32) -> bool {
        let instrs = self.definitions.get(one).zip(self.definitions.get(other)).filter(|_| depth > 0);
        one == other
            || instrs.is_some_and(|(one, other)| {
                let alike = |(one, other)| self.looks_alike(one, other, depth - 1);
                one.op == other.op && !matches!(one.op, Op::Phi(_)) && one.args.iter().zip(&other.args).all(alike)
            })
    }

    /// Whether the result of the instruction at `site` is used only by what `accepts`, before any write to memory.
    fn is_used_before_writes(&self, site: Site, accepts: impl Fn(&Instr, &Value) -> bool) -> bool {
        let Some(result) = site.get(self.body).result else { return false };
        let is_fine = |&user: &Site| {
            accepts(user.get(self.body), &Value::Reg(result)) && self.all_between(site, user, only_reads)
        };
        self.uses.of(result).iter().all(is_fine)
    }
}

pub fn only_reads(instr: &Instr) -> bool {
    simplify::is_pure(instr)
        || matches!(instr.op, Op::Load | Op::Borrow | Op::FieldAddr(_) | Op::IndexAddr | Op::Index | Op::Slice { .. })
        || matches!(instr.op, Op::Binary(_) | Op::Lookup { .. })
}

fn with_op(instr: &Instr, op: Op, args: impl Into<Vec<Value>>) -> [Instr; 1] {
    [Instr::new(instr.result, op, args, instr.pos)]
}

/// `append(s, a, b)` without the array for `a` and `b`, and `append(s, make([]T, n)...)` without the `make`.
fn append(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let (Op::Call(Callee::Builtin(Builtin::Append)), [slice, more]) = (&instr.op, &instr.args[..]) else { return None };
    let (source_site, source) = finder.sole_source(more, site)?;
    if source.op == Op::MakeSlice
        && source.args[0] == source.args[1]
        && finder.all_between(source_site, site, simplify::is_pure)
    {
        edits.remove(source_site);
        edits.replace_instr(site, with_op(instr, Op::AppendZeros, [slice.clone(), source.args[0].clone()]));
        return Some(());
    }

    let array = source.args.first().filter(|_| source.op == Op::Slice { low: false, high: false, max: false })?;
    finder.definitions.get(array).filter(|alloc| alloc.op == Op::Alloc)?;
    let types = &finder.package.types;
    let users = finder.uses.of(array.reg()?);
    (users.len() as u64 == types.member_count(types.elem(finder.ty(array))) + 1).then_some(())?;
    let (mut args, mut spent) = (vec![slice.clone()], vec![source_site]);
    for (index, &address_site) in (0..).zip(users.iter().filter(|&&user| user != source_site)) {
        let address = address_site.get(finder.body);
        (address.op == Op::IndexAddr && address.args[1].int() == Some(index)).then_some(())?;
        let &[store_site] = finder.uses.of(address.result?) else { return None };
        let store = store_site.get(finder.body);
        let is_filled = store.op == Op::Store && store.args[0].reg() == address.result;
        (is_filled && store_site.block == site.block && store_site.index < site.index).then_some(())?;
        args.push(store.args[1].clone());
        spent.extend([address_site, store_site]);
    }
    spent.into_iter().for_each(|site| edits.remove(site));
    edits.replace_instr(site, with_op(instr, Op::AppendValues, args));
    Some(())
}

/// `a + b + c` with one allocation.
fn concatenate(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    (instr.op == Op::Binary(BinOp::Add) && finder.package.types.is_string(finder.ty(&instr.args[0]))).then_some(())?;
    let (mut parts, mut pending) = (Vec::new(), instr.args.iter().rev().collect::<Vec<_>>());
    while let Some(part) = pending.pop() {
        match finder.sole_source(part, site).filter(|(_, inner)| inner.op == instr.op) {
            Some((inner_site, inner)) => {
                pending.extend(inner.args.iter().rev());
                edits.remove(inner_site);
            }
            None => parts.push(part.clone()),
        }
    }
    edits.replace_instr(site, with_op(instr, Op::Concat, parts));
    Some(())
}

/// `x == any(v)`, for a `v` that cannot panic when compared, without boxing `v`.
fn compare_with_concrete(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let Op::Binary(op @ (BinOp::Eq | BinOp::Ne)) = instr.op else { return None };
    let boxed = |index: usize| finder.definitions.get(&instr.args[index]).filter(|made| made.op == Op::MakeInterface);
    let (other, value) = boxed(1).map(|made| (0, &made.args[0])).or(boxed(0).map(|made| (1, &made.args[0])))?;
    let types = &finder.package.types;
    let ty = finder.ty(value);
    (types.layout(ty).comparable && !types.contains(ty, &|part| types.is_interface(part))).then_some(())?;
    edits.replace_instr(site, with_op(instr, Op::CompareContents(op), [instr.args[other].clone(), value.clone()]));
    Some(())
}

/// `m[k] += v` and `m[k] = append(m[k], v)` with one search.
fn update_in_place(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let (Op::MapUpdate, [map, key, value]) = (&instr.op, &instr.args[..]) else { return None };
    let change = finder.definitions.get(value)?;
    let (lookup_site, lookup) = finder.sole_source(change.args.first()?, site)?;
    // Adding the entry early must not show, so nothing in between may panic or look at a map.
    let is_harmless =
        |instr: &Instr| instr.op == Op::AppendValues || (simplify::is_pure(instr) && !matches!(instr.op, Op::Call(_)));
    (lookup.op == Op::Lookup { comma_ok: false } && lookup.args == [map.clone(), key.clone()]).then_some(())?;
    finder.all_between(lookup_site, site, is_harmless).then_some(())?;
    let slot = edits.new_register(finder.body, finder.package.types.pointer(finder.ty(value)));
    let find = Instr::new(Some(slot), Op::MapSlot, lookup.args.clone(), instr.pos);
    edits.replace_instr(lookup_site, [find, Instr::new(lookup.result, Op::Load, [Value::Reg(slot)], lookup.pos)]);
    edits.replace_instr(site, with_op(instr, Op::Store, [Value::Reg(slot), value.clone()]));
    Some(())
}

/// `for k := range m { delete(m, k) }`, where every key equals itself, clears the map in its first turn.
fn delete_all(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let (Op::Call(Callee::Builtin(Builtin::Delete)), [map, key]) = (&instr.op, &instr.args[..]) else { return None };
    let (definitions, types) = (&finder.definitions, &finder.package.types);
    let step = &definitions.get(key).filter(|key| key.op == Op::Extract(1))?.args[0];
    let iterator = &definitions.get(step).filter(|step| step.op == Op::Next)?.args[0];
    let (header, start) = (definitions.site(step)?.block, definitions.site(iterator)?);
    let only_deletes = |block: ir::BlockId| {
        finder.body.blocks[block.index()].instrs.iter().all(|part| {
            let steers = matches!(part.op, Op::Extract(_) | Op::FieldAddr(_) | Op::Load);
            steers
                || std::ptr::eq(part, instr)
                || part.result == step.reg()
                || part.op == Op::Jump(header)
                || matches!(part.op, Op::If(first, _) if first == site.block && block == header)
        })
    };
    let is_reflexive =
        !types.contains(finder.ty(key), &|part| !types.layout(part).regular_memory && !types.is_string(part));
    (is_reflexive && only_deletes(header) && only_deletes(site.block)).then_some(())?;
    (start.index + 1 == Site::last_in(finder.body, start.block).index).then_some(())?;
    finder.is_same_at(&start.get(finder.body).args[0], start, map, site.block).then_some(())?;
    edits.replace_instr(site, with_op(instr, Op::Call(Callee::Builtin(Builtin::Clear)), [map.clone()]));
    Some(())
}

/// In `s[j] = min(s[j-1]+1, a, b)`, takes the operand that waits for the previous turn last, so
/// that the other comparisons need not wait.
fn recurrence_last(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let (Op::Call(Callee::Builtin(Builtin::Min | Builtin::Max)), [_, _, _, ..]) = (&instr.op, &instr.args[..]) else {
        return None;
    };
    finder.package.types.integer(finder.ty(&instr.args[0]))?;
    let definitions = &finder.definitions;
    let indexed =
        |address: &Value| Some(&definitions.get(address).filter(|element| element.op == Op::IndexAddr)?.args[0]);
    let store =
        finder.uses.of(instr.result?).iter().map(|user| user.get(finder.body)).find(|user| user.op == Op::Store)?;
    let written = indexed(&store.args[0])?;
    let reads_written = |value: &Value| {
        let read = definitions.get(value).filter(|load| load.op == Op::Load).and_then(|load| indexed(&load.args[0]));
        read.is_some_and(|read| finder.looks_alike(read, written, MAX_PATH_DEPTH))
    };
    let mut args = instr.args.clone();
    args.sort_by_key(|arg| {
        reads_written(arg) || definitions.get(arg).is_some_and(|sum| sum.args.iter().any(reads_written))
    });
    edits.replace_instr(site, with_op(instr, instr.op.clone(), args));
    Some(())
}

/// `m[string(b)]`, `string(b) == s`, `"x" + string(b)`, `append(b, []byte(s)...)` and the like, without a copy.
fn view_bytes(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    (instr.op == Op::Convert).then_some(())?;
    let types = &finder.package.types;
    let is_bytes = |ty| matches!(types.structure(ty), TypeKind::Slice(element) if types.size_of(*element) == 1);
    let (from, to) = (finder.ty(&instr.args[0]), finder.ty(&Value::Reg(instr.result?)));
    (types.is_string(from) && is_bytes(to) || is_bytes(from) && types.is_string(to)).then_some(())?;
    // A concatenation returns its only operand that is not empty as it is.
    let has_text = |arg: &Value| matches!(arg, Value::Const(_, ir::Const::Str(text)) if !text.is_empty());
    let reads_at_once = |user: &Instr, view: &Value| match user.op {
        Op::Binary(op) => op != BinOp::Add && types.is_string(to),
        Op::Lookup { .. } | Op::Index | Op::Call(Callee::Builtin(Builtin::Len | Builtin::Delete)) => true,
        Op::Concat => user.args.iter().any(has_text),
        Op::Call(Callee::Builtin(Builtin::Append | Builtin::Copy)) => user.args[0] != *view,
        _ => false,
    };
    finder
        .is_used_before_writes(site, reads_at_once)
        .then(|| edits.replace_instr(site, with_op(instr, Op::ViewBytes, &instr.args[..])))
}

/// A large value that is consumed at once needs no copy of its own.
fn borrow(finder: &Finder, site: Site, instr: &Instr, edits: &mut Edits) -> Option<()> {
    let in_memory = |reg: ir::Reg| finder.package.types.in_memory(finder.body.registers[reg.index()]);
    (instr.op == Op::Load && in_memory(instr.result?)).then_some(())?;
    let consumes = |user: &Instr, _: &Value| match user.op {
        Op::Field(_) | Op::Index => !user.result.is_some_and(in_memory),
        Op::Store | Op::Binary(_) | Op::MakeInterface | Op::MakeClosure(_) | Op::Return | Op::Lookup { .. } => true,
        _ => false,
    };
    finder
        .is_used_before_writes(site, consumes)
        .then(|| edits.replace_instr(site, with_op(instr, Op::Borrow, &instr.args[..])))
}
