package replica

import (
	"math/bits"
	"slices"

	"github.com/tactus-go/tactus/internal/wire"
	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

// delta is what a client that holds an entity at base lacks of it at a tick.
type delta struct {
	tick, base, mask uint64
	hold             uint64 // as on the wire; zero if there is none
	span                    // of its values in the arena
	audience         audience
	maskSize         uint8
	cached           int32 // counting from 1, the entity's newest in the cache
}

// deltas encodes entities for the snapshots of one tick, once for all who need the same.
type deltas struct {
	tick uint64
	// latest has what the last viewer needed of each entity, by table and index. In a crowd, the next nearly always needs the same.
	latest [][]delta
	arena  []byte
	cache  []cachedValues
	patch  []byte // scratch
}

// cachedValues locates an entry's values in the arena.
type cachedValues struct {
	mask uint64
	base uint64 // zero unless they may hold a patch
	span
	audience audience
	next     int32 // the entity's next older one, as in delta.cached
}

// turnTo forgets the ticks before the source's last capture.
func (ds *deltas) turnTo(s *Source) {
	if ds.tick == s.tick {
		return
	}
	ds.tick, ds.arena, ds.cache = s.tick, ds.arena[:0], ds.cache[:0]
	ds.latest = extend(ds.latest, len(s.replicated))
	for i, t := range s.replicated {
		ds.latest[i] = extend(ds.latest[i], len(t.entities))
	}
}

// extend returns s with a length of n, in its own memory if that is large enough.
func extend[T any](s []T, n int) []T { return slices.Grow(s, max(0, n-len(s)))[:n] }

// prepare makes an entity's latest delta what a client holding it at base lacks.
func (ds *deltas) prepare(d *delta, e *Entity, base uint64, a audience) {
	if d.tick != ds.tick {
		d.cached, d.maskSize = 0, uint8(maskSize(len(e.cells)))
	}
	d.tick, d.base, d.audience, d.mask, d.hold = ds.tick, base, a, e.changedSince(base, a), 0
	d.span = ds.values(d, e)
	switch teleport := (ds.tick-e.jumped)<<1 | 1; {
	case base == 0 && a == owner && e.origin != 0:
		d.hold = e.origin
	case e.jumped > base && (base > 0 || teleport < minOrigin): // a whole entity may replace one that is drawn
		d.hold = teleport
	case base > 0 && e.rested[a] > base && len(e.table.floats) > 0:
		d.hold = (ds.tick - e.rested[a]) << 1
	}
}

// changedSince returns the mask of fields that a client holding the entity at base lacks.
func (e *Entity) changedSince(base uint64, a audience) (mask uint64) {
	if base == 0 {
		return e.table.schema.masks[a]
	}
	for i := range e.cells {
		if e.cells[i].changed[a] > base {
			mask |= 1 << i
		}
	}
	return mask
}

// values locates the values of a delta's mask.
func (ds *deltas) values(d *delta, e *Entity) span {
	var base uint64
	for rest := d.mask & e.table.schema.collections; rest != 0; rest &= rest - 1 {
		if e.collectionFor(bits.TrailingZeros64(rest), d.audience).reaches(d.base) {
			base = d.base
		}
	}
	for i := d.cached; i > 0; i = ds.cache[i-1].next {
		if c := &ds.cache[i-1]; c.mask == d.mask && c.base == base && c.audience == d.audience {
			return c.span
		}
	}
	start := len(ds.arena)
	for rest := d.mask; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros64(rest)
		switch f, c := &e.table.schema.fields[i], &e.cells[i]; {
		case f.bits > 0 && d.audience != owner:
			ds.arena = wire.AppendFixed(ds.arena, uint64(c.quantized), f.size())
		case f.encoding == wirepb.Encoding_ENCODING_RECORDS:
			ds.appendCollection(e.collectionFor(i, d.audience), base)
		default:
			ds.arena = f.appendExact(ds.arena, c.of(e.encoded))
		}
	}
	values := span{uint32(start), uint32(len(ds.arena))}
	ds.cache = append(ds.cache, cachedValues{d.mask, base, values, d.audience, d.cached})
	d.cached = int32(len(ds.cache))
	return values
}
