package stats

import (
	"slices"
	"sync/atomic"
	"time"
)

// bounds are the upper ends of a histogram's buckets. They are densest around the periods of common tick rates.
var bounds = [...]time.Duration{
	10 * time.Microsecond, 50 * time.Microsecond, 100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2 * time.Millisecond, 4 * time.Millisecond, 8 * time.Millisecond, 16 * time.Millisecond,
	33 * time.Millisecond, 50 * time.Millisecond, 100 * time.Millisecond, 150 * time.Millisecond, 250 * time.Millisecond,
	500 * time.Millisecond, time.Second, 5 * time.Second,
}

// Histogram counts durations, with no lock or allocation. Any goroutine may use it.
type Histogram struct {
	counts [len(bounds) + 1]atomic.Uint64
	micros atomic.Uint64 // nanoseconds would overflow within years, with every player's RTT added each second
}

// Observe counts a duration, which must not be negative.
func (h *Histogram) Observe(d time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], d)
	h.counts[bucket].Add(1)
	h.micros.Add(uint64((d + time.Microsecond/2) / time.Microsecond))
}

// Read returns the count, the sum, and the count up to each bound, all in seconds.
func (h *Histogram) Read() (count uint64, sum float64, upTo map[float64]uint64) {
	upTo = make(map[float64]uint64, len(bounds))
	for i, bound := range bounds {
		count += h.counts[i].Load()
		upTo[bound.Seconds()] = count
	}
	return count + h.counts[len(bounds)].Load(), float64(h.micros.Load()) / 1e6, upTo
}
