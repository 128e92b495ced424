//! Finds the methods, signatures and map initializers that a program cannot use, and writes the object
//! that stands in for them. [`llgo_ssa::references`] has the rules.

use llgo_ssa::ir::codec;
use llgo_ssa::references::{self, Key, References, Role};
use object::read::archive::ArchiveFile;
use object::write::{StandardSection, Symbol, SymbolSection};
use object::{Architecture, Object, ObjectSection, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const NO_EDGE: u32 = u32::MAX;
/// As much as anything reads of a signature that is not used.
const DESCRIPTOR_BYTES: usize = 64;

/// All that goes into one link.
#[derive(Default)]
pub struct Program {
    nodes_by_key: FxHashMap<Key, u32>,
    /// For each node, its latest edge.
    first_edges: Vec<u32>,
    edges: Vec<Edge>,
    roots: Vec<u32>,
    replaceable: FxHashMap<u32, (String, Role)>,
    architecture: Option<Architecture>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    /// A further node that must be reached. It is the edge's own start if there is no condition.
    condition: u32,
    is_conditional: bool,
    /// The one before it from the same node.
    next: u32,
}

impl Program {
    fn new_node(&mut self) -> u32 {
        self.first_edges.push(NO_EDGE);
        self.first_edges.len() as u32 - 1
    }

    fn node(&mut self, key: Key) -> u32 {
        let next = self.first_edges.len() as u32;
        match *self.nodes_by_key.entry(key).or_insert(next) {
            node if node == next => self.new_node(),
            node => node,
        }
    }

    fn add_edge(&mut self, from: u32, to: u32, condition: Option<u32>) {
        let next = std::mem::replace(&mut self.first_edges[from as usize], self.edges.len() as u32);
        self.edges.push(Edge { to, condition: condition.unwrap_or(from), is_conditional: condition.is_some(), next });
    }

    /// Adds a package by the object that has its tables.
    pub fn add_package(&mut self, tables: &[u8]) -> Result<()> {
        let file = object::File::parse(tables)?;
        self.architecture = Some(file.architecture());
        let section = file.section_by_name(references::SECTION).ok_or("an object lacks its references")?;
        self.add_graph(codec::decode(section.data()?)?)
    }

    fn add_graph(&mut self, graph: References) -> Result<()> {
        let mut nodes: Vec<_> = graph.keys.iter().map(|&key| self.node(key)).collect();
        nodes.extend((0..graph.section_count).map(|_| self.new_node()));
        let node = |index: u32| nodes.get(index as usize).copied().ok_or("an object's references are damaged");
        let reflection = self.node(Key::REFLECTION);
        for [from, to] in graph.edges {
            self.add_edge(node(from)?, node(to)?, None);
        }
        for edge in graph.conditional {
            self.add_edge(node(edge.from)?, node(edge.to)?, Some(node(edge.condition)?));
            if edge.is_exported {
                self.add_edge(node(edge.from)?, node(edge.to)?, Some(reflection));
            }
        }
        for root in graph.roots {
            self.roots.push(node(root)?);
        }
        for target in graph.replaceable {
            self.replaceable.insert(node(target.node)?, (target.symbol, target.role));
        }
        Ok(())
    }

    /// Adds an object or an archive that llgo-rs did not compile from Go. All that it refers to stays.
    pub fn add_foreign(&mut self, bytes: &[u8]) -> Result<()> {
        if let Ok(archive) = ArchiveFile::parse(bytes) {
            return archive.members().try_for_each(|member| self.add_foreign(member?.data(bytes)?));
        }
        let file = object::File::parse(bytes)?;
        let prefix = usize::from(file.format() == object::BinaryFormat::MachO);
        for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
            self.add_root(symbol.name_bytes()?.get(prefix..).unwrap_or_default());
        }
        Ok(())
    }

    pub fn add_root(&mut self, symbol: &[u8]) {
        let node = self.node(Key::of_symbol(symbol));
        self.roots.push(node);
    }

    /// For each node, whether it is reached, and whether a node that is reached mentions it.
    fn reach(&self) -> (Vec<bool>, Vec<bool>) {
        let (mut reached, mut mentioned) = (vec![false; self.first_edges.len()], vec![false; self.first_edges.len()]);
        let mut waiting = FxHashMap::<u32, Vec<u32>>::default();
        let mut pending = self.roots.clone();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut reached[node as usize], true) {
                continue;
            }
            pending.extend(waiting.remove(&node).unwrap_or_default());
            let edge = |index: u32| self.edges.get(index as usize);
            for edge in std::iter::successors(edge(self.first_edges[node as usize]), |it| edge(it.next)) {
                mentioned[edge.to as usize] = true;
                // The linker will keep what cannot be replaced.
                let must_wait =
                    edge.is_conditional && !reached[edge.condition as usize] && self.replaceable.contains_key(&edge.to);
                if must_wait { waiting.entry(edge.condition).or_default() } else { &mut pending }.push(edge.to);
            }
        }
        (reached, mentioned)
    }

    /// The symbols that the linker would keep, although the program has no use for them, sorted.
    fn unused(&self) -> Vec<&(String, Role)> {
        let (reached, mentioned) = self.reach();
        let unused = self.replaceable.iter().filter(|&(&node, _)| mentioned[node as usize] && !reached[node as usize]);
        let mut unused: Vec<_> = unused.map(|(_, target)| target).collect();
        unused.sort_unstable_by_key(|(symbol, _)| symbol);
        unused
    }

    /// The object that defines what is unused.
    pub fn stand_ins(&self) -> Result<Vec<u8>> {
        let architecture = self.architecture.ok_or("a program has no packages")?;
        // A filler returns at once. A method is never called, and traps if it is.
        let (returns, traps): (&[u8], &[u8]) = match architecture {
            Architecture::Aarch64 => (&0xd65f_03c0_u32.to_le_bytes(), &[0; 4]),
            _ => (&[0xc3], &[0x0f, 0x0b]),
        };
        let mut out = object::write::Object::new(object::BinaryFormat::Elf, architecture, object::Endianness::Little);
        let (text, data) = (out.section_id(StandardSection::Text), out.section_id(StandardSection::ReadOnlyData));
        let [filler, method] = [returns, traps].map(|code| out.append_section_data(text, code, 4));
        let signature = out.append_section_data(data, &[0; DESCRIPTOR_BYTES], 8);
        for (symbol, role) in self.unused() {
            let (section, value, kind) = match role {
                Role::Filler => (text, filler, SymbolKind::Text),
                Role::Method => (text, method, SymbolKind::Text),
                Role::Signature => (data, signature, SymbolKind::Data),
            };
            out.add_symbol(Symbol {
                name: symbol.as_bytes().into(),
                value,
                size: 0,
                kind,
                scope: object::SymbolScope::Linkage,
                weak: false,
                section: SymbolSection::Section(section),
                flags: object::SymbolFlags::None,
            });
        }
        Ok(out.write()?)
    }
}

