package client

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-go/tactus/internal/link"
	"github.com/tactus-go/tactus/internal/replica"
	"github.com/tactus-go/tactus/internal/transport"
	"github.com/tactus-go/tactus/internal/wire"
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

// unused is the connection of a link that never runs.
type unused struct{ transport.Conn }

func (unused) HasDatagrams() bool { return true }

func TestTheDelayFollowsLostSnapshotsThoughChangesComeFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const spacing = 3 // ticks: two snapshots of three are lost
		described := &wirepb.View{TickRate: 100, SnapshotRate: 100, InputRate: 100}
		copied, err := replica.NewCopy(described)
		if err != nil {
			t.Fatal(err)
		}
		r := &connection{Link: link.New(unused{}, link.Config{MaxQueued: maxQueued}), client: new(Client)}
		v := &view{Copy: copied, link: r.Link, clock: newClock(described)}
		r.client.view = v
		for tick := byte(spacing); tick < 120; tick += spacing {
			time.Sleep(spacing * 10 * time.Millisecond)
			err := errors.Join(r.snapshot([]byte{tick, 0, 0}, wire.KindChanges), r.snapshot([]byte{0, tick, tick, 0}, wire.KindSnapshot))
			if err != nil {
				t.Fatal(err)
			}
		}
		if need := slices.Min(v.clock.needs); need < spacing-0.01 {
			t.Errorf("it would draw %v ticks behind, want %v", need, spacing)
		}
	})
}
