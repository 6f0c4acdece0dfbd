//go:build unix

package sqlite

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/tactus-go/tactus/store"
)

func TestReadsWorkWhenNothingCanBeWritten(t *testing.T) {
	const inChild = "TACTUS_TEST_LIMITED"
	if os.Getenv(inChild) == "" { // the limit is on a whole process
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), inChild+"=1")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	s := mustOpen(t, tempPath(t))
	epoch := putWhole(t, s)
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Max: limit.Max}))
	_, _, err := s.Claim(t.Context(), "arena")
	wantError(t, err, "disk")
	wantError(t, s.Save(t.Context(), "arena", epoch, store.Record{}), "disk")
	wantReads(t, s)
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, s.Save(t.Context(), "arena", epoch, store.Record{}))
}
