package service_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

// newShop returns a depot whose rooms send the desk a gem for a command, and may then end.
func newShop() *rig {
	r := newDepot()
	depot := r.room
	r.room = func(w *world.World) {
		depot(w)
		sell := func(c *command) *note {
			if w.SendDurable(desk, &item{Name: "gem"}); c.GetName() == "last" {
				w.End("Sold out")
			}
			return new(note)
		}
		world.HandleRequest(w, func(_ *world.Player, c *command) (*note, error) { return sell(c), nil })
		world.HandleRequest(w, func(_ *world.Player, n *note) (*note, error) { return n, nil })
		world.ReceiveQuestion(w, func(c *command) (*note, error) { return sell(c), nil })
	}
	return r
}

func TestAReplyThatConfirmsADurableSendSurvivesACrash(t *testing.T) {
	for name, buy := range map[string]func(*rig) error{
		"to a request": func(r *rig) error {
			_, err := tactustest.Request[*note](r.Join("room", "Ann"), new(command))
			return err
		},
		"from a world that ends with it": func(r *rig) error {
			_, err := tactustest.Request[*note](r.Join("room", "Ann"), &command{Name: "last"})
			return err
		},
		"to a question": func(r *rig) error {
			_, err := ask[*note](r.Server, room1, new(command))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newShop()
			r.run(t, func(t *testing.T) {
				r.store.always("claim service/desk", mishap{fails: true})
				must(t, buy(r))
				r.Crash()
				r.trace = nil
				r.store.misbehave(nil)
				r.Start()
				r.Advance(time.Second)
				r.expect("desk took gem")
			})
		})
	}
}

func TestOnlyTheReplyThatNeedsASaveWaitsForItAndNotForEver(t *testing.T) {
	r := newShop()
	r.run(t, func(t *testing.T) {
		ann := r.Join("room", "Ann")
		r.store.always("save world", mishap{fails: true})
		must(t, r.Await(func(ctx context.Context) error {
			bought := make(chan error)
			go func() {
				_, err := client.Request[*note](ctx, ann.Client, new(command))
				bought <- err
			}()
			time.Sleep(time.Second)
			_, err := client.Request[*note](ctx, ann.Client, new(note))
			r.note("echoed")
			expectRefusal(t, <-bought, session.Timeout, "may or may not take effect")
			r.note("gave up")
			return err
		}))
		r.store.misbehave(nil)
		must(t, ann.Leave())
		r.Advance(2 * time.Second)
		r.expect("echoed", "gave up", "desk took gem")
	})
}

func TestWhatIsSentWhenSavedWaitsForTheSaveAndIsUndoneWithItsHandler(t *testing.T) {
	r := (&rig{
		desk: func(s *service.Service) {
			total := service.NewState[*score](s)
			service.Receive(s, func(_ context.Context, c *command) error {
				total.Points++
				if s.SendWhenSaved(world.Client(c.GetName()), total); c.GetTarget() != 0 {
					return errors.New("second thoughts")
				}
				return nil
			})
		},
	}).saved()
	r.run(t, func(*testing.T) {
		ann := r.connect("Ann")
		client.Handle(ann.Client, func(s *score) { r.note("%d", s.GetPoints()) })
		id := ann.Identity().ID
		r.send(desk, &command{Name: id, Target: 1})
		r.store.once("save service", mishap{fails: true})
		r.send(desk, &command{Name: id})
		r.store.always("save", mishap{delay: 2 * time.Second})
		r.send(desk, &command{Name: id})
		r.in(room1, func(w *world.World) { w.SendWhenSaved(world.Client(id), &score{Points: 7}) })
		r.Advance(1900 * time.Millisecond)
		r.expect()
		r.Advance(time.Second)
		r.expect("1", "7")
	})
}
