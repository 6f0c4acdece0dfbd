package stats

import (
	"time"

	"golang.org/x/time/rate"
)

const throttleInterval = 5 * time.Second

// Throttle lets the first occurrence of a fault be logged, and then one every 5 s.
// The zero value is ready for use by one goroutine.
type Throttle struct {
	burst int // how many pass at first, if more than one
	lines *rate.Limiter
	count uint64
}

// Occur records an occurrence. It returns the count so far, and whether to log this one.
func (t *Throttle) Occur(now time.Time) (count uint64, log bool) {
	if t.lines == nil {
		t.lines = rate.NewLimiter(rate.Every(throttleInterval), max(t.burst, 1))
	}
	t.count++
	return t.count, t.lines.AllowN(now, 1)
}
