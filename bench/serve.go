package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/store/sqlite"
)

func serve(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		scenario = scenarioFlag(flags)
		sendHz   = sendHzFlag(flags)
		addr     = flags.String("addr", defaultAddr, "the `host:port` to listen on, for UDP and TCP")
		database = flags.String("store", "", "save every second to this SQLite `file`, and restore from it at the start")
		record   = flags.String("record", "", "record the worlds in this `folder`")
		profile  = flags.String("cpuprofile", "", "write a CPU profile of the whole run to this `file`")
	)
	if err := parse(flags, args); err != nil {
		return err
	}
	config := tactus.Config{Addr: *addr}
	if *database != "" {
		records, err := sqlite.Open(*database)
		if err != nil {
			return fmt.Errorf("-store: %w", err)
		}
		config.Store = records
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
