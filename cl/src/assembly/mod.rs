//! Turns what Go's assembler made of a package's `.s` files into an object for our linker.
//!
//! The machine code stays as it is, and keeps gc's ABI0: arguments and results on the stack, and no
//! register preserved. Go code reaches it through a *thunk* under the function's own symbol. It
//! reaches Go code through an *entry*. `docs/assembly.md` has the rules and the limits.

mod amd64;
mod arm64;
mod bridges;
mod elf;
mod frame;
mod go_object;
mod stack;
mod symbol;

pub use go_object::read as read_go_object;

use crate::error::{Error, Result};
use frame::Frame;
use llgo_ssa::ir::{self, Linkage};
use llgo_ssa::types::{TypeId, Types, WORD};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use symbol::{Kind, Reference, Scope, Symbol, Target, Use};

/// A hash of the code in this module.
pub const IDENTITY: &str = env!("LLGO_ASSEMBLY_IDENTITY");

/// The functions of gc's runtime that assembly calls: gc's symbol, ours, and the number of words they take.
const RUNTIME_FUNCTIONS: [(&str, &str, usize); 3] = [
    ("runtime.memmove", "memmove", 3),
    ("runtime.entersyscall", "runtime.entersyscall", 0),
    ("runtime.exitsyscall", "runtime.exitsyscall", 0),
];

/// The Go side of the symbols that assembly names.
pub struct Declarations<'a> {
    pub own: &'a ir::Package,
    /// The SSA of the dependency whose symbols start with this path.
    pub dependency: &'a dyn Fn(&str) -> Result<Option<ir::Package>>,
}

/// The package's variables that are not Go's alone, and its functions that need no thunk.
#[derive(Default, Serialize, Deserialize)]
pub struct Variables {
    defined: Vec<String>,
    used: Vec<String>,
    short_functions: Vec<String>,
}

impl Variables {
    /// Keeps the passes from taking the contents of these variables for known.
    pub fn mark(&self, package: &mut ir::Package) {
        for function in &mut package.functions {
            function.pragmas.short_assembly = self.short_functions.iter().any(|name| **name == *function.symbol);
        }
        for global in package.globals.iter_mut().filter(|global| global.linkage != Linkage::Imported) {
            if self.defined.iter().any(|name| **name == *global.symbol) {
                global.linkage = Linkage::Imported;
            } else if self.used.iter().any(|name| **name == *global.symbol) {
                global.linkage = Linkage::Shared;
            }
        }
    }
}

/// Makes one ELF object of the symbols of all the package's files.
pub fn translate(
    target: llgo_abi::Target,
    files: Vec<Vec<Symbol>>,
    declarations: Declarations,
) -> Result<(Vec<u8>, Variables)> {
    let mut symbols = symbol::merge(files)?;
    let mut variables = share_variables(&mut symbols, declarations.own);
    let (zeroes, recursive) = stack::remove_checks(&mut symbols)?;
    let mut translator = Translator { target, symbols, declarations, dependencies: FxHashMap::default() };
    translator.add_entries(&recursive)?;
    variables.short_functions = translator.add_thunks(zeroes)?;
    let object = elf::write(target, &translator.symbols).map_err(|error| Error::internal("Go assembly", error))?;
    Ok((object, variables))
}

/// Gives each `GLOBL` the room and the scanning that its Go declaration needs.
fn share_variables(symbols: &mut [Symbol], package: &ir::Package) -> Variables {
    let (mut variables, types) = (Variables::default(), &package.types);
    for global in package.globals.iter().filter(|global| global.linkage != Linkage::Imported) {
        let is_named = |target: &Target| matches!(target, Target::Named(name) if **name == *global.symbol);
        if let Some(symbol) = symbols.iter_mut().find(|symbol| symbol.is_variable() && *symbol.name == *global.symbol) {
            symbol.size = symbol.size.max(types.size_of(global.ty));
            symbol.align = symbol.align.max(types.align_of(global.ty));
            if symbol.kind == Kind::PlainData && types.has_pointers(global.ty) {
                symbol.kind = Kind::PointerData;
            }
            variables.defined.push(global.symbol.to_string());
        } else if symbols.iter().flat_map(|symbol| &symbol.references).any(|reference| is_named(&reference.target)) {
            variables.used.push(global.symbol.to_string());
        }
    }
    variables
}

/// A function as Go declares it.
struct Declared {
    /// Under which Go code calls it.
    symbol: String,
    frame: Frame,
    has_body: bool,
}

struct Translator<'a> {
    target: llgo_abi::Target,
    symbols: Vec<Symbol>,
    declarations: Declarations<'a>,
    dependencies: FxHashMap<String, Option<ir::Package>>,
}

