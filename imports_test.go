package tactus_test

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/tactus-go/tactus"

func TestImportsPointDownTheTableOfPackages(t *testing.T) {
	rows := tableOfPackages(t)
	listed := map[string]bool{}
	rowOf := func(importPath string) int {
		for name := path.Clean("." + strings.TrimPrefix(importPath, module)); ; name = path.Dir(name) {
			if row, found := rows[name]; found {
				listed[name] = true
				return row
			}
			if path.Dir(name) == "." {
				t.Fatalf("the table in docs/architecture.md lacks %s", importPath)
			}
		}
	}

	packages, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(packages)) {
		names := strings.Fields(line)
		if strings.Contains(names[0], "/node_modules/") {
			continue
		}
		row := rowOf(names[0])
		for _, imported := range names[1:] {
			if strings.HasPrefix(imported, module) && rowOf(imported) < row {
				t.Errorf("%s imports %s, which is above it in docs/architecture.md", names[0], imported)
			}
		}
	}
	for name := range rows {
		if !listed[name] {
			t.Errorf("the table in docs/architecture.md has %s, which is no package", name)
		}
	}
}

// tableOfPackages returns the number of each folder's row. A folder stands for those in it that have no row.
func tableOfPackages(t *testing.T) map[string]int {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "## Packages")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for number, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(row[1], "`, `") {
			if name == "tactus" {
				name = "."
			}
			rows[name] = number
		}
	}
	return rows
}
