package actors

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/host"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
)

// listener keeps the names of its messages. One that is a function, it calls.
type listener struct {
	*shell
	log strings.Builder
	got []string
}

func (l *listener) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		l.got = append(l.got, "started")
	case *datagram:
		l.got = append(l.got, "report")
	case *tick:
		l.got = append(l.got, "tick")
		l.post("meanwhile")
		m.done <- struct{}{}
	case string:
		l.got = append(l.got, m)
	case func():
		m()
	}
}

func listen() *listener {
	l := new(listener)
	log := slog.New(slog.NewTextHandler(&l.log, nil))
	n := &Node{Node: &event.Node{Log: log, Counters: new(stats.Counters)}, config: Config{System: NewSystem(log)}}
	l.shell = n.newShell(new(event.Actor), "listener", 1)
	l.mailbox.fatal, l.mailbox.awaited = false, func(e event.Event) bool { return e == "awaited" }
	l.spawn(l)
	synctest.Wait()
	return l
}

func (l *listener) expect(t *testing.T, want ...string) {
	t.Helper()
	if synctest.Wait(); !slices.Equal(l.got, want) {
		t.Errorf("the actor got %q, want %q", l.got, want)
	}
}

func TestAPanicIsLoggedWithItsStackAndRestartsNoActor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.post(func() { panic("boom") })
		l.post("next")
		l.expect(t, "started", "next")
		if log := l.log.String(); !strings.Contains(log, "boom") || !strings.Contains(log, "mailbox_test.go") {
			t.Errorf("the log is %q", log)
		}
	})
}

func TestAMessageThatCanWaitWakesNoActorAndKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.post(&datagram{Datagram: host.Datagram{Kind: wire.KindReport}, route: new(route)})
		l.expect(t, "started")
		l.post("urgent")
		l.expect(t, "started", "report", "urgent")
	})
}

func TestStopOvertakesTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.post(func() {
			l.post("queued")
			l.stop()
		})
		l.expect(t, "started")
	})
}

func TestAHeldMailboxGivesOnlyWhatIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.post(func() { l.mailbox.held = true })
		l.post("first")
		synctest.Wait()
		l.post("awaited")
		l.expect(t, "started", "awaited")
	})
}

func TestAFullMailboxDropsOnlyForeignMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.post(func() {
			l.mailbox.PostUserMessage("foreign")
			l.mailbox.PostUserMessage("one too many")
			l.post("own")
		})
		l.expect(t, "started", "foreign", "own")
	})
}

func TestATickerDeliversItsOwnTickToAWorldWithReportsAndLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, due := listen(), &tick{done: make(chan struct{}, 1)}
		l.post(&datagram{Datagram: host.Datagram{Kind: wire.KindReport}, route: new(route)})
		l.mailbox.postTick(due)
		if len(due.done) == 0 {
			t.Error("the tick was left to another goroutine")
		}
		<-due.done
		l.expect(t, "started", "report", "tick", "meanwhile")

		due.sinceReports = idleTicks
		l.mailbox.postTick(due)
		l.expect(t, "started", "report", "tick", "meanwhile", "tick", "meanwhile")
	})
}
