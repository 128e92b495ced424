package main

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	integer kind = iota
	float
	complexNumber
	boolean
	text
	array
	structure
	// Values of the kinds from here on are never nil, and slices are never empty.
	pointer
	slice
	mapping
	function
	getter
)

// A goType is one of the types that a batch of programs shares. No type contains itself.
type goType struct {
	id   int
	name string
	kind kind
	// bits and signed describe an integer.
	bits   int
	signed bool
	// elem is also a function's result, and key its parameter.
	elem, key *goType
	length    int
	fields    []*goType
}

func (t *goType) String() string { return t.name }
func (t *goType) isNumber() bool { return t.kind <= float }
func (t *goType) global() string { return fmt.Sprint("Global", t.id) }

// observe is a statement that adds a value to the program's digest.
func (t *goType) observe(value string) string { return fmt.Sprintf("Observe(%s)", t.hash(value)) }
func (t *goType) hash(value string) string    { return fmt.Sprintf("Hash%d(%s)", t.id, value) }

func (t *goType) isComparable() bool {
	if t.kind == array {
		return t.elem.isComparable()
	}
	return t.kind <= pointer && !slices.ContainsFunc(t.fields, func(field *goType) bool { return !field.isComparable() })
}

// size is roughly the number of scalars in a value and in what it points at.
func (t *goType) size() int {
	size := 1
	if t.elem != nil {
		size = max(t.length, 1)*t.elem.size() + 1
	}
	for _, field := range t.fields {
		size += field.size()
	}
	return size
}

// A palette holds a batch's types, each after those that it is made of.
type palette struct {
	types                            []*goType
	int, byte, bool, string, float64 *goType
}

func (p *palette) add(t goType) *goType {
	if index := slices.IndexFunc(p.types, func(other *goType) bool { return other.name == t.name }); index >= 0 {
		return p.types[index]
	}
	t.id = len(p.types)
	p.types = append(p.types, &t)
	return &t
}

func (g *generator) typeWhere(wanted func(*goType) bool) *goType {
	return pick(g, filter(g.types, wanted)...)
}

func (g *generator) typeOf(kinds ...kind) *goType {
	return g.typeWhere(func(t *goType) bool { return slices.Contains(kinds, t.kind) })
}

func (g *generator) anyType() *goType { return pick(g, g.types...) }

func (g *generator) chooseTypes() {
	g.int = g.add(goType{name: "int", kind: integer, bits: 64, signed: true})
	g.byte = g.add(goType{name: "uint8", kind: integer, bits: 8})
	g.bool = g.add(goType{name: "bool", kind: boolean})
	g.string = g.add(goType{name: "string", kind: text})
	g.float64 = g.add(goType{name: "float64", kind: float})
	g.add(pick(g, goType{name: "float32", kind: float}, goType{name: "float32", kind: float},
		goType{name: "complex64", kind: complexNumber}, goType{name: "complex128", kind: complexNumber}))
	for range 4 {
		bits, prefix := pick(g, 8, 16, 32, 64), pick(g, "int", "uint")
		g.add(goType{name: fmt.Sprint(prefix, bits), kind: integer, bits: bits, signed: prefix == "int"})
	}

	small := func() *goType { return g.typeWhere(func(t *goType) bool { return t.size() <= 14 }) }
	g.derive(slice, g.typeOf(integer, float))
	g.derive(pointer, g.typeOf(integer))
	g.derive(pointer, g.derive(structure, small()))
	g.add(goType{name: "Getter", kind: getter})
	for _, kind := range []kind{array, function, slice, pointer, mapping, structure, array} {
		if t := g.derive(kind, small()); kind == array {
			g.derive(pick(g, slice, pointer), pick(g, t, t.elem))
		}
	}
}

// derive makes a type of the given kind out of part.
func (g *generator) derive(kind kind, part *goType) *goType {
	t := goType{kind: kind, elem: part}
	switch kind {
	case array:
		t.length = pick(g, 1, 2, 3, 4, 9)
		t.name = fmt.Sprintf("[%d]%s", t.length, part)
	case structure:
		t.name, t.elem, t.fields = fmt.Sprint("Struct", len(g.types)), nil, []*goType{g.int, part}
		for range g.IntN(5) {
			t.fields = append(t.fields, g.typeWhere(func(t *goType) bool { return t.size() <= 4 }))
		}
	case pointer:
		t.name = "*" + part.name
	case slice:
		t.name = "[]" + part.name
	case mapping:
		t.key = g.typeOf(integer, text)
		t.name = fmt.Sprintf("map[%s]%s", t.key, part)
	case function:
		t.key = g.anyType()
		t.name = fmt.Sprintf("func(%s) %s", t.key, part)
	}
	return g.add(t)
}

// declarations gives each type a variable and a hash function, and has functions that reset and observe the variables.
func (g *generator) declarations() string {
	var out, reset, observe strings.Builder
	out.WriteString("type Getter interface{ Get() int }\n\n")
	for _, t := range g.types {
		if t.kind == structure {
			fields := mapEach(t.fields, func(i int, field *goType) string { return fmt.Sprintf("F%d %s", i, field) })
			fmt.Fprintf(&out, "type %s struct {\n%s\n}\n\n", t, strings.Join(fields, "\n"))
			fmt.Fprintf(&out, "func (s %s) Get() int { return s.F0 + %d }\n\n", t, t.id)
		}
		fmt.Fprintf(&out, "var %s %s\n\n//go:noinline\nfunc Hash%d(v %[2]s) (h uint64) {\n%[4]s\nreturn h\n}\n\n",
			t.global(), t, t.id, hashBody(t))
		fmt.Fprintf(&reset, "%s = %s\n", t.global(), g.firstValue(t))
		fmt.Fprintln(&observe, t.observe(t.global()))
	}
	return fmt.Sprintf("%s//go:noinline\nfunc Reset() {\n%s}\n\nfunc ObserveGlobals() {\n%s}\n", &out, &reset, &observe)
}

func hashBody(t *goType) string {
	switch t.kind {
	case integer:
		return "h = uint64(v)"
	case float:
		return "h = HashFloat(float64(v))"
	case complexNumber:
		return "h = Join(HashFloat(float64(real(v))), HashFloat(float64(imag(v))))"
	case boolean:
		return "h = Choose[uint64](v, 1, 2)"
	case text:
		return "h = HashString(v)"
	case array, slice:
		return fmt.Sprintf("for _, e := range v { h = Join(h, %s) }", t.elem.hash("e"))
	case structure:
		return strings.Join(mapEach(t.fields, func(i int, field *goType) string {
			return fmt.Sprintf("h = Join(h, %s)", field.hash(fmt.Sprint("v.F", i)))
		}), "\n")
	case pointer:
		return "h = " + t.elem.hash("*v")
	case mapping:
		return fmt.Sprintf("for k, e := range v { h += Join(%s, %s) }", t.key.hash("k"), t.elem.hash("e"))
	case getter:
		return "h = uint64(v.Get())"
	}
	return ""
}

// firstValue uses only the variables of earlier types.
func (g *generator) firstValue(t *goType) string {
	switch t.kind {
	case function:
		return fmt.Sprintf("func(%s) %s { return %s }", t.key, t.elem, t.elem.global())
	case getter:
		return g.typeWhere(func(other *goType) bool { return other.kind == structure && other.id < t.id }).global()
	case pointer:
		return "&" + t.elem.global()
	}
	return g.literal(t, (*goType).global)
}
