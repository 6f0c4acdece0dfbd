// Package saving_test has what saving costs, and what a crash leaves, on each engine.
package saving_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/localdb/localdbtest"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/world"
)

type (
	gold  = testpb.Item  // of its weight
	order = testpb.Score // to pay one gold so many times
)

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

var engines = []string{"sqlite", "postgres"}

// locate returns where an empty store is.
func locate(tb testing.TB, engine string) string {
	if engine == "sqlite" {
		return filepath.Join(tb.TempDir(), "game.db")
	}
	return localdbtest.Postgres(tb, "--fsync=on").URL
}

func open(tb testing.TB, location string) store.Store {
	s, err := anystore.Open(tb.Context(), location)
	must(tb, err)
	return s
}

// meter counts what the game saves.
type meter struct {
	store.Store
	bytes, worldSaves atomic.Int64
}

func (m *meter) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	size := len(record.Data) + len(strings.Join(record.Drop, ""))
	for _, row := range record.Put {
		size += len(row.Key) + len(row.Value)
	}
	err := m.Store.Save(ctx, name, epoch, record)
	if m.bytes.Add(int64(size)); err == nil && strings.HasPrefix(name, "world/") {
		m.worldSaves.Add(1)
	}
	return err
}

// bank is a game of mines, which are worlds of resting entities, and of wallets. Mines and wallets pay on order.
type bank struct {
	entities int
	mines    world.Config
	payee    func(i uint32) world.Address
	paid     atomic.Int64
}

func wallet(i uint32) world.Address { return world.Address{Kind: "wallet", Key: strconv.Itoa(int(i))} }

var mine = world.Address{Kind: "mine", Key: "1"}

// game is a world's Start and Update.
type game struct {
	world.UpdateFunc
	start func()
}

func (g game) Start() error {
	g.start()
	return nil
}

func (b *bank) setup(s *tactus.Server) {
	pay := func(send func(world.Address, *gold), o *order) {
		for i := range o.GetPoints() {
			send(b.payee(i), &gold{Weight: 1})
		}
	}
	s.AddService("wallet", func(s *service.Service) {
		held := service.NewState[*gold](s)
		service.Receive(s, func(_ context.Context, g *gold) error {
			held.Weight += g.GetWeight()
			b.paid.Add(1)
			return nil
		})
		service.ReceiveQuestion(s, func(_ context.Context, o *order) (*gold, error) {
			held.Weight--
			pay(func(to world.Address, g *gold) { s.SendDurable(to, g) }, o)
			return held, nil
		})
	}, service.Config{})
	s.AddWorld("mine", func(w *world.World) world.Game {
		veins := world.NewTable(w, "veins", world.TableConfig[*gold]{})
		world.Receive(w, func(o *order) error {
			for _, vein := range veins.All() {
				vein.Weight -= int64(o.GetPoints())
				break
			}
			pay(func(to world.Address, g *gold) { w.SendDurable(to, g) }, o)
			return nil
		})
		return game{func(time.Duration) {}, func() {
			for range b.entities {
				veins.Spawn(&gold{Name: "vein", Weight: 1000})
			}
		}}
	}, b.mines)
}

// serve runs a server in real time, until stop is called or the test ends.
func serve(tb testing.TB, records store.Store, setup func(*tactus.Server)) (s *tactus.Server, stop func()) {
	s = tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: records, Log: slog.New(slog.DiscardHandler)})
	setup(s)
	ctx, cancel := context.WithCancel(tb.Context())
	ready, done := make(chan struct{}), make(chan error, 1)
	s.OnReady(func(tactus.Listening) { close(ready) })
	go func() { done <- s.Serve(ctx) }()
	select {
	case <-ready:
	case err := <-done:
		tb.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		must(tb, <-done)
	})
	tb.Cleanup(stop)
	return s, stop
}
