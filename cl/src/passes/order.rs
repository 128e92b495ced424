//! The order in which a package's functions are optimised.

use super::unit::Unit;
use llgo_ssa::ir::{self, FuncId, Op};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// Functions that refer to each other in a cycle, or one that is in none.
pub struct Group {
    pub functions: Vec<FuncId>,
    pub recursive: bool,
}

fn node(id: FuncId) -> NodeIndex {
    NodeIndex::new(id.index())
}

fn references(package: &ir::Package) -> DiGraph<(), ()> {
    let mut graph = DiGraph::new();
    package.functions.iter().for_each(|_| _ = graph.add_node(()));
    for (index, function) in package.functions.iter().enumerate() {
        let named = function.body.iter().flat_map(|body| body.instrs()).flat_map(|instr| instr.functions());
        graph.extend_with_edges(named.map(|id| (NodeIndex::new(index), node(id))));
    }
    graph
}

/// The functions that have bodies, each after those that it refers to.
pub fn callees_first(package: &ir::Package) -> Vec<Group> {
    let graph = references(package);
    let groups = kosaraju_scc(&graph).into_iter().map(|members| Group {
        recursive: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        functions: members.iter().map(|node| FuncId::new(node.index())).collect(),
    });
    groups.filter(|group| package.function(group.functions[0]).body.is_some()).collect()
}

/// The same groups. Where no cycle forbids it, each also follows the methods of the types that it puts in interfaces.
pub fn callees_and_methods_first(unit: &Unit) -> Vec<Group> {
    let package = &*unit.package;
    let (mut graph, mut type_nodes) = (references(package), FxHashMap::default());
    for (index, body) in package.functions.iter().enumerate().filter_map(|(index, f)| Some((index, f.body.as_ref()?))) {
        for instr in body.instrs().filter(|instr| instr.op == Op::MakeInterface) {
            let ty = package.type_of(body, &instr.args[0]);
            let type_node = *type_nodes.entry(ty).or_insert_with(|| {
                let type_node = graph.add_node(());
                graph.extend_with_edges(unit.methods(ty).iter().map(|method| (type_node, node(method.function))));
                type_node
            });
            graph.add_edge(NodeIndex::new(index), type_node, ());
        }
    }
    let mut ranks = vec![0; graph.node_count()];
    for (rank, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.iter().for_each(|member| ranks[member.index()] = rank);
    }
    let mut groups = callees_first(package);
    groups.sort_by_key(|group| ranks[group.functions[0].index()]);
    groups
}
