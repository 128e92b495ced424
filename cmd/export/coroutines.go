package main

// Package llgo/async's coroutines are found in the syntax, where a misplaced suspension has a position.
// Each gets a first statement `co = async.start(nil)` by which the compiler knows it, and its loops over
// functions get sequences that let it call their bodies itself.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

const asyncPath = "llgo/async"

var suspendingMethods = []string{"Await", "Yield", "Suspend", "Return"}

// A coroutineFinder works through one package.
type coroutineFinder struct {
	*writer
	info  *types.Info
	async *types.Package
}

// prepareCoroutines rewrites the coroutines of each package that has its source.
func (w *writer) prepareCoroutines() {
	async := w.packages[asyncPath]
	if w.root.types.Path() == asyncPath {
		async = w.root.types
	}
	if async == nil {
		return
	}
	for _, p := range w.sourcePackages() {
		f := coroutineFinder{w, p.info, async}
		for _, file := range p.files {
			f.visitFunction(file, nil)
		}
	}
}

func (f coroutineFinder) fail(node ast.Node, format string, args ...any) {
	f.faults.add(f.fset.Position(node.Pos()), format, args...)
}

// promised returns T for a *async.Promise[T], and otherwise nil.
func (f coroutineFinder) promised(t types.Type) types.Type {
	named, isPointer := namedReceiver(t)
	if isPointer && named != nil && named.Obj().Pkg() == f.async && named.Obj().Name() == "Promise" {
		return named.TypeArgs().At(0)
	}
	return nil
}

// promiseMethod is the name of the method of a promise that the selector means, if it means one.
func (f coroutineFinder) promiseMethod(selector *ast.SelectorExpr) string {
	method, ok := f.info.Uses[selector.Sel].(*types.Func)
	if !ok || method.Signature().Recv() == nil || f.promised(method.Signature().Recv().Type()) == nil {
		return ""
	}
	return method.Name()
}

func (f coroutineFinder) refersTo(expr ast.Expr, object types.Object) bool {
	ident, ok := ast.Unparen(expr).(*ast.Ident)
	return ok && f.info.Uses[ident] == object
}

// visitFunction takes a function's body and signature, or a file and nil.
func (f coroutineFinder) visitFunction(body ast.Node, signature *types.Signature) {
	var result *types.Var
	if signature != nil && signature.Results().Len() == 1 && f.promised(signature.Results().At(0).Type()) != nil {
		result = signature.Results().At(0)
	}
	isCoroutine := false
	var loops []*ast.RangeStmt
	var misuses diagnostics
	ast.PreorderStack(body, nil, func(node ast.Node, ancestors []ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if function, ok := f.info.Defs[node.Name].(*types.Func); ok && node.Body != nil {
				f.visitFunction(node.Body, function.Signature())
			}
			return false
		case *ast.FuncLit:
			f.visitFunction(node.Body, f.info.TypeOf(node).(*types.Signature))
			return false
		case *ast.SelectorExpr:
			if slices.Contains(suspendingMethods, f.promiseMethod(node)) && f.checkSuspension(node, ancestors, result) {
				isCoroutine = true
				loops = append(loops, enclosingLoops(node, ancestors)...)
			}
		case *ast.RangeStmt:
			if f.rangedPromise(node) != nil {
				loops = append(append(loops, node), enclosingLoops(node, ancestors)...)
			}
		}
		if message := f.misuseOfResult(node, result); message != "" {
			misuses.add(f.fset.Position(node.Pos()), "%s", message)
		}
		return true
	})
	if !isCoroutine {
		return
	}
	f.faults = append(f.faults, misuses...)
	if !f.hasSource(asyncPath) {
		f.missingSources[asyncPath] = true
		return
	}
	f.mark(body.(*ast.BlockStmt), result)
	rewritten := map[*ast.RangeStmt]bool{}
	for _, loop := range loops {
		if !rewritten[loop] {
			rewritten[loop] = true
			f.rewriteLoop(loop)
		}
	}
}

func enclosingLoops(node ast.Node, ancestors []ast.Node) (loops []*ast.RangeStmt) {
	for _, ancestor := range ancestors {
		// The operand is evaluated outside the loop, but the variables are assigned inside it.
		if loop, ok := ancestor.(*ast.RangeStmt); ok && (node.Pos() < loop.X.Pos() || node.Pos() >= loop.X.End()) {
			loops = append(loops, loop)
		}
	}
	return loops
}

// checkSuspension reports whether the method may be used here, and if not says why.
func (f coroutineFinder) checkSuspension(method *ast.SelectorExpr, ancestors []ast.Node, result *types.Var) bool {
	ancestors = slices.DeleteFunc(slices.Clone(ancestors), func(node ast.Node) bool {
		_, isParen := node.(*ast.ParenExpr)
		return isParen
	})
	name := method.Sel.Name
	call, isCall := ancestors[len(ancestors)-1].(*ast.CallExpr)
	if !isCall || ast.Unparen(call.Fun) != method || f.info.Selections[method].Kind() != types.MethodVal {
		f.fail(method.Sel, "%s must be called directly, not used as a function value", name)
		return false
	}
	switch ancestors[len(ancestors)-2].(type) {
	case *ast.DeferStmt, *ast.GoStmt:
		f.fail(method.Sel, "%s cannot be the call of a defer or go statement", name)
		return false
	}
	if result == nil {
		f.fail(method.Sel, "%s outside a coroutine: the enclosing function's only result must be a *async.Promise", name)
		return false
	}
	if name != "Await" && !f.refersTo(method.X, result) {
		f.fail(method.Sel, "%s must be called on the enclosing function's named result", name)
		return false
	}
	return true
}

