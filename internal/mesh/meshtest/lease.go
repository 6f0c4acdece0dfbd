package meshtest

import (
	"maps"
	"slices"
	"time"
)

const (
	renewInterval = 250 * time.Millisecond
	// grace is how long a node that has had to take a new lease buries no other.
	grace = 5 * time.Second
)

// renew is both ends of the lease.
func (s *stay) renew() {
	m := s.host.mesh
	for renewed, over := time.Now(), false; !over; time.Sleep(renewInterval) {
		m.mu.Lock()
		switch {
		case s.buried && s.host.reachesRegistry():
			s.lose()
		case s.buried:
		case s.inTouch() && s.lapsed:
			s.lapsed, s.regained, renewed = false, time.Now(), time.Now()
		case s.inTouch(), m.faults.Away && !s.lapsed:
			renewed = time.Now()
		case time.Since(renewed) >= Lease:
			s.lapsed = true
			if m.anyMayBury() {
				m.bury(s)
			}
		}
		s.listen()
		over = m.closed || s.buried && s.ended
		m.mu.Unlock()
	}
}

// The caller of the methods below holds the mesh's lock.

func (s *stay) inTouch() bool { return !s.ended && s.host.reachesRegistry() }

func (m *Mesh) anyMayBury() bool {
	for _, s := range m.stays {
		if s.inTouch() && !s.lapsed && time.Since(s.regained) >= grace {
			return true
		}
	}
	return false
}

// buryTheSilent is what a node does as it joins.
func (m *Mesh) buryTheSilent() {
	for _, id := range slices.Sorted(maps.Keys(m.stays)) {
		if s := m.stays[id]; s.lapsed && !s.inTouch() {
			m.bury(s)
		}
	}
}
