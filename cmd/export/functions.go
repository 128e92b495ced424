package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A functionName is a function's symbol and what tracebacks call it.
type functionName struct {
	symbol, display string
}

func (n functionName) with(symbolSuffix, displaySuffix string) functionName {
	return functionName{n.symbol + symbolSuffix, n.display + displaySuffix}
}

type function struct {
	functionName
	ssa       *ssa.Function
	pkg       *types.Package
	signature typeID
	linkage   int
	facts     symbolFacts
}

// A functionKind tells apart the functions that go/ssa makes up.
type functionKind int

const (
	declared functionKind = iota
	instance
	literal
	rangeBody
	initializer
	methodWrapper
	methodExpression
	methodValue
)

var syntheticKinds = map[string]functionKind{
	"instance":        instance,
	"range-over-func": rangeBody,
	"package":         initializer,
	"wrapper":         methodWrapper,
	"thunk":           methodExpression,
	"bound":           methodValue,
}

func kindOf(fn *ssa.Function) functionKind {
	if fn.Parent() != nil && fn.Synthetic == "" {
		return literal
	}
	firstWord, _, _ := strings.Cut(fn.Synthetic, " ")
	return syntheticKinds[firstWord]
}

func isGenerated(fn *ssa.Function) bool { return kindOf(fn) >= methodWrapper }

// funcID returns the id of fn, which is then written in its turn.
func (w *writer) funcID(fn *ssa.Function) funcID {
	if id, ok := w.funcIDs[fn]; ok {
		return id
	}
	// As with gc, T.M is the method itself, and so has its address.
	if kindOf(fn) == methodExpression {
		if receiver := fn.Signature.Params().At(0).Type(); !types.IsInterface(receiver) {
			return w.funcID(w.ssa.LookupMethod(receiver, fn.Object().Pkg(), fn.Object().Name()))
		}
	}
	// Types have names only once they are entered.
	w.typeIDs(fn.TypeArgs())
	w.typeIDs(freeVarTypes(fn))
	signature := w.typeID(flatSignature(fn.Signature))
	f := w.declare(fn)
	f.signature = signature

	// go/ssa makes a new wrapper for each method value and method expression.
	id, known := w.funcIDsBySymbol[f.symbol]
	if renamed := f.facts.Linkname != ""; renamed || !known {
		id = len(w.functions)
		w.functions = append(w.functions, f)
		if !renamed {
			w.funcIDsBySymbol[f.symbol] = id
		}
	}
	w.funcIDs[fn] = id
	return id
}

// declare decides the names and linkage of a function.
func (w *writer) declare(fn *ssa.Function) *function {
	f := &function{ssa: fn, linkage: linkShared}
	object := fn.Object()
	if object != nil {
		f.pkg = object.Pkg()
	}
	switch kindOf(fn) {
	case literal, rangeBody:
		f.functionName, f.pkg, f.linkage = w.literalNames[fn], w.functions[w.funcIDs[fn.Parent()]].pkg, linkPrivate
	case initializer:
		f.functionName, f.pkg, f.linkage = memberOf(fn.Pkg.Pkg, "init"), fn.Pkg.Pkg, linkExported
	case methodValue:
		f.functionName = w.methodName(fn.FreeVars[0].Type(), object).with("$bound", "-fm")
	case methodExpression:
		f.functionName = w.methodName(fn.Signature.Params().At(0).Type(), object).with("$thunk", "")
	case methodWrapper:
		receiver := fn.Signature.Recv().Type()
		f.functionName = w.methodName(receiver, object)
		if named, _ := namedReceiver(receiver); named != nil && !w.isShared(named) {
			f.pkg, f.linkage = named.Obj().Pkg(), linkImported
			if w.owns(named) {
				f.linkage = linkExported
			}
		}
	case instance:
		f.functionName, f.facts = w.declaredName(fn), w.facts(object)
		if isBound(f.facts.Linkname) {
			f.symbol, f.linkage = f.facts.Linkname, linkImported
		} else if fn.Blocks == nil {
			w.missingSources[f.pkg.Path()] = true
		}
	case declared:
		f.functionName, f.facts, f.linkage = w.declaredName(fn), w.facts(object), linkImported
		if f.pkg == w.root.types && fn.Blocks != nil {
			f.linkage = linkExported
		}
		if isBound(f.facts.Linkname) {
			f.symbol, f.linkage = f.facts.Linkname, linkImported
		} else if f.facts.Linkname != "" {
			f.functionName = functionName{f.facts.Linkname, f.facts.Linkname}
		}
	}
	if fn.Parent() == nil && f.linkage != linkImported {
		w.nameLiterals(fn, &literalCounter{outer: f.functionName, separator: ".func"})
	}
	return f
}

