package meshtest

import (
	"context"
	"fmt"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
)

const joinTimeout = 5 * time.Second

// Node is one server's [mesh.Cluster].
type Node struct {
	mesh      *Mesh
	stay      *stay // the latest
	cut, dead bool
	isolated  bool
	lag       time.Duration
}

// NewNode returns the way into the mesh for one more server.
func (m *Mesh) NewNode() *Node { return &Node{mesh: m} }

// Join is part of [mesh.Cluster].
func (n *Node) Join(ctx context.Context, node mesh.Node) (mesh.Membership, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	m, s := n.mesh, &stay{Node: node, host: n, links: map[*stay]*pipe{}, lost: make(chan struct{})}
	err := m.when(ctx, n.reachesRegistry, func() {
		m.buryTheSilent()
		m.joins++
		s.id, s.seen = fmt.Sprint("node-", m.joins), m.table.Revision()
		n.stay, m.stays[s.id] = s, s
		s.OnChanges(m.table.Revision(), m.table.Snapshot())
	})
	if err != nil {
		return nil, fmt.Errorf("the registry does not answer: %w", err)
	}
	go s.renew()
	return s, nil
}

// Close is part of [mesh.Cluster].
func (n *Node) Close() error { return nil }

// ID returns that of the node's latest stay.
func (n *Node) ID() string {
	n.mesh.mu.Lock()
	defer n.mesh.mu.Unlock()
	return n.stay.id
}

// Cut takes the node off the network, or puts it back. What it sends and is sent meanwhile
// waits, and it does not learn that it has been buried.
func (n *Node) Cut(cut bool) { n.mesh.change(func() { n.cut = cut }) }

// Isolate cuts the node off from the other nodes but not from the registry, or puts it back. Envelopes wait meanwhile.
func (n *Node) Isolate(isolated bool) { n.mesh.change(func() { n.isolated = isolated }) }

// Lag makes the registry's changes reach the node that much later.
func (n *Node) Lag(lag time.Duration) { n.mesh.change(func() { n.lag = lag }) }

// Kill cuts the node off for good, and loses what it has sent. The others notice when its lease
// runs out. The node itself is told at once, so that its server can be wound up.
func (n *Node) Kill() {
	n.mesh.change(func() {
		n.cut, n.dead = true, true
		n.stay.lose()
	})
}

func (n *Node) reachesRegistry() bool { return !n.cut && !n.dead && !n.mesh.faults.Away }

func (n *Node) reaches(other *Node) bool {
	return !n.cut && !n.isolated && !other.cut && !other.isolated
}
