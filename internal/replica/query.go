package replica

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
)

// Match is an entity that a query has found.
type Match struct {
	Entity   *Entity
	State    proto.Message
	Distance float64
}

// Past is a player's view of a table that keeps history.
type Past interface {
	// Own returns the viewer, whose entities are seen as they are now.
	Own() *Viewer
	// State returns a copy of an entity as it was seen, or nil if it was yet to appear.
	State(*Entity) proto.Message
}

// Query yields the entities in a region, now or in the past: those on a ray in the order met, and
// otherwise the oldest first. They are chosen before the first is yielded, less those despawned since.
func (t *Table) Query(r Region, past Past, yield func(Match) bool) {
	matches := t.find(&r, past, -1)
	defer t.release(matches)
	slices.SortFunc(matches, func(a, b Match) int {
		if r.kind == ray {
			return byDistance(a, b)
		}
		return cmp.Compare(a.Entity.key, b.Entity.key)
	})
	for _, m := range matches {
		if m.Entity.dead {
			continue
		}
		m.Entity.Lend(Found)
		more := yield(m)
		if m.Entity.Return(Found); !more {
			return
		}
	}
}

// Nearest returns the entity nearest to a point, within a limit, of those that accept takes. It asks
// about them in order of distance and then of age.
func (t *Table) Nearest(to Point, limit float64, past Past, accept func(Match) bool) (nearest Match, found bool) {
	x := t.indexed(past != nil)
	furthest := 4 * nowhere.with(to).with(x.all.low).with(x.all.high).extent()
	for done, radius := -1.0, x.width; done < limit && !found; done, radius = radius, 2*radius {
		if radius >= min(limit, furthest) || !to.finite() {
			radius = limit
		}
		r := Ball(to, radius)
		matches := t.find(&r, past, done)
		slices.SortFunc(matches, byDistance)
		if i := slices.IndexFunc(matches, accept); i >= 0 {
			nearest, found = matches[i], true
			nearest.Entity.Lend(Fetched)
		}
		t.release(matches)
	}
	return nearest, found
}

func byDistance(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Entity.key, b.Entity.key))
}

// find returns the matches beyond a distance, in no order, in memory to release.
func (t *Table) find(r *Region, past Past, beyond float64) (matches []Match) {
	if past != nil {
		for _, e := range past.Own().owned {
			if e.table == t {
				e.Return(Found)
			}
		}
	}
	x := t.indexed(past != nil)
	if last := len(x.spare) - 1; last >= 0 {
		matches, x.spare = x.spare[last], x.spare[:last]
	}
	if !r.valid() {
		return matches
	}
	x.searches++
	x.search(r, func(s *slot) {
		if s.searched == x.searches {
			return
		}
		s.searched = x.searches
		m, at := Match{Entity: s.entity}, s.at
		if past != nil && !s.entity.dead {
			if m.State = past.State(s.entity); m.State == nil {
				return
			}
			at = t.Place(m.State)
		}
		if distance, holds := r.measure(at); holds && distance > beyond && !s.entity.dead {
			if m.Distance = distance; past == nil {
				m.State = s.entity.Message
			}
			matches = append(matches, m)
		}
	})
	return matches
}

func (t *Table) release(matches []Match) {
	clear(matches)
	t.index.spare = append(t.index.spare, matches[:0])
}
