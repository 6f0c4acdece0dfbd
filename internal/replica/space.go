package replica

import "math"

// Point is a place in a table's space. In a flat table, the third coordinate is zero.
type Point [3]float64

func (p Point) minus(q Point) Point { return Point{p[0] - q[0], p[1] - q[1], p[2] - q[2]} }

// step and dot convert each product, so that no processor fuses it with a sum.
func (p Point) step(direction Point, distance float64) Point {
	return Point{p[0] + float64(direction[0]*distance), p[1] + float64(direction[1]*distance), p[2] + float64(direction[2]*distance)}
}

func (p Point) dot(q Point) float64 {
	return float64(p[0]*q[0]) + float64(p[1]*q[1]) + float64(p[2]*q[2])
}

func (p Point) distance(q Point) float64 { return math.Sqrt(p.minus(q).dot(p.minus(q))) }

func (p Point) finite() bool { return p.dot(p) <= math.MaxFloat64 }

// box is a region with its sides along the axes.
type box struct{ low, high Point }

var nowhere = box{Point{math.Inf(1), math.Inf(1), math.Inf(1)}, Point{math.Inf(-1), math.Inf(-1), math.Inf(-1)}}

// with returns the box grown to hold a point, unless that is not finite.
func (b box) with(p Point) box {
	if p.finite() {
		for i, v := range p {
			b.low[i], b.high[i] = min(b.low[i], v), max(b.high[i], v)
		}
	}
	return b
}

// widened covers a radius around the box, and the rounding of a distance.
func (b box) widened(radius float64) box {
	for i := range b.low {
		by := radius + (radius+math.Abs(b.low[i])+math.Abs(b.high[i]))/(1<<40)
		b.low[i], b.high[i] = b.low[i]-by, b.high[i]+by
	}
	return b
}

func (b *box) meets(c *box) bool {
	return b.low[0] <= c.high[0] && c.low[0] <= b.high[0] && b.low[1] <= c.high[1] && c.low[1] <= b.high[1] && b.low[2] <= c.high[2] && c.low[2] <= b.high[2]
}

func (b box) extent() float64 {
	size := b.high.minus(b.low)
	return max(size[0], size[1], size[2])
}

// Region is where a query looks.
type Region struct {
	kind     regionKind
	from, to Point // a ball's centre twice, a box's corners, or a ray's ends
	radius   float64

	direction Point // of a ray
	length    float64
}

type regionKind uint8

const (
	ball regionKind = iota
	cuboid
	ray
)

// Ball returns what is within a radius of a point.
func Ball(centre Point, radius float64) Region {
	return Region{kind: ball, from: centre, to: centre, radius: radius}
}

// Box returns what is between two opposite corners.
func Box(a, b Point) Region {
	for i := range a {
		a[i], b[i] = min(a[i], b[i]), max(a[i], b[i])
	}
	return Region{kind: cuboid, from: a, to: b}
}

// Ray returns what is within a radius of a segment.
func Ray(from, to Point, radius float64) Region {
	r := Region{kind: ray, from: from, to: to, radius: radius, length: to.distance(from)}
	if r.length > 0 {
		r.direction = Point{}.step(to.minus(from), 1/r.length)
	}
	return r
}

func (r *Region) valid() bool {
	return r.radius >= 0 && (r.kind == cuboid || r.from.finite() && r.to.finite())
}

func (r *Region) bounds() box {
	if r.kind == cuboid {
		return box{r.from, r.to}
	}
	return nowhere.with(r.from).with(r.to).widened(r.radius)
}

// measure reports whether the region holds a point, and how far that is from a ball's
// centre, or how far a ray goes before the point is within its radius.
func (r *Region) measure(p Point) (distance float64, holds bool) {
	switch {
	case !p.finite():
		return 0, false
	case r.kind == cuboid:
		return 0, (&box{p, p}).meets(&box{r.from, r.to})
	}
	if distance = p.distance(r.from); r.kind == ball {
		return distance, distance <= r.radius
	}
	if distance <= r.radius {
		return 0, true
	}
	ahead := p.minus(r.from).dot(r.direction)
	aside := p.distance(r.from.step(r.direction, ahead))
	distance = max(ahead-math.Sqrt(float64((r.radius-aside)*(r.radius+aside))), 0)
	return distance, ahead > 0 && aside <= r.radius && distance <= r.length
}
