package server_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func (s *stage) endSession(id, reason string) {
	s.t.Helper()
	must(s.t, s.Await(func(ctx context.Context) error { return s.EndSession(ctx, id, reason) }))
}

func TestAServerWithASecondOnLoginOrANilHookDoesNotStart(t *testing.T) {
	admitAll := func(_ context.Context, login session.Login) (session.Identity, error) { return login.Guest, nil }
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.OnLogin(admitAll)
	server.OnLogin(admitAll)
	server.OnSessionEnd(nil)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	server.OnReady(func(tactus.Listening) { stop() })
	expectError(t, server.Serve(ctx), "OnLogin was called twice", "AfterLogin", "OnSessionEnd was given nil")
}

func TestEveryCheckAfterALoginMustPassAndAFaultyOneLetsNobodyIn(t *testing.T) {
	checked := new(record)
	sc := script{kit: allowPanics}
	sc.kit.Setup = func(s *tactus.Server) {
		s.AfterLogin(func(_ context.Context, player session.Identity, from net.Addr) error {
			switch player.Name {
			case "Banned":
				return world.Refuse("You are banned")
			case "Failing":
				return errors.New("no database")
			case "Panicking":
				panic("boom")
			case "Stuck":
				time.Sleep(6 * time.Second)
			}
			expect(t, "whether the address is known", from != nil, true)
			return nil
		})
		s.AfterLogin(func(_ context.Context, player session.Identity, _ net.Addr) error {
			checked.add("%s", player.Name)
			return nil
		})
	}
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		expectCause(t, s.refusalOf(client.Config{Name: "Banned"}), session.Refused, "You are banned")
		expectCause(t, s.refusalOf(client.Config{Name: "Failing"}), session.Internal)
		s.expectLogged("a check after the login failed", "no database")
		expectCause(t, s.refusalOf(client.Config{Name: "Panicking"}), session.Internal)
		expectCause(t, s.refusalOf(client.Config{Name: "Stuck"}), session.Timeout)
		s.cut(ann, 5*time.Second)
		must(t, s.Await(ann.Flush))
		expectEvents(t, checked.seen(""), "Ann")
	})
}

func TestEndSessionEndsAnyPlayersForGood(t *testing.T) {
	for name, c := range map[string]struct {
		seated        bool
		before, after time.Duration // for which its link is down
	}{
		"in no world":       {},
		"seated":            {seated: true},
		"away":              {seated: true, before: 10 * time.Second, after: 45 * time.Second},
		"away, in no world": {before: 10 * time.Second, after: 10 * time.Second},
		"away for too long": {before: 45 * time.Second, after: 10 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, script{world: slowTicks}, func(t *testing.T, s *stage) {
				ann, bob := s.login(guestAnn), s.connect("Bob")
				var leaves []string
				if c.seated {
					must(t, ann.Join(anyArena))
					leaves = []string{"leave Ann: kicked"}
				}
				if c.before > 0 {
					ann.SetLink(linkDown)
					s.Advance(c.before)
				}
				s.endSession(ann.Identity().ID, "Cheating")
				s.Advance(period)
				expectEvents(t, s.seen("leave"), leaves...)
				s.Advance(c.after)
				ann.SetLink(linkUp)
				s.Advance(4 * time.Second)
				expectCause(t, ann.Err(), session.Kicked, "Cheating")
				must(t, bob.Err())

				again := s.joinAs(guestAnn) // without a ban
				s.expectNobodyLeft(again, bob)
			})
		})
	}
}

func TestEndSessionGivesUpARestoredSeatAndItsClientStaysOut(t *testing.T) {
	play(t, savedSlowTicks(), func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		s.Advance(2 * time.Second)
		ann.SetLink(linkDown)
		s.Crash()
		s.Start()
		s.endSession(ann.Identity().ID, "Cheating")
		ann.SetLink(linkUp)
		s.Advance(10 * time.Second)
		expectCause(t, ann.Err(), session.Kicked, "Cheating")
		expectEvents(t, s.seen("return", "leave"), "leave Ann: kicked")
		s.Advance(time.Minute + time.Second)
		s.expectNobodyLeft()
	})
}