#[test]
fn what_is_unused_is_what_a_plain_fixed_point_leaves() {
    use references::{Conditional, Replaceable};
    const NODES: u32 = 24;
    let (mut random, mut unused_in_all) = (fastrand::Rng::with_seed(9), 0);
    for _ in 0..500 {
        let mut node = || random.u32(..NODES);
        let edges: Vec<_> = (0..20).map(|_| [node(), node()]).collect();
        let mut conditional = || Conditional { from: node(), to: node(), condition: node(), is_exported: node() < 8 };
        let conditional: Vec<_> = (0..20).map(|_| conditional()).collect();
        let (roots, is_replaceable) = (vec![node(), node()], |node: u32| !node.is_multiple_of(3));

        let mut reached = roots.clone();
        for _ in 0..NODES {
            let has = |node| reached.contains(&node);
            let counts =
                |edge: &&Conditional| has(edge.condition) || (edge.is_exported && has(0)) || !is_replaceable(edge.to);
            let open = conditional.iter().filter(counts).map(|edge| [edge.from, edge.to]).chain(edges.iter().copied());
            reached.extend(open.filter(|&[from, to]| has(from) && !has(to)).map(|[_, to]| to).collect::<Vec<_>>());
        }
        let is_mentioned = |node| conditional.iter().any(|edge| edge.to == node && reached.contains(&edge.from));
        let expected = (0..NODES).filter(|&node| is_mentioned(node) && !reached.contains(&node));
        let expected: Vec<_> = expected.map(|node| format!("{node:02}")).collect();

        let target = |node| Replaceable { node, symbol: format!("{node:02}"), role: Role::Method };
        let replaceable = (0..NODES).filter(|&node| is_replaceable(node)).map(target).collect();
        let (keys, mut program) = ((0..NODES.into()).map(Key).collect(), Program::default());
        program.add_graph(References { keys, section_count: 0, edges, conditional, roots, replaceable }).unwrap();
        assert_eq!(program.unused().iter().map(|(symbol, _)| symbol.clone()).collect::<Vec<_>>(), expected);
        unused_in_all += expected.len();
    }
    assert!(unused_in_all > 100);
}
