package main

import (
	"context"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/web"
	"github.com/tactus-go/tactus/replay"
	"github.com/tactus-go/tactus/world"
)

func runReplay(args []string) error {
	server := tactus.New(tactus.Config{Handler: web.Handler()})
	game.Add(server, world.RecordConfig{})
	return replay.Main(context.Background(), server, args, os.Stdout)
}
