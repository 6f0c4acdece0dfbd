package cluster

import (
	"context"
	"log/slog"
	"testing"

	"github.com/tactus-go/tactus/internal/mesh"
)

var sharedPort *port

// OpenSharedPort comes before any use of gRPC, whose logger Proto.Actor sets without a lock.
func OpenSharedPort() (err error) {
	sharedPort, err = openPort(Config{}.withDefaults())
	return err
}

// OnSharedPort returns a cluster that can be joined in the tests' own process, any number of times.
func OnSharedPort(t testing.TB, config Config) mesh.Cluster {
	c := &cluster{config: config.withDefaults(), port: sharedPort}
	if err := c.open(context.Background(), slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.etcd.close)
	return c
}
