package main

import (
	"fmt"
	"go/constant"
	"go/types"
	"os"
	"slices"
)

// writeAssemblyHeader writes go_asm.h, from which assembly learns the package's constants and struct layouts.
func writeAssemblyHeader(path string, pkg *types.Package) error {
	if path == "" {
		return nil
	}
	var header []byte
	define := func(prefix, name string, value any) {
		header = fmt.Appendf(header, "#define %s_%s %v\n", prefix, name, value)
	}
	for _, name := range pkg.Scope().Names() {
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			if kind := object.Val().Kind(); kind != constant.Float && kind != constant.Complex {
				define("const", name, object.Val().ExactString())
			}
		case *types.TypeName:
			structure, isStruct := object.Type().Underlying().(*types.Struct)
			generic, mayBeGeneric := object.Type().(interface{ TypeParams() *types.TypeParamList })
			if !isStruct || mayBeGeneric && generic.TypeParams().Len() > 0 {
				continue
			}
			define(name, "_size", sizes.Sizeof(structure))
			fields := slices.Collect(structure.Fields())
			for i, offset := range sizes.Offsetsof(fields) {
				if fields[i].Name() != "_" {
					define(name, fields[i].Name(), offset)
				}
			}
		}
	}
	return os.WriteFile(path, header, 0o666)
}
