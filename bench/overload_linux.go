package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/bench/pb"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/loadtest"
	"github.com/tactus-go/tactus/session"
)

const (
	// fewPlayers measure the server before the crowd comes, and after it has left.
	fewPlayers = 8
	// A bot of the crowd gives up after crowdPatience, and one of the few after recoveryPatience.
	crowdPatience, recoveryPatience = 4 * time.Second, time.Minute
)

var (
	errBusy     = errors.New("busy")
	errNoAnswer = errors.New("no answer")
)

// rush is a run of the command overload.
type rush struct {
	addr, kind string
	client     client.Config
	measured   time.Duration
}

func overload(ctx context.Context, flags *flag.FlagSet, args []string) error {
	var (
		scenario  = define(flags, "scenario", "rooms:3000", "the scenario's `name`, resized for more players than one core holds", arena.Find)
		transport = transportFlag(flags)
		lane      = flags.Bool("lane", true, "move snapshots and inputs to the lane")
		shedding  = flags.Bool("shedding", true, "let the server shed load, as it does by default")
		ramp      = define(flags, "ramp", "30", "the `seconds` over which the crowd comes", readSeconds)
		seconds   = define(flags, "seconds", "5", "the `seconds` of each measurement", readSeconds)
		niceness  = define(flags, "nice", "0", "the server's `niceness`, so that on a busy machine it is the limit rather than the bots", between(0, 19))
	)
	if err := parse(flags, args); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := start(ctx, "nice", "-n", strconv.Itoa(*niceness), "taskset", "-c", "0", self, "serve",
		"-addr", "127.0.0.1:0", "-scenario", scenario.String(), "-no-shedding="+strconv.FormatBool(!*shedding))
	if err != nil {
		return err
	}
	defer server.kill()
	r := rush{kind: scenario.Name, client: client.Config{Transport: *transport, NoLane: !*lane}, measured: *seconds}
	if r.addr, err = server.await("listening on "); err != nil {
		return err
	}
	go func() {
		for server.lines.Scan() {
			fmt.Fprintln(os.Stderr, server.lines.Text())
		}
	}()

	fmt.Println("| | Playing | Busy | No answer | Slowest entry, s | Ticks/s | Snapshots/s | Input to snapshot, ms: p50 | p99 | Bots' frame lag, ms: p50 |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	return errors.Join(
		r.wave(ctx, "Before", fewPlayers, 0, recoveryPatience),
		r.wave(ctx, "The crowd", scenario.Clients(), *ramp, crowdPatience),
		r.wave(ctx, "After", fewPlayers, 0, recoveryPatience),
	)
}

// wave has bots come, measures once each is in or has given up, and has them leave.
func (r rush) wave(ctx context.Context, name string, bots int, ramp, patience time.Duration) error {
	decided := make(chan struct{}, bots)
	test, err := loadtest.Start(ctx, loadtest.Config{Bots: bots, Ramp: ramp, MaxConnecting: bots, FrameRate: arena.TickRate, Loops: 1},
		func(ctx context.Context, b *loadtest.Bot) error {
			c, err := r.enter(ctx, b, patience)
			if decided <- struct{}{}; err != nil {
				return err
			}
			moves := [...]pb.Move{{Dx: 1}, {Dy: 1}, {Dx: -1}, {Dy: -1}}
			frames := b.Number()
			return b.Play(ctx, func() error {
				frames++
				return c.SendInput(&moves[frames/arena.TickRate%len(moves)])
			})
		})
	if err != nil {
		return err
	}
	for range bots {
		select {
		case <-decided:
		case <-ctx.Done():
		}
	}
	test.Measure(ctx, r.measured)
	got := test.Stop()
	fmt.Printf("| %s | %d | %d | %d | %.1f | %.1f | %.1f | %.0f | %.0f | %.0f |\n", name, got.Playing, got.Errors[errBusy.Error()], got.Errors[errNoAnswer.Error()],
		got.Timings["entry"].Max/1000, got.TickHz, got.SnapshotHz, got.InputDelay.P50, got.InputDelay.P99, got.FrameLag.P50)
	return context.Cause(ctx)
}

// enter connects and joins, again and again until its patience ends.
func (r rush) enter(ctx context.Context, b *loadtest.Bot, patience time.Duration) (*client.Client, error) {
	began, failure := time.Now(), errNoAnswer
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for ctx.Err() == nil {
		c, err := b.Connect(ctx, r.addr, r.client)
		if err == nil {
			err = b.Join(ctx, session.Target{Kind: r.kind})
		}
		if err == nil {
			b.Record("entry", time.Since(began))
			return c, nil
		}
		if !hasCode(err, session.Busy) {
			break
		}
		failure = errBusy
	}
	return nil, failure
}

func hasCode(err error, code session.Code) bool {
	cause, ok := errors.AsType[*session.Error](err)
	return ok && cause.Code == code
}
