package replica

import "slices"

// track is the recent history of one entity. The client draws from one and the
// server judges shots from one, so the two agree on where an entity was.
type track[T any] struct {
	samples []sample[T]
}

// sample is the state at a tick. The entity moved toward it from the previous
// sample's state starting at tick from; if that equals tick, it jumped.
type sample[T any] struct {
	from, tick uint64
	value      T
}

// add appends a sample, and forgets those not needed for the last keep ticks.
// It returns the sample's value to fill, which may hold memory to reuse.
func (t *track[T]) add(from, tick, keep uint64) *T {
	added := sample[T]{from: from, tick: tick}
	expired := 0
	for ; expired+1 < len(t.samples) && t.samples[expired+1].tick+keep <= tick; expired++ {
		added.value = t.samples[expired].value
	}
	t.samples = append(slices.Delete(t.samples, 0, expired), added)
	return &t.samples[len(t.samples)-1].value
}

// at returns the state at a fractional tick, as a share of the way between two
// values. Outside the track it is the nearest sample. The track must not be empty.
func (t *track[T]) at(tick float64) (before, after T, share float64) {
	i := t.index(tick)
	before = t.samples[i].value
	if i+1 == len(t.samples) || tick <= float64(t.samples[i+1].from) {
		return before, before, 0
	}
	next := t.samples[i+1]
	return before, next.value, (tick - float64(next.from)) / float64(next.tick-next.from)
}

// index returns the position of the last sample at or before a fractional tick, or else zero.
func (t *track[T]) index(tick float64) int {
	i := len(t.samples) - 1
	for i > 0 && float64(t.samples[i].tick) > tick {
		i--
	}
	return i
}
