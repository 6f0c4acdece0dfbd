package tactus_test

import (
	"os"
	"strings"
	"testing"
)

func TestTheReadmesGameIsTheMinimalExamples(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	_, code, _ := strings.Cut(read("README.md"), "```go\n")
	code, _, _ = strings.Cut(code, "```")
	if code == "" || !strings.Contains(read("examples/minimal/main.go"), code) {
		t.Errorf("the README's game is not in examples/minimal/main.go:\n%s", code)
	}
}
