package server_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

var slowToStart = script{start: func(*game) { time.Sleep(time.Second) }}

// withSlowService keeps a session busy for a second for each Score that its client sends.
var withSlowService = tactustest.Config{Setup: func(s *tactus.Server) {
	s.AddService("slow", func(s *service.Service) {
		service.Handle(s, func(context.Context, session.Identity, *testpb.Score) error {
			time.Sleep(time.Second)
			return nil
		})
	}, service.Config{})
}}

func (s *trip) keepBusy(p *tactustest.Player) {
	must(s.t, p.Send(&testpb.Score{}))
	s.Advance(period)
}

func TestAWorldThatEndsAtOnceStillHandsOverItsPlayers(t *testing.T) {
	for name, c := range map[string]struct{ arena, cave script }{
		"to a quick world":   {},
		"to a slow world":    {cave: slowToStart},
		"with a busy player": {arena: script{kit: withSlowService}},
	} {
		t.Run(name, func(t *testing.T) {
			travel(t, c.arena, c.cave, func(t *testing.T, s *trip) {
				ann, bob := s.Join("arena", "Ann"), s.Join("arena", "Bob")
				told := diary(ann)
				s.keepBusy(ann)
				s.inTick(func(g *game) {
					expect(t, "Transfer", g.transfer(anyCave, lamp, "Ann"), nil)
					g.End("The match has begun")
				})
				s.expectIn("cave", ann)
				s.expectIn("", bob)
				expectEvents(t, told.seen(""), "view of cave")
				expectEvents(t, s.seen("leave"), "leave Ann: transferred", "leave Bob: world_ended")
				s.expectGauges(2, 1, 1)
			})
		})
	}
}

func TestAPlayerFollowsATransferThatOutlastsItsWorld(t *testing.T) {
	travel(t, script{}, script{start: func(*game) { time.Sleep(12 * time.Second) }}, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		told := diary(ann)
		s.inTick(func(g *game) {
			expect(t, "Transfer", g.transfer(anyCave, lamp, "Ann"), nil)
			g.End("Over")
		})
		s.Advance(12 * time.Second)
		s.expectIn("cave", ann)
		expectEvents(t, told.seen(""), "left: world_ended", "view of cave")
		s.expectGauges(1, 1, 1)
	})
}

func TestAPortalThatTriesInEveryTickTransfersOnce(t *testing.T) {
	travel(t, script{kit: withSlowService}, script{}, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		s.keepBusy(ann)
		s.game().script.update = func(g *game) { _ = g.transfer(session.Target{Kind: "cave", New: true}, lamp, "Ann") }
		s.Advance(500 * time.Millisecond)
		expect(t, "on the way", s.game().player("Ann").Transferring(), true)
		s.expectIn("cave", ann)
		expectEvents(t, s.cave.seen("arrive", "leave"), "arrive [Ann] from arena with lamp")
	})
}

func TestAPlayerWhoLeavesDuringATransferIsNotDraggedAlong(t *testing.T) {
	travel(t, script{}, slowToStart, func(t *testing.T, s *trip) {
		ann, bob, cy := s.Join("arena", "Ann"), s.Join("arena", "Bob"), s.Join("arena", "Cy")
		s.transfer(anyCave, lamp, "Ann", "Bob", "Cy")
		must(t, bob.Leave())
		cy.Close()
		s.expectIn("cave", ann)
		s.expectIn("", bob)
		s.Advance(30 * time.Second)
		expectEvents(t, s.cave.seen("arrive", "leave"), "arrive [Ann Bob Cy] from arena with lamp", "leave Bob: left", "leave Cy: lost")
		s.expectNobodyLeft(ann, bob)
	})
}

func TestATransferWhoseWorldEndsFirstGetsAFreshOne(t *testing.T) {
	cave := script{world: oneStanding, update: func(g *game) {
		if g.Address().Key == "1" && g.Tick() == 30 {
			endSlowly(g)
		}
	}}
	travel(t, script{}, cave, func(t *testing.T, s *trip) {
		ann := s.Join("arena", "Ann")
		s.Advance(time.Second)
		s.inTick(func(g *game) { expect(t, "Transfer", g.transfer(anyCave, lamp, "Ann"), nil) })
		s.expectIn("cave", ann)
		expectEvents(t, s.cave.seen("st", "join"), "start", "stop, final: true", "start", "join Ann")
	})
}

func TestGroupsThatRaceFillWorldsAndAreNeverSplit(t *testing.T) {
	for name, c := range map[string]struct {
		to        session.Target
		occupancy string
		failures  int
	}{
		"for any world": {anyCave, "[0 4 4 4]", 0},
		"for one world": {session.Target{Kind: "cave", Key: "1"}, "[8 4]", 4},
	} {
		t.Run(name, func(t *testing.T) {
			travel(t, script{}, script{world: world.Config{Standing: 1, Capacity: 5}}, func(t *testing.T, s *trip) {
				for i := range 12 {
					s.Join("arena", fmt.Sprint(i))
				}
				s.inTick(func(g *game) {
					for i := range 6 {
						expect(t, "Transfer", g.transfer(c.to, lamp, fmt.Sprint(2*i), fmt.Sprint(2*i+1)), nil)
					}
				})
				s.Advance(time.Second)
				expect(t, "occupancy", s.occupancy(), c.occupancy)
				expect(t, "failures", len(s.seen("failed")), c.failures)
				expect(t, "a single player's world", s.enter(anyCave), "1")
			})
		})
	}
}

func TestATransferStartsOneWorldThoughItsSenderStalls(t *testing.T) {
	arena := script{note: func(g *game, p *world.Player, _ *testpb.Note) error {
		time.Sleep(2 * period) // the next tick is now ahead of the directory's answer
		g.next = func() { time.Sleep(1100 * time.Millisecond) }
		return g.Transfer(session.Target{Kind: "cave", Private: true}, nil, p)
	}}
	travel(t, arena, script{}, func(t *testing.T, s *trip) {
		must(t, s.Join("arena", "Ann").Send(new(testpb.Note)))
		s.Advance(3 * time.Second)
		expectEvents(t, s.cave.seen("start", "join"), "start", "join Ann")
	})
}
