package replay_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/replay"
	"github.com/tactus-go/tactus/world"
)

func newGame(*world.World) world.Game { return world.UpdateFunc(func(time.Duration) {}) }

// A program that records its worlds, and replays them when run as "game replay recordings".
func ExampleMain() {
	server := tactus.New(tactus.Config{})
	server.AddWorld("arena", newGame, world.Config{Record: world.RecordConfig{Dir: "recordings"}})

	var err error
	if len(os.Args) > 1 && os.Args[1] == "replay" {
		err = replay.Main(context.Background(), server, os.Args[2:], os.Stdout)
	} else {
		err = server.Run(context.Background())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// Going through a recording to find the tick at which a world first had ten players.
func ExampleRecording_Step() {
	server := tactus.New(tactus.Config{})
	server.AddWorld("arena", newGame, world.Config{})
	r, err := replay.Open(context.Background(), server, "recordings/arena/1+20260314T091500.000000Z.tactus")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()

	for more := true; more && err == nil && r.World().PlayerCount() < 10; {
		more, err = r.Step()
	}
	fmt.Println(r.World().Tick(), err)
}
