package client

import (
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/step"
)

const (
	// maxPredicted is how many inputs may be ahead of the server's answer.
	maxPredicted = 256
	// maxUneven is how long the prediction goes on alone while the player's entities are as of different inputs.
	maxUneven = 250 * time.Millisecond
)

// stamp says which state of one of the player's entities the server last sent.
type stamp struct {
	id          ID
	mine        bool
	jumps       int
	origin      step.Origin
	tick, input uint64
}

func sameEntity(a, b stamp) bool { return a.id == b.id && a.mine == b.mine && a.jumps == b.jumps }

// turn is an input that the server's state does not reflect yet.
type turn struct {
	number uint64
	input  proto.Message
	after  step.State
	sound  bool // after was predicted from every input before it
}

// predictor runs what the player owns ahead of the server. It is the [step.Holdings] of the game's steps.
type predictor struct {
	client *Client
	rules  []rule
	meter  meter
	prediction
}

// prediction is what a predictor keeps for one view. No state changes once its turn is over.
type prediction struct {
	stamps    []stamp    // of the server's states that it started from
	confirmed turn       // the last input that they reflect, and those states
	turns     []turn     // the inputs since
	previous  step.State // before the newest input
	state     step.State // after it
	idle      bool       // a period has passed since, without an input
	uneven    time.Time

	latest turn // the one that is running, or last was
	spawns int  // by that one
}

// predict applies a new input. A nil one is a period in which none was sent.
func (p *predictor) predict(number uint64, input proto.Message) {
	if len(p.rules) == 0 {
		return
	}
	if p.idle = input == nil; p.idle {
		p.previous = p.state
	} else {
		if len(p.turns) == maxPredicted {
			p.turns = slices.Delete(p.turns, 0, 1)
		}
		p.turns = append(p.turns, turn{number: number, input: input})
		p.run(&p.turns[len(p.turns)-1], false)
		p.meter.noteWritten(p.previous, p.state)
	}
	p.show(false)
}

func (p *predictor) run(t *turn, replay bool) {
	p.previous, p.state = p.state, p.state.Clone()
	t.sound = p.latest.sound && t.number == p.latest.number+1
	p.latest, p.spawns = *t, 0
	for _, r := range p.rules {
		r.run(step.New(p.client.inputPeriod(), replay, p), proto.Clone(t.input))
	}
	t.after = p.state
}

func (p *predictor) show(corrected bool) {
	for _, t := range p.client.tables {
		t.figures().follow(p.state, p.previous, corrected)
	}
}

// reconcile holds the prediction against the server's latest states. If they differ, it starts again from those.
func (p *predictor) reconcile() {
	if len(p.rules) == 0 || p.client.shown == nil {
		return
	}
	var actual step.State
	var stamps []stamp
	for _, t := range p.client.tables {
		if t.figures().predicted {
			actual, stamps = t.owned(actual, stamps)
		}
	}
	oldest, newest := p.inputsOf(stamps)
	same := slices.EqualFunc(stamps, p.stamps, sameEntity)
	if oldest == p.confirmed.number && slices.Equal(stamps, p.stamps) || same && p.awaits(oldest != newest) {
		return
	}
	expected, known := p.confirm(oldest)
	if known = known && oldest == newest; known {
		p.meter.compare(oldest, expected, actual, stamps, p.stamps)
	}
	p.stamps = stamps
	if known && same && agree(expected, actual) {
		return
	}
	p.confirmed.after, p.confirmed.sound = actual.Clone(), oldest == newest
	p.replay()
}

// inputsOf returns the range of the inputs that the server's states reflect.
func (p *predictor) inputsOf(stamps []stamp) (oldest, newest uint64) {
	if len(stamps) == 0 {
		settled := max(p.client.settledInput, p.confirmed.number)
		return settled, settled
	}
	oldest = stamps[0].input
	for _, s := range stamps {
		oldest, newest = min(oldest, s.input), max(newest, s.input)
	}
	return oldest, newest
}

// awaits reports whether to wait for the rest of a snapshot, since a step may make one entity's state from another's.
func (p *predictor) awaits(uneven bool) bool {
	if !uneven {
		p.uneven = time.Time{}
	} else if p.uneven.IsZero() {
		p.uneven = p.client.frame
	}
	return uneven && p.client.frame.Sub(p.uneven) < maxUneven
}

// confirm drops the turns up to an input, and returns what was predicted for it, if that was from every input.
func (p *predictor) confirm(input uint64) (expected step.State, known bool) {
	for len(p.turns) > 0 && p.turns[0].number <= input {
		p.confirmed, p.turns = p.turns[0], p.turns[1:]
	}
	known = p.confirmed.sound && p.confirmed.number == input
	p.confirmed.number = input
	return p.confirmed.after, known
}

func agree(a, b step.State) bool {
	byID := b.ByID()
	return len(a) == len(b) && !slices.ContainsFunc(a, func(e step.Entity) bool { return !proto.Equal(e.Message, byID[e.ID]) })
}

// replay applies the turns again. An entity whose state already reflects one is put back after it.
func (p *predictor) replay() {
	p.previous, p.state, p.latest = nil, p.confirmed.after, p.confirmed
	for i := range p.turns {
		t := &p.turns[i]
		p.run(t, true)
		for j, s := range p.stamps {
			if s.input >= t.number {
				p.putBack(p.confirmed.after[j], s)
				t.after = p.state
			}
		}
	}
	if p.idle {
		p.previous = p.state
	}
	p.show(true)
}

func (p *predictor) putBack(e step.Entity, s stamp) {
	if s.origin != 0 {
		p.state.Despawn(step.Table{Name: e.Table}, s.origin.ProvisionalID())
	}
	if i := slices.IndexFunc(p.state, func(other step.Entity) bool { return other.ID == e.ID }); i >= 0 {
		p.state[i] = e
	} else {
		p.state = append(p.state, e)
	}
}

// use makes a table a predicted one, when a step first asks for it.
func (p *predictor) use(wanted step.Table) {
	for _, t := range p.client.tables {
		if s := t.figures(); s.of == wanted {
			if !s.predicted {
				s.predicted = true
				owned, _ := t.owned(nil, nil)
				p.previous, p.state = slices.Concat(p.previous, owned.Clone()), slices.Concat(p.state, owned.Clone())
			}
			return
		}
	}
	panic(fmt.Errorf("tactus: the step uses a table %q of %s: declare it with client.NewTable", wanted.Name, wanted.Type.Descriptor().FullName()))
}

func (p *predictor) In(t step.Table) []step.Entity {
	p.use(t)
	return p.state.In(t)
}

func (p *predictor) Spawn(t step.Table, m proto.Message) ID {
	p.use(t)
	p.spawns++
	origin := step.OriginOf(p.latest.number, p.spawns)
	if origin == 0 {
		return 0
	}
	p.state.Add(t, origin.ProvisionalID(), m)
	return origin.ProvisionalID()
}

func (p *predictor) Despawn(t step.Table, id ID) bool {
	p.use(t)
	return p.state.Despawn(t, id)
}
