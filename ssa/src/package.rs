//! One LLVM module, with its variables, functions and constant data.

use crate::convention::Convention;
use crate::descriptor::Descriptors;
use crate::ir::Linkage;
use crate::llvm::{DebugDetail, DebugInfo, DebugType, Llvm, Scope, Val};
use crate::types::{TypeId, Types, WORD};
use crate::{Data, Expr, Function, Module, OptLevel, Place, Program};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};

/// A Go package under construction.
pub struct Package<'p> {
    pub(crate) program: &'p Program<'p>,
    pub(crate) types: &'p Types,
    pub(crate) llvm: Llvm<'p>,
    // Dropped before the module that it points into.
    pub(crate) debug: DebugInfo<'p>,
    pub(crate) debug_types: RefCell<FxHashMap<TypeId, DebugType<'p>>>,
    /// By name and file.
    pub(crate) inlined_functions: RefCell<FxHashMap<(String, String), Scope<'p>>>,
    pub(crate) module: inkwell::module::Module<'p>,
    pub(crate) descriptors: Descriptors<'p>,
    path: String,
    functions: RefCell<FxHashMap<String, Function<'p>>>,
    variables: RefCell<FxHashMap<String, Global<'p>>>,
    /// Defined variables, in order, so that those without contents can be zeroed at the end.
    definitions: RefCell<Vec<(Global<'p>, Linkage)>>,
    /// Nameless constants by their contents.
    constants: RefCell<FxHashMap<(Val<'p>, u64), Val<'p>>>,
    sections: Cell<u32>,
}

/// A package-level variable.
#[derive(Clone, Copy, Debug)]
pub struct Global<'p> {
    value: Val<'p>,
    pub ty: TypeId,
}

impl<'p> Global<'p> {
    pub fn place(self) -> Place<'p> {
        Place::new(self.ty, self.value)
    }
}

impl<'p> Package<'p> {
    pub(crate) fn new(program: &'p Program<'p>, path: &str, detail: DebugDetail) -> Self {
        let module = program.context.create_module(path);
        module.set_triple(&program.machine.get_triple());
        module.set_data_layout(&program.machine.get_target_data().get_data_layout());
        Self {
            program,
            types: program.types(),
            llvm: program.llvm(),
            debug: DebugInfo::new(program.llvm(), &module, path, detail, program.level != OptLevel::O0),
            debug_types: RefCell::default(),
            inlined_functions: RefCell::default(),
            module,
            descriptors: Descriptors::default(),
            path: path.into(),
            functions: RefCell::default(),
            variables: RefCell::default(),
            definitions: RefCell::default(),
            constants: RefCell::default(),
            sections: Cell::new(0),
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn program(&self) -> &'p Program<'p> {
        self.program
    }

    /// Declares a function, which is a closure if it has free variables. A symbol may be declared
    /// again with another signature, as `go:linkname` does; only the first can get a body.
    pub fn new_func(&self, symbol: &str, signature: TypeId, free_vars: &[TypeId]) -> Function<'p> {
        let closure = (!free_vars.is_empty()).then(|| self.types.tuple(&[&[TypeId::UINTPTR], free_vars].concat()));
        let value = self.llvm.find(&self.module, symbol).unwrap_or_else(|| {
            let convention = Convention::new(self.program, signature, closure.is_some());
            let value = self.llvm.add_function(&self.module, symbol, convention.function_type);
            convention.apply(value);
            if symbol == llgo_abi::VFORK_SYMBOL {
                value.add_attrs(&[self.llvm.attr("returns_twice")]);
            }
            value
        });
        let function = Function { value, signature, closure };
        self.functions.borrow_mut().entry(symbol.into()).or_insert(function);
        function
    }

    pub fn func_of(&self, symbol: &str) -> Option<Function<'p>> {
        self.functions.borrow().get(symbol).copied()
    }

