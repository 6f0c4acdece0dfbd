package tactus_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// A server with one kind of world, which greets a player and then shuts down.
func Example() {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	server.AddWorld("lobby", func(w *world.World) world.Game {
		w.OnJoin(func(p *world.Player) error {
			fmt.Println(p.Name(), "joins", w.Address().Kind)
			return nil
		})
		world.HandleRequest(w, func(p *world.Player, note *pb.Note) (*pb.Note, error) {
			return &pb.Note{Text: note.Text + ", " + p.Name()}, nil
		})
		return world.UpdateFunc(func(time.Duration) {})
	}, world.Config{})

	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	server.OnReady(func(at tactus.Listening) {
		go func() {
			defer shutDown()
			fmt.Println(sayHello(ctx, at.Addr))
		}()
	})
	if err := server.Serve(ctx); err != nil {
		log.Panic(err)
	}
	// Output:
	// Ann joins lobby
	// Hello, Ann <nil>
}

func sayHello(ctx context.Context, addr string) (string, error) {
	c, err := client.Connect(ctx, addr, client.Config{Name: "Ann"})
	if err != nil {
		return "", err
	}
	defer c.Close()
	if err := c.Join(ctx, session.Target{Kind: "lobby"}); err != nil {
		return "", err
	}
	answer, err := client.Request[*pb.Note](ctx, c, &pb.Note{Text: "Hello"})
	return answer.GetText(), err
}