func TestALoginWhoseCheckMissedTheBanIsRefused(t *testing.T) {
	var bans sync.Map
	kit := withAuthenticator(func(context.Context, session.Login) (session.Identity, error) {
		return session.Identity{ID: "ann"}, nil
	})
	authenticate := kit.Setup
	kit.Setup = func(s *tactus.Server) {
		authenticate(s)
		s.AfterLogin(func(ctx context.Context, player session.Identity, _ net.Addr) error {
			if _, banned := bans.Swap(player.ID, nil); banned {
				return world.Refuse("Still banned")
			}
			return s.EndSession(ctx, player.ID, "Banned") // just after this check has looked
		})
	}
	play(t, script{kit: kit}, func(t *testing.T, s *stage) {
		expectCause(t, s.refusalOf(client.Config{}), session.Kicked, "Banned")
		expectCause(t, s.refusalOf(client.Config{}), session.Refused, "Still banned")
	})
}

func TestAServiceEndsASessionAndNoneOfItsWaitingPacketsIsHandled(t *testing.T) {
	sc := script{}
	sc.kit.Setup = func(server *tactus.Server) {
		server.AddService("warden", func(s *service.Service) {
			service.Handle(s, func(ctx context.Context, from session.Identity, _ *testpb.Command) error {
				time.Sleep(time.Second)
				return s.EndSession(ctx, from.ID, " ")
			})
		}, service.Config{})
	}
	play(t, sc, func(t *testing.T, s *stage) {
		ann := s.joinAs(guestAnn)
		must(t, ann.Send(new(testpb.Command)))
		sendNotes(t, ann, 50)
		s.Advance(2 * time.Second)
		expectCause(t, ann.Err(), session.Kicked, "Your session was ended")
		expectEvents(t, s.seen("note", "leave"), "leave Ann: kicked")

		again := s.joinAs(guestAnn)
		sendNotes(t, again, 50)
		must(t, s.Await(again.Flush))
		expectEvents(t, s.seen("note"), notesUpTo(50)...)
		expectError(t, s.EndSession(t.Context(), "", ""), "ID must be")
	})
}

func TestAnOperatorEndsTheSessionOfAPlayerWhoIsInNoWorld(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		expectText(t, s.askAdmin("POST", "/api/end-session", http.StatusBadRequest), "player=ID")
		expectText(t, s.askAdmin("POST", "/api/end-session?player=Ann", http.StatusNotFound), "its id, not its name")
		must(t, ann.Err())
		s.askAdmin("POST", "/api/end-session?"+url.Values{"player": {" " + ann.Identity().ID + "\r\n"}, "reason": {"Spam"}}.Encode(), http.StatusOK)
		s.Advance(period)
		expectCause(t, ann.Err(), session.Kicked, "Spam")
		s.expectLogged("an operator ended a session", ann.Identity().ID, "Spam")
	})
}

func TestTheInspectorNamesAStuckService(t *testing.T) {
	var release chan struct{}
	sc := script{}
	sc.kit.Setup = func(server *tactus.Server) {
		release = make(chan struct{})
		server.AddService("ranking", func(s *service.Service) {
			service.Receive(s, func(context.Context, *testpb.Score) error {
				hangInHandler(release)
				return nil
			})
		}, service.Config{})
	}
	play(t, sc, func(t *testing.T, s *stage) {
		s.Send(world.Address{Kind: "ranking", Key: "all"}, new(testpb.Score))
		s.Advance(13 * time.Second)
		expectText(t, s.askAdmin("GET", "/api/server", http.StatusOK), `"address":"ranking/all"`, `"in":"tactus.test.v1.Score"`, "hangInHandler")
		expect(t, "stuck services", s.metric("tactus_stuck_services"), 1)
		close(release)
		s.Advance(period)
		expect(t, "stuck services afterwards", s.metric("tactus_stuck_services"), 0)
	})
}

func TestAClientThatWasOfflineForLongDoesNotReplaceANewerLogin(t *testing.T) {
	for name, newerLink := range map[string]tactustest.Link{"connected": linkUp, "away": linkDown} {
		t.Run(name, func(t *testing.T) {
			play(t, script{world: slowTicks}, func(t *testing.T, s *stage) {
				older := s.joinAs(guestAnn)
				older.SetLink(linkDown)
				s.Advance(42 * time.Second)
				newer := s.joinAs(guestAnn)
				newer.SetLink(newerLink)
				s.Advance(10 * time.Second)
				older.SetLink(linkUp)
				s.Advance(5 * time.Second)
				expectCause(t, older.Err(), session.Replaced, "somewhere else")

				told := diary(newer)
				newer.SetLink(linkUp)
				must(t, s.Await(newer.Flush))
				expectEvents(t, told.seen("back, resumed: false", "left"))
			})
		})
	}
}
