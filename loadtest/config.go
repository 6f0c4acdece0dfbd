package loadtest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"time"
)

// Config holds a test's settings. Zero means the default.
type Config struct {
	// Bots is how many times the bot's function is run, all at once. The default is 1.
	Bots int
	// Ramp is the time over which the bots start, evenly. The default is to start all now.
	Ramp time.Duration
	// MaxConnecting is how many bots may be inside [Bot.Connect] at once. The default is 16.
	MaxConnecting int

	// FrameRate is how many frames a second each bot has, up to 1,000. The default is 60.
	FrameRate int
	// Loops is how many goroutines share the bots' frames. The default is GOMAXPROCS.
	Loops int

	// Progress, if set, gets a line about the last ProgressInterval, whose default is 5 s.
	Progress         io.Writer
	ProgressInterval time.Duration
	// Log gets the stack of each distinct panic. The default is [slog.Default].
	Log *slog.Logger
}

const maxBots, maxFrameRate = 1_000_000, 1000

func (c Config) withDefaults() Config {
	c.Bots = cmp.Or(c.Bots, 1)
	c.MaxConnecting = cmp.Or(c.MaxConnecting, 16)
	c.FrameRate = cmp.Or(c.FrameRate, 60)
	c.Loops = min(cmp.Or(c.Loops, runtime.GOMAXPROCS(0)), c.Bots)
	c.ProgressInterval = cmp.Or(c.ProgressInterval, 5*time.Second)
	c.Log = cmp.Or(c.Log, slog.Default())
	return c
}

func (c Config) check() error {
	return errors.Join(
		within("Bots", c.Bots, maxBots), within("MaxConnecting", c.MaxConnecting, maxBots),
		within("FrameRate", c.FrameRate, maxFrameRate), within("Loops", c.Loops, maxBots),
		notNegative("Ramp", c.Ramp), notNegative("ProgressInterval", c.ProgressInterval),
	)
}

func within(field string, value, highest int) error {
	if value < 0 || value > highest {
		return fmt.Errorf("loadtest.Config.%s is %d, and must be from 0 to %d", field, value, highest)
	}
	return nil
}

func notNegative(field string, value time.Duration) error {
	if value < 0 {
		return fmt.Errorf("loadtest.Config.%s is %v, and must not be negative", field, value)
	}
	return nil
}
