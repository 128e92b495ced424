//! What each instruction adds to the flow graph.

use super::graph::{Graph, Node};
use crate::passes::cfg::Loops;
use crate::passes::registers::{Site, sites};
use crate::passes::unit::Unit;
use crate::passes::{Cfg, Definitions, coroutines};
use llgo_ssa::Intrinsic;
use llgo_ssa::ir::{BinOp, Body, Builtin, Callee, CoroutineOp, FuncId, Instr, Op, Reg, Value};
use llgo_ssa::types::{TypeId, TypeKind, Types};
use rustc_hash::{FxHashMap, FxHashSet};

/// Larger allocations go to the heap anyway; gc's limit for variables.
const MAX_STACK_OBJECT_BYTES: u64 = 128 << 10;

/// It is declared `go:noescape`, though the elements that it copies may outlive their source.
const REFLECT_COPY: &str = "reflect.typedslicecopy";

/// The graph, and the node of each instruction that allocates.
pub fn build(unit: &Unit, id: FuncId, body: &Body) -> (Graph, Vec<(Site, Node)>) {
    let types = &unit.package.types;
    let results = types.signature(unit.package.function(id).signature).results.len();
    let mut flows = Flows {
        unit,
        types,
        body,
        definitions: Definitions::new(body),
        loops: Cfg::new(body).loops(),
        graph: Graph::new(body.registers.len(), results),
        objects: FxHashMap::default(),
        parts: FxHashMap::default(),
    };
    let mut allocations = Vec::new();
    for (site, instr) in sites(body) {
        allocations.extend(flows.allocate(site, instr).map(|object| (site, object)));
    }
    sites(body).for_each(|(site, instr)| flows.instr(site, instr));
    (flows.graph, allocations)
}

struct Flows<'a> {
    unit: &'a Unit<'a>,
    types: &'a Types,
    body: &'a Body,
    definitions: Definitions<'a>,
    loops: Loops,
    graph: Graph,
    /// The allocation whose address each register is.
    objects: FxHashMap<Reg, Node>,
    /// The members of the tuples that calls return.
    parts: FxHashMap<(Reg, u32), Node>,
}

