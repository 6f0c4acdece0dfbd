package walls

import "math"

const (
	// thinnest is the radius of a ray. With it, nothing slips between two walls that share a corner.
	thinnest = 1.0 / (1 << 20)
	// maxTurns is how many walls one move may slide along, and one body be pushed out of.
	maxTurns = 8
)

func usable(radius float64) float64 {
	if radius > thinnest {
		return min(radius, MaxCoordinate)
	}
	return thinnest
}

// graze is how deep a path may cut a wall and not be stopped. It lets a body pass the seams of a
// flat wall, and a door of exactly its own width, though its position has been rounded.
func graze(radius float64) float64 { return float64(radius / 1024) }

// Hit is where a path meets a wall.
type Hit struct {
	At       Vec     // the circle's centre, on the near side of the wall
	Normal   Vec     // of length 1, out of the wall
	Distance float64 // from the start
	Shape    int     // its index in [Map.Shapes]
}

// Cast returns the first wall that a circle meets on a straight move. A radius of zero makes it a ray.
// A path that starts inside a solid shape hits it at once. One that is not finite hits nothing.
func (m *Map) Cast(from, by Vec, radius float64) (Hit, bool) {
	if !finite(from) || !finite(by) {
		return Hit{}, false
	}
	if shape := m.enclosing(from); shape >= 0 {
		return Hit{At: from, Normal: Vec{}.Sub(by).Unit(), Shape: shape}, true
	}
	return m.sweep(from, by, usable(radius))
}

// Sees reports whether no wall lies between two points.
func (m *Map) Sees(from, to Vec) bool {
	_, blocked := m.Cast(from, to.Sub(from), 0)
	return !blocked && finite(from) && finite(to)
}

// Slide returns where a circle ends that tries a move and slides along what it meets. However long the
// move, it passes through no wall. A move that is not finite counts as none.
//
// A circle that overlaps a wall is first pushed out. One whose centre has been put inside a solid
// shape moves freely, so that it can leave.
func (m *Map) Slide(from, by Vec, radius float64) Vec {
	if !finite(by) {
		by = Vec{}
	}
	if !finite(from) || m.enclosing(from) >= 0 {
		return from.Add(by)
	}
	radius = usable(radius)
	for range maxTurns {
		out := m.overlap(from, radius)
		if out.Len() <= graze(radius)/2 {
			break
		}
		from = m.slide(from, out, radius)
	}
	return m.slide(from, by, radius)
}

func (m *Map) slide(at, wish Vec, radius float64) Vec {
	move, lastNormal := wish, Vec{}
	for range maxTurns {
		hit, blocked := m.sweep(at, move, radius)
		if !blocked {
			return at.Add(move)
		}
		at, wish = hit.At, wish.Scale(1-hit.Distance/move.Len())
		move = wish.Sub(hit.Normal.Scale(min(wish.Dot(hit.Normal), 0)))
		if move.Dot(lastNormal) < 0 {
			break // in a corner
		}
		lastNormal = hit.Normal
	}
	return at
}

// sweep finds the first edge that a circle would cut deeper than a graze, and deeper than it already does.
func (m *Map) sweep(from, by Vec, radius float64) (hit Hit, blocked bool) {
	p := probe{from: from, direction: by.Unit(), length: by.Len(), radius: radius}
	if p.length == 0 {
		return Hit{}, false
	}
	path, best := edge{from, from.Add(by)}, rank{first: math.Inf(1)}
	m.search(&p, func(shape, i int) {
		s := &m.shapes[shape]
		e, reach := s.edge(i), radius+s.Radius
		r := rank{second: e.offset(from).Len(), shape: shape, edge: i}
		if r.second > reach {
			r.first = e.entry(from, p.direction, reach)
		}
		if r.first <= p.length && r.before(best) && e.gap(path) < min(reach-graze(radius), float64(r.second*(1-thinnest))) {
			best, blocked, p.length = r, true, r.first
		}
	})
	if !blocked {
		return Hit{}, false
	}
	at := from.Add(p.direction.Scale(best.first))
	return Hit{At: at, Normal: m.shapes[best.shape].edge(best.edge).offset(at).Unit(), Distance: best.first, Shape: best.shape}, true
}
