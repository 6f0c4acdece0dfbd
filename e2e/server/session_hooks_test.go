package server_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// announce adds hooks that record each session by the order of its start.
func (r *record) announce(s *tactus.Server) {
	var numbers sync.Map
	s.OnSessionStart(func(_ context.Context, info session.Info) error {
		number := len(r.seen("start")) + 1
		numbers.Store(info.ID, number)
		r.add("start %d of %s", number, info.Player.Name)
		return nil
	})
	s.OnSessionEnd(func(_ context.Context, info session.Info, cause *session.Error) error {
		number, _ := numbers.Load(info.ID)
		r.add("end %v of %s: %s", number, info.Player.Name, cause.Code)
		return nil
	})
}

func TestEachSessionHasOneStartAndOneEndHoweverItEnds(t *testing.T) {
	told := new(record)
	sc := script{kit: smallQueue, world: slowTicks}
	sc.kit.Setup = told.announce
	play(t, sc, func(t *testing.T, s *stage) {
		s.cut(s.login(guestAnn), 10*time.Second)
		s.Advance(3 * time.Second)
		s.login(guestAnn).Close()
		s.Advance(period)
		s.endSession(s.login(guestAnn).Identity().ID, "")

		ann := s.joinAs(guestAnn)
		s.inTick(func(g *game) {
			for range 30 {
				g.Broadcast(&testpb.Note{Text: strings.Repeat(kilobyte, 10)})
			}
		})
		s.Advance(5 * time.Second)
		ann.SetLink(linkDown)
		s.Advance(70 * time.Second)

		s.login(guestAnn).SetLink(linkDown)
		s.Advance(10 * time.Second)
		must(t, s.Shutdown())
		expectEvents(t, told.seen(""),
			"start 1 of Ann", "end 1 of Ann: replaced", "start 2 of Ann", "end 2 of Ann: closed", "start 3 of Ann", "end 3 of Ann: kicked",
			"start 4 of Ann", "end 4 of Ann: overflow", "start 5 of Ann", "end 5 of Ann: lost", "start 6 of Ann", "end 6 of Ann: shutdown")
	})
}

func TestASessionThatOverflowsWhileItsClientIsAwayEndsForThatCause(t *testing.T) {
	told := new(record)
	sc := script{kit: smallQueue, world: slowTicks}
	sc.kit.Setup = told.announce
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.joinAs(guestAnn)
		ann.SetLink(linkDown)
		s.Advance(10 * time.Second)
		for range 30 {
			s.Send(world.Client(ann.Identity().ID), &testpb.Note{Text: strings.Repeat(kilobyte, 10)})
		}
		ann.SetLink(linkUp)
		s.Advance(5 * time.Second)
		expectEvents(t, told.seen(""), "start 1 of Ann", "end 1 of Ann: overflow", "start 2 of Ann")
	})
}

func TestASlowOrFaultyHookHoldsUpNoPlayAndKeepsTheOrder(t *testing.T) {
	told := new(record)
	sc := script{kit: allowPanics, world: slowTicks, note: echo}
	sc.kit.Setup = func(s *tactus.Server) {
		s.OnSessionStart(func(_ context.Context, info session.Info) error {
			if info.Player.Name == "Ann" {
				time.Sleep(15 * time.Second)
			}
			panic("boom")
		})
		s.OnSessionEnd(func(context.Context, session.Info, *session.Error) error { return errors.New("no database") })
		told.announce(s)
	}
	play(t, sc, func(t *testing.T, s *stage) {
		s.login(guestAnn).Close()
		ann := s.joinAs(guestAnn)
		sendNotes(t, ann, 1)
		must(t, s.Await(ann.Flush))
		s.connect("Bob")
		ann.Close()
		s.Advance(time.Second)
		expectEvents(t, told.seen(""), "start 1 of Bob")

		s.Advance(30 * time.Second)
		expectEvents(t, told.seen(""), "start 1 of Bob", "start 2 of Ann", "end 2 of Ann: closed", "start 3 of Ann", "end 3 of Ann: closed")
		expectText(t, s.Log(), "a session's hook hangs", "a session's hook failed", "boom", "no database")
		expect(t, "failures", s.Stats().FailedHandlers, 5)
		expect(t, "sessions", s.Stats().Sessions, 1)
	})
}

func TestAnEndHookReachesAServiceAtShutdown(t *testing.T) {
	told := new(record)
	sc := script{}
	sc.kit.Setup = func(server *tactus.Server) {
		server.AddService("presence", func(s *service.Service) {
			service.ReceiveQuestion(s, func(_ context.Context, note *testpb.Note) (*testpb.Note, error) {
				told.add("%s is offline", note.Text)
				return note, nil
			})
		}, service.Config{})
		server.OnSessionEnd(func(ctx context.Context, info session.Info, _ *session.Error) error {
			time.Sleep(5 * time.Second)
			_, err := tactus.Ask[*testpb.Note](ctx, server, world.Address{Kind: "presence", Key: info.Player.ID}, &testpb.Note{Text: info.Player.Name})
			return err
		})
	}
	play(t, sc, func(t *testing.T, s *stage) {
		s.Join("arena", "Ann")
		must(t, s.Shutdown())
		expectEvents(t, told.seen(""), "Ann is offline")
	})
}

func TestAnAutomaticLoginReplacesOnlyItsOwnClientsSession(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		automatic := func(clientID string) *puppet {
			return s.greet(&wirepb.Hello{GuestKey: annsKey, ClientId: clientID, Automatic: true})
		}
		must(t, automatic("phone").cause)
		must(t, automatic("phone").cause) // as when its welcome was lost
		expectCause(t, automatic("laptop").cause, session.Replaced)
		expectCause(t, automatic(strings.Repeat("x", 65)).cause, session.ProtocolError, "64 bytes")
	})
}
