package service_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// flakyRows fails one read of the parked messages.
type flakyRows struct {
	store.Store
	fail atomic.Bool
}

func (s *flakyRows) Rows(ctx context.Context, name string, r store.Range) ([]store.Row, error) {
	if strings.Contains(name, "parked") && s.fail.Swap(false) {
		return nil, errStore
	}
	return s.Store.Rows(ctx, name, r)
}

func TestTheLotOutlastsOneFailedRead(t *testing.T) {
	r, mended := newWorkshop(func(context.Context) error { return errBug })
	flaky := &flakyRows{Store: r.store}
	r.server.Store = flaky
	r.run(t, func(t *testing.T) {
		r.ship(room1, desk, "gem")
		r.Advance(2 * time.Minute)
		r.parked(1)
		must(t, r.Shutdown())
		flaky.fail.Store(true)
		mended.Store(true)
		r.Start()
		r.Advance(20 * time.Minute)
		r.expect("desk took gem from room")
		r.parked(0)
	})
}

func TestOneDamagedRowStopsNoOtherParking(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		must(t, r.Shutdown())
		epoch, data, err := r.store.Claim(t.Context(), "service/tactus.parked/")
		must(t, err)
		must(t, r.store.Save(t.Context(), "service/tactus.parked/", epoch, store.Record{Data: data, Active: true, Put: []store.Row{{Key: "parked/BAD-1", Value: []byte{0xff}}}}))
		r.Start()
		r.in(r.open(session.Target{Kind: "room", New: true}), func(w *world.World) { w.SendDurable(nowhere, new(note)); w.End("Over") })
		r.Advance(3 * time.Minute)
		r.expectWorlds(2)
		if err := r.Await(func(ctx context.Context) error { return r.DiscardParked(ctx, "BAD-1") }); err != nil {
			t.Errorf("discard: %v", err)
		}
	})
}

func TestASoundMessageIsNotStarvedByItsType(t *testing.T) {
	r, mended := newWorkshop(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	r.deskConfig.IdleTimeout = time.Minute
	r.run(t, func(t *testing.T) {
		defer mended.Store(true)
		r.in(room1, func(w *world.World) {
			for range 60 {
				w.SendDurable(desk, &item{Name: "gem"})
			}
			for range 10 {
				w.SendDurable(desk, &item{Name: "sound"})
			}
		})
		r.Advance(30 * time.Minute)
		all, _ := r.Parked(t.Context(), "", 0)
		for _, m := range all {
			if body, _ := r.ReadParked(t.Context(), m.ID); body.(*item).GetName() == "sound" {
				t.Errorf("after half an hour a sound message is parked, with the cause %q", m.Cause)
			}
		}
	})
}

func TestAnOperatorReturnsFromAServiceThatCannotStart(t *testing.T) {
	r := newDepot()
	depot := r.desk
	r.desk = func(s *service.Service) { depot(s); s.OnStart(func(context.Context) error { return errBug }) }
	r.run(t, func(*testing.T) {
		r.ship(room1, desk, "gem")
		r.Advance(2 * time.Minute)
		r.order(r.ReturnParked, r.parked(1)[0].ID)
		r.Advance(20 * time.Minute)
		r.expect("gem back from desk: refused")
	})
}

func TestASenderThatCannotStartPinsNoEndedWorld(t *testing.T) {
	r := newDepot()
	var broken atomic.Bool
	depot := r.desk
	r.desk = func(s *service.Service) {
		depot(s)
		s.OnStart(func(context.Context) error {
			if broken.Load() {
				return errBug
			}
			return nil
		})
	}
	r.run(t, func(*testing.T) {
		at := r.open(session.Target{Kind: "room", New: true})
		r.Advance(2 * time.Minute)
		r.store.always("save world", mishap{fails: true})
		r.send(desk, &command{Name: at.Key})
		r.Crash()
		r.store.misbehave(nil)
		broken.Store(true)
		r.Start()
		r.Advance(5 * time.Second)
		r.in(at, func(w *world.World) { w.End("Over") })
		r.Advance(10 * time.Minute)
		r.expectWorlds(2)
	})
}

func TestATransferToAnUnrestorableWorldIsParked(t *testing.T) {
	r := new(rig).saved()
	r.room = func(w *world.World) {
		world.OnArrival(w, func([]*world.Player, *item) error { return nil })
	}
	r.run(t, func(t *testing.T) {
		from, to := r.open(session.Target{Kind: "room", New: true}), r.open(session.Target{Kind: "room", New: true})
		ann := r.connect("Ann")
		must(t, r.Await(func(ctx context.Context) error {
			return ann.Client.Join(ctx, session.Target{Kind: "room", Key: from.Key})
		}))
		r.Advance(2 * time.Minute)
		name := "world/room/" + to.Key
		r.store.always("save "+name, mishap{fails: true})
		r.in(from, func(w *world.World) {
			for p := range w.Players() {
				_ = w.Transfer(session.Target{Kind: "room", Key: to.Key}, &item{Name: "gem"}, p)
			}
			w.End("Over")
		})
		r.Advance(15 * time.Second)
		r.Crash()
		ann.Close()
		r.store.misbehave(nil)
		epoch, _, err := r.store.Claim(t.Context(), name)
		must(t, err)
		must(t, r.store.Save(t.Context(), name, epoch, store.Record{Data: []byte("damaged"), Active: true}))
		r.Start()
		r.Advance(10 * time.Minute)
		r.expectWorlds(2)
		r.parked(1)
	})
}

func TestAnArrivalThatFailsHalfWayDuplicatesNothing(t *testing.T) {
	r := new(rig).saved()
	r.room = func(w *world.World) {
		world.OnArrival(w, func(_ []*world.Player, i *item) error { r.note("kept %s", i.GetName()); return errBug })
		world.Handle(w, func(p *world.Player, i *item) error { return w.Transfer(session.Target{Kind: "room", Key: "2"}, i, p) })
		w.OnTransferFailed(func(_ []*world.Player, carried proto.Message, _ *session.Error) {
			r.note("back %q", carried.(*item).GetName())
		})
	}
	r.run(t, func(t *testing.T) {
		must(t, r.Join("room", "Ann").Send(&item{Name: "gem"}))
		r.Advance(time.Second)
		r.expect("kept gem", `back ""`)
	})
}

func TestWhatBouncesIntoAnEndedWorldIsNotDeletedWithIt(t *testing.T) {
	r := newDepot()
	r.room = func(w *world.World) {
		chest := world.NewSingle[*score](w, "chest", world.Public)
		world.OnBounce(w, func(s *score, _ *session.Error) error { chest.Get().Points += s.GetPoints(); return nil })
	}
	r.run(t, func(*testing.T) {
		r.in(r.open(session.Target{Kind: "room", New: true}), func(w *world.World) { w.SendDurable(desk, &score{Points: 100}); w.End("Over") })
		r.Advance(time.Minute)
		r.expectNoRecords()
		r.parked(1)
	})
}
