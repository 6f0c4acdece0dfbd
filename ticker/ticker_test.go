package ticker_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/ticker"
)

func runFor(t *testing.T, d time.Duration, rate int, tick func(dropped int)) {
	ctx, cancel := context.WithTimeout(t.Context(), d+time.Microsecond)
	defer cancel()
	ticker.Run(ctx, rate, func(_ time.Time, dropped int) { tick(dropped) })
}

func TestWorkInsideTicksCausesNoDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ticks := 0
		runFor(t, time.Minute, 60, func(dropped int) {
			if dropped != 0 {
				t.Errorf("dropped %d ticks", dropped)
			}
			ticks++
			time.Sleep(5 * time.Millisecond)
		})
		if ticks != 3600 {
			t.Errorf("got %d ticks, want 3600", ticks)
		}
	})
}

func TestStallIsMadeUpForWithinTheLimit(t *testing.T) {
	for _, test := range []struct {
		rate, burst, dropped int
		stall                time.Duration
	}{
		{rate: 60, stall: 51 * time.Millisecond, burst: 3, dropped: 0},
		{rate: 60, stall: 501 * time.Millisecond, burst: 6, dropped: 24},
		{rate: 20, stall: 501 * time.Millisecond, burst: 2, dropped: 8},
		{rate: 1, stall: 3001 * time.Millisecond, burst: 1, dropped: 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			dropped := 0
			runFor(t, 10*time.Second, test.rate, func(n int) {
				times = append(times, time.Now())
				dropped += n
				if len(times) == 1 {
					time.Sleep(test.stall)
				}
			})
			burst := slices.IndexFunc(times[1:], times[1].Before)
			if burst != test.burst || dropped != test.dropped || len(times)+dropped != 10*test.rate {
				t.Errorf("%+v: %d back to back, %d dropped, %d run", test, burst, dropped, len(times))
			}
		})
	}
}

func TestCountIsTheInverseOfTime(t *testing.T) {
	for _, rate := range []int{1, 7, 60, 144, 1000} {
		for _, n := range []uint64{1, 2, 59, 60, 61, 1 << 32} {
			at := ticker.Time(n, rate)
			if on, before := ticker.Count(at, rate), ticker.Count(at-1, rate); on != n || before != n-1 {
				t.Errorf("tick %d at %d Hz: count is %d on time and %d just before", n, rate, on, before)
			}
		}
	}
}
