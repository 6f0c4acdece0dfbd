package stats

import (
	"context"
	"hash/fnv"
	"log/slog"
	"sync"
	"time"
)

const (
	// sampleBurst is how many lines with one message pass before they are throttled.
	sampleBurst = 50
	// sampleSlots bounds the memory for messages. Those that share a slot share its allowance.
	sampleSlots = 4096
)

// Sampled returns a logger that throttles warnings and errors by their message. A [Throttle]
// belongs to one world or service, of which clients can start one after another.
func Sampled(log *slog.Logger) *slog.Logger {
	return slog.New(sampler{log.Handler(), &samples{slots: map[uint32]*sample{}}})
}

// Unsampled undoes [Sampled], for lines of which none may be left out.
func Unsampled(log *slog.Logger) *slog.Logger {
	if s, ok := log.Handler().(sampler); ok {
		return slog.New(s.Handler)
	}
	return log
}

type sampler struct {
	slog.Handler

	samples *samples
}

func (s sampler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return sampler{s.Handler.WithAttrs(attrs), s.samples}
}

func (s sampler) WithGroup(name string) slog.Handler {
	return sampler{s.Handler.WithGroup(name), s.samples}
}

func (s sampler) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelWarn {
		skipped, due := s.samples.take(r.Message)
		if !due {
			return nil
		}
		if skipped > 0 {
			r = r.Clone()
			r.AddAttrs(slog.Uint64("skipped", skipped))
		}
	}
	return s.Handler.Handle(ctx, r)
}

type samples struct {
	mu    sync.Mutex
	slots map[uint32]*sample
}

type sample struct {
	throttle Throttle
	logged   uint64 // the count at the last line
}

// take reports whether a line is to be logged, and if so, how many like it were not.
func (s *samples) take(message string) (skipped uint64, due bool) {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(message)) // never fails
	slot := hash.Sum32() % sampleSlots

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.slots[slot] == nil {
		s.slots[slot] = &sample{throttle: Throttle{burst: sampleBurst}}
	}
	line := s.slots[slot]
	count, due := line.throttle.Occur(time.Now())
	if !due {
		return 0, false
	}
	skipped, line.logged = count-line.logged-1, count
	return skipped, true
}
