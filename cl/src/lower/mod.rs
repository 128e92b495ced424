//! Lowers a package, after the Go-level passes, through the builder of `llgo-ssa`.

mod coroutine;
mod data;
mod foreign;
mod function;
mod instr;
mod locations;
mod variables;

use llgo_abi::{ProgramInfo, Target};
use llgo_ssa::ir::{self, Linkage};
use llgo_ssa::types::{MAX_TYPE_BYTES, TypeId, Types};
use llgo_ssa::{Data, DebugDetail, Function, Global, Intrinsic, Method, Module, OptLevel, Package, Program};

pub struct Options {
    pub level: OptLevel,
    pub target: Target,
    /// Also return the module as text.
    pub emit_ir: bool,
    /// Have LLVM verify the module after each of its passes.
    pub verify: bool,
}

/// Two objects, both for the linker.
pub struct Compiled {
    pub code: Vec<u8>,
    pub tables: Vec<u8>,
    /// After LLVM's passes, and before them without line tables.
    pub llvm_ir: Option<[String; 2]>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program is past one of the compiler's limits.
    #[error("{place}: {message}")]
    Limit { place: String, message: String },
    #[error("internal compiler error: {0}")]
    Internal(#[from] llgo_ssa::Error),
}

/// Code reaches variables with 32-bit offsets.
const MAX_VARIABLE_BYTES: u64 = 2_000_000_000;

pub fn compile(source: &ir::Package, options: &Options) -> Result<Compiled, Error> {
    let program = Program::for_target(&source.types, options.level, options.target);
    if !options.emit_ir {
        program.discard_local_names();
    }
    let mut module = build_module(&program, source)?;
    module.verify_each(options.verify);
    finish(module, options.emit_ir.then(|| unoptimized_ir(source, options.target)).transpose()?)
}

fn unoptimized_ir(source: &ir::Package, target: Target) -> Result<String, Error> {
    let program = Program::for_target(&source.types, OptLevel::O0, target);
    let module = build_module(&program, source)?;
    module.strip()?;
    Ok(module.to_string())
}

/// The variables that tell the runtime about the whole program: see `docs/abi.md`.
pub fn program(
    target: Target,
    info: ProgramInfo,
    init_symbols: &[&str],
    strings: &[(&str, &[u8])],
) -> Result<Compiled, Error> {
    let types = Types::default();
    let program = Program::for_target(&types, OptLevel::O0, target);
    let package = program.new_package("go:program");
    let procedure = types.func(&[], &[]);
    let func_value = |symbol: &str| package.func_value(package.new_func(symbol, procedure, &[]));
    let define = |symbol: &str, ty: TypeId, linkage: Linkage, values: &[_]| {
        let (global, mut data) = (package.new_var(symbol, ty, linkage), Data::new(&program));
        values.iter().for_each(|value| _ = data.value(value));
        package.init(global, &mut data);
        global
    };

    let inits: Vec<_> = init_symbols.iter().map(|symbol| func_value(symbol)).collect();
    let array = define("go:packageInits", types.array(procedure, inits.len() as u64), Linkage::Private, &inits);
    let count = program.int_val(inits.len() as u64, TypeId::INT);
    let slice = [package.address_in(array, 0), count.clone(), count];
    define("runtime.packageInits", types.slice(procedure), Linkage::Exported, &slice);
    define("runtime.mainFunction", procedure, Linkage::Exported, &[func_value("main.main")]);
    for (symbol, text) in strings {
        define(symbol, TypeId::STRING, Linkage::Exported, &[package.str(text)]);
    }
    let ProgramInfo { level, has_c, flushes_c_streams, is_library } = info;
    let bytes = [level, has_c.into(), flushes_c_streams.into(), is_library.into()];
    let bytes = bytes.map(|byte| program.int_val(byte.into(), TypeId::UINT8));
    define("runtime.programInfo", types.array(TypeId::UINT8, bytes.len() as u64), Linkage::Exported, &bytes);
    if is_library {
        package.run_at_load("llgo_library");
    }
    finish(package.finish()?, None)
}

fn finish(module: Module, unoptimized_ir: Option<String>) -> Result<Compiled, Error> {
    module.optimize()?;
    let llvm_ir = unoptimized_ir.map(|before| [module.to_string(), before]);
    let objects = module.into_objects()?;
    Ok(Compiled { code: objects.code, tables: objects.tables, llvm_ir })
}

/// A package's declarations, by the indices of its SSA.
struct Unit<'a, 'p> {
    source: &'p ir::Package,
    package: &'a Package<'p>,
    functions: Vec<Function<'p>>,
    globals: Vec<Global<'p>>,
}

fn build_module<'p>(program: &'p Program<'p>, source: &'p ir::Package) -> Result<Module<'p>, Error> {
    check_sizes(source)?;
    let has_coroutines = source.functions.iter().flat_map(|function| &function.body).any(ir::Body::is_coroutine);
    let detail = match source.describes_variables {
        true if has_coroutines => DebugDetail::Frames,
        true => DebugDetail::Variables,
        false => DebugDetail::Lines,
    };
    let package = program.new_package_with(&source.path, detail);
    let unit = Unit::declare(source, &package);
    for (symbol, function) in &source.foreign.exports {
        package.export_to_c(symbol, unit.functions[function.index()]);
    }
    unit.define_variables();
    unit.describe_variables();
    package.export_types();
    unit.define_functions();
    Ok(package.finish()?)
}

