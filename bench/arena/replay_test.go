package arena

import (
	"io"
	"testing"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/journal"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/replay"
)

// BenchmarkReplay replays and checks 30 s of one full world, from its file.
func BenchmarkReplay(b *testing.B) {
	const seconds = 30
	for _, scenario := range Scenarios() {
		b.Run(scenario.Name, func(b *testing.B) {
			dir := b.TempDir()
			folder, err := journal.OpenFolder(journal.Config{Dir: dir})
			must(b, err)
			r := newRig(b, scenario, func(key string) sim.Journal { return folder.NewWriter(key) })
			for range seconds * TickRate {
				r.serve(b)
				r.answer(b)
			}
			r.world.CloseRecording()
			folder.Close()

			server := tactus.New(tactus.Config{})
			Add(server, scenario, TickRate, "")
			for b.Loop() {
				must(b, replay.Main(b.Context(), server, []string{dir}, io.Discard))
			}
			b.ReportMetric(float64(b.N)*seconds/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
