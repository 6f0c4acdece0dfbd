package main

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-go/tactus/cmd/demo/arena"
	"github.com/tactus-go/tactus/tactustest"
)

func TestTheStatusLineDescribesTheStandingArena(t *testing.T) {
	tactustest.Run(t, tactustest.Config{Setup: addWorlds}, func(t *testing.T, s *tactustest.Server) {
		if worlds := s.Worlds(); len(worlds) != 1 {
			t.Fatalf("the server starts with %v", worlds)
		}
		s.Join(arena.Kind, "Ann")
		before := s.Stats()
		s.Advance(5 * time.Second)
		if line := status(before, s.Stats(), 5*time.Second); !strings.HasPrefix(line, "players 1, worlds 1, 60 ticks/s") {
			t.Errorf("the status is %q", line)
		}
	})
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"dance":                       `unknown command "dance"`,
		"-addr 127.0.0.1:0 bots":      `unexpected argument "bots"`,
		"-addr 127.0.0.1:0 -cert nil": "nil",
		"bots -n 0":                   "-n is 0",
		"BOTS -seconds NaN":           "-seconds is NaN",
		"bots -transport pigeon":      `-transport is "pigeon"`,
	} {
		if err := run(strings.Fields(args)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("demo %s: got %v, want %q", args, err, want)
		}
	}
}
