// Command actor shows a plain Proto.Actor actor that sends a world a message and gets one back.
//
//	go run ./examples/actor
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/world"
)

// pasture is a game that keeps sheep.
type pasture struct {
	world.UpdateFunc // for the methods that it does not need

	w     *world.World
	sheep *world.Table[*wrapperspb.StringValue]
}

func newPasture(w *world.World) world.Game {
	p := &pasture{w: w, sheep: world.NewTable(w, "sheep", world.TableConfig[*wrapperspb.StringValue]{})}
	world.Receive(w, p.adopt)
	return p
}

// adopt adds a sheep, and tells the sender how many there are.
func (p *pasture) adopt(name *wrapperspb.StringValue) error {
	p.sheep.Spawn(wrapperspb.String(name.GetValue()))
	p.w.Send(p.w.Sender(), wrapperspb.Int64(int64(p.sheep.Len())))
	return nil
}

func (p *pasture) Start() error {
	p.sheep.Spawn(wrapperspb.String("Woolly"))
	return nil
}

// shepherd is a plain actor, which knows nothing of Tactus.
type shepherd struct {
	pasture *actor.PID
	out     io.Writer
	done    func()
}

func (s *shepherd) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Started:
		ctx.Request(s.pasture, wrapperspb.String("Dolly")) // unlike Send, Request names the sender
	case *wrapperspb.Int64Value:
		fmt.Fprintf(s.out, "With Dolly, the pasture has %d sheep.\n", m.GetValue())
		s.done()
	}
}

// run serves until the shepherd has its answer.
func run(ctx context.Context, out io.Writer) error {
	ctx, done := context.WithCancel(ctx)
	defer done()
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0"})
	server.AddWorld("pasture", newPasture, world.Config{Standing: 1})
	server.OnReady(func(tactus.Listening) {
		pid := server.Worlds()[0].PID
		server.ActorSystem().Root.Spawn(actor.PropsFromProducer(func() actor.Actor {
			return &shepherd{pasture: pid, out: out, done: done}
		}))
	})
	return server.Run(ctx)
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}
