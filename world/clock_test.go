package world_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

func TestTheClockCountsTicksExactlyAndNotTheTimeLostInAStall(t *testing.T) {
	arena{}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		check(t, "the clock before the first tick", g.Now(), 0)
		g.update = func() {
			if g.Tick() == 1 {
				time.Sleep(505 * ms) // 24 ticks are dropped
			}
		}
		s.Advance(3400 * ms)
		check(t, "the tick", g.Tick(), 180)
		check(t, "the clock", g.Now(), 3*time.Second)
	})
}

func TestWallTimeIsWhenTheTickBegan(t *testing.T) {
	arena{config: world.Config{TickRate: 10}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
		began := time.Now()
		g.update = func() {
			time.Sleep(5 * ms)
			g.log("%v %v", g.WallTime().Sub(began), g.WallTime().Location())
		}
		s.Advance(250 * ms)
		check(t, "the times", g.events, []string{"100ms UTC", "200ms UTC"})
	})
}

func TestASeedRepeatsEachWorldsKeyAndRandomNumbers(t *testing.T) {
	type draw struct {
		key           string
		first, second uint64 // by world
	}
	drawWith := func(seed uint64) (d draw) {
		arena{config: world.Config{Seed: seed, Capacity: 1}}.run(t, func(_ *testing.T, s *tactustest.Server, g *game) {
			s.Join("arena", "Ann")
			other := tactustest.GameOf[*game](s.Join("arena", "Bob"))
			d = draw{other.Address().Key, g.Rand().Uint64(), other.Rand().Uint64()}
		})
		return d
	}
	differ := func(a, b draw) bool { return a.key != b.key && a.first != b.first && a.second != b.second }
	seeded := drawWith(7)
	check(t, "a second run", drawWith(7), seeded)
	check(t, "that two worlds differ", seeded.first != seeded.second, true)
	check(t, "that another seed differs", differ(drawWith(8), seeded), true)
	check(t, "that runs without a seed differ", differ(drawWith(0), drawWith(0)), true)
}

func TestSnapshotsGoAtTheirOwnRate(t *testing.T) {
	for _, c := range [][3]int{{0, 0, 60}, {20, 0, 20}, {60, 25, 25}} {
		arena{config: world.Config{TickRate: c[0], SnapshotRate: c[1]}}.run(t, func(t *testing.T, s *tactustest.Server, g *game) {
			body := new(testpb.Body)
			g.bodies.Spawn(body)
			g.update = func() { body.Hp++ }
			ann := g.join(s, "Ann")
			before := ann.Stats().Snapshots
			s.Advance(time.Second)
			check(t, "snapshots in a second", int(ann.Stats().Snapshots-before), c[2])
		})
	}
}
