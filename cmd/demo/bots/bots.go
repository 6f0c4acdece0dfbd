// Package bots plays in the demo's arena through the Go client, one connection for each bot.
package bots

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/cmd/demo/realm"
	"github.com/tactus-go/tactus/session"
)

const joinTimeout = 15 * time.Second

// Config says how the bots play.
type Config struct {
	Addr  string
	Count int
	// Client holds each bot's settings but its name.
	Client client.Config
	// PlayTime is how long each bot stays. The default is no limit.
	PlayTime time.Duration
	// StatusInterval is the time between status lines. The default is to write none.
	StatusInterval time.Duration
}

// Run plays until ctx ends or no bot is left, and then writes why their sessions
// ended. It fails unless each bot either left or saw the server shut down.
func Run(ctx context.Context, config Config, out io.Writer) error {
	joined, ended := make(chan *client.Client), make(chan error)
	for i := range config.Count {
		go func() { ended <- play(ctx, config, fmt.Sprintf("Bot %d", i+1), joined) }()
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

// play is one bot's whole session. It returns why that ended, which is never nil.
func play(ctx context.Context, config Config, name string, joined chan<- *client.Client) error {
	config.Client.Name = name
	c, err := join(ctx, config)
	if err != nil {
		return err
	}
	joined <- c

	if config.PlayTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.PlayTime)
		defer cancel()
	}
	attach(c)
	_ = c.Run(ctx, nil) // Err has the reason, whichever side ends the session
	c.Close()
	return c.Err()
}

func join(ctx context.Context, config Config) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	c, err := client.Dial(ctx, config.Addr, config.Client)
	if err != nil {
		return nil, err
	}
	if err := c.Join(ctx, realm.Town); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func orderly(err error) bool {
	if cause, ok := errors.AsType[*session.Error](err); ok {
		return cause.Code == session.Closed || cause.Code == session.Shutdown
	}
	return errors.Is(err, context.Canceled)
}
