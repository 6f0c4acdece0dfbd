package arena

import (
	"slices"
	"sync"
	"time"

	"github.com/tactus-go/tactus/world"
)

// Stopwatch collects the time between one Update and the next, from every world of a scenario.
type Stopwatch struct {
	mu   sync.Mutex
	gaps []time.Duration
}

// Lap returns the 99th percentile of the gaps since the last call, or zero if there were none.
func (s *Stopwatch) Lap() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	gaps := s.gaps
	if s.gaps = gaps[:0]; len(gaps) == 0 {
		return 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)*99/100]
}

type timedGame struct {
	world.Game
	watch *Stopwatch
	last  time.Time
}

func (g *timedGame) Update(elapsed time.Duration) {
	now := time.Now()
	if !g.last.IsZero() {
		g.watch.mu.Lock()
		g.watch.gaps = append(g.watch.gaps, now.Sub(g.last))
		g.watch.mu.Unlock()
	}
	g.last = now
	g.Game.Update(elapsed)
}
