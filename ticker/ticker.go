// Package ticker is a fixed-step clock that does not drift, and that catches up
// after a stall only within a limit.
package ticker

import (
	"context"
	"time"
)

// maxCatchUp is the longest stall whose ticks are all made up for.
const maxCatchUp = 100 * time.Millisecond

// Run calls tick rate times a second, one call at a time, until ctx ends. The
// first call comes one period after Run starts. Rate must be positive.
//
// Deadlines are absolute, and each call is told its own. After a stall, up to 100 ms of missed ticks run back to
// back (always at least one). The rest are dropped, and the next call is told how many.
func Run(ctx context.Context, rate int, tick func(due time.Time, dropped int)) {
	start := time.Now()
	burst := max(1, Count(maxCatchUp, rate))
	timer := time.NewTimer(Time(1, rate))
	defer timer.Stop()

	for next := uint64(1); ctx.Err() == nil; {
		elapsed := time.Since(start)
		due := Count(elapsed, rate)
		if due < next {
			timer.Reset(Time(next, rate) - elapsed)
			select {
			case <-timer.C:
			case <-ctx.Done():
			}
			continue
		}
		missed := due - next + 1
		dropped := missed - min(missed, burst)
		next += dropped + 1
		tick(start.Add(Time(next-1, rate)), int(dropped))
	}
}

// Time returns when tick n falls due, counted from the start and rounded down to a nanosecond.
func Time(n uint64, rate int) time.Duration {
	seconds, rest := n/uint64(rate), n%uint64(rate)
	return time.Duration(seconds)*time.Second + time.Duration(rest)*time.Second/time.Duration(rate)
}

// Count returns how many ticks have fallen due after d. It is the inverse of [Time].
func Count(d time.Duration, rate int) uint64 {
	seconds, rest := d/time.Second, d%time.Second
	return uint64(seconds)*uint64(rate) + uint64(((rest+1)*time.Duration(rate)-1)/time.Second)
}
