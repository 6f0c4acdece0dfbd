package actors

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/mesh"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
)

const (
	// claimPatience is how long a login or a message waits for the registry to give its address an owner.
	claimPatience = 4 * time.Second
	maxHeld       = 1 << 16
)

// placement is the directory's state as regards which node has what. In no cluster, its roster stays empty.
type placement struct {
	*mesh.Roster
	holds map[post.Address]*hold
	held  int
}

// hold keeps back the work for an address whose owner is changing.
type hold struct {
	address post.Address
	waiting []func(settled bool)
	// If another node is to claim the address, the hold lasts until that one has, or has gone, or the timer fires.
	node  string
	timer *time.Timer
}

func newPlacement() placement {
	roster := mesh.NewRoster()
	roster.Self = aloneID
	return placement{Roster: roster, holds: map[post.Address]*hold{}}
}

func (a *directoryActor) alone() bool { return a.Self == aloneID }

// runs reports whether an address has its actor on this node.
func (a *directoryActor) runs(address post.Address) bool {
	return a.worlds[address] != nil || a.services[address] != nil || address.Kind == post.PlayerKind && a.clients[address.Key] != nil
}

// whereIs returns the node that has an address or is about to, or "".
func (a *directoryActor) whereIs(address post.Address) string {
	switch h := a.holds[address]; {
	case a.alone() || a.runs(address):
		return a.Self
	case h != nil && h.node != "":
		return h.node
	default:
		return a.Owner(address).Node
	}
}

// place finds a service or a player its node: this one, if it has none yet. It calls then with "" if that fails.
func (a *directoryActor) place(address post.Address, then func(node string)) {
	if a.holds[address] == nil {
		node := a.whereIs(address)
		if node == "" && (a.node.draining.Load() || a.isOutdated(address.Kind)) {
			node = a.leastLoaded(newest(a.others(address.Kind), address.Kind))
		}
		if node != "" {
			then(node)
			return
		}
		a.rewrite(a.hold(address), mesh.Claim(address, a.Self, 0), claimPatience)
	}
	a.whenSettled(address, func(settled bool) {
		if settled {
			a.place(address, then)
		} else {
			then("")
		}
	})
}

// isOutdated reports whether another node has a newer version of a kind of service, and so may have saved what this one cannot read.
func (a *directoryActor) isOutdated(name string) bool {
	kind := a.node.serviceKind(name)
	return kind != nil && slices.ContainsFunc(a.Members, func(m *meshpb.Member) bool { return m.GetKinds()[name] > kind.Version && !m.GetDraining() })
}

// placeWithin is place for a client that waits. It also fails if the address is held for too long.
func (a *directoryActor) placeWithin(patience time.Duration, address post.Address, then func(node string)) {
	var timer *time.Timer
	answered := false
	answer := func(node string) {
		if stop(timer); !answered {
			answered = true
			then(node)
		}
	}
	if a.place(address, answer); !answered {
		timer = a.after(patience, func() { answer("") })
	}
}

func (a *directoryActor) hold(address post.Address) *hold {
	if a.holds[address] == nil {
		a.holds[address] = &hold{address: address}
	}
	return a.holds[address]
}

// expect holds an address until a node has claimed it.
func (a *directoryActor) expect(address post.Address, node string, patience time.Duration) {
	h := a.hold(address)
	h.node, h.timer = node, a.after(patience, func() { a.unhold(h, false) })
}

// rewrite makes a change to the registry, and then ends a hold. Without patience, it never gives up.
func (a *directoryActor) rewrite(h *hold, txn mesh.Txn, patience time.Duration) {
	go func() {
		ctx, cancel := context.WithTimeout(a.node.serving, cmp.Or(patience, math.MaxInt64))
		defer cancel()
		err := a.node.commit(ctx, txn)
		a.node.later(func(a *directoryActor) { a.unhold(h, err == nil) })
	}()
}

