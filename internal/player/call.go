package player

import (
	"log/slog"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/fault"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/service"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var (
	errStalled     = &session.Error{Code: session.Busy, Reason: "An earlier request of yours is stuck on the server"}
	errStalledMove = &session.Error{Code: session.Overflow, Reason: "A request is stuck on the server, so the session starts afresh"}
)

// call is a frame that a service, or the directory, has yet to answer.
type call struct {
	*frame
	due        time.Time // when it is late, and then when it is hung
	late, hung bool
}

func (p *Player) callService(f *frame, route *service.Route) {
	p.call = &call{frame: f, due: p.now.Add(route.Kind.Timeout)}
	key, err := route.Key(p.identity, f.Packet.Payload)
	if err != nil {
		if fault.Refusal(err) == nil {
			p.Report(slog.LevelError, "a service's Key function failed", route.Kind.Name, err)
		}
		p.returned(p.call, event.Refusal(fault.ForOthers(err)))
		return
	}
	p.ask(p.call, &meshpb.Envelope{Content: &meshpb.Envelope_Call{Call: &meshpb.Call{
		To: post.Address{Kind: route.Kind.Name, Key: key}.Proto(), Identity: post.IdentityProto(p.identity),
		Packet: post.PacketProto(f.Packet), TimeLeft: int64(route.Kind.Timeout), Network: p.network.String(),
	}}}, 0, nil)
}

func (p *Player) callOverdue() {
	c := p.call
	if c.late {
		c.hung, c.due = true, time.Time{}
		return
	}
	c.late, c.due = true, p.now.Add(patience.Stuck)
	c.reply(wire.Result{Failure: event.ErrLate})
}

func (p *Player) returned(c *call, r *meshpb.Reply) {
	if c == p.behind {
		p.behind = nil
	}
	if c != p.call {
		return
	}
	failure := post.CauseOf(r.GetRefusal())
	if failure != nil && failure.Code == session.ProtocolError && c.channel == p.channel && p.conn != nil {
		p.conn.Close(failure)
	} else if !c.late {
		c.reply(wire.Result{Type: wire.TypeID(r.GetType()), Payload: r.GetPayload(), Failure: failure})
	}
	p.call = nil
	p.release()
}

// leaveCallIfDue stops waiting for a call that holds up a newer session, or that hangs and holds up more than packets.
func (p *Player) leaveCallIfDue() {
	if p.call != nil && (p.channel != nil && p.channel != p.call.channel || p.call.hung && p.mustGetOn()) {
		p.leaveCall()
	}
}

// leaveCall refuses the packets that should follow the call until it returns, which keeps their order.
func (p *Player) leaveCall() {
	p.behind, p.call = p.call, nil
	p.release()
}

// mustGetOn reports whether the player's seat or node is to change, or the line is too full for its client to ask for that.
func (p *Player) mustGetOn() bool {
	changesSeat := func(item event.Event) bool {
		f, ok := item.(*frame)
		return !ok || f.Control.GetJoin() != nil || f.Control.GetLeave() != nil
	}
	return p.seating == bound || p.cluster.Draining || p.frames == event.MaxFrames || slices.ContainsFunc(p.waiting, changesSeat)
}

// isStalled reports whether a frame would overtake the call that was left behind.
func (p *Player) isStalled(f *frame) bool {
	return p.behind != nil && p.behind.channel == f.channel && (f.Control == nil || f.Control.GetFlush() != nil)
}
