package service_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"

	"github.com/tactus-go/tactus"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/service"
	"github.com/tactus-go/tactus/store"
	"github.com/tactus-go/tactus/world"
)

// A saved total for each key, which the program around the server adds to.
func Example() {
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: store.NewMemory(), Log: slog.New(slog.DiscardHandler)})
	server.AddService("score", func(s *service.Service) {
		total := service.NewState[*pb.Score](s)
		service.ReceiveQuestion(s, func(_ context.Context, won *pb.Score) (*pb.Score, error) {
			total.Points += won.Points
			return total, nil
		})
	}, service.Config{})

	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	server.OnReady(func(tactus.Listening) {
		defer shutDown()
		for _, name := range []string{"ann", "bob", "ann"} {
			total, err := tactus.Ask[*pb.Score](ctx, server, world.Address{Kind: "score", Key: name}, &pb.Score{Points: 5})
			fmt.Println(name, total.GetPoints(), err)
		}
	})
	if err := server.Serve(ctx); err != nil {
		log.Panic(err)
	}
	// Output:
	// ann 5 <nil>
	// bob 5 <nil>
	// ann 10 <nil>
}

// The constructor of a kind whose state was a game.v1.Wallet with whole points, and is now a pb.Item.
func ExampleService_OnMigrate() {
	newPurse := func(s *service.Service) {
		service.NewState[*pb.Item](s)
		s.OnMigrate(func(saved *service.Saved) error {
			if err := service.Renamed[*pb.Score](saved, "game.v1.Wallet"); err != nil { // pb.Score has its fields as they were
				return err
			}
			return service.Convert(saved, func(old *pb.Score) (*pb.Item, error) {
				return &pb.Item{Name: "gold", Weight: int64(old.Points)}, nil
			})
		})
	}
	server := tactus.New(tactus.Config{Store: store.NewMemory()})
	server.AddService("purse", newPurse, service.Config{Version: 1, StoredAs: "wallet"})
}
