package world_test

import (
	"go/build"
	"strings"
	"testing"
)

func TestAWorldHoldsNoLock(t *testing.T) {
	for _, dir := range []string{".", "../internal/sim"} {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if strings.Contains("/"+path+"/", "/sync/") {
				t.Errorf("package %s imports %s", pkg.Name, path)
			}
		}
	}
}
