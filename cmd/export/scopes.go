package main

// The lexical scopes that hold a function's variables, for a debugger.

import (
	"cmp"
	"go/token"
	"go/types"
	"slices"
	"sort"
)

func (t *variableTable) numberScopes() {
	t.scopeIDs = map[*types.Scope]int{}
	for _, v := range t.variables {
		if _, known := t.scopeIDs[v.scope]; v.scope != nil && !known {
			t.scopes, t.scopeIDs[v.scope] = append(t.scopes, v.scope), 0
		}
	}
	slices.SortFunc(t.scopes, func(a, b *types.Scope) int {
		return cmp.Or(cmp.Compare(a.Pos(), b.Pos()), cmp.Compare(b.End(), a.End()))
	})
	for index, scope := range t.scopes {
		t.scopeIDs[scope] = index + 1
	}
}

// enclosing returns the innermost scope with variables that holds pos, from scope outwards.
func (t *variableTable) enclosing(scope *types.Scope, pos token.Pos) int {
	for ; scope != nil; scope = scope.Parent() {
		if id := t.scopeIDs[scope]; id > 0 && scope.Contains(pos) {
			return id
		}
	}
	return 0
}

func (t *variableTable) scopeAt(pos token.Pos) int {
	after := sort.Search(len(t.scopes), func(i int) bool { return t.scopes[i].Pos() > pos })
	if after == 0 {
		return 0
	}
	return t.enclosing(t.scopes[after-1], pos)
}
