// Package tactus runs authoritative multiplayer games and live simulations.
//
// Write a game against package world, add it to a [Server], and call [Server.Run].
// Players connect with package client, or with the TypeScript client in a browser.
// Package tactustest runs all of it in a test, on virtual time.
package tactus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/actors"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
)

// Server runs worlds for clients. Set it up from one goroutine, and run it once.
// Any goroutine may call the methods that only read.
type Server struct {
	config   Config
	counters *stats.Counters
	node     *actors.Node

	kinds        []*sim.Kind
	initializers []func(context.Context) error
	onReady      []func(Listening)
	used         atomic.Bool
}

// Listening says where a server can be reached.
type Listening struct {
	// Addr is the host and port for clients.
	Addr string
	// URL is what to open in a browser.
	URL string
	// CertificateHash identifies the certificate of a server in development, for
	// Go clients on other machines. It changes when the certificate is renewed.
	CertificateHash string
}

// New returns a server. Invalid settings are reported when it runs.
func New(config Config) *Server {
	config = config.withDefaults()
	counters := new(stats.Counters)
	return &Server{config: config, counters: counters, node: actors.New(config.Log, counters, config.Limits)}
}

// OnInit adds an initializer. They run in order, before anything listens; an error stops the server.
func (s *Server) OnInit(initialize func(context.Context) error) {
	s.mustBeNew("OnInit")
	s.initializers = append(s.initializers, initialize)
}

// OnReady adds a function to call once the server listens and its standing worlds
// have started. It must not block.
func (s *Server) OnReady(ready func(Listening)) {
	s.mustBeNew("OnReady")
	s.onReady = append(s.onReady, ready)
}

func (s *Server) mustBeNew(method string) {
	if s.used.Load() {
		panic("tactus: " + method + " comes too late: call it before Run")
	}
}

// ActorSystem returns the server's actor system, in which a program may spawn actors of its own.
func (s *Server) ActorSystem() *actor.ActorSystem { return s.node.System() }

// Run is [Server.Serve] that also shuts down on SIGINT or SIGTERM. A second signal ends the process at once.
func (s *Server) Run(ctx context.Context) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	return s.Serve(ctx)
}

// Serve runs the server until ctx ends, and then shuts it down: the worlds stop,
// and every client is told why. It returns nil unless the server could not start,
// or a world was stuck.
func (s *Server) Serve(ctx context.Context) error {
	if s.used.Swap(true) {
		return errors.New("tactus: a server runs only once")
	}
	if err := s.serve(ctx); err != nil {
		return fmt.Errorf("tactus: %w", err)
	}
	return nil
}

func (s *Server) serve(ctx context.Context) error {
	listener, err := s.listen(ctx)
	if err != nil {
		s.closeSockets()
		return err
	}
	defer listener.Close()

	if err = s.node.Start(ctx, s.kinds); err == nil && ctx.Err() == nil {
		at := Listening{Addr: s.config.UDP.LocalAddr().String(), URL: listener.URL(), CertificateHash: listener.CertificateHash()}
		for _, ready := range s.onReady {
			ready(at)
		}
		<-ctx.Done()
	}
	err = errors.Join(err, s.node.StopWorlds(s.config.ShutdownTimeout))
	listener.StopAccepting()
	s.node.Close()
	return err
}

// listen runs everything that may fail before a world starts.
func (s *Server) listen(ctx context.Context) (*transport.Server, error) {
	c := &s.config
	if err := c.check(); err != nil {
		return nil, err
	}
	for i, initialize := range s.initializers {
		if err := initialize(ctx); err != nil {
			return nil, fmt.Errorf("initializer %d: %w", i+1, err)
		}
	}
	err := s.checkKinds()
	if err == nil && c.UDP == nil {
		c.UDP, c.TCP, err = transport.Bind(c.Addr)
	}
	if err != nil {
		return nil, err
	}
	return transport.Serve(transport.ServerConfig{
		UDP: c.UDP, TCP: c.TCP,
		TLS: c.TLS, CertFile: c.CertFile, KeyFile: c.KeyFile,
		Origins: c.Origins, InsecurePlainHTTP: c.InsecurePlainHTTP, Handler: c.Handler,
		HandshakeTimeout: c.Limits.HandshakeTimeout,
		Log:              c.Log,
		Accept:           s.node.Serve,
	})
}

func (s *Server) closeSockets() {
	if s.config.UDP != nil {
		_ = s.config.UDP.Close()
	}
	if s.config.TCP != nil {
		_ = s.config.TCP.Close()
	}
}
