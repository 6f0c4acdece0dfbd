package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/web"
	"github.com/tactus-go/tactus/store/anystore"
	"github.com/tactus-go/tactus/world"
)

func serve(args []string) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	return serveUntil(ctx, args, func(server *tactus.Server, at tactus.Listening) {
		fmt.Printf("The town is open at %s (Ctrl+C stops it)\n", at.URL)
		if at.Admin != "" {
			fmt.Println("The inspector is at", at.Admin)
		}
		go printStatus(ctx, server)
	})
}

// serveUntil runs the demo until ctx ends, or a signal comes.
func serveUntil(ctx context.Context, args []string, ready func(*tactus.Server, tactus.Listening)) error {
	config := tactus.Config{Handler: web.Handler(), Admin: tactus.AdminConfig{Addr: defaultAdmin}}
	flags := newFlags("serve")
	data := flags.String("data", "./data", "the `folder` for accounts, mail and checkpoints")
	location := flags.String("store", "", "a SQLite `file` or a postgres:// URL to keep them in instead")
	record := flags.String("record", "", "a `folder` to record every world in, for demo replay")
	nodes := cluster.AddFlags(flags)
	if err := config.ParseFlags(flags, args); err != nil {
		return err
	}
	slog.SetDefault(config.Log)

	source := "-store"
	if *location == "" {
		source, *location = "-data", filepath.Join(*data, "demo.db")
	}
	var err error
	if config.Cluster, err = nodes(); err != nil {
		return err
	}
	if config.Store, err = anystore.Open(ctx, *location); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if !isSet(flags, "admin") {
		config.Admin.Addr = orAnyPort(config.Admin.Addr)
	}

	server := tactus.New(config)
	game.Add(server, world.RecordConfig{Dir: *record})
	server.OnReady(func(at tactus.Listening) { ready(server, at) })
	return server.Run(ctx)
}

// orAnyPort returns addr if it is free, and otherwise lets the system pick a port: another demo may be running.
func orAnyPort(addr string) string {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return "127.0.0.1:0"
	}
	defer listener.Close()
	return addr
}

func printStatus(ctx context.Context, server *tactus.Server) {
	before := server.Stats()
	for ticks := time.Tick(statusInterval); ; {
		select {
		case <-ticks:
			now := server.Stats()
			fmt.Println(status(before, now, statusInterval))
			before = now
		case <-ctx.Done():
			return
		}
	}
}

func status(before, now tactus.Stats, interval time.Duration) string {
	rate := func(count uint64) float64 { return float64(count) / interval.Seconds() }
	return fmt.Sprintf("players %d, worlds %d, %.0f ticks/s, %d dropped so far, out %.1f kB/s, in %.1f kB/s",
		now.Players, now.Worlds, rate(now.Ticks-before.Ticks), now.DroppedTicks,
		rate(now.BytesSent-before.BytesSent)/1000, rate(now.BytesReceived-before.BytesReceived)/1000)
}
