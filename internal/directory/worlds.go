package directory

import (
	"cmp"
	"errors"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
)

// start has the least loaded of some nodes start a world. Without a target, the store may have it.
func (d *Directory) start(hosts []*meshpb.Member, order *meshpb.Start) *match.World {
	r, node := d.at(post.AddressOf(order.GetWorld())), cmp.Or(d.leastLoaded(hosts), d.ID)
	entry := d.index.Put(r.address, node, match.FirstListing(d.index.Kind(r.address.Kind), order))
	if node == d.ID {
		starting{order}.do(d)
	} else {
		d.expect(r, node, patience.Start)
		d.tell(node, &meshpb.Envelope{Content: &meshpb.Envelope_Start{Start: order}})
	}
	return entry
}

// starting is an order that this node has taken. It stands even if the node that gave it dies.
type starting struct{ *meshpb.Start }

func (t starting) do(d *Directory) {
	order := t.Start
	r := d.at(post.AddressOf(order.GetWorld()))
	switch owner := d.Owner(r.address).Node; {
	case d.classOf(r.address) != worldClass || d.isClosed() || r.state == here:
	case r.state != absent:
		d.holdBack(&r.waiting, t)
	case owner == "":
		d.claim(r)
		d.holdBack(&r.waiting, t)
	case owner == d.ID:
		kind := d.index.Kind(r.address.Kind)
		config := d.births[kind].Config(r.address.Key, order.GetTarget())
		d.index.Put(r.address, d.ID, match.FirstListing(kind, order))
		d.out.Do(StartWorld{Actor: d.admit(r, here), Config: config})
		d.awaitStart(r.actor, order.GetTarget() == nil, config.Standing)
		d.arrivals++
	}
}

// reviewWorld brings the entry of a world that is not this node's in line with the registry.
func (d *Directory) reviewWorld(r *record) {
	if r.bid != nil && r.actor != nil && d.isClosed() { // shutdown does not wait for the registry
		d.decide(r, nil)
	}
	switch owner, listing := d.Owner(r.address).Node, d.Listing(r.address); {
	case r.state == here || r.state == claiming || r.state == elsewhere:
	case owner == "" || owner == d.ID:
		d.index.Remove(r.address)
	case listing != nil:
		d.index.Put(r.address, owner, listing)
	}
}

func (d *Directory) listed(e event.Listed) {
	r, l := d.recordOf(e.World), e.Listing
	d.awaitStart(r.actor, false, false)
	entry := d.index.Find(r.address)
	d.index.Put(r.address, d.ID, &meshpb.Listing{
		Players: uint32(l.Players), Spectators: uint32(l.Spectators), Labels: l.Labels, Private: l.Private,
		Hidden: e.Hidden, Creator: entry.GetCreator(), Request: entry.GetRequest(), Answered: entry.GetAnswered() + uint64(e.Answered),
	})
	d.touch(r)
}

type failureForgotten struct{ world post.Address }

func (t failureForgotten) do(d *Directory) {
	r := d.at(t.world)
	r.unstarted = false
	d.touch(r)
}

// ended holds the address until the actor is buried, since the next one there has the same name.
func (d *Directory) ended(e event.Ended) {
	r := d.recordOf(e.World)
	ran := r.state == here
	if e.Err != nil && (r.actor.starting || d.isClosed()) {
		d.failure = errors.Join(d.failure, e.Err)
	}
	d.awaitStart(r.actor, false, false)
	d.setState(r, leaving)
	d.out.Send(e.World, event.Retire{})
	if r.unstarted = e.Unstarted; r.unstarted {
		d.after(patience.Retry, failureForgotten{r.address})
	}
	switch owner := d.Owner(r.address).Node; {
	case ran && owner == "": // it has moved to a node that is dead already, and a sweep may have passed it over
		d.unsure = true
		d.sweep()
	case ran && owner == d.ID && e.Fate != event.Gone:
		r.stored = dormant
	}
	if e.Fate == event.Fenced { // of this node and the one that has its record, one has been buried
		d.out.Do(CheckStay{})
		d.revive(r)
	}
}
