package directory

import (
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// enter takes a session to its world or, if that is on another node, has it pack.
func (d *Directory) enter(e *event.Enter) {
	player, world := d.recordOf(e.Session), d.at(e.World)
	node, anywhere := d.whereIs(world), e.World == post.Address{}
	if anywhere {
		node = d.leastLoaded(d.others(""))
	}
	switch {
	case player == nil || d.stage >= FinishSessions:
		d.out.Send(e.Session, event.Entered{Refusal: event.ErrReplaced})
	case world.runs():
		d.out.Send(world.actor.Actor, e)
	case world.state == claiming:
		d.holdBack(&world.waiting, e)
	case e.Join == nil && !anywhere && d.isEarly(world):
		d.holdBack(&world.early, e)
	case node == "" || node == d.ID:
		d.out.Send(e.Session, event.Entered{Refusal: d.whyNoWorld(e)})
	case e.Join != nil && slices.Contains(d.unreachable, node):
		d.out.Send(e.Session, event.Entered{Refusal: event.ErrBusy})
	case player.state != here: // or this node's claim might land after the next one's
		d.holdBack(&player.waiting, e)
	default:
		player.node = node
		d.setState(player, leaving)
		d.out.Send(e.Session, event.Pack{})
	}
}

func (d *Directory) whyNoWorld(e *event.Enter) *session.Error {
	switch {
	case e.Join != nil && d.at(e.World).unstarted:
		return event.ErrUnstarted
	case e.Join != nil:
		return event.ErrTooLate
	case d.isClosed() || d.lost:
		return d.parting()
	default:
		return event.ErrWorldGone
	}
}

// handoff is a session on its way to another node. Its client follows once that has taken it.
type handoff struct {
	event.Packed
	taken bool
}

func (d *Directory) sendSession(p event.Packed) {
	r, s := d.recordOf(p.Actor), p.Session
	s.Topics, s.Expires = slices.Sorted(maps.Keys(r.topics)), d.now.Add(patience.Session).UnixNano()
	d.out.Send(p.Actor, event.Retire{})
	r.actor, r.handoff = nil, &handoff{Packed: p}
	d.expect(r, r.node, patience.Session)
	d.ask(&event.Ask{About: r.handoff, Node: r.node, Question: &meshpb.Envelope{Content: &meshpb.Envelope_Session{Session: s}}, Patience: patience.Session})
	d.replay(&r.waiting) // the letters follow it
}

// expect holds an address until a node has claimed it, or has gone.
func (d *Directory) expect(r *record, node string, within time.Duration) {
	d.setState(r, elsewhere)
	r.node = node
	d.after(within, disappointment{r.address})
}

func (h *handoff) answered(d *Directory, reply *meshpb.Reply) {
	r := d.at(h.Actor.Address)
	h.taken = reply.GetRefusal() == nil
	if r.handoff == h && h.taken {
		d.concludeHandoff(r)
	} else if r.handoff == h {
		disappointment{r.address}.do(d)
	}
}

// concludeHandoff ends a session that has not arrived, whose player must log in again.
func (d *Directory) concludeHandoff(r *record) {
	h := r.handoff
	if h == nil {
		return
	}
	r.handoff = nil
	arrived := h.taken || d.Owner(r.address).Node == r.node
	if h.Conn != nil && arrived {
		d.redirect(h.Conn, r.node, nil)
	} else if h.Conn != nil {
		h.Conn.Close(event.ErrNodeGone)
	}
	if id := h.Session.GetId(); id != "" && !arrived {
		d.out.Do(&event.Hook{Info: session.Info{ID: id, Player: post.IdentityOf(h.Session.GetIdentity())}, Cause: link.ErrLost})
	}
}

// takeSession starts a session from another node at once, and claims its player in place of that node.
func (d *Directory) takeSession(e *meshpb.Envelope) {
	s := e.GetSession()
	r := d.at(playerAddress(s.GetIdentity().GetId()))
	// It may have been given up for lost. After a stall, the clock tells that sooner than the registry does.
	if !d.isWithSender(r.address, e) || d.now.UnixNano() > s.GetExpires() || d.isClosed() || r.actor != nil {
		d.answer(e.GetAsker(), event.Refusal(event.ErrBusy))
		return
	}
	d.give(d.sessionAt(r, arriving), event.Unpack{Session: s, From: e.GetFrom()})
	d.resubscribe(r, s.GetTopics())
	r.bid = &bid{replaced: d.Owner(r.address).Claim}
	d.answer(e.GetAsker(), new(meshpb.Reply))
	d.replay(&r.waiting)
}

// tookOver follows the bid for a session that has arrived. If a new login was first, the session ends.
func (d *Directory) tookOver(r *record, owner string, err error) {
	switch {
	case owner == d.ID || err != nil:
		d.settle(r, here)
	case owner == "":
		r.bid = new(bid)
	default:
		d.disown(r)
	}
}
