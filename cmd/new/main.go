// New makes a project from the game in examples/minimal. Run it in a clone of Tactus:
//
//	go run ./cmd/new ../mygame
//
// The project holds its own copy of Tactus, so it builds on any machine and
// asks no registry for Tactus.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: go run ./cmd/new FOLDER\n\nMakes a game project in a new or empty folder. Put quotes around a name with spaces.")
	}
	flag.Parse()
	if flag.NArg() != 1 || flag.Arg(0) == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := create(flag.Arg(0)); err != nil {
		fmt.Fprintln(os.Stderr, "new:", err)
		os.Exit(1)
	}
	fmt.Printf("Made a game in %s. In that folder:\n\n  go run .   serves it\n  go test    tests it\n\nIts README.md says how to change it.\n", flag.Arg(0))
}

// create writes nothing until it has read all that the project needs.
func create(folder string) error {
	folder = filepath.Clean(folder)
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty: it holds %s. Name a new or empty folder", folder, entries[0].Name())
	}
	files, err := readProject()
	if err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
