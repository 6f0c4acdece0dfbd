package service_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
)

// rival is a second server on a test's store, which knows nothing of the first.
type rival struct {
	*tactus.Server
	stop func() error
}

// startRival returns once the server serves, or with the reason why it does not.
func startRival(t *testing.T, records store.Store, setup func(*tactus.Server)) (rival, error) {
	t.Helper()
	network := netsim.New(0)
	udp, tcp, err := network.Listen(tactustest.Addr)
	must(t, err)
	s := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Store: records, Log: slog.New(slog.NewTextHandler(t.Output(), nil)).With("on", "rival")})
	setup(s)
	ready, done := make(chan struct{}), make(chan error, 1)
	s.OnReady(func(tactus.Listening) { close(ready) })
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer network.Close()
		defer cancel()
		done <- s.Serve(ctx)
	}()
	select {
	case <-ready:
		return rival{s, func() error { cancel(); return <-done }}, nil
	case err := <-done:
		return rival{}, err
	}
}
