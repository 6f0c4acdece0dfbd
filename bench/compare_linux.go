package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/results"
)

const serverNames = "lane, quic, webtransport, websocket, saving, colyseus, floor, sealed"

func compare(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		scenarios = define(flags, "scenario", "all", "the scenario's `name`: crowd, field, rooms or all", readScenarios)
		servers   = define(flags, "servers", "lane,websocket,webtransport,colyseus", "the servers' `names`, from "+serverNames, readServers)
		sendHz    = sendHzFlag(flags)
		runs      = define(flags, "runs", "5", "the `number` of runs of each server", between(1, 1000))
		seconds   = define(flags, "seconds", "4", "the `seconds` to measure in each run", between(1, 3600))
		chart     = flags.String("chart", "", "draw the costs in this SVG `file` too")
		capacity  = flags.Bool("capacity", false, "in place of the costs, search for the most players that one core holds")
		growth    = flags.Bool("growth", false, "in place of the costs, measure how a tick grows with entities, worlds and cores")
	)
	if err := parse(flags, args); err != nil {
		return err
	}
	if *capacity && *growth || *chart != "" && (*capacity || *growth) {
		return usagef("choose one of -chart, -capacity and -growth")
	}
	if _, err := exec.LookPath("taskset"); err != nil || runtime.NumCPU() < 2 {
		return errors.New("compare needs two cores, and taskset from util-linux")
	}
	if *growth {
		output, err := goCommand(ctx, "test", "-run", "^$", "-bench", "Growth", "-benchtime", fmt.Sprint(*runs, "x"), benchPackage+"/arena")
		fmt.Println(output)
		return err
	}

	dir, err := os.MkdirTemp("", "tactus-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	rivals := make([]rival, len(*servers))
	for i, name := range *servers {
		if rivals[i], err = prepareRival(ctx, name, dir); err != nil {
			return err
		}
	}
	trials := make([]trial, len(*scenarios))
	for i, scenario := range *scenarios {
		trials[i] = trial{scenario, *sendHz, *seconds}
	}
	if *capacity {
		return compareCapacity(ctx, rivals, trials)
	}
	return compareCosts(ctx, rivals, trials, *runs, *chart)
}

func readScenarios(text string) ([]arena.Scenario, error) {
	if strings.EqualFold(text, "all") {
		return arena.Scenarios(), nil
	}
	scenario, err := arena.Find(text)
	return []arena.Scenario{scenario}, err
}

func readServers(text string) (names []string, err error) {
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		if name = strings.TrimSpace(name); !slices.Contains(strings.Split(serverNames, ", "), name) {
			return nil, fmt.Errorf("there is no server %q: choose from %s", name, serverNames)
		}
		names = append(names, name)
	}
	return names, nil
}

func compareCosts(ctx context.Context, rivals []rival, trials []trial, runs int, chart string) error {
	var all []results.Comparison
	for _, t := range trials {
		series, err := interleave(ctx, rivals, t, runs)
		if err != nil {
			return err
		}
		c := results.Comparison{Scenario: t.scenario.Name, Series: series}
		fmt.Printf("\n%s, %d players, %d snapshots a second: median (lowest–highest) of %d × %d s\n\n%s\n",
			c.Scenario, t.scenario.Clients(), t.sendHz, runs, t.seconds, c.Table())
		all = append(all, c)
	}
	if len(rivals) > 1 {
		fmt.Printf("Ratios of the medians\n\n%s", results.Ratios(all))
	}
	if chart == "" {
		return nil
	}
	return os.WriteFile(chart, []byte(results.Chart(all)), 0o644)
}

// interleave runs the rivals in turn, a different one first in each round, so that they share the machine's drift.
func interleave(ctx context.Context, rivals []rival, t trial, runs int) ([]results.Series, error) {
	series := make([]results.Series, len(rivals))
	for round := range runs {
		for turn := range rivals {
			i := (round + turn) % len(rivals)
			label := fmt.Sprintf("%s, run %d of %d, %s", t.scenario.Name, round+1, runs, rivals[i].name)
			figures, err := rivals[i].measure(ctx, t)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", label, err)
			}
			if got, want := int(figures["clients"]), t.scenario.Clients(); got != want {
				return nil, fmt.Errorf("%s: only %d of %d clients stayed connected", label, got, want)
			}
			fmt.Fprintf(os.Stderr, "%s: %.3f cores\n", label, figures["cpu"])
			series[i] = results.Series{Name: rivals[i].name, Ours: rivals[i].ours, Runs: append(series[i].Runs, figures)}
		}
	}
	return series, nil
}

func compareCapacity(ctx context.Context, rivals []rival, trials []trial) error {
	var found []results.Capacity
	for _, t := range trials {
		for _, r := range rivals {
			c := results.Capacity{Scenario: t.scenario.Name, Server: r.name, TickHz: arena.TickRate, SendHz: t.sendHz}
			err := c.Search(t.scenario.Clients(), arena.MaxClients, func(players int) (results.Figures, error) {
				figures, err := r.measure(ctx, trial{t.scenario.Resize(players), t.sendHz, t.seconds})
				fmt.Fprintf(os.Stderr, "%s, %d players, %s: %.2f cores, the bots %.2f, %.1f snapshots and %.1f inputs a second\n",
					c.Scenario, players, r.name, figures["cpu"], figures["botCpu"], figures["sendHz"], figures["inputHz"])
				return figures, err
			})
			if err != nil {
				return fmt.Errorf("%s, %s: %w", c.Scenario, r.name, err)
			}
			found = append(found, c)
		}
	}
	fmt.Printf("\nThe most players on one core, at %d snapshots a second\n\n%s", trials[0].sendHz, results.Capacities(found))
	return nil
}
