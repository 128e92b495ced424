package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A localType is a type that is defined inside a function.
type localType struct {
	// number counts such types through the package, as gc does.
	number int
	// generic is the enclosing declaration, if that has type parameters.
	generic ast.Node
}

// A typeNamer spells types as gc does in symbols, which is also how reflect shows type arguments.
type typeNamer struct {
	// locals is keyed by position, which the copies of a type in instances share.
	locals map[token.Pos]localType
	// enclosingArguments has the type arguments of the instance that each such copy belongs to.
	enclosingArguments map[*types.TypeName][]types.Type
}

func newTypeNamer(packages []*sourcePackage) typeNamer {
	n := typeNamer{locals: map[token.Pos]localType{}, enclosingArguments: map[*types.TypeName][]types.Type{}}
	for _, p := range packages {
		count := 0
		for _, file := range p.files {
			for _, decl := range file.Decls {
				for _, spec := range localTypeSpecs(decl) {
					count++
					local := localType{number: count}
					if p.isGeneric(decl) {
						local.generic = decl
					}
					n.locals[spec.Name.Pos()] = local
				}
			}
		}
	}
	return n
}

func localTypeSpecs(decl ast.Decl) (specs []*ast.TypeSpec) {
	for node := range ast.Preorder(decl) {
		if statement, ok := node.(*ast.DeclStmt); ok {
			for _, spec := range statement.Decl.(*ast.GenDecl).Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && !spec.Assign.IsValid() {
					specs = append(specs, spec)
				}
			}
		}
	}
	return specs
}

// isShared tells whether no one package owns the type's descriptor and methods.
func (n *typeNamer) isShared(t *types.Named) bool {
	return t.Obj().Pkg() == nil || t.TypeArgs().Len() > 0 || n.locals[t.Obj().Pos()].generic != nil
}

// symbolPrefix escapes an import path as gc does, so that the first dot after the last slash ends it.
func symbolPrefix(pkg *types.Package) string {
	path := pkg.Path()
	lastSlash := strings.LastIndexByte(path, '/')
	var prefix strings.Builder
	for i, c := range []byte(path) {
		if c <= ' ' || c >= 0x7f || c == '%' || c == '"' || c == '.' && i > lastSlash {
			fmt.Fprintf(&prefix, "%%%02x", c)
		} else {
			prefix.WriteByte(c)
		}
	}
	return prefix.String() + "."
}

// memberName qualifies the name of a field or method unless it is exported.
func memberName(member types.Object) string {
	if member.Exported() || member.Name() == "_" {
		return member.Name()
	}
	return symbolPrefix(member.Pkg()) + member.Name()
}

// instanceName is the name of a type with its type arguments.
func (n *typeNamer) instanceName(t *types.Named) string {
	var lists []string
	for _, arguments := range [][]types.Type{n.enclosingArguments[t.Origin().Obj()], slices.Collect(t.TypeArgs().Types())} {
		if len(arguments) > 0 {
			lists = append(lists, n.spellAll(arguments, ","))
		}
	}
	if len(lists) == 0 {
		return t.Obj().Name()
	}
	return t.Obj().Name() + "[" + strings.Join(lists, ";") + "]"
}

// uniqueName tells a type from all others of its package.
func (n *typeNamer) uniqueName(t *types.Named) string {
	if local, ok := n.locals[t.Obj().Pos()]; ok {
		return n.instanceName(t) + "·" + strconv.Itoa(local.number)
	}
	return n.instanceName(t)
}

func (n *typeNamer) spellAll(list []types.Type, separator string) string {
	spelled := make([]string, len(list))
	for i, t := range list {
		spelled[i] = n.spell(t)
	}
	return strings.Join(spelled, separator)
}

// spell gives identical types, and only those, the same text.
func (n *typeNamer) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String()
	case *types.Named:
		if t.Obj().Pkg() == nil {
			return t.Obj().Name()
		}
		return symbolPrefix(t.Obj().Pkg()) + n.uniqueName(t)
	case *types.Pointer:
		return "*" + n.spell(t.Elem())
	case *types.Slice:
		return "[]" + n.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), n.spell(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", n.spell(t.Key()), n.spell(t.Elem()))
	case *types.Chan:
		return n.spellChan(t)
	case *types.Signature:
		return "func" + n.spellSignature(t)
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, n.spellField(t.Field(i), t.Tag(i)))
		}
		return braced("struct", fields)
	case *types.Interface:
		var methods []string
		for _, method := range interfaceMethods(t) {
			methods = append(methods, memberName(method)+n.spellSignature(method.Signature()))
		}
		return braced("interface", methods)
	}
	panic(fmt.Sprintf("type %s is not concrete", t))
}

func braced(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}

func (n *typeNamer) spellChan(t *types.Chan) string {
	element := n.spell(t.Elem())
	switch {
	case t.Dir() == types.SendOnly:
		return "chan<- " + element
	case t.Dir() == types.RecvOnly:
		return "<-chan " + element
	case strings.HasPrefix(element, "<-"):
		return "chan (" + element + ")"
	}
	return "chan " + element
}

func (n *typeNamer) spellSignature(t *types.Signature) string {
	var params []string
	for param := range t.Params().Variables() {
		params = append(params, n.spell(param.Type()))
	}
	if t.Variadic() {
		params[len(params)-1] = "..." + strings.TrimPrefix(params[len(params)-1], "[]")
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch results := n.spellAll(tupleTypes(t.Results()), ", "); t.Results().Len() {
	case 0:
		return text
	case 1:
		return text + " " + results
	default:
		return text + " (" + results + ")"
	}
}

func (n *typeNamer) spellField(field *types.Var, tag string) string {
	text := n.spell(field.Type())
	if !field.Embedded() {
		text = memberName(field) + " " + text
	} else if named, _ := namedReceiver(field.Type()); named == nil || !n.isNameOf(field, named) {
		text = memberName(field) + " = " + text
	}
	if tag != "" {
		text += " " + strconv.Quote(tag)
	}
	return text
}

// isNameOf tells whether the name of an embedded field can be told from its type.
func (n *typeNamer) isNameOf(field *types.Var, t *types.Named) bool {
	return field.Name() == n.uniqueName(t) && (field.Exported() || field.Pkg() == t.Obj().Pkg())
}

// namedReceiver returns T, or nil if that has no name, for a type T or *T.
func namedReceiver(t types.Type) (named *types.Named, isPointer bool) {
	pointer, isPointer := types.Unalias(t).(*types.Pointer)
	if isPointer {
		t = pointer.Elem()
	}
	named, _ = types.Unalias(t).(*types.Named)
	return named, isPointer
}
