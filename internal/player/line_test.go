package player_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/wire"
)

var unsaved = event.Handled{Result: wire.Result{Unsaved: true}}

func TestOnlyPacketsForTheWorldFollowEachOtherWithoutWaiting(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), f.request(3, forWorld), f.request(4, forService), f.request(5, forWorld)).Expect("town:Frame town:Frame")
	f.Step(event.Handled{}).Expect("")
	f.Step(event.Handled{}).Expect("directory:Ask")
	f.Step(f.answer(nil)).Expect("town:Frame")
	f.Step(event.Handled{})
	f.hears("Reply(2) Reply(3) Reply(4) Reply(5)")
	f.hasAllCredits()
}

func TestAPacketThatNobodyTakesIsRefused(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.request(1, forWorld)).Expect("")
	f.hears("Reply(1,unhandled)")
	f.hasAllCredits()
}

func TestAnUnsavedResultHoldsBackItsReplyAndServicesButNotTheWorldsPackets(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), unsaved, f.request(3, forWorld), event.Handled{}, f.request(4, forService)).Expect("town:Frame town:Frame")
	f.hears("Reply(3)")
	f.Step(event.Confirmed{}).Expect("directory:Ask")
	f.hears("Reply(2)")
}

func TestANewConnectionHasNoCreditsForFramesThatAreUnderWay(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), f.drop(link.ErrLost), f.resume(f.token(), 1))
	eventtest.Equal(t, "its credits", f.conn.Credits, event.MaxFrames-1)
	f.Step(event.Handled{})
	f.hasAllCredits()
}

func TestALastCallIsSentBackBehindTheFramesBeforeIt(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), f.request(3, forWorld), event.LastCall{World: town})
	f.Step(f.answer(nil)).Expect("town:Frame town:LastCall")
}

func TestALateCallIsAnsweredOnceAndStillHoldsUpTheLine(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), f.request(3, forWorld))
	answer := f.answer(nil)
	f.Wait(serviceTimeout).Expect("")
	f.hears("Reply(2,timeout)")
	f.Wait(10 * patience.Stuck).Expect("")
	f.Step(answer).Expect("town:Frame")
	f.hears("")
}

func TestAHungCallLetsALeaveByButNoPacket(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), f.request(3, forService), f.control(4, leave))
	answer := f.answer(nil)
	f.Wait(serviceTimeout + patience.Stuck).Expect("town:Leave")
	f.hears("Reply(2,timeout) Reply(3,busy)")
	f.Step(event.Left{World: town, Cause: errClosed}, answer)
	f.hasAllCredits()
	f.Step(f.request(5, forService)).Expect("directory:Ask")
}

func TestACallDoesNotHoldUpTheNextSession(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.request(1, forService))
	stale := f.answer(new(meshpb.Reply))
	f.Step(f.login(), f.request(1, forService)).Expect("directory:Ask")
	f.Step(stale)
	f.hears("Welcome")
}
