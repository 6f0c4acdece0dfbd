package stats

import "time"

const throttleInterval = 5 * time.Second

// Throttle lets the first occurrence of a fault be logged, and then one every 5 s.
// The zero value is ready for use by one goroutine.
type Throttle struct {
	count uint64
	next  time.Time
}

// Occur records an occurrence. It returns the count so far, and whether to log this one.
func (t *Throttle) Occur(now time.Time) (count uint64, log bool) {
	t.count++
	if now.Before(t.next) {
		return t.count, false
	}
	t.next = now.Add(throttleInterval)
	return t.count, true
}
