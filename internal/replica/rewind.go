package replica

import (
	"bytes"

	"google.golang.org/protobuf/proto"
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
	before, after, share := e.past.at(tick)
	m := e.table.decode(before)
	if floats := e.table.floats; share > 0 {
		floats.Set(m, floats.Blend(floats.Get(m), floats.Get(e.table.decode(after)), share))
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
