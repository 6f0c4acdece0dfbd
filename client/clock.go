package client

import (
	"math"
	"slices"
	"time"

	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

const (
	clockSamples = 128
	// clockOutliers is how many of the latest samples the delay does not try to cover.
	clockOutliers = 2
	// clockMargin is added to the delay, in ticks.
	clockMargin = 0.25
	// The drawn time runs at most this much slower or faster while the delay adapts.
	maxSlowDown, maxSpeedUp = 0.1, 0.03
	// catchUpSpeed is how fast the drawn time makes up for having waited on a late snapshot.
	catchUpSpeed = 1.3
	// maxSlew is the largest change of delay that is made gradually, in seconds.
	maxSlew = 0.25
	// offsetLife is how long a snapshot tells the world's time, in seconds. A stall sets that back.
	offsetLife = 2
)

// clock maps local time to a world's ticks. It measures both in ticks.
type clock struct {
	epoch    time.Time
	rate     float64
	usual    float64 // between the world's snapshots
	interval float64 // between those that this client gets
	arrived  time.Time
	// The newest tick, and the one that came before it.
	tick, previous uint64

	// For each recent snapshot, local time at its arrival minus its own tick, and minus the tick before it.
	// Drawing that far behind local time would have bridged the gap; so needs covers latency, jitter and loss.
	offsets, needs []float64
	arrivals       []float64
	next           int
	stalled        bool

	lag      float64 // local time minus the tick being drawn
	lagFrame time.Time
	last     float64 // the tick drawn in that frame
	first    float64 // the newest in the first frame, which has kept no earlier state
	behind   bool    // it had to wait while entities moved on
}

func newClock(v *wirepb.View) clock {
	rate := float64(v.GetTickRate())
	interval := math.Ceil(rate / float64(v.GetSnapshotRate()))
	return clock{epoch: time.Now(), rate: rate, usual: interval, interval: interval}
}

// pace takes notice that only one of so many snapshots will come. The delay starts to grow before the gaps do.
func (c *clock) pace(stride uint32) {
	interval := c.usual * float64(max(stride, 1))
	for i := range c.needs {
		c.needs[i] += max(0, interval-c.interval)
	}
	c.interval = interval
}

func (c *clock) local(t time.Time) float64 { return t.Sub(c.epoch).Seconds() * c.rate }

// observe notes the arrival of a snapshot that is so many datagrams after the previous one.
// A gap in ticks without one in datagrams is an idle spell, and needs no delay, unless entities
// moved all through it: from a tick, or zero. The server is then sending fewer snapshots.
func (c *clock) observe(now time.Time, tick, previous, datagrams, movedFrom uint64) {
	c.arrived, c.tick, c.previous = now, tick, previous
	c.forgetStall(c.local(now) - float64(tick))
	if c.next == len(c.needs) {
		c.offsets, c.needs, c.arrivals = append(c.offsets, 0), append(c.needs, 0), append(c.arrivals, 0)
	}
	local := c.local(now)
	c.offsets[c.next], c.needs[c.next], c.arrivals[c.next] = local-float64(tick), math.Inf(-1), local
	c.next = (c.next + 1) % clockSamples
	c.widen(datagrams, movedFrom)
}

// widen adds what one message shows to the gap before the newest tick. Its changes may come first, and show none of it.
func (c *clock) widen(datagrams, movedFrom uint64) {
	if len(c.needs) == 0 {
		return
	}
	before := max(float64(c.previous), float64(c.tick)-float64(max(datagrams, 1))*c.interval)
	if movedFrom > 0 {
		before = min(before, float64(max(c.previous, movedFrom)))
		c.behind = c.behind || c.last >= float64(c.previous)
	}
	last := (c.next + clockSamples - 1) % clockSamples
	c.needs[last] = max(c.needs[last], c.arrivals[last]-before)
}

// forgetStall makes the next sample replace the last, in the burst that follows a
// freeze. Only the end of that burst says anything about the link.
func (c *clock) forgetStall(offset float64) {
	if len(c.offsets) == 0 {
		return
	}
	last := (c.next + clockSamples - 1) % clockSamples
	catchingUp := c.stalled && offset < c.offsets[last]-c.interval/2
	if c.stalled = catchingUp || offset > c.offsets[last]+maxSlew*c.rate; catchingUp {
		c.next = last
	}
}

// arriving returns the world's time in a snapshot that would arrive now without a hitch.
func (c *clock) arriving(now time.Time) time.Duration {
	if len(c.offsets) == 0 {
		return 0
	}
	offset, oldest := math.Inf(1), c.local(c.arrived)-offsetLife*c.rate
	for i, arrival := range c.arrivals {
		if arrival >= oldest {
			offset = min(offset, c.offsets[i])
		}
	}
	return time.Duration((c.local(now) - offset) / c.rate * float64(time.Second))
}

// drawn returns the tick to draw in a frame, which is at most the newest that the frame has.
func (c *clock) drawn(frame time.Time, newest uint64) float64 {
	if len(c.needs) == 0 {
		return float64(newest)
	}
	if c.lagFrame.IsZero() {
		c.first = float64(newest)
	}
	needs := slices.Sorted(slices.Values(c.needs))
	change := needs[max(0, len(needs)-1-clockOutliers)] + clockMargin - c.lag
	elapsed := c.local(frame) - c.local(c.lagFrame)
	if !c.lagFrame.IsZero() && math.Abs(change) <= maxSlew*c.rate {
		change = min(max(change, -maxSpeedUp*elapsed), maxSlowDown*elapsed)
	}
	c.lag, c.lagFrame = c.lag+change, frame

	tick, reach := c.local(frame)-c.lag, c.last+catchUpSpeed*elapsed
	if c.behind = c.behind && tick > reach && tick-reach <= maxSlew*c.rate; c.behind {
		tick = reach
	}
	c.last = max(c.first, min(tick, float64(newest)))
	return c.last
}
