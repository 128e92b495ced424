package main

import (
	"go/types"
	"slices"
)

// owns tells whether this package, and no other, defines the type's descriptor and methods.
func (w *writer) owns(t *types.Named) bool {
	return t.Obj().Pkg() == w.root.types && !w.isShared(t)
}

func (w *writer) isForeign(t *types.Named) bool {
	return t != nil && t.Obj().Pkg() != w.root.types && !w.isShared(t)
}

// describe notes that the package refers to the descriptor of t.
func (w *writer) describe(t types.Type) {
	w.undescribed = append(w.undescribed, t)
}

// visitDescriptor adds the methods that the descriptor of t lists, and describes the types that it refers to.
func (w *writer) visitDescriptor(t types.Type) {
	id := w.typeID(t)
	if named, _ := namedReceiver(t); w.described[id] || w.isForeign(named) {
		return
	}
	w.described[id] = true
	for _, method := range w.addMethodSet(t) {
		w.describe(method.Type())
	}
	switch types.Unalias(t).(type) {
	case *types.Named, *types.Struct:
		w.describe(types.NewPointer(t))
	}
	switch t := t.Underlying().(type) {
	case *types.Map:
		w.describe(t.Key())
		w.describe(t.Elem())
	case interface{ Elem() types.Type }:
		w.describe(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			w.describe(field.Type())
		}
	case *types.Interface:
		for method := range t.Methods() {
			w.describe(method.Type())
		}
	case *types.Signature:
		w.undescribed = append(append(w.undescribed, tupleTypes(t.Params())...), tupleTypes(t.Results())...)
	}
}

// addMethodSet exports the methods of a concrete type, and returns them.
func (w *writer) addMethodSet(t types.Type) []*types.Selection {
	id := w.typeID(t)
	if methods, ok := w.methodsOf[id]; ok || types.IsInterface(t) {
		return methods
	}
	methods := slices.SortedFunc(w.ssa.MethodSets.MethodSet(t).Methods(), func(a, b *types.Selection) int {
		return compareMethods(a.Obj(), b.Obj())
	})
	w.methodsOf[id] = methods
	if len(methods) == 0 {
		return nil
	}
	b := w.methodSets.next().int(id).int(len(methods))
	dataWord := t
	if !isPointerShaped(t) {
		dataWord = types.NewPointer(t)
	}
	for _, selection := range methods {
		method := selection.Obj()
		b.name(method).int(w.typeID(selection.Type()))
		b.int(w.funcID(w.ssa.MethodValue(selection)))
		b.int(w.funcID(w.ssa.LookupMethod(dataWord, method.Pkg(), method.Name())))
	}
	return methods
}

// isPointerShaped tells whether a value is one pointer, which an interface holds directly.
func isPointerShaped(t types.Type) bool {
	if sizes.Sizeof(t) != wordBytes {
		return false
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	case *types.Array:
		return isPointerShaped(t.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(t.Fields()), func(field *types.Var) bool {
			return isPointerShaped(field.Type())
		})
	}
	return true
}
