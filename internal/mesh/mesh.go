// Package mesh is the seam between a node's actors and its cluster: a registry of
// keys that every node watches, and envelopes between nodes.
// Package cluster implements it on etcd and Proto.Actor remote.
package mesh

import (
	"context"
	"errors"
	"log/slog"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/stats"
)

// ErrLost means that the node's stay has ended, and with it all that the node owned: it has left, or another has buried it.
var ErrLost = errors.New("the node has lost its place in the cluster")

// Cluster lets a server join, and join again after it has been buried.
type Cluster interface {
	// Join returns once the node has been given the whole registry.
	Join(context.Context, Node) (Membership, error)
	// Close follows the last Leave.
	Close() error
}

// Node is what a cluster needs of a node. Its functions must not block.
type Node struct {
	// URL is where the node believes that clients reach it.
	URL      string
	Log      *slog.Logger
	Counters *stats.Counters
	// OnChanges is given every change to the registry, whole revisions at a time and in order.
	OnChanges func(revision int64, changes []Change)
	// OnEnvelope is given an envelope only after OnChanges has reached its revision. Envelopes
	// from one node keep their order, and may be lost.
	OnEnvelope func(*meshpb.Envelope)
	// OnReach, unless nil, is given the sorted IDs of the nodes in the registry that this one cannot talk with,
	// whenever they change. A node is among them from when either way has been silent for about 2 s, until both work.
	OnReach func(unreachable []string)
}

// Change is a key's new value.
type Change struct {
	Key      string
	Value    []byte
	Deleted  bool
	Revision int64
}

// Txn is an atomic change to the registry. What it puts lasts as long as the node's stay.
type Txn struct {
	// If names a key that must have been last written at revision At or, with zero, be absent.
	// Otherwise nothing happens. Empty sets no condition.
	If     string
	At     int64
	Put    map[string][]byte
	Delete []string
}

// Membership is one node's stay in a cluster. Any goroutine may call its methods.
type Membership interface {
	// ID is unique to this stay.
	ID() string
	// URL is where clients reach the node.
	URL() string
	// Secret is 32 bytes that all the nodes share.
	Secret() []byte
	// Commit returns once OnChanges has been given the outcome, whether or not the condition held.
	// It fails with [ErrLost] once the stay has ended. After any other error, the change may yet happen.
	Commit(context.Context, Txn) error
	// Await returns once OnChanges has reached a revision.
	Await(ctx context.Context, revision int64) error
	// Send queues a copy of an envelope, or reports that it cannot. It does not block.
	Send(node string, e *meshpb.Envelope) bool
	// Lost is closed when the node learns that it has been buried.
	Lost() <-chan struct{}
	// Leave sends what is queued, and ends the stay. It closes Lost, and may be called again.
	Leave()
}