impl Flows<'_> {
    fn ty(&self, value: &Value) -> TypeId {
        self.unit.package.type_of(self.body, value)
    }

    fn flow(&mut self, from: &Value, to: Node, derefs: i8) {
        if let Some(reg) = from.reg().filter(|reg| self.types.has_pointers(self.body.registers[reg.index()])) {
            self.graph.flow(reg.index(), to, derefs);
        }
    }

    fn leak(&mut self, values: &[Value]) {
        values.iter().for_each(|value| self.flow(value, self.graph.heap, 0));
    }

    /// The elements of a slice are copied to somewhere unknown.
    fn leak_elements(&mut self, slice: &Value) {
        if self.types.has_pointers(self.types.elem(self.ty(slice))) {
            self.flow(slice, self.graph.heap, 1);
        }
    }

    fn part(&mut self, tuple: Reg, index: u32) -> Node {
        *self.parts.entry((tuple, index)).or_insert_with(|| self.graph.add_node())
    }

    fn allocate(&mut self, site: Site, instr: &Instr) -> Option<Node> {
        let (types, result) = (self.types, instr.result?);
        let ty = self.body.registers[result.index()];
        let size = match instr.op {
            Op::Alloc => types.size_of(types.elem(ty)),
            Op::MakeInterface if !types.is_pointer_shaped(self.ty(&instr.args[0])) => {
                types.size_of(self.ty(&instr.args[0]))
            }
            Op::MakeClosure(_) => instr.args.iter().map(|binding| types.size_of(self.ty(binding))).sum(),
            // The builder keeps these within its own limits.
            Op::MakeSlice | Op::MakeMap | Op::Concat => 0,
            // A coroutine's frame, from inside and from outside.
            Op::Coroutine(CoroutineOp::Promise) => 0,
            Op::Call(_) if coroutines::created_by(self.unit.package, instr).is_some() => 0,
            Op::Convert if types.is_string(ty) != types.is_string(self.ty(&instr.args[0])) => 0,
            _ => return None,
        };
        let object = self.graph.add_object(self.loops.depth(site.block));
        self.graph.flow(object, result.index(), -1);
        if size > MAX_STACK_OBJECT_BYTES {
            self.graph.flow(object, self.graph.heap, -1);
        }
        self.objects.insert(result, object);
        Some(object)
    }

    /// The pointer or slice that `address` lies behind.
    fn base<'v>(&'v self, mut address: &'v Value) -> &'v Value {
        while let Some(Instr { op: Op::FieldAddr(_) | Op::IndexAddr, args, .. }) = self.definitions.get(address) {
            address = &args[0];
        }
        address
    }

    /// Whether a store gives an object only pointers that it had, or new ones to the heap, as in `b.data = b.data[n:]`.
    fn stays_inside<'v>(&'v self, address: &Value, mut value: &'v Value) -> bool {
        while let Some(instr) = self.definitions.get(value) {
            match instr.op {
                Op::Load | Op::Borrow => return self.base(&instr.args[0]) == self.base(address),
                Op::Slice { .. } | Op::AppendValues | Op::AppendZeros | Op::Call(Callee::Builtin(Builtin::Append)) => {
                    value = &instr.args[0];
                }
                _ => break,
            }
        }
        false
    }

    /// The allocation that a store at `site` writes to, if that is certain, or else the heap.
    fn destination<'v>(&'v self, mut address: &'v Value, site: Site) -> Node {
        while let Some(instr) = self.definitions.get(address) {
            match instr.op {
                Op::FieldAddr(_) | Op::IndexAddr | Op::Slice { .. } | Op::ChangeType => address = &instr.args[0],
                // Past the end of its loop, an allocation outlives more than its depth says.
                Op::Alloc | Op::MakeSlice
                    if self
                        .definitions
                        .site(address)
                        .is_some_and(|made| self.loops.encloses(made.block, site.block)) =>
                {
                    return instr.result.map_or(self.graph.heap, |result| self.objects[&result]);
                }
                _ => break,
            }
        }
        self.graph.heap
    }

    fn instr(&mut self, site: Site, instr: &Instr) {
        let args = &instr.args[..];
        match &instr.op {
            Op::Store if self.is_header_data(&args[0]) => self.flow_as_address(&args[1], self.graph.heap),
            Op::Store if self.stays_inside(&args[0], &args[1]) => {}
            Op::Store => self.flow(&args[1], self.destination(&args[0], site), 0),
            Op::Return => (0..args.len()).for_each(|index| self.flow(&args[index], self.graph.results[index], 0)),
            Op::MapUpdate | Op::MapSlot | Op::Send | Op::AppendValues => self.leak(&args[1..]),
            Op::AppendFirst => self.leak(&args[2..]),
            Op::Select { .. } | Op::Go(_) | Op::Panic | Op::Defer { on_parent: true, .. } => self.leak(args),
            Op::Coroutine(CoroutineOp::Promise) => self.leak(args),
            Op::Defer { .. } => {
                let until_return = self.graph.add_node();
                self.graph.hold(until_return, 0);
                self.flow(&args[0], until_return, 0);
            }
            Op::MakeClosure(id) => self.bind(*id, args),
            Op::Call(Callee::Builtin(Builtin::Append | Builtin::Copy)) => {
                args[1..].iter().for_each(|from| self.leak_elements(from))
            }
            Op::Call(Callee::Builtin(Builtin::Panic) | Callee::Method(_)) => self.leak(args),
            Op::Call(Callee::Value) => self.call(instr),
            _ => {}
        }
        if let Some(result) = instr.result.filter(|result| self.types.has_pointers(self.body.registers[result.index()]))
        {
            self.define(site, instr, result);
        }
    }

    /// What flows into the result of anything but a call of a function.
    fn define(&mut self, site: Site, instr: &Instr, result: Reg) {
        let (args, node) = (&instr.args[..], result.index());
        let object = self.objects.get(&result).copied();
        match &instr.op {
            Op::Load | Op::Borrow => self.flow(&args[0], node, 1),
            Op::TypeAssert { asserted, .. } => {
                let boxed = !self.types.is_interface(*asserted) && !self.types.is_pointer_shaped(*asserted);
                self.flow(&args[0], node, boxed.into());
            }
            Op::Extract(index) => {
                self.flow(&args[0], node, 0);
                if let Some(tuple) = args[0].reg() {
                    let part = self.part(tuple, *index);
                    self.graph.flow(part, node, 0);
                }
            }
            Op::MakeInterface | Op::MakeClosure(_) => {
                args.iter().for_each(|arg| self.flow(arg, object.unwrap_or(node), 0))
            }
            Op::AppendFirst => args[..2].iter().for_each(|array| self.flow(array, node, 0)),
            Op::Convert if object.is_some() => {}
            Op::Convert if self.types.integer(self.ty(&args[0])).is_some() => self.flow_as_address(&args[0], node),
            Op::Phi(_) | Op::Concat | Op::Binary(_) | Op::Call(Callee::Builtin(Builtin::Min | Builtin::Max)) => {
                args.iter().for_each(|arg| self.flow(arg, node, 0));
                if matches!(instr.op, Op::Phi(_)) && self.loops.is_header(site.block) {
                    self.graph.hold(node, self.loops.depth(site.block) - 1);
                }
            }
            // Whatever maps and channels hold has escaped already, and calls have been dealt with.
            Op::Lookup { .. } | Op::MapSlot | Op::Next | Op::Recv { .. } | Op::Select { .. } => {}
            Op::Call(Callee::Value | Callee::Method(_)) => {}
            // The rest give a part or a view of their first operand.
            _ => args.iter().take(1).for_each(|arg| self.flow(arg, node, 0)),
        }
    }

    /// Whether this is the `Data` of a `reflect.SliceHeader` or `StringHeader`, a pointer in disguise.
    fn is_header_data(&self, address: &Value) -> bool {
        let Some(Instr { op: Op::FieldAddr(0), args, .. }) = self.definitions.get(address) else { return false };
        let header = self.types.kind(self.types.elem(self.ty(&args[0])));
        matches!(header, TypeKind::Named(named) if matches!(&*named.symbol, "reflect.SliceHeader" | "reflect.StringHeader"))
    }

    /// Follows an integer back to the pointers that it was computed from.
    fn flow_as_address(&mut self, integer: &Value, to: Node) {
        let (mut pending, mut seen) = (vec![integer], FxHashSet::default());
        while let Some(value) = pending.pop() {
            let Some(instr) = self.definitions.get(value).filter(|instr| seen.insert(instr.result)) else { continue };
            match instr.op {
                // This is how the library hides a pointer from escape analysis.
                Op::Binary(BinOp::Xor) if instr.args[1].int() == Some(0) => {}
                Op::Convert if self.types.has_pointers(self.ty(&instr.args[0])) => self.flow(&instr.args[0], to, 0),
                Op::Binary(_) | Op::Unary(_) | Op::Convert | Op::ChangeType => pending.extend(&instr.args),
                Op::Load if self.is_header_data(&instr.args[0]) => self.flow(&instr.args[0], to, 1),
                _ => {}
            }
        }
    }

    /// Accounts here for whatever a closure does with its free variables, so calling one leaks nothing of it.
    fn bind(&mut self, id: FuncId, bindings: &[Value]) {
        let Some(leaks) = self.unit.leaks(id) else { return self.leak(bindings) };
        for (binding, leak) in bindings.iter().zip(&leaks[leaks.len() - bindings.len()..]) {
            if let Some(derefs) = leak.results.iter().map(|&(_, derefs)| derefs).chain(leak.heap).min() {
                self.flow(binding, self.graph.heap, derefs as i8);
            }
        }
    }

    fn call(&mut self, call: &Instr) {
        let args = &call.args[1..];
        let Some((id, _)) = self.definitions.function(&call.args[0]) else { return self.leak(args) };
        let callee = self.unit.package.function(id);
        if let Some(intrinsic) = Intrinsic::of(&callee.symbol) {
            let is_reference = |part| self.types.has_pointers(part) && !self.types.is_string(part);
            let holds_only_text = || !self.types.contains(self.ty(&args[0]), &is_reference);
            if intrinsic.retains_operands() && !(intrinsic == Intrinsic::Escape && holds_only_text()) {
                self.leak(&args[usize::from(intrinsic != Intrinsic::Escape)..]);
            }
            return call
                .result
                .into_iter()
                .zip(args)
                .for_each(|(result, address)| self.flow(address, result.index(), 1));
        }
        // A declaration through `go:linkname` may group the same words into other parameters.
        let leaks = self.unit.leaks(id).filter(|leaks| leaks.len() == args.len() + callee.free_vars.len());
        if &*callee.symbol == REFLECT_COPY {
            return args.iter().for_each(|slice| self.flow(slice, self.graph.heap, 1));
        }
        let Some(leaks) = leaks else { return self.leak(if callee.pragmas.no_escape { &[] } else { args }) };
        let returns_tuple = self.types.signature(callee.signature).results.len() > 1;
        for (arg, leak) in args.iter().zip(leaks) {
            leak.heap.into_iter().for_each(|derefs| self.flow(arg, self.graph.heap, derefs as i8));
            for (result, &(index, derefs)) in call.result.into_iter().cycle().zip(&leak.results) {
                let node = if returns_tuple { self.part(result, index) } else { result.index() };
                self.flow(arg, node, derefs as i8);
            }
        }
    }
}
