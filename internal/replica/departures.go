package replica

import (
	"slices"

	"github.com/tactus-go/tactus/internal/wire"
)

// maxAwaited is how many entities that left a table long ago are kept for the packets that came before.
const maxAwaited = 1024

// applyLeft reads the ids that left in a changes frame, and returns the tick by which that frame makes the view whole.
func (c *Copy) applyLeft(r *wire.Reader, tick uint64) (whole uint64) {
	whole, c.Missing = tick, 0
	for left := r.Varint(); left > 0 && r.Err() == nil; left-- {
		id := uint32(r.Varint())
		if id == backlogID {
			c.Missing, whole = int(min(r.Varint(), 1<<31-1)), min(r.Varint(), tick)
			continue
		}
		for _, t := range c.Tables {
			t.depart(id, tick, c.PacketsWait)
		}
	}
	for _, t := range c.Tables {
		t.forgetDeparted(tick)
	}
	return whole
}

func (t *CopiedTable) depart(id uint32, tick uint64, awaited bool) {
	if e := t.Find(id); e != nil {
		t.remove(id)
		if e.Until, e.Awaited = tick, awaited; awaited || t.recorded {
			t.departed = append(t.departed, e)
		}
	}
}

// forgetDeparted bounds what is kept for a client that draws no frames.
func (t *CopiedTable) forgetDeparted(tick uint64) {
	old := 0
	for old < len(t.departed) && t.departed[old].Until+t.keep < tick && (!t.departed[old].Awaited || len(t.departed)-old > maxAwaited) {
		old++
	}
	clear(t.departed[:old])
	t.departed = t.departed[old:]
}

// TakeDeparted returns the entities that left since the last call, if they are awaited or the table is recorded.
func (t *CopiedTable) TakeDeparted() []*CopiedEntity {
	departed := slices.Clip(t.departed)
	t.departed = nil
	return departed
}

// arrive puts a blank entity in the table, for a whole entry. One that was there with another role keeps its past.
func (c *Copy) arrive(t *CopiedTable, h *head, tick uint64) *CopiedEntity {
	old := t.Find(h.id)
	e := t.enter(h.id, h.role)
	e.Tick = tick
	if h.hasOrigin() {
		e.Origin, h.held = h.hold, false
	}
	switch interval := uint64(c.View.GetTickRate()+c.View.GetSnapshotRate()-1) / uint64(c.View.GetSnapshotRate()); {
	case old != nil:
		e.Since, e.untaken = old.Since, old.untaken
		e.Tick = min(old.Tick, tick)
		if told := h.held && tick-h.hold>>1 > e.Tick; !told && tick-e.Tick > uint64(c.View.GetTickRate())/2 {
			e.Tick = tick - min(interval, tick-e.Tick) // it has been at rest
		}
	case c.Whole > 0:
		e.Since = tick
	}
	return e
}
