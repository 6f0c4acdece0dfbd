package replica

// A snapshot is a changes frame, datagrams, or both. Numbers are varints.
//
//	changes frame:  kind, tick, input, count, count × id of an entity that left, entries
//	datagram:       kind, view, sequence, tick, input, entries
//
//	entry:  head       (id − the previous entry's id, modulo 2³²) << 4 | flags
//	        [table]    table << 2 | role
//	        [age]      tick − base, or 0 for a whole entity, which enters or is replaced
//	        [mask]     one bit for each field of the table, in whole bytes
//	        [hold]     (tick − the tick of an idle spell's end or a teleport) << 1 | teleport;
//	                   for a whole entity, 256 or more is the origin of one that its owner's step spawned
//	        values
//
// A table, age or mask that is left out is the previous entry's; all start as zero.
// No id repeats, so a head below 16 is free to start a run: it stands for head + 2
// entries, each with the next id and no flags, of which only the values follow.

import (
	"encoding/binary"

	"github.com/tactus-go/tactus/internal/wire"
)

const (
	hasTable = 1 << iota
	hasAge
	hasMask
	hasHold
	flagBits = iota

	// nextID is the head of an entry that a run can hold.
	nextID      = 1 << flagBits
	shortestRun = 2

	roleBits = 2
	// minOrigin is the least hold of a whole entity that is an origin.
	minOrigin = 256
	// maxHead is the most that an entry takes before its values.
	maxHead = 6 + 2 + 8 + 8 + 8
)

// head is all of an entry but its values.
type head struct {
	id    uint32
	table int
	role  role
	age   uint64
	mask  uint64
	hold  uint64 // as on the wire; zero if absent
	held  bool
	run   uint64 // how many more entries of its run follow
}

func (h *head) hasOrigin() bool { return h.age == 0 && h.hold >= minOrigin }

func maskSize(fields int) int { return (fields + 7) / 8 }

// entryWriter writes a message of entries.
type entryWriter struct {
	message  []byte
	previous head
	runAt    int // where the last head is, if a run can start or go on there; or else zero
}

func (w *entryWriter) begin(kind wire.Kind, numbers ...uint64) {
	*w = entryWriter{message: appendVarints(append(w.message[:0], byte(kind)), numbers...)}
}

// write appends a delta of a sight's entity, whose values are in the arena.
func (w *entryWriter) write(s *sight, d *delta, arena []byte) {
	h := &w.previous
	id, table, age := uint32(s.key), int(s.key>>serialBits), d.tick-d.base
	if d.base == 0 {
		age = 0
	}
	first := uint64(id-h.id) << flagBits
	if h.id = id; table != h.table || s.role != h.role {
		h.table, h.role, first = table, s.role, first|hasTable
	}
	if age != h.age {
		h.age, first = age, first|hasAge
	}
	if d.mask != h.mask {
		h.mask, first = d.mask, first|hasMask
	}
	if d.hold != 0 {
		h.hold, first = d.hold, first|hasHold
	}

	switch {
	case first != nextID:
		w.message, w.runAt = h.appendTo(w.message, first, int(d.maskSize)), 0
	case w.runAt == 0 || w.message[w.runAt] == nextID-1: // the run is full
		w.message, w.runAt = append(w.message, nextID), len(w.message)
	case w.message[w.runAt] == nextID:
		w.message[w.runAt] = 0
	default:
		w.message[w.runAt]++
	}
	w.message = append(w.message, d.of(arena)...)
	s.priority = 0
}

// appendTo appends first, and the parts that its flags name.
func (h *head) appendTo(b []byte, first uint64, maskSize int) []byte {
	b = binary.AppendUvarint(b, first)
	if first&hasTable != 0 {
		b = binary.AppendUvarint(b, uint64(h.table)<<roleBits|uint64(h.role))
	}
	if first&hasAge != 0 {
		b = binary.AppendUvarint(b, h.age)
	}
	if first&hasMask != 0 {
		b = wire.AppendFixed(b, h.mask, maskSize)
	}
	if first&hasHold != 0 {
		b = binary.AppendUvarint(b, h.hold)
	}
	return b
}

// read replaces the previous entry's head with the next one's.
func (h *head) read(r *wire.Reader, tables []*CopiedTable, tick uint64) {
	if h.run > 0 {
		h.id, h.run = h.id+1, h.run-1
		return
	}
	first := r.Varint()
	if first < nextID {
		first, h.run = nextID, first+shortestRun-1
	}
	h.id += uint32(first >> flagBits)
	if first&hasTable != 0 {
		v := r.Varint()
		h.table, h.role = int(min(v>>roleBits, maxTables)), role(v&(1<<roleBits-1))
	}
	if h.table >= len(tables) || h.role > avatar {
		r.Fail(errUnknownTable)
		return
	}
	fields := len(tables[h.table].fields)
	if first&hasAge != 0 {
		h.age = r.Varint()
	}
	if first&hasMask != 0 {
		h.mask = r.Fixed(maskSize(fields))
	}
	h.hold, h.held = 0, first&hasHold != 0
	if h.held {
		h.hold = r.Varint()
	}
	if h.mask>>fields != 0 {
		r.Fail(errUnknownField)
	}
	if h.age > tick || !h.hasOrigin() && h.hold>>1 > tick {
		r.Fail(errBeforeTime)
	}
}
