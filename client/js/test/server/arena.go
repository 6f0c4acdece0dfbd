package main

import (
	"math"
	"time"

	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

const speed = 100

type arena struct {
	w      *world.World
	bodies *world.Table[*testpb.Body]
	things *world.Single[*testpb.Everything]
	moves  *world.Inputs[*testpb.Move]
}

func newArena(w *world.World) world.Game {
	a := &arena{
		w:      w,
		bodies: world.NewTable(w, "bodies", world.TableConfig[*testpb.Body]{}),
		things: world.NewSingle[*testpb.Everything](w, "things", world.Public),
		moves:  world.NewInputs[*testpb.Move](w, world.InputConfig{}),
	}
	w.OnJoin(func(p *world.Player) error {
		a.bodies.SpawnFor(p, &testpb.Body{X: 1000, Y: 1000, Name: p.Name(), Hand: "ace"})
		return nil
	})
	world.Handle(w, func(p *world.Player, note *testpb.Note) error {
		p.Send(note)
		return nil
	})
	world.Handle(w, func(p *world.Player, score *testpb.Score) error {
		p.SendUnreliable(score)
		return nil
	})
	w.OnSpectate(func(*world.Player) error { return nil })
	world.HandleRequest(w, weigh)
	world.Handle(w, a.obey)
	return a
}

func weigh(_ *world.Player, item *testpb.Item) (*testpb.Score, error) {
	if item.GetWeight() < 0 {
		return nil, world.Refuse("Too light")
	}
	return &testpb.Score{Points: uint32(item.GetWeight())}, nil
}

func (a *arena) obey(p *world.Player, command *testpb.Command) error {
	switch command.GetName() {
	case "travel":
		return a.w.Transfer(session.Target{Kind: "cave"}, nil, p)
	case "save": // a durable message leaves only once the world is in the store
		a.w.SendDurable(world.Address{Kind: "counter", Key: p.ID()}, &testpb.Note{Text: "saved"})
	default:
		p.Kick(command.GetName())
	}
	return nil
}

func (a *arena) Start() error {
	thing := a.things.Get()
	thing.Big, thing.Wide = math.MaxUint64, math.MinInt64
	thing.Text = world.Params[*testpb.Item](a.w).GetName()
	return nil
}

func (a *arena) Update(time.Duration) {
	seconds := a.moves.Period().Seconds()
	for p, move := range a.moves.Due() {
		body := a.bodies.Of(p)
		// The inner conversion forbids a fused multiply-add, which JavaScript does not have.
		body.X = float32(float64(body.GetX()) + float64(float64(move.GetDx())*speed*seconds))
	}
}

func (a *arena) Stop(bool) {}
