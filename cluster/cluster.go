// Package cluster makes several servers one: clients may connect to any of them, worlds
// move away from a node that is shut down, and those of a node that dies are restored elsewhere.
//
// Set tactus.Config.Cluster on every node, and give them all the same store.
// The game's code stays as it is. docs/cluster.md has the guarantees.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/mesh"
)

// New returns a cluster for one server to join. Invalid settings are reported when the server runs.
func New(config Config) tactus.Cluster { return &cluster{config: config.withDefaults()} }

// cluster holds what outlasts a lease: the connection to etcd, and the port for other nodes.
type cluster struct {
	config Config
	etcd   *clientv3.Client
	port   *port
}

func (c *cluster) Join(ctx context.Context, node mesh.Node) (_ mesh.Membership, err error) {
	if node.URL, err = c.config.publicURL(node.URL); err == nil && c.etcd == nil {
		err = c.open(node.Log)
	}
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	m, err := join(ctx, c, node)
	if err != nil {
		return nil, fmt.Errorf("cluster: join through etcd at %s: %w", strings.Join(c.config.Etcd, ", "), explain(err))
	}
	return m, nil
}

func (c *cluster) open(log *slog.Logger) (err error) {
	if err := c.config.check(); err != nil {
		return err
	}
	// The port comes first, since Proto.Actor sets gRPC's logger without a lock.
	if c.port, err = openPort(c.config, log); err != nil {
		return err
	}
	if c.etcd, err = dialEtcd(c.config); err != nil {
		return fmt.Errorf("connect to etcd at %s: %w", strings.Join(c.config.Etcd, ", "), explain(err))
	}
	return nil
}

func dialEtcd(config Config) (*clientv3.Client, error) {
	return clientv3.New(clientv3.Config{
		Endpoints: config.Etcd, TLS: config.EtcdTLS, Username: config.EtcdUser, Password: config.EtcdPassword,
		DialTimeout: joinTimeout, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: config.Lease,
		Logger: zap.NewNop(),
		// By default gRPC waits up to two minutes between attempts, and a lease lasts seconds.
		DialOptions: []grpc.DialOption{grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.5, Jitter: 0.2, MaxDelay: 500 * time.Millisecond},
			MinConnectTimeout: joinTimeout,
		})},
	})
}

// explain gives a timeout its usual causes, since the client reports none.
func explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %v: check that it runs at that address, and that both ends agree about TLS: %w", joinTimeout, err)
	}
	return err
}

func (c *cluster) Close() error {
	if c.port != nil {
		c.port.close()
	}
	if c.etcd != nil {
		_ = c.etcd.Close() // it only reports its own cancellation
	}
	return nil
}
