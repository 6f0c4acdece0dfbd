package replica

import (
	"maps"
	"slices"
	"testing"

	"github.com/tactus-go/tactus/internal/testpb"
)

// letter is a reliable packet of the simulation.
type letter struct {
	view  uint32
	fence uint64
	// about has the entities that were in view when it was sent, and whether each has gone out since. It is nil until the next capture.
	about map[*Entity]bool
	copy  *Copy           // that it arrived at
	found map[uint32]bool // the entities that have left since then
}

// sendLetter sends a packet ahead of the next capture.
func (p *peer) sendLetter() {
	l := &letter{view: p.view.number, fence: p.sim.Fence(&p.Viewer, false), found: map[uint32]bool{}}
	p.letters = append(p.letters, l)
	p.stream = append(p.stream, delivery{p.time + p.latency, func() { l.copy, p.copy.PacketsWait = p.copy, true }})
}

// trackLetters follows a snapshot. No packet waits for an entity that leaves the view before it could be sent.
func (p *peer) trackLetters() {
	p.letters = slices.DeleteFunc(p.letters, func(l *letter) bool { return l.view != p.view.number })
	for _, l := range p.letters {
		if l.about == nil {
			l.about = map[*Entity]bool{}
			for _, e := range p.sim.entities {
				l.about[e.Entity] = false
			}
		}
		for _, s := range p.view.sights {
			if sent, named := l.about[s.entity]; named && !sent && s.base >= l.fence {
				l.about[s.entity] = true
			}
		}
		maps.DeleteFunc(l.about, func(e *Entity, sent bool) bool {
			if sent || e.dead || e.table.Visibility == ServerOnly {
				return !sent
			}
			_, must := e.table.mayAndMustShow(e, &p.Viewer)
			return !must
		})
	}
}

// handleLetters checks that each packet that the client may now handle finds its entities.
func (p *peer) handleLetters() {
	held := map[uint32]bool{}
	for _, t := range p.copy.Tables {
		for _, e := range t.Entities {
			held[e.ID] = true
		}
		for _, e := range t.TakeDeparted() {
			for _, l := range p.letters {
				l.found[e.ID] = l.found[e.ID] || l.copy == p.copy && e.Awaited
			}
		}
	}
	for ; len(p.letters) > 0 && p.letters[0].copy == p.copy && p.copy.Whole >= p.letters[0].fence; p.letters = p.letters[1:] {
		l := p.letters[0]
		for e := range l.about {
			if !held[e.ID()] && !l.found[e.ID()] {
				p.sim.Fatalf("%s: a packet from before tick %d does not find entity %d", brokenGuarantee, l.fence, e.ID())
			}
		}
		p.handled++
	}
}

func TestAPacketWaitsOnlyIfSomethingMayHaveEntered(t *testing.T) {
	r := newRig(t, ampleBudget)
	bodies, c := r.bodies(), r.join()
	bodies.Spawn(&testpb.Body{})
	if fence := r.Fence(&c.Viewer, false); fence != r.tick+1 {
		t.Errorf("after a spawn at tick %d the fence is %d", r.tick, fence)
	}
	if r.step(1); r.Fence(&c.Viewer, false) != 0 || c.Whole != r.tick {
		t.Errorf("after the snapshot of tick %d the fence is %d, and the client is whole by %d", r.tick, r.Fence(&c.Viewer, false), c.Whole)
	}
}
