package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/world"
)

// pay runs a version of a game whose migration empties each wallet, and returns one wallet's total.
func pay(t *testing.T, path string, version uint32, key string, points uint32) uint32 {
	t.Helper()
	records, err := anystore.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: records, Log: slog.New(slog.DiscardHandler)})
	server.AddService("wallet", func(s *service.Service) {
		total := service.NewState[*testpb.Score](s)
		service.ReceiveQuestion(s, func(_ context.Context, paid *testpb.Score) (*testpb.Score, error) {
			total.Points += paid.GetPoints()
			return total, nil
		})
		s.OnMigrate(func(saved *service.Saved) error {
			return service.Convert(saved, func(*testpb.Score) (*testpb.Score, error) { return new(testpb.Score), nil })
		})
	}, service.Config{Version: version})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var total *testpb.Score
	server.OnReady(func(tactus.Listening) {
		defer stop()
		total, err = tactus.Ask[*testpb.Score](ctx, server, world.Address{Kind: "wallet", Key: key}, &testpb.Score{Points: points})
	})
	if served := server.Serve(ctx); served != nil || err != nil {
		t.Fatal(served, err)
	}
	return total.GetPoints()
}

func expectRun(t *testing.T, args []string, parts ...string) {
	t.Helper()
	var out strings.Builder
	fmt.Fprint(&out, run(t.Context(), args, &out))
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			t.Errorf("%q: %q lacks %q", args, out.String(), part)
		}
	}
}

func TestABadMigrationIsUndoneInASQLiteFile(t *testing.T) {
	undoABadMigration(t, filepath.Join(t.TempDir(), "game.db"))
}

func TestABadMigrationIsUndoneInPostgreSQL(t *testing.T) {
	undoABadMigration(t, localdbtest.Postgres(t).URL)
}

func undoABadMigration(t *testing.T, path string) {
	t.Helper()
	pay(t, path, 0, "ann", 5)
	if total := pay(t, path, 1, "ann", 0); total != 0 {
		t.Fatalf("the migration has left %d", total)
	}
	pay(t, path, 1, "bob", 1)
	expectRun(t, []string{"-store", path, "-kind", "Wallet", "-version", "0"},
		"taken back: 1", `"wallet/bob" is left as it is`, "the older build cannot read: 1")
	if total := pay(t, path, 0, "ann", 0); total != 5 {
		t.Errorf("the older build finds %d", total)
	}

	pay(t, path, 1, "ann", 0)
	t.Setenv("TACTUS_STORE", path)
	expectRun(t, []string{"-kind", "wallet", "-forget"}, "forgotten: 1", "<nil>")
}

func TestARefusedCommandPrintsOnlyItsCause(t *testing.T) {
	path := filepath.Join(t.TempDir(), "game.db")
	pay(t, path, 0, "ann", 5)
	for _, what := range []string{"-version=0", "-forget"} {
		var out strings.Builder
		if err := run(t.Context(), []string{"-store", path, "-kind", "purse", what}, &out); err == nil || out.Len() > 0 {
			t.Errorf("%s printed %q, and returned %v", what, out.String(), err)
		}
	}
}

func TestAMistakenCommandChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "gmae.db")
	expectRun(t, []string{"-store", path, "-kind", "wallet", "-version", "1"}, "gmae.db")
	expectRun(t, []string{"-store", path, "-kind", "wallet"}, "one of -version and -forget")
	expectRun(t, []string{"-store", path, "wallet"}, `"wallet" is not a flag`)
	if _, err := os.Stat(path); err == nil {
		t.Error("it has made a database")
	}
}
