package actors

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

const (
	// aloneID is the id of a node that is in no cluster.
	aloneID       = "alone"
	maxOtherNodes = 16
	// commitTimeout is how long a registry that is well takes at most.
	commitTimeout = mesh.CommitTimeout
)

// errNodeGone sends a client on to another node, where it may find its seat again.
var errNodeGone = &session.Error{Code: session.Lost, Reason: "The server is going away"}

// member is a node's state as regards its cluster. Join sets it.
type member struct {
	self       string
	membership mesh.Membership // nil in no cluster
	tickets    *mesh.Tickets

	otherURLs         atomic.Pointer[[]string] // for welcomes
	draining, leaving atomic.Bool
	drainTurn         chan struct{} // holds one during a drain
}

// Join takes the node's store, and makes it a member of its cluster, if it has those. It comes before any other use of the node.
func (n *Node) Join(ctx context.Context, url string) (err error) {
	if n.config.Cluster == nil {
		return n.takeStore(ctx)
	}
	// The directory must know who it is before it takes any news.
	joined := make(chan struct{})
	n.later(func(d *directoryActor) {
		<-joined
		d.Self = n.self
	})
	n.membership, err = n.config.Cluster.Join(ctx, mesh.Node{
		URL: url, Log: n.log, Counters: n.counters,
		OnChanges: func(revision int64, changes []mesh.Change) {
			n.later(func(d *directoryActor) { d.takeChanges(revision, changes) })
		},
		OnEnvelope: func(e *meshpb.Envelope) {
			if e.GetPost() != nil && !isSubscription(e.GetPost().GetLetter()) || e.GetPublish() != nil {
				n.send(n.directory, e) // a full mailbox may drop a letter, but not a session or a world
			} else {
				n.later(func(d *directoryActor) { d.takeEnvelope(e) })
			}
		},
	})
	if err == nil {
		n.self = n.membership.ID()
		n.tickets, err = mesh.NewTickets(n.membership)
	}
	if err == nil && n.config.Store != nil {
		n.config.Store = mesh.Fence(n.config.Store, n.membership)
	}
	if close(joined); err != nil {
		return err
	}
	return n.shareStore(ctx)
}

func (n *Node) announce(ctx context.Context, draining bool) error {
	m := &meshpb.Member{Id: n.self, Url: n.membership.URL(), Kinds: map[string]uint32{}, Draining: draining}
	if n.custody != nil {
		m.Term = n.custody.Term()
	}
	for _, kind := range n.config.Worlds {
		m.Kinds[kind.Name] = kind.Version
	}
	for _, kind := range n.config.Services {
		m.Kinds[kind.Name] = kind.Version
	}
	ctx, cancel := context.WithTimeout(ctx, 2*commitTimeout)
	defer cancel()
	return n.commit(ctx, mesh.Announce(m))
}

// Lost is closed if the node loses its lease or, in no cluster, its store. With neither it is nil.
func (n *Node) Lost() <-chan struct{} {
	switch {
	case n.membership != nil:
		return n.membership.Lost()
	case n.custody != nil:
		return n.custody.Ousted()
	default:
		return nil
	}
}

// Abandon sends the clients of a node that has lost its lease to look for their seats elsewhere.
func (n *Node) Abandon() { n.hangUp(errNodeGone) }

// leaveUnlessLeased follows a sign that the lease has run out. A node that is cut off from the
// registry would never hear so, and would keep its clients from the worlds' new nodes.
func (n *Node) leaveUnlessLeased() {
	ctx, cancel := context.WithTimeout(n.serving, commitTimeout)
	defer cancel()
	if n.commit(ctx, mesh.Txn{}) != nil && n.serving.Err() == nil {
		n.membership.Leave()
	}
}

func (n *Node) commit(ctx context.Context, txn mesh.Txn) error {
	return mesh.Commit(ctx, n.membership, txn)
}

// claim tries to get an address in place of an earlier claim, or of none, and reports whether the node then has it.
func (n *Node) claim(ctx context.Context, address post.Address, replaced int64) (mine bool, err error) {
	if n.membership == nil {
		return true, nil
	}
	if err = n.commit(ctx, mesh.Claim(address, n.self, replaced)); err == nil {
		n.inspect(func(d *directoryActor) { mine = d.Owner(address).Node == n.self && d.Owner(address).Claim != replaced })
	}
	return mine, err
}

// checkTicket opens a hello's ticket, if it has one, and waits until the node knows what its issuer knew.
func (n *Node) checkTicket(sealed []byte) (*meshpb.Ticket, error) {
	if len(sealed) == 0 {
		return nil, nil
	}
	if n.membership == nil {
		return nil, mesh.ErrForgedTicket
	}
	ticket, refusal := n.tickets.Check(sealed, time.Now())
	if refusal != nil {
		return nil, refusal
	}
	ctx, cancel := context.WithTimeout(n.serving, commitTimeout)
	defer cancel()
	if n.membership.Await(ctx, ticket.GetRevision()) != nil {
		return nil, errBusy
	}
	return ticket, nil
}

// pause waits, and reports false if ctx ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// otherNodes returns where a client may try if this node is lost.
func (n *Node) otherNodes() []string {
	if urls := n.otherURLs.Load(); urls != nil {
		return (*urls)[:min(len(*urls), maxOtherNodes)]
	}
	return nil
}
