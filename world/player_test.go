package world_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func (g *game) names() (names []string) {
	for p := range g.Players() {
		names = append(names, p.Name())
	}
	return names
}

func (p guest) texts() (texts []string) { return textsOf(p.Player) }

func textsOf(p *tactustest.Player) (texts []string) {
	for _, note := range tactustest.Received[*testpb.Note](p) {
		texts = append(texts, note.Text)
	}
	return texts
}

func logLeaves(g *game) {
	g.OnLeave(func(p *world.Player) { g.log("%s %s, leaving %v", p.Name(), p.Leaving().Code, g.names()) })
}

func TestARefusedJoinLeavesNoTraceAndMayBeTriedAgain(t *testing.T) {
	internal := session.Error{Code: session.Internal, Reason: "Something went wrong on the server"}
	for name, c := range map[string]struct {
		refuse func(*world.Player) error
		want   session.Error
	}{
		"refusal": {func(*world.Player) error { return fmt.Errorf("door: %w", world.Refuse("Too late")) }, session.Error{Code: session.Refused, Reason: "Too late"}},
		"kick":    {func(p *world.Player) error { p.Kick("Banned"); return nil }, session.Error{Code: session.Kicked, Reason: "Banned"}},
		"error":   {func(*world.Player) error { return errors.New("a secret") }, internal},
		"panic":   {func(*world.Player) error { panic("a secret") }, internal},
	} {
		t.Run(name, func(t *testing.T) {
			arena{config: world.Config{Capacity: 1, MaxWorlds: 1}, panics: true, declare: func(g *game) {
				logLeaves(g)
				g.OnJoin(func(p *world.Player) error {
					g.log("join")
					g.bodies.SpawnFor(p, &testpb.Body{})
					p.Send(&testpb.Note{Text: fmt.Sprint("welcome ", len(g.events))})
					if len(g.events) == 1 {
						return c.refuse(p)
					}
					return nil
				})
			}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
				ann, _ := s.Connect(client.Config{})
				refusal, _ := errors.AsType[*session.Error](ann.Join(session.Target{Kind: "arena"}))
				check(t, "the refusal", refusal, &c.want)
				check(t, "bodies and players", g.bodies.Len()+g.PlayerCount(), 0)
				if c.want == internal {
					checkHolds(t, s.Log(), "level=ERROR", "a secret", "world.Refuse")
				}

				check(t, "the second join's error", ann.Join(session.Target{Kind: "arena"}), nil)
				check(t, "the packets", textsOf(ann), []string{"welcome 2"})
				check(t, "the hooks", g.events, []string{"join", "join"})
			})
		})
	}
}

func TestPlayersAreListedInTheOrderOfJoiningUnderTheirTidiedNames(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		zoe := g.join(s, " Zoë\r\n")
		g.join(s, "")
		g.join(s, "Ann")
		check(t, "the list", g.names(), []string{"Zoë", "Guest", "Ann"})
		check(t, "the count", g.PlayerCount(), 3)
		check(t, "the id", zoe.onServer.ID(), zoe.Identity().ID)
		check(t, "a stranger", g.Player("nobody"), nil)
	})
}

func TestTheLeaveHookRunsOnceWithTheCause(t *testing.T) {
	arena{declare: logLeaves}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob, cy := g.join(s, "Ann"), g.join(s, "Bob"), g.join(s, "Cy")
		check(t, "Leaving beforehand", ann.onServer.Leaving(), nil)
		check(t, "the error", ann.Leave(), nil)
		ann.Close()
		bob.Close()
		s.Settle()
		g.inUpdate(s, func() {
			cy.onServer.Kick("Rude")
			cy.onServer.Kick("Twice")
			g.log("the tick goes on")
		})
		s.Advance(time.Second)
		check(t, "the events", g.events, []string{"Ann left, leaving [Bob Cy]", "Bob closed, leaving [Cy]", "the tick goes on", "Cy kicked, leaving []"})
		check[error](t, "Cy's reason", cy.Err(), &session.Error{Code: session.Kicked, Reason: "Rude"})
	})
}

func TestALeavingPlayersEntitiesGoAfterTheHookUnlessItGivesThemAway(t *testing.T) {
	arena{declare: func(g *game) {
		g.OnLeave(func(p *world.Player) { g.bodies.SetOwner(g.bodies.IDOf(p), nil) })
	}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob := g.join(s, "Ann"), g.join(s, "Bob")
		g.bodies.SpawnFor(ann.onServer, &testpb.Body{Name: "statue"})
		g.bodies.SetOwner(g.bodies.Spawn(&testpb.Body{Name: "pet"}), ann.onServer)
		check(t, "the error", ann.Leave(), nil)
		ann.onServer.Send(&testpb.Note{Text: "too late"})
		s.Settle()

		check(t, "Bob's view", bob.sees(), "statue")
		check(t, "what Ann got", ann.texts(), nil)
		checkHolds(t, panicOf(func() { g.bodies.SpawnFor(ann.onServer, &testpb.Body{}) }), "has left", "keep its id")
	})
}

func TestPacketsGoToOnePlayerOrToAllAsTheyWereAtTheCall(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, bob := g.join(s, "Ann"), g.join(s, "Bob")
		for _, c := range []struct {
			text string
			send func(*testpb.Note)
		}{
			{"one", func(n *testpb.Note) { ann.onServer.Send(n) }},
			{"one, unreliably", func(n *testpb.Note) { ann.onServer.SendUnreliable(n) }},
			{"all", func(n *testpb.Note) { g.Broadcast(n) }},
			{"all, unreliably", func(n *testpb.Note) { g.BroadcastUnreliable(n) }},
		} {
			note := &testpb.Note{Text: c.text}
			c.send(note)
			note.Text = "changed"
			s.Settle()
		}
		check(t, "what Ann got", ann.texts(), []string{"one", "one, unreliably", "all", "all, unreliably"})
		check(t, "what Bob got", bob.texts(), []string{"all", "all, unreliably"})
	})
}

func TestRTTFollowsTheLink(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann := g.join(s, "Ann")
		ann.SetLink(tactustest.Link{Latency: 50 * time.Millisecond})
		s.Advance(8 * time.Second)
		check(t, "the RTT", ann.onServer.RTT().Round(10*time.Millisecond), 100*time.Millisecond)
	})
}
