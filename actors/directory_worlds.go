package actors

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/match"
	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
)

// startPatience is how long a node has to claim a world that it was told to start.
const startPatience = 3 * time.Second

var hiddenListing = &meshpb.Listing{Hidden: true}

// What the directory is told about worlds.
type (
	// listed brings a world's listing, and how many more promised seats it has answered.
	listed struct {
		own
		world    *worldHandle
		listing  sim.Listing
		hidden   bool
		answered int
	}
	// ended takes a world out of the directory.
	ended struct {
		own
		world *worldHandle
		fate  fate
	}
)

// fate is what has become of a world that no longer runs here.
type fate int

const (
	gone    fate = iota // for good, or to another node
	dormant             // it lives on in the store
	fenced              // likewise, and someone else has claimed its record
)

// atlas is the directory's state as regards worlds.
type atlas struct {
	index  *match.Index
	births map[*sim.Kind]match.Births
	doors  map[*sim.Kind]*door
	worlds map[post.Address]*worldHandle // on this node
	// incoming worlds are being restored for a move to this node, which has yet to win them.
	incoming map[post.Address]*worldHandle
	// dormant worlds are in the store, and this node cannot run them. Letters to them are neither delivered nor refused.
	dormant     map[post.Address]bool
	advertising map[post.Address]bool
}

func newAtlas(config Config) atlas {
	a := atlas{
		index: match.NewIndex(config.Worlds, config.Limits.MaxWorldsPerPlayer), births: map[*sim.Kind]match.Births{}, doors: map[*sim.Kind]*door{},
		worlds: map[post.Address]*worldHandle{}, incoming: map[post.Address]*worldHandle{},
		dormant: map[post.Address]bool{}, advertising: map[post.Address]bool{},
	}
	for _, kind := range config.Worlds {
		var seed [32]byte
		_, _ = rand.Read(seed[:]) // it never fails
		a.births[kind] = match.NewBirths(kind, seed)
	}
	return a
}

// localWorlds returns every world that has an actor here, by kind and oldest first.
func (a *atlas) localWorlds() []*worldHandle {
	worlds := slices.Collect(maps.Values(a.incoming))
	for e := range a.index.All() {
		if w := a.worlds[e.Address]; w != nil {
			worlds = append(worlds, w)
		}
	}
	return worlds
}

// start has the least loaded of some nodes start a world. Without a target, the store may have it.
func (a *directoryActor) start(kind *sim.Kind, hosts []*meshpb.Member, order *meshpb.Start) *match.World {
	address, node := post.AddressOf(order.GetWorld()), cmp.Or(a.leastLoaded(hosts), a.Self)
	e := a.index.Put(address, node, match.FirstListing(kind, order))
	if node == a.Self {
		a.startHere(order)
	} else {
		a.tell(node, &meshpb.Envelope{Content: &meshpb.Envelope_Start{Start: order}})
	}
	if !a.alone() {
		a.expect(address, node, startPatience)
		a.whenSettled(address, func(bool) { a.worldMoved(address) })
	}
	return e
}

func (a *directoryActor) startHere(order *meshpb.Start) {
	address := post.AddressOf(order.GetWorld())
	a.whenSettled(address, func(bool) {
		kind := a.index.Kind(address.Kind)
		if node := a.whereIs(address); kind == nil || !a.isVacant(address) || node != "" && node != a.Self {
			return
		}
		a.index.Put(address, a.Self, match.FirstListing(kind, order))
		a.install(a.node.spawnWorld(a.births[kind].Config(address.Key, order.GetTarget()), nil))
	})
}

// isVacant reports whether a world's actor may be spawned.
func (a *directoryActor) isVacant(address post.Address) bool {
	return !a.closed && !a.runs(address) && a.incoming[address] == nil && a.holds[address] == nil
}

func (a *directoryActor) install(w *worldHandle) {
	a.worlds[w.address] = w
	a.arrivals++
	delete(a.dormant, w.address)
	delete(a.orphans, w.address)
	a.node.counters.Worlds.Add(1)
}

