package conformance

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/stats"
)

// patience only ends a test that would otherwise hang.
const patience = 2 * time.Minute

// Member is a node that keeps a copy of the registry, and fails its test if it is told anything out of order.
type Member struct {
	mesh.Membership
	t testing.TB
	// Context ends when the test has waited for too long.
	Context context.Context
	// Listening, while locked, holds up the registry's changes.
	Listening sync.Mutex

	mu          sync.Mutex
	revision    int64
	keys        map[string]mesh.Change
	history     []mesh.Change
	envelopes   []*meshpb.Envelope
	unreachable []string
	news        chan struct{} // closed when it is next told anything
}

// Join returns a member that leaves when the test ends.
func Join(t testing.TB, cluster mesh.Cluster) *Member {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	m := &Member{t: t, Context: ctx, keys: map[string]mesh.Change{}, news: make(chan struct{})}
	membership, err := cluster.Join(ctx, mesh.Node{
		URL: "https://127.0.0.1:4433", Log: slog.New(slog.DiscardHandler), Counters: new(stats.Counters),
		OnChanges: m.takeChanges, OnEnvelope: m.takeEnvelope, OnReach: m.takeReach,
	})
	if err != nil {
		t.Fatal(err)
	}
	m.Membership = membership
	t.Cleanup(m.Leave)
	return m
}

func (m *Member) takeChanges(revision int64, changes []mesh.Change) {
	m.Listening.Lock()
	defer m.Listening.Unlock()
	m.note(func() {
		if revision < m.revision {
			m.t.Errorf("revision %d came after %d", revision, m.revision)
		}
		for _, c := range changes {
			_, known := m.keys[c.Key]
			if c.Revision <= m.revision || c.Revision > revision || c.Deleted && !known {
				m.t.Errorf("between revisions %d and %d came %+v; its key was known: %v", m.revision, revision, c, known)
			}
			m.keys[c.Key] = c
			if c.Deleted {
				delete(m.keys, c.Key)
			}
		}
		m.revision, m.history = revision, append(m.history, changes...)
	})
}

func (m *Member) takeEnvelope(e *meshpb.Envelope) {
	m.note(func() {
		if e.GetRevision() > m.revision {
			m.t.Errorf("an envelope of revision %d came at %d", e.GetRevision(), m.revision)
		}
		m.envelopes = append(m.envelopes, e)
	})
}

func (m *Member) takeReach(unreachable []string) {
	m.note(func() {
		if !slices.IsSorted(unreachable) || slices.Equal(unreachable, m.unreachable) {
			m.t.Errorf("the unreachable went from %v to %v", m.unreachable, unreachable)
		}
		m.unreachable = unreachable
	})
}

func (m *Member) note(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	close(m.news)
	m.news = make(chan struct{})
}

// until waits for a condition, which it calls with the lock.
func (m *Member) until(what string, holds func() bool) {
	m.t.Helper()
	for {
		m.mu.Lock()
		done, news := holds(), m.news
		m.mu.Unlock()
		if done {
			return
		}
		select {
		case <-news:
		case <-m.Context.Done():
			m.t.Fatalf("gave up waiting until %s, with %v", what, m.values())
		}
	}
}

// Must commits a change that is safe to repeat.
func (m *Member) Must(txn mesh.Txn) {
	m.t.Helper()
	if err := mesh.Commit(m.Context, m, txn); err != nil {
		m.t.Fatal(err)
	}
}

// Key returns the latest change to a key, or the zero value if it is absent.
func (m *Member) Key(key string) mesh.Change {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.keys[key]
}

// Revision returns how far the member has been told.
func (m *Member) Revision() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.revision
}

func (m *Member) values() map[string]string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return valuesOf(m.keys)
}

func valuesOf(keys map[string]mesh.Change) map[string]string {
	values := map[string]string{}
	for key, c := range keys {
		values[key] = string(c.Value)
	}
	return values
}

// Expect checks that the member's copy has just these keys and values.
func (m *Member) Expect(pairs ...string) {
	m.t.Helper()
	if got := m.values(); !maps.Equal(got, mapOf(pairs)) {
		m.t.Fatalf("the registry is %v, want %v", got, mapOf(pairs))
	}
}

// Eventually waits until it has.
func (m *Member) Eventually(pairs ...string) {
	m.t.Helper()
	m.until("the registry is as expected", func() bool { return maps.Equal(valuesOf(m.keys), mapOf(pairs)) })
}

// UntilUnreachable waits until the member has been told that it cannot talk with just these.
func (m *Member) UntilUnreachable(others ...*Member) {
	m.t.Helper()
	var ids []string
	for _, other := range others {
		ids = append(ids, other.ID())
	}
	slices.Sort(ids)
	m.until("the right nodes are unreachable", func() bool { return slices.Equal(m.unreachable, ids) })
}

func mapOf(pairs []string) map[string]string {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	return values
}

// Put returns the change that sets keys to values.
func Put(pairs ...string) mesh.Txn { return PutIf("", 0, pairs...) }

// PutIf is Put with a condition.
func PutIf(key string, at int64, pairs ...string) mesh.Txn {
	txn := mesh.Txn{If: key, At: at, Put: map[string][]byte{}}
	for key, value := range mapOf(pairs) {
		txn.Put[key] = []byte(value)
	}
	return txn
}
