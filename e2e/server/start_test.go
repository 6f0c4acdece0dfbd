package server_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestRule1StartGoesInitializersListenStartTicksAndEarlyArrivalsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network, r := netsim.New(1), new(record)
		defer network.Close()
		udp, tcp, err := network.Listen(tactustest.Addr)
		must(t, err)
		server := tactus.New(tactus.Config{UDP: udp, TCP: tcp})
		for i := range 2 {
			server.OnInit(func(context.Context) error {
				time.Sleep(time.Second / time.Duration(i+1))
				r.add("initializer %d", i+1)
				return nil
			})
		}
		server.AddWorld("arena", script{
			start: func(g *game) {
				time.Sleep(5 * time.Second)
				g.next = func() { g.add("tick %d", g.Tick()) }
			},
		}.constructor(r), world.Config{Standing: 1})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		served := make(chan error, 1)
		go func() { served <- server.Serve(ctx) }()

		ann, err := client.Connect(ctx, tactustest.Addr, client.Config{Name: "Ann", Network: network.NewLink(netsim.Faults{})})
		must(t, err)
		r.add("connected")
		server.ActorSystem().Root.Send(server.Worlds()[0].PID, &testpb.Alarm{})
		must(t, ann.Join(ctx, session.Target{Kind: "arena"}))

		expectEvents(t, r.seen(""), "initializer 1", "initializer 2", "connected", "start", "alarm in tick 0", "join Ann", "tick 1")
		ann.Close()
		stop()
		must(t, <-served)
		time.Sleep(time.Minute)
	})
}

// startUp runs a server on a free loopback port, unless it has an address, until it is ready or has failed.
func startUp(t *testing.T, config tactus.Config, setup func(*tactus.Server)) error {
	t.Helper()
	if config.Addr == "" && config.UDP == nil {
		config.Addr = "127.0.0.1:0"
	}
	config.Log = slog.New(slog.NewTextHandler(t.Output(), nil))
	server := tactus.New(config)
	if setup != nil {
		setup(server)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server.OnReady(func(tactus.Listening) { stop() })
	return server.Serve(ctx)
}

func TestRule1StartEndsAtAFailedInitializer(t *testing.T) {
	r, noMaps := new(record), errors.New("no maps")
	err := startUp(t, tactus.Config{}, func(s *tactus.Server) {
		s.OnInit(func(context.Context) error { return noMaps })
		s.OnInit(func(context.Context) error { r.add("second initializer"); return nil })
		s.AddWorld("arena", script{}.constructor(r), world.Config{Standing: 1})
	})
	expect(t, "the error is the initializer's", errors.Is(err, noMaps), true)
	expectEvents(t, r.seen(""))
}

var failsToStart = script{start: func(*game) { panic("no map") }, kit: tactustest.Config{AllowPanics: true}}

func TestAStandingWorldThatFailsToStartStopsTheServer(t *testing.T) {
	r := new(record)
	err := startUp(t, tactus.Config{}, func(s *tactus.Server) {
		s.AddWorld("lobby", script{}.constructor(r), world.Config{Standing: 1})
		s.AddWorld("arena", failsToStart.constructor(r), world.Config{Standing: 1})
	})
	expectError(t, err, "arena/1", "no map")
	expectEvents(t, r.seen(""), "start", "stop, final: true") // the lobby's
}

func TestAnyOtherWorldThatFailsToStartRefusesItsJoin(t *testing.T) {
	for range 20 { // the join may reach the world before its failure, or after
		play(t, failsToStart, func(t *testing.T, s *stage) {
			expectCause(t, s.connect("Ann").Join(session.Target{Kind: "arena"}), session.Internal, "failed to start")
			s.expectLogged("no map", "level=ERROR", "world=arena/")
			s.expectGauges(1, 0, 0)
		})
	}
}

func TestAServerIsSetUpAndRunOnlyOnce(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		expectError(t, s.Serve(t.Context()), "only once")
		defer func() { expect(t, "the panic", recover(), any("tactus: OnInit comes too late: call it before Run")) }()
		s.OnInit(func(context.Context) error { return nil })
	})
}
