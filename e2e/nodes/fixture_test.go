// These tests drive several whole servers, joined by meshtest, on virtual time.

package nodes_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/mesh/meshtest"
	"github.com/tactus-go/tactus/internal/netsim"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// patience is how long a test waits for anything, in virtual time.
const patience = time.Minute

var calm = meshtest.Faults{Delay: 3 * time.Millisecond}

// setup is what a test asks of its cluster. Zero means the default.
type setup struct {
	seed   uint64
	size   int // how many nodes there are at first: 2
	town   world.Config
	limits session.Limits
	// declare adds to each town, and server to each server.
	declare func(*town)
	server  func(*tactus.Server)
	// before runs ahead of the first node.
	before func(*cluster)
}

// cluster is real servers on one simulated network, mesh and store.
type cluster struct {
	setup
	record
	t       *testing.T
	network *netsim.Network
	mesh    *meshtest.Mesh
	vault   *vault
	errands sync.Map // what towns and wallets are asked to run, by name

	mu      sync.Mutex
	nodes   []*node // all that were started, oldest first
	players []*player
}

// node is one life of a server.
type node struct {
	*tactus.Server
	name, addr string
	mesh       *meshtest.Node
	stop       context.CancelFunc
	stopped    chan struct{}
	dead       atomic.Bool

	net.Listener
	udp   net.PacketConn
	mu    sync.Mutex
	conns []net.Conn
}

// run also checks that the servers leave nothing behind. The bubble does that for goroutines.
func run(t *testing.T, s setup, test func(*testing.T, *cluster)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{setup: s, t: t, network: netsim.New(s.seed), mesh: meshtest.New(s.seed, calm)}
		c.vault = &vault{t: t, Store: store.NewMemory(), ticks: map[string]uint64{}}
		c.town.TickRate = cmp.Or(c.town.TickRate, 10)
		defer c.close()
		if s.before != nil {
			s.before(c)
		}
		for range cmp.Or(s.size, 2) {
			c.start()
		}
		test(t, c)
	})
}

func (c *cluster) close() {
	c.mesh.Intercept(nil)
	c.mesh.Set(calm)
	for _, p := range c.players {
		p.Close()
	}
	c.shutDown(c.nodes...)
	time.Sleep(meshtest.Lease + 20*time.Second) // for the last timers
	expectEvents(c.t, "keys left in the registry", c.mesh.Keys())
	for _, n := range c.nodes {
		expect(c.t, "the gauges of "+n.name, n.gauges(), gauges{})
	}
	c.mesh.Close()
	c.network.Close()
	time.Sleep(5 * time.Second) // Proto.Actor leaves a goroutine asleep after a dead letter
}

// start adds a node. They are named A, B and so on.
func (c *cluster) start() *node {
	c.t.Helper()
	c.mu.Lock()
	i := len(c.nodes)
	c.mu.Unlock()
	return c.startAt(fmt.Sprint("127.0.0.1:", 4000+i))
}

func (c *cluster) startAt(addr string) *node {
	c.t.Helper()
	n := &node{addr: addr, mesh: c.mesh.NewNode(), stopped: make(chan struct{})}
	var err error
	n.udp, n.Listener, err = c.network.Listen(addr)
	must(c.t, err)
	c.mu.Lock()
	n.name = string(rune('A' + len(c.nodes)))
	n.Server = tactus.New(tactus.Config{
		UDP: n.udp, TCP: n, Store: lentStore{c.vault, n}, Cluster: n.mesh, Limits: c.limits,
		Log: slog.New(slog.NewTextHandler(logOf{c, n}, nil)).With("on", n.name),
	})
	c.nodes = append(c.nodes, n)
	c.mu.Unlock()
	c.addGame(n)
	ready := make(chan struct{})
	n.OnReady(func(tactus.Listening) { close(ready) })

	var ctx context.Context
	ctx, n.stop = context.WithCancel(context.Background())
	go func() {
		defer close(n.stopped)
		if err := n.Serve(ctx); err != nil && !n.dead.Load() {
			c.t.Errorf("%s failed: %v", n.name, err)
		}
	}()
	select {
	case <-ready:
	case <-n.stopped:
	}
	time.Sleep(20 * time.Millisecond) // the others hear of it
	return n
}

