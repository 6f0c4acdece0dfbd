// Package event is what the cores of a node say to each other.
//
// A core is a plain value that holds all the rules of one kind of actor. It has no goroutine, clock,
// channel or store: it is given events and the time, and its effects are events for others and tasks
// for its shell. Package actors has the shells, and package clustersim runs many nodes' cores without them.
package event

import (
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// Event is data. Events from one actor to another keep their order, and only a letter may be dropped.
type Event interface{}

// Core is the rules of one actor.
type Core interface {
	Step(now time.Time, e Event, out Effects)
	// Deadline returns when the core next needs a [Wake], or zero.
	Deadline() time.Time
}

// Effects takes what a core wants done, in order. Neither method blocks, or steps a core.
type Effects interface {
	Send(to *Actor, e Event)
	// Do gives the shell a task. Each says what comes of it.
	Do(task Event)
}

// Actor is one life of an actor.
type Actor struct {
	Address post.Address
	Shell   any // the way to its mailbox, which no core looks at
}

// Node is what all the cores of a node are given.
type Node struct {
	Log                  *slog.Logger
	Counters             *stats.Counters
	Limits               session.Limits
	Directory, Datagrams *Actor
	// Report logs a fault, throttled across the node.
	Report func(level slog.Level, message, subject string, err error, attrs ...any)

	Opened       atomic.Uint64 // how many connections it has had
	Away, Barred atomic.Int64  // how many of its players are
}

// What every actor may get, or send.
type (
	// Wake comes at a core's deadline, and perhaps before.
	Wake struct{}
	// Retire is the directory's last event for an actor, so nothing that it has sent is lost.
	Retire struct{}
	// Buried tells the directory that an actor is gone, and its name free.
	Buried struct{ Actor *Actor }
	// Idle tells the directory how many events of those that it counts a session or a service has
	// taken. It may be retired if that is all of them, unless it is Working.
	Idle struct {
		Actor   *Actor
		Taken   int
		Working bool
	}
	// ShutDown stops a world or a service.
	ShutDown struct {
		// By is when a world must stop waiting for packets, to have time for its checkpoint.
		By time.Time
		// Parting is why its players go, if it will be restored.
		Parting *session.Error
	}
)

// Due reports whether a deadline is set, and has come.
func Due(now, deadline time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }

// Earliest returns the first of the deadlines that are set, or zero.
func Earliest(deadlines ...time.Time) (first time.Time) {
	for _, d := range deadlines {
		if !d.IsZero() && (first.IsZero() || d.Before(first)) {
			first = d
		}
	}
	return first
}
