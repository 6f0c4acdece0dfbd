package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"

	"github.com/tactus-go/tactus/bench/swarm"
)

const maxClients = 100_000

func bots(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		scenario  = scenarioFlag(flags)
		transport = transportFlag(flags)
		addrs     = define(flags, "addr", defaultAddr, "the server's `host:port`, or several with commas, tried in turn", readAddrs)
		clients   = define(flags, "clients", "0", "the `number` of bots; 0 fills the scenario's worlds", between(0, maxClients))
		warmup    = define(flags, "warmup", "2", "the `seconds` of play before measuring", readSeconds)
		seconds   = define(flags, "seconds", "10", "the `seconds` to measure", readSeconds)
		verify    = flags.Bool("verify", false, "decode on every bot, and at the end compare each copy with the server's state")
		lane      = flags.Bool("lane", true, "move snapshots and inputs to the lane; with -lane=false the connection carries everything")
		sweep     = flags.Bool("sweep", false, "fall one frame behind while measuring, so that inputs meet the tick at every phase")
	)
	if err := parse(flags, args); err != nil {
		return err
	}
	s, err := swarm.Connect(ctx, swarm.Config{
		Scenario: *scenario, Addrs: *addrs, Transport: *transport, NoLane: !*lane,
		Clients: cmp.Or(*clients, scenario.Clients()), Decode: *verify, Sweep: *sweep,
	})
	if err != nil {
		return err
	}
	defer s.Close()

	s.Play(ctx, *warmup)
	if !s.Closed() && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, "measuring")
		s.Measure(ctx, *seconds)
	}
	if *verify {
		s.Verify(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return json.NewEncoder(os.Stdout).Encode(s.Report())
}
