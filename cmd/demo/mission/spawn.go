package mission

import (
	"time"

	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/world"
)

const (
	// respawnDelay is longer than maxRewind, so that no shot at a body hits its next life.
	respawnDelay = 3 * time.Second
	shieldTime   = 2 * time.Second
	// fieldRadius is how far from the middle drones spawn and roam, and campRadius players.
	fieldRadius, campRadius = motion.Size/2 - 50, 150
)

// revive starts a body's life at a random spot.
func (g *game) revive(id world.ID) {
	body := g.Bodies.Get(id)
	radius := float64(fieldRadius)
	if !body.Drone {
		radius = campRadius
		body.Shielded = true
		g.World.After(shieldTime, &pb.DropShield{Body: id})
	}
	body.Health, body.Energy, body.Target = motion.FullHealth, 1, 0
	motion.Place(g.Layout.Get(), body, g.World.Rand(), radius)
}

func (g *game) respawn(timer *pb.Respawn) error {
	if g.Bodies.Get(timer.Body) != nil { // its player may have left
		g.revive(timer.Body)
		g.Bodies.Teleport(timer.Body)
	}
	return nil
}

func (g *game) dropShield(timer *pb.DropShield) error {
	if body := g.Bodies.Get(timer.Body); body != nil {
		body.Shielded = false
	}
	return nil
}
