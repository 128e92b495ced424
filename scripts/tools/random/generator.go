package main

// The programs have one meaning. Expressions neither panic nor change variables, so it does not matter
// when variables are read. Calls that change them and operations that may panic are statements of their own.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type generator struct {
	*rand.Rand
	palette
	scope
	names int
	// room is how many more statements the current function may have.
	room int
}

// A scope is what the code at one point can refer to.
type scope struct {
	variables []variable
	functions []declaredFunction
	loops     []*loop
	// results are those of the innermost function.
	results []*goType
	// guarded means that a function around this point recovers.
	guarded bool
	// plain limits expressions to the arithmetic that can be vectorized.
	plain bool
}

type variable struct {
	name string
	*goType
}

type declaredFunction struct {
	name            string
	params, results []*goType
}

type loop struct {
	label string
	named bool
}

// A batch is many programs that are built as one.
type batch struct {
	// library declares the types that they share.
	library string
	// separate puts the library in another package, so that inlining has to cross packages.
	separate bool
	programs []string
}

func generate(seed uint64, count int) batch {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.chooseTypes()
	b := batch{library: g.declarations(), separate: g.oneIn(2)}
	for number := range count {
		b.programs = append(b.programs, g.program(number))
	}
	return b
}

func (g *generator) program(number int) string {
	var out strings.Builder
	g.scope, g.names = scope{}, 0
	for index := range g.IntN(3) {
		f := declaredFunction{name: fmt.Sprintf("helper%d_%d", number, index)}
		f.params, f.results = repeat(g.IntN(5), g.anyType), repeat(1+g.IntN(3), g.anyType)
		g.room = 1 + g.IntN(4)
		fmt.Fprintf(&out, "%sfunc %s%s\n\n", pick(g, "", "", "//go:noinline\n"), f.name, g.function(f.params, f.results))
		g.functions = append(g.functions, f)
	}
	g.room = 14
	body := g.block(func() string {
		return lines(repeat(3, g.declaration)) + lines(repeat(6, g.statement))
	})
	return fmt.Sprintf("%sfunc program%d() %s\n", &out, number, body)
}

// function is a signature and a body. Its results have names, so that deferred calls can change them.
func (g *generator) function(params, results []*goType) string {
	defer g.enter()()
	g.loops, g.results = nil, results
	declare := func(_ int, t *goType) string { return g.declare(t) + " " + t.name }
	signature := fmt.Sprintf("(%s) ", list(mapEach(params, declare)))
	start := "if Spent() { return }\n"
	if len(results) > 0 {
		// The results must not be nil, even after a recovered panic.
		values, named := g.expressions(results), len(g.variables)
		signature += fmt.Sprintf("(%s) ", list(mapEach(results, declare)))
		names := mapEach(g.variables[named:], func(_ int, v variable) string { return v.name })
		start = fmt.Sprintf("%s = %s\n%s", list(names), values, start)
	}
	return fmt.Sprintf("%s{\n%s%s\n%s\n}", signature, start, g.statements(), g.returnStatement())
}

// enter opens a scope, and returns what closes it.
func (g *generator) enter() (leave func()) {
	outer := g.scope
	return func() { g.scope = outer }
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(t *goType) string {
	name := g.newName("v")
	g.variables = append(slices.Clip(g.variables), variable{name, t})
	return name
}

// block observes at its end the variables that its contents declare.
func (g *generator) block(contents func() string) string {
	defer g.enter()()
	outer := len(g.variables)
	code := contents()
	for _, v := range g.variables[outer:] {
		code += v.observe(v.name) + "\n"
	}
	return "{\n" + code + "}"
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

func repeat[T any](count int, next func() T) (items []T) {
	for range count {
		items = append(items, next())
	}
	return items
}

func mapEach[T any](items []T, spell func(int, T) string) (texts []string) {
	for i, item := range items {
		texts = append(texts, spell(i, item))
	}
	return texts
}

func list(items []string) string  { return strings.Join(items, ", ") }
func lines(items []string) string { return strings.Join(append(items, ""), "\n") }
