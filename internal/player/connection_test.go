package player_test

import (
	"testing"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/player"
	"github.com/tactus-go/tactus/internal/post"
)

func TestAPlayerWhoseClientClosesLeavesItsWorldAndIsIdle(t *testing.T) {
	f := inTown(t)
	f.Step(f.drop(errClosed)).Expect("town:Leave")
	f.Step(event.Left{World: town, Cause: errClosed}).Expect("directory:Idle")
	eventtest.Equal(t, "the events that it has counted", eventtest.One[event.Idle](f.Recorder).Taken, 1)
	f.Step(event.Wake{}).Expect("")
}

func TestALostClientKeepsItsSeatUntilTheResumeTimeout(t *testing.T) {
	f := inTown(t)
	away := eventtest.One[event.Presence](f.Step(f.drop(link.ErrLost)))
	eventtest.Equal(t, "the connection that the world has", away.Conn, nil)
	f.Wait(resumeTimeout - 1).Expect("")
	f.Wait(1).Expect("town:Leave")
}

func TestOnlySoManyPlayersMayBeAway(t *testing.T) {
	f := loggedIn(t)
	f.Step(f.drop(link.ErrLost)).Expect("")
	f.Core = player.New(f.config, eventtest.Actor(post.PlayerKind, "bob"))
	f.Step(f.login(), f.drop(link.ErrLost)).Expect("directory:Idle")
}

func TestAResumeBringsWhatTheClientMissedAndANewView(t *testing.T) {
	f := inTown(t)
	f.Step(f.request(2, forWorld), f.drop(link.ErrLost), event.Handled{})
	back := eventtest.One[event.Presence](f.Step(f.resume(f.token(), 1)))
	f.hears("Welcome Reply(2)")
	eventtest.Equal(t, "whether the welcome promises a view", f.conn.Welcome.GetSeated(), true)
	eventtest.Equal(t, "the view's number", back.View, 3)
	f.Wait(resumeTimeout).Expect("")
}

func TestATokenIsGoodUntilTheClientShowsThatItHasTheNext(t *testing.T) {
	f := loggedIn(t)
	first := f.token()
	f.Step(f.resume(first, 0), f.resume(first, 0))
	f.closedFor(nil)
	f.Step(event.Welcomed{Conn: f.conn}, f.resume(first, 0))
	f.closedFor(event.ErrBadResume)
}

func TestWhatAReplacedConnectionStillSaysIsIgnored(t *testing.T) {
	f := inTown(t)
	frame, end := f.request(2, forWorld), f.drop(errClosed)
	f.Step(f.resume(f.token(), 1))
	f.Step(frame, end).Expect("")
	eventtest.Equal(t, "the frames that the client need not send again", f.conn.Welcome.GetReceived(), 1)
	f.hasAllCredits()
}

func TestASecondLoginTakesTheSeatAndTheFirstClientLearnsWhy(t *testing.T) {
	f := inTown(t)
	first, token := f.conn, f.token()
	f.Step(f.login()).Expect("town:Presence")
	eventtest.Equal(t, "why the first is closed", first.Closed, event.ErrReplaced)
	f.Step(f.resume(token, 0)).Expect("")
	eventtest.Equal(t, "why its resume is refused", *f.conn.Closed, *event.ErrReplaced)
}

func TestALoginThatWasOvertakenIsRefused(t *testing.T) {
	f := newPlayer(t)
	slow, quick := f.login(), f.login()
	f.Step(quick, slow)
	f.closedFor(nil)
	eventtest.Equal(t, "why the slow one is closed", slow.Conn.Cause(), event.ErrReplaced)
}

func TestAnAutomaticLoginDoesNotReplaceAnotherClient(t *testing.T) {
	f := loggedIn(t)
	other := f.login()
	other.Automatic, other.ClientID = true, "laptop"
	f.Step(other)
	f.closedFor(event.ErrReplaced)
}

func TestAConnectionThatClosedBeforeItWasBoundIsNoticed(t *testing.T) {
	f := newPlayer(t)
	login := f.login()
	f.conn.Close(errClosed)
	f.Step(login).Expect("directory:Idle")
}

func TestAPlayerIsNotIdleWhileItsHooksRun(t *testing.T) {
	f := newPlayer(t)
	f.config.Hooks = true
	start := eventtest.One[*event.Hook](f.Step(f.login()))
	end := eventtest.One[*event.Hook](f.Step(f.drop(errClosed)).Expect("do:Hook"))
	eventtest.Equal(t, "the session that ends", end.Info.ID, start.Info.ID)
	eventtest.Equal(t, "the cause", end.Cause, errClosed)
	f.Step(start).Expect("")
	f.Step(end).Expect("directory:Idle")
}

func TestAnOverflowEndsTheSessionButKeepsTheSeat(t *testing.T) {
	f := inTown(t)
	f.config.Hooks = true
	f.Step(f.login())
	token := f.token()
	f.Step(event.Push(make([]byte, 1<<10)), event.Push(make([]byte, 2<<10)))
	f.Step(f.drop(f.conn.Closed)).Expect("do:Hook town:Presence")
	f.Step(f.resume(token, 0))
	f.closedFor(event.ErrBadResume)
	f.Step(f.login()).Expect("do:Hook town:Presence")
}
