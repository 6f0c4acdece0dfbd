package actors

import (
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// sessionPatience is how long another node has to claim a session that it was sent. Then the player must log in again.
const sessionPatience = 10 * time.Second

type (
	// follow asks where a session must be to reach a world or, with the zero address, to leave
	// a draining node. Once it is packed for another node, it asks to be sent there.
	follow struct {
		own
		client *client
		world  post.Address

		packed     *meshpb.Session
		taken      int
		connection *connection
	}
	// found answers follow, unless the session is sent away: with the world if it is here,
	// with elsewhere if the session must pack, and with a cause if there is nowhere to go.
	found struct {
		own
		world     *worldHandle
		elsewhere bool
		whyNot    *session.Error
	}
	// unpack gives a new session actor what it was on another node.
	unpack struct {
		own
		*meshpb.Session
	}
)

func (a *directoryActor) follow(m *follow) {
	c, node := m.client, a.whereIs(m.world)
	if m.world == (post.Address{}) {
		node = a.leastLoaded(a.others(""))
	}
	again := func() { a.follow(m) }
	switch address := playerAddress(c.id); {
	case a.worlds[m.world] != nil:
		a.node.send(c.pid, &found{world: a.worlds[m.world]})
	case node == "" && m.world != (post.Address{}) && a.awaitsRestore(m.world) && !a.closed:
		a.after(retryPause, again)
	case (node == "" || node == a.Self) && (a.closed || isClosed(a.node.Lost())):
		a.node.send(c.pid, &found{whyNot: a.whyClosed()})
	case node == "" || node == a.Self:
		a.node.send(c.pid, &found{whyNot: errWorldGone})
	case a.holds[address] != nil: // or this node's claim might land after the next one's
		a.after(retryPause/10, again)
	case m.packed == nil || m.taken != c.given:
		a.node.send(c.pid, &found{elsewhere: true})
	default:
		a.sendSession(m, node)
	}
}

// sendSession sends a session to another node, and its client after it. The client's handshake overlaps with that
// node's claim. If it gets there first it is sent back, and waits here for the claim.
func (a *directoryActor) sendSession(m *follow, node string) {
	address := playerAddress(m.client.id)
	if channel := m.client.channel.Load(); channel != nil {
		if state, open := channel.Export(); open {
			m.packed.Channel = &meshpb.Channel{Confirmed: state.Confirmed, Received: state.Received, Retained: state.Retained}
		}
	}
	m.packed.Topics = slices.Collect(maps.Keys(a.subscriptions[address]))
	m.packed.Expires = time.Now().Add(sessionPatience).UnixNano()
	a.removeSession(m.client)
	a.expect(address, node, sessionPatience)
	h := a.holds[address]
	taken := false // by the other node, whose part it then is to announce its end
	a.whenSettled(address, func(claimed bool) {
		if !claimed {
			a.unsubscribeAll(address)
		}
		if id := m.packed.GetId(); id != "" && !taken && a.Owner(address).Node != node {
			a.node.sessionEnded(session.Info{ID: id, Player: post.IdentityOf(m.packed.GetIdentity())}, *errNoReturn)
		}
	})
	sent := a.ask(node, &meshpb.Envelope{Content: &meshpb.Envelope_Session{Session: m.packed}}, sessionPatience, func(r *meshpb.Reply) {
		if taken = r.GetRefusal() == nil; !taken {
			a.unhold(h, false)
		}
	})
	if c := m.connection; c != nil && sent {
		a.redirect(c, node, nil)
	} else if c != nil {
		c.Close(errNodeGone)
	}
}

// takeSession starts a session from another node at once, so that the letters which follow it find it.
func (a *directoryActor) takeSession(e *meshpb.Envelope) {
	s := e.GetSession()
	address := playerAddress(s.GetIdentity().GetId())
	reply := refusedWith(errBusy)
	if e.GetAsker() != nil {
		defer func() { a.answer(e.GetAsker(), reply) }()
	}
	// It was given up for lost. After a stall, the clock tells that sooner than the registry does.
	if !a.isWithSender(address, e) || time.Now().UnixNano() > s.GetExpires() || a.closed {
		return
	}
	if !a.runs(address) {
		reply.Refusal = nil
		if s.GetHooksRunning() {
			a.followHooks(address.Key, e.GetFrom())
		}
		c := a.clientFor(address.Key)
		if state := s.GetChannel(); state != nil {
			c.channel.Store(link.ImportChannel(a.node.config.Limits.MaxQueuedBytes, link.ChannelState{
				Confirmed: state.GetConfirmed(), Received: state.GetReceived(), Retained: state.GetRetained(),
			}))
		}
		a.resubscribe(address, s.GetTopics())
		a.give(c, &unpack{Session: s})
	}
	a.takeOver(address, a.Owner(address).Claim)
}

// takeOver claims a player in place of the node that sent its session. If a new login is first, the session ends.
func (a *directoryActor) takeOver(address post.Address, senders int64) {
	a.whenSettled(address, func(bool) {
		switch owner := a.Owner(address); {
		case owner.Node == a.Self || a.node.serving.Err() != nil || isClosed(a.node.Lost()):
		case a.holds[address] != nil:
			a.after(retryPause, func() { a.takeOver(address, senders) })
		case owner.Node == "" || owner.Claim == senders:
			h := a.hold(address)
			a.rewrite(h, mesh.Claim(address, a.Self, owner.Claim), 0)
			a.await(h, func(bool) { a.takeOver(address, senders) })
		default:
			a.playerMoved(address, owner.Node)
		}
	})
}
