package loadtest

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
)

// recorder feeds a meter by hand. Times are in milliseconds, and an arrival at zero is none.
type recorder struct {
	meter
	sample
	key string
}

func (r *recorder) frame(now, arrived int64, stats client.Stats) {
	if arrived > 0 {
		stats.LastSnapshot = time.UnixMilli(arrived)
	}
	r.add(r.observe(reading{Stats: stats, at: time.UnixMilli(now), connected: true, world: client.World{Kind: "yard", Key: r.key}}))
}

func TestTheLongestGapIsBetweenArrivalsOrStillOpen(t *testing.T) {
	r := new(recorder)
	r.frame(1, 1, client.Stats{Snapshots: 1})
	r.forgetSilence(time.UnixMilli(1000))
	for _, frame := range []struct{ now, snapshots, arrived, want int64 }{
		{1016, 2, 1010, 10}, // the warm-up's gap does not count
		{1048, 4, 1042, 16}, // a late frame is no gap
		{1100, 4, 1042, 58},
		{1116, 5, 1112, 70},
	} {
		r.frame(frame.now, frame.arrived, client.Stats{Snapshots: uint64(frame.snapshots)})
		if got := r.gap.max.Milliseconds(); got != frame.want {
			t.Errorf("at %d ms the longest gap is %d ms, want %d", frame.now, got, frame.want)
		}
	}
}

func TestTheTickRateIsBetweenSnapshotsUnlessTheyStop(t *testing.T) {
	r := new(recorder)
	r.frame(1040, 1000, client.Stats{Snapshots: 1, Tick: 20})
	r.frame(1510, 1500, client.Stats{Snapshots: 11, Tick: 30})
	for _, frame := range []struct{ now, want int64 }{{1520, 20}, {7000, 2}} {
		r.frame(frame.now, 1500, client.Stats{Snapshots: 11, Tick: 30})
		if got := rate(r.ticks, r.ticking); got != float64(frame.want) {
			t.Errorf("at %d ms it is %v, want %v", frame.now, got, frame.want)
		}
	}
}

func TestAMoveToAnotherNodeIsOneGapAndLosesNoTick(t *testing.T) {
	r := new(recorder)
	r.frame(1000, 1000, client.Stats{Snapshots: 1, Tick: 100})
	r.frame(1010, 1010, client.Stats{Snapshots: 2, Tick: 101, Inputs: 1, PendingInputs: 1})
	r.frame(1100, 0, client.Stats{Snapshots: 2, Inputs: 2})
	r.frame(1310, 1300, client.Stats{Snapshots: 3, Tick: 130, Inputs: 2})
	r.frame(1320, 1300, client.Stats{Snapshots: 3, Tick: 130, Inputs: 2})
	if hz := rate(r.ticks, r.ticking); r.gap.max != 290*time.Millisecond || hz != 100 || r.input.count != 0 {
		t.Errorf("got a gap of %v, %v Hz and %d inputs acknowledged, want 290ms, 100 and 0", r.gap.max, hz, r.input.count)
	}
}

func TestAnotherWorldsTickIsNoAdvance(t *testing.T) {
	r := new(recorder)
	r.frame(1000, 1000, client.Stats{Snapshots: 1, Tick: 100})
	r.frame(1010, 1010, client.Stats{Snapshots: 2, Tick: 101})
	r.frame(1020, 1020, client.Stats{Snapshots: 3, Tick: 9000}) // before Update has shown it
	r.key = "another"
	for i := range int64(3) {
		r.frame(1030+10*i, 1030+10*i, client.Stats{Snapshots: uint64(4 + i), Tick: uint64(9001 + i)})
	}
	if hz := rate(r.ticks, r.ticking); hz != 100 {
		t.Errorf("got %v Hz, want 100", hz)
	}
}

func TestAnInputIsTimedToTheSnapshotThatAcknowledgesIt(t *testing.T) {
	r := new(recorder)
	r.frame(990, 980, client.Stats{Tick: 1})
	r.frame(1000, 980, client.Stats{Tick: 1, Inputs: 1, PendingInputs: 1})
	r.frame(1016, 1005, client.Stats{Tick: 2, Inputs: 2, PendingInputs: 2})
	r.frame(1048, 1040, client.Stats{Tick: 3, Inputs: 3, PendingInputs: 1})
	if h := &r.input; h.count != 2 || h.min != 24*time.Millisecond || h.max != 40*time.Millisecond {
		t.Errorf("got %d from %v to %v, want 24ms and 40ms", h.count, h.min, h.max)
	}
	r.frame(2000, 1040, client.Stats{Tick: 3, Inputs: 1e6, PendingInputs: 1e6 - 2})
	if len(r.pending) > maxPending {
		t.Errorf("it keeps %d inputs", len(r.pending))
	}
}
