package table_test

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/store/anystore"
)

var fewRows, manyRows = flag.Int("few", 100_000, "the rows of the smaller table"), flag.Int("many", 1_000_000, "the rows of the larger table")

// BenchmarkGrowth takes turns between two tables, each in a database of its own, and reports the ratio of their median times.
func BenchmarkGrowth(b *testing.B) {
	const index = "signed desc"
	for engine, locate := range map[string]func(*testing.B) string{
		"SQLite":     func(b *testing.B) string { return filepath.Join(b.TempDir(), "game.db") },
		"PostgreSQL": func(b *testing.B) string { return localdbtest.Postgres(b).URL },
	} {
		b.Run(engine, func(b *testing.B) {
			var tables [2]*fixture
			for i, rows := range []int{*fewRows, *manyRows} {
				s, err := anystore.Open(b.Context(), locate(b))
				must(b, err)
				b.Cleanup(func() { must(b, s.Close()) })
				tables[i] = newFixture(b, s, "service/board/all", index)
				tables[i].fill(rows)
			}
			compareSizes(b, "change", tables, nil, func(f *fixture, n int) {
				f.put(keyOf(n), &everything{Signed: -rand.Int32N(int32(f.Len()))})
				f.save()
			})
			compareSizes(b, "page", tables, nil, func(f *fixture, n int) {
				_, err := f.indexes[0].At(f.tb.Context(), min(n, f.Len()-20), 20)
				must(f.tb, err)
			})
			compareSizes(b, "first rank", tables, func(f *fixture) { f.restart(index) }, func(f *fixture, n int) {
				_, err := f.indexes[0].Find(f.tb.Context(), keyOf(n))
				must(f.tb, err)
			})
		})
	}
}

func compareSizes(b *testing.B, name string, tables [2]*fixture, prepare func(*fixture), do func(f *fixture, row int)) {
	b.Run(name, func(b *testing.B) {
		var took [2][]float64
		var reads, written [2]float64
		for b.Loop() {
			for i, f := range tables {
				f.tb, f.reads, f.written = b, 0, 0
				if prepare != nil {
					prepare(f)
				}
				began := time.Now()
				do(f, rand.IntN(f.Len()))
				took[i], reads[i], written[i] = append(took[i], time.Since(began).Seconds()), reads[i]+float64(f.reads), written[i]+float64(f.written)
			}
		}
		b.ReportMetric(0, "ns/op")
		median := func(i int) float64 { return slices.Sorted(slices.Values(took[i]))[b.N/2] }
		b.ReportMetric(median(1)/median(0), "ratio")
		for i, size := range []string{"few", "many"} {
			b.ReportMetric(median(i)*1e6, "µs/"+size)
			b.ReportMetric(reads[i]/float64(b.N), "reads/"+size)
			b.ReportMetric(written[i]/float64(b.N), "B/"+size)
		}
	})
}
