package postgres

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/store"
)

func hold(t *testing.T, s *Store, group string) store.Hold {
	t.Helper()
	h, err := s.Hold(t.Context(), group)
	must(t, err)
	return h
}

func awaitHold(t *testing.T, s *Store, group string) (h store.Hold) {
	t.Helper()
	eventually(t, func() (err error) {
		h, err = s.Hold(t.Context(), group)
		return err
	})
	return h
}

func wantHeld(t *testing.T, s *Store, holder string) {
	t.Helper()
	if _, err := s.Hold(t.Context(), "rival"); !errors.Is(err, store.ErrHeld) || !strings.Contains(err.Error(), holder) {
		t.Fatalf("got %v; want ErrHeld with %q", err, holder)
	}
}

func awaitLoss(t *testing.T, h store.Hold) {
	t.Helper()
	select {
	case <-h.Lost():
	case <-time.After(2 * time.Minute):
		t.Fatal("the hold is not lost")
	}
}

func aHoldIsForOneSchema(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	holder := open(t, url)
	hold(t, holder, "first")
	hold(t, open(t, newSchema(t, server)), "another game")
	other := open(t, url)
	wantHeld(t, other, "")
	must(t, holder.Close())
	hold(t, other, "second")
}

func aHoldEndsWithItsProcess(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	s, c := open(t, url), startChild(t, url+"&application_name=killed", "hold").await(t)
	holder := fmt.Sprintf("process %d on ", c.Process.Pid)
	wantHeld(t, s, holder)
	c.kill(t)
	until(t, url, `NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name ~ 'killed|`+holder+`')`) // the database has noticed
	hold(t, s, "heir")
}

func aHoldEndsWithItsConnection(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	s := open(t, url)
	h := hold(t, s, "first")
	execute(t, url, `SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE classid = 'tactus_format'::regclass`)
	awaitLoss(t, h)
	hold(t, s, "first")
	wantHeld(t, s, "")
}

func aHoldDoesNotHoldUpVacuum(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	hold(t, open(t, url+"&default_transaction_isolation=serializable"), "first")
	until(t, url, `EXISTS (SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
		WHERE classid = 'tactus_format'::regclass AND backend_xmin IS NULL AND backend_xid IS NULL)`)
}

func TestASilentHolderLosesItsHoldAndALiveOneKeepsIt(t *testing.T) {
	t.Parallel()
	server := localdbtest.Postgres(t)
	live := open(t, newSchema(t, server))
	hold(t, live, "live")

	url := newSchema(t, server)
	heir := open(t, url)
	must(t, join(t.Context(), connect(t, url), "silent")) // and no heartbeat follows
	wantHeld(t, heir, "")
	awaitHold(t, heir, "heir")
	wantHeld(t, live, "")
}
