package actors

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/stats"
)

// listener keeps the names of its messages. One that is a function, it calls.
type listener struct {
	node *Node
	pid  *actor.PID
	log  strings.Builder
	got  []string
}

type patient struct{ own }

func (patient) canWait() bool { return true }

func (l *listener) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		l.got = append(l.got, "started")
	case patient:
		l.got = append(l.got, "patient")
	case string:
		l.got = append(l.got, m)
	case func():
		m()
	}
}

func listen() *listener {
	l := new(listener)
	log := slog.New(slog.NewTextHandler(&l.log, nil))
	l.node = &Node{log: log, counters: new(stats.Counters), system: NewSystem(log)}
	l.pid = l.node.newPID("listener")
	l.node.spawn(l.pid, l, maxForeign)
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
		l.node.send(l.pid, func() { panic("boom") })
		l.node.send(l.pid, "next")
		l.expect(t, "started", "next")
		if log := l.log.String(); !strings.Contains(log, "boom") || !strings.Contains(log, "mailbox_test.go") {
			t.Errorf("the log is %q", log)
		}
	})
}

func TestAMessageThatCanWaitWakesNoActorAndKeepsItsPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.node.send(l.pid, patient{})
		l.expect(t, "started")
		l.node.send(l.pid, "urgent")
		l.expect(t, "started", "patient", "urgent")
	})
}

func TestStopOvertakesTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := listen()
		l.node.send(l.pid, func() {
			l.node.send(l.pid, "queued")
			l.node.system.Root.Stop(l.pid)
		})
		l.expect(t, "started")
	})
}
