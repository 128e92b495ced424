package main

import (
	"cmp"
	"go/types"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// An embedPattern is one argument of a go:embed directive.
type embedPattern string

// matches tells whether the pattern names the file, or a folder in which the file is not hidden.
func (p embedPattern) matches(file string) bool {
	glob, includeHidden := strings.CutPrefix(string(p), "all:")
	for name := file; name != "."; name = path.Dir(name) {
		if matched, _ := path.Match(glob, name); matched {
			return true
		}
		if first := path.Base(name)[0]; !includeHidden && (first == '.' || first == '_') {
			break
		}
	}
	return false
}

// embed gives a variable the contents of the files that its patterns match.
func (w *writer) embed(g *global, variable *types.Var, patterns []embedPattern, files []inputFile) {
	fail := func(format string, args ...any) { w.faults.add(w.fset.Position(variable.Pos()), format, args...) }
	contents := map[string]string{}
	var last string
	for _, file := range files {
		if slices.ContainsFunc(patterns, func(p embedPattern) bool { return p.matches(file.Name) }) {
			text, err := os.ReadFile(file.Path)
			if err != nil {
				fail("embed %s: %v", file.Name, err)
			}
			last = string(text)
			contents[file.Name] = last
		}
	}

	t := variable.Type()
	slice, isSlice := t.Underlying().(*types.Slice)
	switch {
	case isEmbedFS(t):
		w.embedFileSystem(g, t, contents)
	case !hasKind(t, types.String) && !(isSlice && hasKind(slice.Elem(), types.Byte)):
		fail("go:embed cannot apply to var of type %s", types.TypeString(t, types.RelativeTo(variable.Pkg())))
	case len(contents) != 1:
		fail("invalid go:embed: multiple files for type %s", types.TypeString(t, types.RelativeTo(variable.Pkg())))
	case isSlice:
		array := w.privateGlobal(g.symbol+"$bytes", types.NewArray(slice.Elem(), int64(len(last))))
		array.datum(0, datumBytes).string(last)
		w.pointSliceAt(g, 0, array, len(last))
	default:
		w.stringConstant(g.datum(0, datumValue), t, last)
	}
}

func isEmbedFS(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == "FS" && named.Obj().Pkg().Path() == "embed"
}

// embedFileSystem fills an embed.FS: a pointer to a slice of entries that each start with a name and contents.
func (w *writer) embedFileSystem(g *global, fileSystem types.Type, contents map[string]string) {
	for _, name := range slices.Collect(maps.Keys(contents)) {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			contents[folder+"/"] = ""
		}
	}
	// Package embed searches by folder, then by the name within it.
	names := slices.SortedFunc(maps.Keys(contents), func(a, b string) int {
		a, b = path.Clean(a), path.Clean(b)
		return cmp.Or(cmp.Compare(path.Dir(a), path.Dir(b)), cmp.Compare(path.Base(a), path.Base(b)))
	})

	listType := fileSystem.Underlying().(*types.Struct).Field(0).Type().(*types.Pointer).Elem().(*types.Slice)
	entries := w.privateGlobal(g.symbol+"$entries", types.NewArray(listType.Elem(), int64(len(names))))
	text := types.Typ[types.String]
	for i, name := range names {
		offset := int64(i) * sizes.Sizeof(listType.Elem())
		w.stringConstant(entries.datum(offset, datumValue), text, name)
		w.stringConstant(entries.datum(offset+sizes.Sizeof(text), datumValue), text, contents[name])
	}
	list := w.privateGlobal(g.symbol+"$list", listType)
	w.pointSliceAt(list, 0, entries, len(names))
	g.pointAt(0, list)
}

// pointSliceAt writes, at the offset in g, a slice of the whole array.
func (w *writer) pointSliceAt(g *global, offset int64, array *global, length int) {
	g.pointAt(offset, array)
	for _, field := range []int64{wordBytes, 2 * wordBytes} {
		w.integerConstant(g.datum(offset+field, datumValue), types.Typ[types.Int], uint64(length))
	}
}