// whenSettled calls then as soon as an address is not held, in the order of asking.
func (a *directoryActor) whenSettled(address post.Address, then func(settled bool)) {
	switch h := a.holds[address]; {
	case h == nil:
		then(true)
	case a.held >= maxHeld:
		then(false)
	default:
		a.await(h, func(settled bool) {
			if settled {
				a.whenSettled(address, then) // one before it may have held it again
			} else {
				then(false)
			}
		})
	}
}

func (a *directoryActor) await(h *hold, then func(settled bool)) {
	a.held++
	h.waiting = append(h.waiting, then)
}

func (a *directoryActor) unhold(h *hold, settled bool) {
	if a.holds[h.address] != h {
		return
	}
	delete(a.holds, h.address)
	stop(h.timer)
	a.held -= len(h.waiting)
	for _, then := range h.waiting {
		then(settled)
	}
	a.releaseIfUnused(h.address)
}

// releaseIfUnused gives up a claim that nothing here needs. A dormant world's stays, so that no node takes it for gone.
func (a *directoryActor) releaseIfUnused(address post.Address) {
	if a.Owner(address).Node == a.Self && a.holds[address] == nil && !a.runs(address) && !a.dormant[address] &&
		a.incoming[address] == nil && !a.closed && !isClosed(a.node.Lost()) {
		a.rewrite(a.hold(address), a.Release(address), 0)
	}
}

func (a *directoryActor) takeChanges(revision int64, changes []mesh.Change) {
	news := a.Apply(revision, changes)
	if news.Reshaped {
		a.reshaped(news)
	}
	for _, touch := range news.Touched {
		address, owner := touch.Address, a.Owner(touch.Address).Node
		switch was, is := touch.Was, touch.Is; {
		case was.Node == is.Node || was.Node == "" || is.Node == "":
		case was.Node == a.Self:
			a.noteDeparture(address, tenure{was.Since, is.Since})
			a.clearWay(address, is, time.Now().Add(gatePatience))
		case is.Node == a.Self:
			a.closeGate(address, is.Since)
		}
		if address.Kind == post.PlayerKind {
			a.playerMoved(address, touch.Was.Node)
		} else if a.index.Kind(address.Kind) != nil {
			a.worldMoved(address)
		}
		if owner != "" {
			delete(a.orphans, address)
		}
		if h := a.holds[address]; h != nil && h.node != "" && owner != touch.Was.Node {
			a.unhold(h, owner != "")
		}
		a.releaseIfUnused(address) // a claim that was given up on may land after all
	}
}

func (a *directoryActor) reshaped(news mesh.News) {
	a.nameNodes()
	for _, gone := range news.Gone {
		a.node.log.Info("a node has left the cluster", "node", gone.GetId(), "url", gone.GetUrl(), "drained", gone.GetDraining())
		a.failRequests(gone)
		for _, h := range a.holds {
			if h.node == gone.GetId() {
				a.unhold(h, false)
			}
		}
	}
	a.unsure = a.unsure || len(news.Gone) > 0
	a.sweepSoon(0)
}

// others returns the other nodes that take new work of a kind: players and "" are of every node's.
func (a *directoryActor) others(kind string) []*meshpb.Member {
	return slices.DeleteFunc(a.hosts(kind), func(m *meshpb.Member) bool { return m.GetId() == a.Self || m.GetDraining() })
}

// hosts returns the nodes that can run a kind, oldest first. Those that are draining count only if there is no other.
func (a *directoryActor) hosts(kind string) []*meshpb.Member {
	var able, willing []*meshpb.Member
	for _, m := range a.Members {
		if _, has := m.GetKinds()[kind]; has || kind == "" || kind == post.PlayerKind {
			if able = append(able, m); !m.GetDraining() {
				willing = append(willing, m)
			}
		}
	}
	if len(willing) > 0 {
		return willing
	}
	return able
}

// leastLoaded returns the one of some nodes that has the fewest worlds and players together, or "".
func (a *directoryActor) leastLoaded(members []*meshpb.Member) string {
	if len(members) == 0 {
		return ""
	}
	now := time.Now()
	return slices.MinFunc(members, func(x, y *meshpb.Member) int { return a.index.Load(now, x.GetId()) - a.index.Load(now, y.GetId()) }).GetId()
}
