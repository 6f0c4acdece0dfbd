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
//	        [hold]     (tick − the tick of an idle spell's end or a teleport) << 1 | teleport
//	        values
//
// A table, age or mask that is left out is the previous entry's; all start as zero.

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

	roleBits = 2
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
}

func maskSize(fields int) int { return (fields + 7) / 8 }

// appendTo appends the head of an entry that follows previous, for a table with so many fields.
func (h *head) appendTo(b []byte, previous *head, fields int) []byte {
	first := uint64(h.id-previous.id) << flagBits
	if h.table != previous.table || h.role != previous.role {
		first |= hasTable
	}
	if h.age != previous.age {
		first |= hasAge
	}
	if h.mask != previous.mask {
		first |= hasMask
	}
	if h.held {
		first |= hasHold
	}
	b = binary.AppendUvarint(b, first)
	if first&hasTable != 0 {
		b = binary.AppendUvarint(b, uint64(h.table)<<roleBits|uint64(h.role))
	}
	if first&hasAge != 0 {
		b = binary.AppendUvarint(b, h.age)
	}
	if first&hasMask != 0 {
		b = wire.AppendFixed(b, h.mask, maskSize(fields))
	}
	if h.held {
		b = binary.AppendUvarint(b, h.hold)
	}
	return b
}

// read replaces the previous entry's head with the next one's.
func (h *head) read(r *wire.Reader, tables []*CopiedTable, tick uint64) {
	first := r.Varint()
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
	if h.age > tick || h.hold>>1 > tick {
		r.Fail(errBeforeTime)
	}
}
