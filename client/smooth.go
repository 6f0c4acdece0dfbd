package client

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
)

// AllSmooth returns, by id, a copy of each entity that should be drawn in this frame.
//
// Others are drawn at one moment, a little in the past: they enter, change and leave as of that
// moment, with their floats interpolated. The server is told which it was, for its lag compensation.
// What the player owns is ahead of the server, if it is predicted. That includes what a step has
// spawned, under a provisional id.
func (t *Table[T]) AllSmooth() iter.Seq2[ID, T] {
	return func(yield func(ID, T) bool) {
		t.draw()
		for _, f := range slices.Clone(t.stage.figures) {
			if f.visible(t.client.drawnTick()) && !yield(f.id, t.smooth(f)) {
				return
			}
		}
	}
}

// Smooth returns one entity of [Table.AllSmooth]. For one that [Table.Get] has but
// that is not drawn in this frame, it returns the nearest state, and otherwise nil.
func (t *Table[T]) Smooth(id ID) (entity T) {
	t.draw()
	stays, _ := t.stage.stays(id)
	for _, f := range stays {
		if f.visible(t.client.drawnTick()) {
			return t.smooth(f)
		}
	}
	switch r := t.find(id); {
	case r != nil && len(stays) > 0:
		return t.smooth(stays[len(stays)-1])
	case r != nil:
		return clone(r.state)
	}
	return entity
}

// OnAppear sets a function for Update to call when an entity is first in [Table.AllSmooth].
func (t *Table[T]) OnAppear(appeared func(id ID, entity T)) { t.stage.onAppear = t.told(appeared) }

// OnVanish sets a function for Update to call when an entity is no longer in [Table.AllSmooth].
func (t *Table[T]) OnVanish(vanished func(id ID, entity T)) { t.stage.onVanish = t.told(vanished) }

// OnConfirm sets a function for Update to call when a predicted spawn that is drawn gets its id from the server.
func (t *Table[T]) OnConfirm(confirmed func(provisional, id ID)) { t.stage.onConfirm = confirmed }

func (t *Table[T]) told(f func(ID, T)) func(ID, proto.Message) {
	if f == nil {
		return nil
	}
	t.draw()
	return func(id ID, m proto.Message) { f(id, as[T](m)) }
}

func (t *Table[T]) smooth(f *figure) T {
	if !f.predicted {
		t.client.noteDrawn()
	}
	return as[T](t.stage.pose(f))
}

// draw opens the table's stage. A table that is never drawn keeps no history.
func (t *Table[T]) draw() {
	c, s := t.client, &t.stage
	if s.open {
		return
	}
	if s.open = true; t.source == nil {
		return
	}
	c.mu.Lock()
	s.take(t.source, nil)
	c.mu.Unlock()
	s.follow(c.predictor.state, c.predictor.previous, false)
}
