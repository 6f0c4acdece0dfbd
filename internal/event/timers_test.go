package event_test

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/event"
	"github.com/tactus-go/tactus/internal/event/eventtest"
)

func second(n int64) time.Time { return time.Unix(n, 0) }

// takeAll joins the events that are due, which are strings.
func takeAll(timers *event.Timers, now time.Time) (all string) {
	for e := timers.Take(now); e != nil; e = timers.Take(now) {
		all += e.(string)
	}
	return all
}

func TestTimersComeByTimeAndThenInTheOrderSet(t *testing.T) {
	var timers event.Timers
	timers.Set("d", second(3), "d")
	timers.Set("b", second(2), "b")
	timers.Set("c", second(2), "c")
	timers.Set("a", second(1), "a")
	eventtest.Equal(t, "the deadline", timers.Deadline(), second(1))
	eventtest.Equal(t, "due before it", takeAll(&timers, second(0)), "")
	eventtest.Equal(t, "due at 2 s", takeAll(&timers, second(2)), "abc")
	eventtest.Equal(t, "the next deadline", timers.Deadline(), second(3))
}

func TestATimerReplacesTheOneWithItsKey(t *testing.T) {
	var timers event.Timers
	timers.Set("key", second(1), "old")
	timers.Set("key", second(2), "new")
	eventtest.Equal(t, "the deadline", timers.Deadline(), second(2))
	eventtest.Equal(t, "due", takeAll(&timers, second(9)), "new")
}

func TestAClearedTimerNeverComes(t *testing.T) {
	var timers event.Timers
	timers.Clear("unset")
	timers.Set("key", second(1), "cleared")
	timers.Clear("key")
	eventtest.Equal(t, "the deadline", timers.Deadline(), time.Time{})
	eventtest.Equal(t, "due", takeAll(&timers, second(9)), "")
}

func TestAZeroDeadlineIsNone(t *testing.T) {
	eventtest.Equal(t, "the earliest", event.Earliest(second(2), time.Time{}, second(1), time.Time{}), second(1))
	eventtest.Equal(t, "whether it is due", event.Due(second(1), time.Time{}), false)
}
