//! Functions and data as bytes with references between them.

use crate::error::{Error, Result};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Symbol {
    pub name: String,
    pub scope: Scope,
    pub kind: Kind,
    /// What `bytes` does not reach is zero.
    pub size: u64,
    pub align: u64,
    pub bytes: Vec<u8>,
    /// How many of the bytes lie before the symbol's address.
    pub prefix_bytes: u64,
    pub references: Vec<Reference>,
    /// The most stack that a function takes, with its return address and without its callees.
    pub frame_bytes: u64,
    pub position: Position,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Local,
    Global,
    /// Marked `DUPOK`.
    Weak,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Assembly,
    /// A thunk or an entry.
    Bridge,
    #[default]
    ReadOnly,
    PlainData,
    /// The collector scans it.
    PointerData,
}

pub struct Reference {
    pub offset: u64,
    pub size: u8,
    pub usage: Use,
    pub target: Target,
    pub addend: i64,
    pub position: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Address,
    /// The distance from the end of the reference.
    Distance,
    /// A distance to call or jump over.
    Call,
    /// On arm64, an `adrp` and then an access of this many bytes. An `add` counts as one of a single byte.
    Page(u8),
    /// The place of gc's current goroutine in thread-local storage.
    Goroutine,
}

#[derive(Clone)]
pub enum Target {
    /// An index among the symbols.
    Defined(usize),
    Named(String),
}

/// `file:line`.
#[derive(Clone, Default)]
pub struct Position(pub String);

impl Position {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::Source(format!("{}: {message}", self.0))
    }
}

impl Symbol {
    /// Whether it is data that Go code can name.
    pub fn is_variable(&self) -> bool {
        self.scope != Scope::Local && !matches!(self.kind, Kind::Assembly | Kind::Bridge)
    }
}

/// Joins the symbols of several files, and resolves the names by which they refer to each other.
pub fn merge(files: Vec<Vec<Symbol>>) -> Result<Vec<Symbol>> {
    let mut symbols = Vec::new();
    for mut file in files {
        for reference in file.iter_mut().flat_map(|symbol| &mut symbol.references) {
            if let Target::Defined(index) = &mut reference.target {
                *index += symbols.len();
            }
        }
        symbols.append(&mut file);
    }

    let mut indices = FxHashMap::default();
    for (index, symbol) in symbols.iter_mut().enumerate().filter(|(_, symbol)| symbol.scope != Scope::Local) {
        if *indices.entry(symbol.name.clone()).or_insert(index) != index {
            if symbol.scope != Scope::Weak {
                return Err(symbol.position.error(format!("{} is defined in two assembly files", symbol.name)));
            }
            symbol.scope = Scope::Local;
        }
    }
    for reference in symbols.iter_mut().flat_map(|symbol| &mut symbol.references) {
        if let Target::Named(name) = &reference.target
            && let Some(&index) = indices.get(name)
        {
            reference.target = Target::Defined(index);
        }
    }
    Ok(symbols)
}
