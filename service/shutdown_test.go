package service_test

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// parting is a game that does something as it stops.
type parting struct {
	world.UpdateFunc
	stop func()
}

func (g parting) Stop(bool) { g.stop() }

func TestServicesStopAfterWorldsAndTheStoreLast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := (&rig{t: t}).saved()
		r.store.closed = func() { r.note("store closed") }
		network := netsim.New(1)
		defer network.Close()
		udp, tcp, err := network.Listen(tactustest.Addr)
		must(t, err)
		server := tactus.New(tactus.Config{UDP: udp, TCP: tcp, Store: r.store, Log: slog.New(slog.DiscardHandler)})
		server.AddWorld("room", func(w *world.World) world.Game {
			return parting{func(time.Duration) {}, func() { r.note("world stopped"); w.Send(desk, new(item)) }}
		}, world.Config{Standing: 1})
		server.AddService("post", r.lively, service.Config{})
		server.AddService("desk", func(s *service.Service) {
			state := service.NewState[*score](s)
			s.OnStop(func(context.Context) error {
				time.Sleep(time.Second)
				state.Points++
				r.note("desk stopped")
				return nil
			})
			service.Receive(s, func(context.Context, *item) error {
				time.Sleep(time.Second)
				s.Send(world.Address{Kind: "post", Key: "a"}, &note{Text: "passed on", Number: 1})
				return nil
			})
		}, service.Config{})

		ctx, stop := context.WithTimeout(t.Context(), time.Second)
		defer stop()
		must(t, server.Serve(ctx))
		r.expect("world stopped", "start a", "passed on", "stop a", "desk stopped", "store closed")
		if len(r.store.data("service/desk/main")) == 0 {
			t.Error("what OnStop changed was not saved")
		}
		r.expectNoServer(server)
		time.Sleep(5 * time.Second) // Proto.Actor leaves a goroutine asleep after a dead letter
	})
}

func (r *rig) expectNoServer(server *tactus.Server) {
	r.t.Helper()
	server.Send(desk, new(item))
	_, err := tactus.Ask[*note](r.t.Context(), server, desk, new(note))
	expectRefusal(r.t, err, session.Shutdown, "shutting down")
}

func TestAStuckServiceIsNamedAndRunsNothingMore(t *testing.T) {
	r := &rig{server: tactus.Config{ShutdownTimeout: 4 * time.Second}}
	r.desk = r.lively
	r.run(t, func(t *testing.T) {
		r.send(desk, &note{Text: "stuck", Number: 60})
		r.send(desk, &note{Text: "behind"})
		r.send(world.Address{Kind: "desk", Key: "other"}, &note{Text: "beside"})
		if err := r.Shutdown(); err == nil || !strings.HasSuffix(err.Error(), ": desk/main did not stop within 4s") {
			t.Errorf("the server returned %v", err)
		}
		r.expectLog("services are stuck", "life_test.go")
		r.Advance(time.Minute)
		r.expect("start main", "start other", "beside", "stop other", "stuck")
	})
}

func TestAStuckServiceCostsNoWorldItsLastCheckpoint(t *testing.T) {
	r := (&rig{server: tactus.Config{ShutdownTimeout: 4 * time.Second}}).saved()
	r.desk = func(s *service.Service) {
		service.Handle(s, func(context.Context, session.Identity, *command) error { time.Sleep(time.Minute); return nil })
	}
	r.run(t, func(t *testing.T) {
		must(t, r.Join("room", "Ann").Send(new(command)))
		r.in(room1, func(w *world.World) { w.SetLabel("kept", "yes") })
		if err := r.Shutdown(); err == nil || strings.Contains(err.Error(), "room") {
			t.Errorf("the server returned %v", err)
		}
		r.Advance(time.Minute)
		r.Start()
		r.in(room1, func(w *world.World) { r.note("%s", w.Label("kept")) })
		r.expect("yes")
	})
}

func TestAStuckServiceDoesNotKeepAWorldFromEnding(t *testing.T) {
	r := new(rig)
	r.desk = func(s *service.Service) {
		service.Handle(s, func(context.Context, session.Identity, *command) error { time.Sleep(20 * time.Second); return nil })
	}
	r.run(t, func(t *testing.T) {
		must(t, r.Join("room", "Ann").Send(new(command)))
		r.Advance(time.Second)
		r.in(room1, func(w *world.World) { w.End("Over") })
		r.Advance(9 * time.Second)
		r.expectWorlds(2)
		r.Advance(2 * time.Second)
		r.expectWorlds(1)
	})
}

func TestServicesThatNeverStopTalkingStillStopInGoodOrder(t *testing.T) {
	r := new(rig)
	r.desk = func(s *service.Service) {
		s.OnStop(func(ctx context.Context) error { r.note("stopped with %v", ctx.Err()); return nil })
		service.Receive(s, func(_ context.Context, n *note) error {
			s.Send(s.Address(), n)
			time.Sleep(time.Second)
			return nil
		})
	}
	r.run(t, func(t *testing.T) {
		r.send(desk, new(note))
		must(t, r.Shutdown())
		r.expect("stopped with <nil>")
	})
}

func TestShutdownDoesNotWaitForServicesThatGoIdleMeanwhile(t *testing.T) {
	r := &rig{deskConfig: service.Config{IdleTimeout: time.Second}}
	var closing chan struct{}
	r.desk = func(s *service.Service) {
		service.Receive(s, func(context.Context, *note) error { return nil })
		s.OnStop(func(context.Context) error { <-closing; return nil })
	}
	r.more = func(s *tactus.Server) {
		closing = make(chan struct{})
		announce := sync.OnceFunc(func() { close(closing) })
		s.AddService("herald", func(s *service.Service) {
			service.Receive(s, func(context.Context, *note) error { return nil })
			s.OnStop(func(context.Context) error { announce(); return nil })
		}, service.Config{})
	}
	r.run(t, func(*testing.T) {
		for range 5 { // whether one is caught between the two is the scheduler's choice
			for i := range 2000 {
				r.Send(world.Address{Kind: []string{"desk", "herald"}[i%2], Key: strconv.Itoa(i)}, new(note))
			}
			r.Advance(2 * time.Second)
			r.restart()
		}
	})
}
