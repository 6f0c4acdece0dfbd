package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/web"
	"github.com/tactus-go/tactus/store/sqlite"
	"github.com/tactus-go/tactus/world"
)

func serve(args []string) error {
	config := tactus.Config{Handler: web.Handler()}
	flags := newFlags("serve")
	flags.StringVar(&config.Addr, "addr", defaultAddr, "`host:port` to listen on, for both UDP and TCP")
	flags.StringVar(&config.CertFile, "cert", "", "PEM `file` of the certificate (default: a self-signed one)")
	flags.StringVar(&config.KeyFile, "key", "", "PEM `file` of its private key")
	data := flags.String("data", "./data", "the `folder` for accounts, mail and checkpoints")
	record := flags.String("record", "", "a `folder` to record every world in, for demo replay")
	if err := parse(flags, args); err != nil {
		return err
	}
	store, err := sqlite.Open(filepath.Join(*data, "demo.db"))
	if err != nil {
		return fmt.Errorf("-data: %w", err)
	}
	config.Store = store

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	server := tactus.New(config)
	game.Add(server, world.RecordConfig{Dir: *record})
	server.OnReady(func(at tactus.Listening) {
		fmt.Printf("The town is open at %s (Ctrl+C stops it)\n", at.URL)
		go printStatus(ctx, server)
	})
	return server.Run(ctx)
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
