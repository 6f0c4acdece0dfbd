package actors

import (
	"context"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/session"
)

// maxHops ends a message that two nodes keep passing to each other.
const maxHops = 8

var errNoAnswer = &session.Error{Code: session.Lost, Reason: "Another server did not answer"}

// wires is the directory's state as regards messages to other nodes.
type wires struct {
	requests    map[uint64]*request
	lastRequest uint64
	hops        uint32 // of the envelope being handled
}

// request is an envelope that waits for its reply.
type request struct {
	node  string
	timer *time.Timer
	then  func(*meshpb.Reply)
}

func refusedWith(cause *session.Error) *meshpb.Reply {
	return &meshpb.Reply{Refusal: post.CauseProto(cause)}
}

// tell sends another node an envelope, and reports whether it is on its way.
func (a *directoryActor) tell(node string, e *meshpb.Envelope) bool {
	e.From, e.Revision, e.Hops = a.Self, a.Revision, a.hops+1
	sent := e.GetHops() <= maxHops && !a.alone() && a.node.membership.Send(node, e)
	if !sent {
		a.node.counters.Drop(stats.NodeUnreachable, 1)
	}
	return sent
}

// ask sends an envelope, and calls then exactly once: with the reply, or with a refusal if none comes.
// It reports whether the envelope is on its way.
func (a *directoryActor) ask(node string, e *meshpb.Envelope, patience time.Duration, then func(*meshpb.Reply)) bool {
	a.lastRequest++
	id := a.lastRequest
	if e.Asker = (&meshpb.Asker{Node: a.Self, Request: id}); !a.tell(node, e) {
		then(refusedWith(errBusy))
		return false
	}
	a.requests[id] = &request{node: node, then: then, timer: a.after(patience, func() { a.endRequest(id, refusedWith(errNoAnswer)) })}
	return true
}

// askAndWait is ask for another goroutine.
func (n *Node) askAndWait(ctx context.Context, node string, e *meshpb.Envelope, patience time.Duration) *session.Error {
	replies := make(chan *meshpb.Reply, 1)
	n.later(func(d *directoryActor) { d.ask(node, e, patience, func(r *meshpb.Reply) { replies <- r }) })
	select {
	case r := <-replies:
		return post.CauseOf(r.GetRefusal())
	case <-ctx.Done():
	case <-n.closed:
	}
	return errNoAnswer
}

func (a *directoryActor) answer(asker *meshpb.Asker, reply *meshpb.Reply) {
	if reply.Request = asker.GetRequest(); asker.GetNode() == a.Self {
		a.endRequest(reply.GetRequest(), reply)
	} else {
		a.tell(asker.GetNode(), &meshpb.Envelope{Content: &meshpb.Envelope_Reply{Reply: reply}})
	}
}

func (a *directoryActor) endRequest(id uint64, reply *meshpb.Reply) {
	if r := a.requests[id]; r != nil {
		delete(a.requests, id)
		r.timer.Stop()
		r.then(reply)
	}
}

// failRequests ends those to a node that has died. One that was drained has passed its own on.
func (a *directoryActor) failRequests(gone *meshpb.Member) {
	for id, r := range a.requests {
		if r.node == gone.GetId() && !gone.GetDraining() {
			a.endRequest(id, refusedWith(errNoAnswer))
		}
	}
}

// isWithSender reports whether an address has been with an envelope's node ever since that sent it.
func (a *directoryActor) isWithSender(address post.Address, e *meshpb.Envelope) bool {
	owner := a.Owner(address)
	return owner.Node == e.GetFrom() && owner.Since <= e.GetRevision()
}

func (a *directoryActor) takeEnvelope(e *meshpb.Envelope) {
	if a.Member(e.GetFrom()) == nil && e.GetReply() == nil && e.GetPost() == nil && e.GetPublish() == nil && !e.GetTouch() {
		return // a node that has lost its lease has no worlds or sessions to give
	}
	a.hops = e.GetHops()
	defer func() { a.hops = 0 }()
	switch c := e.GetContent().(type) {
	case *meshpb.Envelope_Reply:
		a.hops = 0
		a.endRequest(c.Reply.GetRequest(), c.Reply)
	case *meshpb.Envelope_Post:
		a.takePost(e)
	case *meshpb.Envelope_Publish:
		a.publish(c.Publish, e.GetRevision())
	case *meshpb.Envelope_Call:
		a.takeCall(e.GetAsker(), c.Call)
	case *meshpb.Envelope_Match:
		a.matchHere(c.Match, func(r *meshpb.Reply) { a.answer(e.GetAsker(), r) })
	case *meshpb.Envelope_Start:
		a.startHere(c.Start)
	case *meshpb.Envelope_Move:
		a.takeMove(e.GetAsker(), c.Move)
	case *meshpb.Envelope_Session:
		a.takeSession(e)
	case *meshpb.Envelope_Offer:
		a.offer(c.Offer)
	case *meshpb.Envelope_Decline:
		a.decline(c.Decline)
	case *meshpb.Envelope_Flush:
		a.answer(e.GetAsker(), new(meshpb.Reply))
	case *meshpb.Envelope_Cleared:
		a.openGate(post.AddressOf(c.Cleared.GetAddress()), c.Cleared.GetSince())
	case *meshpb.Envelope_Followed:
		a.reportFollowers(e.GetAsker(), post.AddressOf(c.Followed))
	case *meshpb.Envelope_Oust:
		a.oust(c.Oust, func(r *meshpb.Reply) { a.answer(e.GetAsker(), r) })
	case *meshpb.Envelope_Hooks:
		a.reportHooks(e.GetAsker(), c.Hooks)
	case *meshpb.Envelope_Touch:
		go a.node.touchFor(e.GetAsker())
	case *meshpb.Envelope_Drain:
		go a.node.drainFor(e.GetAsker())
	}
}
