//go:build unix

package localdb_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/tactus-go/tactus/cmd/demo/localdb"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The tests of store/postgres put PostgreSQL through the same.
func TestEtcdKeepsItsDataThroughEveryFault(t *testing.T) {
	server := localdbtest.Etcd(t)
	for _, end := range []func() error{server.Stop, server.Kill} {
		client, err := clientv3.New(clientv3.Config{Endpoints: []string{server.URL}})
		must(t, err)
		_, err = client.Put(t.Context(), "key", "value")
		must(t, errors.Join(err, client.Close()))
		must(t, end())
		if listens(server.URL) {
			t.Fatal("it still listens")
		}
		must(t, server.Start(t.Context()))
	}

	client, err := clientv3.New(clientv3.Config{Endpoints: []string{server.URL}})
	must(t, err)
	defer client.Close()
	must(t, server.Pause())
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := client.Get(ctx, "key"); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("while paused, Get returned %v", err)
	}
	must(t, server.Resume())
	got, err := client.Get(t.Context(), "key")
	must(t, err)
	if len(got.Kvs) != 1 || got.Kvs[0].Version != 2 {
		t.Fatalf("got %v; want a key that was written twice", got.Kvs)
	}
}

func TestEtcdIsUnavailableWithoutGo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := localdb.Etcd(t.Context()); !errors.Is(err, localdb.ErrUnavailable) {
		t.Fatalf("got %v; want ErrUnavailable", err)
	}
}

func TestAPausedServerEndsWithItsKilledParent(t *testing.T) {
	if os.Getenv("LOCALDB_PARENT") != "" {
		server := localdbtest.Postgres(t)
		must(t, server.Pause())
		fmt.Println(server.URL)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	dir, err := os.MkdirTemp("", "") //nolint:usetesting // the user nobody cannot enter a t.TempDir
	must(t, err)
	defer os.RemoveAll(dir)
	must(t, os.Chmod(dir, 0o755))
	parent := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "LOCALDB_PARENT=1", "TMPDIR="+dir)
	_, err = parent.StdinPipe()
	must(t, err)
	output, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	var address, said string
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); said += lines.Text() + "\n" {
		if strings.HasPrefix(lines.Text(), "postgres://") {
			address = lines.Text()
		}
	}
	if address == "" && parent.Wait() == nil {
		t.Skip(said)
	}
	if address == "" || !listens(address) {
		t.Errorf("no server listens; its parent said:\n%s", said)
	}

	must(t, parent.Process.Kill())
	_ = parent.Wait()
	deadline := time.After(time.Minute)
	for poll := time.Tick(20 * time.Millisecond); ; {
		left, err := os.ReadDir(dir)
		must(t, err)
		if len(left) == 0 && !listens(address) {
			return
		}
		select {
		case <-poll:
		case <-deadline:
			t.Fatalf("listening: %t; files: %v", listens(address), left)
		}
	}
}

func listens(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	conn, err := net.Dial("tcp", parsed.Host)
	return err == nil && conn.Close() == nil
}
