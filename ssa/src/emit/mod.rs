//! From a finished module to object files: optimise, expand allocations, add stack checks and
//! the linker's tables, generate code, and derive the traceback tables from it.

mod references;
mod result_slots;
mod stack_check;
mod tables;

pub(crate) use references::CALLED_METHOD;
pub(crate) use result_slots::RESULT_POINTERS;

use crate::builder::{coro, define_inline_allocation, runs_on_c_stack};
use crate::descriptor::Written;
use crate::ir::Linkage;
use crate::llvm::{Llvm, Val};
use crate::{OptLevel, Program};
use inkwell::passes::PassBuilderOptions;

/// A fault in the code that was built, or in LLVM.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("LLVM rejected the code: {0}")]
    Invalid(String),
    #[error("the coroutine {function} breaks a rule: {rule}")]
    Coroutine { function: String, rule: crate::CoroutineRule },
    #[error("LLVM could not generate code: {0}")]
    Codegen(String),
    #[error("cannot read the generated object: {0}")]
    Read(#[from] object::read::Error),
    #[error("cannot read the generated line tables: {0}")]
    Lines(#[from] addr2line::gimli::Error),
    #[error("cannot write the traceback tables: {0}")]
    Write(#[from] object::write::Error),
}

/// A package as two ELF objects, both for the linker.
pub struct Objects {
    pub code: Vec<u8>,
    /// The records that the code's entries in `go_functab` lead to, and its [references](crate::references).
    pub tables: Vec<u8>,
}

/// A complete package. It displays as LLVM IR.
pub struct Module<'p> {
    program: &'p Program<'p>,
    module: inkwell::module::Module<'p>,
    path: String,
    descriptors: Written,
    verify_each: bool,
}

impl<'p> Module<'p> {
    pub(crate) fn new(
        program: &'p Program<'p>,
        module: inkwell::module::Module<'p>,
        path: String,
        descriptors: Written,
    ) -> Result<Self, Error> {
        module.verify().map_err(|message| Error::Invalid(message.to_string()))?;
        for function in program.llvm().defined_functions(&module).into_iter().filter(|it| it.is_unsplit_coroutine()) {
            coro::check_paths(function).map_err(|rule| Error::Coroutine { function: function.name(), rule })?;
        }
        Ok(Self { program, module, path, descriptors, verify_each: false })
    }

    /// Has LLVM verify the code again after each of its passes.
    pub fn verify_each(&mut self, on: bool) {
        self.verify_each = on;
    }

    fn run_passes(&self, passes: &str) -> Result<(), Error> {
        let options = PassBuilderOptions::create();
        let vectorize = self.program.level >= OptLevel::O2;
        options.set_verify_each(self.verify_each);
        options.set_loop_vectorization(vectorize);
        options.set_loop_slp_vectorization(vectorize);
        self.module
            .run_passes(passes, &self.program.machine, options)
            .map_err(|message| Error::Invalid(message.to_string()))
    }

    /// Drops line tables and whatever nothing refers to, to make the IR easier to read.
    pub fn strip(&self) -> Result<(), Error> {
        self.module.strip_debug_info();
        self.run_passes("globaldce")
    }

    /// Runs LLVM's optimiser at the program's level.
    pub fn optimize(&self) -> Result<(), Error> {
        self.run_passes(match self.program.level {
            OptLevel::O0 => "coro-cond(coro-early,cgscc(coro-split),coro-cleanup),globaldce",
            OptLevel::O1 => "default<O1>",
            OptLevel::O2 => "default<O2>",
            OptLevel::O3 => "default<O3>",
        })
    }

    pub fn into_objects(self) -> Result<Objects, Error> {
        let llvm = self.program.llvm();
        if define_inline_allocation(self.program, &self.module) {
            self.run_passes("always-inline")?;
        }
        if self.program.level > OptLevel::O0 {
            llvm.defined_functions(&self.module).into_iter().for_each(|function| result_slots::wipe(llvm, function));
        }
        let method_calls = references::separate(self.program, &self.module);
        for ty in self.descriptors.linked_types.iter().filter_map(|symbol| llvm.find(&self.module, symbol)) {
            self.add_table_entry(llvm, "go_typelinks", ty, |entry| vec![llvm.distance(entry, ty)]);
        }
        let mut functions = llvm.defined_functions(&self.module);
        functions.retain(|&function| !runs_on_c_stack(function));
        let records: Vec<_> = (0..functions.len()).map(|index| format!("go:lines.{}.{index}", self.path)).collect();
        let mut named_records = Vec::new();
        for (&function, record) in functions.iter().zip(&records) {
            let record = llvm.add_global(&self.module, record, llvm.bytes(1));
            self.add_table_entry(llvm, "go_functab", function, |entry| {
                vec![llvm.distance(entry, function), llvm.distance(llvm.offset(entry, 4), record)]
            });
            named_records.push((function.name(), record.name()));
        }
        let symbols = llvm.functions(&self.module).chain(llvm.variables(&self.module));
        let is_go = |name: String| !llgo_abi::is_c_symbol(&name) && !name.starts_with("llvm.");
        symbols.filter(|symbol| is_go(symbol.name())).for_each(Val::set_hidden);
        let code = stack_check::generate(self.program, &self.module, &functions)?;
        let references = references::derive(&code, &method_calls, &self.descriptors.method_tables)?;
        Ok(Objects { tables: tables::derive(&code, &named_records, &references)?, code })
    }

    /// Adds to a table that the linker keeps in the order of the owners, and only for those that stay.
    fn add_table_entry(
        &self,
        llvm: Llvm<'p>,
        table: &str,
        owner: Val<'p>,
        contents: impl FnOnce(Val<'p>) -> Vec<Val<'p>>,
    ) {
        let entry = llvm.add_global(&self.module, "", llvm.unfinished());
        entry.fill(&contents(entry));
        entry.set_linkage(Linkage::Private).set_constant().set_section(table).set_align(4).attach_to(llvm, owner);
    }
}

impl std::fmt::Display for Module<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.module.print_to_string().to_string_lossy())
    }
}
