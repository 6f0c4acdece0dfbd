package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tactus-go/tactus/internal/admin"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
)

const (
	// moveBudget is how many worlds and players may be on the move at once. Each player costs the
	// two nodes and its client a handshake, and those that queue for a core add to the pause.
	moveBudget = 16
	// moveAttempts is how many nodes a world is offered to.
	moveAttempts = 2
	drainPoll    = 10 * time.Millisecond
	// stragglerPatience is how long a drained node waits for another to stop sending here.
	stragglerPatience = 2 * time.Second
	// drainTimeout bounds a drain that an operator asks for.
	drainTimeout = time.Minute
)

var errNoOtherNode = errors.New("there is no other node to move to")

// Nodes returns the cluster's members, oldest first.
func (n *Node) Nodes() (nodes []admin.Node) {
	n.inspect(func(d *directoryActor) {
		for _, m := range d.Members {
			info := admin.Node{ID: m.GetId(), Address: m.GetUrl(), Self: m.GetId() == d.Self, Draining: m.GetDraining()}
			for e := range d.index.All() {
				if e.Node == m.GetId() {
					info.Worlds, info.Players = info.Worlds+1, info.Players+int(e.GetPlayers())
				}
			}
			nodes = append(nodes, info)
		}
	})
	return nodes
}

// Ready reports whether the node takes new work.
func (n *Node) Ready() bool { return n.started.Load() && !n.draining.Load() && !isClosed(n.Lost()) }

// DrainNode drains a member of the cluster, which takes new work again if that fails.
func (n *Node) DrainNode(ctx context.Context, id string) error {
	if id == n.self {
		return n.drainOrResume()
	}
	if !slices.ContainsFunc(n.Nodes(), func(info admin.Node) bool { return info.ID == id }) {
		return fmt.Errorf("the cluster has no node %.64q", id)
	}
	if refusal := n.askAndWait(ctx, id, &meshpb.Envelope{Content: &meshpb.Envelope_Drain{Drain: true}}, drainTimeout+commitTimeout); refusal != nil {
		return refusal
	}
	return nil
}

func (n *Node) drainFor(asker *meshpb.Asker) {
	reply := new(meshpb.Reply)
	if err := n.drainOrResume(); err != nil {
		reply = refusedWith(refuse("%v", err))
	}
	n.later(func(d *directoryActor) { d.answer(asker, reply) })
}

func (n *Node) drainOrResume() error {
	ctx, cancel := context.WithTimeout(n.serving, drainTimeout)
	defer cancel()
	return n.inTurn(ctx, func() error {
		err := n.drain(ctx)
		if err != nil && !n.leaving.Load() && n.draining.Swap(false) {
			err = errors.Join(err, n.announce(n.serving, false))
		}
		return err
	})
}

// Evacuate drains a node that is about to shut down. What it cannot move within the timeout stays.
func (n *Node) Evacuate(timeout time.Duration) {
	n.leaving.Store(true)
	ctx, cancel := context.WithTimeout(n.serving, timeout)
	defer cancel()
	if err := n.inTurn(ctx, func() error { return n.drain(ctx) }); err != nil && n.hasOthers() {
		n.log.Error("not everything could be moved to other nodes, and the rest stops here", "error", err)
	}
}

func (n *Node) inTurn(ctx context.Context, drain func() error) error {
	select {
	case n.drainTurn <- struct{}{}:
		defer func() { <-n.drainTurn }()
		return drain()
	case <-ctx.Done():
		return fmt.Errorf("wait for an earlier drain: %w", ctx.Err())
	}
}

// drain moves the node's worlds, then its other sessions, then its services. It goes
// round again for what the other nodes have sent here before they knew of the drain.
func (n *Node) drain(ctx context.Context) (err error) {
	if !n.hasOthers() {
		return errNoOtherNode
	}
	n.draining.Store(true)
	if err := n.announce(ctx, true); err != nil {
		return fmt.Errorf("tell the cluster: %w", err)
	}
	start, worlds := time.Now(), 0
	for before := -1; err == nil && before != n.countArrivals(); n.awaitStragglers(ctx) {
		before = n.countArrivals()
		moved, failure := n.moveWorlds(ctx)
		if !n.hasOthers() { // they are all shutting down
			return errNoOtherNode
		}
		worlds, err = worlds+moved, errors.Join(failure, n.moveSessions(ctx), n.moveServices(ctx))
	}
	if err == nil {
		n.log.Info("drained the node", "worlds", worlds, "took", time.Since(start).Round(time.Millisecond))
	}
	return err
}

// awaitStragglers waits for what other nodes have sent here before they knew of the moves.
func (n *Node) awaitStragglers(ctx context.Context) {
	flushed := make(chan struct{})
	n.later(func(d *directoryActor) { d.flush(stragglerPatience, func(bool) { close(flushed) }) })
	wait(ctx, flushed)
}

