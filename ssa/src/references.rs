//! What each part of an object refers to, so that the link can tell which methods a program may call.
//!
//! Descriptors and itabs refer to methods, and an initializer to the code that fills a map, but only
//! [conditionally](Conditional). The targets are weak symbols. Before the link, each one whose condition
//! never comes true is defined elsewhere, and the linker then drops it with all that only it needs.

use crate::types::{Name, TypeId, Types};
use serde::{Deserialize, Serialize};

/// The section of a package's tables that holds its [`References`]. Linkers leave it out.
pub const SECTION: &str = ".llgo.references";

/// Follows a variable's symbol in that of the function which gives it its value, and does nothing else.
pub const FILLER_MARK: &str = "·fill";

/// A program that can reach one of these may call any exported method. They must not be inlined.
const METHOD_FINDERS: [&str; 2] = ["reflect.Value.Method", "reflect.(*rtype).Method"];

/// Also true of the copies that LLVM makes, under a further dot.
pub fn is_method_finder(symbol: &str) -> bool {
    let rests = METHOD_FINDERS.iter().filter_map(|finder| symbol.strip_prefix(finder));
    rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A symbol, or a method's name and signature, by its hash. Two that collide only keep more alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub u64);

impl Key {
    /// What each method finder refers to.
    pub const REFLECTION: Self = Self(0);

    pub fn of_symbol(symbol: &[u8]) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(symbol))
    }

    /// What each call of this method through an interface refers to.
    pub(crate) fn of_method(types: &Types, name: &Name, signature: TypeId) -> Self {
        let package = name.package.as_ref().map_or("", |package| &package.path);
        Self::of_symbol(format!("method:{package} {} {}", name.text, types.symbol(signature)).as_bytes())
    }
}

/// A graph. Its nodes are first the `keys`, which all objects share, and then the object's own sections.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct References {
    pub keys: Vec<Key>,
    pub section_count: u32,
    /// From the first node to the second. A symbol and its section lead to each other.
    pub edges: Vec<[u32; 2]>,
    pub conditional: Vec<Conditional>,
    /// Sections that every program keeps.
    pub roots: Vec<u32>,
    /// The object's weak definitions that a conditional reference may lead to.
    pub replaceable: Vec<Replaceable>,
}

/// An edge that counts only once the node `condition` is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Conditional {
    pub from: u32,
    pub to: u32,
    pub condition: u32,
    /// [`Key::REFLECTION`] will do too.
    pub is_exported: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Replaceable {
    pub node: u32,
    pub symbol: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Method,
    /// The descriptor of a method's signature.
    Signature,
    Filler,
}

/// The methods at the end of a descriptor or an itab.
pub(crate) struct MethodTable {
    pub symbol: String,
    pub offset: u64,
    pub entry_bytes: u64,
    /// With whether each is exported.
    pub methods: Vec<(Key, bool)>,
}
