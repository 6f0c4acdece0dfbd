package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/post"
)

type (
	// inspect runs a function in the directory.
	inspect struct {
		own
		do func(*directoryActor)
	}
	// retire is the directory's last message to an actor, so nothing that it sent is lost.
	retire struct{ own }
	// sessionIdle offers to stop, if the session has taken all that the directory sent it.
	sessionIdle struct {
		own
		client *client
		taken  int
	}
)

// directoryActor knows which worlds, services and players exist, starts them, and routes letters.
//
// directory_worlds.go has the worlds, directory_match.go the choice among them, and
// directory_post.go the letters and services.
type directoryActor struct {
	node    *Node
	closed  bool // joins and logins have ended
	clients map[string]*client
	atlas
	postOffice
}

func newDirectory(n *Node) *directoryActor {
	return &directoryActor{node: n, clients: map[string]*client{}, atlas: newAtlas(n.config.Worlds), postOffice: newPostOffice()}
}

func (a *directoryActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *attach:
		a.attach(m)
	case *adopt:
		a.give(a.clientFor(m.identity.ID), m)
	case *sessionIdle:
		a.retireSession(m)

	case *join:
		a.join(m)
	case *list:
		a.list(m.call)
	case *listed:
		m.apply()
	case *stopping:
		m.world.stopping = true
	case *ended:
		a.ended(m)

	case *post.Letter:
		a.route(m)
	case *serviceCall:
		a.callService(m)
	case *serviceDone:
		a.node.send(m.call.frame.client.pid, m)
	case *serviceIdle:
		a.retireService(m)

	case *inspect:
		m.do(a)
	}
}

func (a *directoryActor) attach(m *attach) {
	switch {
	case a.closed:
		m.connection.Close(errShutdown)
	case m.resume != nil && a.clients[m.identity.ID] == nil:
		m.connection.Close(errBadResume)
	default:
		a.give(a.clientFor(m.identity.ID), m)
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
		a.node.spawn(c.pid, &sessionActor{node: a.node, client: c}, maxForeign)
		a.clients[id] = c
		a.node.counters.Sessions.Add(1)
	}
	return c
}

func (a *directoryActor) retireSession(m *sessionIdle) {
	if c := m.client; c.given == m.taken {
		delete(a.clients, c.id)
		a.unsubscribeAll(post.Address{Kind: post.PlayerKind, Key: c.id})
		a.node.counters.Sessions.Add(-1)
		a.node.send(c.pid, retire{})
	}
}
