package world_test

import (
	"github.com/tactus-go/tactus"
	pb "github.com/tactus-go/tactus/internal/testpb"
	"github.com/tactus-go/tactus/world"
)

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
