// This program serves a game, in which players race to a coin. See -help for its flags.
package main

import (
	"context"
	"embed"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/world"
)

//go:embed index.html app.js
var page embed.FS

// setup adds the game to a server: this program's, or a test's.
func setup(server *tactus.Server) {
	server.AddWorld("race", newGame, world.Config{})
}

func main() {
	config := tactus.Config{Handler: http.FileServerFS(page)}
	if err := config.ParseFlags(flag.CommandLine, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
	server := tactus.New(config)
	setup(server)
	server.OnReady(func(at tactus.Listening) { config.Log.Info("Open " + at.URL) })
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
