//! The control-flow graph of a body: its order, dominators and loops.

use llgo_ssa::ir::{BlockId, Body};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

const NONE: usize = usize::MAX;

pub struct Cfg {
    graph: DiGraph<(), ()>,
    order: Vec<BlockId>,
    /// For each reachable block, the span of preorder numbers that it covers in the dominator tree.
    dominated: Vec<std::ops::Range<usize>>,
}

fn node(block: BlockId) -> NodeIndex {
    NodeIndex::new(block.index())
}

impl Cfg {
    /// The recover block counts as a successor of the entry.
    pub fn new(body: &Body) -> Self {
        let mut graph = DiGraph::new();
        body.blocks.iter().for_each(|_| _ = graph.add_node(()));
        for (index, block) in body.blocks.iter().enumerate() {
            let successors = block.successors().chain(body.recover.filter(|_| index == 0));
            graph.extend_with_edges(successors.map(|successor| (NodeIndex::new(index), node(successor))));
        }
        let mut walk = DfsPostOrder::new(&graph, NodeIndex::new(0));
        let mut order: Vec<_> =
            std::iter::from_fn(|| walk.next(&graph)).map(|node| BlockId::new(node.index())).collect();
        order.reverse();

        let dominators = petgraph::algo::dominators::simple_fast(&graph, NodeIndex::new(0));
        let parent = |block| dominators.immediate_dominator(node(block)).map(NodeIndex::index);
        let mut sizes = vec![1; body.blocks.len()];
        for &block in order.iter().rev() {
            parent(block).into_iter().for_each(|parent| sizes[parent] += sizes[block.index()]);
        }
        let mut dominated = vec![NONE..NONE; body.blocks.len()];
        let mut next_free = vec![0; body.blocks.len()];
        for &block in &order {
            let size = sizes[block.index()];
            let start = parent(block).map_or(0, |parent| {
                next_free[parent] += size;
                next_free[parent] - size
            });
            dominated[block.index()] = start..start + size;
            next_free[block.index()] = start + 1;
        }
        Self { graph, order, dominated }
    }

    /// The reachable blocks, each after its dominators.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.dominated[above.index()].contains(&self.dominated[below.index()].start)
    }

    /// For each block, whether there is a path to it from `start`.
    pub fn reachable_from(&self, start: BlockId) -> Vec<bool> {
        let mut reached = vec![false; self.graph.node_count()];
        let mut walk = petgraph::visit::Dfs::new(&self.graph, node(start));
        while let Some(block) = walk.next(&self.graph) {
            reached[block.index()] = true;
        }
        reached
    }

    /// Peels the cycles from the outside in, which also copes with the loops that `goto` makes.
    pub fn loops(&self) -> Loops {
        let count = self.graph.node_count();
        let mut loops = Loops { innermost: vec![NONE; count], is_header: vec![false; count], nest: Vec::new() };
        let mut graph = self.graph.clone();
        for depth in 1.. {
            let is_cycle = |blocks: &Vec<NodeIndex>| blocks.len() > 1 || graph.contains_edge(blocks[0], blocks[0]);
            let cycles: Vec<_> = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(is_cycle).collect();
            if cycles.is_empty() {
                break;
            }
            for blocks in cycles {
                let id = loops.nest.len();
                loops.nest.push((loops.innermost[blocks[0].index()], depth));
                blocks.iter().for_each(|block| loops.innermost[block.index()] = id);
                let entered = |block: &NodeIndex| {
                    self.graph
                        .neighbors_directed(*block, petgraph::Incoming)
                        .any(|from| loops.innermost[from.index()] != id)
                };
                let headers: Vec<_> = blocks.iter().copied().filter(entered).collect();
                // A cycle that nothing enters is unreachable, and any block will do.
                headers
                    .iter()
                    .chain(blocks.first().filter(|_| headers.is_empty()))
                    .for_each(|h| loops.is_header[h.index()] = true);
            }
            graph.retain_edges(|graph, edge| {
                graph.edge_endpoints(edge).is_some_and(|(_, to)| !loops.is_header[to.index()])
            });
        }
        loops
    }
}

/// How the loops of a body nest.
pub struct Loops {
    innermost: Vec<usize>,
    is_header: Vec<bool>,
    /// Each loop's parent and depth.
    nest: Vec<(usize, usize)>,
}

impl Loops {
    /// The number of loops around a block.
    pub fn depth(&self, block: BlockId) -> usize {
        self.nest.get(self.innermost[block.index()]).map_or(0, |&(_, depth)| depth)
    }

    /// Whether control can enter the block's loop here.
    pub fn is_header(&self, block: BlockId) -> bool {
        self.is_header[block.index()]
    }

    /// The blocks of each loop that holds no other and has one way in, the header first.
    pub fn innermost_with_one_header(&self) -> Vec<Vec<BlockId>> {
        let mut loops = vec![Vec::new(); self.nest.len()];
        for (block, &id) in self.innermost.iter().enumerate().filter(|&(_, &id)| id != NONE) {
            loops[id].push(BlockId::new(block));
        }
        self.nest.iter().filter(|&&(parent, _)| parent != NONE).for_each(|&(parent, _)| loops[parent].clear());
        loops.retain(|blocks| blocks.iter().filter(|&&block| self.is_header(block)).count() == 1);
        loops.iter_mut().for_each(|blocks| blocks.sort_by_key(|&block| !self.is_header(block)));
        loops
    }

    /// Whether every loop around `outer` is also around `inner`.
    pub fn encloses(&self, outer: BlockId, inner: BlockId) -> bool {
        let parent = |&id: &usize| self.nest.get(id).map(|&(parent, _)| parent);
        std::iter::successors(Some(self.innermost[inner.index()]), parent).any(|id| id == self.innermost[outer.index()])
    }
}
