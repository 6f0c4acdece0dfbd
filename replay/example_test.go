package replay_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/replay"
	"github.com/tactus-go/tactus/world"
)

func newGame(*world.World) world.Game { return world.UpdateFunc(func(time.Duration) {}) }

// Recording a world for three ticks, and checking that it replays as it ran.
func Example() {
	dir, err := os.MkdirTemp("", "recordings")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir)
	ctx, shutDown := context.WithCancel(context.Background())
	defer shutDown()
	newServer := func() *tactus.Server {
		server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Log: slog.New(slog.DiscardHandler)})
		server.AddWorld("arena", func(w *world.World) world.Game {
			return world.UpdateFunc(func(time.Duration) {
				if w.Tick() == 3 {
					shutDown()
				}
			})
		}, world.Config{Standing: 1, Record: world.RecordConfig{Dir: dir}})
		return server
	}
	if err := newServer().Serve(ctx); err != nil {
		log.Panic(err)
	}

	files, _ := filepath.Glob(filepath.Join(dir, "arena", "*.tactus"))
	r, err := replay.Open(context.Background(), newServer(), files[0])
	if err != nil {
		log.Panic(err)
	}
	defer r.Close()
	fmt.Println("differences:", r.Verify())
	// Output: differences: <nil>
}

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
