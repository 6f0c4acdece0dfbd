package player

import (
	"cmp"
	"slices"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/stats"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

var errNoWorld = &session.Error{Code: session.Unhandled, Reason: "No service handles that request, and the client is in no world"}

// line is a player's frames, which go on one at a time and in order. Only packets for
// its world may follow each other without waiting, since the world keeps their order.
type line struct {
	waiting   []event.Event // each a *frame, a departure, an event.Offer or an event.LastCall
	withWorld []*frame
	unsaved   []*frame // handled by the world, and waiting for its save
	call      *call    // with a service
	behind    *call    // still with a service, though the line has gone on
	frames    int      // how many have not completed
}

type frame struct {
	*event.Frame
	channel *link.Channel // of the session that it came in; nil if that has ended on another node
}

func isFrame(item event.Event) bool {
	_, is := item.(*frame)
	return is
}

func pop[T any](queue *[]T) T {
	first := (*queue)[0]
	*queue = slices.Delete(*queue, 0, 1)
	return first
}

// receive counts a frame, unless its connection is no longer the session's: the client then sends it again.
func (p *Player) receive(f *event.Frame) {
	if f.Conn != p.conn || !p.channel.Receive(f.Conn, len(f.Packet.Payload)) {
		return
	}
	p.frames++
	if f.Control.GetApproached() == nil {
		f.Session = p.self
		p.waiting = append(p.waiting, &frame{f, p.channel})
		return
	}
	p.release()
	if p.world != nil {
		p.out.Send(p.world, event.Approached{Session: p.self})
	}
}

// advance takes what is in line, as far as it can.
func (p *Player) advance() {
	for p.seating != packed {
		p.leaveCallIfDue()
		p.setOutIfDue()
		if !p.isReady() {
			return
		}
		switch next := pop(&p.waiting).(type) {
		case *frame:
			p.take(next)
		case departure:
			p.leave(next, next.cause)
		case event.Offer:
			p.consider(next)
		case event.LastCall:
			p.out.Send(next.World, next)
		}
	}
}

// isReady reports whether the next in line may go.
func (p *Player) isReady() bool {
	if len(p.waiting) == 0 || p.call != nil || p.connection == coming || p.seating != unseated && p.seating != seated {
		return false
	}
	f, ok := p.waiting[0].(*frame)
	return !ok || len(p.withWorld)+len(p.unsaved) == 0 || f.Control.GetLeave() != nil || f.Control == nil && p.Routes[f.Packet.Type] == nil
}

func (p *Player) take(f *frame) {
	c := f.Control
	f.Request = cmp.Or(f.Request, c.GetJoin().GetRequest(), c.GetLeave().GetRequest(), c.GetList().GetRequest(), c.GetFlush().GetRequest())
	switch {
	case c.GetJoin() != nil && p.seating == unseated:
		p.join(f)
	case c.GetJoin() != nil: // its world says whether the seat is what that asks for, as after a page is reloaded
		p.toWorld(f)
	case c.GetLeave() != nil:
		p.leave(f, errLeft)
	case c.GetList() != nil:
		p.call = &call{frame: f}
		p.ask(p.call, c.GetList(), 0, nil)
	case p.isStalled(f):
		p.Counters.Drop(stats.Stalled, 1)
		p.complete(f, wire.Result{Failure: errStalled})
	case c != nil:
		p.complete(f, wire.Result{})
	case p.Routes[f.Packet.Type] != nil:
		p.callService(f, p.Routes[f.Packet.Type])
	case p.seating == unseated:
		p.Counters.Drop(stats.NoWorld, 1)
		p.complete(f, wire.Result{Failure: errNoWorld})
	default:
		p.toWorld(f)
	}
}

func (p *Player) toWorld(f *frame) {
	p.withWorld = append(p.withWorld, f)
	p.out.Send(p.world, f.Frame)
}

// handled has no frame to complete if its world has come unstuck since [Player.finish], and nor has confirmed.
func (p *Player) handled(result wire.Result) {
	if len(p.withWorld) == 0 {
		return
	}
	f := pop(&p.withWorld)
	if result.Unsaved {
		p.unsaved = append(p.unsaved, f)
	} else {
		p.complete(f, result)
	}
}

func (p *Player) confirmed(result wire.Result) {
	if len(p.unsaved) > 0 {
		p.complete(pop(&p.unsaved), result)
	}
}

func (p *Player) complete(f *frame, result wire.Result) {
	f.reply(result)
	p.release()
}

// release makes room for one more frame.
func (p *Player) release() {
	p.frames--
	if p.conn != nil {
		p.conn.Allow(1)
	}
}

// reply tells the client how a request went, or that a plain packet was turned down.
func (f *frame) reply(result wire.Result) {
	failure := result.Failure
	if f.Request != 0 || failure != nil && (failure.Code == session.Refused || failure.Code == session.Timeout || failure.Code == session.Busy) {
		f.channel.Deliver(wire.Reply(f.Request, result))
	}
}
