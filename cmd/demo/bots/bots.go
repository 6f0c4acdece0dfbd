// Package bots plays the demo through the Go client, one connection for each bot.
package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/session"
)

const (
	joinTimeout    = 15 * time.Second
	restartTimeout = 30 * time.Second
)

// Config says how the bots play.
type Config struct {
	Addr  string
	Count int
	// Name is what the bots' names start with. The default is "Bot".
	Name string
	// Client holds each bot's settings but its name and guest key.
	Client client.Config
	// PlayTime is how long each bot stays. The default is no limit.
	PlayTime time.Duration
	// StatusInterval is the time between status lines. The default is to write none.
	StatusInterval time.Duration
}

// Run plays until ctx ends or no bot is left, and then writes why their sessions
// ended. Bots wait for a server that restarts. Run fails unless each bot
// either left or saw the server shut down.
func Run(ctx context.Context, config Config, out io.Writer) error {
	config.Name = cmp.Or(strings.TrimSpace(config.Name), "Bot")
	joined, ended := make(chan *client.Client), make(chan error)
	door := newDoor()
	for i := range config.Count {
		go func() { ended <- play(ctx, config, i+1, door, joined) }()
	}

	meter := meter{}
	reasons, failed := map[string]int{}, 0
	for left, ticks := config.Count, time.Tick(config.StatusInterval); left > 0; {
		select {
		case c := <-joined:
			meter.add(c)
		case <-ticks:
			_, _ = fmt.Fprintln(out, meter.status(config.StatusInterval))
		case err := <-ended:
			left--
			reasons[err.Error()]++
			if !orderly(err) {
				failed++
			}
		}
	}

	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		_, _ = fmt.Fprintf(out, "%d of %d ended: %s\n", reasons[reason], config.Count, reason)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d bots failed", failed, config.Count)
	}
	return nil
}

func (config Config) nameOf(number int) string { return fmt.Sprint(config.Name, " ", number) }

// play is one bot's whole run. It returns why that ended, which is never nil.
func play(ctx context.Context, config Config, number int, door *door, joined chan<- *client.Client) error {
	b, err := door.pass(func() (*bot, error) { return join(ctx, config, number) })
	if err != nil {
		return err
	}
	if config.PlayTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.PlayTime)
		defer cancel()
	}
	for b != nil {
		joined <- b.client
		_ = b.client.Run(ctx, func() { b.think(ctx) }) // Err has the reason, whichever side ends the session
		b.client.Close()
		err = b.client.Err()
		// The client gets a lost connection back by itself, but takes a shutdown as final.
		if cause, ok := errors.AsType[*session.Error](err); !ok || cause.Code != session.Shutdown {
			break
		}
		b = rejoin(ctx, config, number)
	}
	return err
}

// rejoin waits for the server to start again, and returns nil if it does not.
func rejoin(ctx context.Context, config Config, number int) *bot {
	ctx, cancel := context.WithTimeout(ctx, restartTimeout)
	defer cancel()
	for sleep(ctx, time.Second+rand.N(3*time.Second)) {
		if b, err := join(ctx, config, number); err == nil {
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

func join(ctx context.Context, config Config, number int) (*bot, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	// The same key in every run gets the bot its account back. It is no secret, so neither is that account.
	config.Client.Name = config.nameOf(number)
	config.Client.GuestKey = "the key of the bot " + strings.ToLower(config.Client.Name)
	c, err := client.Dial(ctx, config.Addr, config.Client)
	if err != nil {
		return nil, err
	}
	b := newBot(c, config, number)
	if err := b.enter(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return b, nil
}

func orderly(err error) bool {
	if cause, ok := errors.AsType[*session.Error](err); ok {
		return cause.Code == session.Closed || cause.Code == session.Shutdown
	}
	return errors.Is(err, context.Canceled)
}
