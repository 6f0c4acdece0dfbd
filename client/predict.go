package client

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
)

const (
	// maxPredicted is how many inputs may be ahead of the server's answer.
	maxPredicted = 256
	// A correction fades by half in correctionHalfLife, and is over after correctionTime.
	correctionHalfLife = 50 * time.Millisecond
	correctionTime     = 16 * correctionHalfLife
)

// Predict makes the player's own entity in a table answer its inputs at once, as
// drawn by [Table.Smooth]. Step must do to the entity what the server does with
// one input. When the server disagrees, the difference is faded out.
func Predict[T, Input proto.Message](t *Table[T], step func(entity T, input Input, period time.Duration)) {
	t.predictor = &predictor[T]{table: t, step: func(entity T, in sentInput) {
		if input, ok := in.message.(Input); ok {
			step(entity, input, in.period)
		}
	}}
}

// stamp says which state of the player's entity the server last sent.
type stamp struct {
	tick, input uint64
	jumps       int
}

type predictor[T proto.Message] struct {
	table   *Table[T]
	step    func(T, sentInput)
	pending []sentInput // not yet reflected in the server's state

	row          *row[T] // nil while the player has no entity
	latest, used stamp
	state        T         // the server's, with the pending inputs applied
	lastStep     []float64 // what the newest input did to the floats
	correction   []float64 // what is drawn minus state, as of correctedAt
	correctedAt  time.Time
}

func (p *predictor[T]) reset() { *p = predictor[T]{table: p.table, step: p.step} }

// predict applies an input. One without a message is a period in which none was sent.
func (t *Table[T]) predict(input sentInput) {
	p := t.predictor
	if p == nil {
		return
	}
	if p.lastStep = nil; input.message == nil {
		return
	}
	input.message = proto.Clone(input.message)
	p.pending = append(p.pending[max(0, len(p.pending)+1-maxPredicted):], input)
	if p.row != nil {
		before := t.floats.Get(p.state)
		p.step(p.state, input)
		p.lastStep = t.floats.Difference(before, t.floats.Get(p.state))
	}
}

// reconcile starts again from the server's latest state, and replays the inputs that it does not reflect.
func (p *predictor[T]) reconcile() {
	mine, floats := p.table.mine, p.table.floats
	if mine == p.row && p.latest == p.used {
		return
	}
	continuous := mine == p.row && p.latest.jumps == p.used.jumps
	if p.row, p.used = mine, p.latest; mine == nil {
		return
	}
	p.pending = slices.DeleteFunc(p.pending, func(in sentInput) bool { return in.number <= p.used.input })
	before := p.state
	p.state = clone(mine.state)
	for _, input := range p.pending {
		p.step(p.state, input)
	}
	if !continuous {
		p.lastStep, p.correction = nil, nil
		return
	}
	miss := floats.Difference(floats.Get(p.state), floats.Get(before))
	if slices.ContainsFunc(miss, func(v float64) bool { return v != 0 }) {
		addScaled(miss, p.correction, p.fade())
		p.correction, p.correctedAt = miss, p.table.client.frame
	}
}

// fade returns the share of the correction that is left in this frame.
func (p *predictor[T]) fade() float64 {
	age := p.table.client.frame.Sub(p.correctedAt)
	if age >= correctionTime {
		return 0
	}
	return math.Exp2(-age.Seconds() / correctionHalfLife.Seconds())
}

// smooth plays the newest input out over its period, since frames may be shorter than that.
func (p *predictor[T]) smooth() T {
	entity, floats := clone(p.state), p.table.floats
	values := floats.Get(entity)
	addScaled(values, p.lastStep, -p.table.client.unplayed())
	addScaled(values, p.correction, p.fade())
	floats.Set(entity, values)
	return entity
}

func addScaled(sum, term []float64, scale float64) {
	for i, v := range term {
		if v *= scale; !math.IsNaN(v) && !math.IsInf(v, 0) {
			sum[i] += v
		}
	}
}
