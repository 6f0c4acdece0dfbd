package service_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

func TestASecondServerIsRefusedWhileTheFirstLivesAndNotAfterItsCrash(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		ann := r.Join("room", "Ann")
		r.store.misbehave(func(call string) mishap { r.note("%s", call); return mishap{} })
		_, err := startRival(t, r.store, r.setup)
		if !errors.Is(err, store.ErrHeld) || !strings.Contains(err.Error(), "stop that one first") {
			t.Errorf("the second server ended with %v", err)
		}
		r.expect() // it wrote nothing
		r.store.misbehave(nil)
		r.ship(room1, desk, "gem")
		r.Advance(time.Minute)
		r.expect("desk took gem")
		must(t, ann.Err())

		r.Crash()
		crashed := time.Now()
		r.Start()
		if waited := time.Since(crashed); waited > 0 {
			t.Errorf("the restart waited %v", waited)
		}
	})
}

func TestAServerTakesALostHoldAgain(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		r.store.dropHold()()
		r.Advance(time.Second)
		if _, err := startRival(t, r.store, r.setup); !errors.Is(err, store.ErrHeld) {
			t.Errorf("the second server ended with %v", err)
		}
		r.ship(room1, desk, "gem")
		r.Advance(time.Minute)
		r.expect("desk took gem")
		r.expectLog("lost its hold on the store")
	})
}

func TestAServerWhoseStoreAnotherHasHadStopsAndRepeatsNothing(t *testing.T) {
	for name, told := range map[string]bool{"told of its lost hold": true, "never told": false} {
		t.Run(name, func(t *testing.T) {
			r := newDepot()
			r.run(t, func(t *testing.T) {
				ann := r.Join("room", "Ann")
				ann.OnLeave(func(cause *session.Error) { r.note("Ann is told: %s", cause.Code) })
				r.store.always("claim service/desk", mishap{fails: true})
				r.ship(room1, desk, "gem")
				r.Advance(4 * time.Second)
				r.store.misbehave(nil)

				tell := r.store.dropHold()
				second, err := startRival(t, r.store, r.setup)
				must(t, err)
				if told {
					tell()
				}
				r.Advance(500 * time.Millisecond)
				must(t, second.stop())
				r.Advance(30 * time.Second)
				r.expect("desk took gem")
				if err := r.Shutdown(); err == nil || !strings.Contains(err.Error(), "another server has taken over the store") {
					t.Errorf("the first server ended with %v", err)
				}
			})
		})
	}
}

func TestAFencedSenderRepeatsNothing(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		r.store.always("claim service/desk", mishap{fails: true})
		r.ship(room1, desk, "gem")
		r.Advance(4 * time.Second)
		_, _, err := r.store.Claim(t.Context(), "world/room/1")
		must(t, err)
		r.store.always("claim world/room/1", mishap{fails: true})
		r.Advance(30 * time.Second)
		r.expect()
		r.store.misbehave(nil) // so it is restored
		r.Advance(30 * time.Second)
		r.expect("desk took gem")
	})
}

// rowless is a wrapper from before records had rows.
type rowless struct{ store.Store }

func (s rowless) Save(ctx context.Context, name string, epoch uint64, record store.Record) error {
	return s.Store.Save(ctx, name, epoch, store.Record{Data: record.Data, Active: record.Active})
}

// keyless is a wrapper that changes names, and has forgotten one of the reads.
type keyless struct{ store.Store }

func (s keyless) Get(ctx context.Context, name string, keys []string) ([]store.Row, error) {
	return s.Store.Get(ctx, "other/"+name, keys)
}

func TestAStoreThatDropsRowsIsRefusedAtTheStart(t *testing.T) {
	for _, lossy := range []store.Store{rowless{store.NewMemory()}, keyless{store.NewMemory()}} {
		new(rig).run(t, func(t *testing.T) {
			_, err := startRival(t, lossy, func(*tactus.Server) {})
			if err == nil || !strings.Contains(err.Error(), "must pass on every field of a Record") {
				t.Errorf("on a %T the server ended with %v", lossy, err)
			}
		})
	}
}

func TestNoKeyIsGivenOutTwiceByASeededKind(t *testing.T) {
	keysOf := func(t *testing.T) (keys []string) {
		r := (&rig{more: func(s *tactus.Server) {
			s.AddWorld("match", func(*world.World) world.Game { return world.UpdateFunc(nil) }, world.Config{Seed: 7, TickRate: 1})
		}}).saved()
		r.run(t, func(*testing.T) {
			for range 2 {
				keys = append(keys, r.open(session.Target{Kind: "match", New: true}).Key)
				r.Advance(15 * time.Second) // it ends, and leaves nothing behind
				r.restart()
			}
		})
		return keys
	}
	first, again := keysOf(t), keysOf(t)
	if first[0] == first[1] || first[0] != again[0] {
		t.Errorf("two runs on one store had the keys %q, and two on a new one %q", first, again)
	}
}

func TestTheLotsNameIsReserved(t *testing.T) {
	r := new(rig)
	r.run(t, func(t *testing.T) {
		_, err := startRival(t, store.NewMemory(), func(s *tactus.Server) { s.AddService("tactus.parked", func(*service.Service) {}, service.Config{}) })
		if err == nil || !strings.Contains(err.Error(), "reserved") {
			t.Errorf("the server ended with %v", err)
		}
	})
}

func TestAnEndedWorldWhoseDeleteIsFencedReleasesNoReceipt(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		at := r.open(session.Target{Kind: "room", New: true})
		r.store.once("delete world", mishap{delay: 2 * time.Second})
		r.in(at, func(w *world.World) { w.SendDurable(desk, &item{Name: "gem"}); w.End("Over") })
		r.Advance(time.Second)
		_, _, err := r.store.Claim(t.Context(), "world/"+at.Kind+"/"+at.Key) // a successor
		must(t, err)
		r.Advance(5 * time.Second)
		r.restart()
		r.Advance(time.Minute)
		r.expect("room ended", "desk took gem")
	})
}

func TestAnOustedServerSavesNotEvenWhatItsSuccessorHasYetToClaim(t *testing.T) {
	r := (&rig{desk: counter}).saved()
	r.run(t, func(t *testing.T) {
		_, err := ask[*score](r.Server, desk, &score{Points: 1})
		must(t, err)
		r.store.dropHold()
		second, err := startRival(t, r.store, r.setup)
		must(t, err)
		_, err = ask[*score](r.Server, desk, &score{Points: 10})
		total, _ := tactus.Ask[*score](t.Context(), second.Server, desk, new(score))
		if stopped := r.Shutdown(); err == nil || stopped == nil || total.GetPoints() != 1 {
			t.Errorf("the first server answered with %v, and ended with %v; the total is %v", err, stopped, total)
		}
		must(t, second.stop())
	})
}
