package replica

import (
	"math/bits"

	"github.com/tactus-go/tactus/internal/wire"
)

// Traffic counts a viewer's snapshots: their bytes, and the datagrams that its
// client applied, or did not because they were lost or overtaken.
type Traffic struct{ Bytes, Applied, Lost uint64 }

// Add adds other to t.
func (t *Traffic) Add(other Traffic) {
	t.Bytes, t.Applied, t.Lost = t.Bytes+other.Bytes, t.Applied+other.Applied, t.Lost+other.Lost
}

// tally is a viewer's traffic in the period under way, and in those before.
type tally struct {
	Traffic
	lastBytes     uint64
	applied, lost float32 // each period counts a fifth less than the next
}

// TakeTraffic ends a period, and returns its traffic.
func (v *Viewer) TakeTraffic() Traffic {
	t := v.tally
	v.tally = tally{lastBytes: t.Bytes, applied: t.applied*0.8 + float32(t.Applied), lost: t.lost*0.8 + float32(t.Lost)}
	return t.Traffic
}

// RecentTraffic returns the bytes of the last period, and the share of datagrams lost in the last five or so.
func (v *Viewer) RecentTraffic() (bytes uint64, loss float32) {
	return v.tally.lastBytes, v.tally.lost / max(1, v.tally.applied+v.tally.lost)
}

// Usage is what the bytes of all viewers' snapshots went on.
type Usage struct {
	// Total is the fields' values, and the heads of entries and messages.
	Total  uint64
	fields [][maxFields]uint64 // by the table's number
}

// CountUsage starts to count from zero, which slows snapshots, or stops.
func (s *Source) CountUsage(on bool) {
	if s.usage = nil; on {
		s.usage = &Usage{fields: make([][maxFields]uint64, len(s.replicated))}
	}
}

// Usage returns the count so far, or nil if there is none.
func (s *Source) Usage() *Usage { return s.usage }

// Fields calls each with the name and the bytes of every field that the table replicates.
func (u *Usage) Fields(t *Table, each func(name string, bytes uint64)) {
	if t.Visibility == ServerOnly {
		return
	}
	for i, f := range t.schema.fields[:len(t.schema.nestings)] {
		each(string(t.Type.Descriptor().Fields().ByNumber(f.number).Name()), u.fields[t.number][i])
	}
}

// add counts one snapshot. It finds the values' sizes by reading them as a client would.
func (u *Usage) add(updates []update, arena []byte, size int) {
	u.Total += uint64(size)
	for _, sent := range updates {
		if sent.lane == postponed {
			continue
		}
		t, d := sent.sight.entity.table, sent.delta
		r := wire.NewReader(d.of(arena))
		for rest := d.mask; rest != 0; rest &= rest - 1 {
			i, before := bits.TrailingZeros64(rest), r.Len()
			t.schema.fields[i].read(&r, d.audience)
			u.fields[t.number][t.schema.fields[i].holder] += uint64(before - r.Len())
		}
	}
}
