// Package actors holds the server's actors: a session for each player, one for
// datagrams, one for each world and each service, and the directory.
//
// It is the wiring of package tactus. Programs have no need of it, and its
// exported names, which take internal types, may change.
package actors

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/custody"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/monitor"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
)

// maxLetters is how many letters may wait for the directory.
const maxLetters = 1 << 16

// Config sets up a node. Its values have been checked.
type Config struct {
	System   *actor.ActorSystem
	Log      *slog.Logger
	Counters *stats.Counters
	Limits   session.Limits
	Hooks    Hooks
	Store    store.Store  // may be nil
	Cluster  mesh.Cluster // may be nil
	Worlds   []*sim.Kind
	Services []*service.Kind
	Routes   map[wire.TypeID]*service.Route
	// CheckFirst may refuse a node that is about to take a store that no other node has. It must not write.
	CheckFirst func(context.Context) error
}

// Node is one server's actors.
type Node struct {
	config   Config
	log      *slog.Logger
	counters *stats.Counters
	system   *actor.ActorSystem
	routes   map[wire.TypeID]*service.Route
	// underTest makes a panic in an actor fail the test. A game's own never get that far.
	underTest bool

	directory, datagrams *actor.PID
	open, closed         chan struct{} // to connections, and for good
	serving              context.Context
	stopServing          context.CancelFunc

	member
	custody *custody.Store // nil without a store
	monitor *monitor.Monitor
	started atomic.Bool   // Start has returned
	opened  atomic.Uint64 // how many connections
	away    atomic.Int64  // how many sessions wait for their clients
	barred  atomic.Int64  // how many remember a kick
	hooks   hookLines
	records recordRate

	mu          sync.Mutex
	connections map[*connection]struct{} // nil once closing
	hungUp      *session.Error           // why it is
	connected   sync.WaitGroup
	reporter    fault.Reporter
}

// New spawns the directory and the datagram actor. Close must follow.
func New(config Config) *Node {
	n := &Node{
		config: config, log: config.Log, counters: config.Counters, system: config.System, routes: config.Routes,
		open: make(chan struct{}), closed: make(chan struct{}), underTest: testing.Testing(),
		connections: map[*connection]struct{}{}, reporter: fault.Reporter{Log: config.Log}, monitor: monitor.New(),
	}
	if config.Store != nil {
		n.custody = custody.New(config.Store, n.log, n.counters)
		n.config.Store, n.config.Services = n.custody, append(slices.Clone(config.Services), service.Lot())
	}
	n.self, n.drainTurn = aloneID, make(chan struct{}, 1)
	n.serving, n.stopServing = context.WithCancel(context.Background())
	n.directory, n.datagrams = n.newPID("directory"), n.newPID("datagrams")
	n.spawnWith(n.datagrams, &datagramActor{routes: map[*connection]*route{}}, newMailbox(n.log, n.counters, maxForeign).keepGoroutine())
	n.spawn(n.directory, newDirectory(n), maxLetters)
	return n
}

// Worlds calls each with every world that runs on this node, by kind and oldest first.
func (n *Node) Worlds(each func(session.WorldInfo, *actor.PID)) {
	n.inspect(func(d *directoryActor) {
		for e := range d.index.All() {
			if w := d.worlds[e.Address]; w != nil && !e.GetHidden() {
				each(session.WorldInfo{
					Kind: e.Address.Kind, Key: e.Address.Key, Labels: e.GetLabels(),
					Players: int(e.GetPlayers()), Capacity: e.Kind.Capacity, Spectators: int(e.GetSpectators()),
				}, w.pid)
			}
		}
	})
}

// Post sends a letter.
func (n *Node) Post(l *post.Letter) {
	if isSubscription(l) {
		n.later(func(d *directoryActor) { d.takeLetter(l) })
	} else {
		n.send(n.directory, l)
	}
}

// Ask sends a question, or asks for a world, and waits for the answer. A refusal is a [*session.Error].
func (n *Node) Ask(ctx context.Context, l *post.Letter) (*post.Letter, error) {
	l.Id = rand.Text() + waiterMark + n.self
	answer := make(chan *post.Letter, 1)
	n.later(func(d *directoryActor) {
		d.waiters[l.GetId()] = answer
		d.route(l)
	})
	select {
	case reply := <-answer:
		if refusal := post.CauseOf(reply.GetRefusal()); refusal != nil {
			return nil, refusal
		}
		return reply, nil
	case <-n.closed:
		return nil, errShutdown
	case <-ctx.Done():
		n.later(func(d *directoryActor) { delete(d.waiters, l.GetId()) })
		return nil, fmt.Errorf("ask %s: %w", post.AddressOf(l.GetTo()), context.Cause(ctx))
	}
}

// later runs a function in the directory.
func (n *Node) later(do func(*directoryActor)) { n.send(n.directory, &inspect{do: do}) }

// inspect is later that waits. It does nothing after Close.
func (n *Node) inspect(do func(*directoryActor)) {
	done := make(chan struct{})
	n.later(func(d *directoryActor) {
		defer close(done)
		do(d)
	})
	select {
	case <-done:
	case <-n.closed:
	}
}

func (n *Node) serviceKind(name string) *service.Kind {
	for _, kind := range n.config.Services {
		if kind.Name == name {
			return kind
		}
	}
	return nil
}

// report logs a fault, throttled across the node.
func (n *Node) report(level slog.Level, message, subject string, err error, attrs ...any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reporter.Report(time.Now(), level, message, subject, err, attrs...)
}
