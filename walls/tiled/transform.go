package tiled

import (
	"math"

	"github.com/tactus-go/tactus/walls"
)

// transform is where the two unit vectors and the origin go.
type transform struct{ x, y, origin walls.Vec }

func (t transform) vector(v walls.Vec) walls.Vec { return t.x.Scale(v.X).Add(t.y.Scale(v.Y)) }
func (t transform) point(p walls.Vec) walls.Vec  { return t.vector(p).Add(t.origin) }

func (t transform) moved(by walls.Vec) transform { return transform{t.x, t.y, t.origin.Add(by)} }

// of returns the transform that does inner first, and then t.
func (t transform) of(inner transform) transform {
	return transform{t.vector(inner.x), t.vector(inner.y), t.point(inner.origin)}
}

func (t transform) shape(s walls.Shape) walls.Shape {
	points := make([]walls.Vec, len(s.Points))
	for i, p := range s.Points {
		points[i] = t.point(p)
	}
	s.Points = points
	return s
}

// rounded returns what an ellipse covers on its way from a to b, along an axis. That is exact
// if the transform makes the ellipse a circle, and otherwise has 32 sides for a whole turn.
func (t transform) rounded(a, b, radii walls.Vec) walls.Shape {
	x, y := t.x.Scale(radii.X), t.y.Scale(radii.Y)
	if r := x.Len(); math.Abs(r-y.Len()) <= r/1e9 && math.Abs(x.Dot(y)) <= x.Dot(x)/1e9 {
		if a == b {
			return t.shape(walls.Shape{Points: []walls.Vec{a}, Radius: r})
		}
		return t.shape(walls.Shape{Points: []walls.Vec{a, b}, Radius: r})
	}
	angle, steps := -90.0, 16
	if b.Y > a.Y {
		angle = 0
	}
	var corners []walls.Vec
	for _, centre := range []walls.Vec{b, a} {
		for i := range steps + 1 {
			if d := walls.Direction(angle + float64(float64(i)*11.25)); i < steps || a != b {
				corners = append(corners, centre.Add(walls.Vec{X: float64(d.X * radii.X), Y: float64(d.Y * radii.Y)}))
			}
		}
		angle += 180
	}
	return t.shape(walls.Polygon(corners...))
}
