package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"google.golang.org/protobuf/proto"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

func Example() {
	addr, stopServer := startServer()
	defer stopServer()
	ctx, quit := context.WithCancel(context.Background())
	defer quit()

	c, err := client.Connect(ctx, addr, client.Config{Name: "Ann"})
	if err != nil {
		log.Panic(err)
	}
	defer c.Close()

	bodies := client.NewTable[*pb.Body](c, "bodies")
	bodies.OnEnter(func(_ client.ID, body *pb.Body) { fmt.Println(body.Name, "came into view") })
	c.SampleInputs(func() proto.Message { return &pb.Move{Dx: 1} })
	client.Predict(bodies, walk) // the function that the server moves players with

	if err := c.Join(ctx, session.Target{Kind: "yard"}); err != nil {
		log.Panic(err)
	}
	err = c.Run(ctx, func() {
		// A game would draw bodies.AllSmooth() here.
		if me := bodies.Mine(); me.GetX() >= 10 && ctx.Err() == nil {
			fmt.Println(me.Name, "has walked 10 units")
			quit()
		}
	})
	fmt.Println(err)
	// Output:
	// target came into view
	// Ann came into view
	// Ann has walked 10 units
	// context canceled
}

// startServer serves the game on a free port of loopback.
func startServer() (addr string, stop func()) {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	server.AddWorld("yard", newYard, world.Config{})
	ready, stopped := make(chan string), make(chan struct{})
	server.OnReady(func(l tactus.Listening) { ready <- l.URL })
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(stopped)
		if err := server.Serve(ctx); err != nil {
			log.Panic(err)
		}
	}()
	return <-ready, func() {
		cancel()
		<-stopped
	}
}
