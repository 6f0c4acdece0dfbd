package bots

import (
	"math"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/mission"
	"github.com/tactus-go/tactus/cmd/demo/motion"
	"github.com/tactus-go/tactus/cmd/demo/pb"
)

// aimError is how far a bot's aim is typically off, in radians, so that people can beat it.
const aimError = 0.12

// bot plays as a person does: it sees what the server sends it, and works the controls.
type bot struct {
	layout *client.Table[*pb.Layout]
	bodies *client.Table[*pb.Body]

	// Its plan, and when it makes the next.
	course, miss float64
	target       client.ID
	firing       bool
	until        time.Time
}

// attach puts a bot at a client's controls.
func attach(c *client.Client) {
	b := &bot{
		layout: client.NewTable[*pb.Layout](c, "layout"),
		bodies: client.NewTable[*pb.Body](c, "bodies"),
		course: 2 * math.Pi * rand.Float64(),
	}
	client.Predict(b.bodies, func(body *pb.Body, controls *pb.Controls, period time.Duration) {
		motion.Step(b.layout.First(), body, controls, period)
	})
	c.SampleInputs(b.controls)
}

func (b *bot) controls() proto.Message {
	id, _ := b.bodies.Mine()
	me := b.bodies.Smooth(id)
	if me.GetHealth() == 0 {
		return nil
	}
	if time.Now().After(b.until) {
		b.plan(id, me)
	}
	sin, cos := math.Sincos(b.course)
	controls := &pb.Controls{Dx: float32(cos), Dy: float32(sin), Aim: float32(math.Atan2(sin, cos))}
	// No need to lead the target: the server judges a shot against what Smooth gave.
	if target := b.bodies.Smooth(b.target); target.GetHealth() > 0 {
		controls.Aim = float32(math.Atan2(target.Y-me.Y, target.X-me.X) + b.miss)
		controls.Fire = b.firing
	}
	return controls
}

func (b *bot) plan(id client.ID, me *pb.Body) {
	b.until = time.Now().Add(300*time.Millisecond + rand.N(500*time.Millisecond))
	b.miss, b.firing = aimError*rand.NormFloat64(), rand.IntN(3) == 0

	if middle := b.layout.First().GetSize() / 2; math.Hypot(middle-me.X, middle-me.Y) > 0.85*middle {
		b.course = math.Atan2(middle-me.Y, middle-me.X)
	}
	b.course += 0.8 * rand.NormFloat64()

	b.target = 0
	nearest := float64(mission.Range)
	for other, body := range b.bodies.All() {
		if distance := math.Hypot(body.X-me.X, body.Y-me.Y); other != id && body.Health > 0 && distance < nearest {
			b.target, nearest = other, distance
		}
	}
}
