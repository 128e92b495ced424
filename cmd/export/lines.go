package main

import (
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
)

// lineDirective matches a comment that sets the position of what follows, and captures its file name.
var lineDirective = regexp.MustCompile(`^/[/*]line (.*?)(?::\d+){1,2}(?:\*/)?$`)

// lineDirectiveNames has one file name, perhaps empty, for each such comment.
func lineDirectiveNames(file *ast.File) (names []string) {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if strings.HasPrefix(comment.Text[2:], "line ") {
				if match := lineDirective.FindStringSubmatch(comment.Text); match != nil {
					names = append(names, match[1])
				}
			}
		}
	}
	return names
}

// A fileNamer names files as gc does in tracebacks. go/scanner puts the relative name of a //line
// directive in the folder of the source file, where gc leaves it as it is spelled.
type fileNamer struct {
	fset    *token.FileSet
	spelled map[directiveName]string
}

type directiveName struct {
	source   *token.File
	resolved string
}

func newFileNamer(fset *token.FileSet, packages []*sourcePackage) fileNamer {
	n := fileNamer{fset, map[directiveName]string{}}
	for _, p := range packages {
		for _, file := range p.files {
			source := fset.File(file.Package)
			for _, name := range lineDirectiveNames(file) {
				if name == "" {
					n.spelled[directiveName{source, ""}] = "??"
				} else if !filepath.IsAbs(name) {
					n.spelled[directiveName{source, filepath.Join(filepath.Dir(source.Name()), name)}] = name
				}
			}
		}
	}
	return n
}

func (n fileNamer) position(pos token.Pos) token.Position {
	source := n.fset.File(pos)
	position := n.fset.Position(pos)
	if name, ok := n.spelled[directiveName{source, position.Filename}]; ok && position != source.PositionFor(pos, false) {
		position.Filename = name
	}
	return position
}
