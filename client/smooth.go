package client

import (
	"iter"

	"github.com/tactus-go/tactus/internal/wire"
)

// Smooth returns a copy of an entity as it should be drawn in this frame, or nil.
//
// Its floats and doubles are interpolated between snapshots, a little in the past;
// the delay adapts to the link. Its other fields are the latest. With [Predict],
// the player's own entity is instead ahead of the server.
//
// The server is told which moment was drawn, for its lag compensation.
func (t *Table[T]) Smooth(id ID) (entity T) {
	if r := t.find(id); r != nil {
		entity = t.smooth(r)
	}
	return entity
}

// AllSmooth is [Table.Smooth] for every entity, by id.
func (t *Table[T]) AllSmooth() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		for _, r := range t.rows {
			if !yield(r.id, t.smooth(r)) {
				return
			}
		}
	}
}

func (t *Table[T]) smooth(r *row[T]) T {
	if t.predictor != nil && r == t.predictor.row {
		return t.predictor.smooth()
	}
	c, entity := t.client, clone(r.state)
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.shown
	tick := max(0, min(v.clock.drawn(c.frame), float64(v.Tick)))
	v.seen = wire.Moment(tick*wire.MomentsPerTick + 0.5)
	t.floats.Set(entity, r.source.FloatsAt(t.floats, tick))
	return entity
}
