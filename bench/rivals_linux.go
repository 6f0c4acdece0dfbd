package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tactus-go/tactus/bench/results"
)

// setupAllowance is how long a run may take beyond its measured time.
const setupAllowance = time.Minute

// chooseRivals returns the servers to compare, which may keep files in a folder.
func chooseRivals(ctx context.Context, dir string, saving bool) ([]rival, error) {
	plain := rival{"Tactus", func(ctx context.Context, t trial) (results.Figures, error) { return runTactus(ctx, t) }}
	if !saving {
		floor, err := buildFloor(ctx, dir)
		return []rival{plain, floor}, err
	}
	return []rival{{"Tactus, saved and recorded", func(ctx context.Context, t trial) (results.Figures, error) {
		files, err := os.MkdirTemp(dir, "run-") // no run may restore the one before
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(files)
		return runTactus(ctx, t, "-store", filepath.Join(files, "bench.db"), "-record", files)
	}}, plain}, nil
}

func runTactus(ctx context.Context, t trial, serveFlags ...string) (results.Figures, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(t.seconds)*time.Second+setupAllowance)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	server, err := start(ctx, "taskset", append([]string{"-c", "0", self, "serve",
		"-scenario", t.scenario.Name, "-addr", "127.0.0.1:0", "-send-hz", strconv.Itoa(t.sendHz)}, serveFlags...)...)
	if err != nil {
		return nil, err
	}
	defer server.kill()
	addr, err := server.await("listening on ")
	if err != nil {
		return nil, err
	}
	load, err := start(ctx, "taskset", "-c", "1", self, "bots",
		"-scenario", t.scenario.Name, "-addr", addr, "-transport", string(t.transport), "-seconds", strconv.Itoa(t.seconds))
	if err != nil {
		return nil, err
	}
	defer load.kill()
	return measure(server, load)
}

// measure returns the bots' figures, and what both processes used from the end of the warm-up until then.
func measure(server, load *process) (results.Figures, error) {
	if _, err := load.await("measuring"); err != nil {
		return nil, err
	}
	serverBefore, serverErr := server.usage()
	loadBefore, loadErr := load.usage()
	if err := errors.Join(serverErr, loadErr); err != nil {
		return nil, err
	}
	figures, err := load.awaitFigures()
	if err != nil {
		return nil, err
	}
	serverAfter, serverErr := server.usage()
	loadAfter, loadErr := load.usage()
	figures["cpu"] = serverAfter.coresSince(serverBefore)
	figures["botCpu"] = loadAfter.coresSince(loadBefore)
	figures["rssMB"] = float64(serverAfter.resident) / (1 << 20)
	return figures, errors.Join(serverErr, loadErr)
}

// buildFloor builds the floor program into a folder. It pins and measures itself.
func buildFloor(ctx context.Context, dir string) (rival, error) {
	program := filepath.Join(dir, "floor")
	build := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/tactus-go/tactus/bench/floor")
	if output, err := build.CombinedOutput(); err != nil {
		return rival{}, fmt.Errorf("build the floor, which needs Go and a checkout of Tactus as the current folder: %w\n%s", err, output)
	}
	// The size of a snapshot in each scenario, as the workload defines it.
	sizes := map[string]string{"crowd": "700", "field": "250", "rooms": "70"}
	return rival{"bare quic-go", func(ctx context.Context, t trial) (results.Figures, error) {
		floor, err := start(ctx, program, "-clients", strconv.Itoa(t.scenario.Clients()), "-bytes", sizes[t.scenario.Name],
			"-send-hz", strconv.Itoa(t.sendHz), "-seconds", strconv.Itoa(t.seconds))
		if err != nil {
			return nil, err
		}
		defer floor.kill()
		return floor.awaitFigures()
	}}, nil
}
