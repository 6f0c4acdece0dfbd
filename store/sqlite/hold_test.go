package sqlite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/tactus-go/tactus/store"
)

func hold(t *testing.T, s *Store, group string) store.Hold {
	t.Helper()
	h, err := s.Hold(t.Context(), group)
	check(t, err)
	return h
}

func wantHeld(t *testing.T, s *Store, holder string) {
	t.Helper()
	_, err := s.Hold(t.Context(), "rival")
	if wantError(t, err, holder); !errors.Is(err, store.ErrHeld) {
		t.Fatalf("got %v; want ErrHeld", err)
	}
}

// holdForever is a child process.
func holdForever(path string) error {
	s, err := Open(path)
	if err != nil {
		return err
	}
	if _, err := s.Hold(context.Background(), "child"); err != nil {
		return err
	}
	return awaitKill()
}

func TestHoldEndsWithItsProcess(t *testing.T) {
	path := tempPath(t)
	c := startJob(t, path, "hold")
	c.read(t, 1)
	s := mustOpen(t, path)
	wantHeld(t, s, fmt.Sprintf("process %d on ", c.Process.Pid))
	hold(t, s, "child").Release()
	c.kill(t)
	hold(t, s, "heir")
}

func TestHoldCoversEveryPathToTheFileUntilClose(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege on Windows")
	}
	t.Chdir(t.TempDir())
	holder := mustOpen(t, "data/game.db")
	h := hold(t, holder, "first")
	check(t, os.Symlink("data/game.db", "link.db"))
	check(t, os.Symlink("data", "folder"))
	absolute, err := filepath.Abs("data/game.db")
	check(t, err)
	for _, path := range []string{absolute, "data/../data/game.db", "link.db", "folder/game.db"} {
		other := mustOpen(t, path)
		wantHeld(t, other, "process")
		check(t, other.Close())
	}
	check(t, holder.Close())
	<-h.Lost()
	hold(t, mustOpen(t, "link.db"), "second")
}

func TestHoldIsLostWithItsFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not delete an open file")
	}
	synctest.Test(t, func(t *testing.T) {
		path := tempPath(t)
		s := mustOpen(t, path)
		h := hold(t, s, "first")
		check(t, os.Remove(path+holdSuffix))
		<-h.Lost()
		hold(t, s, "first")
		wantHeld(t, mustOpen(t, path), "process")
	})
}

func TestDamagedHoldFileIsNamed(t *testing.T) {
	path := tempPath(t)
	check(t, os.WriteFile(path+holdSuffix, bytes.Repeat([]byte("junk"), 1024), 0o600))
	_, err := mustOpen(t, path).Hold(t.Context(), "first")
	wantError(t, err, "game.db-hold")
}

func TestHoldIsRefusedWhileAServerOfFormat1Runs(t *testing.T) {
	path := copyOfGolden(t)
	old := execute(t, path, `UPDATE epochs SET latest = latest`)
	s := mustOpen(t, path)
	wantHeld(t, s, "an older Tactus")
	_, err := old.Exec(`UPDATE records SET epoch = epoch`)
	check(t, errors.Join(err, old.Close()))

	node := mustOpen(t, path)
	hold(t, s, "cluster")
	_, err = s.Active(t.Context())
	check(t, err)
	hold(t, node, "cluster")
}
