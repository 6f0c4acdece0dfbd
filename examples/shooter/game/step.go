package game

import (
	"math"

	"github.com/tactus-go/tactus/examples/shooter/pb"
	"github.com/tactus-go/tactus/predict"
	"github.com/tactus-go/tactus/walls"
)

const (
	soldiers = predict.Owned[*pb.Soldier]("soldiers")
	buggies  = predict.Owned[*pb.Buggy]("buggies")
	rockets  = predict.Owned[*pb.Rocket]("rockets")
)

// Deeds is what a step did that only the server can judge.
type Deeds struct {
	Shot, Healed bool
	Launched     predict.ID
	Bursts       []walls.Vec
}

// Step applies one input to all that its player owns. web/src/step.ts is its twin.
func Step(b *pb.Balance, s *predict.Step, in *pb.Input) (did Deeds) {
	dt := s.Period().Seconds()
	for id, r := range rockets.All(s) {
		by := Facing(r.Heading).Scale(b.RocketSpeed * dt)
		hit, blocked := Arena.Walls.Cast(At(r.At), by, RocketRadius)
		if !blocked {
			hit.At = At(r.At).Add(by)
		}
		r.At, r.Age = stored(hit.At), r.Age+1
		if blocked || r.Age >= b.RocketTime {
			rockets.Despawn(s, id)
			did.Bursts = append(did.Bursts, hit.At)
		}
	}
	me := soldiers.Mine(s)
	if !me.GetAlive() {
		return did
	}
	me.Aim = in.Aim
	me.DashWait, me.RifleWait, me.RocketWait = max(me.DashWait, 1)-1, max(me.RifleWait, 1)-1, max(me.RocketWait, 1)-1
	if wish, buggy := walls.At(in.MoveX, in.MoveY).Unit(), buggies.Mine(s); buggy != nil {
		drive(b, buggy, wish, dt)
		me.At, me.Dashing = stored(At(buggy.At)), false
	} else {
		walk(b, me, wish, in.Dash, dt)
	}
	if in.Fire && me.RifleWait == 0 {
		me.RifleWait, me.Shots, did.Shot = b.RifleReload, me.Shots+1, true
	}
	if in.Rocket && me.RocketWait == 0 && take(me, pb.Item_ITEM_ROCKET) {
		me.RocketWait = b.RocketReload
		did.Launched = rockets.Spawn(s, &pb.Rocket{Team: me.Team, At: stored(At(me.At)), Heading: me.Aim})
	}
	did.Healed = in.Heal && me.Health < b.Health && take(me, pb.Item_ITEM_MEDKIT)
	return did
}

func walk(b *pb.Balance, me *pb.Soldier, wish walls.Vec, dash bool, dt float64) {
	if dash && me.DashWait == 0 {
		me.DashWait = b.DashTime + b.DashReload
	}
	speed := b.WalkSpeed
	if me.Dashing = me.DashWait > b.DashReload; me.Dashing {
		speed = b.DashSpeed
		if wish == (walls.Vec{}) {
			wish = Facing(me.Aim)
		}
	}
	me.At = stored(Arena.Walls.Slide(At(me.At), wish.Scale(speed*dt), SoldierRadius))
}

// drive turns a buggy towards the stick and speeds it up. A wall takes the speed that went into it.
func drive(b *pb.Balance, buggy *pb.Buggy, wish walls.Vec, dt float64) {
	facing := Facing(buggy.Heading)
	turn := min(max(2*facing.Cross(wish), -1), 1)
	if facing.Dot(wish) < 0 {
		turn = math.Copysign(1, turn)
	}
	buggy.Heading = float32(math.Mod(float64(buggy.Heading)+float64(turn*b.BuggyTurn*dt), 2*math.Pi))
	thrust := facing.Scale(max(facing.Dot(wish), 0) * b.BuggyThrust * dt)
	velocity := At(buggy.Velocity).Scale(1 - float64(b.BuggyDrag*dt)).Add(thrust)
	to := Arena.Walls.Slide(At(buggy.At), velocity.Scale(dt), BuggyRadius)
	buggy.At, buggy.Velocity = stored(to), stored(to.Sub(At(buggy.At)).Scale(1/dt))
}

// Stack returns a soldier's stack of an item.
func Stack(me *pb.Soldier, item pb.Item) *pb.Stack {
	for _, stack := range me.Inventory {
		if stack.Item == item {
			return stack
		}
	}
	return &pb.Stack{}
}

func take(me *pb.Soldier, item pb.Item) (had bool) {
	stack := Stack(me, item)
	had, stack.Count = stack.Count > 0, max(stack.Count, 1)-1
	return had
}
