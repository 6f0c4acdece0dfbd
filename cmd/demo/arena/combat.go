package arena

import (
	"math"

	"github.com/tactus-go/tactus/cmd/demo/arena/arenapb"
	"github.com/tactus-go/tactus/world"
)

// Range is how far a shot carries.
const Range = 520

const (
	playerDamage  = 20
	droneDamage   = 10
	healthPerKill = 40
)

// shoot hurts the first body in the line of fire, unless a pillar comes before it.
func (g *game) shoot(id world.ID) {
	shooter := g.bodies.Get(id)
	shot := newBeam(shooter)
	for _, pillar := range g.layout.Get().Pillars {
		shot.stopAt(pillar.X, pillar.Y, pillar.Radius)
	}
	var victim world.ID
	for other, body := range g.bodies.All() {
		if other == id || body.Health == 0 {
			continue
		}
		// Lag compensation: a player aims at what its screen shows, which is the past.
		if p := g.bodies.Owner(id); p != nil {
			body = g.bodies.AsSeenBy(p, other)
		}
		if body.Health > 0 && shot.stopAt(body.X, body.Y, bodyRadius) {
			victim = other
		}
	}
	shooter.Impact = shot.end()
	if victim != 0 {
		g.hurt(victim, id)
	}
}

func (g *game) hurt(id, by world.ID) {
	victim, shooter := g.bodies.Get(id), g.bodies.Get(by)
	if victim.Shielded || victim.Drone && shooter.Drone {
		return
	}
	damage := min(playerDamage, victim.Health)
	if shooter.Drone {
		damage = min(droneDamage, victim.Health)
	}
	victim.Health -= damage
	if victim.Drone {
		victim.Enemy = by
	}
	if p := g.bodies.Owner(by); p != nil {
		p.SendUnreliable(&arenapb.Hit{Victim: id, Damage: damage})
	}
	if victim.Health == 0 {
		g.kill(id, by)
	}
}

func (g *game) kill(id, by world.ID) {
	victim, killer := g.bodies.Get(id), g.bodies.Get(by)
	victim.Deaths++
	killer.Kills++
	killer.Health = min(killer.Health+healthPerKill, fullHealth)
	g.rank()
	g.w.Broadcast(&arenapb.Kill{Killer: by, KillerName: killer.Name, Victim: id, VictimName: victim.Name})
	g.w.After(respawnDelay, &arenapb.Respawn{Body: id})
}

// beam is a shot's path: a start, a direction of length 1, and how far it gets.
type beam struct{ x, y, dx, dy, reach float64 }

func newBeam(from *arenapb.Body) beam {
	dy, dx := math.Sincos(from.Aim)
	return beam{x: from.X, y: from.Y, dx: dx, dy: dy, reach: Range}
}

// stopAt cuts the beam short at a circle, and reports whether that was in its way.
func (b *beam) stopAt(x, y, radius float64) bool {
	ahead := (x-b.x)*b.dx + (y-b.y)*b.dy
	aside := (x-b.x)*b.dy - (y-b.y)*b.dx
	if ahead < 0 || math.Abs(aside) > radius {
		return false
	}
	entry := max(ahead-math.Sqrt(radius*radius-aside*aside), 0)
	if entry >= b.reach {
		return false
	}
	b.reach = entry
	return true
}

func (b *beam) end() *arenapb.Point {
	return &arenapb.Point{X: float32(b.x + b.dx*b.reach), Y: float32(b.y + b.dy*b.reach)}
}
