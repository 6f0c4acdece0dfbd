package main

import (
	"context"
	"os"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/replay"
)

func replayRecordings(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return usagef("name a recording, or a folder of them")
	}
	server := tactus.New(tactus.Config{})
	for _, scenario := range arena.Scenarios() {
		arena.Add(server, scenario, arena.TickRate, "") // a recording has its own rates
	}
	return replay.Main(ctx, server, args, os.Stdout)
}
