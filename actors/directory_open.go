package actors

import (
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/session"
)

// openingLife is how long the answer to a transfer is remembered, if its world does not act on it.
const openingLife = time.Hour

// opening is a transfer's request for a world. A repeat gets the same answer, and starts no second world.
type opening struct {
	answer *post.Letter // nil until the matchmaker has given it
	expiry *time.Timer
}

// open finds or starts a world for the server, a service or a transfer.
func (a *directoryActor) open(l *post.Letter) {
	id, transfer := l.GetId(), len(l.GetPlayers()) > 0
	if o := a.openings[id]; o != nil {
		if o.answer != nil {
			a.route(o.answer)
		}
		return
	}
	o := new(opening)
	if transfer {
		a.openings[id], o.expiry = o, a.after(openingLife, func() { a.forgetOpening(id) })
	}
	a.match(&meshpb.Match{Target: l.GetTarget(), Seats: uint32(len(l.GetPlayers()))}, func(r *meshpb.Reply) {
		if transfer && r.GetRefusal().GetCode() == string(session.Busy) { // it asks again
			a.forgetOpening(id)
			return
		}
		o.answer = post.Reply(l, post.Opened, post.CauseOf(r.GetRefusal()))
		o.answer.Subject = r.GetWorld()
		if transfer && r.GetRefusal() != nil { // no letter will follow
			o.expiry.Reset(stragglerTime)
		}
		a.route(o.answer)
	})
}

func (a *directoryActor) forgetOpening(id string) {
	if o := a.openings[id]; o != nil {
		o.expiry.Stop()
		delete(a.openings, id)
	}
}
