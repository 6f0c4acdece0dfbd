//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// asProgram is set in the environment of a test binary that is to be bench itself.
const asProgram = "TACTUS_TEST_RUN_BENCH"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

func bench(t *testing.T, args ...string) (cmd *exec.Cmd, stderr *strings.Builder) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd, stderr = exec.CommandContext(ctx, os.Args[0], args...), new(strings.Builder)
	cmd.Env = append(os.Environ(), asProgram+"=1", "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = stderr
	return cmd, stderr
}

// startServer runs "bench serve", and returns it once it listens.
func startServer(t *testing.T, args ...string) (server *exec.Cmd, addr string, log *strings.Builder) {
	t.Helper()
	server, log = bench(t, append([]string{"serve", "-scenario", "rooms"}, args...)...)
	stdout, err := server.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	addr, ok := strings.CutPrefix(strings.TrimSpace(line), "listening on ")
	if !ok {
		t.Fatalf("the server printed %q, and ended with %v:\n%s", line, server.Wait(), log)
	}
	return server, addr, log
}

func TestBotsVerifyAServerInAnotherProcess(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "cpu.pprof")
	server, addr, serverLog := startServer(t, "-addr", "127.0.0.1:0", "-cpuprofile", profile)
	for _, transport := range []string{"quic", "WebTransport", "websocket"} {
		t.Run(transport, func(t *testing.T) {
			checkBots(t, "-scenario", "Rooms", "-addr", addr, "-transport", transport)
		})
	}

	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		t.Errorf("after SIGTERM: %v\n%s", err, serverLog)
	}
	if content, err := os.ReadFile(profile); len(content) == 0 {
		t.Errorf("there is no profile: %v", err)
	}
}

func checkBots(t *testing.T, args ...string) {
	bots, stderr := bench(t, append([]string{"bots", "-clients", "3", "-warmup", "0", "-seconds", "0.2", "-verify"}, args...)...)
	output, err := bots.Output()
	if err != nil || !slices.Contains(strings.Split(stderr.String(), "\n"), "measuring") {
		t.Fatalf("the bots ended with %v, after:\n%s", err, stderr)
	}
	var report map[string]any
	if err := json.Unmarshal(output, &report); err != nil || strings.Count(string(output), "\n") != 1 {
		t.Fatalf("the bots printed %q, want one line of JSON", output)
	}
	keys := strings.Fields("bytesPerClientSec checked clients closeReasons frameLagP99Ms gapP99Ms inputAckP50Ms inputAckP99Ms " +
		"inputHz lane maxGapMs mismatches rewoundTicks sendHz tickHz")
	if !slices.Equal(slices.Sorted(maps.Keys(report)), keys) {
		t.Errorf("got %s, want the keys %v", output, keys)
	}
	if checked, _ := report["checked"].(float64); checked < 9 || report["clients"] != 3.0 || report["mismatches"] != 0.0 {
		t.Errorf("got %s, want 3 clients who see each other, and no mismatch", output)
	}
}

func TestAMistakeOnTheCommandLineIsNamed(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "a command is missing",
		"fly":                     `no command "fly"`,
		"replay":                  "name a recording",
		"serve field":             `"field" is not a flag`,
		"serve -scenario moon":    "choose from crowd, field, rooms",
		"serve -send-hz 0":        "-send-hz: it must be a whole number from 1 to 60",
		"bots -transport smoke":   "-transport: it must be quic, webtransport or websocket",
		"bots -seconds -1":        "-seconds: it must be a number of seconds",
		"serve -scenario crowd:0": "a whole number from 1 to",
		"bots -addr ,":            "-addr: it must hold at least one",
	} {
		cmd, stderr := bench(t, strings.Fields(args)...)
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), want) {
			t.Errorf("bench %s ended with %v, want status 2 and %q in:\n%s", args, err, want, stderr)
		}
	}
}
