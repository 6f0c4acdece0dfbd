package arena

import (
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
	before := heapAndStacks()
	server := startServer(b, find(b, "rooms"), world.Config{TickRate: rate, Standing: worlds})

	start := server.Stats()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	end := server.Stats()
	b.ReportMetric(float64(end.Ticks-start.Ticks)/worlds/b.Elapsed().Seconds(), "Hz")
	b.ReportMetric(float64(end.DroppedTicks-start.DroppedTicks), "dropped-ticks")
	b.ReportMetric((heapAndStacks()-before)/worlds/1024, "KiB/world")
}

func find(b *testing.B, name string) Scenario {
	s, err := Find(name)
	must(b, err)
	return s
}

// startServer returns a server that runs until the benchmark ends.
func startServer(b *testing.B, s Scenario, config world.Config) *tactus.Server {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.AddWorld(s.Name, s.newGame, config)
	ready, stopped := make(chan struct{}), make(chan error)
	server.OnReady(func(tactus.Listening) { close(ready) })
	go func() { stopped <- server.Serve(b.Context()) }()
	select {
	case <-ready:
	case err := <-stopped:
		b.Fatal(err)
	}
	b.Cleanup(func() { must(b, <-stopped) })
	return server
}

func heapAndStacks() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapInuse + m.StackInuse)
}
