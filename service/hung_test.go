package service_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/tactustest"
	"github.com/tactus-go/tactus/world"
)

//go:noinline
func hangUntil(release <-chan struct{}) { <-release }

// withHungDesk has Ann, who is in a room, wait in vain for the desk that all players share.
func withHungDesk(t *testing.T, test func(t *testing.T, r *rig, ann *tactustest.Player, release func())) {
	t.Helper()
	var released chan struct{}
	r := &rig{deskConfig: service.Config{Key: func(session.Identity, proto.Message) (string, error) { return desk.Key, nil }}}
	r.desk = func(s *service.Service) {
		service.HandleRequest(s, func(context.Context, session.Identity, *command) (*note, error) {
			hangUntil(released)
			return new(note), nil
		})
		service.HandleRequest(s, func(_ context.Context, from session.Identity, n *note) (*note, error) {
			r.note("desk serves %s", from.Name)
			return n, nil
		})
		service.ReceiveQuestion(s, func(_ context.Context, a *alarm) (*alarm, error) {
			r.note("desk answers %s", a.Name)
			return a, nil
		})
	}
	r.room = func(w *world.World) {
		world.OnAnswer(w, func(_, _ *alarm, _ error) error { return nil })
		world.HandleRequest(w, func(p *world.Player, i *item) (*item, error) {
			r.note("room serves %s", p.Name())
			return i, nil
		})
	}
	r.run(t, func(t *testing.T) {
		released = make(chan struct{})
		ctx, release := context.WithCancel(context.Background())
		context.AfterFunc(ctx, func() { close(released) })
		defer release()
		ann := r.Join("room", "Ann")
		must(t, ann.Send(new(command)))
		r.Advance(time.Second)
		test(t, r, ann, func() {
			release()
			r.Advance(time.Second)
		})
	})
}

func askRoom(p *tactustest.Player) error {
	_, err := tactustest.Request[*item](p, new(item))
	return err
}

func TestACallThatWaitsForAHungServiceIsWithdrawnAndItsPlayerGoesOn(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, _ *tactustest.Player, release func()) {
		bob := r.Join("room", "Bob")
		_, err := tactustest.Request[*note](bob, new(note))
		expectRefusal(t, err, session.Timeout, "took too long")
		must(t, askRoom(bob))

		r.Advance(2 * time.Second)
		_, err = tactustest.Request[*note](bob, new(note))
		expectRefusal(t, err, session.Busy, "too busy")
		release()
		r.expect("room serves Bob")
		_, err = tactustest.Request[*note](bob, new(note))
		must(t, err)
	})
}

func TestAQuestionThatWaitsForAHungServiceIsWithdrawnAtItsDeadline(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, _ *tactustest.Player, release func()) {
		for _, patience := range []time.Duration{time.Second, time.Hour} {
			r.in(room1, func(w *world.World) { w.Ask(desk, &alarm{Name: "a room within " + patience.String()}, patience) })
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			go func() {
				defer cancel()
				_, _ = tactus.Ask[*alarm](ctx, r.Server.Server, desk, &alarm{Name: "the server within " + patience.String()})
			}()
			r.Advance(time.Minute)
		}
		release()
		r.expect("desk answers a room within 1h0m0s", "desk answers the server within 1h0m0s")
	})
}

func TestPacketsWaitForTheirHungCallHoweverLongItTakes(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, ann *tactustest.Player, release func()) {
		must(t, errors.Join(ann.Send(new(item)), ann.Send(new(note))))
		r.Advance(time.Minute)
		r.expect()
		release()
		r.expect("room serves Ann", "desk serves Ann")
	})
}

func TestAPlayerWhoseCallHangsCanLeaveAndNoPacketOvertakesTheCall(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, ann *tactustest.Player, release func()) {
		ann.OnRefusal(func(cause *session.Error) { r.note("%s", cause.Code) })
		must(t, ann.Send(new(item)))
		must(t, ann.Leave())
		must(t, ann.Join(session.Target{Kind: "room"}))
		expectRefusal(t, askRoom(ann), session.Busy, "stuck")
		expectRefusal(t, r.Await(ann.Flush), session.Busy, "stuck")
		r.expect("timeout", "busy")

		release()
		must(t, askRoom(ann))
		r.expect("room serves Ann")
	})
}

func TestAPlayerWhoseCallHangsGivesUpItsSeatByClosingEvenBehindAFullLine(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, ann *tactustest.Player, _ func()) {
		for range 100 {
			must(t, ann.Send(new(item)))
		}
		r.Advance(15 * time.Second)
		ann.Close()
		r.Advance(time.Second)
		r.expect()
		if now := r.Stats(); now.Players != 0 || now.Sessions != 0 || now.Dropped["stalled"] != 100 {
			t.Errorf("%d players, %d sessions and %d stalled packets", now.Players, now.Sessions, now.Dropped["stalled"])
		}
	})
}

func TestANewSessionLeavesAnOldCallBehindAndGetsItsCredits(t *testing.T) {
	withHungDesk(t, func(t *testing.T, r *rig, ann *tactustest.Player, release func()) {
		for range 40 { // each leaves a call behind, and a session has fewer credits than that
			var err error
			must(t, errors.Join(ann.Send(new(note)), ann.Send(new(item))))
			r.Advance(10 * time.Millisecond)
			ann, err = r.Connect(client.Config{Name: "Ann", GuestKey: ann.GuestKey()})
			must(t, err)
		}
		must(t, askRoom(ann))
		r.expect("room serves Ann")
		if strings.Contains(r.Log(), "hangs") {
			t.Error("the new sessions waited for the old call")
		}
		r.Advance(10 * time.Second)
		release()
		must(t, askRoom(ann))
		r.expect("room serves Ann")
	})
}

func TestTheWatchdogLogsAHungServiceWithItsStackAndThenItsRecovery(t *testing.T) {
	withHungDesk(t, func(_ *testing.T, r *rig, _ *tactustest.Player, release func()) {
		r.Advance(12 * time.Second)
		r.expectLog("a service hangs", "service=desk/main", "in=tactus.test.v1.Command", "hangUntil")
		release()
		r.expectLog("a service that hung has recovered")
	})
}

func TestAServiceThatUsesAllOfEachTimeoutIsNotHung(t *testing.T) {
	linger := func(ctx context.Context) error {
		<-ctx.Done()
		return nil
	}
	r := &rig{desk: func(s *service.Service) {
		s.OnStart(linger)
		s.OnStop(linger)
		service.Receive(s, func(ctx context.Context, _ *note) error { return linger(ctx) })
	}}
	r.run(t, func(t *testing.T) {
		r.send(desk, new(note))
		r.send(desk, new(note))
		r.Advance(2 * time.Minute)
		r.expectServices(0)
		if strings.Contains(r.Log(), "hangs") {
			t.Error("the watchdog took it for hung")
		}
	})
}
