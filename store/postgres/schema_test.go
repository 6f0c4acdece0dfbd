package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/store"
)

// golden is pg_dump's copy of what format version 1 wrote. Never write it again.
const golden = "testdata/v1.sql"

// restoreGolden returns the URL of a new database.
func restoreGolden(t *testing.T, server *localdb.Server) string {
	t.Helper()
	dump, err := os.ReadFile(golden)
	must(t, err)
	name := "test_" + strings.ToLower(rand.Text())
	url := strings.Replace(server.URL, "/postgres?", "/"+name+"?", 1)
	execute(t, server.URL, "CREATE DATABASE "+name)
	execute(t, url, regexp.MustCompile(`(?m)^\\.*`).ReplaceAllString(string(dump), "")) // those lines are for psql
	return url
}

func wantGolden(t *testing.T, url string, version int) {
	t.Helper()
	s := open(t, url)
	hold(t, s, "reader").Release()
	for name, want := range map[string]struct {
		epoch uint64
		data  string
	}{
		"arena/1": {1, "\x00\x01\xfe\xff"}, "世界": {2, strings.Repeat("large", 2000)},
		"resting": {3, "not active"}, "never saved": {4, ""}, "deleted": {},
	} {
		if epoch := wantRead(t, s, name, want.data); epoch != want.epoch {
			t.Errorf("%q has epoch %d; want %d", name, epoch, want.epoch)
		}
	}
	active, activeErr := s.Active(t.Context())
	all, listErr := s.List(t.Context(), store.Range{})
	due, dueErr := s.Due(t.Context(), time.Now(), 0)
	rows, rowsErr := s.Rows(t.Context(), "resting", store.Range{})
	must(t, errors.Join(activeErr, listErr, dueErr, rowsErr))
	if !slices.Equal(active, []string{"arena/1", "世界"}) || !slices.Equal(all, []string{"arena/1", "never saved", "resting", "世界"}) || len(due)+len(rows) > 0 {
		t.Errorf("of %q, %q are active and %q due, with the rows %q", all, active, due, rows)
	}
	if got, err := formatVersion(t.Context(), connect(t, url), newestFormat); err != nil || got != version {
		t.Errorf("the format version is %d, %v; want %d", got, err, version)
	}
}

func format1OpensWhole(t *testing.T, server *localdb.Server) {
	url := restoreGolden(t, server)
	wantGolden(t, url, 1)
	s, bystander := open(t, url), open(t, url)
	hold(t, bystander, "reader")
	wantRead(t, bystander, "resting", "not active")
	must(t, s.Save(t.Context(), "resting", 3, store.Record{Data: []byte("not active")}))
	wantGolden(t, url, 2)

	if epoch := replace(t, s, "deleted", "", "new"); epoch != 6 {
		t.Errorf("the next epoch is %d; want 6", epoch)
	}
	replace(t, s, "世界", strings.Repeat("large", 2000), "small")
	must(t, s.Save(t.Context(), "resting", 3, store.Record{Put: []store.Row{{Key: "new"}}}))
	if rows, err := bystander.Rows(t.Context(), "resting", store.Range{}); err != nil || len(rows) != 1 {
		t.Errorf("a store that was opened before the migration reads %q, %v", rows, err)
	}
}

// These are the statements of format 1, on a connection that has prepared them, as a running server's has.
func aMigrationFencesFormat1(t *testing.T, server *localdb.Server) {
	url := restoreGolden(t, server)
	old, id := connect(t, url), key("never saved")
	changes := map[string][]any{
		`INSERT INTO tactus_records (key, name, epoch, active, data) VALUES ($1, $2, 0, false, '')
			ON CONFLICT (key) DO UPDATE SET epoch = 0`: {key("new"), []byte("new")},
		`UPDATE tactus_records SET epoch = nextval('tactus_epochs') WHERE key = $1 RETURNING epoch, data`:     {id},
		`UPDATE tactus_records SET active = $3, data = coalesce($4::bytea, '') WHERE key = $1 AND epoch = $2`: {id, 4, true, []byte("old")},
		`DELETE FROM tactus_records WHERE key = $1 AND epoch = $2`:                                            {id, 4},
	}
	try := func(statement string) error {
		tx, err := old.Begin(t.Context())
		must(t, err)
		_, err = tx.Exec(t.Context(), statement, changes[statement]...)
		must(t, tx.Rollback(t.Context()))
		return err
	}
	for statement := range changes {
		must(t, try(statement))
	}
	replace(t, open(t, url), "another", "", "")
	for statement := range changes {
		if try(statement) == nil {
			t.Errorf("this still works: %s", statement)
		}
	}
}

const migrationIsStalled = `EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 7 AND NOT granted)`

// stallMigration stops a migration at its last step, until the connection that it returns is closed.
func stallMigration(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn := connect(t, url)
	_, err := conn.Exec(t.Context(), `
		CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql SET lock_timeout = 0 AS 'BEGIN PERFORM pg_advisory_xact_lock(7); END';
		CREATE EVENT TRIGGER stall ON ddl_command_end WHEN TAG IN ('CREATE TABLE') EXECUTE FUNCTION stall();
		SELECT pg_advisory_lock(7)`)
	must(t, err)
	return conn
}

func aKilledMigrationLeavesFormat1(t *testing.T, server *localdb.Server) {
	for _, databaseToo := range []bool{false, true} {
		url := restoreGolden(t, server)
		stall, c := stallMigration(t, url), startChild(t, url, "claim")
		until(t, url, migrationIsStalled)
		c.kill(t)
		if databaseToo {
			must(t, server.Kill())
			must(t, server.Start(t.Context()))
		}
		_ = stall.Close(t.Context()) // the database may have closed it
		wantGolden(t, url, 1)
		replace(t, open(t, url), "resting", "not active", "migrated")
	}
}

func aMigrationOutlastsItsCaller(t *testing.T, server *localdb.Server) {
	url := restoreGolden(t, server)
	s, stall := open(t, url), stallMigration(t, url)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	claimed := make(chan error, 1)
	go func() {
		_, _, err := s.Claim(ctx, "resting")
		claimed <- err
	}()
	until(t, url, migrationIsStalled)
	giveUp()
	if err := <-claimed; !errors.Is(err, context.Canceled) {
		t.Fatalf("Claim returned %v", err)
	}
	must(t, stall.Close(t.Context()))
	until(t, url, `(SELECT version FROM tactus_format) = 2`)
	wantGolden(t, url, 2)
}

func aMigrationNeedsTheTablesOwner(t *testing.T, server *localdb.Server) {
	url := restoreGolden(t, server)
	execute(t, url, `CREATE ROLE player`, `GRANT ALL ON ALL TABLES IN SCHEMA public TO player`, `GRANT ALL ON tactus_epochs TO player`)
	s := open(t, url+"&role=player")
	if _, _, err := s.Claim(t.Context(), "resting"); err == nil || !strings.Contains(err.Error(), "as the user who owns") {
		t.Errorf("Claim returned %v", err)
	}
	wantGolden(t, url, 1)
}
