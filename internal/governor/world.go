package governor

import "time"

const (
	// minLateness is above what a coarse timer makes every tick late by.
	minLateness = 10 * time.Millisecond
	// heavy is the share of its time that a world must be at work, for its lateness to be its own doing.
	heavy = 0.75
)

// Load is a world's last window.
type Load struct {
	// Behind says that every tick began late, and that the world was not catching up.
	Behind bool
	// Cost is the share of the time for which it was at work.
	Cost float64
}

// World governs one world. It sheds only for its own weight: a world that waits for a processor is the node's concern.
type World struct {
	governor
	tolerance time.Duration
	load      Load
	window    window
}

type window struct {
	began              time.Time
	worked             time.Duration
	ticks, dropped     int
	first, last, least time.Duration // of the ticks' lateness
}

// NewWorld returns the governor of a world that begins to tick now, with that period.
func NewWorld(now time.Time, period time.Duration) *World {
	return &World{tolerance: max(minLateness, period/2), window: window{began: now}}
}

// Level returns what the world should shed.
func (w *World) Level() Level { return w.level }

// Load returns what its node needs to know.
func (w *World) Load() Load { return w.load }

// Worked takes the time of a delivery, ticks included.
func (w *World) Worked(took time.Duration) { w.window.worked += took }

// Ticked takes a tick that has just ended, with how late it began and how many were dropped before it.
// It reports whether that has ended a window, and so may have changed the level and the load.
func (w *World) Ticked(now time.Time, late time.Duration, dropped int) bool {
	in := &w.window
	if in.ticks == 0 {
		in.first, in.least = late, late
	}
	in.ticks++
	in.dropped += dropped
	in.last, in.least = late, min(in.least, late)
	span := now.Sub(in.began)
	if span < Window {
		return false
	}

	s := sample{span: span, cost: float64(in.worked) / float64(span)}
	w.load = Load{Behind: in.least > w.tolerance && (in.dropped > 0 || in.last >= in.first), Cost: s.cost}
	switch {
	case in.least <= w.tolerance || s.cost < heavy:
		s.state = calm
	case w.load.Behind:
		s.state = strained
	default:
		s.state = coping
	}
	w.observe(s)
	*in = window{began: now}
	return true
}
