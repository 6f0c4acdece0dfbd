package server_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var twoOfOneSeat = world.Config{Standing: 2, Capacity: 1}

// occupancy returns the number of players in each world, oldest first.
func (s *stage) occupancy() string {
	var players []int
	for _, w := range s.Worlds() {
		players = append(players, w.Players)
	}
	return fmt.Sprint(players)
}

func keyOf(p *tactustest.Player) string {
	w, _ := p.World()
	return w.Key
}

func TestJoinsFillTheOldestWorldAndThenSpillOver(t *testing.T) {
	play(t, script{world: world.Config{Capacity: 2}}, func(t *testing.T, s *stage) {
		ann, bob, cy := s.Join("arena", "Ann"), s.Join("arena", "Bob"), s.Join("arena", "Cy")
		expect(t, "occupancy", s.occupancy(), "[2 1]")
		expect(t, "Bob is with Ann", keyOf(bob), keyOf(ann))
		expect(t, "Cy's world", keyOf(cy), s.Worlds()[1].Address.Key)

		must(t, bob.Leave())
		expect(t, "Di takes Bob's seat", keyOf(s.Join("arena", "Di")), keyOf(ann))
	})
}

func TestJoinsThatComeAtOnceKeepToCapacityAndMaxWorlds(t *testing.T) {
	play(t, script{world: world.Config{Capacity: 3, MaxWorlds: 2}, start: func(*game) { time.Sleep(time.Second) }}, func(t *testing.T, s *stage) {
		for range 6 {
			p := s.connect("Guest")
			after(0, func() error { return p.Client.Join(t.Context(), session.Target{Kind: "arena"}) })
		}
		late := s.connect("Late")
		expectCause(t, late.Join(session.Target{Kind: "arena"}), session.WorldFull, `"arena"`)
		s.Advance(2 * time.Second)
		expect(t, "occupancy", s.occupancy(), "[3 3]")
		s.expectGauges(7, 2, 6)
	})
}

func TestAJoinFindsItsKindInAnyLetterCaseAndOnlyOnce(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.connect("Ann")
		expectCause(t, ann.Join(session.Target{Kind: "lobby"}), session.UnknownWorld, `"lobby"`)
		must(t, ann.Join(session.Target{Kind: " ARENA\r\n"}))
		must(t, ann.Join(session.Target{Kind: "Arena"}))
		expectCause(t, ann.Join(session.Target{Kind: "lobby"}), session.Refused, "leave it first")
		expectCause(t, ann.Join(session.Target{Kind: "arena", New: true}), session.Refused, "leave it first")
		expectEvents(t, s.seen("join"), "join Ann")
		s.expectGauges(1, 1, 1)
	})
}

func TestAnEmptyWorldEndsAfterItsTimeoutUnlessItIsStanding(t *testing.T) {
	play(t, script{world: world.Config{Standing: 1, Capacity: 1, EmptyTimeout: time.Second}}, func(t *testing.T, s *stage) {
		ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
		s.Advance(2 * time.Second)
		must(t, ann.Leave())
		must(t, bob.Leave())
		s.Advance(900 * time.Millisecond)
		expect(t, "occupancy before the timeout", s.occupancy(), "[0 0]")

		s.Advance(200 * time.Millisecond)
		expectEvents(t, s.seen("stop"), "stop, final: true")
		expect(t, "the world that stays", s.game().Address().Key, "1")
		s.expectGauges(2, 1, 0)
	})
}

func TestEndStopsTheGameThenThePlayersLeaveAndStayConnected(t *testing.T) {
	play(t, script{}, func(t *testing.T, s *stage) {
		ann := s.Join("arena", "Ann")
		var left error
		ann.OnLeave(func(cause *session.Error) { left = cause })
		s.inTick(func(g *game) {
			g.End("Red wins")
			g.End("Blue wins")
			g.script.update = func(g *game) { g.add("update") }
		})
		s.Advance(time.Second)
		expectEvents(t, s.seen(""), "start", "join Ann", "update", "stop, final: true", "leave Ann: world_ended")
		expectCause(t, left, session.WorldEnded, "Red wins")
		s.expectGauges(1, 0, 0)
		must(t, ann.Join(session.Target{Kind: "arena"}))
	})
}

func endSlowly(g *game) {
	g.End("Over")
	time.Sleep(time.Second)
}

func TestAJoinThatMeetsAStoppingWorldGetsAFreshOne(t *testing.T) {
	for name, wait := range map[string]time.Duration{"in the last tick": 0, "in Stop": 1500 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			play(t, script{world: oneStanding, stop: func(*game) { time.Sleep(time.Second) }}, func(t *testing.T, s *stage) {
				s.inTick(endSlowly)
				s.Advance(wait)
				ann := s.Join("arena", "Ann")
				s.Advance(2 * time.Second)
				expectEvents(t, s.seen(""), "start", "stop, final: true", "start", "join Ann")
				expect(t, "Ann's world", keyOf(ann), s.game().Address().Key)
				expect(t, "occupancy", s.occupancy(), "[1]")
			})
		})
	}
}

func TestAJoinIsRefusedWhenEveryWorldEndsAsItStarts(t *testing.T) {
	play(t, script{start: func(g *game) { g.End("Closed today") }}, func(t *testing.T, s *stage) {
		expectCause(t, s.connect("Ann").Join(session.Target{Kind: "arena"}), session.WorldEnded)
		s.expectGauges(1, 0, 0)
	})
}

func TestEveryGaugeReturnsToZeroWhenAWorldEndsWithOnePlayerInItAndOneJoining(t *testing.T) {
	play(t, script{world: world.Config{EmptyTimeout: time.Second}}, func(t *testing.T, s *stage) {
		idle := s.actors()
		ann, bob := s.Join("arena", "Ann"), s.connect("Bob")
		s.inTick(endSlowly)
		joined := after(0, func() error { return bob.Client.Join(context.Background(), session.Target{Kind: "arena"}) })
		s.Advance(5 * period)
		expect(t, "occupancy", s.occupancy(), "[1]")
		expect(t, "answers to Bob's join", len(joined), 0)

		bob.Close()
		s.Advance(3 * time.Second)
		ann.Close()
		s.Advance(period)
		s.expectGauges(0, 0, 0)
		expect(t, "sessions", s.Stats().Sessions, 0)
		expectEvents(t, s.seen("join"), "join Ann", "join Bob")
		expect(t, "actors", s.actors(), idle)
		expect(t, "leaves", len(s.seen("leave")), len(s.seen("join")))
	})
}
