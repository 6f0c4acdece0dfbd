//go:build unix

package arena

import (
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stored"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/sqlite"
)

// BenchmarkSavingField compares the CPU of a save of field into SQLite with that of a second of its ticks, without sockets.
func BenchmarkSavingField(b *testing.B) {
	records, err := sqlite.Open(filepath.Join(b.TempDir(), "field.db"))
	must(b, err)
	defer records.Close()
	epoch, _, err := records.Claim(b.Context(), "field")
	must(b, err)
	r := newRig(b, find(b, "field"), nil)
	var chain stored.Chain
	var marks sim.Marks
	var ticking, saving time.Duration
	for b.Loop() {
		for range TickRate {
			ticking += cpuOf(b, func() { r.serve(b) })
			r.answer(b)
		}
		saving += cpuOf(b, func() {
			if chain.MustFold() {
				marks = sim.Marks{}
			}
			head, changes := r.world.Changes(&marks)
			update, record := chain.Add(head, changes, r.world.Ledger()), store.Record{}
			size, err := update.Encode(&record, head)
			must(b, err)
			must(b, records.Save(b.Context(), "field", epoch, record))
			chain.Saved(size)
		})
	}
	b.ReportMetric(saving.Seconds()*1000/float64(b.N), "cpu-ms/save")
	b.ReportMetric(100*saving.Seconds()/ticking.Seconds(), "%-added")
}

func cpuOf(b *testing.B, work func()) time.Duration {
	var before, after syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	work()
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}
