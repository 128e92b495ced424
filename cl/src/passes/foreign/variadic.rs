//! Finds the values that a call has put in a slice for a variadic parameter.

use llgo_ssa::ir::{Body, Const, Instr, Op, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind, Types};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Lists {
    definitions: FxHashMap<Reg, Instr>,
    /// For each array, the address and the value of each store to it, in order.
    stores: FxHashMap<Reg, Vec<(Reg, Value)>>,
    use_counts: FxHashMap<Reg, usize>,
    /// Of the arrays that are allocated.
    lengths: FxHashMap<Reg, u64>,
    /// The slices, and the addresses of their elements.
    unpacked: FxHashSet<Reg>,
}

impl Lists {
    pub fn of(types: &Types, body: &Body) -> Self {
        let definitions = body.instrs().filter_map(|instr| Some((instr.result?, instr.clone()))).collect();
        let mut lists = Self { definitions, ..Self::default() };
        body.instrs().flat_map(Instr::uses).for_each(|reg| *lists.use_counts.entry(reg).or_default() += 1);
        for array in body.instrs().filter(|instr| instr.op == Op::Alloc).filter_map(|instr| instr.result) {
            if let TypeKind::Array(_, length) = types.structure(types.elem(body.registers[array.index()])) {
                lists.lengths.insert(array, *length);
            }
        }
        for store in body.instrs().filter(|instr| instr.op == Op::Store) {
            if let Some(Instr { op: Op::IndexAddr, args, result: Some(address), .. }) = lists.definition(&store.args[0])
                && let Value::Reg(array) = args[0]
            {
                let entry = (*address, store.args[1].clone());
                lists.stores.entry(array).or_default().push(entry);
            }
        }
        lists
    }

    pub fn definition(&self, value: &Value) -> Option<&Instr> {
        self.definitions.get(&value.reg()?)
    }

    /// What an interface was made of here.
    pub fn unbox(&self, value: &Value) -> Option<Value> {
        match self.definition(value) {
            Some(Instr { op: Op::MakeInterface, args, .. }) => Some(args[0].clone()),
            _ => matches!(value, Value::Const(..)).then_some(Value::Const(TypeId::UNSAFE_POINTER, Const::Zero)),
        }
    }

    /// The elements, if the call lists them. Those of a `...any` come unboxed.
    pub fn unpack(&mut self, slice: &Value, unbox: bool) -> Option<Vec<Value>> {
        if matches!(slice, Value::Const(..)) {
            return Some(Vec::new());
        }
        let made =
            self.definition(slice).filter(|made| made.op == Op::Slice { low: false, high: false, max: false })?;
        let array = self.definition(&made.args[0]).filter(|array| array.op == Op::Alloc)?;
        let stores = self.stores.get(&array.result?)?;
        // A slice that the program made may have other uses, or gaps.
        let is_in_order = |(index, (address, _)): (usize, &(Reg, Value))| {
            self.definitions[address].args[1].int() == Some(index as u64)
        };
        let is_single = |reg: Option<Reg>| reg.is_some_and(|reg| self.use_counts[&reg] == 1);
        let is_listed = self.use_counts[&array.result?] == stores.len() + 1
            && self.lengths.get(&array.result?) == Some(&(stores.len() as u64));
        if !is_listed || !is_single(slice.reg()) || !stores.iter().enumerate().all(is_in_order) {
            return None;
        }
        let values = stores
            .iter()
            .map(|(_, value)| if unbox { self.unbox(value) } else { Some(value.clone()) })
            .collect::<Option<_>>()?;
        self.unpacked.extend(stores.iter().map(|&(address, _)| address).chain(slice.reg()));
        Some(values)
    }

    pub fn remove_unpacked(&self, body: &mut Body) {
        let is_unpacked = |reg: Option<Reg>| reg.is_some_and(|reg| self.unpacked.contains(&reg));
        for block in &mut body.blocks {
            block
                .instrs
                .retain(|instr| !is_unpacked(if instr.op == Op::Store { instr.args[0].reg() } else { instr.result }));
        }
    }
}
