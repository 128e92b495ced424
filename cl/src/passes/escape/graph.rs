//! The flow graph of one function, and its solution.

use super::{Leak, Leaks};

pub type Node = usize;

/// Deeper flows count as this deep, which is safe, and makes recursion settle soon.
const MAX_DEREFS: i8 = 3;
const UNREACHED: i8 = i8::MAX;

/// The first nodes are the function's registers.
pub struct Graph {
    /// For each node, what flows into it and after how many dereferences.
    sources: Vec<Vec<(Node, i8)>>,
    pub heap: Node,
    pub results: Vec<Node>,
    /// Nodes that keep their contents through every turn of a loop deeper than the given depth.
    holders: Vec<(Node, usize)>,
    /// Allocations, with the depth of the loop around each.
    objects: Vec<(Node, usize)>,
}

impl Graph {
    pub fn new(registers: usize, results: usize) -> Self {
        Self {
            sources: vec![Vec::new(); registers + 1 + results],
            heap: registers,
            results: (registers + 1..).take(results).collect(),
            holders: Vec::new(),
            objects: Vec::new(),
        }
    }

    pub fn add_node(&mut self) -> Node {
        self.sources.push(Vec::new());
        self.sources.len() - 1
    }

    pub fn add_object(&mut self, loop_depth: usize) -> Node {
        let object = self.add_node();
        self.objects.push((object, loop_depth));
        self.hold(object, loop_depth);
        object
    }

    pub fn hold(&mut self, node: Node, loop_depth: usize) {
        self.holders.push((node, loop_depth));
    }

    pub fn flow(&mut self, from: Node, to: Node, derefs: i8) {
        self.sources[to].push((from, derefs));
    }

    /// For each node, the fewest dereferences with which it reaches a root: -1 if its address does.
    fn reach(&self, roots: impl IntoIterator<Item = Node>) -> Vec<i8> {
        let mut derefs = vec![UNREACHED; self.sources.len()];
        let mut pending: Vec<Node> = roots.into_iter().collect();
        pending.iter().for_each(|&root| derefs[root] = 0);
        while let Some(node) = pending.pop() {
            // Whoever has an object's address has its contents.
            let here = derefs[node].max(0);
            for &(source, more) in &self.sources[node] {
                let total = (here + more).min(MAX_DEREFS);
                if total < derefs[source] {
                    derefs[source] = total;
                    pending.push(source);
                }
            }
        }
        derefs
    }

    /// Which nodes are allocations that escape, and where the first `inputs` registers flow.
    pub fn solve(&self, inputs: usize) -> (Vec<bool>, Leaks) {
        let mut escapes = vec![false; self.sources.len()];
        let mark = |escapes: &mut [bool], derefs: &[i8], min_depth: usize| {
            for &(object, depth) in &self.objects {
                escapes[object] |= derefs[object] < 0 && depth >= min_depth;
            }
        };
        for depth in 0..self.objects.iter().map(|&(_, depth)| depth).max().unwrap_or(0) {
            let holders = self.holders.iter().filter(|&&(_, held)| held <= depth).map(|&(node, _)| node);
            mark(&mut escapes, &self.reach(holders), depth + 1);
        }
        let mut leaks = vec![Leak::default(); inputs];
        for (index, &result) in (0..).zip(&self.results) {
            let derefs = self.reach([result]);
            mark(&mut escapes, &derefs, 0);
            for (leak, &derefs) in leaks.iter_mut().zip(&derefs).filter(|(_, derefs)| **derefs != UNREACHED) {
                leak.results.push((index, derefs as u8));
            }
        }

        let derefs = self.reach((0..escapes.len()).filter(|&node| escapes[node]).chain([self.heap]));
        mark(&mut escapes, &derefs, 0);
        for (leak, &derefs) in leaks.iter_mut().zip(&derefs) {
            leak.heap = (derefs != UNREACHED).then_some(derefs as u8);
        }
        (escapes, leaks)
    }
}
