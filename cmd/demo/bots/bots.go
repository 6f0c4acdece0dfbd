// Package bots plays the demo through the Go client, one connection for each bot.
package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/loadtest"
	"github.com/tactus-go/tactus/session"
)

const (
	// maxLogins is how many bots log in at once. Each login writes to the server's store, and has a deadline.
	maxLogins      = 4
	joinTimeout    = 15 * time.Second
	restartTimeout = 30 * time.Second
	shutdownReason = "Server shutting down"
)

// Config says how the bots play.
type Config struct {
	Addr  string
	Count int
	// Name is what the bots' names start with. The default is "Bot".
	Name string
	// Client holds each bot's settings but its name and guest key.
	Client client.Config
	// Ramp is the time over which the bots come in. PlayTime follows it, and by default has no limit.
	Ramp, PlayTime time.Duration
	// Status, if set, gets a line every StatusInterval.
	Status         io.Writer
	StatusInterval time.Duration
}

// Run plays until ctx ends, the time is up or no bot is left. Bots wait for a server that
// restarts. Run fails, with a report all the same, if a bot ended for any reason but a shutdown.
func Run(ctx context.Context, config Config) (loadtest.Report, error) {
	config.Name = cmp.Or(strings.TrimSpace(config.Name), "Bot")
	var tried atomic.Int64
	coming, allTried := context.WithCancel(ctx)
	defer allTried()

	// Only Stop ends the bots, so that the report still finds them playing.
	test, err := loadtest.Start(context.WithoutCancel(ctx), loadtest.Config{
		Bots: config.Count, Ramp: config.Ramp, MaxConnecting: maxLogins, Progress: config.Status, ProgressInterval: config.StatusInterval,
	}, func(ctx context.Context, player *loadtest.Bot) error {
		b, err := join(ctx, config, player)
		if tried.Add(1) == int64(config.Count) {
			allTried()
		}
		for b != nil {
			// The client gets a lost connection back by itself, but takes a shutdown as final.
			if err = b.play(ctx); !isShutdown(err) {
				break
			}
			b = rejoin(ctx, config, player)
		}
		return err
	})
	if err != nil {
		return loadtest.Report{}, err
	}
	test.Wait(coming, math.MaxInt64)
	test.Measure(ctx, cmp.Or(config.PlayTime, math.MaxInt64))
	report := test.Stop()

	failed := -report.CloseReasons[shutdownReason]
	for _, counts := range []map[string]int{report.Errors, report.CloseReasons} {
		for _, n := range counts {
			failed += n
		}
	}
	if failed > 0 {
		return report, fmt.Errorf("%d of %d bots failed", failed, config.Count)
	}
	return report, nil
}

func (config Config) nameOf(number int) string { return fmt.Sprint(config.Name, " ", number) }

func isShutdown(err error) bool {
	cause, ok := errors.AsType[*session.Error](err)
	return ok && cause.Code == session.Shutdown
}

// rejoin waits for the server to start again, and returns nil if it does not.
func rejoin(ctx context.Context, config Config, player *loadtest.Bot) *bot {
	ctx, cancel := context.WithTimeout(ctx, restartTimeout)
	defer cancel()
	for sleep(ctx, time.Second+rand.N(3*time.Second)) {
		if b, err := join(ctx, config, player); err == nil {
			return b
		}
	}
	return nil
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return true
	case <-ctx.Done():
		return false
	}
}

func join(ctx context.Context, config Config, player *loadtest.Bot) (*bot, error) {
	// The same key in every run gets the bot its account back. It is no secret, so neither is that account.
	config.Client.Name = config.nameOf(player.Number() + 1)
	config.Client.GuestKey = "the key of the bot " + strings.ToLower(config.Client.Name)
	c, err := player.Connect(ctx, config.Addr, config.Client)
	if err != nil {
		return nil, err
	}
	b := newBot(player, c, config)
	if err := b.enter(ctx); err != nil {
		return nil, err
	}
	return b, nil
}
