// Command transfer has a town, from which any player can take everyone to a dungeon of their own.
//
//	go run ./examples/transfer
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/session"
	"github.com/tactus-go/tactus/world"
)

// A real game would declare these messages in a .proto file.
type (
	depth = wrapperspb.UInt32Value // from a player, and then carried to the dungeon
	news  = wrapperspb.StringValue // to the players
)

func newTown(w *world.World) world.Game {
	world.Handle(w, func(_ *world.Player, d *depth) error {
		party := slices.Collect(w.Players())
		return w.Transfer(session.Target{Kind: "dungeon", Private: true}, d, party...)
	})
	w.OnTransferFailed(func(party []*world.Player, _ proto.Message, cause *session.Error) {
		for _, p := range party {
			p.Send(&news{Value: cause.Reason})
		}
	})
	return world.UpdateFunc(func(time.Duration) {})
}

func newDungeon(w *world.World) world.Game {
	world.OnArrival(w, func(party []*world.Player, d *depth) error {
		if int(d.GetValue()) > len(party) {
			return world.Refuse("That is too deep for so few")
		}
		w.Broadcast(&news{Value: fmt.Sprintf("%d of you reach depth %d", len(party), d.GetValue())})
		return nil
	})
	return world.UpdateFunc(func(time.Duration) {})
}

func addWorlds(server *tactus.Server) {
	server.AddWorld("town", newTown, world.Config{Capacity: 4})
	server.AddWorld("dungeon", newDungeon, world.Config{Capacity: 4, ServerCreated: true})
}

func main() {
	server := tactus.New(tactus.Config{Addr: os.Getenv("ADDR")})
	addWorlds(server)
	server.OnReady(func(at tactus.Listening) { log.Println("Listening on", at.Addr) })
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
