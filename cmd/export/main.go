// Export type-checks one Go package and writes its SSA for llgo-rs.
//
// Its argument names a file that holds a request as JSON. It exits with 1 after printing the faults of the
// package to standard error, with 3 if it cannot read or write a file, and with 2 if it fails for any other reason.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/types"
	"os"
	"runtime/debug"

	"golang.org/x/tools/go/ssa"
)

// A request names everything that the output depends on.
type request struct {
	// Path is the import path, or "main" for a command.
	Path string
	// GoVersion is the language version, such as "go1.21", or empty for the newest.
	GoVersion string
	Files     []inputFile
	// Imports maps import paths as the source spells them to packages.
	Imports map[string]string
	// Dependencies holds direct and indirect imports, each after its own.
	Dependencies []dependency
	// EmbedFiles are named relative to the package's folder.
	EmbedFiles []inputFile
	// Complete means that only go:linkname can supply a missing function body.
	Complete bool
	// Variables asks for what a debugger needs to show them.
	Variables bool

	ExportOutput string
	SSAOutput    string
	// HeaderOutput is where to write go_asm.h, or empty for a package without assembly.
	HeaderOutput string
}

// An inputFile is read from Path and known to the program as Name.
type inputFile struct {
	Name string
	Path string
}

type dependency struct {
	Path string
	// Export is the file that ExportOutput named when the dependency was exported.
	Export string
}

var sizes = types.SizesFor("gc", "amd64")

// The process is short-lived and keeps most of what it allocates, so only a huge package is worth collecting for.
const collectAboveBytes = 1 << 30

func main() {
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(collectAboveBytes)

	req, err := readRequest(os.Args[1:])
	if err == nil {
		err = run(req)
	}
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if _, inSource := errors.AsType[diagnostics](err); inSource {
		os.Exit(1)
	}
	if _, inFile := errors.AsType[*os.PathError](err); inFile {
		os.Exit(3)
	}
	os.Exit(2)
}

func readRequest(args []string) (req *request, err error) {
	if len(args) != 1 {
		return nil, errors.New("usage: export request.json")
	}
	text, err := os.ReadFile(args[0])
	if err == nil {
		err = json.Unmarshal(text, &req)
	}
	return req, err
}

// run exports the package. Its syntax foretells most of the generic bodies that it needs;
// when building its SSA shows that more are needed, it starts again with those too.
func run(req *request) error {
	exports := newExportStore(req.Dependencies)
	var missing []string
	for {
		prog, err := load(req, exports, missing)
		if err != nil {
			return err
		}
		// Writing the SSA rewrites the syntax, which the export data must not see.
		exportData, err := encodeExport(prog.root, req.Imports)
		if err != nil {
			return err
		}
		w := newWriter(prog)
		if req.Variables {
			w.references = map[ssa.Instruction][]*ssa.DebugRef{}
		}
		encoded := w.encodePackage(req.EmbedFiles)
		if len(w.faults) > 0 {
			return w.faults
		}
		if len(w.missingSources) == 0 {
			return errors.Join(
				exports.err,
				os.WriteFile(req.ExportOutput, exportData, 0o666),
				os.WriteFile(req.SSAOutput, encoded, 0o666),
				writeAssemblyHeader(req.HeaderOutput, prog.root.types),
			)
		}
		for path := range w.missingSources {
			if prog.hasSource(path) {
				return fmt.Errorf("a generic function of %s has no body", path)
			}
			missing = append(missing, path)
		}
	}
}
