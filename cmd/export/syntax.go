package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// syntaxFacts is what the writer needs to know of the syntax behind instructions, by their positions.
type syntaxFacts struct {
	steps map[token.Pos]step
	// indexedCalls has the index expressions whose operand has a call or receive.
	indexedCalls map[token.Pos]*ast.IndexExpr
	// offsetPaths has, for each unsafe.Offsetof that depends on type parameters, the fields that lead to its operand.
	offsetPaths map[token.Pos][]int
	// targetParts has the selectors and indices on the left of parallel assignments.
	targetParts map[token.Pos]bool
	// assertsOnMethods has each type assertion, and tells whether its operand has methods.
	assertsOnMethods map[token.Pos]bool
	// benchmarkLoops has the body of each `for b.Loop()`.
	benchmarkLoops []*ast.BlockStmt
}

// prepareSyntax rewrites the constructs that go/ssa would get wrong, and gathers facts about the rest.
func prepareSyntax(packages []*sourcePackage) *syntaxFacts {
	facts := &syntaxFacts{
		steps:            map[token.Pos]step{},
		indexedCalls:     map[token.Pos]*ast.IndexExpr{},
		offsetPaths:      map[token.Pos][]int{},
		targetParts:      map[token.Pos]bool{},
		assertsOnMethods: map[token.Pos]bool{},
	}
	for _, p := range packages {
		for _, file := range p.files {
			ast.PreorderStack(file, nil, func(node ast.Node, ancestors []ast.Node) bool {
				switch node := node.(type) {
				case *ast.RangeStmt:
					skipUnusedArray(p.info, node)
				case *ast.ForStmt:
					facts.noteBenchmarkLoop(p.info, node)
				case *ast.IndexExpr:
					if hasCallOrReceive(p.info, node.X) {
						facts.indexedCalls[node.Lbrack] = node
					}
				case *ast.CallExpr:
					facts.skipMeasuredOperand(p.info, node)
				case *ast.AssignStmt:
					facts.noteTargets(node)
				case *ast.StarExpr:
					keepNewVariable(p.info, node)
				case *ast.TypeAssertExpr:
					facts.assertsOnMethods[node.Lparen] = hasMethods(p.info.TypeOf(node.X))
				}
				facts.noteStep(p.info, node, ancestors)
				return true
			})
		}
	}
	return facts
}

// skipUnusedArray keeps a loop over the indices of an array from loading it, perhaps through a nil pointer.
func skipUnusedArray(info *types.Info, loop *ast.RangeStmt) {
	if value, ok := loop.Value.(*ast.Ident); loop.Value != nil && !(ok && value.Name == "_") {
		return
	}
	t := info.TypeOf(loop.X).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	array, ok := t.(*types.Array)
	if ok && !hasCallOrReceive(info, loop.X) {
		length := &ast.BasicLit{ValuePos: loop.X.Pos(), Kind: token.INT}
		info.Types[length] = types.TypeAndValue{Type: types.Typ[types.Int], Value: constant.MakeInt64(array.Len())}
		loop.X = length
	}
}

func hasMethods(iface types.Type) bool {
	return iface.Underlying().(*types.Interface).NumMethods() > 0
}

// assertedOperand undoes go/ssa's conversion to any, in an instance, of an operand that cannot hold the
// asserted type. The panic names the operand's own type.
func (facts *syntaxFacts) assertedOperand(assertion *ssa.TypeAssert) ssa.Value {
	if widened, ok := assertion.X.(*ssa.ChangeInterface); ok && facts.assertsOnMethods[assertion.Pos()] && !hasMethods(widened.Type()) {
		return widened.X
	}
	return assertion.X
}

// isNilCheck tells whether go/ssa made the assertion up, to check the receiver of a method value.
func (facts *syntaxFacts) isNilCheck(assertion *ssa.TypeAssert) bool {
	_, inSource := facts.assertsOnMethods[assertion.Pos()]
	return !inSource && !assertion.CommaOk && len(*assertion.Referrers()) == 0
}

// keepNewVariable sends the pointer in *new(x) through unsafe.Pointer. Otherwise go/ssa would keep the
// variable in a register, and lose the store that says when x is read.
func keepNewVariable(info *types.Info, star *ast.StarExpr) {
	call, ok := ast.Unparen(star.X).(*ast.CallExpr)
	if !ok || builtinName(info, call) != "new" || info.Types[call.Args[0]].IsType() {
		return
	}
	// Only the checker can mark an expression as a type.
	asType, _ := types.Eval(token.NewFileSet(), nil, token.NoPos, "int")
	asValue := info.Types[call]
	for _, t := range []types.Type{types.Typ[types.UnsafePointer], asValue.Type} {
		conversion := &ast.CallExpr{Fun: &ast.Ident{NamePos: call.Pos()}, Args: []ast.Expr{star.X}, Rparen: call.Rparen}
		asType.Type, asValue.Type = t, t
		info.Types[conversion.Fun], info.Types[conversion] = asType, asValue
		star.X = conversion
	}
}

func hasCallOrReceive(info *types.Info, expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		switch node := node.(type) {
		case *ast.CallExpr:
			if info.Types[node].Value == nil && !info.Types[node.Fun].IsType() {
				return true
			}
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}

// builtinName is empty unless the call is of a built-in function.
func builtinName(info *types.Info, call *ast.CallExpr) string {
	callee := ast.Unparen(call.Fun)
	if selector, ok := callee.(*ast.SelectorExpr); ok {
		callee = selector.Sel
	}
	if ident, ok := callee.(*ast.Ident); ok {
		if builtin, ok := info.Uses[ident].(*types.Builtin); ok {
			return builtin.Name()
		}
	}
	return ""
}

func isMeasure(builtin string) bool {
	return builtin == "Sizeof" || builtin == "Alignof" || builtin == "Offsetof"
}

// skipMeasuredOperand keeps unsafe.Sizeof and its kin from evaluating their operand in generic code:
// they get the zero value of the type to measure.
func (facts *syntaxFacts) skipMeasuredOperand(info *types.Info, call *ast.CallExpr) {
	builtin := builtinName(info, call)
	if !isMeasure(builtin) || info.Types[call].Value != nil {
		return
	}
	measured := info.TypeOf(call.Args[0])
	if builtin == "Offsetof" {
		selection := info.Selections[ast.Unparen(call.Args[0]).(*ast.SelectorExpr)]
		measured, facts.offsetPaths[call.Lparen] = selection.Recv(), selection.Index()
	}
	zero := &ast.Ident{NamePos: call.Args[0].Pos(), Name: "nil"}
	info.Uses[zero] = types.Universe.Lookup("nil")
	info.Types[zero] = types.TypeAndValue{Type: measured}
	call.Args[0] = zero
	call.Fun = ast.Unparen(call.Fun)
	signature := types.NewSignatureType(nil, nil, nil, newTuple(measured), newTuple(types.Typ[types.Uintptr]), false)
	info.Types[call.Fun] = types.TypeAndValue{Type: signature}
}

// measure returns the value of a call of unsafe.Sizeof, Alignof or Offsetof.
func (facts *syntaxFacts) measure(builtin string, t types.Type, call token.Pos) (bytes int64) {
	switch builtin {
	case "Sizeof":
		return sizes.Sizeof(t)
	case "Alignof":
		return sizes.Alignof(t)
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	for _, index := range facts.offsetPaths[call] {
		fields := slices.Collect(t.Underlying().(*types.Struct).Fields())
		bytes += sizes.Offsetsof(fields)[index]
		t = fields[index].Type()
	}
	return bytes
}
