package arena

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/world"
)

// BenchmarkIdleWorlds runs 1,000 empty rooms at 20 Hz on one core, for a second of real time in each iteration.
func BenchmarkIdleWorlds(b *testing.B) {
	const worlds, rate = 1000, 20
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	rooms, err := Find("rooms")
	must(b, err)
	before := heapAndStacks()

	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.AddWorld(rooms.Name, rooms.newGame, world.Config{TickRate: rate, Standing: worlds})
	ready, stopped := make(chan struct{}), make(chan error)
	server.OnReady(func(tactus.Listening) { close(ready) })
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	go func() { stopped <- server.Serve(ctx) }()
	select {
	case <-ready:
	case err := <-stopped:
		b.Fatal(err)
	}

	start := server.Stats()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	end := server.Stats()
	b.ReportMetric(float64(end.Ticks-start.Ticks)/worlds/b.Elapsed().Seconds(), "Hz")
	b.ReportMetric(float64(end.DroppedTicks-start.DroppedTicks), "dropped-ticks")
	b.ReportMetric((heapAndStacks()-before)/worlds/1024, "KiB/world")
	stop()
	must(b, <-stopped)
}

func heapAndStacks() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapInuse + m.StackInuse)
}
