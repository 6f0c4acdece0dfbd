package replica

import (
	"bytes"

	"github.com/tactus-go/tactus/internal/wire"
)

// appendSifted appends what an audience may receive of an entity's records.
func (t *Table) appendSifted(sieve *wire.Sieve, b, records []byte, a audience) []byte {
	reach := wire.ForEveryone
	if a == owner {
		reach = wire.ForOwner
	}
	start := len(b)
	b = append(b, records...)
	return b[:start+len(sieve.Sift(t.Type.Descriptor(), b[start:], reach))]
}

// stampOpenField is stampField for a field that may hold hidden ones. Nobody notices a change to those.
func (e *Entity) stampOpenField(i int, before, after []byte) {
	t := e.table
	for _, a := range [...]audience{others, owner} {
		if !bytes.Equal(t.appendSifted(&t.source.Sieve, nil, before, a), t.appendSifted(&t.source.Sieve, nil, after, a)) {
			e.cells[i].changed[a] = t.source.tick
			e.stamp(a)
		}
	}
}
