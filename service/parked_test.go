package service_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

var errBug = errors.New("a bug")

// parked returns the parked messages, which must be so many, in the list and in the stats.
func (r *rig) parked(want int) []tactus.ParkedMessage {
	r.t.Helper()
	all, err := r.Parked(r.t.Context(), "", 0)
	if must(r.t, err); len(all) != want || r.Stats().Parked != want {
		r.t.Fatalf("%d messages are counted as parked, and want %d; the list is %+v", r.Stats().Parked, want, all)
	}
	return all
}

func (r *rig) expectParked(retrying, partly bool, cause string) (id string) {
	r.t.Helper()
	m := r.parked(1)[0]
	if m.Retrying != retrying || m.PartlyHandled != partly || !strings.Contains(m.Cause, cause) {
		r.t.Errorf("the parked message is %+v; want retrying %v, partly handled %v, and the cause %q", m, retrying, partly, cause)
	}
	r.expectLog("id=" + m.ID)
	return m.ID
}

func (r *rig) order(give func(context.Context, string) error, id string) {
	r.t.Helper()
	must(r.t, r.Await(func(ctx context.Context) error { return give(ctx, id) }))
	r.Advance(time.Second)
}

// newWorkshop returns a depot whose desk takes items only while it is mended, and until then calls fail.
func newWorkshop(fail func(context.Context) error) (*rig, *atomic.Bool) {
	r, mended := newDepot(), new(atomic.Bool)
	r.allowPanics = true
	r.desk = func(s *service.Service) {
		service.ReceiveQuestion(s, func(_ context.Context, n *note) (*note, error) { return n, nil })
		service.Receive(s, func(ctx context.Context, i *item) error {
			if !mended.Load() && i.GetName() != "sound" {
				return fail(ctx)
			}
			r.note("desk took %s from %s", i.GetName(), s.Sender().Kind)
			return nil
		})
	}
	return r, mended
}

func TestAMessageThatAServiceFailsOnIsParkedAndStillTried(t *testing.T) {
	for cause, fail := range map[string]func(context.Context) error{
		"a bug":             func(context.Context) error { return errBug },
		"panic: boom":       func(context.Context) error { panic("boom") },
		"deadline exceeded": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(cause, func(t *testing.T) {
			var attempts atomic.Int32
			r, mended := newWorkshop(func(ctx context.Context) error { attempts.Add(1); return fail(ctx) })
			r.run(t, func(t *testing.T) {
				r.in(r.open(session.Target{Kind: "room", New: true}), func(w *world.World) {
					w.SendDurable(desk, &item{Name: "gem"})
					w.End("Over")
				})
				r.Advance(2 * time.Minute)
				r.expect("room ended")
				r.expectWorlds(2)
				r.expectParked(true, false, cause)

				r.Crash()
				r.Start()
				attempts.Store(0)
				r.Advance(20 * time.Minute)
				if r.parked(1); attempts.Load() < 4 || attempts.Load() > 10 {
					t.Errorf("it was tried %d times in 20 minutes", attempts.Load())
				}
				mended.Store(true)
				r.Advance(6 * time.Minute)
				r.expect("desk took gem from room")
				r.parked(0)
				r.expectNoRecords()
			})
		})
	}
}

