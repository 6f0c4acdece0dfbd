package clustersim

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/directory"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/patience"
)

const (
	lease     = 3 * time.Second
	reachTime = 2 * time.Second
)

var errRegistry = errors.New("the registry has not answered in time")

// membership is a node's ways to the registry, which is a [mesh.Table], and to the other nodes.
type membership struct {
	joined, buried bool
	crashed        bool // so what it has sent is lost
	cut, isolated  bool // from everything but its clients; from the other nodes
	knowsLost      bool
	lost           chan struct{}
	seen           int64
	watch          pipe
	links          map[*node]*pipe
	unreachable    []string
}

func newMembership() membership {
	return membership{lost: make(chan struct{}), links: map[*node]*pipe{}}
}

// lessee is what the fence and the tickets use of a [mesh.Membership].
type lessee struct {
	mesh.Membership
	node *node
}

func (l lessee) ID() string                                   { return l.node.id }
func (l lessee) Secret() []byte                               { return make([]byte, 32) }
func (l lessee) Lost() <-chan struct{}                        { return l.node.lost }
func (l lessee) Commit(_ context.Context, txn mesh.Txn) error { return l.node.commit(txn, 0) }

func (n *node) reachesRegistry() bool {
	return !n.cut && !n.paused && !n.dead && !n.s.weather.registryAway
}

func (n *node) join() bool {
	if !n.until(n.reachesRegistry) {
		return false
	}
	n.joined, n.seen = true, n.s.registry.Revision()
	n.Send(n.Directory, directory.Changes{Revision: n.seen, Changes: n.s.registry.Snapshot()})
	n.s.updateReach()
	return true
}

// commit repeats a change whose outcome is in doubt. One that it has given up on may still land.
func (n *node) commit(txn mesh.Txn, within time.Duration) error {
	s, began := n.s, n.s.now
	late := func() bool { return within > 0 && s.now.Sub(began) >= within }
	if within > 0 {
		s.after(within, s.stir)
	}
	for n.sleep(s.upTo(s.weather.registry)) && n.until(func() bool { return n.reachesRegistry() || n.knowsLost || late() }) {
		switch {
		case n.knowsLost || n.buried && n.reachesRegistry():
			n.lose()
			return mesh.ErrLost
		case late() || s.chance(s.weather.doubt):
			if s.chance(0.5) {
				s.after(s.upTo(3*time.Second), func() { s.apply(n, txn) })
			}
			if late() {
				return errRegistry
			}
			continue
		}
		s.apply(n, txn)
		revision := s.registry.Revision()
		n.sleep(s.upTo(s.weather.registry))
		if n.until(func() bool { return n.seen >= revision || n.knowsLost || late() }); n.seen >= revision {
			return nil
		}
	}
	return mesh.ErrLost
}

func (n *node) checkLease() {
	if n.commit(mesh.Txn{}, patience.Commit) != nil {
		n.leave()
	}
}

func (s *simulation) apply(n *node, txn mesh.Txn) {
	if !n.buried {
		s.publish(s.registry.Apply(n.id, txn))
	}
}

func (s *simulation) publish(changes []mesh.Change) {
	if len(changes) == 0 {
		return
	}
	revision := s.registry.Revision()
	s.observeRegistry(revision, changes)
	for _, n := range s.nodes {
		if !n.joined || n.buried || n.dead {
			continue
		}
		s.push(&n.watch, s.upTo(s.weather.registry), func() bool {
			if n.reachesRegistry() && !n.knowsLost {
				n.seen = revision
				n.Send(n.Directory, directory.Changes{Revision: revision, Changes: changes})
				s.stir()
			}
			return n.reachesRegistry() || n.dead
		})
	}
}

// checkLease buries a node that is out of touch, once another node can.
func (s *simulation) checkLease(n *node) {
	switch {
	case n.buried || !n.dead && !n.paused && !n.cut && !n.knowsLost:
	case slices.ContainsFunc(s.nodes, func(other *node) bool { return other != n && other.joined && !other.buried && other.reachesRegistry() }):
		s.bury(n)
	default:
		s.after(time.Second, func() { s.checkLease(n) })
	}
}

func (s *simulation) bury(n *node) {
	if n.buried || !n.joined && !n.dead {
		return
	}
	n.buried = true
	s.count("burials")
	s.note(n.id, "FAULT buried")
	s.publish(s.registry.Revoke(n.id))
	s.updateReach()
	s.push(&n.watch, s.upTo(time.Second), func() bool {
		if n.reachesRegistry() {
			n.lose()
		}
		return n.reachesRegistry() || n.dead
	})
}

func (n *node) lose() {
	if !n.knowsLost {
		n.knowsLost = true
		close(n.lost)
		n.Send(n.Directory, directory.Lost{})
		n.wake()
		n.s.stir()
	}
}

func (n *node) leave() {
	s := n.s
	n.sleep(s.weather.link)
	if n.reachesRegistry() && !n.buried {
		n.buried = true
		s.publish(s.registry.Revoke(n.id))
	}
	n.lose()
	s.after(lease, func() { s.checkLease(n) })
}

func (n *node) isSilent() bool { return n.dead || n.paused || n.cut || n.isolated }

func (s *simulation) updateReach() {
	for _, n := range s.nodes {
		var unreachable []string
		for _, other := range s.nodes {
			if !n.dead && other != n && other.joined && !other.buried && (n.isSilent() && !n.paused || other.isSilent()) {
				unreachable = append(unreachable, other.id)
			}
		}
		if n.joined && !slices.Equal(unreachable, n.unreachable) {
			n.unreachable = unreachable
			n.Send(n.Directory, directory.Reach{Unreachable: unreachable})
		}
	}
}

// tell keeps an envelope until its receiver has seen its revision.
func (n *node) tell(t directory.Tell) {
	s := n.s
	i := slices.IndexFunc(s.nodes, func(other *node) bool { return other.id == t.Node })
	to, e := s.nodes[i], proto.CloneOf(t.Envelope)
	if n.knowsLost || to.buried && len(n.watch.queue) == 0 {
		n.Send(n.Directory, directory.Undelivered{Task: t})
		return
	}
	if s.chance(s.weather.loss) {
		s.note(n.id, "loses to %s: %s", to.id, describe(s, e))
		return
	}
	if n.links[to] == nil {
		n.links[to] = new(pipe)
	}
	s.push(n.links[to], s.upTo(s.weather.link), func() bool {
		switch {
		case n.crashed || to.dead || to.knowsLost:
		case n.cut || n.isolated || to.isSilent() || to.seen < e.GetRevision():
			return false
		default:
			to.Send(to.Directory, e)
		}
		return true
	})
}
