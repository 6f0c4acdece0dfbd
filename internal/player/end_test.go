package player_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/patience"
)

func TestAKickBarsLoginsThatWereUnderWayOrAreAutomatic(t *testing.T) {
	f := loggedIn(t)
	underWay := f.login()
	f.Step(event.Kick{Cause: errKicked}, underWay)
	f.closedFor(errKicked)
	automatic := f.login()
	automatic.Automatic = true
	f.Step(automatic)
	f.closedFor(errKicked)
	f.Step(f.login())
	f.hears("Welcome")
}

func TestAKickedPlayerIsIdleOnceItsBarIsLifted(t *testing.T) {
	f := loggedIn(t)
	f.Step(event.Kick{Cause: errKicked}).Expect("")
	f.Wait(resumeTimeout).Expect("directory:Idle")
}

func TestAKickLetsTheFramesBeforeItGoOn(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), f.request(3, forWorld), event.Kick{Cause: errKicked})
	f.Step(f.answer(nil)).Expect("town:Frame town:Leave")
}

func TestAnOustDropsTheFramesThatWait(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), f.request(3, forWorld))
	f.Step(event.Oust{Cause: errKicked}).Expect("directory:Reply town:Leave")
	eventtest.Equal(t, "whether it found a session", eventtest.One[event.Reply](f.Recorder).Reply.GetFound(), true)
	f.Step(event.Left{World: town, Cause: errKicked}, f.login())
	f.hasAllCredits()
}

func TestAnOustedPlayerGivesUpASeatThatIsRestoredLater(t *testing.T) {
	f := newPlayer(t)
	f.Step(event.Oust{Cause: errKicked}, seatIn(town, 1))
	f.Step(event.Entered{World: town}).Expect("town:Leave")
	f.Step(event.Left{World: town, Cause: errKicked})
	f.Wait(patience.Client).Expect("directory:Idle")
}

func TestFinishLetsFramesForServicesGoOn(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), f.request(3, forService))
	f.Step(event.Finish{Cause: event.ErrShutdown}).Expect("directory:Ask")
	f.Step(f.answer(nil)).Expect("directory:Idle")
}

func TestAWorldThatComesUnstuckAfterFinishIsIgnored(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), unsaved, f.request(3, forWorld), event.Finish{Cause: event.ErrShutdown})
	f.Step(event.Handled{}, event.Confirmed{}).Expect("")
}

func TestAFinishedPlayerTakesNoSeatThatWaitedInLine(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.request(1, forService), seatIn(town, 1), event.Finish{Cause: event.ErrShutdown})
	f.Step(f.answer(nil)).Expect("directory:Idle")
}