func (n *Node) countArrivals() (count int) {
	n.inspect(func(d *directoryActor) { count = d.arrivals })
	return count
}

func (n *Node) hasOthers() (has bool) {
	n.inspect(func(d *directoryActor) { has = len(d.others("")) > 0 })
	return has && !isClosed(n.Lost())
}

// moveWorlds tries each world, also those that start meanwhile.
func (n *Node) moveWorlds(ctx context.Context) (moved int, err error) {
	var mu sync.Mutex
	budget, tried := semaphore.NewWeighted(moveBudget), map[*worldHandle]bool{}
	for {
		var moves sync.WaitGroup
		before := len(tried)
		for w, weight := range n.weighWorlds() {
			if tried[w] {
				continue
			}
			if tried[w] = true; budget.Acquire(ctx, weight) != nil {
				moves.Wait()
				return moved, errors.Join(err, fmt.Errorf("move the worlds: %w", ctx.Err()))
			}
			moves.Go(func() {
				defer budget.Release(weight)
				failure := n.moveWorld(ctx, w)
				mu.Lock()
				defer mu.Unlock()
				if failure == nil {
					moved++
				} else if !errors.Is(failure, errStopping) {
					err = errors.Join(err, fmt.Errorf("move world %s: %w", w.address, failure))
				}
			})
		}
		if moves.Wait(); len(tried) == before {
			return moved, err
		}
	}
}

// weighWorlds returns the node's worlds, each with its share of the budget.
func (n *Node) weighWorlds() map[*worldHandle]int64 {
	weights := map[*worldHandle]int64{}
	n.inspect(func(d *directoryActor) {
		for _, w := range d.localWorlds() {
			weights[w] = min(1+int64(d.audience(w.address)), moveBudget)
		}
	})
	return weights
}

// audience returns how many players and spectators a world has, unless it is ending.
func (a *directoryActor) audience(address post.Address) int {
	if e := a.index.Find(address); e != nil && !e.GetHidden() {
		return int(e.GetPlayers() + e.GetSpectators())
	}
	return 0
}

func (n *Node) moveWorld(ctx context.Context, w *worldHandle) error {
	var failed []string
	err := errNoOtherNode
	for range moveAttempts {
		m := &move{ctx: ctx, done: make(chan error, 1)}
		n.inspect(func(d *directoryActor) {
			hosts := fromVersion(d.others(w.address.Kind), w.address.Kind, d.index.Kind(w.address.Kind).Version)
			m.node = d.leastLoaded(slices.DeleteFunc(hosts, func(m *meshpb.Member) bool { return slices.Contains(failed, m.GetId()) }))
			m.url = d.Member(m.node).GetUrl()
		})
		if m.node == "" {
			break
		}
		if err = m.run(n, w); err == nil {
			n.awaitFollowers(ctx, m.node, w.address)
		}
		if err == nil || errors.Is(err, errStopping) || ctx.Err() != nil {
			break
		}
		n.log.Warn("a world could not be moved, and goes on here", "world", w.address.String(), "node", m.node, "error", err)
		failed = append(failed, m.node)
	}
	return err
}

// moveSessions waits until only the sessions of the worlds that stay are left.
func (n *Node) moveSessions(ctx context.Context) error {
	n.inspect(func(d *directoryActor) {
		for _, c := range d.clients {
			n.send(c.pid, poke{})
		}
	})
	return n.waitUntil(ctx, "move the sessions", func(d *directoryActor) bool {
		left := len(d.clients)
		for address := range d.worlds {
			left -= d.audience(address)
		}
		for address := range d.holds {
			if address.Kind == post.PlayerKind {
				return false
			}
		}
		return left <= 0
	})
}

func (n *Node) moveServices(ctx context.Context) error {
	return n.waitUntil(ctx, "move the services", func(d *directoryActor) bool {
		staying := 0
		for _, s := range d.services {
			if len(d.others(s.address.Kind)) == 0 {
				staying++
			} else if d.holds[s.address] == nil {
				d.handOver(s)
			}
		}
		return len(d.services) == staying && len(d.holds)+len(d.gates)+d.clearing == 0 // no letter waits here, or for this node
	})
}

// waitUntil polls the directory, while there is another node.
func (n *Node) waitUntil(ctx context.Context, what string, done func(*directoryActor) bool) error {
	for finished := false; n.hasOthers(); {
		if n.inspect(func(d *directoryActor) { finished = done(d) }); finished {
			return nil
		}
		if !pause(ctx, drainPoll) {
			return fmt.Errorf("%s: %w", what, ctx.Err())
		}
	}
	return errNoOtherNode
}
