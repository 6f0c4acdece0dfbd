package player_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/sim"
)

func TestAJoinIsMatchedThenEntersAndHoldsUpTheLineMeanwhile(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown), f.request(2, forWorld)).Expect("directory:Ask")
	enter := eventtest.One[*event.Enter](f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()})))
	eventtest.Equal(t, "the world to enter", enter.World, town.Address)
	f.Step(event.Entered{World: town}).Expect("town:Frame")
	f.hears("")
	f.Step(event.Handled{})
	f.hears("Reply(1)")
}

func TestAJoinThatNeedsPermissionAsksForIt(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	ask := eventtest.One[*event.Ask](f.Step(f.answer(&meshpb.Reply{NeedsPermission: true})))
	_, isPermit := ask.Question.(*event.Permit)
	eventtest.Equal(t, "whether it asks for a permit", isPermit, true)
	f.Step(f.answer(event.Refusef("No")))
	f.hears("Reply(1,refused)")
}

func TestAJoinTriesFourWorlds(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	for range 4 {
		f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()}), event.Entered{Refusal: sim.ErrFull})
	}
	f.hears("Reply(1,world_full)")
	f.hasAllCredits()
}

func TestASessionThatEndsDuringItsJoinGivesUpTheSeat(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()}), f.drop(errClosed)).Expect("directory:Enter")
	f.Step(event.Entered{World: town}).Expect("town:Leave")
}

func TestAResumeDuringAJoinReachesTheWorldAfterIt(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()}), f.resume(f.token(), 0))
	presence := eventtest.One[event.Presence](f.Step(event.Entered{World: town}))
	eventtest.Equal(t, "the connection that the world has", presence.Conn, event.Conn(f.conn))
}

func TestTheEndOfAWorldFailsTheFramesThatItHad(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), event.Left{World: cave, Cause: errKicked}, event.Left{World: town, Cause: event.ErrWorldGone})
	f.hears("Reply(2,world_ended) Left")
	f.hasAllCredits()
}

func TestATransferLeavesOneWorldBeforeItEntersTheNext(t *testing.T) {
	f := inTown(t)
	f.Step(transfer(town, cave), transfer(town, cave)).Expect("town:Leave")
	enter := eventtest.One[*event.Enter](f.Step(event.Left{World: town, Cause: errClosed}))
	eventtest.Equal(t, "the world to enter", enter.World, cave.Address)
	f.Step(event.Entered{World: cave}).Expect("")
	f.hears("")
}

func TestATransferOutlivesTheWorldThatSentIt(t *testing.T) {
	f := inTown(t)
	f.Step(event.Left{World: town, Cause: event.ErrWorldGone}, transfer(town, cave)).Expect("directory:Enter")
}

func TestAPlayerWhoHasLeftDeclinesATransfer(t *testing.T) {
	f := inTown(t)
	f.Step(f.control(2, leave), event.Left{World: town, Cause: errClosed})
	decline := eventtest.One[*meshpb.Envelope](f.Step(transfer(town, cave))).GetDecline()
	eventtest.Equal(t, "the world declined", decline.GetWorld().GetKey(), "cave")
}

func TestARestoredSeatWaitsForItsClientUntilTheResumeTimeout(t *testing.T) {
	f := newPlayer(t)
	f.Step(seatIn(town, 1), event.Entered{World: town}).Expect("directory:Enter")
	f.Wait(resumeTimeout).Expect("town:Leave")
}

func TestOfTwoRestoredSeatsTheLaterJoinWins(t *testing.T) {
	f := newPlayer(t)
	f.Step(seatIn(town, 2), event.Entered{World: town})
	f.Step(seatIn(cave, 1)).Expect("directory:Envelope")
	f.Step(seatIn(cave, 3)).Expect("town:Leave")
}

func TestASeatThatOutlivesItsNodeEndsOnlyTheSession(t *testing.T) {
	f := inTown(t)
	f.Step(event.Left{World: town, Cause: event.ErrNodeGone}).Expect("directory:Idle")
	f.hears("")
	f.closedFor(event.ErrNodeGone)
}
