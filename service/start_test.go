package service_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func TestAMistakeStopsTheServerAndNamesItsRemedy(t *testing.T) {
	declaring := func(declare func(*service.Service)) func(*tactus.Server) {
		return func(s *tactus.Server) { s.AddService("desk", declare, service.Config{}) }
	}
	setting := func(config service.Config) func(*tactus.Server) {
		return func(s *tactus.Server) { s.AddService("desk", reception, config) }
	}
	named := func(name string) func(*tactus.Server) {
		return func(s *tactus.Server) {
			s.AddService("desk", reception, service.Config{})
			s.AddService(name, func(*service.Service) {}, service.Config{})
		}
	}
	hook := func(context.Context) error { return nil }
	run := func(context.Context, time.Time) error { return nil }
	for want, setup := range map[string]func(*tactus.Server){
		`service kind "desk": its constructor is nil`: declaring(nil),
		"panic: boom": declaring(func(*service.Service) { panic("boom") }),
		"tactus.test.v1.Command: the type has one already: remove one": declaring(func(s *service.Service) { reception(s); reception(s) }),
		"Receive for tactus.test.v1.Note: the function is nil":         declaring(func(s *service.Service) { service.Receive[*note](s, nil) }),
		"OnStart: it is called twice: do both things in one":           declaring(func(s *service.Service) { s.OnStart(hook); s.OnStart(hook) }),
		"NewState needs a store: set tactus.Config.Store":              declaring(func(s *service.Service) { service.NewState[*note](s) }),
		"only declares: send": declaring(func(s *service.Service) { s.Send(room1, new(note)) }),
		"one state: put it all in one message": declaring(func(s *service.Service) {
			service.NewState[*note](s)
			service.NewState[*item](s)
		}),

		`OnSchedule "a": the schedule "61 * * * *"`: declaring(func(s *service.Service) { s.OnSchedule("a", "61 * * * *", "UTC", run) }),
		"OnSchedule needs a store":                  declaring(func(s *service.Service) { s.OnSchedule("a", "@daily", "UTC", run) }),
		`NewTable "": its name`:                     declaring(func(s *service.Service) { service.NewTable[*item](s, "") }),
		`Item has no field "height"`:                declaring(func(s *service.Service) { service.NewIndex(service.NewTable[*item](s, "a"), "height") }),
		"use the store, from OnStart":               declaring(func(s *service.Service) { service.NewTable[*item](s, "a").Len() }),
		"give each table its own": declaring(func(s *service.Service) {
			service.NewTable[*item](s, "a")
			service.NewTable[*note](s, "a")
		}),
		`standing service "Atlantis": OnSchedule "a": the time zone "Atlantis" is unknown`: func(s *tactus.Server) {
			s.AddService("desk", func(s *service.Service) {
				if s.Key() != "" {
					s.OnSchedule("a", "@daily", s.Key(), run)
				}
			}, service.Config{Standing: []string{"Atlantis"}})
		},

		"Timeout is -1s, and must be positive":     setting(service.Config{Timeout: -time.Second}),
		"IdleTimeout is -1s, and must be positive": setting(service.Config{IdleTimeout: -time.Second}),
		"MaxQueued is -1":                          setting(service.Config{MaxQueued: -1}),
		"MaxServices is -1":                        setting(service.Config{MaxServices: -1}),
		"MaxPerPlayer is -1":                       setting(service.Config{MaxPerPlayer: -1}),
		"MaxState is -1":                           setting(service.Config{MaxState: -1}),

		"its name is taken":        named("Desk"),
		"its name is reserved":     named("topic"),
		"its name must be 1 to 64": named("a/b"),

		`service kind "post": it handles tactus.test.v1.Command, and so does the service "desk"`: func(s *tactus.Server) {
			s.AddService("desk", reception, service.Config{})
			s.AddService("post", reception, service.Config{})
		},
		`world kind "room": it handles tactus.test.v1.Command, and so does the service "desk"`: func(s *tactus.Server) {
			s.AddService("desk", reception, service.Config{})
			s.AddWorld("room", func(w *world.World) world.Game {
				world.Handle(w, func(*world.Player, *command) error { return nil })
				return world.UpdateFunc(func(time.Duration) {})
			}, world.Config{})
		},
	} {
		server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
		setup(server)
		ctx, stop := context.WithCancel(t.Context())
		server.OnReady(func(tactus.Listening) { stop() })
		if err := server.Serve(ctx); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		stop()
	}
}

func TestADeclarationInAHandlerNamesItsRemedy(t *testing.T) {
	r := &rig{allowPanics: true}
	r.desk = func(s *service.Service) {
		service.Receive(s, func(context.Context, *note) error {
			service.Handle(s, func(context.Context, session.Identity, *item) error { return nil })
			return nil
		})
	}
	r.run(t, func(*testing.T) {
		r.send(desk, new(note))
		r.expectLog("comes too late: move it into the service's constructor")
	})
}
