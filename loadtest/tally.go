package loadtest

import (
	"maps"
	"math"
	"strings"
	"time"
)

// A report's maps have at most maxKeys keys of their own, of at most maxKeyLength bytes.
const (
	maxKeys, maxKeyLength = 64, 300
	otherKey              = "(other)"
)

// sample is what the clients saw in a span of time.
type sample struct {
	totals
	length                    time.Duration
	rtt, gap, input, frameLag histogram
}

func (s *sample) add(c change) {
	s.elapsed += c.elapsed
	s.ticking += c.ticking
	s.ticks += c.ticks
	s.snapshots += c.snapshots
	s.inputs += c.inputs
	s.received += c.received
	s.sent += c.sent
	if c.rtt > 0 {
		s.rtt.add(c.rtt)
	}
	if c.gap > 0 {
		s.gap.addMany(c.gap, c.snapshots)
	}
	s.gap.max = max(s.gap.max, c.silence)
	for _, delay := range c.delays {
		s.input.add(delay)
	}
}

// outcomes is what the bots have said, over the whole test.
type outcomes struct {
	timings              map[string]*histogram
	errors, closeReasons map[string]int
}

func newOutcomes() outcomes {
	return outcomes{timings: map[string]*histogram{"connect": {}, "join": {}}, errors: map[string]int{}, closeReasons: map[string]int{}}
}

func (o outcomes) record(name string, d time.Duration) {
	name = boundedKey(o.timings, name)
	if o.timings[name] == nil {
		o.timings[name] = new(histogram)
	}
	o.timings[name].add(d)
}

// boundedKey returns the key under which a text goes, since errors with ports or ids in them never repeat.
func boundedKey[V any](m map[string]V, text string) string {
	if len(text) > maxKeyLength {
		text = strings.ToValidUTF8(text[:maxKeyLength], "") + "…"
	}
	if _, known := m[text]; !known && len(m) >= maxKeys {
		return otherKey
	}
	return text
}

// report needs the test's lock.
func (t *Test) report(s *sample) Report {
	r := Report{
		Bots: len(t.bots), Seconds: math.Round(100*s.length.Seconds()) / 100,
		TickHz: rate(s.ticks, s.ticking), SnapshotHz: rate(s.snapshots, s.elapsed), InputHz: rate(s.inputs, s.elapsed),
		BytesInPerSec: rate(s.received, s.elapsed), BytesOutPerSec: rate(s.sent, s.elapsed),
		RTT: s.rtt.timing(), SnapshotGap: s.gap.timing(), InputDelay: s.input.timing(), FrameLag: s.frameLag.timing(),
		Timings: map[string]Timing{}, Errors: maps.Clone(t.outcomes.errors), CloseReasons: maps.Clone(t.outcomes.closeReasons),
	}
	for _, b := range t.bots {
		if b.meter.seated {
			r.Playing++
		}
	}
	for name, h := range t.outcomes.timings {
		r.Timings[name] = h.timing()
	}
	return r
}

// rate returns a count per second, to two decimals.
func rate(count uint64, d time.Duration) float64 {
	if d <= 0 {
		return 0
	}
	return math.Round(100*float64(count)/d.Seconds()) / 100
}
