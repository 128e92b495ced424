package main

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) statements() string {
	return g.block(func() string { return lines(repeat(1+g.IntN(3), g.statement)) })
}

func (g *generator) statement() string {
	g.room--
	if g.room < 0 {
		return g.assignment()
	}
	return pick(g,
		g.declaration, g.declaration, g.assignment, g.assignment, g.assignment, g.swap, g.mapChange, g.sliceChange,
		g.call, g.call, g.branch, g.switchStatement, g.typeSwitch, g.loop, g.loop, g.loop, g.vectorLoop,
		g.gotoLoop, g.jump, g.deferStatement, g.guardedCall, g.risk,
	)()
}

// usedType is most often the type of a variable in scope.
func (g *generator) usedType() *goType {
	if len(g.variables) == 0 || g.oneIn(4) {
		return g.anyType()
	}
	t := pick(g, g.variables...).goType
	return g.typeWhere(func(part *goType) bool { return t.holds(part) })
}

func (g *generator) declaration() string {
	t := g.anyType()
	// Pointers and closures are what may outlive a variable.
	if holders := filter(g.variables, func(v variable) bool { return v.elem != nil }); len(holders) > 0 && g.oneIn(2) {
		t = pick(g, holders...).elem
	}
	value := g.expression(t, 2)
	return g.declare(t) + " := " + value
}

func (g *generator) assignment() string {
	t, operator := g.usedType(), "="
	if t.isNumber() {
		operator = pick(g, "=", "+=", "-=", "*=")
	}
	depth := 2
	if t.isNumber() {
		depth = 3
	}
	return fmt.Sprintf("%s %s %s", g.place(t), operator, g.expression(t, depth))
}

func (g *generator) swap() string {
	t := g.usedType()
	a, b := g.place(t), g.place(t)
	return fmt.Sprintf("%s, %s = %s, %s", a, b, g.expression(t, 1), a)
}

func (g *generator) mapChange() string {
	t := g.typeOf(mapping)
	m, key := g.place(t), g.key(t)
	switch choice := g.IntN(4); {
	case choice == 0:
		return fmt.Sprintf("delete(%s, %s)", m, key)
	case choice == 1:
		return fmt.Sprintf("if e, ok := %s[%s]; ok { %s = e }", m, key, g.place(t.elem))
	case choice == 2 && t.elem.isNumber():
		return fmt.Sprintf("%s[%s] += %s", m, key, g.operand(t.elem, 1))
	}
	return fmt.Sprintf("%s[%s] = %s", m, key, g.operand(t.elem, 1))
}

func (g *generator) sliceChange() string {
	t := g.typeOf(slice)
	s := g.place(t)
	switch g.IntN(3) {
	case 0:
		return fmt.Sprintf("copy(%s[%s:], %s)", s, g.index(s, t), g.expression(t, 1))
	case 1:
		return fmt.Sprintf("%s = append(%s[:%s], %s)", g.place(t), s, g.index(s, t), g.place(t.elem))
	}
	defer g.enter()()
	counter := g.declare(g.int)
	return fmt.Sprintf("{\nvar built %s\nfor %s := range %d {\n_ = %[2]s\nbuilt = append(built, %[4]s)\n}\n%s = Clip(built)\n}",
		t, counter, 1+g.IntN(9), g.expression(t.elem, 2), s)
}

func (g *generator) call() string {
	t := g.typeOf(function)
	f := declaredFunction{"(" + g.expression(t, 1) + ")", []*goType{t.key}, []*goType{t.elem}}
	if len(g.functions) > 0 && g.oneIn(2) {
		f = pick(g, g.functions...)
	}
	arguments := g.expressions(f.params)
	if f.name[0] == '(' && g.oneIn(2) {
		f.name, arguments = "Repeat", list([]string{"1", f.name, arguments})
	}
	names := mapEach(f.results, func(_ int, t *goType) string { return g.declare(t) })
	return fmt.Sprintf("%s := %s(%s)", list(names), f.name, arguments)
}

