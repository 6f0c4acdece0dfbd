package world_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func position(b *testpb.Body) (x, y float32) { return b.X, b.Y }

func TestAPlayerSeesAroundWhatItFollowsOrLooksFrom(t *testing.T) {
	arena{bodies: bodyConfig{Position: position, ViewRadius: 100}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann := g.join(s, "Ann")
		view := func() string { s.Settle(); return ann.sees() }
		g.spawn("well", 100)
		g.spawn("mill", 1000)
		hawk := g.spawn("hawk", 950)
		check(t, "the view from nowhere", view(), "")

		g.bodies.SpawnFor(ann.onServer, &testpb.Body{Name: "Ann"})
		check(t, "the view from her body", view(), "well Ann")

		check(t, "what Follow says", []bool{ann.onServer.Follow(hawk), ann.onServer.Follow(99)}, []bool{true, false})
		check(t, "the view from the hawk", view(), "mill hawk Ann")

		g.bodies.Get(hawk).X = 150
		check(t, "the view once it has flown", view(), "well hawk Ann")

		g.bodies.Despawn(hawk)
		g.spawn("feather", 240)
		check(t, "the view from where it was", view(), "well Ann feather")

		ann.onServer.LookFrom(1000, 50)
		check(t, "the view from a point", view(), "mill Ann")
	})
}

func TestHysteresisKeepsAnEntityInViewButLetsNoneIn(t *testing.T) {
	arena{bodies: bodyConfig{Position: position, ViewRadius: 100, Hysteresis: 20}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, wolf := g.join(s, "Ann"), g.bodies.Get(g.spawn("wolf", 0))
		ann.onServer.LookFrom(0, 0)
		var seen []bool
		for _, wolf.X = range []float32{110, 99, 110, 121, 110} {
			s.Settle()
			seen = append(seen, ann.sees() == "wolf")
		}
		check(t, "when it is seen", seen, []bool{false, true, true, false, false})
	})
}

func TestAFilterDecidesForEachPlayerButNotOnItsOwnEntities(t *testing.T) {
	sameTeam := func(p *world.Player, _ world.ID, b *testpb.Body) bool { return p.Name() == fmt.Sprint(b.Team) }
	arena{bodies: bodyConfig{Filter: sameTeam}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		one, two := g.join(s, "1"), g.join(s, "2")
		scout := &testpb.Body{Name: "scout", Team: 1}
		g.bodies.Spawn(scout)
		g.bodies.SpawnFor(one.onServer, &testpb.Body{Name: "spy", Team: 2})
		s.Settle()
		check(t, "the views", []string{one.sees(), two.sees()}, []string{"scout spy", "spy"})

		scout.Team = 2
		s.Settle()
		check(t, "the views once the scout has changed sides", []string{one.sees(), two.sees()}, []string{"spy", "scout spy"})
	})
}

func TestAPanicInAFilterOrAPositionHidesOnlyThatEntity(t *testing.T) {
	trip := func(b *testpb.Body) bool {
		if b.Name == "bad" {
			panic("boom")
		}
		return true
	}
	for _, config := range []bodyConfig{
		{Filter: func(_ *world.Player, _ world.ID, b *testpb.Body) bool { return trip(b) }},
		{Position: func(b *testpb.Body) (x, y float32) { trip(b); return 0, 0 }},
	} {
		arena{bodies: config, panics: true}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
			ann := g.join(s, "Ann")
			g.spawn("bad", 0)
			g.spawn("good", 0)
			s.Settle()
			check(t, "the view", ann.sees(), "good")
			checkHolds(t, s.Log(), "boom", "table=bodies entity=1")
		})
	}
}

func TestEntitiesTakeTurnsWithinTheBandwidthAndThePlayersOwnGoesFirst(t *testing.T) {
	const bandwidth = 12_000
	arena{config: world.Config{Bandwidth: bandwidth}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		for range 200 {
			g.spawn("", 0)
		}
		ann := g.join(s, "Ann")
		own := g.bodies.SpawnFor(ann.onServer, &testpb.Body{})
		g.update = func() {
			for _, body := range g.bodies.All() {
				body.Hp = uint32(g.Tick())
			}
		}
		s.Advance(time.Second)
		before := ann.Stats().BytesReceived
		s.Advance(time.Second)

		if got := ann.Stats().BytesReceived - before; got < bandwidth*2/3 || got > bandwidth*11/10 {
			t.Errorf("Ann got %d bytes in a second", got)
		}
		for id, body := range ann.bodies.All() {
			if age := uint32(g.Tick()) - body.Hp; age > 15 || id == own && age > 1 {
				t.Errorf("body %d is %d ticks old", id, age)
			}
		}
		check(t, "the bodies in view", ann.bodies.Len(), 201)
	})
}
