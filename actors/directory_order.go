package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
)

const (
	// gatePatience is how long letters wait for a node that is slow or dead, before they give up their order.
	gatePatience = 500 * time.Millisecond
	gatePoll     = time.Millisecond
	// fromMailbox is the origin of a letter that waited in a world's mailbox. It is before every other.
	fromMailbox = 0
)

// gate keeps the order of the letters to and from a world or a player that has just moved here. Those
// that were routed since the move wait, until the old node has passed on all that were routed before.
type gate struct {
	since   int64
	waiting []func()
	timer   *time.Timer
}

// inOrder calls then once a letter to or from an address, first routed at some revision, can overtake no other.
func (a *directoryActor) inOrder(address post.Address, origin int64, then func()) {
	switch g, h := a.gates[address], a.holds[address]; {
	case a.held >= maxHeld:
		then()
	case g != nil && origin >= g.since:
		a.held++
		g.waiting = append(g.waiting, then)
	case h != nil && origin != fromMailbox && address.Kind != post.PlayerKind && a.departed[address] != nil:
		a.await(h, func(bool) { then() }) // the world's old actor is still emptying its mailbox
	default:
		then()
	}
}

func (a *directoryActor) closeGate(address post.Address, since int64) {
	if earlier := a.gates[address]; earlier != nil {
		a.openGate(address, earlier.since)
	}
	a.gates[address] = &gate{since: since, timer: a.after(gatePatience, func() { a.openGate(address, since) })}
}

func (a *directoryActor) openGate(address post.Address, since int64) {
	if g := a.gates[address]; g != nil && g.since == since {
		delete(a.gates, address)
		g.timer.Stop()
		a.held -= len(g.waiting)
		for _, then := range g.waiting {
			then()
		}
	}
}

// clearWay has the new node of an address open its gate, when nothing from before the move is left here or on its way.
func (a *directoryActor) clearWay(address post.Address, to mesh.Owner, deadline time.Time) {
	emptying := a.Owner(address).Node != a.Self && (a.runs(address) || a.holds[address] != nil)
	if g := a.gates[address]; emptying || g != nil && g.since < to.Since {
		if time.Now().Before(deadline) {
			a.clearing++
			a.after(gatePoll, func() {
				a.clearing--
				a.clearWay(address, to, deadline)
			})
		}
		return
	}
	a.clearing++
	a.flush(gatePatience, func(bool) {
		a.clearing--
		a.tell(to.Node, &meshpb.Envelope{Content: &meshpb.Envelope_Cleared{Cleared: &meshpb.Cleared{Address: address.Proto(), Since: to.Since}}})
	})
}

// flush calls then once every node knows what this one knows of the registry, and all that it sent here before has arrived.
// That is not whole if one of them has failed to answer.
func (a *directoryActor) flush(patience time.Duration, then func(whole bool)) {
	waiting, whole := 1, true
	flushed := func(r *meshpb.Reply) {
		whole = whole && r.GetRefusal() == nil
		if waiting--; waiting == 0 {
			then(whole)
		}
	}
	for _, m := range a.Members {
		if m.GetId() != a.Self {
			waiting++
			a.ask(m.GetId(), &meshpb.Envelope{Content: &meshpb.Envelope_Flush{Flush: true}}, patience, flushed)
		}
	}
	flushed(nil)
}
