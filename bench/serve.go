package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"runtime/pprof"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/cluster"
	"github.com/tactus-go/tactus/store/anystore"
)

func serve(ctx context.Context, flags *flag.FlagSet, args []string) (err error) {
	var (
		scenario = scenarioFlag(flags)
		sendHz   = sendHzFlag(flags)
		database = flags.String("store", "", "save every second to this SQLite `file` or postgres:// URL, and restore from it at the start")
		record   = flags.String("record", "", "record the worlds in this `folder`")
		profile  = flags.String("cpuprofile", "", "write a CPU profile of the whole run to this `file`")
		timed    = flags.Bool("stopwatch", false, "answer each line on standard input with the p99 gap between ticks since the last")
	)
	var config tactus.Config
	nodes := cluster.AddFlags(flags)
	if err := config.ParseFlags(flags, args); err != nil {
		return usageError{err}
	}
	slog.SetDefault(config.Log)
	if config.Cluster, err = nodes(); err != nil {
		return err
	}
	if *database != "" {
		records, err := anystore.Open(ctx, *database)
		if err != nil {
			return fmt.Errorf("-store: %w", err)
		}
		config.Store = records
	}
	if *timed {
		scenario.Stopwatch = startStopwatch()
	}
	server := tactus.New(config)
	arena.Add(server, *scenario, *sendHz, *record)
	server.OnReady(func(at tactus.Listening) { fmt.Println("listening on", at.Addr) })
	if *profile == "" {
		return server.Serve(ctx)
	}
	return profiled(*profile, func() error { return server.Serve(ctx) })
}

func profiled(path string, run func() error) error {
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("-cpuprofile: %w", err)
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = run()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