func TestMessagesThatTimeOutLeaveTheirServiceTimeForOthers(t *testing.T) {
	r, mended := newWorkshop(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	r.run(t, func(t *testing.T) {
		defer mended.Store(true)
		r.in(room1, func(w *world.World) {
			for range 60 {
				w.SendDurable(desk, &item{Name: "gem"})
			}
		})
		r.Advance(2 * time.Minute)
		for _, m := range r.parked(60) {
			r.expectLog("id=" + m.ID + " ")
		}
		for range 10 {
			asked := time.Now()
			_, err := ask[*note](r.Server, desk, new(note))
			if must(t, err); time.Since(asked) > 10*time.Second {
				t.Errorf("a question waited %v", time.Since(asked))
			}
			r.Advance(7 * time.Second)
		}
	})
}

func TestAMessageForAHandlerThatHangsIsParkedAndTakesEffectOnce(t *testing.T) {
	var hung atomic.Bool
	r, _ := newWorkshop(func(context.Context) error {
		if hung.Swap(true) {
			return errors.New("it ran twice")
		}
		time.Sleep(5 * time.Minute)
		return nil
	})
	r.run(t, func(t *testing.T) {
		r.in(r.open(session.Target{Kind: "room", New: true}), func(w *world.World) {
			w.SendDurable(desk, &item{Name: "gem"})
			w.End("Over")
		})
		r.Advance(2 * time.Minute)
		r.expectWorlds(2)
		id := r.expectParked(true, false, "does not answer")
		r.order(r.ReturnParked, id) // too late: it is being handled
		r.Advance(10 * time.Minute)
		r.parked(0)
		r.expect("room ended")
		r.expectLog("a parked message was delivered")
		if strings.Contains(r.Log(), "ran twice") {
			t.Error("the handler ran twice")
		}
		r.expectEmptyLedgers()
	})
}

func TestAMessageThatAWorldFailsOnWaitsForAnOperator(t *testing.T) {
	var mended atomic.Bool
	r := newDepot()
	depot := r.room
	r.room = func(w *world.World) {
		depot(w)
		world.OnBounce(w, func(s *score, cause *session.Error) error {
			r.note("%d back from %s: %s", s.GetPoints(), w.Sender(), cause.Reason)
			return nil
		})
		world.Receive(w, func(s *score) error {
			if r.note("%d from %s", s.GetPoints(), w.Sender()); !mended.Load() {
				return errBug
			}
			return nil
		})
	}
	r.run(t, func(t *testing.T) {
		park := func(points uint32) string {
			mended.Store(false)
			r.in(room1, func(w *world.World) { w.SendDurable(room2, &score{Points: points}) })
			r.Advance(time.Second)
			r.expect(fmt.Sprint(points, " from room/1"))
			return r.expectParked(false, true, "may have had part of its effect: a bug")
		}
		id := park(1)
		r.restart()
		r.Advance(10 * time.Minute)
		r.expect()
		if m := r.parked(1)[0]; m.From != room1 || m.To != room2 || m.Type != "tactus.test.v1.Score" || time.Since(m.Since) < 10*time.Minute {
			t.Errorf("the parked message is %+v", m)
		}
		if body, err := r.ReadParked(t.Context(), " "+strings.ToLower(id)+"\r\n"); !proto.Equal(body, &score{Points: 1}) {
			t.Errorf("it reads as %v, %v", body, err)
		}
		r.order(r.ResendParked, id)
		r.expect("1 from room/1")
		r.expectParked(false, true, "a bug")
		mended.Store(true)
		r.order(r.ResendParked, id)
		r.expect("1 from room/1")

		r.order(r.ReturnParked, park(2))
		r.expect("2 back from room/2: The message was called back")
		id = park(3)
		r.order(r.DiscardParked, id)
		r.Advance(time.Minute)
		r.expect()
		r.parked(0)
		expectRefusal(t, r.Await(func(ctx context.Context) error { return r.ResendParked(ctx, id) }), session.Refused, "No parked message has the id")
		r.expectEmptyLedgers()
	})
}

func TestAnOperatorReturnsAMessageThatIsStillBeingTried(t *testing.T) {
	r, mended := newWorkshop(func(context.Context) error { return errBug })
	r.run(t, func(*testing.T) {
		r.ship(room1, desk, "gem")
		r.Advance(2 * time.Minute)
		r.order(r.ReturnParked, r.parked(1)[0].ID)
		mended.Store(true)
		r.Advance(10 * time.Minute)
		r.expect("gem back from desk: refused")
		r.parked(0)
	})
}

func TestARefusedMessageThatItsSenderCannotTakeBackIsParked(t *testing.T) {
	type build struct{ lacks, fails bool }
	var running build
	bounce := func(r *rig) error {
		if running.fails {
			return errBug
		}
		r.note("back")
		return nil
	}
	for name, c := range map[string]struct {
		from     world.Address
		build    build
		retrying bool
		cause    string
	}{
		"a world has no OnBounce":    {room1, build{lacks: true}, true, "no world.OnBounce"},
		"a service has no OnBounce":  {desk, build{lacks: true}, true, "no service.OnBounce"},
		"a world's OnBounce fails":   {room1, build{fails: true}, false, "taking it back failed, and may have had part"},
		"a service's OnBounce fails": {desk, build{fails: true}, true, "taking it back failed: a bug"},
	} {
		t.Run(name, func(t *testing.T) {
			r := new(rig).saved()
			r.room = func(w *world.World) {
				world.Receive(w, func(*item) error { return world.Refuse("No junk") })
				world.Receive(w, func(*note) error { w.SendDurable(room2, new(item)); return nil })
				if !running.lacks {
					world.OnBounce(w, func(*item, *session.Error) error { return bounce(r) })
				}
			}
			r.desk = func(s *service.Service) {
				service.Receive(s, func(context.Context, *note) error { s.SendDurable(room2, new(item)); return nil })
				if !running.lacks {
					service.OnBounce(s, func(context.Context, *item, *session.Error) error { return bounce(r) })
				}
			}
			running = c.build
			r.run(t, func(t *testing.T) {
				r.send(c.from, new(note))
				r.Advance(time.Minute)
				id := r.expectParked(c.retrying, !c.retrying, c.cause)
				must(t, r.Shutdown())
				running = build{}
				r.Start()
				if r.Advance(5 * time.Second); !c.retrying {
					r.expect()
					r.order(r.ReturnParked, id)
				}
				r.expect("back")
				r.parked(0)
			})
		})
	}
}

func TestAMessageOutlastsARollbackToABuildWithoutItsType(t *testing.T) {
	r, mended := newWorkshop(func(context.Context) error { return errBug })
	room, workshop := r.room, r.desk
	r.run(t, func(t *testing.T) {
		r.ship(room1, desk, "gem")
		r.Advance(3 * time.Second)
		must(t, r.Shutdown())
		r.room, r.desk = nil, func(*service.Service) {}
		r.Start()
		r.Advance(10 * time.Minute)
		r.expectParked(true, false, "Nothing here handles tactus.test.v1.Item")

		must(t, r.Shutdown())
		r.room, r.desk = room, workshop
		mended.Store(true)
		r.Start()
		r.Advance(5 * time.Second)
		r.expect("desk took gem from room")
		r.parked(0)
	})
}

func TestWhatAFailedTransferCarriedIsParkedUnlessItIsTakenBack(t *testing.T) {
	var hooked bool
	r := (&rig{allowPanics: true}).saved()
	r.room = func(w *world.World) {
		world.OnArrival(w, func(_ []*world.Player, i *item) error {
			if i.GetName() == "bomb" {
				panic("boom")
			}
			return world.Refuse("No junk")
		})
		world.Handle(w, func(p *world.Player, i *item) error { return w.Transfer(session.Target{Kind: "room", Key: "2"}, i, p) })
		if hooked {
			w.OnTransferFailed(func(players []*world.Player, carried proto.Message, cause *session.Error) {
				r.note("%d back with %q: %s", len(players), carried.(*item).GetName(), cause.Code)
			})
		}
	}
	r.run(t, func(t *testing.T) {
		ann := r.Join("room", "Ann")
		must(t, ann.Send(&item{Name: "junk"}))
		r.Advance(time.Second)
		r.expectParked(true, false, "no OnTransferFailed")
		ann.Close()
		r.Advance(time.Second)
		hooked = true
		r.restart()
		r.Advance(2 * time.Second)
		r.expect(`0 back with "junk": refused`)

		must(t, r.Join("room", "Bob").Send(&item{Name: "bomb"}))
		r.Advance(time.Second)
		r.expect(`1 back with "": internal`)
		id := r.expectParked(false, true, "boom")
		expectRefusal(t, r.Await(func(ctx context.Context) error { return r.ResendParked(ctx, id) }), session.Refused, "without its players")
		r.order(r.ReturnParked, id)
		r.expect(`0 back with "bomb": refused`)
	})
}

func TestParkedMessagesAreListedInPages(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		r.in(room1, func(w *world.World) {
			for range 25 {
				w.SendDurable(nowhere, new(note))
			}
		})
		r.Advance(2 * time.Second)
		seen := map[string]bool{}
		for after, pages := "", 0; pages < 3; pages++ {
			page, err := r.Parked(t.Context(), after, 10)
			must(t, err)
			for _, m := range page {
				seen[m.ID], after = true, m.ID
			}
		}
		if r.parked(25); len(seen) != 25 {
			t.Errorf("three pages had %d messages", len(seen))
		}
	})
}

