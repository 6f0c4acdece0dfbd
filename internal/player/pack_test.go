package player_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/player"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// travel packs the player, and unpacks it as another node would.
func (f *fixture) travel() *eventtest.Recorder {
	f.T.Helper()
	packed := eventtest.One[event.Packed](f.Step(event.Pack{}))
	f.Core = player.New(f.config, eventtest.Actor(post.PlayerKind, "ann"))
	return f.Step(event.Unpack{Session: packed.Session})
}

func TestAPlayerFollowsItsWorldWithWhatThatLeftUndone(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), f.request(3, forWorld), f.control(4, leave))
	f.Step(event.Moved{World: town}).Expect("directory:Enter")
	f.travel().Expect("")
	f.Step(f.resume(f.token(), 1)).Expect("directory:Enter")
	eventtest.Equal(t, "the frames that the client need not send again", f.conn.Welcome.GetReceived(), 4)
	f.Step(event.Entered{World: town}).Expect("town:Frame town:Frame town:Leave")
	f.Step(event.Handled{}, event.Handled{}, event.Left{World: town, Cause: errClosed})
	f.hears("Welcome Reply(2) Reply(3) Left Reply(4)")
	f.hasAllCredits()
}

func TestAPlayerWhoseClientDoesNotFollowTakesItsSeatAsAway(t *testing.T) {
	f := inTown(t)
	f.Step(event.Moved{World: town})
	f.travel()
	enter := eventtest.One[*event.Enter](f.Wait(patience.Follow))
	eventtest.Equal(t, "its connection", enter.Conn, nil)
}

func TestAJoinGoesOnAtItsWorldsNodeWithoutASecondMatch(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.control(1, joinTown))
	f.Step(f.answer(&meshpb.Reply{World: town.Address.Proto()}))
	f.travel()
	enter := eventtest.One[*event.Enter](f.Step(f.resume(f.token(), 0)))
	eventtest.Equal(t, "the world to enter", enter.World, town.Address)
	eventtest.Equal(t, "the seats that it asks for", enter.Join.GetSeats(), 1)
}

func TestAPlayerSetsOutOnlyWhenNoAnswerIsOnItsWay(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), event.Moved{World: town}).Expect("directory:Ask")
	f.Step(f.answer(nil)).Expect("directory:Enter")

	f = inTown(t)
	f.Step(f.request(2, forWorld), unsaved, event.Moved{World: town}).Expect("town:Frame")
	f.Step(event.Confirmed{}).Expect("directory:Enter")
}

func TestASessionWithAHungCallDoesNotSurviveAMove(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forService), event.Moved{World: town})
	f.Wait(serviceTimeout + patience.Stuck).Expect("directory:Enter")
	f.travel().Expect("directory:Enter")
	eventtest.Equal(t, "why the connection is closed", f.conn.Closed.Code, session.Overflow)
}

func TestAPackedPlayerDoesNothingMore(t *testing.T) {
	f := inTown(t)
	f.Step(event.Moved{World: town}, event.Pack{})
	f.Step(f.request(2, forService), event.Kick{Cause: errKicked}).Expect("")
	f.closedFor(nil)
}

func TestAPlayerWithoutASeatTriesOnceToLeaveADrainingNode(t *testing.T) {
	f := loggedIn(t)
	enter := eventtest.One[*event.Enter](f.Step(event.Cluster{Draining: true}))
	eventtest.Equal(t, "the world to enter", enter.World, post.Address{})
	f.Step(event.Entered{Refusal: event.ErrWorldGone}).Expect("")
	f.hears("")
	inTown(t).Step(event.Cluster{Draining: true}).Expect("")
}

func TestTheLineWaitsForAClientThatIsOnItsWay(t *testing.T) {
	f := loggedIn(t)
	f.Step(event.Cluster{Draining: true}, f.request(1, forService))
	f.travel().Expect("")
	f.Step(f.resume(f.token(), 0)).Expect("directory:Ask")
}
