// Package swarm is the benchmark's load: bots that play in an arena and measure what they get.
package swarm

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/ticker"
)

// Config says how many bots play where.
type Config struct {
	Scenario arena.Scenario
	// Addrs holds at least one address. Each is tried when the one before it fails.
	Addrs     []string
	Transport client.Transport
	// Clients is the number of bots, at least one.
	Clients int
	// Decode has every bot keep a typed copy of its world, which [Swarm.Verify] needs.
	Decode bool
	// Network supplies the sockets. The default is the operating system.
	Network client.Network
}

// Swarm is a set of bots. They play only inside its methods, all on the caller's goroutine.
type Swarm struct {
	config       Config
	bots         []*bot // all that ever joined
	live         []*bot
	closeReasons map[string]int

	checked, mismatches int
}

// Report is what the bots saw. bench/README.md explains each key.
type Report struct {
	Clients           int            `json:"clients"`
	TickHz            float64        `json:"tickHz"`
	SendHz            float64        `json:"sendHz"`
	InputHz           float64        `json:"inputHz"`
	BytesPerClientSec float64        `json:"bytesPerClientSec"`
	MaxGapMs          float64        `json:"maxGapMs"`
	RewoundTicks      uint64         `json:"rewoundTicks"`
	CloseReasons      map[string]int `json:"closeReasons"`
	Checked           int            `json:"checked"`
	Mismatches        int            `json:"mismatches"`
}

// Connected returns how many bots are in a world, and not trying to get back to one.
func (s *Swarm) Connected() (count int) {
	for _, b := range s.live {
		if b.seated {
			count++
		}
	}
	return count
}

// Tick returns the highest tick that a bot's world is at.
func (s *Swarm) Tick() (tick uint64) {
	for _, b := range s.live {
		tick = max(tick, b.meter.tick)
	}
	return tick
}

// Closed reports whether every bot has been closed for good.
func (s *Swarm) Closed() bool { return len(s.live) == 0 }

// Play plays for a time, or until ctx ends or every bot has been closed.
func (s *Swarm) Play(ctx context.Context, d time.Duration) {
	end := time.Now().Add(d)
	s.playUntil(ctx, func() bool { return !time.Now().Before(end) })
}

// Measure is [Swarm.Play] for the time that the report's rates cover.
func (s *Swarm) Measure(ctx context.Context, d time.Duration) {
	for _, b := range s.live {
		b.meter.start(time.Now(), b.client.Stats())
	}
	s.Play(ctx, d)
	for _, b := range s.live {
		b.meter.stop()
	}
}

func (s *Swarm) playUntil(ctx context.Context, done func() bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticker.Run(ctx, arena.TickRate, func(time.Time, int) {
		s.live = slices.DeleteFunc(s.live, func(b *bot) (closed bool) {
			err := b.frame()
			if err != nil {
				s.closeReasons[reason(err)]++
			}
			return err != nil
		})
		if s.Closed() || done() {
			stop()
		}
	})
}

// Report returns the figures so far. A bot that was closed counts towards the rates until then.
func (s *Swarm) Report() Report {
	var sum totals
	for _, b := range s.bots {
		sum.add(b.meter.totals)
	}
	return Report{
		Clients:           s.Connected(),
		TickHz:            rate(sum.ticks, sum.ticking),
		SendHz:            rate(sum.snapshots, sum.elapsed),
		InputHz:           rate(sum.inputs, sum.elapsed),
		BytesPerClientSec: rate(sum.bytes, sum.elapsed),
		MaxGapMs:          float64(sum.maxGap.Microseconds()) / 1000,
		RewoundTicks:      sum.rewound,
		CloseReasons:      s.closeReasons,
		Checked:           s.checked,
		Mismatches:        s.mismatches,
	}
}

// Close disconnects the bots.
func (s *Swarm) Close() {
	var closing sync.WaitGroup
	for _, b := range s.bots {
		closing.Go(b.client.Close)
	}
	closing.Wait()
}