impl Translator<'_> {
    fn declared(&mut self, name: &str) -> Result<Option<Declared>> {
        let arch = self.target.arch;
        if let Some(&(_, symbol, words)) = RUNTIME_FUNCTIONS.iter().find(|function| function.0 == name) {
            let types = Types::default();
            let frame = Frame::new(arch, &types, types.func(&vec![TypeId::UINTPTR; words], &[]));
            return Ok(Some(Declared { symbol: symbol.into(), frame, has_body: true }));
        }
        let find = |package: &ir::Package| {
            let function = package.functions.iter().find(|function| &*function.symbol == name)?;
            let frame = Frame::new(arch, &package.types, function.signature);
            Some(Declared { symbol: name.into(), frame, has_body: function.body.is_some() })
        };
        if let Some(declared) = find(self.declarations.own) {
            return Ok(Some(declared));
        }
        let path = package_path(name);
        if !self.dependencies.contains_key(&path) {
            self.dependencies.insert(path.clone(), (self.declarations.dependency)(&path)?);
        }
        Ok(self.dependencies[&path].as_ref().and_then(find))
    }

    /// Sends each reference to a Go function through an entry. So goes each to a `recursive`
    /// function of assembly, whose thunk then checks the stack at every level.
    fn add_entries(&mut self, recursive: &[usize]) -> Result<()> {
        let mut entries = FxHashMap::default();
        for index in 0..self.symbols.len() {
            let mut references = std::mem::take(&mut self.symbols[index].references);
            for reference in &mut references {
                let (name, is_recursive) = match &reference.target {
                    Target::Named(name) => (name.clone(), false),
                    Target::Defined(callee) if recursive.contains(callee) => (self.symbols[*callee].name.clone(), true),
                    Target::Defined(_) => continue,
                };
                if let Some(import) = self.declarations.own.foreign.imports.iter().find(|import| *import.local == name)
                {
                    reference.target = Target::Named(import.symbol.to_string());
                } else if let Some(&entry) = entries.get(&name) {
                    reference.target = Target::Defined(entry);
                } else if let Some(declared) = self.declared(&name)? {
                    reference.target = Target::Defined(self.symbols.len());
                    entries.insert(name, self.symbols.len());
                    self.symbols.push(bridges::entry(self.target, &declared.symbol, &declared.frame));
                } else if is_recursive {
                    return Err(reference
                        .position
                        .error(format!("recursive assembly needs a Go declaration of {name}")));
                } else if reference.usage == Use::Call {
                    let message = format!("assembly calls {name}, which neither this package nor its imports declare");
                    return Err(reference.position.error(message));
                }
            }
            self.symbols[index].references = references;
        }
        Ok(())
    }

    /// Returns the functions that Go code may also call directly.
    fn add_thunks(&mut self, zeroes: usize) -> Result<Vec<String>> {
        let mut short = Vec::new();
        for index in 0..self.symbols.len() {
            let function = &mut self.symbols[index];
            // One that only jumps to a function of a system library stands for that function's address.
            let is_trampoline = matches!(&function.references[..], [Reference { usage: Use::Call, target: Target::Named(name), .. }] if llgo_abi::is_c_symbol(name));
            if function.kind != Kind::Assembly || function.scope == Scope::Local || is_trampoline {
                continue;
            }
            let (name, scope) = (function.name.clone(), std::mem::replace(&mut function.scope, Scope::Local));
            function.name += llgo_abi::ABI0_SUFFIX;
            let Some(declared) = self.declared(&name)? else { continue };
            if declared.has_body {
                return Err(self.symbols[index].position.error(format!("{name} is defined in both Go and assembly")));
            }
            let stack_bytes = stack::bytes_needed(&self.symbols, index);
            let thunk = bridges::thunk(self.target, &name, &declared.frame, index, stack_bytes, zeroes);
            let too_large = || self.symbols[index].position.error(format!("{name} needs too much stack"));
            self.symbols.push(Symbol { scope, ..thunk.ok_or_else(too_large)? });
            // The caller also pushes a frame record.
            let fits = declared.frame.bytes + stack_bytes + 3 * WORD <= llgo_abi::UNCHECKED_FRAME_BYTES as u64;
            if fits && scope == Scope::Global && !stack::calls_go(&self.symbols, index) {
                self.symbols[index].scope = scope;
                short.push(name);
            }
        }
        Ok(short)
    }
}

/// A symbol's package ends at the first dot after the last slash, since the path's own dots there are escaped.
fn package_path(symbol: &str) -> String {
    let last_element = symbol.rfind('/').unwrap_or(0);
    let end = symbol[last_element..].find('.').map_or(0, |dot| last_element + dot);
    symbol[..end].replace("%2e", ".")
}

#[test]
fn a_symbol_names_its_package() {
    assert_eq!(package_path("syscall.Syscall"), "syscall");
    assert_eq!(package_path("gopkg.in/yaml%2ev3.T.method"), "gopkg.in/yaml.v3");
    assert_eq!(package_path("helper"), "");
}
