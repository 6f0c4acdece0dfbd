package server_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// laggingStore is slow to save one kind of world, so that the other's checkpoints run ahead.
type laggingStore struct {
	store.Store
	slowKind string
	crashes  atomic.Int32 // a save that one interrupts is lost
}

func (s *laggingStore) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	if before := s.crashes.Load(); strings.Contains(name, s.slowKind) {
		if time.Sleep(100 * time.Millisecond); s.crashes.Load() != before {
			return store.ErrFenced
		}
	}
	return s.Store.Save(ctx, name, epoch, record)
}

// caravan is a game in which a note sends everyone off with the world's gold.
type caravan struct {
	world.UpdateFunc
	*world.World
	gold *world.Single[*testpb.Score]
}

func caravanTo(to session.Target) func(*world.World) world.Game {
	return func(w *world.World) world.Game {
		c := &caravan{UpdateFunc: func(time.Duration) {}, World: w, gold: world.NewSingle[*testpb.Score](w, "gold", world.Public)}
		world.OnArrival(w, func(_ []*world.Player, gold *testpb.Score) error {
			c.gold.Get().Points += gold.Points
			return nil
		})
		world.Handle(w, func(_ *world.Player, gold *testpb.Score) error {
			c.gold.Get().Points = gold.Points
			return nil
		})
		world.Handle(w, func(*world.Player, *testpb.Note) error {
			defer c.gold.Get().Reset()
			return w.Transfer(to, c.gold.Get(), slices.Collect(w.Players())...)
		})
		w.OnTransferFailed(func(_ []*world.Player, gold proto.Message, _ *session.Error) {
			c.gold.Get().Points += gold.(*testpb.Score).Points
		})
		return c
	}
}

func TestACrashAtAnyMomentOfATransferLeavesTheGroupAndItsLoadTogether(t *testing.T) {
	for _, slowKind := range []string{"town", "mine"} {
		for name, to := range map[string]session.Target{"standing": {Kind: "mine", Key: "1"}, "new": {Kind: "mine", Private: true}} {
			t.Run("slow "+slowKind+"/"+name, func(t *testing.T) {
				ends := map[string]int{}
				for moment := time.Millisecond; moment < 600*time.Millisecond; moment += 70 * time.Millisecond {
					ends[crashDuringTransfer(t, slowKind, to, moment)]++
				}
				if ends["town"] == 0 || ends["mine"] == 0 {
					t.Errorf("the crashes must fall on both sides of the transfer, but it ended in %v", ends)
				}
			})
		}
	}
}

// crashDuringTransfer returns the kind of world in which the group ends up.
func crashDuringTransfer(t *testing.T, slowKind string, to session.Target, moment time.Duration) (kind string) {
	kit := tactustest.Config{Transport: client.WebSocket, Setup: func(s *tactus.Server) {
		s.AddWorld("town", caravanTo(to), world.Config{Standing: 1, TickRate: 20, CheckpointInterval: 50 * time.Millisecond})
		s.AddWorld("mine", caravanTo(to), world.Config{Standing: 1, TickRate: 20})
	}}
	lagging := &laggingStore{Store: store.NewMemory(), slowKind: slowKind}
	kit.Server.Store = lagging
	tactustest.Run(t, kit, func(t *testing.T, s *tactustest.Server) {
		ann, bob := s.Join("town", "Ann"), s.Join("town", "Bob")
		ann.SetFrameRate(5)
		bob.SetFrameRate(5)
		must(t, ann.Send(&testpb.Score{Points: 100}))
		s.Advance(500 * time.Millisecond)
		must(t, ann.Send(&testpb.Note{}))
		s.Advance(moment)
		lagging.crashes.Add(1)
		s.Crash()
		s.Start()
		s.Advance(4 * time.Second)

		at := fmt.Sprint("after a crash at ", moment, ", ")
		here := tactustest.GameOf[*caravan](ann)
		kind = here.Address().Kind
		expect(t, at+"Bob's world", keyOf(bob)+tactustest.GameOf[*caravan](bob).Address().Kind, keyOf(ann)+kind)
		expect(t, at+"players", s.Stats().Players, 2)
		expect(t, at+"the gold with them", here.gold.Get().Points, 100)
		must(t, bob.Leave())
		elsewhere := map[string]string{"town": "mine", "mine": "town"}[kind]
		must(t, bob.Join(session.Target{Kind: elsewhere}))
		expect(t, at+"the gold elsewhere", tactustest.GameOf[*caravan](bob).gold.Get().Points, 0)
	})
	return kind
}