func TestAPageOfParkedMessagesFollowsAnIDAsItWasPasted(t *testing.T) {
	r := newDepot()
	r.run(t, func(t *testing.T) {
		r.in(room1, func(w *world.World) {
			for range 3 {
				w.SendDurable(nowhere, new(note))
			}
		})
		r.Advance(2 * time.Second)
		all := r.parked(3)
		page, err := r.Parked(t.Context(), " "+strings.ToLower(all[0].ID)+"\r\n", 0)
		if must(t, err); !slices.Equal(page, all[1:]) {
			t.Errorf("got %+v\nwant %+v", page, all[1:])
		}
	})
}

func TestAParkedMessageIsNotGivenToABuildThatWouldMisreadIt(t *testing.T) {
	r, mended := newWorkshop(func(context.Context) error { return errBug })
	r.run(t, func(t *testing.T) {
		r.in(room1, func(w *world.World) { w.SendDurable(desk, &item{Name: "gem", Weight: 3}) })
		r.Advance(2 * time.Minute)
		id := r.parked(1)[0].ID
		must(t, r.Shutdown())

		// As if it had been parked by a build in which the weight was a sint64, which no byte shows.
		const lot = "service/tactus.parked/"
		parked, saved := new(storagepb.Parked), new(storagepb.Shape)
		rows, err := r.store.Rows(t.Context(), lot, store.Only("parked/"+id))
		must(t, errors.Join(err, proto.Unmarshal(rows[0].Value, parked), proto.Unmarshal(parked.GetShape(), saved)))
		saved.GetMessages()[0].GetFields()[1].Kind = uint32(protoreflect.Sint64Kind)
		parked.Shape = post.Pack(saved).GetValue()
		rows[0].Value = post.Pack(parked).GetValue()
		epoch, data, err := r.store.Claim(t.Context(), lot)
		must(t, errors.Join(err, r.store.Save(t.Context(), lot, epoch, store.Record{Data: data, Active: true, Put: rows})))

		mended.Store(true)
		r.Start()
		r.Advance(time.Minute)
		r.expect()
		r.expectParked(true, false, "Item.weight was sint64")
		if body, err := r.ReadParked(t.Context(), id); proto.MessageName(body) != "google.protobuf.Any" {
			t.Errorf("it reads as %v, %v", body, err)
		}
	})
}
