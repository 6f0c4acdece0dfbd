//go:build unix

package main

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/swarm"
	"github.com/tactus-go/tactus/client"
)

func TestBotsAreBackAfterKill9AndBothRecordingsReplay(t *testing.T) {
	dir := t.TempDir()
	files := []string{"-store", filepath.Join(dir, "bench.db"), "-record", dir}
	server, addr, _ := startServer(t, append(files, "-addr", "127.0.0.1:0")...)
	rooms, err := arena.Find("rooms")
	if err != nil {
		t.Fatal(err)
	}
	// Over WebSocket the bots hear of the server's death at once.
	bots, err := swarm.Connect(t.Context(), swarm.Config{Scenario: rooms, Addrs: []string{addr}, Transport: client.WebSocket, Clients: 3, Decode: true})
	if err != nil {
		t.Fatal(err)
	}
	defer bots.Close()
	playUntil := func(done func() bool) {
		for !done() && !bots.Closed() {
			bots.Play(t.Context(), time.Second/10)
		}
	}

	// A world that started from nothing would now go back by more than the limit.
	playUntil(func() bool { return bots.Tick() > 150 })
	if err := server.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = server.Wait()
	playUntil(func() bool { return bots.Connected() == 0 })
	server, _, log := startServer(t, append(files, "-addr", addr)...)
	playUntil(func() bool { return bots.Connected() == 3 })
	bots.Verify(t.Context())
	if report := bots.Report(); report.Clients != 3 || report.Checked != 9 || report.Mismatches != 0 || report.RewoundTicks > 120 {
		t.Errorf("got %+v, want 3 clients who see each other, and at most 120 ticks rewound", report)
	}

	if err := errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()); err != nil {
		t.Fatalf("after SIGTERM: %v\n%s", err, log)
	}
	replay, stderr := bench(t, "replay", dir)
	output, err := replay.Output()
	if text := string(output); err != nil || strings.Count(text, " match ") != 2 || strings.Count(text, "cut short") != 1 {
		t.Errorf("the replay ended with %v, want one whole recording and one cut short:\n%s%s", err, text, stderr)
	}
}
