package actors

import (
	"context"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/ticker"
)

// worldHandle is a world actor, seen from outside.
type worldHandle struct {
	address sim.Address
	pid     *actor.PID
	core    atomic.Pointer[sim.World] // for a forced stop only

	ticking     context.Context
	stopTicking context.CancelFunc

	started  chan struct{}
	startErr error // valid once started is closed
	done     chan struct{}

	// These belong to the directory.
	seats    int
	stopping bool
}

func (n *Node) spawnWorld(config sim.Config) *worldHandle {
	h := &worldHandle{
		address: sim.Address{Kind: config.Kind.Name, Key: config.Key},
		started: make(chan struct{}),
		done:    make(chan struct{}),
	}
	h.pid = n.pidOf(h.address)
	h.ticking, h.stopTicking = context.WithCancel(context.Background())
	config.Log, config.Counters = n.log, n.counters
	config.Send = func(to sim.Address, m proto.Message) {
		n.system.Root.RequestWithCustomSender(n.pidOf(to), m, h.pid)
	}
	n.spawn(h.pid.GetId(), &worldActor{node: n, handle: h, config: config, seats: map[*client]*sim.Player{}})
	return h
}

// tick is the one message of a world's ticker, which waits for done before it sends it again.
type tick struct {
	own
	dropped int
	done    chan struct{}
}

// runTicker is the ticker goroutine.
func (n *Node) runTicker(h *worldHandle, rate int) {
	t := &tick{done: make(chan struct{}, 1)}
	ticker.Run(h.ticking, rate, func(dropped int) {
		t.dropped = dropped
		n.send(h.pid, t)
		select {
		case <-t.done:
		case <-h.ticking.Done():
		}
	})
}
