package meshtest

import (
	"slices"
	"time"
)

// Silence is how long two nodes may be out of touch before each finds the other unreachable.
const Silence = 2 * time.Second

// listen tells the node if those that it cannot talk with have changed. It needs the mesh's lock.
func (s *stay) listen() {
	if s.ended || s.OnReach == nil {
		return
	}
	heard := map[string]time.Time{}
	var unreachable []string
	for id, other := range s.host.mesh.stays {
		last, known := s.heard[id]
		if !known || other == s || !other.ended && s.host.reaches(other.host) {
			last = time.Now()
		}
		heard[id] = last
		if time.Since(last) >= Silence {
			unreachable = append(unreachable, id)
		}
	}
	s.heard = heard
	slices.Sort(unreachable)
	if !slices.Equal(unreachable, s.unreachable) {
		s.unreachable = unreachable
		s.OnReach(slices.Clone(unreachable))
	}
}
