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
	"github.com/tactus-go/tactus/world"
)

// newDepot returns a saved rig whose rooms and desks note the items that they take, and those
// that bounce. A command has a desk, which has no state, send an item to the room with that key.
func newDepot() *rig {
	r := (&rig{deskConfig: service.Config{IdleTimeout: time.Second}}).saved()
	take := func(who string, i *item) error {
		if i.GetName() == "junk" {
			return service.Refuse("No junk")
		}
		r.note("%s took %s", who, i.GetName())
		return nil
	}
	bounced := func(from world.Address, i *item, cause *session.Error) {
		r.note("%s back from %s: %s", i.GetName(), from.Kind, cause.Code)
	}
	r.room = func(w *world.World) {
		world.Receive(w, func(i *item) error { return take("room", i) })
		world.OnBounce(w, func(i *item, cause *session.Error) error { bounced(w.Sender(), i, cause); return nil })
	}
	r.desk = func(s *service.Service) {
		service.Receive(s, func(_ context.Context, i *item) error { return take("desk", i) })
		service.OnBounce(s, func(_ context.Context, i *item, cause *session.Error) error {
			bounced(s.Sender(), i, cause)
			return nil
		})
		service.Receive(s, func(_ context.Context, c *command) error {
			if s.SendDurable(world.Address{Kind: "room", Key: c.GetName()}, &item{Name: "gem"}); c.GetTarget() != 0 {
				return errors.New("second thoughts")
			}
			return nil
		})
	}
	return r
}

func (r *rig) ship(from, to world.Address, name string) {
	r.in(from, func(w *world.World) { w.SendDurable(to, &item{Name: name}) })
}

func TestADurableSendBringsTheSaveForwardAndWaitsForIt(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		r.store.once("save world", mishap{delay: 5 * time.Second})
		r.ship(room1, desk, "gem")
		r.Advance(5 * time.Second)
		r.expect()
		r.Advance(200 * time.Millisecond)
		r.expect("desk took gem")

		r.store.once("save world", mishap{fails: true})
		r.ship(room1, room2, "ring")
		r.Advance(time.Second)
		r.expect()
		r.Advance(time.Minute)
		r.expect("room took ring")
		r.expectServices(0)
		r.expectNoRecords()
		r.expectEmptyLedgers()
	})
}

func TestACrashBeforeTheSaveUnsendsADurableMessageAndOneAfterItDoesNot(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		r.ship(room1, desk, "unsaved")
		r.Crash()
		r.Start()
		r.store.always("claim service", mishap{fails: true})
		r.ship(room1, desk, "saved")
		r.Advance(time.Second)
		r.Crash()
		r.store.misbehave(nil)
		r.Start()
		r.Advance(time.Minute)
		r.expect("desk took saved")
	})
}

func TestARepeatAfterACrashHasNoSecondEffect(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		r.store.once("save service", mishap{delay: time.Second})
		r.ship(room1, desk, "gem")
		r.Advance(500 * time.Millisecond)
		r.store.always("save world", mishap{fails: true}) // the sender cannot save that it has its receipt
		r.Advance(5 * time.Second)
		r.Crash()
		r.store.misbehave(nil)
		r.Start()
		r.Advance(time.Minute)
		r.expect("desk took gem")
		r.expectNoRecords()
	})
}

func TestAFailedReceiverIsTriedAgainUnderTheSameID(t *testing.T) {
	r := &rig{allowPanics: true}
	ids, attempts := map[string]bool{}, 0
	r.desk = func(s *service.Service) {
		service.Receive(s, func(context.Context, *item) error {
			ids[s.DeliveryID()] = true
			switch attempts++; attempts {
			case 1:
				panic("boom")
			case 2:
				return errors.New("trouble")
			case 3:
				return &session.Error{Code: session.Busy, Reason: "Another service is busy"}
			}
			return nil
		})
	}
	r.saved().run(t, func(t *testing.T) {
		r.ship(room1, desk, "gem")
		r.Advance(time.Minute)
		if attempts != 4 || len(ids) != 1 || ids[""] || r.Stats().FailedHandlers != 3 {
			t.Errorf("%d attempts had the ids %v, and %d were counted as failed", attempts, ids, r.Stats().FailedHandlers)
		}
	})
}

