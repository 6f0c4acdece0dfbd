package walls

import "math"

// edge is a segment, which may have no length.
type edge struct{ a, b Vec }

// offset returns the way from the edge's nearest point to p.
func (e edge) offset(p Vec) Vec {
	along, from := e.b.Sub(e.a), p.Sub(e.a)
	ahead, whole := from.Dot(along), along.Dot(along)
	switch {
	case ahead <= 0:
		return from
	case ahead >= whole:
		return p.Sub(e.b)
	}
	return Vec{0 - along.Y, along.X}.Scale(along.Cross(from) / whole)
}

// parts reports whether the ends of f lie on opposite sides of e's line.
func (e edge) parts(f edge) bool {
	along := e.b.Sub(e.a)
	return (along.Cross(f.a.Sub(e.a)) < 0) != (along.Cross(f.b.Sub(e.a)) < 0)
}

// gap returns the least distance between two edges.
func (e edge) gap(f edge) float64 {
	if e.parts(f) && f.parts(e) {
		return 0
	}
	return min(e.offset(f.a).Len(), e.offset(f.b).Len(), f.offset(e.a).Len(), f.offset(e.b).Len())
}

// entry returns how far a point that is further than reach from the edge goes in a
// unit direction before it is within reach, or infinity.
func (e edge) entry(from, direction Vec, reach float64) float64 {
	first := min(discEntry(e.a.Sub(from), direction, reach), discEntry(e.b.Sub(from), direction, reach))
	along, start := e.b.Sub(e.a).Unit(), from.Sub(e.a)
	height, closing := along.Cross(start), direction.Cross(along)
	if height < 0 {
		height, closing = -height, -closing
	}
	if closing > 0 {
		distance := max(height-reach, 0) / closing
		if at := start.Add(direction.Scale(distance)).Dot(along); at >= 0 && at <= e.b.Sub(e.a).Len() {
			return min(first, distance)
		}
	}
	return first
}

func discEntry(centre, direction Vec, radius float64) float64 {
	ahead, aside := centre.Dot(direction), math.Abs(centre.Cross(direction))
	if ahead <= 0 || aside > radius {
		return math.Inf(1)
	}
	return max(ahead-math.Sqrt(float64((radius-aside)*(radius+aside))), 0)
}

// passesRightOf reports whether the edge crosses the level of p, at a greater x.
func (e edge) passesRightOf(p Vec) bool {
	return (e.a.Y > p.Y) != (e.b.Y > p.Y) && (e.b.Sub(e.a).Cross(p.Sub(e.a)) > 0) == (e.b.Y > e.a.Y)
}
