package replica

import (
	"encoding/binary"
	"time"
)

// backlogID is no entity's. Among those that left, it says that the view is not whole yet.
const backlogID = 0

// maxHindrance is how long the budget may keep a packet waiting. Then the view fills as a new one does.
const maxHindrance = 250 * time.Millisecond

// order is how far a view's stream has caught up with what entered it. Packets wait for that on the client.
type order struct {
	whole   uint64 // the last tick by which all that had entered has been sent
	round   uint64 // the tick at which the awaited sights were marked
	missing int    // the entities that the last snapshot had no room for
	serial  uint64 // the source's, at the last snapshot
	// A packet waits until the view is whole by awaited. The client knows that it is by told.
	awaited, told uint64
	unhindered    time.Time // the last snapshot that found no packet waiting for want of room
}

// Fence returns the tick by which the viewer's client must have all of its view before it handles a
// packet that is sent now. It is zero if the client has been sent all that can be in the view.
// A source that is paused has no next capture to wait for.
func (s *Source) Fence(v *Viewer, paused bool) uint64 {
	o := &v.view.order
	if !s.selective && o.missing == 0 && o.serial == s.serial && v.view.roster == s.roster {
		return 0
	}
	if o.awaited = s.tick; !paused {
		o.awaited++
	}
	return o.awaited
}

// hinders comes before rationing. It reports whether packets have waited too long for room in snapshots.
func (o *order) hinders(now time.Time) bool {
	if o.told >= o.awaited || o.missing == 0 {
		o.unhindered = now
	}
	return now.Sub(o.unhindered) >= maxHindrance
}

// keepOrder follows rationing. It reports whether the client needs a changes frame, even an empty one.
func (b *builder) keepOrder(s *Source, v *view, anyOnStream bool) (needed bool) {
	o := &v.order
	missing, awaited, gained := 0, 0, false
	for i := 0; anyOnStream && i < len(b.updates); i++ {
		u := &b.updates[i]
		if u.sight.base != 0 {
			continue
		}
		if u.sight.role != seen && u.sight.entity.origin != 0 {
			u.lane = onStream // or else its client would take it for refused
		}
		if u.lane != postponed {
			gained = gained || u.sight.role != seen
		} else if missing++; u.sight.awaited {
			awaited++
		}
	}
	if gained {
		b.bindOwned()
	}
	switch o.missing, o.serial = missing, s.serial; {
	case missing == 0:
		o.whole = s.tick
	case awaited == 0: // others keep coming, so each round waits only for those that it began with
		o.whole, o.round = max(o.whole, o.round), s.tick
		for _, u := range b.updates {
			u.sight.awaited = u.sight.base == 0 && u.lane == postponed
		}
	}
	if needed = o.told < o.awaited && o.told < o.whole; needed {
		o.told = o.whole
	}
	return needed
}

// bindOwned puts all of the viewer's own entries on the stream, with one that enters. So a client
// never learns that an input was applied before it has what that input spawned or gave it.
func (b *builder) bindOwned() {
	for i := range b.updates {
		if u := &b.updates[i]; u.sight.role != seen && u.lane == inDatagram {
			u.lane = onStream
		}
	}
}

// appendLeft appends the list of the entities that left, with a note of those that have yet to enter.
func (o *order) appendLeft(b []byte, left []uint32) []byte {
	if o.missing == 0 {
		b = binary.AppendUvarint(b, uint64(len(left)))
	} else {
		b = append(binary.AppendUvarint(b, uint64(len(left))+1), backlogID)
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(o.missing)), o.whole)
	}
	for _, id := range left {
		b = binary.AppendUvarint(b, uint64(id))
	}
	return b
}
