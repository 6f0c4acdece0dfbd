package loadtest

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tactus-go/tactus/ticker"
)

// Test is a crowd of bots at play. Any goroutine may call its methods.
type Test struct {
	config  Config
	bots    []*Bot
	door    *door
	cancel  context.CancelFunc
	done    chan struct{}
	helpers sync.WaitGroup // the loops and the progress lines

	mu        sync.Mutex // also guards each bot's meter
	measuring bool
	measured  sample
	recent    sample // since the last progress line
	outcomes  outcomes
}

// Start runs bot config.Bots times, each on a goroutine of its own, and returns at once.
// It fails only for a bad config. Call [Test.Stop] in the end.
//
// The bot's context ends when ctx does or the test stops, and the bot must then return.
// An error that it returns before that is counted, and so is a panic. Its client is closed for it.
func Start(ctx context.Context, config Config, bot func(context.Context, *Bot) error) (*Test, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	ctx, cancel := context.WithCancel(ctx)
	t := &Test{config: config, door: newDoor(config.MaxConnecting), cancel: cancel, done: make(chan struct{}), outcomes: newOutcomes()}
	for number := range config.Bots {
		t.bots = append(t.bots, &Bot{test: t, number: number})
	}

	for loop := range config.Loops {
		share := t.bots[loop*config.Bots/config.Loops : (loop+1)*config.Bots/config.Loops]
		t.helpers.Go(func() { t.runFrames(ctx, share) })
	}
	if config.Progress != nil {
		t.helpers.Go(func() { t.showProgress(ctx) })
	}
	go t.runBots(ctx, bot)
	return t, nil
}

func (t *Test) runBots(ctx context.Context, bot func(context.Context, *Bot) error) {
	var running sync.WaitGroup
	began, step := time.Now(), t.config.Ramp/time.Duration(len(t.bots))
	for i, b := range t.bots {
		if t.Wait(ctx, time.Until(began.Add(step*time.Duration(i)))); ctx.Err() != nil {
			break
		}
		running.Go(func() { b.run(ctx, bot) })
	}
	running.Wait()
	t.cancel()
	close(t.done)
}

func (t *Test) runFrames(ctx context.Context, bots []*Bot) {
	ticker.Run(ctx, t.config.FrameRate, func(due time.Time, _ int) {
		for _, b := range bots {
			b.step()
		}
		lag := time.Since(due)
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.measuring {
			t.measured.frameLag.add(lag)
		}
	})
}

func (t *Test) showProgress(ctx context.Context) {
	for began, ticks := time.Now(), time.Tick(t.config.ProgressInterval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		t.mu.Lock()
		report := t.report(&t.recent)
		t.recent = sample{}
		t.mu.Unlock()
		fmt.Fprintf(t.config.Progress, "%v: %s\n", time.Since(began).Round(min(time.Second, t.config.ProgressInterval)), report.summary())
	}
}

// Done is closed when every bot has returned.
func (t *Test) Done() <-chan struct{} { return t.done }

// Wait lets the bots play for d, as for a warm-up, or until ctx ends or all have returned.
func (t *Test) Wait(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	case <-t.done:
	}
}

// Measure is [Test.Wait] for the time that the report's rates, round trips, gaps and
// input delays cover. Calls add up, and must not overlap.
func (t *Test) Measure(ctx context.Context, d time.Duration) {
	began := time.Now()
	t.mu.Lock()
	t.measuring = true
	for _, b := range t.bots {
		b.meter.forgetSilence(began)
	}
	t.mu.Unlock()

	t.Wait(ctx, d)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.measuring = false
	t.measured.length += time.Since(began)
}

// Report returns the figures so far.
func (t *Test) Report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.report(&t.measured)
}

// Stop ends the bots, and waits until they have returned and their clients are
// closed. It returns the figures from just before that.
func (t *Test) Stop() Report {
	report := t.Report()
	t.cancel()
	<-t.done
	t.helpers.Wait()
	return report
}
