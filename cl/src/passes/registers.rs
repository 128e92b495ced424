//! Where registers are defined and used, and replacing them.

use llgo_ssa::ir::{BlockId, Body, FuncId, Instr, Op, Reg, Value};
use llgo_ssa::types::TypeId;
use rustc_hash::FxHashMap;

/// Where an instruction stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub block: BlockId,
    pub index: usize,
}

impl Site {
    /// The block's terminator.
    pub fn last_in(body: &Body, block: BlockId) -> Self {
        Self { block, index: body.blocks[block.index()].instrs.len() - 1 }
    }

    pub fn get(self, body: &Body) -> &Instr {
        &body.blocks[self.block.index()].instrs[self.index]
    }

    pub fn get_mut(self, body: &mut Body) -> &mut Instr {
        &mut body.blocks[self.block.index()].instrs[self.index]
    }

    /// Whether every path to `other` passes here first.
    pub fn dominates(self, other: Site, cfg: &super::Cfg) -> bool {
        if self.block == other.block { self.index < other.index } else { cfg.dominates(self.block, other.block) }
    }
}

pub fn sites(body: &Body) -> impl Iterator<Item = (Site, &Instr)> {
    body.blocks.iter().enumerate().flat_map(|(block, contents)| {
        contents
            .instrs
            .iter()
            .enumerate()
            .map(move |(index, instr)| (Site { block: BlockId::new(block), index }, instr))
    })
}

/// The instruction behind each register.
pub struct Definitions<'a>(Vec<Option<(Site, &'a Instr)>>);

impl<'a> Definitions<'a> {
    pub fn new(body: &'a Body) -> Self {
        let mut definitions = vec![None; body.registers.len()];
        for (site, instr) in sites(body) {
            if let Some(result) = instr.result {
                definitions[result.index()] = Some((site, instr));
            }
        }
        Self(definitions)
    }

    pub fn get(&self, value: &Value) -> Option<&'a Instr> {
        Some(self.0[value.reg()?.index()]?.1)
    }

    pub fn site(&self, value: &Value) -> Option<Site> {
        Some(self.0[value.reg()?.index()]?.0)
    }

    pub fn op(&self, value: &Value) -> Option<&'a Op> {
        self.get(value).map(|instr| &instr.op)
    }

    /// The function that a func value is known to be, and what it has bound.
    pub fn function(&self, value: &'a Value) -> Option<(FuncId, &'a [Value])> {
        let origin = self.origin(value);
        match (origin, self.get(origin)) {
            (Value::Func(id), _) => Some((*id, &[])),
            (_, Some(Instr { op: Op::MakeClosure(id), args, .. })) => Some((*id, args)),
            _ => None,
        }
    }

    /// The value that `value` is, but for its type.
    pub fn origin(&self, mut value: &'a Value) -> &'a Value {
        while let Some(instr) = self.get(value).filter(|instr| instr.op == Op::ChangeType) {
            value = &instr.args[0];
        }
        value
    }
}

/// The instructions that use each register, once for each operand.
pub struct Uses(Vec<Vec<Site>>);

impl Uses {
    pub fn new(body: &Body) -> Self {
        let mut uses = vec![Vec::new(); body.registers.len()];
        for (site, instr) in sites(body) {
            instr.uses().for_each(|reg| uses[reg.index()].push(site));
        }
        Self(uses)
    }

    pub fn of(&self, reg: Reg) -> &[Site] {
        &self.0[reg.index()]
    }

    pub fn is_single(&self, value: &Value) -> bool {
        value.reg().is_some_and(|reg| self.of(reg).len() == 1)
    }
}

/// Changes that are gathered while a body is borrowed, and made together.
#[derive(Default)]
pub struct Edits {
    values: FxHashMap<Reg, Value>,
    instrs: FxHashMap<Site, Vec<Instr>>,
    insertions: FxHashMap<Site, Vec<Instr>>,
    operands: Vec<(Site, usize, Value)>,
    new_registers: Vec<TypeId>,
}

impl Edits {
    /// Puts `value` in place of each use of `reg`, and removes its definition.
    pub fn replace_value(&mut self, reg: Reg, value: Value) {
        let value = self.resolve(&value).clone();
        if value != Value::Reg(reg) {
            self.values.insert(reg, value);
        }
    }

    pub fn replace_instr(&mut self, site: Site, instrs: impl Into<Vec<Instr>>) {
        self.instrs.insert(site, instrs.into());
    }

    pub fn insert_before(&mut self, site: Site, instr: Instr) {
        self.insertions.entry(site).or_default().push(instr);
    }

    /// Does not apply to an instruction that is replaced.
    pub fn replace_operand(&mut self, site: Site, operand: usize, value: Value) {
        self.operands.push((site, operand, value));
    }

    pub fn new_register(&mut self, body: &Body, ty: TypeId) -> Reg {
        self.new_registers.push(ty);
        Reg::new(body.registers.len() + self.new_registers.len() - 1)
    }

    pub fn remove(&mut self, site: Site) {
        self.replace_instr(site, []);
    }

    pub fn touches(&self, site: Site) -> bool {
        self.instrs.contains_key(&site)
    }

    fn resolve<'a>(&'a self, mut value: &'a Value) -> &'a Value {
        while let Some(next) = value.reg().and_then(|reg| self.values.get(&reg)) {
            value = next;
        }
        value
    }

    /// Returns whether there were any.
    pub fn apply(mut self, body: &mut Body) -> bool {
        if self.values.is_empty() && self.instrs.is_empty() && self.insertions.is_empty() && self.operands.is_empty() {
            return false;
        }
        self.operands.drain(..).for_each(|(site, operand, value)| site.get_mut(body).args[operand] = value);
        body.registers.append(&mut self.new_registers);
        for (block, contents) in body.blocks.iter_mut().enumerate() {
            for (index, instr) in std::mem::take(&mut contents.instrs).into_iter().enumerate() {
                let site = Site { block: BlockId::new(block), index };
                contents.instrs.extend(self.insertions.remove(&site).into_iter().flatten());
                match self.instrs.remove(&site) {
                    Some(replacement) => contents.instrs.extend(replacement),
                    None => contents.instrs.push(instr),
                }
            }
            contents.instrs.retain(|instr| instr.result.is_none_or(|result| !self.values.contains_key(&result)));
        }
        let operands = body.blocks.iter_mut().flat_map(|block| &mut block.instrs).flat_map(|instr| &mut instr.args);
        for arg in operands.chain(body.variables.values_mut()) {
            if arg.reg().is_some_and(|reg| self.values.contains_key(&reg)) {
                *arg = self.resolve(arg).clone();
            }
        }
        true
    }
}
