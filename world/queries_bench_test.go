package world_test

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

// BenchmarkWithin asks for about 8 entities, in tables of one density. In "still" that is all. In "flock" every
// entity asks for its neighbours and moves, tick after tick, so a query's share of the grid's upkeep counts too.
// Those two have NoKeptPointers, and "default" is "still" without.
func BenchmarkWithin(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		b.Run(fmt.Sprint("default/", count), func(b *testing.B) { newMeadow(b, count, false).askAnywhere(b) })
		b.Run(fmt.Sprint("still/", count), func(b *testing.B) { newMeadow(b, count, true).askAnywhere(b) })
		b.Run(fmt.Sprint("flock/", count), func(b *testing.B) {
			m := newMeadow(b, count, true)
			for b.Loop() {
				b.StopTimer()
				m.world.Tick(time.Time{}, 0)
				b.StartTimer()
				for _, e := range m.bodies.All() {
					m.ask(e.X, e.Y)
					e.X += m.random.Float32()*10 - 5
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/query")
		})
	}
}

type meadow struct {
	world  *sim.World
	bodies *world.Table[body]
	random *rand.Rand
	side   float32
}

func newMeadow(b *testing.B, count int, noKeptPointers bool) *meadow {
	m := &meadow{random: rand.New(rand.NewPCG(1, 0)), side: 100 * float32(math.Sqrt(float64(count)))}
	kind := &sim.Kind{Name: "arena", TickRate: 60, SnapshotRate: 60, NewGame: func(w *sim.World) sim.Game {
		m.bodies = world.NewTable((*world.World)(w), "bodies", bodyConfig{Position: flat, NoKeptPointers: noKeptPointers})
		return world.UpdateFunc(nil)
	}, EmptyTimeout: math.MaxInt64}
	var err error
	m.world, err = sim.New(sim.Config{Kind: kind, Log: slog.Default(), Counters: new(stats.Counters)})
	if err != nil || m.world.Start(time.Time{}) != nil {
		b.Fatal("the world does not start:", err)
	}
	for range count {
		m.bodies.Spawn(&testpb.Body{X: m.coordinate(), Y: m.coordinate()})
	}
	return m
}

func (m *meadow) coordinate() float32 { return m.random.Float32() * m.side }

func (m *meadow) ask(x, y float32) {
	for _, near := range m.bodies.Within(world.Point{X: x, Y: y}, 160) {
		near.Hp++
	}
}

func (m *meadow) askAnywhere(b *testing.B) {
	m.ask(0, 0)
	for b.Loop() {
		m.ask(m.coordinate(), m.coordinate())
	}
}
