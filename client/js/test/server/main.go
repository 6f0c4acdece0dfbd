// Command server is what the TypeScript client's tests connect to. It prints its
// address and its certificate's hash on one line, and shuts down when its input ends.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

const speed = 100

type arena struct {
	bodies *world.Table[*testpb.Body]
	things *world.Single[*testpb.Everything]
	moves  *world.Inputs[*testpb.Move]
}

func newArena(w *world.World) world.Game {
	a := &arena{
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
	world.Handle(w, func(p *world.Player, kick *testpb.Command) error {
		p.Kick(kick.GetName())
		return nil
	})
	return a
}

func (a *arena) Start() error {
	thing := a.things.Get()
	thing.Big, thing.Wide = math.MaxUint64, math.MinInt64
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

func main() {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.AddWorld("arena", newArena, world.Config{})
	server.OnReady(func(at tactus.Listening) { fmt.Println(at.Addr, at.CertificateHash) })

	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	if err := server.Run(ctx); err != nil {
		log.Fatal(err)
	}
}
