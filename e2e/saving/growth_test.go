package saving_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// written returns the bytes that are saved during an act, once the bank's mine has been saved whole.
func written(t *testing.T, b *bank, act func(*tactustest.Server)) (bytes int64) {
	t.Helper()
	m := &meter{Store: store.NewMemory()}
	b.mines = world.Config{Standing: 1, TickRate: 2, CheckpointInterval: time.Second}
	tactustest.Run(t, tactustest.Config{Server: tactus.Config{Store: m}, Setup: b.setup}, func(_ *testing.T, s *tactustest.Server) {
		s.Advance(2 * time.Second)
		before := m.bytes.Load()
		act(s)
		bytes = m.bytes.Load() - before
	})
	return bytes
}

func oneWallet(uint32) world.Address { return wallet(0) }

func TestABurstOfDurableSendsWritesInProportion(t *testing.T) {
	for name, payee := range map[string]func(uint32) world.Address{
		"to one":  oneWallet,
		"to many": wallet,
		"parked":  func(uint32) world.Address { return world.Address{Kind: "mine", Key: "none"} },
	} {
		burst := func(n uint32) int64 {
			b := &bank{payee: payee}
			return written(t, b, func(s *tactustest.Server) {
				s.Send(wallet(1000), &order{Points: n})
				s.Advance(2 * time.Second)
				if arrived := b.paid.Load() + int64(s.Stats().Parked); arrived != int64(n) {
					t.Errorf("%s: %d of %d have arrived", name, arrived, n)
				}
			})
		}
		if small, large := burst(30), burst(300); large > 12*small {
			t.Errorf("%s: 30 sends write %d bytes, and 300 write %d", name, small, large)
		}
	}
}

func TestASendFromARestingWorldWritesWhatHasChanged(t *testing.T) {
	send := func(entities int) int64 {
		b := &bank{entities: entities, payee: oneWallet}
		return written(t, b, func(s *tactustest.Server) {
			s.Send(mine, &order{Points: 1})
			s.Until("it has arrived", func() bool { return b.paid.Load() == 1 })
		})
	}
	if small, large := send(200), send(2000); large > small*11/10 {
		t.Errorf("it writes %d bytes among 200 entities, and %d among 2,000", small, large)
	}
}

func TestAWorldInWhichNothingChangesWritesOnlyItsClock(t *testing.T) {
	if bytes := written(t, &bank{entities: 1000}, func(s *tactustest.Server) { s.Advance(10 * time.Second) }); bytes == 0 || bytes > 10*150 {
		t.Errorf("ten checkpoints took %d bytes", bytes)
	}
}
