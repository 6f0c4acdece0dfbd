package actors

import (
	"context"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// worldHandle is a world actor, seen from outside.
type worldHandle struct {
	address post.Address
	pid     *actor.PID
	mailbox *mailbox
	watch   *monitor.World
	core    atomic.Pointer[sim.World]         // for a forced stop only
	labels  atomic.Pointer[map[string]string] // as last listed

	abandoned atomic.Bool // shutdown has gone on without it

	ticking     context.Context
	stopTicking context.CancelFunc

	standing bool
	topics   []string // of one that is offered

	started  chan struct{}
	startErr error         // valid once started is closed
	followed chan struct{} // closed once it waits for no player to follow it here
	done     chan struct{}
	saveErr  error         // valid once done is closed
	buried   chan struct{} // closed once its actor's name is free
}

// spawnWorld starts a world, or one that another node offers. Without a target, the store may have a checkpoint of it.
func (n *Node) spawnWorld(config sim.Config, offered *immigration) *worldHandle {
	h := &worldHandle{
		address: post.Address{Kind: config.Kind.Name, Key: config.Key}, standing: config.Standing,
		started: make(chan struct{}), followed: make(chan struct{}), done: make(chan struct{}), buried: make(chan struct{}),
	}
	h.labels.Store(new(map[string]string))
	h.pid = n.worldPID(h.address)
	h.ticking, h.stopTicking = context.WithCancel(context.Background())
	a := &worldActor{node: n, handle: h, config: config, seats: map[string]*occupant{}, byConnection: map[*connection]*occupant{}}
	a.config.Log, a.config.Counters, a.config.Host = n.log, n.counters, a
	if a.immigration = offered; offered != nil {
		h.topics = offered.GetCheckpoint().GetTopics()
	}
	h.mailbox, h.watch = newMailbox(n.log, n.counters, maxForeign), n.monitor.WatchWorld(h.address, n.log, a)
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
