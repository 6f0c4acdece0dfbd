package saving_test

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/world"
)

// compare reports a figure at two sizes on each engine, and the second as a multiple of the first. Give -benchtime 1x.
func compare(b *testing.B, unit string, small, large int, measure func(b *testing.B, m *meter, size int) float64) {
	for _, engine := range engines {
		b.Run(engine, func(b *testing.B) {
			var figures [2]float64
			for b.Loop() {
				for i, size := range []int{small, large} {
					figures[i] = measure(b, &meter{Store: open(b, locate(b, engine))}, size)
					b.ReportMetric(figures[i], fmt.Sprint(unit, "@", size))
				}
			}
			b.ReportMetric(figures[1]/figures[0], "ratio")
		})
	}
}

func await(done func() bool) {
	for !done() {
		time.Sleep(time.Millisecond)
	}
}

func ask(b *testing.B, s *tactus.Server, of world.Address, o *order) {
	if _, err := tactus.Ask[*gold](b.Context(), s, of, o); err != nil {
		b.Error(err)
	}
}

// BenchmarkBurst has one handler pay many wallets, and counts the bytes until all is settled.
func BenchmarkBurst(b *testing.B) {
	compare(b, "B", 500, 5000, func(b *testing.B, m *meter, n int) float64 {
		bank := &bank{payee: wallet}
		s, stop := serve(b, m, bank.setup)
		defer stop()
		ask(b, s, wallet(1<<20), &order{Points: uint32(n)})
		await(func() bool { return bank.paid.Load() >= int64(n) })
		for before := int64(-1); before != m.bytes.Load(); time.Sleep(2 * time.Second) {
			before = m.bytes.Load()
		}
		return float64(m.bytes.Load())
	})
}

// BenchmarkSendFromARestingWorld counts the bytes of a payment among so many entities.
func BenchmarkSendFromARestingWorld(b *testing.B) {
	const sends = 50
	compare(b, "B/send", 2000, 20_000, func(b *testing.B, m *meter, n int) float64 {
		bank := &bank{entities: n, payee: oneWallet, mines: world.Config{Standing: 1, CheckpointInterval: time.Second}}
		s, stop := serve(b, m, bank.setup)
		defer stop()
		await(func() bool { return m.worldSaves.Load() > 0 })
		before := m.bytes.Load()
		for i := range int64(sends) {
			s.Send(mine, &order{Points: 1})
			await(func() bool { return bank.paid.Load() > i })
		}
		return float64(m.bytes.Load()-before) / sends
	})
}

// BenchmarkWalletAmongIdleWorlds takes the median time of a request, over two of the worlds' checkpoints. Shutdown must then save them all.
func BenchmarkWalletAmongIdleWorlds(b *testing.B) {
	compare(b, "µs", 0, 10_000, func(b *testing.B, m *meter, n int) float64 {
		bank := &bank{entities: 1, mines: world.Config{Standing: n, MaxWorlds: n, TickRate: 1}}
		s, stop := serve(b, m, bank.setup)
		await(func() bool { return m.worldSaves.Load() >= int64(n) })
		var times []time.Duration
		for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(7 * time.Millisecond) {
			began := time.Now()
			ask(b, s, wallet(0), new(order))
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), fmt.Sprint("p99-µs@", n))
		saves := m.worldSaves.Load()
		if stop(); m.worldSaves.Load()-saves < int64(n) || s.Stats().FailedSaves > 0 {
			b.Errorf("shutdown saved %d worlds, and %d saves failed", m.worldSaves.Load()-saves, s.Stats().FailedSaves)
		}
		return float64(times[len(times)/2].Microseconds())
	})
}

// BenchmarkWalletsAtOnce counts the changes that so many wallets commit.
func BenchmarkWalletsAtOnce(b *testing.B) {
	const seconds = 3
	compare(b, "changes/s", 1, 200, func(b *testing.B, m *meter, n int) float64 {
		s, stop := serve(b, m, new(bank).setup)
		defer stop()
		var changes atomic.Int64
		var wg sync.WaitGroup
		end := time.Now().Add(seconds * time.Second)
		for i := range uint32(n) {
			wg.Go(func() {
				for ask(b, s, wallet(i), new(order)); time.Now().Before(end); changes.Add(1) {
					ask(b, s, wallet(i), new(order))
				}
			})
		}
		wg.Wait()
		return float64(changes.Load()) / seconds
	})
}
