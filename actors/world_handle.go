package actors

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// worldHandle is a world actor, seen from outside.
type worldHandle struct {
	address post.Address
	pid     *actor.PID
	mailbox *mailbox
	meter   worldMeter
	core    atomic.Pointer[sim.World] // for a forced stop only

	abandoned atomic.Bool // shutdown has gone on without it

	ticking     context.Context
	stopTicking context.CancelFunc

	started  chan struct{}
	startErr error    // valid once started is closed
	restored []*adopt // likewise: the seats of a restored world
	done     chan struct{}
	saveErr  error // valid once done is closed

	// These belong to the directory.
	listing  sim.Listing
	joining  int
	promised []time.Time // for each seat that a transfer was promised, until when
	stopping bool
	creator  string
}

// spawnWorld starts a world. If stored, the store may have a checkpoint of it.
func (n *Node) spawnWorld(config sim.Config, stored bool) *worldHandle {
	h := &worldHandle{
		address: post.Address{Kind: config.Kind.Name, Key: config.Key},
		listing: sim.Listing{Labels: config.Target.GetLabels(), Private: config.Target.GetPrivate()},
		started: make(chan struct{}),
		done:    make(chan struct{}),
	}
	h.pid = n.worldPID(h.address)
	h.ticking, h.stopTicking = context.WithCancel(context.Background())
	a := &worldActor{node: n, handle: h, config: config, seats: map[string]*occupant{}, byConnection: map[*connection]*occupant{}}
	a.config.Log, a.config.Counters, a.config.Host = n.log, n.counters, a
	a.keeper.stored = stored && config.Kind.Saved
	h.mailbox = newMailbox(n.log, n.counters, maxForeign)
	n.spawnWith(h.pid, a, h.mailbox)
	return h
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
