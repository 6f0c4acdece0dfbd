package postgres

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/store"
)

// pair is a primary and its synchronous standby.
type pair struct {
	first, second *localdb.Server
	url           string // names both, and has no parameter
}

func newPair(t *testing.T) pair {
	t.Helper()
	first := localdbtest.Postgres(t)
	second := localdbtest.Standby(t, first)
	execute(t, first.URL, `ALTER SYSTEM SET synchronous_standby_names = '*'`, `SELECT pg_reload_conf()`)
	until(t, first.URL, `EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')`)
	both := parseURL(t, first.URL)
	both.Host, both.RawQuery = both.Host+","+parseURL(t, second.URL).Host, ""
	return pair{first, second, both.String()}
}

func parseURL(t *testing.T, location string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(location)
	must(t, err)
	return parsed
}

func dataFolder(t *testing.T, server *localdb.Server) (path string) {
	t.Helper()
	must(t, connect(t, server.URL).QueryRow(t.Context(), `SHOW data_directory`).Scan(&path))
	return path
}

func (p pair) promote(t *testing.T) {
	t.Helper()
	execute(t, p.second.URL, `SELECT pg_promote()`)
}

func freeze(t *testing.T, server *localdb.Server) {
	t.Helper()
	err := server.Pause()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	must(t, err)
}

func makeReadOnly(t *testing.T, server *localdb.Server) {
	t.Helper()
	execute(t, server.URL, `ALTER SYSTEM SET default_transaction_read_only = on`, `SELECT pg_reload_conf()`)
	until(t, server.URL, `current_setting('transaction_read_only') = 'on'`)
}

// keepSaving keeps every connection of the pool busy, with calls that have no deadline.
func keepSaving(t *testing.T, s *Store) {
	t.Helper()
	var savers sync.WaitGroup
	t.Cleanup(savers.Wait)
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		epoch := replace(t, s, name, "", "")
		savers.Go(func() {
			for ctx := t.Context(); ctx.Err() == nil; pause(ctx, 50*time.Millisecond) {
				_ = s.Save(ctx, name, epoch, store.Record{})
			}
		})
	}
}

func TestSavesAndHoldsFollowAFailover(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(*testing.T, pair){
		"Killed":          func(t *testing.T, p pair) { must(t, p.first.Kill()) },
		"Frozen":          func(t *testing.T, p pair) { freeze(t, p.first) },
		"ReadOnlyInPlace": func(t *testing.T, p pair) { makeReadOnly(t, p.first) },
		"StillRunning":    func(*testing.T, pair) {}, // its commits wait for the standby for ever
		"BackAsAStandby": func(t *testing.T, p pair) {
			signal := filepath.Join(dataFolder(t, p.first), "standby.signal")
			execute(t, p.first.URL, `ALTER SYSTEM SET primary_conninfo = '`+p.second.URL+`'`)
			must(t, p.first.Stop())
			must(t, os.WriteFile(signal, nil, 0o600))
			must(t, os.Chmod(signal, 0o666)) // the server may run as another user
			must(t, p.first.Start(t.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			s := open(t, p.url)
			held, epoch := hold(t, s, "game"), replace(t, s, "arena", "", "before")
			keepSaving(t, s)
			fail(t, p)
			p.promote(t)

			promoted := time.Now()
			eventually(t, func() error {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				return s.Save(ctx, "arena", epoch, store.Record{Data: []byte("after")})
			})
			saved := time.Since(promoted)
			awaitLoss(t, held)
			awaitHold(t, s, "game")
			t.Logf("after the promotion, a save took %v, and a new hold %v", saved, time.Since(promoted))

			heir := open(t, p.second.URL)
			wantRead(t, heir, "arena", "after")
			wantHeld(t, heir, "")
			if next := replace(t, open(t, p.url), "arena", "after", ""); next <= epoch {
				t.Errorf("epoch %d follows %d", next, epoch)
			}
		})
	}
}

func TestAnIdleHolderFollowsAFailover(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	s := open(t, p.url)
	held := hold(t, s, "game")
	makeReadOnly(t, p.first)
	p.promote(t)
	awaitLoss(t, held)
	awaitHold(t, s, "game")
	wantHeld(t, open(t, p.second.URL), "")
}

func TestAFormerPrimaryIsNeverUsedAgain(t *testing.T) {
	t.Parallel()
	p := newPair(t)
	s := open(t, p.url)
	replace(t, s, "arena", "", "stale")
	execute(t, p.first.URL, `ALTER SYSTEM RESET synchronous_standby_names`)
	must(t, p.first.Kill())
	p.promote(t)
	replace(t, s, "arena", "stale", "current")

	must(t, p.first.Start(t.Context()))
	must(t, p.second.Kill())
	if _, data, err := s.Claim(t.Context(), "arena"); err == nil {
		t.Fatalf("the claim returned %q", data)
	}
	must(t, p.second.Start(t.Context()))
	eventually(t, func() error { return s.primary.moving.Do(t.Context(), s.life, s.primary.move) })
	replace(t, s, "arena", "current", "")
}

func TestAReadOnlyDatabaseIsStillReadAndHeld(t *testing.T) {
	t.Parallel()
	server := localdbtest.Postgres(t)
	s := open(t, server.URL)
	held, epoch := hold(t, s, "game"), replace(t, s, "arena", "", "kept")
	makeReadOnly(t, server)
	if err := s.Save(t.Context(), "arena", epoch, store.Record{}); !errors.Is(err, errReadOnly) {
		t.Fatalf("Save returned %v", err)
	}
	wantRead(t, s, "arena", "kept")
	wantRefusal(t, server.URL, "read-only")

	execute(t, server.URL, `ALTER SYSTEM RESET default_transaction_read_only`, `SELECT pg_reload_conf()`)
	eventually(t, func() error { return s.Save(t.Context(), "arena", epoch, store.Record{}) })
	select {
	case <-held.Lost():
		t.Error("the hold is lost")
	default:
	}
}
