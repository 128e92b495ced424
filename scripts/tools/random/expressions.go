package main

import (
	"fmt"
	"slices"
	"strconv"
)

// expression is never a constant, so that no arithmetic on it can overflow at compile time.
func (g *generator) expression(t *goType, depth int) string {
	if depth <= 0 || g.oneIn(6) {
		return g.place(t)
	}
	part := func(t *goType) string { return g.expression(t, depth-1) }
	if !g.plain && g.oneIn(12) {
		maps := filter(g.types, func(m *goType) bool { return m.kind == mapping && m.elem == t && t.kind <= text })
		if len(maps) > 0 {
			return fmt.Sprintf("%s[%s]", g.place(maps[0]), g.key(maps[0]))
		}
		return fmt.Sprintf("Choose[%s](%s, %s, %s)", t, part(g.bool), part(t), g.place(t))
	}
	switch t.kind {
	case integer:
		return g.integerExpression(t, depth-1)
	case float, complexNumber:
		return g.floatExpression(t, depth-1)
	case boolean:
		return g.condition(depth - 1)
	case text:
		return g.stringExpression(depth - 1)
	case pointer:
		if g.oneIn(4) {
			return fmt.Sprintf("new(%s)", part(t.elem))
		}
		return "&" + g.place(t.elem)
	case slice:
		return g.sliceExpression(t, depth-1)
	case function:
		if g.room <= 0 {
			return g.place(t)
		}
		return "func" + g.function([]*goType{t.key}, []*goType{t.elem})
	case getter:
		concrete := g.typeOf(structure)
		return fmt.Sprintf("Getter(%s)", pick(g, "&"+g.place(concrete), g.place(concrete)))
	}
	return "(" + g.literal(t, part) + ")"
}

func (g *generator) expressions(types []*goType) string {
	return list(mapEach(types, func(_ int, t *goType) string { return g.expression(t, g.IntN(3)) }))
}

// operand may be a constant.
func (g *generator) operand(t *goType, depth int) string {
	if t.kind <= text && g.oneIn(3) {
		return g.literal(t, nil)
	}
	return g.expression(t, depth)
}

// literal is a constant, or a composite literal of the given parts.
func (g *generator) literal(t *goType, part func(*goType) string) string {
	elements := func(count int) string { return list(repeat(count, func() string { return part(t.elem) })) }
	switch t.kind {
	case integer:
		bits := pick(g, g.Uint64N(10), g.Uint64N(10), g.Uint64(), 1<<g.IntN(t.bits), 1<<g.IntN(t.bits)-1, 1<<(t.bits-1), ^uint64(0))
		if unused := 64 - t.bits; t.signed {
			return fmt.Sprintf("%s(%d)", t, int64(bits)<<unused>>unused)
		}
		return fmt.Sprintf("%s(%d)", t, bits&(1<<t.bits-1))
	case float:
		return fmt.Sprintf("%s(%g)", t, pick(g, 1, -1, 0.5, 0.1, 3, 1e30, 1e-40, 16777217, g.NormFloat64()*100))
	case complexNumber:
		return fmt.Sprintf("%s(complex(%g, %g))", t, g.NormFloat64(), g.NormFloat64())
	case boolean:
		return strconv.FormatBool(g.oneIn(2))
	case text:
		return strconv.Quote(pick(g, "", "a", "ab", "héllo", "\xff\xc3", "a string that is over 32 bytes long"))
	case array:
		return fmt.Sprintf("%s{%s}", t, elements(t.length))
	case slice:
		return fmt.Sprintf("%s{%s}", t, elements(1+g.IntN(3)))
	case mapping:
		return fmt.Sprintf("%s{%s: %s}", t, part(t.key), part(t.elem))
	}
	return fmt.Sprintf("%s{%s}", t, list(mapEach(t.fields, func(_ int, field *goType) string { return part(field) })))
}

// place is a variable of type t, or a part of one. Recent variables are the likeliest.
func (g *generator) place(t *goType) string {
	candidates := filter(g.variables, func(v variable) bool { return v.goType == t || !g.plain && v.holds(t) })
	if len(candidates) == 0 || !g.plain && g.oneIn(10) {
		return t.global()
	}
	v := candidates[max(g.IntN(len(candidates)), g.IntN(len(candidates)))]
	path, at := v.name, v.goType
	for at != t {
		switch at.kind {
		case structure:
			field := pick(g, filter(at.fields, func(field *goType) bool { return field.holds(t) })...)
			path, at = fmt.Sprintf("%s.F%d", path, slices.Index(at.fields, field)), field
		case pointer:
			path, at = "(*"+path+")", at.elem
		default:
			path, at = fmt.Sprintf("%s[%s]", path, g.index(path, at)), at.elem
		}
	}
	return path
}

// holds tells whether a value of type part is within reach of one of type t.
func (t *goType) holds(part *goType) bool {
	if t.kind == array || t.kind == slice || t.kind == pointer {
		return t == part || t.elem.holds(part)
	}
	return t == part || slices.ContainsFunc(t.fields, func(field *goType) bool { return field.holds(part) })
}

// index is within the bounds of an array or slice.
func (g *generator) index(place string, t *goType) string {
	counters := filter(g.variables, func(v variable) bool { return v.kind == integer })
	if len(counters) == 0 || g.oneIn(2) {
		return strconv.Itoa(g.IntN(max(t.length, 1)))
	}
	return fmt.Sprintf("uint(%s)%%uint(len(%s))", pick(g, counters...).name, place)
}

