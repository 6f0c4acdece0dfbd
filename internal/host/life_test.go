package host_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/session"
)

func TestAStandingWorldWaitsForTheStoreAndStartsIfThatHasNothing(t *testing.T) {
	f := newWorld(t, sim.Config{Standing: true}, nil)
	f.Step(host.Begin{}).Expect("do:Load")
	eventtest.Equal(t, "whether it stands still", f.host.Still(), true)
	f.Step(host.Loaded{Epoch: 1}, tick).Expect("directory:Restored directory:Listed")
	f.gameWasTold("start update")
}

func TestAWorldThatCannotBeLoadedDoesNotStart(t *testing.T) {
	for name, c := range map[string]struct {
		err  error
		fate event.Fate
	}{
		"it has ended meanwhile": {nil, event.Gone},
		"the node stops":         {host.ErrUnloaded, event.Dormant},
		"its record is damaged":  {errBroke, event.Dormant},
	} {
		t.Run(name, func(t *testing.T) {
			f := newWorld(t, sim.Config{}, nil)
			f.Step(host.Begin{}, host.Loaded{Err: c.err}).Expect("do:Load directory:Ended")
			f.ended(c.fate)
			f.gameWasTold("")
		})
	}
}

func TestAFailedStartIsToldToTheProgramAndToThoseWhoJoin(t *testing.T) {
	f := newWorld(t, sim.Config{Standing: true}, nil)
	f.startErr = errBroke
	f.Step(host.Begin{}, host.Loaded{})
	eventtest.Equal(t, "whether the end has the game's error", errors.Is(f.ended(event.Dormant).Err, errBroke), true)
	eventtest.Equal(t, "the refusal", eventtest.One[event.Entered](f.Step(f.join(ann))).Refusal.Code, session.Internal)
}

func TestAWorldThatEndsTakesItsPlayersLastPacketsButNoJoin(t *testing.T) {
	f := withAnn(t)
	lastCall := eventtest.One[event.LastCall](f.Step(end, tick).Expect("directory:Listed ann:LastCall"))
	f.gameWasTold("stop:true")
	f.Step(f.join(bob))
	f.refused(event.ErrTooLate)
	f.Step(&event.Frame{Session: ann}).Expect("ann:Handled")
	eventtest.One[event.Left](f.Step(lastCall))
	f.Step(f.written(nil))
	f.ended(event.Gone)
}

func TestAWorldWaitsOnlySoLongForItsLastCall(t *testing.T) {
	f := withAnn(t)
	f.Step(end)
	f.Wait(patience.LastPackets - 1).Expect("")
	eventtest.One[event.Left](f.Wait(1))

	f = withAnn(t)
	f.Step(event.ShutDown{By: f.Now.Add(time.Millisecond), Parting: event.ErrShutdown})
	eventtest.One[event.Left](f.Wait(time.Millisecond))
}

func TestAtShutdownThePlayersGoButStayInTheCheckpoint(t *testing.T) {
	f := withAnn(t)
	f.Step(shutDown, event.LastCall{Session: ann})
	f.gameWasTold("stop:false")
	eventtest.Equal(t, "why Ann goes", eventtest.One[event.Left](f.Recorder).Cause, event.ErrNodeGone)
	written := f.written(nil)
	eventtest.Equal(t, "the players as it is saved", len(f.host.World().Everyone()), 1)
	f.Step(written).Expect("directory:Ended")
	f.ended(event.Dormant)
}

func TestAFinishedWorldGivesBackWhatWasInItsMailbox(t *testing.T) {
	f := running(t)
	f.Step(end)
	f.Step(new(post.Letter), f.join(ann), event.Move{}, payment, tick).Expect("directory:Late directory:Enter directory:Still")
}
