//! Lets the linker drop each part of a package on its own, and derives the package's [`References`].

use super::Error;
use crate::Program;
use crate::llvm::Val;
use crate::references::{Conditional, FILLER_MARK, Key, MethodTable, References, Replaceable, Role, is_method_finder};
use inkwell::module::Module;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionFlags, SectionIndex, SymbolKind, elf};
use rustc_hash::{FxHashMap, FxHashSet};

/// On a call through an interface, the number of the method's [`Key`].
pub const CALLED_METHOD: &str = "go-method";

/// Each function's symbol, with the methods that it calls through interfaces.
pub type MethodCalls = Vec<(String, Vec<Key>)>;

/// Call it after optimisation, which a weak symbol would hinder.
pub fn separate<'p>(program: &'p Program<'p>, module: &Module<'p>) -> MethodCalls {
    let llvm = program.llvm();
    // Without a section of its own, one constant would keep all the others, and whatever they point at.
    let constants = llvm.variables(module).filter(|variable| variable.is_loose_constant());
    for (index, constant) in constants.enumerate() {
        let is_adjusted = !constant.is_bytes() && program.target().is_position_independent();
        let section = if is_adjusted { ".data.rel.ro" } else { ".rodata" };
        constant.set_section(&format!("{section}.c{index}"));
    }
    let functions = llvm.defined_functions(module);
    let must_give_way = |function: &Val| function.is_strong_definition() && is_method_or_filler(&function.name());
    functions.iter().copied().filter(must_give_way).for_each(Val::set_weak);
    functions.into_iter().map(|function| (function.name(), survey(function))).collect()
}

/// It goes by the symbol, since a method's descriptor may be in another object.
fn is_method_or_filler(symbol: &str) -> bool {
    symbol.ends_with(FILLER_MARK) || symbol.rsplit('/').take(1).any(|last| last.matches('.').count() > 1)
}

fn survey(function: Val) -> Vec<Key> {
    let mut called = Vec::new();
    for instr in function.blocks().flat_map(|block| block.instructions()) {
        // LLVM gives jump tables a section of their own only for a function in a group.
        if instr.is_switch() {
            function.ensure_group();
        }
        let method = instr.call_attr(CALLED_METHOD);
        called.extend(method.map(|key| Key(key.parse().expect("the builder wrote a number"))));
    }
    called
}

#[derive(Default)]
struct Keys {
    list: Vec<Key>,
    nodes: FxHashMap<Key, u32>,
}

impl Keys {
    fn node(&mut self, key: Key) -> u32 {
        *self.nodes.entry(key).or_insert_with(|| {
            self.list.push(key);
            self.list.len() as u32 - 1
        })
    }
}

/// Until the keys are counted, this marks the index of a section.
const SECTION: u32 = 1 << 31;

fn section_node(index: SectionIndex) -> u32 {
    SECTION | index.0 as u32
}

pub fn derive(code: &[u8], calls: &MethodCalls, tables: &[MethodTable]) -> Result<References, Error> {
    let file = object::File::parse(code)?;
    let (mut graph, mut keys) = (References::default(), Keys::default());
    let mut sections = FxHashMap::default();
    for symbol in file.symbols().filter(|symbol| symbol.kind() != SymbolKind::Section) {
        let (Some(section), name) = (symbol.section_index(), symbol.name()?) else { continue };
        sections.insert(name, section);
        if is_method_finder(name) {
            graph.edges.push([section_node(section), keys.node(Key::REFLECTION)]);
        }
        if symbol.is_global() {
            let nodes = [keys.node(Key::of_symbol(name.as_bytes())), section_node(section)];
            graph.edges.extend([nodes, [nodes[1], nodes[0]]]);
            if symbol.is_weak() && symbol.kind() == SymbolKind::Text {
                let role = if name.ends_with(FILLER_MARK) { Role::Filler } else { Role::Method };
                graph.replaceable.push(Replaceable { node: nodes[0], symbol: name.into(), role });
            }
        }
    }
    for (function, methods) in calls {
        let from = section_node(sections[function.as_str()]);
        graph.edges.extend(methods.iter().map(|&method| [from, keys.node(method)]));
    }

    let tables: FxHashMap<_, _> =
        tables.iter().filter_map(|it| Some((sections.get(it.symbol.as_str())?, it))).collect();
    let mut signatures = FxHashSet::default();
    for section in file.sections().filter(is_part_of_the_program) {
        let (from, table) = (section_node(section.index()), tables.get(&section.index()));
        if section.name()? == ".init_array" {
            graph.roots.push(from);
        }
        for (offset, relocation) in section.relocations() {
            let RelocationTarget::Symbol(target) = relocation.target() else { continue };
            let target = file.symbol_by_index(target)?;
            if target.is_local() {
                // What refers to nothing is of no interest, and most sections are strings.
                let leads_on = |&to: &_| file.section_by_index(to).is_ok_and(|it| !is_mergeable(&it));
                graph.edges.extend(target.section_index().filter(leads_on).map(|to| [from, section_node(to)]));
                continue;
            }
            let name = target.name()?;
            let to = keys.node(Key::of_symbol(name.as_bytes()));
            let method =
                table.and_then(|it| it.methods.get((offset.checked_sub(it.offset)? / it.entry_bytes) as usize));
            let (condition, is_exported) = match (method, name.strip_suffix(FILLER_MARK)) {
                (Some(&method), _) => method,
                (None, Some(variable)) => (Key::of_symbol(variable.as_bytes()), false),
                (None, None) => {
                    graph.edges.push([from, to]);
                    continue;
                }
            };
            graph.conditional.push(Conditional { from, to, condition: keys.node(condition), is_exported });
            if target.is_weak() && target.kind() == SymbolKind::Data && signatures.insert(to) {
                graph.replaceable.push(Replaceable { node: to, symbol: name.into(), role: Role::Signature });
            }
        }
    }
    Ok(finish(graph, keys))
}

fn flags(section: &object::Section) -> u32 {
    if let SectionFlags::Elf { sh_flags } = section.flags() { sh_flags as u32 } else { 0 }
}

fn is_mergeable(section: &object::Section) -> bool {
    flags(section) & elf::SHF_MERGE != 0
}

/// The others are debug info, or tables that follow their owners.
fn is_part_of_the_program(section: &object::Section) -> bool {
    flags(section) & (elf::SHF_ALLOC | elf::SHF_LINK_ORDER) == elf::SHF_ALLOC
}

/// Numbers the sections that are mentioned, after the keys, and drops repeated edges.
fn finish(mut graph: References, keys: Keys) -> References {
    graph.edges.sort_unstable();
    graph.edges.dedup();
    graph.conditional.sort_unstable();
    graph.conditional.dedup();
    let mut numbers = FxHashMap::default();
    let sources = graph.conditional.iter_mut().map(|edge| &mut edge.from);
    for node in graph.edges.iter_mut().flatten().chain(&mut graph.roots).chain(sources) {
        if *node & SECTION != 0 {
            let next = (keys.list.len() + numbers.len()) as u32;
            *node = *numbers.entry(*node).or_insert(next);
        }
    }
    References { keys: keys.list, section_count: numbers.len() as u32, ..graph }
}
