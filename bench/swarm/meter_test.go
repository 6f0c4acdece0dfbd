package swarm

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/client"
)

func at(ms int) time.Time { return time.UnixMilli(int64(ms)) }

func TestTheLongestGapIsBetweenArrivalsOrStillOpen(t *testing.T) {
	var m meter
	m.start(at(1000), client.Stats{Snapshots: 1, LastSnapshot: at(0)})
	for _, frame := range []struct {
		now, snapshots, arrived, want int
	}{
		{1016, 2, 1010, 10}, // the warm-up's gap does not count
		{1048, 4, 1042, 16}, // a late frame is no gap
		{1100, 4, 1042, 58},
		{1116, 5, 1112, 70},
	} {
		m.observe(at(frame.now), client.Stats{Snapshots: uint64(frame.snapshots), LastSnapshot: at(frame.arrived)})
		if want := time.Duration(frame.want) * time.Millisecond; m.maxGap != want {
			t.Errorf("at %d ms the longest gap is %v, want %v", frame.now, m.maxGap, want)
		}
	}
}

func TestTheTickRateIsBetweenSnapshotsUnlessTheyStop(t *testing.T) {
	var m meter
	m.start(at(1040), client.Stats{Snapshots: 1, Tick: 20, LastSnapshot: at(1000)})
	for _, frame := range []struct{ now, want int }{{1510, 20}, {7040, 2}} {
		m.observe(at(frame.now), client.Stats{Snapshots: 11, Tick: 30, LastSnapshot: at(1500)})
		if got := rate(m.ticks, m.ticking); got != float64(frame.want) {
			t.Errorf("at %d ms it is %v, want %v", frame.now, got, frame.want)
		}
	}
}

func TestRewoundTicksAreTheFurthestStepBack(t *testing.T) {
	var m meter
	see := func(key string, ticks ...uint64) {
		m.enter(key)
		for _, tick := range ticks {
			m.observe(at(0), client.Stats{Tick: tick})
		}
	}
	see("a", 500)
	m.start(at(0), client.Stats{Tick: 500})
	see("a", 600, 0, 560, 570, 565)
	if m.rewound != 40 || m.ticks != 110 {
		t.Errorf("a restored world went back %d ticks and forward %d, want 40 and 110", m.rewound, m.ticks)
	}
	if see("b", 30); m.rewound != 565 {
		t.Errorf("a new world went back %d ticks, want 565", m.rewound)
	}
}