    /// Declares a variable, and unless it is imported defines it as zero. A symbol may be declared
    /// again with another type; the first declaration decides the rest. Those of size zero share one address.
    pub fn new_var(&self, symbol: &str, ty: TypeId, linkage: Linkage) -> Global<'p> {
        if self.types.size_of(ty) == 0 && !llgo_abi::is_c_symbol(symbol) {
            return Global { value: self.zero_base(), ty };
        }
        if let Some(value) = self.llvm.find(&self.module, symbol) {
            return Global { value, ty };
        }
        let imported = linkage == Linkage::Imported;
        let contents = if imported { self.llvm.bytes(self.types.size_of(ty)) } else { self.llvm.unfinished() };
        let value = self.llvm.add_global(&self.module, symbol, contents).set_align(self.types.align_of(ty));
        let global = Global { value, ty };
        self.variables.borrow_mut().insert(symbol.into(), global);
        if !imported {
            self.definitions.borrow_mut().push((global, linkage));
        }
        global
    }

    pub fn var_of(&self, symbol: &str) -> Option<Global<'p>> {
        self.variables.borrow().get(symbol).copied()
    }

    /// Gives a variable its first contents. What `data` does not reach is zero.
    pub fn init(&self, global: Global<'p>, data: &mut Data<'p>) {
        assert!(!global.value.is_defined(), "{} is initialized twice", global.value.name());
        if let size @ 1.. = self.types.size_of(global.ty) {
            global.value.fill(data.skip_to(size).parts());
        }
    }

    /// The address of a byte of a variable, as an `unsafe.Pointer`.
    pub fn address_in(&self, global: Global<'p>, offset: u64) -> Expr<'p> {
        Expr::new(TypeId::UNSAFE_POINTER, [self.llvm.offset(global.value, offset)])
    }

    /// A string constant.
    pub fn str(&self, bytes: &[u8]) -> Expr<'p> {
        if bytes.is_empty() {
            return self.program.zero(TypeId::STRING);
        }
        Expr::new(TypeId::STRING, [self.plain_constant(bytes, 1), self.llvm.word(bytes.len() as u64)])
    }

    /// The address of `bytes` with a NUL after them, as an `unsafe.Pointer`.
    pub fn c_str(&self, bytes: &[u8]) -> Expr<'p> {
        Expr::new(TypeId::UNSAFE_POINTER, [self.plain_constant(&[bytes, &[0]].concat(), 1)])
    }

    /// A function without free variables, as a value.
    pub fn func_value(&self, function: Function<'p>) -> Expr<'p> {
        Expr::new(function.signature, [self.code_holder(function.value)])
    }

    pub(crate) fn code_holder(&self, code: Val<'p>) -> Val<'p> {
        self.constant(code, WORD)
    }

    fn intern_constant(&self, contents: Val<'p>, align: u64, place: impl FnOnce(Val<'p>)) -> Val<'p> {
        *self.constants.borrow_mut().entry((contents, align)).or_insert_with(|| {
            let global = self.llvm.add_global(&self.module, "", contents.ty()).set_initializer(contents);
            place(global.set_linkage(Linkage::Private).set_constant().set_address_insignificant().set_align(align));
            global
        })
    }

    /// Read-only bytes. Those that can pass for a C string end like one, since the linker
    /// merges such strings and drops them one by one without needing a section for each.
    pub(crate) fn plain_constant(&self, bytes: &[u8], align: u64) -> Val<'p> {
        let end: &[u8] = if align < WORD && !bytes.contains(&0) { &[0] } else { &[] };
        self.intern_constant(self.llvm.string(&[bytes, end].concat()), align, |_| ())
    }

    /// Read-only data that may hold addresses.
    pub(crate) fn constant(&self, contents: Val<'p>, align: u64) -> Val<'p> {
        self.intern_constant(contents, align, |global| self.define_constant(global, Linkage::Private))
    }

    /// Read-only data that each package defines alike under `symbol`.
    pub(crate) fn shared_constant(&self, symbol: &str, contents: impl FnOnce(&mut Data<'p>)) -> Val<'p> {
        self.llvm.find(&self.module, symbol).unwrap_or_else(|| {
            let mut data = Data::new(self.program);
            contents(&mut data);
            let contents = data.constant();
            let global = self.llvm.add_global(&self.module, symbol, contents.ty()).set_initializer(contents);
            self.define_constant(global.set_constant().set_align(WORD), Linkage::Shared);
            global
        })
    }

    /// The address of every value of size zero.
    pub(crate) fn zero_base(&self) -> Val<'p> {
        self.new_var("runtime.zerobase", TypeId::UINTPTR, Linkage::Imported).value
    }

    /// Gives a definition its linkage, and a section of its own so that the linker can drop it.
    pub(crate) fn define(&self, value: Val<'p>, linkage: Linkage, section: &str) {
        value.set_linkage(linkage);
        value.set_section(&format!("{section}.{}", self.sections.replace(self.sections.get() + 1)));
    }

    /// The same for a constant that may hold addresses, which a loader may have to adjust.
    pub(crate) fn define_constant(&self, value: Val<'p>, linkage: Linkage) {
        let is_adjusted = self.program.target().is_position_independent();
        self.define(value, linkage, if is_adjusted { ".data.rel.ro" } else { ".rodata" });
    }

    /// Has the system's loader call the C function `symbol` when it loads the code.
    pub fn run_at_load(&self, symbol: &str) {
        let function = self.c_symbol(symbol);
        let entry = self.llvm.add_global(&self.module, "go:runAtLoad", function.ty()).set_initializer(function);
        entry.set_section(".init_array").set_align(WORD);
    }

    /// Places each variable where the collector looks for its kind.
    fn place_variables(&self) {
        for (global, linkage) in self.definitions.take() {
            let zeroed = !global.value.is_defined();
            if zeroed {
                global.value.fill(&[self.llvm.bytes(self.types.size_of(global.ty)).zero()]);
            }
            let kind = if zeroed { ".bss" } else { ".data" };
            let section = format!("{kind}{}", if self.types.has_pointers(global.ty) { ".goptr" } else { "" });
            let shared = linkage == Linkage::Shared;
            self.define(global.value, if shared { Linkage::Exported } else { linkage }, &section);
            if shared && zeroed {
                global.value.set_weak();
            }
        }
    }

    /// Completes the package and has LLVM verify it. Every builder must be done.
    pub fn finish(self) -> Result<Module<'p>, crate::Error> {
        self.write_descriptors();
        self.place_variables();
        self.debug.finish();
        let Self { program, module, descriptors, path, debug, .. } = self;
        drop(debug);
        Module::new(program, module, path, descriptors.written.into_inner())
    }
}
