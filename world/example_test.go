package world_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/tactus-go/tactus"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

// A game whose one entity walks at each tick, until a timer reports on it.
func Example() {
	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	newGame := func(w *world.World) world.Game {
		bodies := world.NewTable(w, "bodies", world.TableConfig[*pb.Body]{})
		world.Receive(w, func(*pb.Alarm) error {
			for _, body := range bodies.All() {
				fmt.Println(body.Name, "has walked:", body.X > 0)
			}
			shutDown()
			return nil
		})
		return world.UpdateFunc(func(elapsed time.Duration) {
			if bodies.Len() == 0 {
				bodies.Spawn(&pb.Body{Name: "The guard"})
				w.After(100*time.Millisecond, &pb.Alarm{})
			}
			for _, body := range bodies.All() {
				body.X += 50 * float32(elapsed.Seconds()) // clients get the change by themselves
			}
		})
	}

	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
	server.AddWorld("yard", newGame, world.Config{Standing: 1})
	if err := server.Serve(ctx); err != nil {
		log.Panic(err)
	}
	// Output: The guard has walked: true
}

// The constructor of a game whose earlier version had items and scores.
func ExampleWorld_OnMigrate() {
	newGame := func(w *world.World) world.Game {
		world.NewTable(w, "bodies", world.TableConfig[*pb.Body]{})
		w.OnMigrate(func(saved *world.Saved) error {
			saved.RenameTable("items", "bodies")
			saved.DropTable("scores")
			return world.Convert(saved, func(item *pb.Item) (*pb.Body, error) {
				return &pb.Body{Name: item.Name, Hp: uint32(item.Weight)}, nil
			})
		})
		return world.UpdateFunc(nil)
	}
	tactus.New(tactus.Config{}).AddWorld("arena", newGame, world.Config{Version: 1})
}