func TestARefusedOrUndeliverableMessageBouncesOnce(t *testing.T) {
	r := newDepot()
	r.more = func(s *tactus.Server) { s.AddService("deaf", func(*service.Service) {}, service.Config{}) }
	r.run(t, func(*testing.T) {
		for want, send := range map[string]func(){
			"junk back from desk: refused":       func() { r.ship(room1, desk, "junk") },
			"junk back from room: refused":       func() { r.ship(room1, room2, "junk") },
			"gem back from deaf: unhandled":      func() { r.ship(room1, world.Address{Kind: "deaf"}, "gem") },
			"gem back from attic: unknown_world": func() { r.ship(room1, world.Address{Kind: "attic"}, "gem") },
			"gem back from room: unknown_world":  func() { r.send(desk, &command{Name: nowhere.Key}) },
		} {
			send()
			r.Advance(20 * time.Second)
			r.expect(want)
		}
		r.Advance(time.Minute)
		r.expectNoRecords()
		r.expectEmptyLedgers()
	})
}

func TestAFailedHandlerSendsNothingDurable(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		r.send(desk, &command{Name: room1.Key, Target: 1})
		r.send(desk, &command{Name: room1.Key})
		r.Advance(time.Minute)
		r.expect("room took gem")
	})
}

func TestAServiceWithoutStateSendsWhatItOwesAfterACrashOrAnAmbiguousSave(t *testing.T) {
	r := newDepot()
	r.run(t, func(*testing.T) {
		r.store.once("save service", mishap{fails: true, committed: true})
		r.send(desk, &command{Name: room1.Key})
		r.Advance(time.Minute)
		r.expect("room took gem")

		r.store.once("save service", mishap{fails: true, committed: true})
		r.send(desk, &command{Name: room1.Key})
		r.Crash()
		r.Start()
		r.Advance(time.Minute)
		r.expect("room took gem")
		r.expectNoRecords()
	})
}

func TestWhatOnStopSendsIsRetriedToo(t *testing.T) {
	r := (&rig{deskConfig: service.Config{IdleTimeout: time.Second}}).saved()
	r.desk = func(s *service.Service) {
		holding := false
		service.Receive(s, func(context.Context, *note) error { holding = true; return nil })
		s.OnStop(func(context.Context) error {
			if holding {
				s.SendDurable(world.Address{Kind: "post"}, &note{Text: "taken"})
			}
			return nil
		})
	}
	r.more = func(s *tactus.Server) { s.AddService("post", r.lively, service.Config{}) }
	r.run(t, func(*testing.T) {
		r.store.once("claim service/post", mishap{fails: true})
		r.send(desk, new(note))
		r.Advance(2 * time.Minute)
		r.expect("start ", "taken", "stop ")
		r.expectNoRecords()
	})
}

func TestNothingBouncesOffAWorldThatIsYetToBeRestored(t *testing.T) {
	r := newDepot()
	r.more = func(s *tactus.Server) {
		time.AfterFunc(time.Second, func() { s.Send(desk, &command{Name: room1.Key}) }) // as an HTTP handler might
	}
	r.store.once("active", mishap{delay: 2 * time.Second})
	r.run(t, func(*testing.T) {
		r.Advance(time.Minute)
		r.expect("room took gem")
	})
}

func TestABurstPastTheMailboxArrivesWhole(t *testing.T) {
	const count = 200
	r := (&rig{deskConfig: service.Config{MaxQueued: 32}}).saved()
	r.desk = func(s *service.Service) {
		total := service.NewState[*score](s)
		service.Receive(s, func(context.Context, *item) error { total.Points++; time.Sleep(time.Millisecond); return nil })
		service.ReceiveQuestion(s, func(context.Context, *note) (*score, error) { return total, nil })
	}
	r.run(t, func(t *testing.T) {
		r.in(room1, func(w *world.World) {
			for range count {
				w.SendDurable(desk, new(item))
			}
		})
		r.Advance(5 * time.Minute)
		if total, err := ask[*score](r.Server, desk, new(note)); total.GetPoints() != count {
			t.Errorf("%v of %d arrived: %v", total, count, err)
		}
		r.expectEmptyLedgers()
	})
}

func TestADurableSendNeedsAStoreAndAReceiverWithALedger(t *testing.T) {
	r := newDepot()
	r.server.Store, r.allowPanics = nil, true
	r.run(t, func(t *testing.T) {
		r.ship(room1, desk, "gem")
		r.ship(room2, world.Client("ann"), "gem")
		r.send(desk, &command{Name: room1.Key})
		r.expectLog("SendDurable needs a saved world", "SendDurable needs a store", "must go to a world or a service")
		if r.expect(); strings.Count(r.Log(), "panic: ") != 3 {
			t.Error("not every send panicked")
		}
	})
}
