package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/results"
	"github.com/tactus-go/tactus/client"
)

// trial is the work that every rival is given.
type trial struct {
	scenario        arena.Scenario
	transport       client.Transport
	sendHz, seconds int
}

// rival is a server to measure.
type rival struct {
	name string
	run  func(context.Context, trial) (results.Figures, error)
}

func compare(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		scenarios = define(flags, "scenario", "all", "the scenario's `name`: crowd, field, rooms or all", readScenarios)
		transport = transportFlag(flags)
		sendHz    = sendHzFlag(flags)
		runs      = define(flags, "runs", "5", "the `number` of runs of each server", between(1, 1000))
		seconds   = define(flags, "seconds", "10", "the `seconds` to measure in each run", between(1, 3600))
		saving    = flags.Bool("saving", false, "compare Tactus with -store and -record to Tactus without, in place of bare quic-go")
	)
	if err := parse(flags, args); err != nil {
		return err
	}
	if _, err := exec.LookPath("taskset"); err != nil || runtime.NumCPU() < 2 {
		return errors.New("compare needs two cores, and taskset from util-linux")
	}
	dir, err := os.MkdirTemp("", "tactus-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	rivals, err := chooseRivals(ctx, dir, *saving)
	if err != nil {
		return err
	}

	for _, scenario := range *scenarios {
		series, err := interleave(ctx, rivals, trial{scenario, *transport, *sendHz, *seconds}, *runs)
		if err != nil {
			return err
		}
		fmt.Printf("\n%s, Tactus over %s, %d snapshots a second: median (lowest to highest) of %d × %d s\n\n",
			scenario.Name, *transport, *sendHz, *runs, *seconds)
		if err := results.Print(os.Stdout, series); err != nil {
			return err
		}
	}
	return nil
}

func readScenarios(text string) ([]arena.Scenario, error) {
	if strings.EqualFold(text, "all") {
		return arena.Scenarios(), nil
	}
	scenario, err := arena.Find(text)
	return []arena.Scenario{scenario}, err
}

// interleave runs the rivals in turn, a different one first in each round, so that they share the machine's drift.
func interleave(ctx context.Context, rivals []rival, t trial, runs int) ([]results.Series, error) {
	series := make([]results.Series, len(rivals))
	for round := range runs {
		for turn := range rivals {
			i := (round + turn) % len(rivals)
			label := fmt.Sprintf("%s, run %d of %d, %s", t.scenario.Name, round+1, runs, rivals[i].name)
			figures, err := rivals[i].run(ctx, t)
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", label, err)
			}
			if got, want := int(figures["clients"]), t.scenario.Clients(); got != want {
				return nil, fmt.Errorf("%s: only %d of %d clients stayed connected", label, got, want)
			}
			fmt.Fprintf(os.Stderr, "%s: %.3f cores\n", label, figures["cpu"])
			series[i] = results.Series{Name: rivals[i].name, Runs: append(series[i].Runs, figures)}
		}
	}
	return series, nil
}
