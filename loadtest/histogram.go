package loadtest

import (
	"math"
	"math/bits"
	"time"
)

// Each doubling of time is split into 1<<precision buckets, whose middles are then at most 0.8% off.
const precision = 6

// histogram holds any number of times in a fixed space.
type histogram struct {
	buckets  [(64 - precision) << precision]uint64
	count    uint64
	min, max time.Duration
}

func (h *histogram) add(d time.Duration) { h.addMany(d, 1) }

func (h *histogram) addMany(d time.Duration, n uint64) {
	if d = max(d, 0); h.count == 0 || d < h.min {
		h.min = d
	}
	shift := max(bits.Len64(uint64(d))-precision-1, 0)
	h.buckets[shift<<precision+int(d>>shift)] += n
	h.count, h.max = h.count+n, max(h.max, d)
}

// percentile returns the least time that p percent are at or below.
func (h *histogram) percentile(p float64) time.Duration {
	rank := uint64(math.Ceil(float64(h.count) * p / 100))
	for i, n := range &h.buckets {
		if n >= rank {
			shift := max(i>>precision-1, 0)
			middle := time.Duration(i-shift<<precision)<<shift + time.Duration(1)<<shift/2
			return min(max(middle, h.min), h.max)
		}
		rank -= n
	}
	return h.max
}

func (h *histogram) timing() Timing {
	ms := func(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
	return Timing{Count: h.count, P50: ms(h.percentile(50)), P90: ms(h.percentile(90)), P99: ms(h.percentile(99)), Max: ms(h.max)}
}