// misuseOfResult says what is wrong with the node if its function is a coroutine, whose result is fixed.
func (f coroutineFinder) misuseOfResult(node ast.Node, result *types.Var) string {
	if result == nil {
		return ""
	}
	isResult := func(expr ast.Expr) bool { return f.refersTo(expr, result) }
	switch node := node.(type) {
	case *ast.ReturnStmt:
		if len(node.Results) == 1 && !isResult(node.Results[0]) && !f.info.Types[node.Results[0]].IsNil() {
			return "a coroutine returns its own promise: use Return to set the value"
		}
	case *ast.AssignStmt:
		if slices.ContainsFunc(node.Lhs, isResult) {
			return fmt.Sprintf("cannot assign to %s, the coroutine's own promise", result.Name())
		}
	case *ast.UnaryExpr:
		if node.Op == token.AND && isResult(node.X) {
			return fmt.Sprintf("cannot take the address of %s, the coroutine's own promise", result.Name())
		}
	}
	return ""
}

func (f coroutineFinder) ident(object types.Object, t types.Type, pos token.Pos) *ast.Ident {
	ident := &ast.Ident{NamePos: pos, Name: object.Name()}
	f.info.Uses[ident], f.info.Types[ident] = object, types.TypeAndValue{Type: t}
	return ident
}

// call makes a call of a generic function of package async, which need not be exported.
func (f coroutineFinder) call(name string, typeArgs []types.Type, arg ast.Expr, pos token.Pos) *ast.CallExpr {
	function := f.async.Scope().Lookup(name)
	// Only a Named type can carry a list of type arguments, so the function's are made through one.
	params := make([]*types.TypeParam, len(typeArgs))
	for i := range params {
		params[i] = types.NewTypeParam(types.NewTypeName(token.NoPos, nil, "_", nil), types.NewInterfaceType(nil, nil))
	}
	carrier := types.NewNamed(types.NewTypeName(token.NoPos, nil, "_", nil), types.Typ[types.Int], nil)
	carrier.SetTypeParams(params)
	// Instantiating fails only when it is asked to validate.
	list, _ := types.Instantiate(nil, carrier, typeArgs, false)
	signature, _ := types.Instantiate(nil, function.Type(), typeArgs, false)

	callee := f.ident(function, signature, pos)
	f.info.Instances[callee] = types.Instance{TypeArgs: list.(*types.Named).TypeArgs(), Type: signature}
	call := &ast.CallExpr{Fun: callee, Lparen: pos, Args: []ast.Expr{arg}, Rparen: pos}
	f.info.Types[call] = types.TypeAndValue{Type: signature.(*types.Signature).Results().At(0).Type()}
	return call
}

func (f coroutineFinder) mark(body *ast.BlockStmt, result *types.Var) {
	pos, promise := body.Lbrace, result.Type()
	start := f.call("start", []types.Type{f.promised(promise)}, f.ident(types.Universe.Lookup("nil"), promise, pos), pos)
	var first ast.Stmt = &ast.ExprStmt{X: start}
	if result.Name() != "" && result.Name() != "_" {
		first = &ast.AssignStmt{Lhs: []ast.Expr{f.ident(result, promise, pos)}, TokPos: pos, Tok: token.ASSIGN, Rhs: []ast.Expr{start}}
	}
	body.List = slices.Insert(body.List, 0, first)
}

// rangedPromise returns p for a loop over p.All(), and otherwise nil.
func (f coroutineFinder) rangedPromise(loop *ast.RangeStmt) ast.Expr {
	if call, ok := ast.Unparen(loop.X).(*ast.CallExpr); ok {
		method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
		if ok && f.promiseMethod(method) == "All" && len(call.Args) == 0 && f.promised(f.info.TypeOf(method.X)) != nil {
			return method.X
		}
	}
	return nil
}

func (f coroutineFinder) rewriteLoop(loop *ast.RangeStmt) {
	if promise := f.rangedPromise(loop); promise != nil {
		loop.X = f.call("awaitEach", []types.Type{f.promised(f.info.TypeOf(promise))}, promise, loop.For)
		return
	}
	seq := signatureOf(f.info.TypeOf(loop.X))
	if seq == nil {
		return
	}
	values := tupleTypes(signatureOf(seq.Params().At(0).Type()).Params())
	name := fmt.Sprint("pulled", len(values))
	if len(values) == 0 {
		values = []types.Type{types.NewStruct(nil, nil)}
	}
	pulled := f.call(name, values, loop.X, loop.For)
	if !types.Identical(seq, f.info.TypeOf(pulled)) {
		f.fail(loop.X, "a coroutine cannot suspend in a loop over %s: its yield must have a plain func type", f.info.TypeOf(loop.X))
		return
	}
	loop.X = pulled
}

// signatureOf returns the func type that t stands for, if any. The terms of a type parameter all agree on it.
func signatureOf(t types.Type) *types.Signature {
	switch t := t.Underlying().(type) {
	case *types.Signature:
		return t
	case *types.Union:
		return signatureOf(t.Term(0).Type())
	case *types.Interface:
		for embedded := range t.EmbeddedTypes() {
			if signature := signatureOf(embedded); signature != nil {
				return signature
			}
		}
	}
	return nil
}
