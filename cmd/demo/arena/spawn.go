package arena

import (
	"math"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/arena/arenapb"
	"github.com/tactus-go/tactus/world"
)

const (
	fullHealth = 100
	// respawnDelay is longer than maxRewind, so that no shot at a body hits its next life.
	respawnDelay = 3 * time.Second
	shieldTime   = 2 * time.Second
	// fieldRadius is how far from the middle bodies spawn and drones roam.
	fieldRadius = size/2 - 50
)

// place starts a body's life at a random spot.
func (g *game) place(id world.ID) {
	body := g.bodies.Get(id)
	radius := float64(fieldRadius)
	if !body.Drone {
		// A few players start within sight of each other, and a crowd gets room.
		radius = min(radius, 200+20*float64(g.w.PlayerCount()))
		body.Shielded = true
		g.w.After(shieldTime, &arenapb.DropShield{Body: id})
	}
	spot := g.randomSpot(radius)
	body.X, body.Y = float64(spot.X), float64(spot.Y)
	body.Health, body.Energy, body.Enemy = fullHealth, 1, 0
	collide(g.layout.Get(), body)
}

func (g *game) randomSpot(radius float64) *arenapb.Point {
	distance := radius * math.Sqrt(g.w.Rand().Float64())
	sin, cos := math.Sincos(2 * math.Pi * g.w.Rand().Float64())
	return &arenapb.Point{X: float32(size/2 + distance*cos), Y: float32(size/2 + distance*sin)}
}

func (g *game) respawn(timer *arenapb.Respawn) error {
	if g.bodies.Get(timer.Body) != nil { // its player may have left
		g.place(timer.Body)
		g.bodies.Teleport(timer.Body)
	}
	return nil
}

func (g *game) dropShield(timer *arenapb.DropShield) error {
	if body := g.bodies.Get(timer.Body); body != nil {
		body.Shielded = false
	}
	return nil
}