func (a *directoryActor) uninstall(address post.Address, fate fate) {
	delete(a.worlds, address)
	a.node.counters.Worlds.Add(-1)
	if node := a.whereIs(address); node == "" { // it has moved to a node that is dead already, and a sweep may have passed it over
		a.unsure = true
		a.sweepSoon(0)
	} else if node == a.Self && fate != gone {
		a.dormant[address] = true
	}
	if a.worldMoved(address); a.departed[address] == nil {
		a.unsubscribeAll(address)
	}
}

// takeMove restores a world that another node offers. The world answers once it knows whose it is.
func (a *directoryActor) takeMove(asker *meshpb.Asker, move *meshpb.Move) {
	address := post.AddressOf(move.GetCheckpoint().GetAddress())
	a.whenSettled(address, func(bool) {
		kind := a.index.Kind(address.Kind)
		if kind == nil || !a.isVacant(address) || a.node.draining.Load() {
			a.answer(asker, refusedWith(refuse("The node cannot take the world")))
			return
		}
		a.incoming[address] = a.node.spawnWorld(a.births[kind].Config(address.Key, nil), &immigration{Move: move, asker: asker})
	})
}

// worldMoved brings a world's entry in line with the registry, unless the world runs here.
func (a *directoryActor) worldMoved(address post.Address) {
	owner, listing := a.Owner(address).Node, a.Listing(address)
	switch w := a.incoming[address]; {
	case w != nil && owner == a.Self:
		delete(a.incoming, address)
		a.index.Put(address, owner, cmp.Or(listing, hiddenListing))
		a.install(w)
		a.resubscribe(address, w.topics)
	case a.runs(address):
		a.advertise(address)
	case owner == "" || owner == a.Self:
		a.index.Remove(address)
		a.advertise(address)
	case listing != nil:
		a.index.Put(address, owner, listing)
	}
}

func (a *directoryActor) listed(m *listed) {
	address, l := m.world.address, m.listing
	if a.worlds[address] != m.world {
		return
	}
	e := a.index.Find(address)
	a.index.Put(address, e.Node, &meshpb.Listing{
		Players: uint32(l.Players), Spectators: uint32(l.Spectators), Labels: l.Labels, Private: l.Private,
		Hidden: m.hidden, Creator: e.GetCreator(), Answered: e.GetAnswered() + uint64(m.answered),
	})
	a.advertise(address)
}

// advertise brings the registry's listing of one of this node's worlds up to date, also
// after an old write has landed late. One is in flight at a time, so changes coalesce.
func (a *directoryActor) advertise(address post.Address) {
	listing := hiddenListing
	if a.runs(address) {
		listing = a.index.Find(address).Listing
	} else if !a.dormant[address] {
		return
	}
	if a.advertising[address] || a.Owner(address).Node != a.Self || proto.Equal(listing, a.Listing(address)) {
		return
	}
	a.advertising[address] = true
	txn := a.List(address, listing)
	go func() {
		if a.node.commit(a.node.serving, txn) == nil {
			a.node.later(func(a *directoryActor) {
				delete(a.advertising, address)
				a.advertise(address)
			})
		}
	}()
}

// ended holds the address until the actor is gone, since the next one there has the same name.
func (a *directoryActor) ended(m *ended) {
	w := m.world
	if delete(a.incoming, w.address); a.worlds[w.address] == w {
		a.uninstall(w.address, m.fate)
	}
	if h := a.holds[w.address]; h != nil {
		a.unhold(h, false)
	}
	h := a.hold(w.address)
	if m.fate == fenced && !a.alone() { // of this node and the one that has its record, one has no lease
		go a.node.leaveUnlessLeased()
		a.startHere(&meshpb.Start{World: w.address.Proto()})
	}
	a.node.send(w.pid, retire{})
	go func() {
		<-w.buried
		a.node.later(func(a *directoryActor) { a.unhold(h, true) })
	}()
}
