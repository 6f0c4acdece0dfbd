package server_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

var innKinds = []string{"north", "south"}

// stay is one player's time in one world, from its join to its leave.
type stay struct {
	id       string
	at       world.Address
	sent     uint32 // numbered packets, to the player
	occupied bool   // the player's session took the seat
	over     bool
}

// census is what all the worlds of a simulation report, and what it checks as they do.
type census struct {
	t *testing.T

	mu         sync.Mutex
	calm       bool
	travellers map[string]*traveller // by name
	stays      map[string][]*stay
	handled    map[string]uint32 // the number of each player's last packet
	counts     map[string]int    // of what happened
}

// inn is a game that turns players away, sends them on, and ends, at random.
type inn struct {
	world.UpdateFunc
	*world.World
	*census
	present map[*world.Player]*stay
}

func (c *census) newInn(w *world.World) world.Game {
	g := &inn{World: w, census: c, present: map[*world.Player]*stay{}}
	g.UpdateFunc = g.update
	w.OnJoin(g.join)
	w.OnLeave(g.leave)
	world.Handle(w, g.note)
	world.OnArrival(w, func(_ []*world.Player, pass *testpb.Item) error {
		if pass.Name != "sure" && g.chance(4) {
			return world.Refuse("No room at the inn")
		}
		return nil
	})
	w.OnTransferFailed(func(_ []*world.Player, pass proto.Message, cause *session.Error) {
		if pass.(*testpb.Item).Name == "sure" {
			c.t.Errorf("the transfer from a world that is ending failed: %v", cause)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.counts["failed transfers"]++
	})
	return g
}

func (g *inn) chance(oneIn int) bool { return g.Rand().IntN(oneIn) == 0 }

// maybeCut makes faults fall in the middle of joins and transfers. The caller holds the lock.
func (g *inn) maybeCut(p *world.Player) {
	if !g.calm && g.chance(4) {
		g.travellers[p.Name()].cutSoon()
	}
}

func (g *inn) join(p *world.Player) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.maybeCut(p); p.Origin() == (world.Address{}) && g.chance(5) {
		return world.Refuse("Not now")
	}
	g.present[p] = &stay{id: fmt.Sprint("stay ", len(g.stays[p.Name()])), at: g.Address()}
	g.stays[p.Name()] = append(g.stays[p.Name()], g.present[p])
	g.greet(p)
	return nil
}

func (g *inn) leave(p *world.Player) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if s := g.present[p]; s == nil || s.over {
		g.t.Errorf("%s left %v without a join", p.Name(), g.Address())
	} else {
		s.over = true
	}
	g.counts["leaves: "+string(p.Leaving().Code)]++
}

func (g *inn) note(p *world.Player, note *testpb.Note) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if last := g.handled[p.Name()]; note.Number != last+1 {
		g.t.Errorf("%v handled packet %d of %s after packet %d", g.Address(), note.Number, p.Name(), last)
	}
	g.handled[p.Name()], g.present[p].occupied = note.Number, true
	p.Send(note)
	return nil
}

func (g *inn) greet(p *world.Player) {
	s := g.present[p]
	s.sent++
	p.Send(&testpb.Command{Name: s.id, Target: s.sent})
}

func (g *inn) update(time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	players := slices.Collect(g.Players())
	if g.calm || len(players) == 0 {
		return
	}
	for _, p := range players {
		g.greet(p)
	}
	to := session.Target{Kind: innKinds[g.Rand().IntN(len(innKinds))]}
	switch {
	case g.chance(60):
		if to.Private = true; g.Transfer(to, &testpb.Item{Name: "sure"}, players...) == nil {
			g.End("Closing time")
		}
	case g.chance(10):
		group := players[g.Rand().IntN(len(players)):]
		if g.Transfer(to, &testpb.Item{}, group...) == nil {
			g.maybeCut(group[0])
		}
	}
}
