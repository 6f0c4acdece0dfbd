package actors

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	mathrand "math/rand/v2"
	"slices"

	"github.com/tactus-go/tactus/internal/post"
	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// What the directory is told about worlds.
type (
	// listed brings a world's listing, and how many more joins and promised seats it has answered.
	listed struct {
		own
		world    *worldHandle
		listing  sim.Listing
		answered int
		redeemed int
	}
	// stopping takes a world out of matchmaking, and ended out of the directory.
	stopping struct {
		own
		world *worldHandle
	}
	ended struct {
		own
		world   *worldHandle
		dormant bool // it lives on in the store
	}
)

// atlas is the directory's state as regards worlds.
type atlas struct {
	shelves []*shelf
	worlds  map[post.Address]*worldHandle
	// dormant worlds are in the store but not running. Letters to them are neither delivered nor refused.
	dormant map[post.Address]bool
}

// shelf is the worlds of one kind, oldest first.
type shelf struct {
	kind   *sim.Kind
	seeds  *mathrand.ChaCha8
	worlds []*worldHandle
}

func newAtlas(kinds []*sim.Kind) atlas {
	a := atlas{worlds: map[post.Address]*worldHandle{}, dormant: map[post.Address]bool{}}
	for _, kind := range kinds {
		var seed [32]byte
		if kind.Seed == 0 {
			_, _ = rand.Read(seed[:]) // it never fails
		} else {
			copy(seed[:], wire.AppendFixed(nil, kind.Seed, 8))
		}
		a.shelves = append(a.shelves, &shelf{kind: kind, seeds: mathrand.NewChaCha8(seed)})
	}
	return a
}

func (a *atlas) shelfOf(kind string) *shelf {
	for _, s := range a.shelves {
		if sameName(kind, s.kind.Name) {
			return s
		}
	}
	return nil
}

func refuse(code session.Code, format string, args ...any) *session.Error {
	return &session.Error{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func (a *directoryActor) newKey(s *shelf) string {
	for {
		address := post.Address{Kind: s.kind.Name, Key: hex.EncodeToString(wire.AppendFixed(nil, s.seeds.Uint64(), 8))}
		if a.worlds[address] == nil && !a.dormant[address] {
			return address.Key
		}
	}
}

func (a *directoryActor) start(s *shelf, config sim.Config, stored bool) *worldHandle {
	config.Kind = s.kind
	_, _ = s.seeds.Read(config.Seed[:]) // it never fails
	w := a.node.spawnWorld(config, stored)
	s.worlds, a.worlds[w.address] = append(s.worlds, w), w
	a.node.counters.Worlds.Add(1)
	return w
}

func (m *listed) apply() {
	w := m.world
	w.listing, w.joining, w.promised = m.listing, w.joining-m.answered, w.promised[min(m.redeemed, len(w.promised)):]
}

func (a *directoryActor) ended(m *ended) {
	s := a.shelfOf(m.world.address.Kind)
	s.worlds = slices.DeleteFunc(s.worlds, func(w *worldHandle) bool { return w == m.world })
	delete(a.worlds, m.world.address)
	if m.dormant {
		a.dormant[m.world.address] = true
	}
	a.unsubscribeAll(m.world.address)
	a.node.counters.Worlds.Add(-1)
	a.node.send(m.world.pid, retire{})
}
