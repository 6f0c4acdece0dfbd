package directory

import (
	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/storagepb"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
	"github.com/tactus-go/tactus/session"
)

var errMoved = &session.Error{Code: session.Moved, Reason: "The session goes on at another server"}

func playerAddress(id string) post.Address { return post.Address{Kind: post.PlayerKind, Key: id} }

// attaching is a connection on its way to its player's session, and slowAttach ends its wait.
type (
	attaching  struct{ *event.Attach }
	slowAttach struct{ *event.Attach }
)

func (t slowAttach) do(*Directory) { t.Conn.Refuse(event.ErrBusy) }

func (t attaching) do(d *Directory) {
	if d.attach(t) {
		d.timers.Clear(slowAttach(t))
	}
}

// attach gives a connection to the session, or sends it to the node that has that. It reports false if it must wait.
func (d *Directory) attach(a attaching) (done bool) {
	switch r := d.at(playerAddress(a.Identity.ID)); {
	case a.Conn.Cause() != nil: // it has given up
	case d.isClosed():
		a.Conn.Refuse(d.parting())
	case r.runs():
		d.give(r.actor, a.Attach)
	case a.Resume == nil && d.isEarly(r):
		d.holdBack(&r.early, a)
		return false
	case a.Resume == nil:
		return d.login(r, a)
	case !d.Tickets.Made(a.Resume.GetToken(), a.Identity.ID): // a redirect would tell where the player is
		a.Conn.Refuse(event.ErrBadResume)
	case !r.isSettled():
		d.holdBack(&r.waiting, a)
		return false
	case d.whereIs(r) == "" || d.whereIs(r) == d.ID:
		a.Conn.Refuse(event.ErrBadResume)
	default:
		d.redirect(a.Conn, d.whereIs(r), nil)
	}
	return true
}

func (d *Directory) login(r *record, a attaching) (done bool) {
	if d.overloaded && r.isSettled() && d.whereIs(r) == "" { // so it has no seat, and no session
		d.divert(a)
		return true
	}
	node := d.place(r, a)
	if node == d.ID {
		d.give(d.sessionAt(r, here), a.Attach)
	} else if node != "" {
		d.redirect(a.Conn, node, post.IdentityProto(a.Identity))
	}
	return node != ""
}

// redirect sends a client to another node, with its login unless it has a session there.
func (d *Directory) redirect(c event.Conn, node string, login *storagepb.Identity) {
	member := d.Member(node)
	if member == nil {
		c.Close(event.ErrBusy)
		return
	}
	ticket := d.Tickets.Issue(&meshpb.Ticket{Node: node, Revision: d.Revision, Login: login}, d.now)
	c.Send(wire.Control(&wirepb.Control{Message: &wirepb.Control_Redirect{Redirect: &wirepb.Redirect{Address: member.GetUrl(), Ticket: ticket}}}))
	c.Close(errMoved)
}

// sessionAt returns a player's actor, which it starts if need be.
func (d *Directory) sessionAt(r *record, to state) *resident {
	if r.actor == nil {
		d.out.Do(StartSession{d.admit(r, to)})
		d.out.Send(r.actor.Actor, d.told)
		d.unsubscribeAll(r) // those of a session that has moved away
		d.arrivals++
	}
	return r.actor
}

// toSession gives a player a node even if it seems to have no session. The claim finds one that this node
// has yet to hear of, and otherwise brings here a login that is under way, and a seat that is being restored.
func (d *Directory) toSession(player string, e *meshpb.Envelope, local event.Event) {
	r := d.at(playerAddress(player))
	switch node := d.place(r, e); {
	case node == "":
	case node != d.ID:
		d.tell(node, e)
	case d.stage >= FinishSessions:
		d.answer(e.GetAsker(), new(meshpb.Reply))
	default:
		d.give(d.sessionAt(r, here), local)
	}
}

func (d *Directory) oust(e *meshpb.Envelope) {
	cause := &session.Error{Code: session.Kicked, Reason: e.GetOust().GetReason()}
	d.toSession(e.GetOust().GetPlayer(), e, event.Oust{Cause: cause, Asker: e.GetAsker()})
}

func (d *Directory) decline(e *meshpb.Envelope) {
	r := d.at(post.AddressOf(e.GetDecline().GetWorld()))
	if node := d.whereIs(r); r.runs() {
		d.out.Send(r.actor.Actor, event.Decline{Player: e.GetDecline().GetIdentity().GetId()})
	} else if node != "" && node != d.ID {
		d.tell(node, e)
	}
}

// playerMoved takes the registry's word for where a player is.
func (d *Directory) playerMoved(r *record, was, owner string) {
	switch {
	case r.state == here && owner != "" && owner != d.ID:
		d.disown(r)
	case owner == "" && was != "" && d.Member(was) == nil && d.HasStore:
		r.stored = orphan
		d.after(patience.Stranded, strandingOver{r.address})
	}
}

type strandingOver struct{ player post.Address }

func (t strandingOver) do(d *Directory) {
	r := d.at(t.player)
	r.stored = unknown
	d.touch(r)
}

// disown ends the session of a player who has logged in at another node. Its actor is retired when it has left its world.
func (d *Directory) disown(r *record) {
	d.give(r.actor, event.Disown{})
	r.actor = nil
	d.settle(r, absent)
}