func (g *generator) branch() string {
	code := fmt.Sprintf("if %s %s", g.condition(1), g.statements())
	if g.oneIn(2) {
		code += " else " + g.statements()
	}
	return code
}

func (g *generator) switchStatement() string {
	return fmt.Sprintf("switch %s & 7 {\ncase 0, 5:\n%s\n%scase 1, 2, 6:\n%s\ndefault:\n%s\n}",
		g.expression(g.typeOf(integer), 1), g.statements(), pick(g, "", "fallthrough\n"), g.statements(), g.assignment())
}

func (g *generator) typeSwitch() string {
	first, second := g.usedType(), g.typeOf(getter)
	if first == second {
		first = g.typeOf(structure)
	}
	value := fmt.Sprintf("Choose[any](%s, %s, %s)", g.condition(0), g.place(first), g.place(g.typeOf(getter, structure)))
	clauses := mapEach([]*goType{first, second}, func(_ int, t *goType) string {
		return fmt.Sprintf("case %s:\n%s", t, g.block(func() string { return g.declare(t) + " := e\n" + g.statement() + "\n" }))
	})
	return fmt.Sprintf("switch e := %s.(type) {\n%s}", pick(g, value, "any("+g.place(first)+")"), lines(clauses))
}

func (g *generator) loop() string {
	defer g.enter()()
	header, counter := g.loopHeader()
	this := &loop{label: g.newName("loop")}
	g.loops = append(slices.Clip(g.loops), this)
	code := fmt.Sprintf("for %s {\nif Spent() { break }\n_ = %s\n%s\n}", header, counter, g.statements())
	if this.named {
		return this.label + ":\n" + code
	}
	return code
}

// loopHeader declares one variable.
func (g *generator) loopHeader() (header, name string) {
	t, count := g.typeOf(slice, array), 2+g.IntN(4)
	source, element := g.place(t), t.elem
	switch g.IntN(6) {
	case 0:
		name = g.declare(g.int)
		return fmt.Sprintf("%s := 0; %[1]s < %d; %[1]s++", name, count), name
	case 1:
		name = g.declare(element)
		return fmt.Sprintf("_, %s := range %s", name, source), name
	case 2:
		source = g.expression(g.string, 1)
		name = g.declare(g.int)
		return fmt.Sprintf("%s := range %s", name, source), name
	case 3:
		// Each turn has its own copy of a variable of any type.
		name = g.declare(t)
		return fmt.Sprintf("n, %s := 0, %s; n < %d; n++", name, source, count), name
	case 4:
		source, element = fmt.Sprintf("Count(%d)", count), g.int
	default:
		source = fmt.Sprintf("Items(%s[:])", source)
	}
	for g.oneIn(3) {
		source = fmt.Sprintf("%s(%s)", pick(g, "Alternate", "Closing"), source)
	}
	name = g.declare(element)
	return fmt.Sprintf("%s := range %s", name, source), name
}

// gotoLoop has two ways in.
func (g *generator) gotoLoop() string {
	top, middle := g.newName("top"), g.newName("middle")
	return fmt.Sprintf("{\nturn := 0\nif %s { goto %s }\n%s:\n%s\n%[2]s:\n%[5]s\nif turn++; turn < 3 && !Spent() { goto %[3]s }\n}",
		g.condition(0), middle, top, g.statements(), g.statements())
}

