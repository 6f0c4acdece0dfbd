package sqlite

import (
	"bytes"
	"database/sql/driver"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/tactus-go/tactus/store"
)

func wantGolden(t *testing.T, s *Store, version int) {
	t.Helper()
	for name, want := range map[string]string{
		"arena/1": "\x00\x01\xfe\xff", "世界": strings.Repeat("large", 2000), "resting": "not active", "never saved": "", "deleted": "",
	} {
		epoch, data, err := s.Read(t.Context(), name)
		if err != nil || string(data) != want || (epoch == 0) != (name == "deleted") {
			t.Errorf("%q has epoch %d and holds %.40q, %v; want %.40q", name, epoch, data, err, want)
		}
	}
	active, activeErr := s.Active(t.Context())
	all, listErr := s.List(t.Context(), store.Range{})
	due, dueErr := s.Due(t.Context(), time.Now(), 0)
	rows, rowsErr := s.Rows(t.Context(), "resting", store.Range{})
	check(t, errors.Join(activeErr, listErr, dueErr, rowsErr))
	if !slices.Equal(active, []string{"arena/1", "世界"}) || !slices.Equal(all, []string{"arena/1", "never saved", "resting", "世界"}) || len(due)+len(rows) > 0 {
		t.Errorf("of %q, %q are active and %q due, with the rows %q", all, active, due, rows)
	}
	if got, err := formatVersion(s.readers.QueryRow(versionQuery), newestFormat); err != nil || got != version {
		t.Errorf("the format version is %d, %v; want %d", got, err, version)
	}
}

func TestOnlyAChangeMigratesFormat1(t *testing.T) {
	path := copyOfGolden(t)
	s := mustOpen(t, path)
	hold(t, s, "refused at its start")
	wantGolden(t, s, 1)
	check(t, s.Close())
	if !bytes.Equal(readFile(t, path), readFile(t, golden)) {
		t.Error("the file changed")
	}

	s, bystander := mustOpen(t, path), mustOpen(t, path)
	epoch, data, err := bystander.Read(t.Context(), "resting")
	check(t, err)
	check(t, s.Save(t.Context(), "resting", epoch, store.Record{Data: data}))
	wantGolden(t, s, 2)
	wantGolden(t, bystander, 2)
}

// These are the statements of format 1, on a connection that is open, as a running server's is.
func TestMigrationFencesFormat1(t *testing.T) {
	path := copyOfGolden(t)
	old := execute(t, path, `SELECT * FROM records`)
	defer old.Close()
	changes := map[string][]any{
		`INSERT INTO records (name, epoch, active, checksum, data) VALUES (?, ?, 0, 0, x'')
			ON CONFLICT (name) DO UPDATE SET epoch = excluded.epoch
			RETURNING checksum, data`: {"new", 9},
		`UPDATE records SET active = ?, checksum = ?, data = coalesce(?, x'') WHERE name = ? AND epoch = ?`: {true, 0, nil, "new", 9},
		`DELETE FROM records WHERE name = ? AND epoch = ?`:                                                  {"new", 9},
	}
	for statement, args := range changes {
		_, err := old.Exec(statement, args...)
		check(t, err)
	}
	put(t, mustOpen(t, path), "another", "")
	for statement, args := range changes {
		_, err := old.Exec(statement, args...)
		wantError(t, err, "epoch")
	}
}

// migrateHalfWay is a child process. With no cache to speak of, its changes reach the disk before it stops.
func migrateHalfWay(path string) error {
	sqlite.MustRegisterScalarFunction("await_kill", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		return nil, errors.Join(awaitKill(), errors.New("not killed"))
	})
	s, err := Open(path)
	if err != nil {
		return err
	}
	if _, err := s.db.Exec(`PRAGMA cache_size = 1`); err != nil {
		return err
	}
	return migrate(s.db, append(migrations(), `INSERT INTO record_rows VALUES ('resting', x'', 0, zeroblob(100000)); SELECT await_kill()`))
}

func TestKilledMigrationLeavesFormat1(t *testing.T) {
	path := copyOfGolden(t)
	c := startJob(t, path, "migrate")
	c.read(t, 1)
	c.kill(t)
	if log, err := os.Stat(path + "-wal"); err != nil || log.Size() == 0 {
		t.Fatalf("the child had written nothing: %v", err)
	}
	s := mustOpen(t, path)
	wantGolden(t, s, 1)
	wantClaim(t, s, "resting", "not active")
	wantGolden(t, s, 2)
}
