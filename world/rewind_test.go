package world_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestAsSeenByGivesWhatThePlayerSawWithinTheWindow(t *testing.T) {
	var seen, present, own uint32
	arena{bodies: bodyConfig{Rewind: 300 * ms}, declare: func(g *game) {
		world.Handle(g.World, func(p *world.Player, shot *testpb.Command) error {
			seen, present = g.bodies.AsSeenBy(p, shot.Target).Hp, g.bodies.Get(shot.Target).Hp
			own = g.bodies.AsSeenBy(p, g.bodies.IDOf(p)).Hp
			return nil
		})
	}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		ann, target := g.join(s, "Ann"), g.spawn("target", 0)
		g.bodies.SpawnFor(ann.onServer, &testpb.Body{})
		g.update = func() {
			for _, body := range g.bodies.All() {
				body.Hp++
			}
		}
		shoot := func(latency time.Duration) (drawn uint32) {
			ann.SetLink(tactustest.Link{Latency: latency})
			s.Advance(2 * time.Second)
			drawn = ann.bodies.Get(target).Hp
			check(t, "the error", ann.Send(&testpb.Command{Target: target}), nil)
			s.Settle()
			return drawn
		}

		drawn := shoot(100 * ms)
		check(t, "the target", seen, drawn)
		check(t, "that the target has moved on", present >= drawn+12, true)
		check(t, "the player's own body", own, present)

		shoot(400 * ms)
		check(t, "the ticks rewound beyond the window", present-seen, 18)
		check(t, "an entity that does not exist", g.bodies.AsSeenBy(ann.onServer, 99), nil)
	})
}
