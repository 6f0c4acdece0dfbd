package wire

import (
	"encoding/binary"
	"errors"
)

// MaxGaps is the most bytes of gaps that an input or a packet may carry.
const MaxGaps = 160

var errTooManyGaps = errors.New("its gaps are too long")

// Gap says that a client drew an entity from other states than those of the two snapshots around its
// moment, as it must after a loss. The entity was as at tick Before until tick From, and then moved
// toward its state at tick After. With all three equal, the client had nothing later.
type Gap struct {
	// ID is the entity's, or zero for all that have no gap of their own.
	ID                  uint32
	Before, From, After uint64
}

// Share returns how far along the gap a fractional tick is, from 0 to 1.
func (g Gap) Share(tick float64) float64 {
	if g.After == g.From {
		return 0
	}
	return min(max((tick-float64(g.From))/float64(g.After-g.From), 0), 1)
}

// Gaps is an encoded list of gaps, relative to a moment.
type Gaps []byte

// With appends a gap that begins no later than the moment, if there is room.
func (gs Gaps) With(g Gap, seen Moment) Gaps {
	longer := gs
	for _, n := range [...]uint64{uint64(g.ID), uint64(seen/MomentsPerTick) - g.Before, g.From - g.Before, g.After - g.From} {
		longer = binary.AppendUvarint(longer, n)
	}
	if len(longer) > MaxGaps {
		return gs
	}
	return longer
}

// Of returns the gap that applies to an entity. The list ends at the first that makes no sense.
func (gs Gaps) Of(id uint32, seen Moment) (gap Gap, found bool) {
	tick := uint64(seen / MomentsPerTick)
	for r := NewReader(gs); r.Len() > 0; {
		named, back, rest, length := r.Varint(), r.Varint(), r.Varint(), r.Varint()
		if r.Err() != nil || back > tick || (named|rest|length)>>32 != 0 {
			break
		}
		g := Gap{ID: uint32(named), Before: tick - back, From: tick - back + rest, After: tick - back + rest + length}
		if g.ID == id {
			return g, true
		}
		if g.ID == 0 {
			gap, found = g, true
		}
	}
	return gap, found
}

func appendGaps(b []byte, gaps Gaps) []byte {
	return append(binary.AppendUvarint(b, uint64(len(gaps))), gaps...)
}

func readGaps(r *Reader) Gaps {
	size := r.Varint()
	if size > MaxGaps {
		r.Fail(errTooManyGaps)
		return nil
	}
	return r.Bytes(size)
}
