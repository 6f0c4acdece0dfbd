package actors

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

const (
	// strandedTime is how long the logins of a dead node's players wait for their worlds to be restored.
	strandedTime = 2 * time.Second
	// retryPause paces what waits for a world to be restored.
	retryPause = 50 * time.Millisecond
)

var errMoved = &session.Error{Code: session.Moved, Reason: "The session goes on at another server"}

type (
	// sessionIdle offers to stop, if the session has taken all that the directory sent it.
	sessionIdle struct {
		own
		client *client
		taken  int
	}
	// offer takes a player's session a seat that it did not ask for: one in a restored
	// world, or one that a transfer has taken. Decline takes the world its refusal.
	offer struct {
		own
		*meshpb.Offer
	}
	decline offer
)

// register is the directory's state as regards players.
type register struct {
	clients  map[string]*client
	stranded map[string]bool // for a moment after their node has died
}

func playerAddress(id string) post.Address { return post.Address{Kind: post.PlayerKind, Key: id} }

// attach gives a connection to its player's session, or sends it to the node that has that.
func (a *directoryActor) attach(m *attach) {
	address := playerAddress(m.identity.ID)
	hand := func(node string) {
		switch {
		case a.closed:
			m.connection.Close(a.whyClosed())
		case m.resume != nil && a.clients[address.Key] == nil && (node == "" || node == a.Self):
			m.connection.Refuse(errBadResume)
		case node == a.Self:
			a.give(a.clientFor(address.Key), m)
		case m.resume != nil:
			a.redirect(m.connection, node, nil)
		default:
			a.redirect(m.connection, node, post.IdentityProto(m.identity))
		}
	}
	switch {
	case a.closed || a.runs(address):
		hand(a.Self)
	case m.resume != nil && a.node.isMadeUp(m.resume): // a redirect would tell where the player is
		m.connection.Refuse(errBadResume)
	case m.resume != nil:
		a.whenSettled(address, func(bool) { hand(a.whereIs(address)) })
	case a.whereIs(address) == "" && a.stranded[address.Key]:
		a.after(retryPause, func() { a.attach(m) })
	default:
		a.placeWithin(claimPatience, address, hand)
	}
}

// redirect sends a client to another node, with its login unless it has a session there.
func (a *directoryActor) redirect(c *connection, node string, login *storagepb.Identity) {
	member := a.Member(node)
	if member == nil {
		c.Close(errBusy)
		return
	}
	ticket := &meshpb.Ticket{Node: node, Revision: a.Revision, Login: login}
	redirect := &wirepb.Redirect{Address: member.GetUrl(), Ticket: a.node.tickets.Issue(ticket, time.Now())}
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Redirect{Redirect: redirect}}))
	c.Close(errMoved)
}

// nameNodes tells the clients, present and future, which other nodes to try if this one is lost.
func (a *directoryActor) nameNodes() {
	var urls []string
	for _, m := range a.Members {
		if m.GetId() != a.Self {
			urls = append(urls, m.GetUrl())
		}
	}
	before := a.node.otherNodes()
	if a.node.otherURLs.Store(&urls); slices.Equal(before, a.node.otherNodes()) {
		return
	}
	message := wire.Control(&wirepb.Control{Message: &wirepb.Control_Nodes{Nodes: &wirepb.Nodes{Addresses: a.node.otherNodes()}}})
	for _, c := range a.clients {
		c.Send(message)
	}
}

func (a *directoryActor) offer(o *meshpb.Offer) {
	id := o.GetIdentity().GetId()
	a.place(playerAddress(id), func(node string) {
		if node == a.Self {
			a.give(a.clientFor(id), &offer{Offer: o})
		} else if node != "" { // the world will offer it again
			a.tell(node, &meshpb.Envelope{Content: &meshpb.Envelope_Offer{Offer: o}})
		}
	})
}

func (a *directoryActor) decline(o *meshpb.Offer) {
	address := post.AddressOf(o.GetWorld())
	if w, node := a.worlds[address], a.whereIs(address); w != nil {
		a.node.send(w.pid, &decline{Offer: o})
	} else if node != "" && node != a.Self {
		a.tell(node, &meshpb.Envelope{Content: &meshpb.Envelope_Decline{Decline: o}})
	}
}

func (a *directoryActor) give(c *client, message any) {
	c.given++
	a.node.send(c.pid, message)
}

// clientFor returns a player's session actor, which it starts if need be.
func (a *directoryActor) clientFor(id string) *client {
	c := a.clients[id]
	if c == nil {
		c = &client{id: id, pid: a.node.newPID("session"), credits: make(chan struct{}, maxFrames)}
		a.node.spawn(c.pid, &sessionActor{node: a.node, client: c, identity: session.Identity{ID: id}}, maxForeign)
		a.clients[id] = c
		a.arrivals++
		a.unsubscribeAll(playerAddress(id)) // those of a session that has moved away
		a.node.counters.Sessions.Add(1)
	}
	return c
}

func (a *directoryActor) retireSession(m *sessionIdle) {
	if c := m.client; c.given == m.taken && a.clients[c.id] == c {
		a.removeSession(c)
		a.unsubscribeAll(playerAddress(c.id))
		a.releaseIfUnused(playerAddress(c.id))
	}
}

func (a *directoryActor) removeSession(c *client) {
	delete(a.clients, c.id)
	a.node.counters.Sessions.Add(-1)
	a.node.send(c.pid, retire{})
}

// playerMoved takes the registry's word for where a player is.
func (a *directoryActor) playerMoved(address post.Address, was string) {
	switch c, owner := a.clients[address.Key], a.Owner(address).Node; {
	case c != nil && owner != a.Self && owner != "" && a.holds[address] == nil:
		a.node.send(c.pid, &kick{cause: errReplaced})
	case owner == "" && was != "" && a.Member(was) == nil && a.node.config.Store != nil:
		if a.stranded == nil {
			a.stranded = map[string]bool{}
			a.after(strandedTime, func() { a.stranded = nil })
		}
		a.stranded[address.Key] = true
	}
}
