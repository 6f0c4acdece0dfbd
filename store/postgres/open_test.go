package postgres

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
)

func wantRefusal(t *testing.T, url, want string) {
	t.Helper()
	s, err := Open(t.Context(), url)
	if err == nil {
		s.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(fmt.Sprintf("%+v", err), "hush") {
		t.Errorf("%s: got %v; want %q, and no password", url, err, want)
	}
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for url, want := range map[string]string{
		"":                                      "must be like",
		"mysql://ann:hush@127.0.0.1/game":       "must be like",
		"postgres:/ann:hush@127.0.0.1/game":     "must be like",
		"host=127.0.0.1 password=hush":          "must be like",
		"postgres://ann:a@hush@127.0.0.1/game":  "%40",
		"postgres://ann:1/hush@127.0.0.1/game":  "%2F",
		"postgres://ann:1?hush@127.0.0.1/game":  "%3F",
		"postgres://ann:hush%zz@127.0.0.1/game": "password",
		"postgres://ann:hush/game":              "port",
		"postgres://ann:hush@127.0.0.1:port":    "port",
		"postgres://ann:hush@[::1/game":         "cannot parse",

		"postgres://127.0.0.1?password=hush&sslmode=maybe": "sslmode",
		"postgres://127.0.0.1?password=a&hush":             "cannot parse",
		"postgres://ann:hush@127.0.0.1?pool_max_conns=0":   "pool_max_conns",
	} {
		wantRefusal(t, url, want)
	}
}

func failuresToOpenAreNamed(t *testing.T, server *localdb.Server) {
	open(t, " PostgreSQL"+strings.TrimPrefix(newSchema(t, server), "postgres")+"\r\n")
	wantRefusal(t, strings.Replace(server.URL, "/postgres?", "/nowhere?", 1), `"nowhere" does not exist`)

	wrong, err := url.Parse(server.URL)
	must(t, err)
	wrong.User = url.UserPassword("tactus", "hush")
	wantRefusal(t, wrong.String(), "password authentication failed")

	must(t, server.Stop())
	wantRefusal(t, wrong.String(), "open the database at "+wrong.Host+": failed to connect")
	must(t, server.Start(t.Context()))
}

func manyServersCreateTheSchemaAtOnce(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	var servers sync.WaitGroup
	for range 8 {
		servers.Go(func() {
			s, err := Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				return
			}
			s.Close()
		})
	}
	servers.Wait()
}

func anUnknownFormatIsRefused(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	s := open(t, url)
	replace(t, s, "arena", "", "kept")
	for version, want := range map[int]string{3: "format version 3, and this build reads up to 2", 0: "damaged"} {
		_, err := connect(t, url).Exec(t.Context(), `UPDATE tactus_format SET version = $1`, version)
		must(t, err)
		wantRefusal(t, url, want)
	}
	replace(t, s, "arena", "kept", "")
}

func aMigrationIsWholeOrNothing(t *testing.T, server *localdb.Server) {
	url := newSchema(t, server)
	s := open(t, url)
	replace(t, s, "arena", "", "old")
	upgrade := func(steps ...string) error {
		return s.transact(t.Context(), func(tx pgx.Tx) error { return migrate(t.Context(), tx, append(migrations(), steps...)) })
	}
	const step = `UPDATE tactus_records SET data = data || 'er', checksum = NULL`
	if err := upgrade(step, `SELECT 1/0`); err == nil || !strings.Contains(err.Error(), "from format version 2 to 4") {
		t.Fatalf("got %v", err)
	}
	must(t, upgrade(step))
	must(t, upgrade(step))
	replace(t, s, "arena", "older", "")
	wantRefusal(t, url, "format version 3")
}
