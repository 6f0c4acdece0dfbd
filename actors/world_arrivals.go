package actors

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// offerInterval is how often a seat is offered again in a cluster, where an offer or a session can be lost on the way.
const offerInterval = time.Second

// arrivals is a world actor's state as regards players whose sessions it has yet to hear from:
// those that a transfer brings, and those of its checkpoint.
//
// A transfer's receipt is held until its players have left the world that sent them. That world
// would otherwise take them for staying, and might send them somewhere else, or end with them in it.
type arrivals struct {
	delivering *arrival   // the one that the game is deciding on
	awaited    []*arrival // oldest first
	redeemed   int        // promised seats that the directory has yet to hear of
}

type arrival struct {
	id        string        // of a transfer
	following bool          // the sessions know that the world has moved, and are on their way
	players   []*sim.Player // whose sessions have yet to take their seats or turn them down
	offered   time.Time
	receipt   *post.Letter // nil until it is due
}

func (a *worldActor) letter(l *post.Letter) {
	if l.GetKind() != post.Durable || len(l.GetPlayers()) == 0 || a.core.Ledger().Seen(l) {
		a.core.Letter(l)
		return
	}
	a.delivering = &arrival{id: l.GetId()}
	a.core.Letter(l)
	a.await(a.delivering)
	a.delivering, a.redeemed = nil, a.redeemed+len(l.GetPlayers())
}

// Arrived is part of [sim.Host].
func (a *worldActor) Arrived(p *sim.Player) {
	a.delivering.players = append(a.delivering.players, p)
}

func (a *worldActor) await(expected *arrival) {
	if len(expected.players) == 0 {
		return
	}
	a.awaited = append(a.awaited, expected)
	if expected.offered = time.Now(); !expected.following {
		a.offerSeats(expected)
	}
}

func (a *worldActor) offerSeats(expected *arrival) {
	for _, p := range expected.players {
		o := &meshpb.Offer{World: a.handle.address.Proto(), Identity: post.IdentityProto(p.Identity()), Spectator: p.Spectator()}
		if expected.id != "" {
			o.From = p.Origin().Proto()
		} else {
			o.JoinedAt = p.JoinedAt()
		}
		a.node.send(a.node.directory, &offer{Offer: o})
	}
}

func (a *worldActor) offerAgain(now time.Time) {
	for _, expected := range a.awaited {
		if a.node.membership != nil && now.Sub(expected.offered) >= offerInterval {
			expected.offered = now
			a.offerSeats(expected)
		}
	}
}

func (a *worldActor) declined(m *decline) {
	if p := a.checkIn(m.GetIdentity().GetId()); p != nil && a.find(p.Identity().ID) == p {
		a.core.Leave(p, errElsewhere)
	}
}

func (a *worldActor) awaitsFollowers() bool {
	return slices.ContainsFunc(a.awaited, func(expected *arrival) bool { return expected.following })
}

// Post is part of [sim.Host].
func (a *worldActor) Post(l *post.Letter) {
	for _, awaited := range a.awaited {
		if l.GetKind() == post.Receipt && l.GetId() == awaited.id {
			awaited.receipt = l
			return
		}
	}
	a.node.Post(l)
}

// checkIn notes that a session has answered. It returns the player, if that was awaited.
func (a *worldActor) checkIn(id string) *sim.Player {
	for i, awaited := range a.awaited {
		at := slices.IndexFunc(awaited.players, func(p *sim.Player) bool { return p.Identity().ID == id })
		if at < 0 {
			continue
		}
		p := awaited.players[at]
		if awaited.players = slices.Delete(awaited.players, at, at+1); len(awaited.players) == 0 {
			if a.awaited = slices.Delete(a.awaited, i, i+1); awaited.receipt != nil {
				a.Post(awaited.receipt)
			}
		}
		return p
	}
	return nil
}
