package client

import (
	"testing"
	"time"

	"github.com/tactus-go/tactus/internal/wire/wirepb"
)

func TestTheDelayFollowsFewerSnapshotsButNotAnIdleSpell(t *testing.T) {
	const spacing = 6 // ticks, where the view promises 1
	for _, moving := range []bool{true, false} {
		c := newClock(&wirepb.View{TickRate: 100, SnapshotRate: 100})
		at := func(tick uint64) time.Time { return c.epoch.Add(time.Duration(tick) * 10 * time.Millisecond) }
		tick, movedFrom, want := uint64(100), uint64(0), 1+clockMargin
		c.observe(at(tick), tick, 0, 1, 0)
		c.drawn(at(tick), tick)
		for ; tick < 400; tick += spacing {
			if moving {
				movedFrom, want = tick, spacing+clockMargin
			}
			c.observe(at(tick+spacing), tick+spacing, tick, 1, movedFrom)
		}
		if delay := float64(tick) - c.drawn(at(tick), tick); delay < want-0.01 || delay > want+0.01 {
			t.Errorf("moving: %v; it draws %v ticks behind, want %v", moving, delay, want)
		}
	}
}
