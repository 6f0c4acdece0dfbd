package tactus_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// cores are the folders whose code is stepped by its caller. .golangci.yml has their other rules.
var cores = []string{"internal/directory", "internal/governor", "internal/host", "internal/match", "internal/player", "internal/sim"}

func TestACoreHasNoGoroutineAndNoChannel(t *testing.T) {
	files := token.NewFileSet()
	for _, core := range cores {
		err := filepath.WalkDir(core, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			for node := range ast.Preorder(file) {
				if isConcurrent(node) {
					t.Errorf("%s: a core has no goroutine and no channel: leave that to its actor", files.Position(node.Pos()))
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func isConcurrent(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GoStmt, *ast.SelectStmt, *ast.ChanType, *ast.SendStmt:
		return true
	case *ast.UnaryExpr:
		return node.Op == token.ARROW
	default:
		return false
	}
}
