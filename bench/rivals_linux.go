package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/results"
	"github.com/tactus-go/tactus/client"
)

const (
	// setupAllowance is how long a run may take beyond its measured time.
	setupAllowance = time.Minute
	benchPackage   = "github.com/tactus-go/tactus/bench"
	oldestNode     = 22
)

// trial is the work that every rival is given.
type trial struct {
	scenario        arena.Scenario
	sendHz, seconds int
}

// rival is a server to measure.
type rival struct {
	name string
	ours bool
	run  func(context.Context, trial) (results.Figures, error)
}

// measure runs one trial, and fails if it takes far too long.
func (r rival) measure(ctx context.Context, t trial) (results.Figures, error) {
	limited, cancel := context.WithTimeout(ctx, time.Duration(t.seconds)*time.Second+setupAllowance)
	defer cancel()
	figures, err := r.run(limited, t)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err == nil && figures["sendHz"] > 0 {
		figures["bytesPerSnapshot"] = figures["bytesPerClientSec"] / figures["sendHz"]
	}
	return figures, err
}

// prepareRival returns the rival of a name. It may keep files in a folder.
func prepareRival(ctx context.Context, name, dir string) (rival, error) {
	switch name {
	case "colyseus":
		return findColyseus(ctx)
	case "floor":
		return buildFloor(ctx, dir, "bare quic-go", false)
	case "sealed":
		return buildFloor(ctx, dir, "bare sealed UDP", true)
	case "lane":
		return rival{"Tactus, lane", true, func(ctx context.Context, t trial) (results.Figures, error) {
			return runTactus(ctx, t, client.QUIC, true)
		}}, nil
	case "saving":
		return rival{"Tactus, saved and recorded", true, func(ctx context.Context, t trial) (results.Figures, error) {
			files, err := os.MkdirTemp(dir, "run-") // no run may restore the one before
			if err != nil {
				return nil, err
			}
			defer os.RemoveAll(files)
			return runTactus(ctx, t, client.QUIC, false, "-store", filepath.Join(files, "bench.db"), "-record", files)
		}}, nil
	default:
		label := map[string]string{"quic": "QUIC", "webtransport": "WebTransport", "websocket": "WebSocket"}[name]
		return rival{"Tactus, " + label, true, func(ctx context.Context, t trial) (results.Figures, error) {
			return runTactus(ctx, t, client.Transport(name), false)
		}}, nil
	}
}

func runTactus(ctx context.Context, t trial, transport client.Transport, lane bool, serveFlags ...string) (results.Figures, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	server, err := start(ctx, "taskset", append([]string{"-c", "0", self, "serve", "-stopwatch",
		"-scenario", t.scenario.String(), "-addr", "127.0.0.1:0", "-send-hz", strconv.Itoa(t.sendHz)}, serveFlags...)...)
	if err != nil {
		return nil, err
	}
	defer server.kill()
	addr, err := server.await("listening on ")
	if err != nil {
		return nil, err
	}
	load, err := start(ctx, "taskset", "-c", "1", self, "bots", "-sweep", "-warmup", "1", "-lane="+strconv.FormatBool(lane),
		"-scenario", t.scenario.String(), "-addr", addr, "-transport", string(transport), "-seconds", strconv.Itoa(t.seconds))
	if err != nil {
		return nil, err
	}
	defer load.kill()
	return watch(server, load)
}

// watch returns the bots' figures, and what both processes used from the end of the warm-up until then.
func watch(server, load *process) (results.Figures, error) {
	if _, err := load.await("measuring"); err != nil {
		return nil, err
	}
	serverBefore, serverErr := server.usage()
	loadBefore, loadErr := load.usage()
	_, lapErr := server.lap()
	if err := errors.Join(serverErr, loadErr, lapErr); err != nil {
		return nil, err
	}
	figures, err := load.awaitFigures()
	if err != nil {
		return nil, err
	}
	serverAfter, serverErr := server.usage()
	loadAfter, loadErr := load.usage()
	ticks, lapErr := server.lap()
	maps.Copy(figures, ticks)
	figures["cpu"] = serverAfter.coresSince(serverBefore)
	figures["botCpu"] = loadAfter.coresSince(loadBefore)
	figures["rssMB"] = float64(serverAfter.resident) / (1 << 20)
	return figures, errors.Join(serverErr, loadErr, lapErr)
}

// runAlone runs a program that pins and measures itself.
func runAlone(ctx context.Context, program string, args ...string) (results.Figures, error) {
	p, err := start(ctx, program, args...)
	if err != nil {
		return nil, err
	}
	defer p.kill()
	return p.awaitFigures()
}

// goCommand runs Go on the checkout, and returns what it printed.
func goCommand(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s, which needs Go and a checkout of Tactus as the current folder: %w\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func buildFloor(ctx context.Context, dir, name string, sealed bool) (rival, error) {
	program := filepath.Join(dir, "floor")
	_, err := goCommand(ctx, "build", "-o", program, benchPackage+"/floor")
	// The size of a snapshot in each scenario, as the workload defines it.
	sizes := map[string]string{"crowd": "700", "field": "250", "rooms": "70"}
	return rival{name, false, func(ctx context.Context, t trial) (results.Figures, error) {
		return runAlone(ctx, program, "-sealed="+strconv.FormatBool(sealed), "-clients", strconv.Itoa(t.scenario.Clients()), "-bytes", sizes[t.scenario.Name],
			"-send-hz", strconv.Itoa(t.sendHz), "-seconds", strconv.Itoa(t.seconds))
	}}, err
}

func findColyseus(ctx context.Context) (rival, error) {
	const remedy = "or leave colyseus out of -servers"
	var major int
	version, _ := exec.CommandContext(ctx, "node", "--version").Output() // without Node it is empty
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < oldestNode {
		return rival{}, fmt.Errorf("put Node %d or newer on the PATH, %s", oldestNode, remedy)
	}
	dir, err := goCommand(ctx, "list", "-f", "{{.Dir}}", benchPackage)
	if err != nil {
		return rival{}, err
	}
	dir = filepath.Join(dir, "colyseus")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		return rival{}, fmt.Errorf("run \"npm ci\" in %s, %s", dir, remedy)
	}
	return rival{"Colyseus", false, func(ctx context.Context, t trial) (results.Figures, error) {
		return runAlone(ctx, "node", filepath.Join(dir, "run.mjs"), "--scenario", t.scenario.Name,
			"--clients", strconv.Itoa(t.scenario.Clients()), "--send-hz", strconv.Itoa(t.sendHz), "--seconds", strconv.Itoa(t.seconds))
	}}, nil
}
