package motion

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// Wander returns the direction of a body's waypoint, and picks another when it is
// reached. A body may also give up on one, as it must if that lies inside a pillar.
func Wander(body *pb.Body, random *rand.Rand, within float64, elapsed time.Duration) float64 {
	const patience = 8 // seconds, on average
	dx, dy := float64(body.Waypoint.GetX())-body.X, float64(body.Waypoint.GetY())-body.Y
	if body.Waypoint == nil || length(dx, dy) < Radius || random.Float64() < elapsed.Seconds()/patience {
		body.Waypoint = Spot(random, within)
	}
	return math.Atan2(float64(body.Waypoint.Y)-body.Y, float64(body.Waypoint.X)-body.X)
}

// Spot returns a random point within a distance of the map's middle.
func Spot(random *rand.Rand, within float64) *pb.Point {
	distance := within * math.Sqrt(random.Float64())
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	return &pb.Point{X: float32(Size/2 + distance*cos), Y: float32(Size/2 + distance*sin)}
}

// Place puts a body at a random free spot within a distance of the map's middle.
func Place(layout *pb.Layout, body *pb.Body, random *rand.Rand, within float64) {
	spot := Spot(random, within)
	body.X, body.Y = float64(spot.X), float64(spot.Y)
	collide(layout, body)
}

// Distance returns how far a body is from a point.
func Distance[F float32 | float64](body *pb.Body, x, y F) float64 {
	return length(float64(x)-body.X, float64(y)-body.Y)
}
