// Package meshtest is a cluster in memory, with seeded delays and faults.
//
// It is made for testing/synctest: every wait blocks durably. Create and use a Mesh inside one bubble.
package meshtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

// Lease is how long a node may be out of reach before another buries it, which deletes all that it has put.
const Lease = 3 * time.Second

// Faults describes the ways between the nodes and to the registry. The zero value is instant and perfect.
type Faults struct {
	// Delay is the most that a commit, a change or an envelope takes on its way.
	Delay time.Duration
	// Loss is each envelope's chance of being lost.
	Loss float64
	// Doubt is each commit's chance of failing with its outcome unknown. Half of those happen, within a second.
	Doubt float64
	// Away keeps every node from the registry. No lease runs out meanwhile.
	Away bool
}

// Mesh is a registry and its nodes. Any goroutine may use it.
type Mesh struct {
	secret []byte

	mu        sync.Mutex    // guards the mesh with all its nodes and stays
	changed   chan struct{} // closed when anything that is waited for may have changed
	closed    bool
	random    *rand.Rand
	faults    Faults
	intercept func(from, to *Node, e *meshpb.Envelope) bool

	table mesh.Table
	stays map[string]*stay // that have neither left nor been buried
	joins int
}

// New returns an empty mesh. Close must follow.
func New(seed uint64, faults Faults) *Mesh {
	return &Mesh{
		changed: make(chan struct{}), random: rand.New(rand.NewPCG(seed, 0)), faults: faults,
		stays: map[string]*stay{}, secret: fmt.Appendf(nil, "%032d", seed),
	}
}

// Close ends the mesh's goroutines.
func (m *Mesh) Close() { m.change(func() { m.closed = true }) }

// Set changes the faults from now on.
func (m *Mesh) Set(faults Faults) { m.change(func() { m.faults = faults }) }

// Intercept has a function called as each envelope is about to arrive. It may strike at any
// node, or block the envelope and those behind it. Unless it returns true, the envelope is lost.
func (m *Mesh) Intercept(hook func(from, to *Node, e *meshpb.Envelope) bool) {
	m.change(func() { m.intercept = hook })
}

// Keys returns the registry's keys, sorted.
func (m *Mesh) Keys() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.table.Keys()
}

func (m *Mesh) change(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
	m.wake()
}

func (m *Mesh) wake() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// when runs do, with the lock, as soon as a condition holds.
func (m *Mesh) when(ctx context.Context, holds func() bool, do func()) error {
	for {
		m.mu.Lock()
		ready, closed, changed := holds(), m.closed, m.changed
		if ready {
			do()
		}
		m.mu.Unlock()
		switch {
		case ready:
			return nil
		case closed:
			return mesh.ErrLost
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// The caller of the methods below holds the lock.

func (m *Mesh) chance(probability float64) bool { return m.random.Float64() < probability }

func (m *Mesh) upTo(d time.Duration) time.Duration {
	return time.Duration(m.random.Int64N(int64(d) + 1))
}

func (m *Mesh) apply(s *stay, txn mesh.Txn) {
	if !s.buried {
		m.tell(m.table.Apply(s.id, txn))
	}
}

func (m *Mesh) bury(s *stay) {
	delete(m.stays, s.id)
	m.tell(m.table.Revoke(s.id))
	s.buried = true
	m.wake()
}

func (m *Mesh) tell(changes []mesh.Change) {
	if len(changes) == 0 {
		return
	}
	for _, s := range m.stays {
		s.notify(m.table.Revision(), changes)
	}
}