// shutDown is SIGTERM for several nodes at once.
func (c *cluster) shutDown(nodes ...*node) {
	for _, n := range nodes {
		n.stop()
	}
	for _, n := range nodes {
		<-n.stopped
	}
}

// kill is kill -9. The server is wound up out of everyone's sight.
func (n *node) kill() {
	n.dead.Store(true)
	n.mu.Lock()
	_, _ = n.udp.Close(), n.Close()
	for _, conn := range n.conns {
		_ = conn.Close()
	}
	n.mu.Unlock()
	n.stop()
	n.mesh.Kill()
}

func (n *node) Accept() (net.Conn, error) {
	conn, err := n.Listener.Accept()
	if err == nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.conns = append(n.conns, conn)
	}
	return conn, err
}

// drain asks what another node's admin port would, from a member that takes no work.
func (c *cluster) drain(n *node) error {
	replies := make(chan *meshpb.Reply, 1)
	var seen atomic.Int64
	var self atomic.Pointer[mesh.Membership]
	m, err := c.mesh.NewNode().Join(c.t.Context(), mesh.Node{
		OnChanges: func(revision int64, _ []mesh.Change) { seen.Store(revision) },
		OnEnvelope: func(e *meshpb.Envelope) {
			if e.GetReply() != nil {
				replies <- e.GetReply()
			} else if e.GetFlush() {
				(*self.Load()).Send(e.GetFrom(), &meshpb.Envelope{Content: &meshpb.Envelope_Reply{Reply: &meshpb.Reply{Request: e.GetAsker().GetRequest()}}})
			}
		},
	})
	if err != nil {
		return err
	}
	self.Store(&m)
	defer m.Leave()
	for m.Commit(c.t.Context(), mesh.Announce(&meshpb.Member{Id: m.ID(), Draining: true})) != nil {
		time.Sleep(time.Millisecond)
	}
	m.Send(n.mesh.ID(), &meshpb.Envelope{
		From: m.ID(), Revision: seen.Load(), Asker: &meshpb.Asker{Node: m.ID()}, Content: &meshpb.Envelope_Drain{Drain: true},
	})
	select {
	case reply := <-replies:
		if refusal := post.CauseOf(reply.GetRefusal()); refusal != nil {
			return refusal
		}
		return nil
	case <-time.After(patience / 4):
		return errors.New("the drain was not answered")
	}
}

// strikeOnce calls a function at the first envelope that matches, in the place of [meshtest.Mesh.Intercept]'s.
func (c *cluster) strikeOnce(matches func(*meshpb.Envelope) bool, strike func() (deliver bool)) {
	var struck atomic.Bool
	c.mesh.Intercept(func(_, _ *meshtest.Node, e *meshpb.Envelope) bool {
		return !matches(e) || struck.Swap(true) || strike()
	})
	c.t.Cleanup(func() { expect(c.t, "whether the envelope to strike at came", struck.Load(), true) })
}

func (c *cluster) live() []*node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool {
		select {
		case <-n.stopped:
			return true
		default:
			return n.dead.Load()
		}
	})
}

// hostsOf returns the names of the nodes that run a world.
func (c *cluster) hostsOf(address world.Address) (names string) {
	for _, n := range c.live() {
		if slices.ContainsFunc(n.Worlds(), func(w tactus.WorldInfo) bool { return w.Address == address }) {
			names += n.name
		}
	}
	return names
}

func (c *cluster) until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited in vain until %s", what)
		}
	}
}

type gauges struct{ connections, sessions, players, worlds, services int }

func (n *node) gauges() gauges {
	s := n.Stats()
	return gauges{s.Connections, s.Sessions, s.Players, s.Worlds, s.Services}
}

// logOf passes on what a living node logs, and fails the test on a panic.
type logOf struct {
	cluster *cluster
	node    *node
}

func (l logOf) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "panic") {
		l.cluster.t.Errorf("%s", line)
	}
	if l.node.dead.Load() {
		return len(line), nil
	}
	return l.cluster.t.Output().Write(line)
}
