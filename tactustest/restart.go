package tactustest

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/tactus-go/tactus/store"
)

// Crash ends the server as kill -9 would: from this instant it saves nothing, and no
// client is told. The games' Stop still runs, cut off from both. [Server.Start] may follow.
func (s *Server) Crash() {
	s.run.sever()
	_ = s.Shutdown() // a dead server has no say
}

// run is one life of the server, with the means to cut it off from its store and its clients.
type run struct {
	tcp     net.Listener
	udp     net.PacketConn
	severed atomic.Bool

	mu    sync.Mutex
	conns []net.Conn

	stop    context.CancelFunc
	stopped chan struct{}
	err     error // valid once stopped is closed
}

func (r *run) sever() {
	r.severed.Store(true)
	r.mu.Lock()
	defer r.mu.Unlock()
	_, _ = r.udp.Close(), r.tcp.Close() // sockets in memory
	for _, conn := range r.conns {
		_ = conn.Close()
	}
}

// Level silences a severed server, whose complaints would mislead.
func (r *run) Level() slog.Level {
	if r.severed.Load() {
		return slog.LevelError + 1
	}
	return slog.LevelInfo
}

type listener struct {
	net.Listener
	run *run
}

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.run.mu.Lock()
		defer l.run.mu.Unlock()
		l.run.conns = append(l.run.conns, conn)
	}
	return conn, err
}

// lentStore outlasts the server that it is lent to.
type lentStore struct {
	store.Store
	run *run
}

func (s lentStore) Claim(ctx context.Context, name string) (uint64, []byte, error) {
	if s.run.severed.Load() {
		return 0, nil, store.ErrFenced
	}
	return s.Store.Claim(ctx, name)
}

func (s lentStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if s.run.severed.Load() {
		return store.ErrFenced
	}
	return s.Store.Save(ctx, name, epoch, record)
}

func (s lentStore) Delete(ctx context.Context, name string, epoch uint64) error {
	if s.run.severed.Load() {
		return store.ErrFenced
	}
	return s.Store.Delete(ctx, name, epoch)
}

func (lentStore) Close() error { return nil }
