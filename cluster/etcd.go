package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/status"
)

// etcdClient remembers why its latest call failed, since for one that timed out the client does not say.
type etcdClient struct {
	*clientv3.Client
	failure atomic.Pointer[string]
}

func dialEtcd(config Config) (_ *etcdClient, err error) {
	c := new(etcdClient)
	c.Client, err = clientv3.New(clientv3.Config{
		Endpoints: config.Etcd, TLS: config.etcdTLS(), Username: config.EtcdUser, Password: config.EtcdPassword,
		DialTimeout: joinTimeout, DialKeepAliveTime: 10 * time.Second, DialKeepAliveTimeout: config.Lease,
		Logger:      zap.NewNop(),
		DialOptions: []grpc.DialOption{redialWithin(500 * time.Millisecond), grpc.WithChainUnaryInterceptor(c.noteFailure)},
	})
	if err != nil {
		return nil, c.explain(err)
	}
	return c, nil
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
	default:
		return err
	}
}
