// Package tactustest tests a game with the real server, actors and clients, in one
// process, on virtual time, over a network that is as bad as the test says.
//
// Time passes only inside this package's calls. Between them everything stands
// still, so a test may read its game and its clients' tables directly.
package tactustest

import (
	"cmp"
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
)

// Addr is the server's address on the simulated network.
const Addr = "127.0.0.1:4433"

// Config sets up a test. Zero means the default.
type Config struct {
	// Setup adds the game's worlds to the server, as the program's main does.
	Setup func(*tactus.Server)
	// Server holds the server's settings. Its sockets and logger are the kit's.
	Server tactus.Config
	// Link is each player's connection at first. The default is a perfect one.
	Link Link
	// Transport is each player's. The default is QUIC.
	Transport client.Transport
	// Seed picks the network's faults.
	Seed uint64
	// AllowPanics keeps a panic in game code from failing the test.
	AllowPanics bool
}

// Server is a running server and its players.
type Server struct {
	*tactus.Server
	t       *testing.T
	config  Config
	network *netsim.Network
	log     *testLog
	players []*Player

	stop    context.CancelFunc
	stopped chan struct{}
	err     error // valid once stopped is closed
}

// Run starts a server, runs the test, and shuts everything down. It fails the test
// if the server cannot start or stop, or if game code panics.
func Run(t *testing.T, config Config, test func(t *testing.T, s *Server)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		t.Helper()
		s := &Server{t: t, config: config, network: netsim.New(config.Seed), log: newTestLog(t, config.AllowPanics)}
		defer s.close()
		s.start()
		test(t, s)
	})
}

func (s *Server) start() {
	s.t.Helper()
	config := s.config.Server
	var err error
	if config.UDP, config.TCP, err = s.network.Listen(Addr); err != nil {
		s.t.Fatal(err)
	}
	config.Addr, config.Log = "", slog.New(s.log.handler())
	server := tactus.New(config)
	if s.config.Setup != nil {
		s.config.Setup(server)
	}
	ready, stopped := make(chan struct{}), make(chan struct{})
	server.OnReady(func(tactus.Listening) { close(ready) })

	ctx, stop := context.WithCancel(context.Background())
	s.Server, s.stop, s.stopped = server, stop, stopped
	go func() {
		defer close(stopped)
		s.err = server.Serve(ctx)
	}()
	select {
	case <-ready:
		synctest.Wait()
	case <-stopped:
		s.t.Fatalf("the server did not start: %v", s.Shutdown())
	}
}

// Shutdown shuts the server down as SIGTERM does, while the players go on, and returns its error.
func (s *Server) Shutdown() error {
	s.release()
	s.stop()
	s.await(func() { <-s.stopped })
	s.Advance(frameTime)
	err := s.err
	s.err = nil
	return err
}

func (s *Server) close() {
	if s.stop != nil {
		s.release()
		s.stop()
		<-s.stopped
	}
	if s.err != nil {
		s.t.Errorf("the server did not stop cleanly: %v", s.err)
	}
	for _, p := range s.players {
		p.Close()
	}
	s.network.Close()
	time.Sleep(5 * time.Second) // Proto.Actor leaves a goroutine asleep after a dead letter
}

// Log returns what the server has logged so far, as text. It is in the test's output too.
func (s *Server) Log() string { return s.log.String() }

func (s *Server) transport() client.Transport { return cmp.Or(s.config.Transport, client.QUIC) }
