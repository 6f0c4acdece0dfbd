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
func BenchmarkWithin(b *testing.B) {
	for _, count := range []int{1_000, 10_000, 100_000} {
		random, side := rand.New(rand.NewPCG(1, 0)), 100*float32(math.Sqrt(float64(count)))
		var bodies *world.Table[body]
		kind := &sim.Kind{Name: "arena", TickRate: 60, SnapshotRate: 60, NewGame: func(w *sim.World) sim.Game {
			bodies = world.NewTable((*world.World)(w), "bodies", bodyConfig{Position: flat, NoKeptPointers: true})
			return world.UpdateFunc(nil)
		}, EmptyTimeout: math.MaxInt64}
		w, err := sim.New(sim.Config{Kind: kind, Log: slog.Default(), Counters: new(stats.Counters)})
		if err != nil || w.Start(time.Time{}) != nil {
			b.Fatal("the world does not start:", err)
		}
		for range count {
			bodies.Spawn(&testpb.Body{X: random.Float32() * side, Y: random.Float32() * side})
		}
		ask := func(x, y float32) {
			for _, near := range bodies.Within(world.Point{X: x, Y: y}, 160) {
				near.Hp++
			}
		}
		b.Run(fmt.Sprint("still/", count), func(b *testing.B) {
			ask(0, 0)
			for b.Loop() {
				ask(random.Float32()*side, random.Float32()*side)
			}
		})
		b.Run(fmt.Sprint("flock/", count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				w.Tick(time.Time{}, 0)
				b.StartTimer()
				for _, e := range bodies.All() {
					ask(e.X, e.Y)
					e.X += random.Float32()*10 - 5
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/query")
		})
	}
}
