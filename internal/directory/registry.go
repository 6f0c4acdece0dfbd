package directory

import (
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
)

// write is a change to the registry. A record has one in flight at a time, so its listings coalesce.
type write int

const (
	nothing write = iota
	aClaim
	aRelease
	aListing
)

// bid is a claim in place of an earlier one or, with zero, of none. Of two nodes' bids, the first wins.
type bid struct {
	replaced int64
	patience time.Duration
	sent     bool
}

var hiddenListing = &meshpb.Listing{Hidden: true}

// claim is for an address that is absent, and has no owner.
func (d *Directory) claim(r *record) {
	r.bid = &bid{patience: patience.Claim}
	if d.classOf(r.address) == worldClass {
		r.bid.patience = patience.Start
	}
	d.setState(r, claiming)
}

// writeIfDue brings the registry in line with a record, also after a write that was given up on has landed late.
func (d *Directory) writeIfDue(r *record) {
	owned := d.Owner(r.address).Node == d.ID && !d.lost
	if r.state == absent && owned && r.stored != dormant && d.stage < StopWorlds {
		d.setState(r, releasing)
	}
	commit := Commit{Address: r.address}
	switch {
	case r.writing != nothing:
		return
	case r.bid != nil:
		r.writing, r.bid.sent, commit.Txn, commit.Patience = aClaim, true, mesh.Claim(r.address, d.ID, r.bid.replaced), r.bid.patience
	case r.state == releasing:
		r.writing, commit.Txn = aRelease, d.Release(r.address, d.ID)
	case owned && d.listingOf(r) != nil && !proto.Equal(d.listingOf(r), d.Listing(r.address)):
		r.writing, commit.Txn = aListing, d.List(r.address, d.listingOf(r))
	default:
		return
	}
	d.out.Do(commit)
}

// listingOf returns what the registry should say of one of this node's worlds, or nil.
func (d *Directory) listingOf(r *record) *meshpb.Listing {
	switch {
	case d.classOf(r.address) != worldClass:
	case r.state == here:
		return d.index.Find(r.address).Listing
	case r.stored == dormant:
		return hiddenListing
	}
	return nil
}

func (d *Directory) committed(c Committed) {
	if errors.Is(c.Err, mesh.ErrLost) {
		d.lose()
	}
	if c.Address == (post.Address{}) {
		d.announcing = false
		return
	}
	r := d.at(c.Address)
	written := r.writing
	r.writing = nothing
	d.touch(r)
	if written == aRelease && r.state == releasing {
		d.settle(r, absent)
	} else if written == aClaim && r.bid != nil && r.bid.sent {
		d.decide(r, c.Err)
	}
}

// decide ends a bid. After an error, it may yet win.
func (d *Directory) decide(r *record, err error) {
	owner := d.Owner(r.address)
	won := owner.Node == d.ID && owner.Claim != r.bid.replaced
	r.bid = nil
	switch {
	case r.state == claiming && err != nil && !won:
		d.setState(r, absent)
		for _, work := range d.takeAll(&r.waiting) {
			d.fail(work)
		}
	case r.state == claiming:
		d.settle(r, absent)
	case r.actor.class == playerClass:
		d.tookOver(r, owner.Node, err)
	case r.actor.offer == nil:
		d.concludeMove(r.actor, !won)
	case won && r.state == here:
		d.giveVerdict(r.actor, nil)
	default:
		d.giveVerdict(r.actor, event.Refusal(event.ErrNoAnswer)) // the sender must find out for itself
	}
}

func (d *Directory) takeChanges(c Changes) {
	news := d.Apply(c.Revision, c.Changes)
	if news.Reshaped {
		d.reshaped(news.Gone)
	}
	for _, t := range news.Touched {
		r, owner := d.at(t.Address), d.Owner(t.Address).Node
		d.touch(r)
		switch {
		case t.Was.Node == t.Is.Node || t.Was.Node == "" || t.Is.Node == "":
		case t.Was.Node == d.ID:
			d.noteDeparture(r, t)
		case t.Is.Node == d.ID:
			d.closeGate(r, t.Is.Since)
		}
		if owner != "" && r.stored == orphan {
			r.stored = unknown
		}
		if t.Address.Kind == post.PlayerKind {
			d.playerMoved(r, t.Was.Node, owner)
		} else if r.state == arriving && owner == d.ID {
			d.install(r)
		}
		if r.state == elsewhere && owner != t.Was.Node {
			d.settle(r, absent)
		}
		if r.state == absent && owner == d.ID && t.Was.Node != d.ID { // a claim that was given up has landed
			d.revive(r)
		}
	}
}
