package actors

import (
	"slices"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// arrivals is a world actor's state as regards transfers to it.
//
// A transfer's receipt is held until its players have left the world that sent them. That world
// would otherwise take them for staying, and might send them somewhere else, or end with them in it.
type arrivals struct {
	delivering *arrival   // the one that the game is deciding on
	awaited    []*arrival // oldest first
	redeemed   int        // promised seats that the directory has yet to hear of
}

type arrival struct {
	id      string
	players []*sim.Player // whose sessions have yet to take their seats or turn them down
	receipt *post.Letter  // nil until it is due
}

func (a *worldActor) letter(l *post.Letter) {
	if l.GetKind() != post.Durable || len(l.GetPlayers()) == 0 || a.core.Ledger().Seen(l) {
		a.core.Letter(l)
		return
	}
	a.delivering = &arrival{id: l.GetId()}
	if a.core.Letter(l); len(a.delivering.players) > 0 {
		a.awaited = append(a.awaited, a.delivering)
	}
	a.delivering, a.redeemed = nil, a.redeemed+len(l.GetPlayers())
}

// Arrived is part of [sim.Host].
func (a *worldActor) Arrived(p *sim.Player) {
	a.delivering.players = append(a.delivering.players, p)
	a.node.send(a.node.directory, &adopt{world: a.handle, from: p.Origin(), identity: p.Identity()})
}

// Post is part of [sim.Host].
func (a *worldActor) Post(l *post.Letter) {
	for _, awaited := range a.awaited {
		if l.GetKind() == post.Receipt && l.GetId() == awaited.id {
			awaited.receipt = l
			return
		}
	}
	a.node.send(a.node.directory, l)
}

// checkIn notes that a session has answered. It returns the player, if a transfer brought it.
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
