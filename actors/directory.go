package actors

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/tactus-go/tactus/internal/sim"
	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/session"
)

// maxJoinAttempts is how many worlds a join may find stopping before it is refused.
const maxJoinAttempts = 4

// What the directory is told.
type (
	// join goes from a session to the directory, and on to a world. A stopping world sends it back.
	join struct {
		own
		client   *client
		kind     string
		identity session.Identity
		view     uint32
		attempts int
	}
	// vacated frees a seat that the directory had given out.
	vacated struct {
		own
		world *worldHandle
	}
	// stopping takes a world out of matchmaking, and ended out of the directory.
	stopping struct {
		own
		world *worldHandle
	}
	ended struct {
		own
		world *worldHandle
	}
	// inspect runs a function in the directory.
	inspect struct {
		own
		do func(*directoryActor)
	}
)

// listing is the worlds of one kind, oldest first.
type listing struct {
	kind   *sim.Kind
	seeds  *mathrand.ChaCha8
	worlds []*worldHandle
}

// directoryActor knows the worlds, and seats players in them.
type directoryActor struct {
	node     *Node
	listings []*listing
	closed   bool // joins have ended
}

func newDirectory(n *Node, kinds []*sim.Kind) *directoryActor {
	a := &directoryActor{node: n}
	for _, kind := range kinds {
		var seed [32]byte
		if kind.Seed == 0 {
			_, _ = rand.Read(seed[:]) // it never fails
		} else {
			copy(seed[:], wire.AppendFixed(nil, kind.Seed, 8))
		}
		a.listings = append(a.listings, &listing{kind: kind, seeds: mathrand.NewChaCha8(seed)})
	}
	return a
}

func (a *directoryActor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *join:
		if w, refusal := a.place(m); refusal != nil {
			ctx.Send(m.client.session, &joined{refusal: refusal})
		} else {
			w.seats++
			ctx.Send(w.pid, m)
		}
	case *vacated:
		m.world.seats--
	case *stopping:
		m.world.stopping = true
	case *ended:
		l := a.find(m.world.address.Kind)
		l.worlds = slices.DeleteFunc(l.worlds, func(w *worldHandle) bool { return w == m.world })
		a.node.counters.Worlds.Add(-1)
		ctx.Send(m.world.pid, retire{}) // after every join that was sent its way
	case *inspect:
		m.do(a)
	}
}

func (a *directoryActor) startStanding() []*worldHandle {
	for _, l := range a.listings {
		for i := range l.kind.Standing {
			a.start(l, strconv.Itoa(i+1), true)
		}
	}
	return a.worlds()
}

func (a *directoryActor) find(kind string) *listing {
	for _, l := range a.listings {
		if strings.EqualFold(l.kind.Name, strings.TrimSpace(kind)) {
			return l
		}
	}
	return nil
}

// place finds the oldest world with a free seat, or starts one.
func (a *directoryActor) place(j *join) (*worldHandle, *session.Error) {
	l := a.find(j.kind)
	j.attempts++
	switch {
	case a.closed:
		return nil, errShutdown
	case l == nil:
		return nil, &session.Error{Code: session.UnknownWorld, Reason: fmt.Sprintf("Unknown kind of world %.64q", j.kind)}
	case j.attempts > maxJoinAttempts:
		return nil, &session.Error{Code: session.WorldEnded, Reason: "The world ended before you could join it"}
	}
	for _, w := range l.worlds {
		if !w.stopping && w.seats < l.kind.Capacity {
			return w, nil
		}
	}
	if len(l.worlds) >= l.kind.MaxWorlds {
		return nil, &session.Error{Code: session.WorldFull, Reason: fmt.Sprintf("Every %q world is full", l.kind.Name)}
	}
	return a.start(l, hex.EncodeToString(wire.AppendFixed(nil, l.seeds.Uint64(), 8)), false), nil
}

func (a *directoryActor) start(l *listing, key string, standing bool) *worldHandle {
	config := sim.Config{Kind: l.kind, Key: key, Standing: standing}
	_, _ = l.seeds.Read(config.Seed[:]) // it never fails
	w := a.node.spawnWorld(config)
	l.worlds = append(l.worlds, w)
	a.node.counters.Worlds.Add(1)
	return w
}

func (a *directoryActor) worlds() (all []*worldHandle) {
	for _, l := range a.listings {
		all = append(all, l.worlds...)
	}
	return all
}
