package replica

import (
	"bytes"
	"cmp"
	"slices"
)

const (
	// patchTicks is how far back a collection remembers its changes. A client that lacks an older one gets all of it.
	patchTicks = 128
	// minPatched is the size below which records are cheaper than a patch.
	minPatched = 12
)

// collection is a list, a map or a nested message as one audience gets it, and how it came to be so.
type collection struct {
	records []byte
	// horizon is the earliest base from which it can be patched.
	horizon uint64
	splices []splice // oldest first, and by position within a tick
	writes  []write  // by position
}

// splice is a change of length. It keeps so many bytes after the previous one of its tick, and replaces those that follow.
type splice struct {
	tick                 uint64
	keep, remove, insert uint32
}

// write is a part of the records that was last written at a tick.
type write struct {
	span
	tick uint64
}

// collectionFor returns one of the entity's fields as an audience gets it.
func (e *Entity) collectionFor(i int, a audience) *collection {
	c := e.cells[i].collections
	switch {
	case c == nil:
		return &emptyCollection
	case e.table.schema.nestings[i].varied:
		return &(*c)[a]
	default:
		return &(*c)[0]
	}
}

// emptyCollection stands for each that has never held anything. It is only read.
var emptyCollection collection

// stampCollection is stampField for a field that is sent as records. Nobody notices a change to what it does not get.
func (e *Entity) stampCollection(i int, records []byte) {
	t, c := e.table, &e.cells[i]
	varied := t.schema.nestings[i].varied
	if t.Visibility == ServerOnly || c.collections == nil && len(records) == 0 {
		return
	}
	if c.collections == nil {
		count := 1
		if varied {
			count = audiences
		}
		c.collections = new(make([]collection, count))
	}
	changed := !varied && e.revise(i, records, owner)
	for a := range audience(audiences) {
		if t.schema.masks[a]&(1<<i) == 0 || a == allies && !t.schema.grouped {
			continue
		}
		if changed || varied && e.revise(i, records, a) {
			c.changed[a] = t.source.tick
			e.stamp(a)
		}
	}
}

// revise brings an audience's collection up to the entity's records, and reports whether it changed.
func (e *Entity) revise(i int, records []byte, a audience) bool {
	t, s, c := e.table, e.table.source, e.collectionFor(i, a)
	s.sifted = append(s.sifted[:0], records...)
	records = s.Sieve.Sift(t.Type.Descriptor(), s.sifted, a.reach())
	if trim := t.schema.nestings[i].trim; trim != nil {
		rest := records
		for records = records[:0]; len(rest) > 0; {
			r := recordAt(rest)
			records, rest = trim.apply(records, r, a), rest[len(r.bytes):]
		}
	}
	if bytes.Equal(records, c.records) {
		return false
	}
	var edits []edit
	if min(len(records), len(c.records)) >= minPatched {
		edits = s.differ.compare(t.Type.Descriptor(), c.records, records)
	}
	c.records = append(c.records[:0], records...)
	if len(edits) == 0 || cost(edits) >= len(records) {
		c.horizon, c.splices, c.writes = s.tick, c.splices[:0], c.writes[:0]
		return true
	}
	c.addSplices(edits, s.tick)
	s.writes = appendWrites(s.writes[:0], c.writes, edits, s.tick)
	c.writes = append(c.writes[:0], s.writes...)
	c.forget(s.tick)
	return true
}

func (c *collection) addSplices(edits []edit, tick uint64) {
	var end uint32
	for _, e := range edits {
		if e.before.size() != e.after.size() {
			c.splices = append(c.splices, splice{tick, e.before.start - end, uint32(e.before.size()), uint32(e.after.size())})
			end = e.before.end
		}
	}
}

// appendWrites appends a write for each edit, and what those leave of the old writes, where it now lies. It spoils old.
func appendWrites(writes, old []write, edits []edit, tick uint64) []write {
	var shift uint32 // it wraps
	for _, e := range edits {
		for len(old) > 0 && old[0].start < e.before.start {
			m := &old[0]
			writes = append(writes, write{span{m.start + shift, min(m.end, e.before.start) + shift}, m.tick})
			if m.start = e.before.start; m.end <= m.start {
				old = old[1:]
			}
		}
		if e.after.size() > 0 {
			writes = append(writes, write{e.after, tick})
		}
		for len(old) > 0 && old[0].end <= e.before.end {
			old = old[1:]
		}
		if len(old) > 0 {
			old[0].start = max(old[0].start, e.before.end)
		}
		shift = e.after.end - e.before.end
	}
	for _, m := range old {
		writes = append(writes, write{span{m.start + shift, m.end + shift}, m.tick})
	}
	return writes
}

// forget drops the changes that are too old, or so many that a patch of them would be no smaller than the records.
func (c *collection) forget(tick uint64) {
	until := tick - min(tick, patchTicks)
	if excess := len(c.splices) - len(c.records)/editCost; excess > 0 {
		until = max(until, c.splices[excess-1].tick)
	}
	if old := len(c.splices) - len(c.splicesAfter(until)); old > 0 {
		c.horizon, c.splices = max(c.horizon, c.splices[old-1].tick), slices.Delete(c.splices, 0, old)
	}
	c.writes = slices.DeleteFunc(c.writes, func(m write) bool {
		if m.tick <= until {
			c.horizon = max(c.horizon, m.tick)
		}
		return m.tick <= until
	})
}

func (c *collection) splicesAfter(tick uint64) []splice {
	i, _ := slices.BinarySearchFunc(c.splices, tick+1, func(s splice, tick uint64) int { return cmp.Compare(s.tick, tick) })
	return c.splices[i:]
}

// reaches reports whether a client that holds the entity at base can be sent a patch.
func (c *collection) reaches(base uint64) bool { return base > 0 && base >= c.horizon }
