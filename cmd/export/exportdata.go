package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"os"
	"slices"

	"golang.org/x/tools/go/gcexportdata"
)

// An export is all that importers learn of a package. It holds no positions but in Sources,
// so most edits to function bodies leave it as it was. It holds no maps, so its encoding is repeatable.
type export struct {
	Name      string
	GoVersion string
	Types     []byte
	// Symbols is sorted by name.
	Symbols []symbolFacts

	// Sources has the declarations and generic bodies of a package that has such bodies.
	Sources []sourceFile
	// Generics names the exported generic functions, and the generic types that have methods.
	Generics []string
	// Instantiates lists the packages whose generic bodies are named in those of this one.
	Instantiates []string
}

func encodeExport(p *sourcePackage, imports map[string]string) ([]byte, error) {
	var typeData bytes.Buffer
	if err := gcexportdata.Write(&typeData, nil, p.types); err != nil {
		return nil, err
	}
	data := export{Name: p.types.Name(), GoVersion: p.goVersion, Types: typeData.Bytes(), Symbols: p.directives.symbols}

	hasBodies := false
	instantiated := map[string]bool{}
	for decl := range p.functions() {
		if !p.isGeneric(decl) {
			continue
		}
		hasBodies = true
		for node := range ast.Preorder(decl) {
			if ident, ok := node.(*ast.Ident); ok {
				if object := p.info.Uses[ident]; hasGenericBodies(object) && object.Pkg() != p.types {
					instantiated[object.Pkg().Path()] = true
				}
			}
		}
	}
	if hasBodies {
		data.Sources = p.genericSources(imports)
		data.Instantiates = slices.Sorted(maps.Keys(instantiated))
		for _, name := range p.types.Scope().Names() {
			if object := p.types.Scope().Lookup(name); object.Exported() && hasGenericBodies(object) {
				data.Generics = append(data.Generics, name)
			}
		}
	}

	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(&data)
	return encoded.Bytes(), err
}

func hasGenericBodies(object types.Object) bool {
	switch object := object.(type) {
	case *types.Func:
		return object.Signature().TypeParams().Len() > 0
	case *types.TypeName:
		named, ok := object.Type().(*types.Named)
		return ok && named.TypeParams().Len() > 0 && named.NumMethods() > 0
	}
	return false
}

// An exportStore reads the exports of dependencies when they are first asked for.
type exportStore struct {
	files  map[string]string
	loaded map[string]*export
	// err is the first failure to read one. Such an export reads as empty.
	err error
}

func newExportStore(dependencies []dependency) *exportStore {
	store := &exportStore{files: map[string]string{}, loaded: map[string]*export{}}
	for _, dep := range dependencies {
		store.files[dep.Path] = dep.Export
	}
	return store
}

func (s *exportStore) get(path string) *export {
	if data, ok := s.loaded[path]; ok {
		return data
	}
	data := new(export)
	s.loaded[path] = data
	encoded, err := os.ReadFile(s.files[path])
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(data)
	}
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("reading the export data of %s: %w", path, err)
	}
	return data
}

// withInstantiated returns the given packages and those whose generic bodies theirs lead to.
func (s *exportStore) withInstantiated(paths []string) map[string]bool {
	closure := map[string]bool{}
	for i := 0; i < len(paths); i++ {
		if !closure[paths[i]] {
			closure[paths[i]] = true
			paths = append(paths, s.get(paths[i]).Instantiates...)
		}
	}
	return closure
}
