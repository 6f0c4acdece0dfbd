package replica

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// rewording replaces text that occurs once in a file.
type rewording struct{ old, new string }

// shortcuts are tempting simplifications of the ack rules, as edits to one file each.
var shortcuts = []struct {
	name, file string
	edits      []rewording
}{
	{"omitting zero values", "delta.go", []rewording{
		{"if e.cells[i].changed[a] > base {", "if c := e.cells[i]; c.changed[a] > base && c.end > c.start {"},
	}},
	{"repeating a patch's steps", "patch.go", []rewording{
		{"age < behind {", "age < behind+2 {"},
	}},
	{"no full resend when the group changes", "interest.go", []rewording{
		{"role != s.role || a != s.audience {", "role != s.role || s.base == 0 {"},
	}},
	{"calling a view whole while entities wait", "order.go", []rewording{
		{"case missing == 0:", "case true:"},
	}},
	{"advancing the base on send", "snapshot.go", []rewording{
		{"sent.keys = append(sent.keys, u.sight.key)", "u.sight.base = source.tick"},
	}},
	{"no full resend when the owner changes", "interest.go", []rewording{
		{"s.role, s.audience, s.base = role, a, 0", "s.role, s.audience = role, a"},
	}},
	{"no check of the base on the client", "copy.go", []rewording{
		{"case e == nil || tick-h.age > e.Tick:", "case e == nil:"},
	}},
	{"no check of staleness on the client", "copy.go", []rewording{
		{"case e != nil && tick <= e.Tick:", "case false:"},
	}},
	{"an ack overwriting the base", "flight.go", []rewording{
		{"s.base = max(s.base, d.tick)", "s.base = d.tick"},
	}},
	{"acknowledging a datagram with a skipped entry", "copy.go", []rewording{
		{"if !skipped {", "if _ = skipped; true {"},
	}},
}

// Each shortcut is compiled into this package in place of the real file, and the simulation is run on it.
func TestEachShortcutFailsTheSimulation(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the package once for each shortcut")
	}
	verdict := regexp.MustCompile("(" + brokenGuarantee + "|" + noConvergence + "): .*")
	for _, shortcut := range shortcuts {
		t.Run(shortcut.name, func(t *testing.T) {
			t.Parallel()
			overlay := writeOverlay(t, shortcut.file, shortcut.edits)
			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay, "-vet=off",
				"-failfast", "-run", "^TestSimulation$", ".", "-seeds=40").CombinedOutput()
			if err == nil || !verdict.Match(output) {
				t.Fatalf("the simulation should fail on its guarantee or on convergence, and gave:\n%s", output)
			}
			t.Logf("%s %s", regexp.MustCompile(`seed=\d+`).Find(output), verdict.Find(output))
		})
	}
}

// writeOverlay returns the path of a file for go's -overlay flag.
func writeOverlay(t *testing.T, file string, edits []rewording) string {
	t.Helper()
	r := rig{TB: t}
	original, err := filepath.Abs(file)
	r.must(err)
	source, err := os.ReadFile(original)
	r.must(err)
	text := string(source)
	for _, e := range edits {
		if count := strings.Count(text, e.old); count != 1 {
			t.Fatalf("%s holds %q %d times: bring the shortcut up to date", file, e.old, count)
		}
		text = strings.Replace(text, e.old, e.new, 1)
	}
	directory := t.TempDir()
	mutant, overlay := filepath.Join(directory, file), filepath.Join(directory, "overlay.json")
	description, err := json.Marshal(map[string]any{"Replace": map[string]string{original: mutant}})
	r.must(err)
	r.must(os.WriteFile(mutant, []byte(text), 0o600))
	r.must(os.WriteFile(overlay, description, 0o600))
	return overlay
}
