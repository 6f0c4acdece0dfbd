package certs

import (
	"strings"
	"testing"
)

// FuzzCleanPEM checks that the way in which a text was saved makes no difference.
func FuzzCleanPEM(f *testing.F) {
	block := encode("CERTIFICATE", []byte("content"))
	for _, seed := range []string{block, "# comment\n" + block + "the end", strings.TrimSpace(block) + block, "\xff\xfe-\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		saved := "\ufeff# comment\r\n" + strings.ReplaceAll(text, "\n", " \r\n")
		if got, want := cleanPEM(saved), cleanPEM(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
