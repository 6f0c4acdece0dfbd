package replica

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/internal/wire"
)

// remember adds the entity's newly captured state to its history.
func (e *Entity) remember() {
	s, keep := e.table.source, e.table.Rewind
	if keep == 0 {
		return
	}
	if n := len(e.past.samples); n > 0 && !e.jumping && bytes.Equal(e.past.samples[n-1].value, e.encoded) {
		return // it was restored, and has not changed
	}
	from := s.previous
	if e.jumping {
		from = s.tick
	}
	encoded := e.past.add(from, s.tick, keep)
	*encoded = append((*encoded)[:0], e.encoded...)
}

// At returns a copy of the entity as a client drew it at a fractional tick, or
// as it is now if it has no history.
func (e *Entity) At(tick float64) proto.Message {
	if len(e.past.samples) == 0 {
		return proto.Clone(e.Message)
	}
	return e.table.between(e.past.at(tick))
}

// Across is At for a client that drew the entity across a gap. It uses no state from before the oldest tick.
func (e *Entity) Across(gap wire.Gap, tick, oldest float64) proto.Message {
	if len(e.past.samples) == 0 || gap.From < gap.After && !e.maySlide(gap, tick) {
		return e.At(tick)
	}
	before, _, _ := e.past.at(max(float64(gap.Before), oldest))
	after, _, _ := e.past.at(max(float64(gap.After), oldest))
	return e.table.between(before, after, gap.Share(tick))
}

// maySlide reports whether a client can have been drawing the entity on its way across a gap. One that
// claims a slide across a teleport, say, would put it anywhere between the two places.
func (e *Entity) maySlide(gap wire.Gap, tick float64) bool {
	teleport := func(s sample[[]byte]) bool { return s.from == s.tick && gap.Before < s.tick && s.tick <= gap.After }
	return tick < float64(gap.After) && gap.After <= e.table.source.tick && !slices.ContainsFunc(e.past.samples, teleport)
}

// ExistedAt reports whether the entity had been captured by a tick within its table's window.
func (e *Entity) ExistedAt(tick float64) bool {
	return len(e.past.samples) > 0 && float64(e.past.samples[0].tick) <= tick
}

// between returns one state, with its floats a share of the way to another's.
func (t *Table) between(before, after []byte, share float64) proto.Message {
	m := t.decode(before)
	if share > 0 {
		t.floats.Set(m, t.floats.Blend(t.floats.Get(m), t.floats.Get(t.decode(after)), share))
	}
	return m
}

// decode parses what capture marshalled.
func (t *Table) decode(encoded []byte) proto.Message {
	m, err := t.parse(encoded)
	if err != nil {
		panic(err)
	}
	return m
}