// vectorLoop is plain arithmetic over two long slices, which may overlap.
func (g *generator) vectorLoop() string {
	defer g.enter()()
	t, other := g.typeOf(integer, float), g.typeOf(integer, float)
	series := func(t *goType) string { return fmt.Sprintf("Series(%s, %s)", g.operand(g.byte, 0), g.operand(t, 0)) }
	var code strings.Builder
	fmt.Fprintf(&code, "{\na := %s\n", series(t))
	if g.oneIn(2) {
		other = t
		fmt.Fprintf(&code, "b := a[uint(%s)%%uint(len(a)):]\n%s", g.place(g.int), pick(g, "", "a, b = b, a\n"))
	} else {
		fmt.Fprintf(&code, "b := %s\n", series(other))
	}
	a, b := "a[i]", "b[i]"
	if g.oneIn(2) {
		// The loop then loads the slices themselves.
		fmt.Fprintf(&code, "both := Hide(&struct{ a []%s; b []%s }{a, b})\n", t, other)
		a, b = "both.a[i]", "both.b[i]"
	}
	fmt.Fprintf(&code, "var total %s\nfor i := range min(len(a), len(b)) {\n", t)

	g.variables = append(filter(g.variables, func(v variable) bool { return v.isNumber() }),
		variable{"i", g.int}, variable{a, t}, variable{b, other})
	g.plain = true
	update := fmt.Sprintf("%s = %s", a, g.expression(t, 3))
	if g.oneIn(3) {
		update = fmt.Sprintf("if %s > %s { %s%s }", b, g.operand(other, 1), update, pick(g, "", "", "; break"))
	}
	total := pick(g, "total += %s", "total -= %s", "total = max(total, %s)")
	fmt.Fprintf(&code, "%s\n"+total+"\n}\n", update, g.expression(t, 2))
	fmt.Fprintf(&code, "for _, e := range a { %s }\n%s\n}", t.observe("e"), t.observe("total"))
	return code.String()
}

func (g *generator) returnStatement() string {
	if g.oneIn(3) {
		return "return"
	}
	return "return " + g.expressions(g.results)
}

func (g *generator) jump() string {
	if len(g.loops) == 0 && len(g.results) == 0 {
		return g.assignment()
	}
	condition := g.condition(1)
	if len(g.loops) == 0 || g.oneIn(4) {
		return fmt.Sprintf("if %s { %s }", condition, g.returnStatement())
	}
	target := pick(g, g.loops...)
	target.named = true
	return fmt.Sprintf("if %s { %s %s }", condition, pick(g, "break", "continue"), target.label)
}

func (g *generator) deferStatement() string {
	t := g.usedType()
	if g.oneIn(3) {
		return "defer " + t.observe(g.place(t))
	}
	argument := g.expression(t, 1)
	return fmt.Sprintf("defer func%s(%s)", g.function([]*goType{t}, nil), argument)
}

// guardedCall runs statements that may panic, in a function that recovers.
func (g *generator) guardedCall() string {
	defer g.enter()()
	g.loops, g.results = nil, nil
	handler := g.statements()
	g.guarded = true
	body := g.block(func() string { return lines([]string{g.statement(), g.risk(), g.statement()}) })
	return fmt.Sprintf("func() {\ndefer func() {\nRecovered(recover())\n%s\n}()\n%s\n}()", handler, body)
}

// risk has one operation that may panic.
func (g *generator) risk() string {
	if !g.guarded && !g.oneIn(5) {
		return g.guardedCall()
	}
	number, s := g.typeOf(integer), g.typeOf(slice)
	small := func() string { return g.expression(number, 1) + "%6" }
	switch g.IntN(7) {
	case 0:
		return fmt.Sprintf("%s /= %s", g.place(number), small())
	case 1:
		return fmt.Sprintf("%s <<= %s", g.place(number), small())
	case 2:
		return fmt.Sprintf("%s[%s] = %s", g.place(s), small(), g.place(s.elem))
	case 3:
		return s.observe(fmt.Sprintf("Clip(%s)[%s:%s]", g.place(s), small(), small()))
	case 4:
		t := g.typeOf(pointer)
		return t.elem.observe(fmt.Sprintf("*Choose(%s, %s, nil)", g.condition(1), g.place(t)))
	case 5:
		t := g.typeOf(structure)
		return t.observe(fmt.Sprintf("%s.(%s)", g.expression(g.typeOf(getter), 1), t))
	}
	return fmt.Sprintf("if %s { panic(%s) }", g.condition(1), g.expression(g.int, 1))
}