fn check_sizes(source: &ir::Package) -> Result<(), Error> {
    let size = |ty| source.types.size_of(ty);
    let bodies = || source.functions.iter().filter_map(|function| function.body.as_ref());
    if let Some((id, global)) = source.globals.iter().enumerate().find(|(_, v)| size(v.ty) > MAX_VARIABLE_BYTES) {
        let address = ir::Value::Global(ir::GlobalId::new(id));
        let first_use = bodies().flat_map(ir::Body::instrs).find(|instr| instr.args.contains(&address));
        let place = first_use.map_or_else(|| source.path.to_string(), |instr| source.position(instr.pos));
        let message = format!("variable {} is too large ({} bytes)", global.symbol, size(global.ty));
        return Err(Error::Limit { place, message });
    }
    for body in bodies() {
        for (instr, result) in body.instrs().filter_map(|instr| Some((instr, instr.result?))) {
            let ty = body.registers[result.index()];
            let (ty, limit) = if instr.op == ir::Op::Alloc {
                (source.types.elem(ty), MAX_TYPE_BYTES)
            } else {
                (ty, MAX_VARIABLE_BYTES)
            };
            if size(ty) >= limit {
                let message = format!("type {} is too large", source.types.display(ty));
                return Err(Error::Limit { place: source.position(instr.pos), message });
            }
        }
    }
    Ok(())
}

impl<'a, 'p> Unit<'a, 'p> {
    fn declare(source: &'p ir::Package, package: &'a Package<'p>) -> Self {
        let function = |f: &ir::Function| package.new_func(&f.symbol, f.signature, &f.free_vars);
        let variable = |v: &ir::Global| package.new_var(&v.symbol, v.ty, v.linkage);
        // A symbol's first declaration decides its type, so definitions go first.
        source.functions.iter().filter(|f| f.body.is_some()).for_each(|f| _ = function(f));
        source.globals.iter().filter(|v| v.linkage == Linkage::Exported).for_each(|v| _ = variable(v));
        let functions: Vec<_> = source.functions.iter().map(function).collect();
        let globals = source.globals.iter().map(variable).collect();
        for set in &source.method_sets {
            let method = |method: &ir::Method| Method {
                name: method.name.clone(),
                signature: method.signature,
                function: functions[method.function.index()],
                interface_function: functions[method.interface_function.index()],
            };
            package.set_methods(set.ty, set.methods.iter().map(method).collect());
        }
        Self { source, package, functions, globals }
    }

    /// Defines what other packages may use, and then whatever that has used, until nothing is left.
    fn define_functions(&self) {
        let has_code =
            |f: &ir::Function| f.body.is_some() || Intrinsic::of(&f.symbol).is_some_and(|it| !it.keeps_body());
        let mut waiting: Vec<_> =
            self.source.functions.iter().zip(&self.functions).filter(|(f, _)| has_code(f)).collect();
        loop {
            self.package.write_descriptors();
            let before = waiting.len();
            waiting.retain(|&(source, &function)| {
                let needed =
                    function.is_used() || matches!(source.linkage, Linkage::Exported | Linkage::SharedExported);
                if needed && !function.has_body() {
                    function::define(self, source, function);
                }
                !needed
            });
            if waiting.len() == before {
                return;
            }
        }
    }
}
