package walls

import "math"

// Vec is a point or a displacement. Go may fuse a product with a sum, which rounds differently
// from other languages. Vec's methods never do, since they convert each product with float64().
type Vec struct{ X, Y float64 }

// At returns the point that two protobuf floats hold.
func At(x, y float32) Vec { return Vec{float64(x), float64(y)} }

// Floats returns v rounded for two protobuf floats.
func (v Vec) Floats() (x, y float32) { return float32(v.X), float32(v.Y) }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v − w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Scale returns v times k.
func (v Vec) Scale(k float64) Vec { return Vec{float64(v.X * k), float64(v.Y * k)} }

// Dot returns the dot product.
func (v Vec) Dot(w Vec) float64 { return float64(v.X*w.X) + float64(v.Y*w.Y) }

// Cross is positive if w is turned from v as the y axis is from the x axis.
func (v Vec) Cross(w Vec) float64 { return float64(v.X*w.Y) - float64(v.Y*w.X) }

// Len returns v's length.
func (v Vec) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Unit returns v with a length of 1. It returns zero if v's length is zero or not finite, as a client's input may be.
func (v Vec) Unit() Vec {
	length := v.Len()
	if !(length > 0 && length <= math.MaxFloat64) {
		return Vec{}
	}
	return Vec{v.X / length, v.Y / length}
}

// Direction returns the unit vector at an angle in degrees, from the x axis towards the y axis, or zero for
// an angle that is not finite. Use it in a step in place of sine and cosine, which differ between runtimes.
func Direction(degrees float64) Vec {
	if math.IsNaN(degrees) || math.IsInf(degrees, 0) {
		return Vec{}
	}
	degrees = math.Mod(degrees, 360)
	quarters := math.Floor(degrees/90 + 0.5)
	x := float64((degrees - float64(quarters*90)) * (math.Pi / 180))
	square := float64(x * x)
	sin, cos := 1.0, 1.0
	for n := 16.0; n > 0; n -= 2 { // Taylor's series, from the smallest term
		sin = 1 - float64(sin*square)/float64(n*(n+1))
		cos = 1 - float64(cos*square)/float64(n*(n-1))
	}
	v := Vec{cos, float64(sin * x)}
	for range int(quarters) & 3 {
		v = Vec{0 - v.Y, v.X}
	}
	return v
}
