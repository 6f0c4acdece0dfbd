package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"
)

const quotaRemedy = "compact and defragment it, run etcdctl alarm disarm, and set its --auto-compaction-retention"

// etcdClient talks to one member of etcd at a time, and changes to another when that one falls silent.
// etcd's own client goes round the members, and keeps a silent one in the round for 16 s.
type etcdClient struct {
	config Config
	log    *slog.Logger
	route  atomic.Pointer[route]
	// failure is why the latest call failed, since for one that timed out etcd's client does not say.
	failure atomic.Pointer[string]

	stop       context.CancelFunc
	goroutines sync.WaitGroup
}

func dialEtcd(ctx context.Context, config Config, log *slog.Logger) (*etcdClient, error) {
	c := &etcdClient{config: config, log: log}
	member := config.Etcd[rand.IntN(len(config.Etcd))] // so that the nodes' watches are spread
	first, err := c.find(ctx, func(ctx context.Context) (*route, error) { return c.dial(ctx, member) })
	if err != nil {
		return nil, c.explain(err)
	}
	c.route.Store(first)
	ctx, c.stop = context.WithCancel(context.Background())
	c.goroutines.Go(func() { c.steer(ctx) })
	return c, nil
}

func (c *etcdClient) close() {
	c.stop()
	c.goroutines.Wait()
	c.route.Load().hangUp()
}

// dial makes a new connection to a member, and probes it.
func (c *etcdClient) dial(ctx context.Context, member string) (*route, error) {
	// The client logs in under the context that it then keeps for life.
	life, abort := context.WithCancel(context.Background())
	keep := context.AfterFunc(ctx, abort)
	client, err := clientv3.New(clientv3.Config{
		Context: life, Endpoints: []string{member}, TLS: c.config.etcdTLS(), Username: c.config.EtcdUser, Password: c.config.EtcdPassword,
		DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: c.config.Lease,
		Logger:      zap.NewNop(),
		DialOptions: []grpc.DialOption{redialWithin(500 * time.Millisecond), grpc.WithChainUnaryInterceptor(c.noteFailure)},
	})
	keep()
	if err != nil {
		abort()
		return nil, err
	}
	conn := connection{client, member}
	r, err := c.probe(ctx, conn)
	if err != nil {
		conn.hangUp()
	}
	return r, err
}

// redialWithin replaces gRPC's pauses of up to two minutes, since a lease lasts seconds.
func redialWithin(pause time.Duration) grpc.DialOption {
	return grpc.WithConnectParams(grpc.ConnectParams{
		Backoff:           backoff.Config{BaseDelay: pause / 10, Multiplier: 1.5, Jitter: 0.2, MaxDelay: pause},
		MinConnectTimeout: joinTimeout,
	})
}

func (c *etcdClient) noteFailure(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	err := invoke(ctx, method, request, reply, conn, options...)
	if err != nil {
		c.failure.Store(new(causeOf(err)))
	}
	return err
}

// causeOf returns the text of a gRPC error, without its wrappings.
func causeOf(err error) string {
	text := status.Convert(err).Message()
	if _, cause, wrapped := strings.Cut(text, "desc = "); wrapped {
		text = strings.ReplaceAll(strings.Trim(cause, `"`), `\"`, `"`)
	}
	return strings.TrimPrefix(text, "transport: ")
}

// explain adds to an error what to do about it.
func (c *etcdClient) explain(err error) error {
	switch cause := c.failure.Load(); {
	case errors.Is(err, context.DeadlineExceeded) && cause != nil:
		return fmt.Errorf("no answer within %v (%s): check that it runs at that address, and that both ends agree about TLS, "+
			"which off loopback is on unless Config.InsecureEtcd (-insecure-etcd) is set", joinTimeout, *cause)
	case errors.Is(err, rpctypes.ErrUserEmpty), errors.Is(err, rpctypes.ErrPermissionDenied):
		return fmt.Errorf("it takes a user who may read and write the keys under /NAME/, for the cluster's name: %w", err)
	case errors.Is(err, rpctypes.ErrNoSpace):
		return fmt.Errorf("it is full: %s: %w", quotaRemedy, err)
	default:
		return err
	}
}
