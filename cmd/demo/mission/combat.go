package mission

import (
	"math"

	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/world"
)

// Range is how far a shot carries.
const Range = 520

const (
	playerDamage  = 20
	droneDamage   = 5
	healthPerKill = 40
	bounty        = 2 // gold for each drone
)

// shoot hurts the first foe in the line of fire, unless a pillar comes before it.
func (g *game) shoot(id world.ID) {
	shooter := g.Bodies.Get(id)
	shot := newBeam(shooter)
	for _, pillar := range g.Layout.Get().Pillars {
		shot.stopAt(pillar.X, pillar.Y, pillar.Radius)
	}
	var victim world.ID
	for other, body := range g.Bodies.All() {
		if body.Drone == shooter.Drone || body.Health == 0 {
			continue
		}
		// Lag compensation: a player aims at what its screen shows, which is the past.
		if p := g.Bodies.Owner(id); p != nil {
			body = g.Bodies.AsSeenBy(p, other)
		}
		if body.Health > 0 && shot.stopAt(body.X, body.Y, motion.Radius) {
			victim = other
		}
	}
	shooter.Impact = shot.end()
	if victim != 0 {
		g.hurt(victim, id)
	}
}

func (g *game) hurt(id, by world.ID) {
	victim, shooter := g.Bodies.Get(id), g.Bodies.Get(by)
	if victim.Shielded || victim.Away || g.over() {
		return
	}
	damage := min(playerDamage, victim.Health)
	if shooter.Drone {
		damage = min(droneDamage, victim.Health)
	}
	victim.Health -= damage
	if victim.Drone {
		victim.Target = by
	}
	if p := g.Bodies.Owner(by); p != nil {
		p.SendUnreliable(&pb.Hit{Victim: id, Damage: damage})
	}
	if victim.Health == 0 {
		g.kill(id, by)
	}
}

func (g *game) kill(id, by world.ID) {
	victim, killer := g.Bodies.Get(id), g.Bodies.Get(by)
	victim.Deaths++
	killer.Kills++
	killer.Health = min(killer.Health+healthPerKill, motion.FullHealth)
	g.rank()
	if p := g.Bodies.Owner(by); p != nil {
		g.progress.Get().Kills++
		g.Pay(p, bounty, victim)
	}
	g.World.Broadcast(&pb.Kill{Killer: by, KillerName: killer.Name, Victim: id, VictimName: victim.Name})
	g.World.After(respawnDelay, &pb.Respawn{Body: id})
}

// beam is a shot's path: a start, a direction of length 1, and how far it gets.
type beam struct{ x, y, dx, dy, reach float64 }

func newBeam(from *pb.Body) beam {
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

func (b *beam) end() *pb.Point {
	return &pb.Point{X: float32(b.x + b.dx*b.reach), Y: float32(b.y + b.dy*b.reach)}
}
