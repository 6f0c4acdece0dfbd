package arena

import (
	"math"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/arena/arenapb"
)

const (
	droneCount    = 16
	droneThrottle = 0.4  // of a player's speed
	droneTurnRate = 3    // radians a second
	droneSpread   = 0.07 // radians that a shot strays by, typically
	dronePatience = 8    // seconds after which it picks another waypoint, on average
)

// pilot works a drone's controls. Drones roam in peace, and fight whoever shoots them.
func (g *game) pilot(drone *arenapb.Body, elapsed time.Duration) *arenapb.Controls {
	course := g.course(drone, elapsed)
	sin, cos := math.Sincos(course)
	controls := &arenapb.Controls{Dx: float32(droneThrottle * cos), Dy: float32(droneThrottle * sin)}

	facing := course
	if enemy := g.bodies.Get(drone.Enemy); enemy.GetHealth() > 0 && length(enemy.X-drone.X, enemy.Y-drone.Y) < Range {
		facing = math.Atan2(enemy.Y-drone.Y, enemy.X-drone.X)
	} else {
		drone.Enemy = 0
	}
	off, most := wrap(facing-drone.Aim), droneTurnRate*elapsed.Seconds()
	turn := min(max(off, -most), most)
	if drone.Enemy != 0 && turn == off && drone.Energy == 1 {
		controls.Fire = true
		turn += droneSpread * g.w.Rand().NormFloat64()
	}
	controls.Aim = float32(wrap(drone.Aim + turn))
	return controls
}

// course returns the direction of a drone's waypoint. A drone may also give up on
// one, as it must if that lies inside a pillar.
func (g *game) course(drone *arenapb.Body, elapsed time.Duration) float64 {
	dx, dy := float64(drone.Waypoint.GetX())-drone.X, float64(drone.Waypoint.GetY())-drone.Y
	if drone.Waypoint == nil || length(dx, dy) < bodyRadius || g.w.Rand().Float64() < elapsed.Seconds()/dronePatience {
		drone.Waypoint = g.randomSpot(fieldRadius)
	}
	return math.Atan2(float64(drone.Waypoint.Y)-drone.Y, float64(drone.Waypoint.X)-drone.X)
}

// wrap brings an angle between -π and π.
func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }
