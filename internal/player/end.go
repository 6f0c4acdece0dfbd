package player

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/session"
)

// bar follows a kick. It refuses the logins that were under way, whose checks may
// have missed a ban, and those of a client that has missed the kick.
type bar struct {
	cause        *session.Error // nil if there is no bar
	opened       uint64         // how many connections the node had by then
	since, until time.Time
}

func (b bar) refuses(login *event.Attach) bool {
	return b.cause != nil && (login.Automatic || login.Number <= b.opened)
}

// setBar lifts the bar if cause is nil.
func (p *Player) setBar(cause *session.Error, d time.Duration) {
	if p.bar.cause != nil {
		p.Barred.Add(-1)
	}
	p.bar = bar{}
	if cause != nil {
		p.Barred.Add(1)
		p.bar = bar{cause, p.Opened.Load(), p.now, p.now.Add(d)}
	}
}

// expireBar waits on while clients are being turned away, since they then try for longer.
func (p *Player) expireBar() {
	more := p.Counters.Reprieve(p.now, p.bar.since, p.barTime())
	p.bar.until = p.now.Add(more)
	if more == 0 {
		p.setBar(nil, 0)
	}
}

// barTime outlasts a login, and the attempts of a client that is offline.
func (p *Player) barTime() time.Duration {
	return max(p.Limits.ResumeTimeout, patience.Client) + p.Limits.HandshakeTimeout + p.Limits.LoginTimeout
}

// end ends the session, and gives up the seat after the frames that came before.
func (p *Player) end(cause *session.Error) {
	if cause.Code == session.Kicked && p.bar.cause == nil && p.Barred.Load() < int64(p.Limits.MaxAway) {
		p.setBar(cause, p.Limits.ResumeTimeout)
	}
	p.endSession(cause)
	p.depart(cause)
}

// oust drops the frames that wait, so that nothing more of the player's begins.
func (p *Player) oust(o event.Oust) {
	found := len(p.tokens) > 0 || p.hasSeat()
	p.setBar(o.Cause, p.barTime())
	p.end(o.Cause)
	if p.call != nil {
		p.leaveCall()
	}
	before := len(p.waiting)
	p.waiting = slices.DeleteFunc(p.waiting, isFrame)
	p.frames -= before - len(p.waiting)
	if p.joining == nil {
		p.errand = nil
	}
	p.out.Send(p.Directory, event.Reply{Asker: o.Asker, Reply: &meshpb.Reply{Found: found}})
}

// finish forgets the player's world, which has stopped or is stuck. Frames for services still go on.
func (p *Player) finish(cause *session.Error) {
	p.endSession(cause)
	p.setBar(nil, 0)
	p.seat, p.withWorld, p.unsaved, p.cluster = seat{}, nil, nil, event.Cluster{}
	p.waiting = slices.DeleteFunc(p.waiting, func(item event.Event) bool { return !isFrame(item) })
}
