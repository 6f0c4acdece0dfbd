package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/cmd/demo/game"
	"github.com/tactus-go/tactus/cmd/demo/soak"
	"github.com/tactus-go/tactus/store/sqlite"
	"github.com/tactus-go/tactus/world"
)

const (
	shortestSoak, longestSoak = 10 * time.Second, 24 * time.Hour
	maxSoakBots               = 500
	soakStatusInterval        = 30 * time.Second
)

func runSoak(args []string) error {
	config := soak.Config{StatusInterval: soakStatusInterval}
	flags := newFlags("soak")
	flags.DurationVar(&config.Length, "for", 20*time.Minute, "how long to soak, such as 90s or 20m")
	flags.DurationVar(&config.Warmup, "warmup", 2*time.Minute, "how long to play before the first measurement")
	flags.IntVar(&config.Bots, "n", 10, "how many players at a time")
	profiles := flags.String("profiles", "", "a `folder` for heap and goroutine profiles from before and after")
	if err := parse(flags, args); err != nil {
		return err
	}
	switch {
	case config.Length < shortestSoak || config.Length > longestSoak:
		return fmt.Errorf("-for is %v, and must be from %v to %v", config.Length, shortestSoak, longestSoak)
	case config.Warmup < shortestSoak || config.Warmup > longestSoak:
		return fmt.Errorf("-warmup is %v, and must be from %v to %v", config.Warmup, shortestSoak, longestSoak)
	case config.Bots < 3 || config.Bots > maxSoakBots:
		return fmt.Errorf("-n is %d, and must be from 3 to %d", config.Bots, maxSoakBots)
	}
	if *profiles != "" {
		if err := os.MkdirAll(*profiles, 0o750); err != nil {
			return fmt.Errorf("-profiles: %w", err)
		}
		runtime.MemProfileRate = 8 << 10 // the default would miss a leak the size of the tolerance
		config.AtRest = func(which string) error { return writeProfiles(*profiles, which) }
	}
	if err := serveAndSoak(config); err != nil {
		return err
	}
	fmt.Println("passed")
	return nil
}

// serveAndSoak runs the demo on a free loopback port, with a store that it then deletes.
func serveAndSoak(config soak.Config) error {
	data, err := os.MkdirTemp("", "tactus-soak-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(data) }()
	store, err := sqlite.Open(filepath.Join(data, "demo.db"))
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	server := tactus.New(tactus.Config{Addr: "127.0.0.1:0", Store: store, Log: log})
	game.Add(server, world.RecordConfig{})
	ready := make(chan string, 1)
	server.OnReady(func(at tactus.Listening) { ready <- at.Addr })

	ctx, stop := context.WithCancelCause(context.Background())
	served := make(chan error, 1)
	go func() {
		served <- server.Run(ctx) // which Ctrl+C ends too
		stop(errors.New("the server stopped before the soak was over"))
	}()
	select {
	case config.Addr = <-ready:
		config.Stats = server.Stats
		err = soak.Run(ctx, config, os.Stdout)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	stop(nil)
	return errors.Join(err, <-served)
}

func writeProfiles(dir, which string) error {
	for _, kind := range []string{"heap", "goroutine"} {
		file, err := os.Create(filepath.Join(dir, kind+"-"+which+".pprof"))
		if err != nil {
			return err
		}
		if err := errors.Join(pprof.Lookup(kind).WriteTo(file, 0), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
