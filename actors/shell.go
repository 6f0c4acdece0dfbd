package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/event"
)

// shell is what every actor has: a mailbox, and one timer for its core's deadline.
type shell struct {
	node    *Node
	self    *event.Actor
	pid     *actor.PID
	mailbox *mailbox
	timer   *time.Timer
	armed   time.Time // zero unless the timer is set
}

// inbox is an [event.Actor]'s Shell.
type inbox interface{ post(event.Event) }

// newShell returns one whose mailbox takes events already. They wait for spawn.
func (n *Node) newShell(self *event.Actor, name string, limit int) *shell {
	s := &shell{node: n, self: self, pid: n.config.System.NewLocalPID(prefix + name), mailbox: newMailbox(n.Log, n.Counters, limit)}
	self.Shell = s
	return s
}

func (s *shell) post(e event.Event) { s.mailbox.post(e) }

func (s *shell) spawn(a actor.Actor) {
	props := actor.PropsFromProducer(func() actor.Actor { return a }, actor.WithMailbox(func() actor.Mailbox { return s.mailbox }))
	if _, err := s.node.config.System.Root.SpawnNamed(props, s.pid.GetId()); err != nil {
		panic(err) // the names are ours, and unique
	}
}

// stop overtakes the queue: nothing more runs.
func (s *shell) stop() { s.node.config.System.Root.Stop(s.pid) }

// step gives a core a message, unless that is about the actor's own life.
func (s *shell) step(core event.Core, message any) {
	switch message.(type) {
	case event.Retire:
		s.stop()
		return
	case *actor.Stopped:
		if s.timer != nil {
			s.timer.Stop()
		}
		s.node.send(s.node.Directory, event.Buried{Actor: s.self})
		return
	case actor.AutoReceiveMessage, actor.SystemMessage, *actor.DeadLetterResponse:
		return
	case event.Wake:
		s.armed = time.Time{}
	}
	core.Step(time.Now(), message, effects{s.node})
	s.wakeBy(core.Deadline())
}

// wakeBy leaves a timer that is set for earlier, since a core can be woken too soon.
func (s *shell) wakeBy(deadline time.Time) {
	if deadline.IsZero() || !s.armed.IsZero() && !deadline.Before(s.armed) {
		return
	}
	s.armed = deadline
	if s.timer == nil {
		s.timer = time.AfterFunc(time.Until(deadline), func() { s.post(event.Wake{}) })
	} else {
		s.timer.Reset(time.Until(deadline))
	}
}
