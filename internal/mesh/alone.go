package mesh

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
)

// Alone is a cluster of one node, whose registry is in memory.
type Alone struct{}

// Join is part of [Cluster].
func (Alone) Join(_ context.Context, node Node) (Membership, error) {
	m := &lone{node: node, secret: make([]byte, 32)}
	m.alive, m.end = context.WithCancel(context.Background())
	_, _ = rand.Read(m.secret) // it never fails
	return m, nil
}

// Close is part of [Cluster].
func (Alone) Close() error { return nil }

type lone struct {
	node   Node
	secret []byte
	alive  context.Context
	end    context.CancelFunc

	mu    sync.Mutex
	table Table
}

func (m *lone) ID() string                         { return "alone" }
func (m *lone) URL() string                        { return m.node.URL }
func (m *lone) Secret() []byte                     { return m.secret }
func (m *lone) Await(context.Context, int64) error { return nil }
func (m *lone) Send(string, *meshpb.Envelope) bool { return false }
func (m *lone) Lost() <-chan struct{}              { return m.alive.Done() }
func (m *lone) Leave()                             { m.end() }

func (m *lone) Commit(_ context.Context, txn Txn) error {
	if m.alive.Err() != nil {
		return ErrLost
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if changes := m.table.Apply(m.ID(), txn); len(changes) > 0 {
		m.node.OnChanges(m.table.Revision(), changes)
	}
	return nil
}

// Beside runs a function that commits, without holding up its caller. A registry in memory needs no goroutine for that.
func Beside(m Membership, commit func()) {
	if _, inMemory := m.(*lone); inMemory {
		commit()
	} else {
		go commit()
	}
}
