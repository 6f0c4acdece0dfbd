// Package swarm is the benchmark's load: bots that play in an arena and measure what they get.
package swarm

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/tactus-go/tactus/bench/arena"
	"github.com/tactus-go/tactus/client"
	"github.com/tactus-go/tactus/loadtest"
)

const frameTime = time.Second / arena.TickRate

// Config says how many bots play where.
type Config struct {
	Scenario arena.Scenario
	// Addrs holds at least one address. Each is tried when the one before it fails.
	Addrs     []string
	Transport client.Transport
	NoLane    bool
	// Clients is the number of bots, at least one.
	Clients int
	// Decode has every bot keep a typed copy of its world, which [Swarm.Verify] needs. Otherwise they read no entities.
	Decode bool
	// Sweep has the bots fall one frame behind during [Swarm.Measure], so that their
	// inputs meet the server's tick at every phase. That counts as the frames' lag.
	Sweep bool
	// Network supplies the sockets. The default is the operating system, where on Linux the lanes share a few.
	Network client.Network
}

// Swarm is a set of bots. They play from [Connect] until [Swarm.Close], all on one clock.
type Swarm struct {
	config   Config
	test     *loadtest.Test
	exchange *exchange // may be nil

	mu    sync.Mutex
	bots  []bot
	sweep sweep

	checked, mismatches int
}

// Report is what the bots saw. bench/README.md explains each key.
type Report struct {
	Clients           int            `json:"clients"`
	Lane              int            `json:"lane"`
	TickHz            float64        `json:"tickHz"`
	SendHz            float64        `json:"sendHz"`
	InputHz           float64        `json:"inputHz"`
	BytesPerClientSec float64        `json:"bytesPerClientSec"`
	MaxGapMs          float64        `json:"maxGapMs"`
	GapP99Ms          float64        `json:"gapP99Ms"`
	InputAckP50Ms     float64        `json:"inputAckP50Ms"`
	InputAckP99Ms     float64        `json:"inputAckP99Ms"`
	FrameLagP99Ms     float64        `json:"frameLagP99Ms"`
	RewoundTicks      uint64         `json:"rewoundTicks"`
	CloseReasons      map[string]int `json:"closeReasons"`
	Checked           int            `json:"checked"`
	Mismatches        int            `json:"mismatches"`
}

// Connect connects the bots and seats them. It fails if the first cannot join.
// Any other that cannot is counted as closed.
func Connect(ctx context.Context, config Config) (*Swarm, error) {
	s := &Swarm{config: config, bots: make([]bot, config.Clients)}
	if config.Network == nil && !config.NoLane && runtime.GOOS == "linux" {
		s.exchange = newExchange()
		s.config.Network = s.exchange
	}
	entered, firstIsIn := make(chan error, config.Clients), make(chan struct{})
	test, err := loadtest.Start(ctx, loadtest.Config{Bots: config.Clients, FrameRate: arena.TickRate, Loops: 1},
		func(ctx context.Context, player *loadtest.Bot) error {
			if player.Number() > 0 {
				select {
				case <-firstIsIn:
				case <-ctx.Done():
					return nil
				}
			}
			b := &s.bots[player.Number()]
			b.swarm = s
			err := b.enter(ctx, player)
			s.locked(func() { b.live = err == nil })
			if entered <- err; err != nil {
				return err
			}
			return b.play(ctx, player)
		})
	if err != nil {
		return nil, err
	}
	s.test = test
	for i := range config.Clients {
		select {
		case err = <-entered:
		case <-ctx.Done():
			s.Close()
			return nil, context.Cause(ctx)
		}
		if i == 0 && err != nil {
			s.Close()
			return nil, err
		} else if i == 0 {
			close(firstIsIn)
		}
	}
	s.playUntil(ctx, func() bool { return s.count(func(b *bot) bool { return b.live && b.rewinds.world == "" }) == 0 })
	return s, nil
}

func (s *Swarm) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// each visits the bots under the lock.
func (s *Swarm) each(visit func(*bot)) {
	s.locked(func() {
		for i := range s.bots {
			visit(&s.bots[i])
		}
	})
}

func (s *Swarm) count(holds func(*bot) bool) (n int) {
	s.each(func(b *bot) {
		if holds(b) {
			n++
		}
	})
	return n
}

// Connected returns how many bots are in a world, and not trying to get back to one.
func (s *Swarm) Connected() int { return s.count(func(b *bot) bool { return b.seated }) }

// Tick returns the highest tick that a bot's world is at.
func (s *Swarm) Tick() (tick uint64) {
	s.each(func(b *bot) { tick = max(tick, b.rewinds.tick) })
	return tick
}

// Closed reports whether every bot has been closed for good.
func (s *Swarm) Closed() bool {
	select {
	case <-s.test.Done():
		return true
	default:
		return false
	}
}

// Play waits for a time, or until ctx ends or every bot has been closed.
func (s *Swarm) Play(ctx context.Context, d time.Duration) { s.test.Wait(ctx, d) }

// Measure is [Swarm.Play] for the time that the report's rates cover.
func (s *Swarm) Measure(ctx context.Context, d time.Duration) {
	if s.config.Sweep {
		s.locked(func() { s.sweep = sweep{length: d} })
	}
	s.test.Measure(ctx, d)
}

func (s *Swarm) playUntil(ctx context.Context, done func() bool) {
	for !done() && !s.Closed() && ctx.Err() == nil {
		s.Play(ctx, frameTime)
	}
}

// Report returns the figures so far. A bot that was closed counts towards the rates until then.
func (s *Swarm) Report() Report {
	r := s.test.Report()
	for text, n := range r.Errors {
		r.CloseReasons[text] += n
	}
	var rewound uint64
	s.each(func(b *bot) { rewound = max(rewound, b.rewinds.furthest) })
	return Report{
		Clients:           s.Connected(),
		Lane:              s.count(func(b *bot) bool { return b.seated && b.client.Stats().Lane }),
		TickHz:            r.TickHz,
		SendHz:            r.SnapshotHz,
		InputHz:           r.InputHz,
		BytesPerClientSec: r.BytesInPerSec,
		MaxGapMs:          r.SnapshotGap.Max,
		GapP99Ms:          r.SnapshotGap.P99,
		InputAckP50Ms:     r.InputDelay.P50,
		InputAckP99Ms:     r.InputDelay.P99,
		FrameLagP99Ms:     r.FrameLag.P99,
		RewoundTicks:      rewound,
		CloseReasons:      r.CloseReasons,
		Checked:           s.checked,
		Mismatches:        s.mismatches,
	}
}

// Close disconnects the bots.
func (s *Swarm) Close() {
	s.test.Stop()
	if s.exchange != nil {
		s.exchange.close()
	}
}
