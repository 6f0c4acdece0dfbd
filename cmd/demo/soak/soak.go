// Package soak looks for leaks. It puts players through the demo for a long time, in the
// server's own process, and compares that process at rest before and after.
package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tactus-go/tactus"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/loadtest"
)

// Config says how long and how hard to soak.
type Config struct {
	// Addr is the demo's, and Stats its server's. Its store must not be on the heap.
	Addr  string
	Stats func() tactus.Stats
	// Network supplies the players' sockets. The default is the operating system's loopback.
	Network client.Network
	// Bots is how many players there are at a time.
	Bots int
	// Warmup is the play before the first rest, in which pools and maps reach their size.
	Warmup, Length time.Duration
	// StatusInterval is the time between progress lines.
	StatusInterval time.Duration
	// AtRest, if set, is called after each of the two measurements, "before" and "after".
	AtRest func(which string) error
}

// Run fails if a player or the server has a fault, or if anything has grown.
func Run(ctx context.Context, config Config, out io.Writer) error {
	players := &players{addr: config.Addr, network: config.Network}
	if players.network == nil {
		players.network = loopback{}
	}
	var rests [2]rest
	var faults []error
	for i, phase := range []struct {
		name, rest string
		length     time.Duration
	}{{"warming up", "before", config.Warmup}, {"soaking", "after", config.Length}} {
		fmt.Fprintf(out, "%s for %v\n", phase.name, phase.length)
		faults = append(faults, play(ctx, config, players, phase.length, out))
		fmt.Fprintln(out, "waiting for sessions, worlds and services to end")
		var err error
		if rests[i], err = awaitRest(ctx, config.Stats); err != nil {
			return errors.Join(append(faults, err)...)
		}
		rests[i].sessions = players.begun.Load()
		fmt.Fprintf(out, "at rest %s: heap %d KiB, %d goroutines\n", phase.rest, rests[i].heap>>10, rests[i].goroutines)
		if config.AtRest != nil {
			faults = append(faults, config.AtRest(phase.rest))
		}
	}
	if s := config.Stats(); s.FailedTicks+s.FailedHandlers+s.FailedSaves > 0 {
		faults = append(faults, fmt.Errorf("the server failed in %d ticks, %d handlers and %d saves", s.FailedTicks, s.FailedHandlers, s.FailedSaves))
	}
	return errors.Join(append(faults, compare(rests[0], rests[1], out))...)
}

func play(ctx context.Context, config Config, players *players, length time.Duration, out io.Writer) error {
	test, err := loadtest.Start(ctx, loadtest.Config{Bots: config.Bots, Ramp: time.Second, FrameRate: frameRate, Loops: 1}, players.replaceForever)
	if err != nil {
		return err
	}
	for played := time.Duration(0); played < length && ctx.Err() == nil; {
		step := min(config.StatusInterval, length-played)
		test.Measure(ctx, step)
		played += step
		s, now := config.Stats(), measure()
		fmt.Fprintf(out, "%v: %d sessions so far; connections %d, sessions %d, worlds %d, services %d; heap %d KiB, %d goroutines\n",
			played, players.begun.Load(), s.Connections, s.Sessions, s.Worlds, s.Services, now.heap>>10, now.goroutines)
	}
	report := test.Stop()
	fmt.Fprint(out, report)
	if len(report.Errors)+len(report.CloseReasons) > 0 {
		return errors.New("players failed: the table has the reasons")
	}
	for _, step := range steps() {
		if report.Timings[step].Count == 0 {
			return fmt.Errorf("%v was too short for any player to %s", length, step)
		}
	}
	return nil
}
