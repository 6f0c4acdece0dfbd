//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/cmd/demo/localdb"
)

const (
	// asNode is set in the environment of a test binary that is to be a node.
	asNode = "CLUSTER_TEST_NODE"
	// patience only ends a test that would otherwise hang.
	patience = 2 * time.Minute
)

var (
	sharedEtcd     = share(func(ctx context.Context) (*localdb.Server, error) { return localdb.Etcd(ctx) })
	sharedPostgres = share(func(ctx context.Context) (*localdb.Server, error) { return localdb.Postgres(ctx) })
	started        sync.Map // of the shared servers
	serial         atomic.Int64
)

func TestMain(m *testing.M) {
	if os.Getenv(asNode) != "" {
		if err := serveNode(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	_ = flag.Set("test.parallel", "5") // they mostly wait for leases; the command line overrides it
	if err := cluster.OpenSharedPort(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
	for server := range started.Range {
		_ = server.(*localdb.Server).Close()
	}
}

// share returns a function that gives the URL of a server, which it starts when first called.
func share(start func(context.Context) (*localdb.Server, error)) func(testing.TB) string {
	once := sync.OnceValues(func() (*localdb.Server, error) { return start(context.Background()) })
	return func(t testing.TB) string {
		t.Helper()
		server, err := once()
		if errors.Is(err, localdb.ErrUnavailable) && os.Getenv("TACTUS_TEST_SERVERS") != "required" {
			t.Skip(err)
		}
		must(t, err)
		started.Store(server, nil)
		return server.URL
	}
}

// testbed is one test's cluster.
type testbed struct {
	t                 testing.TB
	name, etcd, store string
	roomNames         map[string]string // by key
}

// newTestbed returns a cluster with a name of its own in the shared etcd, and no store.
func newTestbed(t testing.TB) *testbed {
	return &testbed{t: t, name: fmt.Sprint("test", serial.Add(1)), etcd: sharedEtcd(t), roomNames: map[string]string{}}
}

// withStore gives the cluster a schema in the shared PostgreSQL.
func (b *testbed) withStore() *testbed {
	url := sharedPostgres(b.t)
	conn, err := pgx.Connect(b.t.Context(), url)
	must(b.t, err)
	defer conn.Close(b.t.Context())
	_, err = conn.Exec(b.t.Context(), "CREATE SCHEMA "+b.name)
	must(b.t, err)
	b.store = url + "&search_path=" + b.name
	return b
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// until polls for what another process does.
func until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline, polls := time.Now().Add(patience), time.Tick(50*time.Millisecond); !done(); <-polls {
		if t.Failed() || time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
