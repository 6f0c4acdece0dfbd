// Package motion is how a body moves, on the server and in a client's prediction.
package motion

import (
	"math"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/pb"
)

const (
	// Size is the side of every map, and the range that Body's x and y are quantized to.
	Size = 2000
	// Radius is a body's.
	Radius = 18
	// FullHealth is what a body starts with.
	FullHealth = 100

	speed = 280 // units a second

	reloadSeconds   = 0.14
	energyPerShot   = 0.2
	energyPerSecond = 0.5
)

// Step applies one input to a body, and reports whether its gun fired.
//
// Clients predict with it, and the page has its twin in web/src/step.ts. Both must
// pass testdata/steps.json to the last bit. Hence the float64 around each product,
// which keeps the compiler from fusing it with an addition, and no math.Hypot.
func Step(layout *pb.Layout, body *pb.Body, controls *pb.Controls, period time.Duration) (fired bool) {
	if body.Health == 0 {
		return false
	}
	if aim := float64(controls.Aim); math.Abs(aim) <= 2*math.Pi { // false for NaN too
		body.Aim = aim
	}
	walk(body, axis(controls.Dx), axis(controls.Dy), period.Seconds())
	collide(layout, body)
	return runGun(body, controls.Fire, period.Seconds())
}

// axis makes a client's number safe: it may send anything.
func axis(v float32) float64 {
	if math.IsNaN(float64(v)) {
		return 0
	}
	return min(max(float64(v), -1), 1)
}

func walk(body *pb.Body, dx, dy, seconds float64) {
	stride := speed * seconds / max(length(dx, dy), 1) // no faster on a diagonal
	body.X += float64(dx * stride)
	body.Y += float64(dy * stride)
}

// collide pushes a body out of the pillars and the walls, so that it slides along them.
func collide(layout *pb.Layout, body *pb.Body) {
	for _, pillar := range layout.Pillars {
		dx, dy := body.X-pillar.X, body.Y-pillar.Y
		if apart, least := length(dx, dy), pillar.Radius+Radius; apart > 0 && apart < least {
			body.X = pillar.X + dx*least/apart
			body.Y = pillar.Y + dy*least/apart
		}
	}
	body.X = min(max(body.X, Radius), layout.Size-Radius)
	body.Y = min(max(body.Y, Radius), layout.Size-Radius)
}

func runGun(body *pb.Body, trigger bool, seconds float64) (fired bool) {
	body.Reload = max(body.Reload-seconds, 0)
	body.Energy = min(body.Energy+float64(energyPerSecond*seconds), 1)
	if !trigger || body.Reload > 0 || body.Energy < energyPerShot {
		return false
	}
	body.Reload = reloadSeconds
	body.Energy -= energyPerShot
	body.Shots++
	return true
}

func length(x, y float64) float64 { return math.Sqrt(float64(x*x) + float64(y*y)) }
