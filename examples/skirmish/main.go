// Skirmish is a turn-based game for two teams, with fog of war, hidden cards and a saved ranking.
package main

import (
	"context"
	"embed"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/store/sqlite"
	"github.com/tactus-go/tactus/world"
)

//go:embed index.html app.js
var page embed.FS

func setup(server *tactus.Server) {
	server.AddWorld("skirmish", newSkirmish, world.Config{TickRate: 10, Capacity: 4})
	server.AddService(ranking.Kind, newRanking, rankingConfig)
}

func main() {
	config := tactus.Config{Handler: http.FileServerFS(page)}
	path := flag.String("store", "skirmish.db", "the SQLite `file` for the matches and the ranking")
	err := config.ParseFlags(flag.CommandLine, os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	if config.Store, err = sqlite.Open(*path); err != nil {
		log.Fatal(err)
	}
	server := tactus.New(config)
	setup(server)
	server.OnReady(func(at tactus.Listening) { config.Log.Info("Open " + at.URL) })
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
