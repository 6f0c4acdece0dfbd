// Package match is the core of matchmaking: an index of the listings of a cluster's worlds, and the rules
// by which a request gets one. It has no goroutine or clock, and runs no game code.
package match

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/btree"

	"github.com/tactus-go/tactus/internal/mesh/meshpb"
	"github.com/tactus-go/tactus/internal/patience"
	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/typed"
)

// Index has every world that matchmaking knows of. No change to it, and no pick, visits them all.
type Index struct {
	maxPerPlayer int
	shelves      []*shelf
	worlds       map[post.Address]*World
	lastAge      uint64
	avoided      []string // nodes

	load     map[string]int // worlds and taken seats, by node
	created  map[string]int // running worlds, by the player whose quota they count against
	promises []promise      // oldest first
	// answers has, by a request's id, the world that was started for it, or in which it has been promised seats.
	answers map[string]*World
}

// World is a world's entry. Only the index changes it, and its listing is replaced, never changed.
type World struct {
	*meshpb.Listing
	Address post.Address
	Node    string
	Kind    *sim.Kind

	shelf    *shelf
	age      uint64      // its place in the order of coming
	promised []time.Time // for each promised seat, until when
}

type promise struct {
	world   *World
	request string
	until   time.Time
}

// shelf is the worlds of one kind.
type shelf struct {
	kind    *sim.Kind
	all     ordered
	running int
	// public has the worlds that a search may find, and open those of them with a free seat.
	public, open labelled
}

// ordered is worlds, oldest first.
type ordered = btree.Map[uint64, *World]

// NewIndex takes how many running worlds one player's joins may have created.
func NewIndex(kinds []*sim.Kind, maxPerPlayer int) *Index {
	x := &Index{maxPerPlayer: maxPerPlayer, worlds: map[post.Address]*World{}, load: map[string]int{}, created: map[string]int{}, answers: map[string]*World{}}
	for _, kind := range kinds {
		x.shelves = append(x.shelves, &shelf{kind: kind, public: labelled{}, open: labelled{}})
	}
	return x
}

// Kind returns the kind with a name as a player may have typed it, or nil.
func (x *Index) Kind(name string) *sim.Kind {
	if s := x.shelf(name); s != nil {
		return s.kind
	}
	return nil
}

func (x *Index) shelf(name string) *shelf {
	name = typed.Trim(name)
	for _, s := range x.shelves {
		if strings.EqualFold(name, s.kind.Name) {
			return s
		}
	}
	return nil
}

// Avoid names the nodes whose worlds are found only by their keys.
func (x *Index) Avoid(nodes []string) { x.avoided = nodes }

// Find returns a world's entry, or nil.
func (x *Index) Find(address post.Address) *World { return x.worlds[address] }

// All returns every world, by kind and oldest first. The index must not change meanwhile.
func (x *Index) All() iter.Seq[*World] {
	return func(yield func(*World) bool) {
		for _, s := range x.shelves {
			for w := range ascend(&s.all) {
				if !yield(w) {
					return
				}
			}
		}
	}
}

// Put adds or updates a world of a known kind, and forgets the promises that its listing has answered.
func (x *Index) Put(address post.Address, node string, listing *meshpb.Listing) *World {
	w := x.worlds[address]
	if w == nil {
		x.lastAge++
		s := x.shelf(address.Kind)
		w = &World{Address: address, Kind: s.kind, shelf: s, age: x.lastAge}
		x.worlds[address] = w
		s.all.Set(w.age, w)
	} else {
		x.count(w, -1)
	}
	answered := listing.GetAnswered() - min(listing.GetAnswered(), w.GetAnswered())
	w.Listing, w.Node, w.promised = listing, node, w.promised[min(answered, uint64(len(w.promised))):]
	x.count(w, 1)
	return w
}

// Remove removes a world, if it is there.
func (x *Index) Remove(address post.Address) {
	if w := x.worlds[address]; w != nil {
		x.count(w, -1)
		w.shelf.all.Delete(w.age)
		delete(x.worlds, address)
	}
}

// Promise counts a request's seats as taken until the world's listing has answered for them, or [patience.Promise] has passed.
func (x *Index) Promise(now time.Time, w *World, request *meshpb.Match) {
	seats, until := int(request.GetSeats()), now.Add(patience.Promise)
	if seats == 0 || x.worlds[w.Address] != w {
		return
	}
	x.count(w, -1)
	w.promised = append(w.promised, slices.Repeat([]time.Time{until}, seats)...)
	x.count(w, 1)
	x.promises = append(x.promises, promise{w, request.GetId(), until})
	x.remember(request.GetId(), w, 1)
}

// Load returns how many worlds and players a node has together.
func (x *Index) Load(now time.Time, node string) int {
	x.expire(now)
	return x.load[node]
}

func (x *Index) expire(now time.Time) {
	for len(x.promises) > 0 && now.After(x.promises[0].until) {
		w := x.promises[0].world
		if id := x.promises[0].request; id != w.GetRequest() {
			x.remember(id, w, -1)
		}
		x.promises[0], x.promises = promise{}, x.promises[1:]
		if x.worlds[w.Address] == w && len(w.promised) > 0 {
			x.count(w, -1)
			w.promised = slices.DeleteFunc(w.promised, now.After)
			x.count(w, 1)
		}
	}
}

// count adds a world as it is now to the sums and the sets or, with -1, takes it out of them.
func (x *Index) count(w *World, sign int) {
	add(x.load, w.Node, sign*(1+w.taken()))
	x.remember(w.GetRequest(), w, sign)
	if w.GetHidden() {
		return
	}
	w.shelf.running += sign
	add(x.created, w.GetCreator(), sign)
	if w.GetPrivate() {
		return
	}
	w.shelf.public.count(w, sign)
	if w.taken() < w.Kind.Capacity {
		w.shelf.open.count(w, sign)
	}
}

// remember notes a request's world or, with -1, forgets it.
func (x *Index) remember(request string, w *World, sign int) {
	if sign > 0 && request != "" {
		x.answers[request] = w
	} else if x.answers[request] == w {
		delete(x.answers, request)
	}
}

// add keeps no zero.
func add(sums map[string]int, key string, change int) {
	sums[key] += change
	if sums[key] == 0 {
		delete(sums, key)
	}
}

// taken returns how many of the world's seats have a player, or one on the way.
func (w *World) taken() int { return int(w.GetPlayers()) + len(w.promised) }

func ascend(worlds *ordered) iter.Seq[*World] {
	return func(yield func(*World) bool) {
		worlds.Scan(func(_ uint64, w *World) bool { return yield(w) })
	}
}
