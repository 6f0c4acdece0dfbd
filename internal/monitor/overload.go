package monitor

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/tactus-go/tactus/internal/governor"
	"github.com/tactus-go/tactus/internal/stats"
)

const (
	// emptyYield is the longest that a goroutine takes to yield when no other wants its processor.
	emptyYield = 100 * time.Microsecond
	// probePause lets the runtime poll the network between two probes.
	probePause = time.Millisecond
)

// Govern runs the node's governor until ctx ends, and tells changed when an overload begins or ends.
// It sleeps while the node has no world.
func (m *Monitor) Govern(ctx context.Context, log *slog.Logger, changed func(overloaded bool)) {
	defer m.counters.OverloadedSince.Store(nil)
	log = stats.Unsampled(log)
	var node governor.Node
	for ctx.Err() == nil {
		survey, worlds := m.survey(ctx)
		level := node.Observe(&survey)
		m.level.Store(int32(level))
		switch since := m.counters.OverloadedSince.Load(); {
		case since == nil && level > governor.Normal:
			m.counters.Overloads.Add(1)
			m.counters.OverloadedSince.Store(new(time.Now()))
			changed(true)
			log.Warn("the server is overloaded: it sends fewer snapshots, and refuses new players",
				"players", m.counters.Players.Load(), "worlds", worlds, "processors", survey.Processors)
		case since != nil && level == governor.Normal:
			m.counters.OverloadedSince.Store(nil)
			changed(false)
			log.Info("the server is no longer overloaded", "after", time.Since(*since).Round(time.Second), "players", m.counters.Players.Load())
		case since == nil && worlds == 0:
			select {
			case <-m.populated:
			case <-ctx.Done():
			}
		}
	}
}

// survey takes a window's time.
func (m *Monitor) survey(ctx context.Context) (s governor.Survey, worlds int) {
	began := time.Now()
	end := began.Add(governor.Window)
	s.Wait = probe(end)
	select {
	case <-time.After(time.Until(end)):
	case <-ctx.Done():
	}
	s.Span, s.Processors = time.Since(began), runtime.GOMAXPROCS(0)
	for key := range m.worlds.Range {
		worlds++
		if w := key.(*World); w.dog.isStuck() {
			s.Stuck++
		} else {
			s.Add(w.lastLoad())
		}
	}
	return s, worlds
}

// probe returns the shortest time that it took until a processor had nothing to do. It stops at one that is prompt.
//
// Ticks alone do not show a full server, since Go runs a goroutine that a timer wakes ahead of those that wait.
// Nor does CPU time, on a machine that the server shares.
func probe(end time.Time) time.Duration {
	shortest := untilIdle(end)
	for shortest > governor.Prompt && time.Until(end) > governor.Window/4 {
		time.Sleep(probePause)
		shortest = min(shortest, untilIdle(end))
	}
	return shortest
}

// untilIdle yields until that takes no time, or until the end.
func untilIdle(end time.Time) time.Duration {
	began := time.Now()
	for before := began; ; {
		runtime.Gosched()
		now := time.Now()
		if now.Sub(before) < emptyYield || now.After(end) {
			return now.Sub(began)
		}
		before = now
	}
}

// Stride returns of how many snapshots each of the world's players should get one.
func (w *World) Stride() int { return int(w.stride.Load()) }

// Stopped follows the world's last tick. It may stay for long, for the store or its durable messages, and is no load meanwhile.
func (w *World) Stopped() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.load = governor.Load{}
}

func (w *World) lastLoad() governor.Load {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.load
}

// govern follows a tick.
func (w *World) govern(now time.Time, late time.Duration, dropped int) {
	if !w.monitor.sheds {
		return
	}
	before := w.governor.Level()
	if w.governor.Ticked(now, late, dropped) {
		w.mu.Lock()
		w.load = w.governor.Load()
		w.mu.Unlock()
	}
	own := w.governor.Level()
	if before == governor.Normal && own > before {
		w.dog.log.Warn("a world cannot keep up with its ticks, and sends fewer snapshots", "players", w.core.Listing().Players)
	} else if own == governor.Normal && own < before {
		w.dog.log.Info("a world keeps up with its ticks again", "players", w.core.Listing().Players)
	}
	w.setStride(max(own, governor.Level(w.monitor.level.Load())).Stride(w.core.Kind().SnapshotRate))
}

func (w *World) setStride(stride int) {
	switch before := w.stride.Swap(int32(stride)); {
	case before <= 1 && stride > 1:
		w.monitor.counters.ThinnedWorlds.Add(1)
	case before > 1 && stride <= 1:
		w.monitor.counters.ThinnedWorlds.Add(-1)
	}
}
