//! Python, through its C interface. An object is an `unsafe.Pointer`, and each result is a new reference.

use super::{Builder, CFunction, Storage};
use crate::Expr;
use crate::ir::Linkage;
use crate::types::{Basic, TypeId, TypeKind, Types};
use llgo_abi::RuntimeFn;

const OBJECT: TypeId = TypeId::UNSAFE_POINTER;

impl<'p> Builder<'_, 'p> {
    fn python(&self, symbol: &str, args: &[Expr<'p>], results: &[TypeId]) -> Vec<Expr<'p>> {
        self.call_c(CFunction::Symbol(symbol), args, args.len(), results)
    }

    fn python_object(&self, symbol: &str, args: &[Expr<'p>]) -> Expr<'p> {
        self.python(symbol, args, &[OBJECT]).remove(0)
    }

    /// Prints Python's own error and panics, if the object is missing.
    fn require(&self, object: &Expr<'p>, name: &str) {
        let found = self.ir.is_nonzero(object.scalar());
        let explain = || {
            self.python("PyErr_Print", &[], &[]);
            []
        };
        self.choose(found, Some(true), || [], explain);
        self.check(found, c"python", RuntimeFn::PanicPython, &self.package.str(name.as_bytes()).parts);
    }

    /// Starts the interpreter, unless it runs already. Signals stay Go's.
    pub fn py_initialize(&self) {
        self.python("Py_InitializeEx", &[self.package.program.zero(TypeId::INT32)], &[]);
        self.runtime(RuntimeFn::FinishPythonAtExit, &[self.package.c_symbol("Py_FinalizeEx")]);
    }

    pub fn py_import_mod(&self, module: &str) -> Expr<'p> {
        let object = self.python_object("PyImport_ImportModule", &[self.package.c_str(module.as_bytes())]);
        self.require(&object, module);
        object
    }

    /// An attribute of a module, which is loaded once for the whole program. The reference is borrowed.
    pub fn py_load_mod_sym(&self, module: &str, name: &str) -> Expr<'p> {
        let slot = self.package.new_var(&format!("python:{module}:{name}"), OBJECT, Linkage::Shared).place();
        let known = self.load(slot).scalar();
        let load = || {
            let args = [self.py_import_mod(module), self.package.c_str(name.as_bytes())];
            let object = self.python_object("PyObject_GetAttrString", &args);
            self.require(&object, &format!("{module}.{name}"));
            self.store(slot, &object);
            [object.scalar()]
        };
        Expr::new(OBJECT, self.choose(self.ir.is_nonzero(known), Some(true), || [known], load))
    }

    /// The result is nil if the call raises an exception. A nil argument ends the list.
    pub fn py_call(&self, function: &Expr<'p>, args: &[Expr<'p>]) -> Expr<'p> {
        let all = [std::slice::from_ref(function), args, &[self.package.program.zero(OBJECT)]].concat();
        self.call_c(CFunction::Symbol("PyObject_CallFunctionObjArgs"), &all, 1, &[OBJECT]).remove(0)
    }

    /// The same for a slice of objects.
    pub fn py_call_slice(&self, function: &Expr<'p>, args: &Expr<'p>) -> Expr<'p> {
        let ([data, length], no_names) = (args.data_and_len(), self.package.program.zero(OBJECT));
        let args = [function.clone(), Expr::new(OBJECT, [data]), Self::int(length), no_names];
        self.python_object("PyObject_Vectorcall", &args)
    }

    /// Whether [`Builder::py_val`] takes values of this type.
    pub fn has_py_val(types: &Types, ty: TypeId) -> bool {
        match types.structure(ty) {
            TypeKind::Slice(element) | TypeKind::Array(element, _) => types.underlying(*element) == TypeId::UINT8,
            kind => matches!(kind, TypeKind::Basic(_) | TypeKind::Pointer(_)),
        }
    }

    /// A Go value as an object, by its type. A pointer is taken for an object already.
    pub fn py_val(&self, value: &Expr<'p>) -> Expr<'p> {
        let types = self.types;
        let as_type = |ty| self.convert(ty, value, Storage::Stack);
        let bytes = |[data, length]: [_; 2]| vec![Expr::new(OBJECT, [data]), Self::int(length)];
        let (symbol, args) = match types.structure(value.ty) {
            TypeKind::Pointer(_) => return value.retyped(OBJECT),
            TypeKind::Slice(_) => ("PyByteArray_FromStringAndSize", bytes(value.data_and_len())),
            &TypeKind::Array(_, length) => {
                ("PyBytes_FromStringAndSize", bytes([self.spill(value).address, self.word(length)]))
            }
            TypeKind::Basic(Basic::String) => ("PyUnicode_FromStringAndSize", bytes(value.data_and_len())),
            TypeKind::Basic(Basic::Bool) => ("PyBool_FromLong", vec![Self::int(self.widen(value))]),
            TypeKind::Basic(Basic::UnsafePointer) => ("PyLong_FromVoidPtr", vec![value.clone()]),
            _ if types.is_float(value.ty) => ("PyFloat_FromDouble", vec![as_type(TypeId::FLOAT64)]),
            _ if types.is_complex(value.ty) => ("PyComplex_FromCComplex", vec![as_type(TypeId::COMPLEX128)]),
            _ if types.is_signed(value.ty) => ("PyLong_FromLongLong", vec![as_type(TypeId::INT64)]),
            _ => ("PyLong_FromUnsignedLongLong", vec![as_type(TypeId::UINT64)]),
        };
        self.python_object(symbol, &args)
    }

    pub fn py_str(&self, text: &str) -> Expr<'p> {
        self.py_val(&self.package.str(text.as_bytes()))
    }

    /// It takes over the references to those of the items that are objects.
    pub fn py_list(&self, items: &[Expr<'p>]) -> Expr<'p> {
        self.sequence("PyList", items)
    }

    /// Like [`Builder::py_list`].
    pub fn py_tuple(&self, items: &[Expr<'p>]) -> Expr<'p> {
        self.sequence("PyTuple", items)
    }

    fn sequence(&self, kind: &str, items: &[Expr<'p>]) -> Expr<'p> {
        let index = |index: usize| Self::int(self.word(index as u64));
        let sequence = self.python_object(&format!("{kind}_New"), &[index(items.len())]);
        for (at, item) in items.iter().enumerate() {
            let args = [sequence.clone(), index(at), self.py_val(item)];
            self.python(&format!("{kind}_SetItem"), &args, &[TypeId::INT32]);
        }
        sequence
    }
}
