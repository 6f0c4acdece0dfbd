// Watcher serves the demo's page a world that gives its players no body and takes no inputs.
package main

import (
	"context"
	"log"
	"math"
	"os"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/arena"
	"github.com/tactus-go/tactus/cmd/demo/pb"
	"github.com/tactus-go/tactus/cmd/demo/web"
	"github.com/tactus-go/tactus/world"
)

func newShow(w *world.World) world.Game {
	layout := world.NewSingle[*pb.Layout](w, "layout", world.Public)
	bodies := world.NewTable(w, "bodies", world.TableConfig[*pb.Body]{})
	return world.UpdateFunc(func(time.Duration) {
		if bodies.Len() == 0 {
			layout.Get().Size = 2000
			bodies.Spawn(&pb.Body{Name: "Ann", Health: 100, Y: 1000})
		}
		for _, body := range bodies.All() {
			body.X = 1000 + 500*math.Sin(w.Now().Seconds())
		}
	})
}

func main() {
	server := tactus.New(tactus.Config{Addr: os.Getenv("ADDR"), Handler: web.Handler()})
	server.AddWorld(arena.Kind, newShow, world.Config{Standing: 1})
	server.OnReady(func(at tactus.Listening) { log.Println("Open", at.URL) })
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
