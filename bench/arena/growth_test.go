package arena

import (
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/world"
)

// BenchmarkGrowth reports ratios of medians. Each iteration measures both sides in turn.
func BenchmarkGrowth(b *testing.B) {
	field, rooms := find(b, "field"), find(b, "rooms")

	b.Run("TenTimesTheNPCs", func(b *testing.B) {
		wider := field // the field's size is fixed, so the view shrinks to hold as many as before
		wider.NPCs, wider.Radius = 10*field.NPCs, field.Radius/float32(math.Sqrt(10))
		compareTicks(b, wider, field)
	})
	b.Run("TenTimesTheWorlds", func(b *testing.B) { compareTicks(b, rooms.Resize(10*rooms.Clients()), rooms) })
	b.Run("UnchangedToMarshalled", benchmarkUnchanged)
	b.Run("TwoCoresToOne", func(b *testing.B) {
		// More than two cores can keep up with.
		server := startServer(b, field, world.Config{TickRate: 1000, Standing: 64})
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		rate := func(cores int) float64 {
			runtime.GOMAXPROCS(cores)
			before, start := server.Stats().Ticks, time.Now()
			time.Sleep(time.Second / 2)
			return float64(server.Stats().Ticks-before) / time.Since(start).Seconds()
		}
		reportRatio(b, "×ticks", func() float64 { return rate(2) }, func() float64 { return rate(1) })
	})
	b.Run("OneWorldOnTwoCoresToOne", func(b *testing.B) {
		large := newRigs(b, field.Resize(1000))
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
		speed := func(cores int) float64 {
			runtime.GOMAXPROCS(cores)
			return 1 / large.playSecond()
		}
		reportRatio(b, "×speed", func() float64 { return speed(2) }, func() float64 { return speed(1) })
	})
}

func reportRatio(b *testing.B, unit string, above, below func() float64) {
	var tops, bottoms []float64
	for b.Loop() {
		tops, bottoms = append(tops, above()), append(bottoms, below())
	}
	slices.Sort(tops)
	slices.Sort(bottoms)
	b.ReportMetric(tops[len(tops)/2]/bottoms[len(bottoms)/2], unit)
	b.ReportMetric(0, "ns/op")
}

func compareTicks(b *testing.B, large, small Scenario) {
	larger, smaller := newRigs(b, large), newRigs(b, small)
	reportRatio(b, "×time", larger.playSecond, smaller.playSecond)
	b.ReportMetric(larger.release()/smaller.release(), "×memory")
}

// rigs is all the worlds of a scenario.
type rigs struct {
	b      *testing.B
	worlds []*rig
}

func newRigs(b *testing.B, s Scenario) *rigs {
	all := &rigs{b: b}
	for range s.Worlds {
		all.worlds = append(all.worlds, newRig(b, s, nil))
	}
	for range shifts {
		all.playSecond()
	}
	return all
}

// playSecond returns the seconds that the server's side took.
func (all *rigs) playSecond() float64 {
	var spent time.Duration
	for range TickRate {
		start := time.Now()
		for _, r := range all.worlds {
			r.serve(all.b)
		}
		spent += time.Since(start)
		for _, r := range all.worlds {
			r.answer(all.b)
		}
	}
	return spent.Seconds()
}

// release lets go of the worlds, and returns the bytes that the server's side held.
func (all *rigs) release() float64 {
	for _, r := range all.worlds {
		for _, p := range r.peers {
			p.copy, p.frames = nil, nil
		}
	}
	before := liveHeap()
	all.worlds = nil
	return before - liveHeap()
}

func liveHeap() float64 {
	var m runtime.MemStats
	runtime.GC() // the first collection only ages what is in pools
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// benchmarkUnchanged sets a whole tick of a frozen world against marshalling its entities.
func benchmarkUnchanged(b *testing.B) {
	r := newRig(b, Scenario{Name: "frozen", Players: 1, NPCs: 2000, Radius: 250}, nil)
	r.game.control.Get().FrozenBy = "the benchmark"
	all := &rigs{b, []*rig{r}}
	all.playSecond()

	var entities []*pb.Entity
	for _, e := range r.game.entities.All() {
		entities = append(entities, e)
	}
	buffer := make([]byte, 0, 1<<10)
	reportRatio(b, "×time", all.playSecond, func() float64 {
		start := time.Now()
		for range TickRate {
			for _, e := range entities {
				_, err := proto.MarshalOptions{}.MarshalAppend(buffer, e)
				must(b, err)
			}
		}
		return time.Since(start).Seconds()
	})
}