func memberOf(pkg *types.Package, name string) functionName {
	qualified := symbolPrefix(pkg) + name
	return functionName{qualified, qualified}
}

func (w *writer) declaredName(fn *ssa.Function) functionName {
	object := fn.Object()
	if receiver := fn.Signature.Recv(); receiver != nil {
		return w.methodName(receiver.Type(), object)
	}
	name := memberOf(object.Pkg(), object.Name())
	if ordinal, isInit := strings.CutPrefix(fn.Name(), "init#"); isInit {
		fromOne, _ := strconv.Atoi(ordinal)
		suffix := fmt.Sprint(".", fromOne-1)
		return name.with(suffix, suffix)
	}
	if arguments := fn.TypeArgs(); len(arguments) > 0 {
		return name.with("["+w.spellAll(arguments, ",")+"]", "[...]")
	}
	return name
}

func (w *writer) methodName(receiver types.Type, method types.Object) functionName {
	named, isPointer := namedReceiver(receiver)
	if named == nil || named.Obj().Pkg() == nil {
		name := fmt.Sprintf("go:(%s).%s", w.spell(receiver), memberName(method))
		return functionName{name, name}
	}
	pkg, selector := named.Obj().Pkg(), memberName(method)
	if method.Pkg() == pkg {
		selector = method.Name()
	}
	format, display := "%s%s.%s", named.Obj().Name()
	if isPointer {
		format = "%s(*%s).%s"
	}
	if w.isShared(named) {
		display += "[...]"
	}
	return functionName{
		symbol:  fmt.Sprintf(format, symbolPrefix(pkg), w.uniqueName(named), selector),
		display: fmt.Sprintf(format, symbolPrefix(pkg), display, selector),
	}
}

// A literalCounter numbers the literals and range-over-func bodies of one function as gc does.
type literalCounter struct {
	outer            functionName
	separator        string
	literals, ranges int
}

func (w *writer) nameLiterals(fn *ssa.Function, counter *literalCounter) {
	for _, inner := range fn.AnonFuncs {
		if kindOf(inner) == rangeBody {
			counter.ranges++
			suffix := fmt.Sprint("-range", counter.ranges)
			w.literalNames[inner] = counter.outer.with(suffix, suffix)
			w.nameLiterals(inner, counter)
		} else {
			counter.literals++
			suffix := fmt.Sprint(counter.separator, counter.literals)
			w.literalNames[inner] = counter.outer.with(suffix, suffix)
			w.nameLiterals(inner, &literalCounter{outer: w.literalNames[inner], separator: "."})
		}
	}
}

// flatSignature makes a receiver the first parameter.
func flatSignature(signature *types.Signature) *types.Signature {
	if signature.Recv() == nil {
		return signature
	}
	params := slices.AppendSeq([]*types.Var{signature.Recv()}, signature.Params().Variables())
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), signature.Results(), signature.Variadic())
}

func freeVarTypes(fn *ssa.Function) (list []types.Type) {
	for _, variable := range fn.FreeVars {
		list = append(list, variable.Type())
	}
	return list
}

func (w *writer) encodeFunction(b *buffer, f *function) {
	fn := f.ssa
	for w.outermost = fn; w.outermost.Parent() != nil; {
		w.outermost = w.outermost.Parent()
	}
	pos := fn.Pos()
	if isGenerated(fn) {
		pos = token.NoPos
	} else if kindOf(fn) == initializer {
		pos = w.root.files[0].Package
	}
	b.string(f.symbol).string(f.display).string(packagePath(f.pkg)).int(f.signature).ints(w.typeIDs(freeVarTypes(fn)))
	b.int(f.linkage).bool(f.facts.NoInline).bool(f.facts.NoEscape).bool(f.facts.UintptrKeepAlive).bool(false)
	w.encodePos(b, pos, view{})
	hasBody := f.linkage != linkImported && fn.Blocks != nil
	b.bool(hasBody)
	if hasBody {
		w.encodeBody(b, fn, pos)
	}
}
