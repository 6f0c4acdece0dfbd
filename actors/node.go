// Package actors holds the server's actors: a session for each client, one for
// datagrams, one for each world, and the directory.
//
// It is the wiring of package tactus. Programs have no need of it, and its
// exported names, which take internal types, may change.
package actors

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// Node is one server's actors.
type Node struct {
	log      *slog.Logger
	counters *stats.Counters
	limits   session.Limits
	system   *actor.ActorSystem

	directory, datagrams *actor.PID
	started, closed      chan struct{}

	mu      sync.Mutex
	clients map[*client]struct{} // nil once closing
	serving sync.WaitGroup
}

// New returns a node that has no actors yet. No limit may be zero.
func New(log *slog.Logger, counters *stats.Counters, limits session.Limits) *Node {
	return &Node{
		log: log, counters: counters, limits: limits, system: newSystem(log),
		started: make(chan struct{}), closed: make(chan struct{}),
		clients: map[*client]struct{}{},
	}
}

// System returns the actor system.
func (n *Node) System() *actor.ActorSystem { return n.system }

// Start spawns the actors, and waits until the standing worlds have started or ctx ends.
func (n *Node) Start(ctx context.Context, kinds []*sim.Kind) error {
	n.datagrams = n.spawn(prefix+"datagrams", &datagramActor{routes: map[*client]*route{}})
	n.directory = n.spawn(prefix+"directory", newDirectory(n, kinds))
	standing := make(chan []*worldHandle, 1)
	n.send(n.directory, &inspect{do: func(d *directoryActor) { standing <- d.startStanding() }})
	close(n.started)

	var errs []error
	for _, w := range <-standing {
		select {
		case <-w.started:
			errs = append(errs, w.startErr)
		case <-ctx.Done():
		}
	}
	return errors.Join(errs...)
}

// Serve runs a client's session, and returns when its connection has closed.
func (n *Node) Serve(conn transport.Conn) {
	<-n.started
	c := &client{node: n, credits: make(chan struct{}, maxFrames)}
	c.session = n.system.NewLocalPID(prefix + "session" + n.system.ProcessRegistry.NextID())
	c.Link = link.New(conn, link.Config{
		MaxFrame:  max(n.limits.MaxPacket+wire.PacketOverhead, wire.MaxDatagram),
		MaxQueued: n.limits.MaxQueued,
		Counters:  n.counters,
		OnClose:   func(cause *session.Error) { n.send(c.session, &disconnected{cause: cause}) },
	})
	n.spawn(c.session.GetId(), &sessionActor{client: c})
	if n.admit(c) {
		defer n.dismiss(c)
	} else {
		c.Close(errShutdown)
	}
	cause := c.Run(c)
	n.log.Debug("session ended", "address", conn.RemoteAddr(), "code", cause.Code, "reason", cause.Reason)
}

func (n *Node) admit(c *client) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.clients == nil {
		return false
	}
	n.clients[c] = struct{}{}
	n.serving.Add(1)
	n.counters.Connections.Add(1)
	return true
}

func (n *Node) dismiss(c *client) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.clients, c)
	n.counters.Connections.Add(-1)
	n.serving.Done()
}

// Worlds calls each with every running world. It does nothing before Start or after Close.
func (n *Node) Worlds(each func(address sim.Address, pid *actor.PID, players int)) {
	n.inspect(func(d *directoryActor) {
		for _, w := range d.worlds() {
			each(w.address, w.pid, w.seats)
		}
	})
}

// inspect runs a function in the directory, and waits for it.
func (n *Node) inspect(do func(*directoryActor)) {
	select {
	case <-n.started:
	default:
		return
	}
	done := make(chan struct{})
	n.send(n.directory, &inspect{do: func(d *directoryActor) {
		defer close(done)
		do(d)
	}})
	select {
	case <-done:
	case <-n.closed:
	}
}
