// Shooter is an action game for two teams of four, with bots to fill them.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/examples/shooter/game"
	"github.com/tactus-go/tactus/session"
)

const kind = "shooter"

//go:embed index.html style.css app.js
var page embed.FS

func setup(server *tactus.Server) { server.AddWorld(kind, game.New, game.Config) }

func main() {
	files := http.NewServeMux()
	files.Handle("/", http.FileServerFS(page))
	files.Handle("/arena.tmj", http.FileServerFS(game.Files))
	config := tactus.Config{Handler: files}
	bots := flag.Int("bots", 7, "how many of the 8 seats bots take")
	if err := config.ParseFlags(flag.CommandLine, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
	if *bots < 0 || *bots > len(botNames) {
		log.Fatalf("-bots is %d, and must be from 0 to %d", *bots, len(botNames))
	}
	server := tactus.New(config)
	setup(server)
	server.OnReady(func(at tactus.Listening) {
		config.Log.Info("Open " + at.URL)
		for _, name := range botNames[:*bots] {
			go func() {
				err := runBot(context.Background(), at.URL, name+" (bot)")
				if end, ok := errors.AsType[*session.Error](err); !ok || end.Code != session.Shutdown {
					config.Log.Warn("a bot has stopped", "bot", name, "error", err)
				}
			}()
		}
	})
	if err := server.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
