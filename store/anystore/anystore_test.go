package anystore_test

import (
	"os"
	"strings"
	"testing"

	"github.com/tactus-go/tactus/store/anystore"
)

func TestAPathIsASQLiteFile(t *testing.T) {
	t.Chdir(t.TempDir())
	s, err := anystore.Open(t.Context(), " postgres.db\r\n")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := os.Stat("postgres.db"); err != nil {
		t.Error(err)
	}
}

func TestAMistakenURLDoesNotBecomeAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{" POSTGRES://ann:hush@127.0.0.1:port", "postgres:/ann:hush@db", "mysql://ann:hush@db", "user=ann password=hush"} {
		s, err := anystore.Open(t.Context(), location)
		if s != nil || err == nil || !strings.HasPrefix(err.Error(), "postgres:") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, %v", location, s, err)
		}
	}
	if files, err := os.ReadDir("."); len(files) > 0 || err != nil {
		t.Errorf("it left %v, %v", files, err)
	}
}