// key is often one that the map has had before.
func (g *generator) key(m *goType) string {
	if m.key.kind == integer {
		return g.expression(m.key, 1) + "&3"
	}
	return g.operand(m.key, 1)
}

func (g *generator) integerExpression(t *goType, depth int) string {
	x := func() string { return g.expression(t, depth) }
	choices := 15
	if g.plain {
		choices = 9
	}
	switch g.IntN(choices) {
	case 0:
		return fmt.Sprintf("(%s%s)", pick(g, "-", "^"), x())
	case 1:
		count := g.typeOf(integer)
		amount := g.expression(count, depth) + pick(g, "&7", "&63", "&127")
		if !count.signed && g.oneIn(2) {
			amount = g.place(count)
		}
		return fmt.Sprintf("(%s %s (%s))", x(), pick(g, "<<", ">>"), pick(g, amount, strconv.Itoa(g.IntN(t.bits+2))))
	case 2:
		return fmt.Sprintf("%s(%s)", t, g.expression(g.typeOf(integer), depth))
	case 3:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x(), g.operand(t, depth))
	case 4:
		return fmt.Sprintf("(%s %s (%s | 1 << %d))", x(), pick(g, "/", "%"), g.operand(t, depth), g.IntN(3))
	case 9:
		low, high := -1.0, float64(uint64(1)<<(t.bits-1))*2
		if t.signed {
			low, high = -high/2, high/2
		}
		return fmt.Sprintf("%s(Fit(float64(%s), %g, %g))", t, g.expression(g.typeOf(float), depth), low, high)
	case 10:
		return fmt.Sprintf("%s(len(%s))", t, g.expression(g.typeOf(text, slice, mapping), depth))
	case 11:
		return fmt.Sprintf("%s(%s.Get())", t, g.expression(g.typeOf(getter, structure), depth))
	case 12:
		return fmt.Sprintf("Same(%s)", g.literal(t, nil))
	case 13:
		return fmt.Sprintf("Note(%s)", x())
	}
	return fmt.Sprintf("(%s %s %s)", x(), pick(g, "+", "+", "-", "*", "&", "|", "^", "&^"), g.operand(t, depth))
}

func (g *generator) floatExpression(t *goType, depth int) string {
	x := func() string { return g.expression(t, depth) }
	switch choice := g.IntN(8); {
	case choice == 0:
		return fmt.Sprintf("(-%s)", x())
	case choice == 1 && t.kind == float:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), x(), g.operand(t, depth))
	case choice <= 3 && t.kind == float:
		return fmt.Sprintf("%s(%s)", t, g.expression(g.typeOf(integer, float), depth))
	case choice <= 3:
		return fmt.Sprintf("%s(complex(%s, %s))", t, g.expression(g.float64, depth), g.operand(g.float64, depth))
	}
	return fmt.Sprintf("(%s %s %s)", x(), pick(g, "+", "-", "*", "/"), g.operand(t, depth))
}

func (g *generator) condition(depth int) string {
	t, operator := g.typeOf(integer, float, text), pick(g, "<", "<=", ">", ">=", "==", "!=")
	switch g.IntN(5) {
	case 0:
		t, operator = g.bool, pick(g, "&&", "||", "&& !", "|| !")
	case 1:
		t, operator = g.typeWhere((*goType).isComparable), pick(g, "==", "!=")
		if g.oneIn(3) {
			return fmt.Sprintf("(any(%s) %s any(%s))", g.expression(t, depth), operator, g.operand(t, depth))
		}
	}
	return fmt.Sprintf("(%s %s %s)", g.expression(t, depth), operator, g.operand(t, depth))
}

func (g *generator) stringExpression(depth int) string {
	s := g.expression(g.string, depth)
	switch g.IntN(5) {
	case 0:
		return fmt.Sprintf("string(rune(%s))", g.expression(g.typeOf(integer), depth))
	case 1:
		return fmt.Sprintf("Cut(string(%s(%s)))", pick(g, "[]byte", "[]rune"), s)
	case 2:
		return fmt.Sprintf("Cut(string(append([]byte(%s), %s)))", s, g.operand(g.byte, depth))
	case 3:
		return fmt.Sprintf("Cut(%s + %s + %s)", g.operand(g.string, depth), s, g.operand(g.string, depth))
	}
	return fmt.Sprintf("Cut(%s + %s)", s, g.operand(g.string, depth))
}

func (g *generator) sliceExpression(t *goType, depth int) string {
	arrays := filter(g.types, func(other *goType) bool { return other.kind == array && other.elem == t.elem })
	s := g.place(t)
	switch choice := g.IntN(6); {
	case choice == 0:
		return fmt.Sprintf("%s[%s:]", s, g.index(s, t))
	case choice == 1:
		return fmt.Sprintf("Clip(append(Clip(%s), %s))", s, pick(g, g.place(t.elem), g.place(t)+"..."))
	case choice == 2 && len(arrays) > 0:
		return g.place(pick(g, arrays...)) + "[:]"
	case choice == 3 && t.elem.kind <= text:
		return fmt.Sprintf("make(%s, %s%%12+1)", t, g.operand(g.byte, depth))
	case choice == 4 && t.elem.isNumber():
		return fmt.Sprintf("Series(%s, %s)", g.operand(g.byte, depth), g.operand(t.elem, depth))
	}
	return "(" + g.literal(t, func(t *goType) string { return g.expression(t, depth) }) + ")"
}
