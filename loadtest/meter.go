package loadtest

import (
	"slices"
	"time"

	"github.com/tactus-go/tactus/client"
)

const (
	// longestSendPeriod is the most time between the snapshots of a server that is well.
	longestSendPeriod = time.Second
	// maxPending is how many unacknowledged inputs are timed.
	maxPending = 1024
)

// reading is what a client says at the end of a frame.
type reading struct {
	client.Stats
	at        time.Time // when the frame began
	connected bool
	world     client.World // zero outside a world, and outside Play
}

// totals are the counts behind the rates.
type totals struct {
	elapsed, ticking                         time.Duration // ticking is the time that the ticks took
	ticks, snapshots, inputs, received, sent uint64
}

// change is what happened to a client between two readings.
type change struct {
	totals
	rtt     time.Duration
	gap     time.Duration   // the mean of those before the snapshots, or zero
	silence time.Duration   // the gap that is still open
	delays  []time.Duration // of the inputs acknowledged; valid until the next reading
}

// meter turns a client's readings into changes.
type meter struct {
	read     time.Time
	previous client.Stats
	world    client.World
	seated   bool

	heard   time.Time // when the last snapshot came; zero before the first
	tick    uint64    // the last seen in the world
	counted time.Time // ticking has been counted up to here

	pending []time.Time // when the unacknowledged inputs were sent
	delays  []time.Duration
}

// forgetSilence keeps the time before now out of the next gap.
func (m *meter) forgetSilence(now time.Time) {
	if !m.heard.IsZero() {
		m.heard = now
	}
}

func (m *meter) observe(r reading) change {
	if m.read.IsZero() {
		m.read = r.at
	}
	c := change{rtt: r.RTT, totals: totals{
		elapsed:   r.at.Sub(m.read),
		snapshots: r.Snapshots - m.previous.Snapshots,
		inputs:    r.Inputs - m.previous.Inputs,
		received:  r.BytesReceived - m.previous.BytesReceived,
		sent:      r.BytesSent - m.previous.BytesSent,
	}}
	m.followTicks(r, &c)
	m.followGaps(r, &c)
	m.followInputs(r, &c)
	m.read, m.previous, m.world, m.seated = r.at, r.Stats, r.world, r.connected && r.Tick > 0
	return c
}

// followTicks works a frame behind: a client's Stats may be of a new world before Update has shown it.
func (m *meter) followTicks(r reading, c *change) {
	if r.world != m.world || r.world.Kind == "" {
		m.tick = 0
		return
	}
	tick, until := m.previous.Tick, m.previous.LastSnapshot
	if m.tick == 0 {
		m.tick, m.counted = tick, until
		return
	}
	if tick > 0 { // it is zero for a moment in a new view of the same world
		c.ticks, m.tick = tick-min(tick, m.tick), tick
	}
	if overdue := r.at.Add(-longestSendPeriod); overdue.After(until) {
		until = overdue // a silence counts before it ends
	}
	if until.After(m.counted) {
		c.ticking, m.counted = until.Sub(m.counted), until
	}
}

func (m *meter) followGaps(r reading, c *change) {
	arrived := r.LastSnapshot
	if arrived.IsZero() { // a new view has taken the place of the one that they came to
		arrived = m.read
	}
	if c.snapshots > 0 && arrived.After(m.heard) {
		if !m.heard.IsZero() {
			c.gap = arrived.Sub(m.heard) / time.Duration(c.snapshots)
		}
		m.heard = arrived
	}
	if !m.heard.IsZero() {
		c.silence = r.at.Sub(m.heard)
	}
}

func (m *meter) followInputs(r reading, c *change) {
	if !r.connected || r.Tick == 0 || r.world != m.world {
		m.pending = m.pending[:0] // a new view acknowledges none of an earlier one's
		return
	}
	for range min(c.inputs, maxPending) {
		m.pending = append(m.pending, r.at)
	}
	acked := max(len(m.pending)-int(r.PendingInputs), 0)
	m.delays = m.delays[:0]
	for _, sent := range m.pending[:acked] {
		if r.LastSnapshot.After(sent) {
			m.delays = append(m.delays, r.LastSnapshot.Sub(sent))
		}
	}
	c.delays = m.delays
	m.pending = slices.Delete(m.pending, 0, max(acked, len(m.pending)-maxPending))
}
